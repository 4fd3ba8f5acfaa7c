import shlex
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.cli.train import train
from foldwise.datasets.reading import ReadOptions
from foldwise.engine.options import (
    OPTIONS,
    add,
    command_line,
    make_spec,
    options_of,
    read_spec_file,
    request,
    spec_toml,
)
from foldwise.engine.spec import Preparation, Spec
from foldwise.engine.training.plan import plan_search
from foldwise.errors import InputError
from foldwise.recipe.spec import Recipe

NAMES = st.text("ab ,=\"'$;[é", min_size=1).filter(lambda name: name == name.strip())


def test_every_field_of_a_spec_is_an_option():
    names = {
        field.name
        for holder in (Spec, Recipe, ReadOptions, Preparation)
        for field in fields(holder)
    }
    names.remove("estimator")  # code, which no option may name
    assert names - {"analysis", "own", "file", "reading", "recipe", "preparation"} == OPTIONS.keys()


@given(NAMES, st.floats(1e-9, 1e9), st.booleans())
def test_spec_survives_toml_and_the_shell(tmp_path_factory, name, number, switch):
    quoted = '"' + name.replace('"', '""') + '"'
    spec = make_spec(
        {
            "file": "iris",
            "target": quoted,
            "weight": name,
            "header": switch,
            "stratify": switch,
            "kind": {name: "category"},
            "scale": ["robust", f"{name}=none"],
            "params": {"C": number, "max_depth": None, "fit_intercept": switch},
            "grid": {"alpha": [number, "inf"], "k": "1..9:3:log"},
            "bin_target": [number],
        }
    )
    assert spec.target == (name,)
    assert make_spec(options_of(spec)) == spec
    path = tmp_path_factory.mktemp("spec") / "spec.toml"
    path.write_text(spec_toml(spec), encoding="utf-8")
    assert read_spec_file(path) == spec
    words = shlex.split(command_line(spec))
    assert words[words.index("--weight") + 1] == name


def test_native_values_mean_what_typed_text_does():
    typed = make_spec({"grid": ["alpha=1,10"], "features": "a,b", "folds": "3", "params": "C=inf"})
    native = {"grid": {"alpha": np.array([1, 10])}, "features": ["a", "b"], "folds": 3}
    assert make_spec(native | {"params": {"C": np.inf}}) == typed


@pytest.mark.parametrize(
    "options",
    [
        {"grid": "C"},
        {"grid": "C="},
        {"grid": "C=1,,2"},
        {"grid": "C=9..1"},
        {"grid": "C=0..1:log"},
        {"grid": "C=1..2:many"},
        {"grid": ["C=1..2", "C=5"]},
        {"pca": 1.5},
        {"folds": 1},
        {"folds": "2.5"},
        {"test_size": 1},
        {"seed": "nan"},
        {"model": "forest"},
        {"threshold": 2},
        {"bin_target": "low"},
    ],
)
def test_bad_value_is_refused_with_its_option(options):
    with pytest.raises(InputError) as raised:
        make_spec(options)
    assert [raised.value.option] == list(options)


def test_a_fix_keeps_what_was_there():
    spec = make_spec({"drop": "a", "transform": "x=log", "na": "?"})
    fixed = add(spec, {"drop": ["b", "a"], "transform": {"y": "sqrt"}, "na": ["z=0"]})
    assert fixed == make_spec({"drop": "a,b", "transform": ["x=log", "y=sqrt"], "na": ["?", "z=0"]})


@pytest.mark.parametrize(
    ("model", "grid", "values"),
    [
        ("logistic", "C=0.01..100:5:log", [0.01, 0.1, 1, 10, 100]),
        ("logistic", "C=1..2", [1, 1.25, 1.5, 1.75, 2]),
        ("knn", "n_neighbors=1..7", [1, 2, 3, 4, 5, 6, 7]),
        ("knn", "n_neighbors=1..9:3", [1, 5, 9]),
        ("tree", "max_depth=2,None", [2, None]),
        ("logistic", ["C=1", "C=10,1"], [1, 10]),
        ("logistic", "model__C=[0.1, 1]", [0.1, 1]),
        ("svm", "kernel=['rbf', 'linear']", ["rbf", "linear"]),
        ("mlp", "hidden_layer_sizes=(8,4),(16,)", ["8x4", "16"]),
        ("tree", "max_features=2..4", [2, 3, 4]),
        ("tree", "max_features=0.5..1:2", [0.5, 1]),
    ],
)
def test_ranges_become_grids(problem_for, mixed, model, grid, values):
    search = plan_search(problem_for(mixed(), target="y", model=model, grid=grid))
    assert [value for each in search.candidates() for value in each.params.values()] == values


def test_and_joins_comparisons_unless_it_is_part_of_a_name_or_value():
    spec = make_spec({"where": "R and D>3 and land=Trinidad and Tobago AND age<9"})
    assert spec.where == ("R and D>3", "land=Trinidad and Tobago", "age<9")


def test_repeats_and_trials_bring_their_method_and_are_not_written_without_it():
    asked = request(Spec(), {"repeats": "3", "trials": "20"})
    assert (asked.cv, asked.search) == ("repeated", "random")
    assert request(Spec(), {"trials": 5, "search": "bayes"}).search == "bayes"
    assert command_line(Spec(file="iris", repeats=7, trials=7)) == "foldwise train iris"


def test_class_weight_takes_scikit_learns_word():
    assert make_spec({"class_weight": "balanced"}).preparation.class_weight
    words = ["iris", "--class-weight", "balanced", "--name", "balanced"]
    given = train.make_context("train", words).params
    assert (given["file"], given["class_weight"], given["name"]) == ("iris", True, "balanced")
