"""The views of how each model works, as an 80x24 screen has room for them."""

import numpy as np
import pandas as pd
import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

import foldwise
from foldwise.charts.look import PLAIN
from foldwise.runs.store.root import Store
from foldwise.views.result_view import find_view, views_for
from foldwise.views.stored import run_context
from foldwise.views.text import plain, render

REVIEWS = pd.DataFrame(
    (f"the {dish} was {word} on {day}", liked)
    for liked, words in (("yes", "fresh tasty warm"), ("no", "cold bland late"))
    for word in words.split()
    for dish in ("soup", "pasta", "fish", "bread")
    for day in ("monday", "friday", "sunday")
).set_axis(["review", "liked"], axis=1)
LINEAR_SVM = {"model": "svm", "params": {"kernel": "linear"}}
FEW_TREES = {"model": "lightgbm", "params": {"n_estimators": 40, "learning_rate": 0.3}}
PICTURES = {
    "margin": ("iris", "species", {**LINEAR_SVM, "features": "petal_length,petal_width"}),
    "sigmoid": ("breast-cancer", "diagnosis", {"features": "mean_radius"}),
    "anova": ("diabetes", "progression", {}),
    "surface": ("diabetes", "progression", {"features": "bmi,s5"}),
    "splits": ("churn", "churned", {"model": "tree", "params": {"max_depth": 2}}),
    "neighbours": ("iris", "species", {"model": "knn"}),
    "likelihoods": ("churn", "churned", {"model": "naive-bayes"}),
    "loss-curve": ("diabetes", "progression", FEW_TREES),
    "bias-variance": ("wave", "y", {"model": "tree"}),
    "words": (REVIEWS, "liked", {"kind": {"review": "text"}}),
    "network": ("iris", "species", {"model": "bayes-net"}),
    "selection": ("diabetes", "progression", {"select_by": "forward", "select": 4}),
    "fit": ("wave", "y", {}),
}


class TextFile(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


def trained(source, target, options):
    run = foldwise.train(source, target=target, **{"jobs": 1, "folds": 2, **options})
    return run_context(Store().find(run.id))


@pytest.mark.sweep
@pytest.mark.parametrize("name", PICTURES)
def test_view(snapshot, name):
    run = trained(*PICTURES[name])
    drawn = render(find_view(name, run.result).draw(run), 77, 19, PLAIN).plain
    assert drawn + "\n" == snapshot.use_extension(TextFile)


def test_the_knob_steps_through_rising_values_and_stops_at_the_ends():
    run = trained("wave", "y", {"model": "knn", "params": {"n_neighbors": 4}})
    view = find_view("fit", run.result)
    knob = view.choices[-1]
    assert knob.default_value(run) == "n_neighbors=4"
    steps = [knob.stepped(run, "n_neighbors=4", by) for by in (-9, -1, 1)]
    assert steps == ["n_neighbors=1", "n_neighbors=3", "n_neighbors=5"]
    assert "true line" in plain(view.draw(run, {"knob": steps[0]}))
    assert not {"margin", "sigmoid", "words", "splits"} & {v.name for v in views_for(run.result)}


@pytest.mark.sweep
def test_a_report_has_such_a_view_only_once_it_was_asked_for(tmp_path):
    run, page = foldwise.train("wave", target="y", jobs=1, folds=2), tmp_path / "report.html"
    run.export("report", page)
    assert "Analysis of variance" not in page.read_text()
    run.view("anova")
    run.export("report", page, force=True)
    assert "Analysis of variance" in page.read_text()


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("view", "target", "options"),
    [
        ("margin", "two", {"model": "svm", "class_weight": True, "pca": 2}),
        ("margin", "three", {**LINEAR_SVM, "resample": "smote", "calibrate": True}),
        ("margin", "two", {"model": "svm", "params": {"calibrated": False}, "threshold": "f1"}),
        ("splits", "two", {"model": "tree", "class_weight": True, "encode": "target"}),
        ("splits", "three", {"model": "chaid", "weight": "w"}),
        ("splits", "size", {"model": "tree", "target_transform": "log"}),
        ("neighbours", "two", {"model": "knn", "resample": "smote"}),
        ("neighbours", "size", {"model": "knn", "target_transform": "log"}),
        ("likelihoods", "three", {"model": "naive-bayes", "features": "a,kind,note"}),
        ("words", "size", {"model": "tree", "features": "note"}),
        ("anova", "size", {"weight": "w", "target_transform": "log"}),
        ("loss-curve", "two", {"model": "adaboost", "params": {"n_estimators": 4}}),
        ("loss-curve", "size", {"model": "sgd", "params": {"max_iter": 4}}),
        ("loss-curve", "three", {"model": "sgd", "params": {"loss": "perceptron"}}),
        ("boundary", "three", {"model": "naive-bayes"}),
        ("boundary", "two", {"model": "bayes-net"}),
        ("splits", "two", {"model": "tree", "select_by": "forward", "group": "w"}),
        ("neighbours", "two", {"model": "knn", "select_by": "forward", "resample": "smote"}),
        ("likelihoods", "two", {"model": "naive-bayes", "select_by": "backward"}),
        ("contributions", "two", {"model": "sgd", "params": {"loss": "hinge"}}),
        ("contributions", "two", {"select_by": "forward", "resample": "over"}),
    ],
    ids=str,
)
def test_the_views_work_with_other_options(view, target, options):
    random = np.random.default_rng(1)
    a, b, noise = random.normal(size=(3, 120))
    notes = [" ".join(random.choice([f"word{n}" for n in range(40)], 9)) for _ in a]
    frame = pd.DataFrame({"a": a, "b": np.where(noise > 1.5, np.nan, b), "note": notes})
    frame = frame.assign(
        kind=random.choice(["p[/]", "q", "r"], 120),
        w=random.integers(1, 4, 120),
        two=np.where(a + noise > 0.5, "yes", "no"),
        three=np.array(["low", "mid", "top"])[np.digitize(a + noise / 2, [-0.5, 0.5])],
        size=np.exp(a + noise / 2),
    )
    run = trained(frame, target, {"features": "a,b,kind", **options})
    found = find_view(view, run.result)
    stepped = {c.name: c.stepped(run, c.default_value(run), 1) for c in found.choices if c.arrows}
    for chosen in ({}, stepped):
        assert "nan" not in plain(found.draw(run, chosen)).split()


def test_a_likelihood_leads_to_the_training_rows_like_it():
    run = trained("churn", "churned", {"model": "naive-bayes"})
    problem, view = run.stored.problem(), find_view("likelihoods", run.result)
    own = problem.table.frame.iloc[int(view.choice_values(run, {})["row"]) - 1]
    [link], kinds = view.draw(run).links, set()
    for at, (label, *_) in enumerate(link.block.rows):
        listed = link.opens(at).find().positions
        assert set(listed) <= set(problem.train)
        if (name := label[2:].partition(" = ")[0]) not in own:
            assert list(listed) == [own.name]
            continue
        column = problem.table.frame[name]
        kinds.add(numeric := column.dtype.kind in "if" and pd.notna(own[name]))
        if numeric:
            assert (column[listed] - own[name]).abs().dropna().is_monotonic_increasing
        else:
            same = column.isna() if pd.isna(own[name]) else column == own[name]
            assert len(listed) == same[listed].sum() == same[problem.train].sum()
    assert kinds == {True, False}


def test_a_split_leads_to_its_feature_and_a_branch_to_its_node():
    run = trained("iris", "species", {"model": "tree"})
    rivals, branches = find_view("splits", run.result).draw(run).links
    assert rivals.opens(0).choices["feature"].startswith("petal")
    # The first branch is all setosa, and so a leaf.
    assert (branches.opens(0).name, branches.opens(1).choices) == ("tree", {"node": "2"})


@pytest.mark.parametrize("options", [{}, {"class_weight": True}])
def test_splits_say_when_their_rows_are_weighted(options):
    run = trained("churn", "churned", {"model": "tree", "params": {"max_depth": 1}, **options})
    text = plain(find_view("splits", run.result).draw(run))
    assert ("counted as weighted" in text) == bool(options)
