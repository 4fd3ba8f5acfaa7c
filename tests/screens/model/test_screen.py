import shlex
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.analyses.supervised.form import SupervisedForm
from foldwise.datasets.read import read_table
from foldwise.engine.models import entry
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.options import OPTIONS, make_spec
from foldwise.engine.setup.build_problem import build_problem
from foldwise.engine.training import cost
from foldwise.errors import InputError
from foldwise.screens.model.screen import command_from_here


async def go_to(user, key):
    """Put the cursor on a field, unfolding the headings on the way."""
    form = user.app.screen.query_one("Form")
    await user.press("g")
    while form.current != key:
        row = form.lines.rows[form.lines.row]
        assert row.unfolded is False or row is not form.lines.rows[-1], f"There is no {key}"
        user.send("right" if row.unfolded is False else "down")
        await user.settle()


async def fill(user, key, text):
    await go_to(user, key)
    await user.press("enter")
    await user.type(text)
    await user.press("enter")


def fields_of(**options):
    spec = make_spec(options)
    table = read_table(spec.file)
    sections = SupervisedForm(spec, table, build_problem(table, spec)).sections()
    return {field.key: field for fields in sections.values() for field in fields}


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
async def test_the_form_opens_calm_and_filled_in(drive, snapshot, size):
    async with drive(file="churn", size=size) as user:
        await user.press("3")
        assert user.text() == snapshot


async def test_features_are_listed_with_the_reason_for_leaving_one_out(drive, snapshot):
    async with drive(file="churn") as user:
        await user.press("3")
        await go_to(user, "features")
        await user.press("enter")
        assert user.text() == snapshot
        await user.press("down", " ", "enter")
        assert (user.session.spec.drop, user.session.spec.features) == (("age",), ())
        await user.press("enter", " ", "enter")
        assert "customer_id" in user.session.problem.features
        assert "age" not in user.session.problem.features


async def test_a_grid_shows_its_fits_and_its_command(drive):
    async with drive(file="iris") as user:
        await user.press("3")
        await fill(user, "model", "knn")
        await fill(user, "grid", "n_neighbors = 1, 3, 5 p=1,2")
        assert "31 fits" in user.text()
        await user.press("y")
        assert shlex.split(user.app.clipboard)[2:] == [
            *("iris", "--target", "species", "--model", "knn"),
            *("--grid", "n_neighbors=1,3,5", "--grid", "p=1,2"),
        ]


@pytest.mark.parametrize(
    ("key", "typed", "cause"),
    [
        ("grid", "C=1,,", "A value is missing"),
        ("grid", "Z=1,2", 'no parameter "Z"'),
        ("params C", "-4", "takes a number above 0"),
    ],
)
async def test_a_mistake_is_named_as_it_is_typed_kept_and_never_run(drive, key, typed, cause):
    async with drive(file="iris") as user:
        await user.press("3")
        await go_to(user, key)
        await user.press("enter")
        await user.type(typed)
        assert cause in user.text()
        await user.press("escape", "1", "r")
        assert user.app.current_mode == "model"
        assert typed in user.text()
        assert cause in user.text()
        assert user.session.store.runs() == []
        await user.press("delete")
        assert "✗" not in user.text()


async def test_an_unknown_or_constant_target_is_explained_in_the_form(drive, tmp_path):
    (tmp_path / "t.csv").write_text("x,same\n" + "".join(f"{n % 5},a\n" for n in range(20)))
    async with drive(file=str(tmp_path / "t.csv"), target="sane", folds="3") as user:
        assert 'Did you mean "same"?' in user.text()
        await user.press("r")
        await fill(user, "target", "same")
        assert "has only one value" in user.text()
        assert user.session.spec.folds == 3


async def test_each_model_keeps_its_own_parameters(drive):
    async with drive(file="iris", params=["C=10"]) as user:
        await user.press("3")
        await go_to(user, "model")
        await user.press("left")
        assert user.session.problem.spec.params == {}
        await user.press("right")
        assert user.session.problem.spec.params == {"C": 10}


async def test_the_guessed_task_and_positive_class_can_be_changed(drive, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{n % 7},{n % 2}\n" for n in range(40)))
    async with drive(file=str(tmp_path / "t.csv"), target="y") as user:
        await user.press("3")
        problem = user.session.problem
        assert problem.task_reason in user.text()
        assert problem.target.positive_reason in user.text()
        await go_to(user, "positive")
        await user.press("enter")
        assert user.session.problem.positive == 1 - problem.positive
        await fill(user, "task", "regr")
        assert user.session.problem.model == "linear"


async def test_one_column_gets_its_own_preparation(drive):
    async with drive(file="iris", scale="robust") as user:
        await user.press("3")
        await fill(user, "by_column", "petal")
        await user.type("sqrt")
        await user.press("enter")
        steps = user.session.problem.spec.preparation
        assert (list(steps.transform.columns.values()), steps.scale.default) == (["sqrt"], "robust")


async def test_a_missing_extra_shows_its_install_command(drive, monkeypatch):
    monkeypatch.setattr(entry, "find_spec", lambda name: None)
    async with drive(file="iris") as user:
        await user.press("3")
        await fill(user, "model", "xgboost")
        assert MODELS["xgboost"].install_command in " ".join(user.text().split())


@pytest.mark.sweep
async def test_a_costly_job_waits_for_a_yes(drive, monkeypatch):
    monkeypatch.setattr(cost, "CONFIRM_FITS", 1)
    async with drive(file="iris") as user:
        await user.press("r", "enter")
        assert "Run it anyway?" in user.text()
        assert "--yes" not in user.text()
        await user.press("n")
        assert user.session.store.runs() == []
        await user.press("r", "y")
        assert user.session.run.spec.yes
        assert not user.session.spec.yes


def test_only_what_applies_is_shown():
    classes, amounts = (
        fields_of(file="churn", target="churned"),
        fields_of(file="diabetes", target="progression"),
    )
    assert {"positive", "threshold", "resample", "encode"} <= classes.keys() - amounts.keys()
    assert {"target_transform", "bin_target"} <= amounts.keys() - classes.keys()
    svm = {"file": "iris", "target": "species", "model": "svm"}
    assert "params degree" not in fields_of(**svm)
    assert "params degree" in fields_of(**svm, params={"kernel": "poly"})


def test_every_option_but_those_of_the_data_screen_can_be_reached():
    shown = {
        *fields_of(file="churn", target="churned", cv="repeated", search="random"),
        *fields_of(file="diabetes", target="progression", model="auto", budget=5),
        *fields_of(file="churn", target="churned", model="ordinal-logistic"),
        *fields_of(file="iris", target="species", cv="holdout"),
    }
    on_data = ("Reading", "Recipe")
    others = {name for name, option in OPTIONS.items() if option.group not in on_data} - shown
    # One field each, the features' list, a question, and one that needs rows with no target.
    assert others == {"params", "drop", "yes", "self_train"}


def test_self_training_is_offered_where_rows_have_no_target(tmp_path):
    rows = (f"{at % 17},{'ab'[at % 2] if at % 3 else ''}" for at in range(60))
    (path := tmp_path / "partly.csv").write_text("\n".join(["x,y", *rows]))
    assert "self_train" in fields_of(file=str(path), target="y")


@pytest.mark.parametrize("model", MODELS)
def test_each_field_reads_back_what_it_shows(model):
    amounts = "binary" not in MODELS[model].tasks
    table = (
        {"file": "diabetes", "target": "progression"}
        if amounts
        else {"file": "iris", "target": "species"}
    )
    options = {
        **table,
        "test_size": 0,
        "where": [f"{table['target']}!={1 if amounts else 'setosa'}"],
    }
    spec = make_spec({**options, "model": model, "impute": "mean", "stratify": False})
    draft = SupervisedForm(
        replace(spec, task="regression" if amounts else "binary"), read_table(spec.file), None
    )
    for field in (field for fields in draft.sections().values() for field in fields):
        if field.text and (field.typed or field.choices) and field.key != "task":
            assert field.apply(spec, field.text) == spec
        if field.key.startswith("params ") and field.usual != "searched":
            assert field.apply(spec, field.usual).params.keys() == {field.label}


TYPED = ("", "0", "1", "3", "-1", "0.5", "1e9", "nan", "x", "'", "=", "a=1,2", "poly=1,2", "age>40")


@given(st.sampled_from([("churn", "churned"), ("houses", "price")]), st.data())
def test_whatever_is_typed_gives_a_problem_or_a_plain_error(sample, data):
    spec = make_spec({"file": sample[0], "target": sample[1]})
    table, problem, blamed = read_table(spec.file), None, None
    table = replace(table, frame=table.frame.head(120))
    for _ in range(8):
        try:
            problem, blamed = build_problem(table, spec), None
            assert "rows" in SupervisedForm(spec, table, problem).cost()
        except InputError as error:
            blamed = error.option
        sections = SupervisedForm(spec, table, problem, blamed).sections().values()
        fields = {own.key: own for fields in sections for own in fields if own.typed or own.choices}
        field = fields[data.draw(st.sampled_from(list(fields)))]
        text = data.draw(st.sampled_from([*field.choices, *(TYPED if field.typed else ())]))
        with suppress(InputError):
            spec = field.apply(spec, text)
        assert command_from_here(spec).startswith("foldwise ")


async def test_slash_goes_to_a_field_that_is_folded_away(drive):
    async with drive(file="iris") as user:
        await user.press("3", "/")
        await user.type("seed")
        await user.press("enter", "7", "enter")
        assert user.session.spec.seed == 7


async def test_a_field_that_is_found_by_name_takes_the_next_keys(drive):
    async with drive(file="iris") as user:
        user.send("3", "/", *"model", "enter", *"random-fo", "enter", "/", *"missing ind", "enter")
        await user.sees("Missing indicator")
        assert user.session.spec.model == "random-forest"
        assert not (user.session.spec.preparation.missing_indicator or user.session.run)
