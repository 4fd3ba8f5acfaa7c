"""The views of what a model learned and where it fails, as an 80x24 screen has room for them."""

import warnings
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from foldwise.charts.look import PLAIN
from foldwise.datasets.read import read_table
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.options import make_spec
from foldwise.engine.spec import Task
from foldwise.errors import InputError
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store
from foldwise.views.result_view import find_view, result_views, views_for
from foldwise.views.stored import run_context
from foldwise.views.text import plain, render

MODULES = ("coefficients", "inference", "path", "tree", "importance", "dependence", "learning")
MODULES += ("errors", "versus")

FEW = "bmi,bp,s5,sex"
RUNS = {
    "logistic": ("churn", {"target": "churned"}),
    "cart": ("churn", {"target": "churned", "model": "tree", "params": {"max_depth": 3}}),
    "chaid": ("churn", {"target": "churned", "model": "chaid", "params": {"max_depth": 2}}),
    "linear": ("diabetes", {"target": "progression", "features": FEW}),
    "lasso": ("diabetes", {"target": "progression", "model": "lasso", "params": {"alpha": 2}}),
    "curve": ("diabetes", {"target": "progression", "features": "bmi", "poly": 2}),
    "knn": ("iris", {"target": "species", "model": "knn", "grid": {"n_neighbors": [1, 9, 60]}}),
}
PICTURES = {
    "logistic": "coefficients equation inference dependence worst rows by-category",
    "cart": "tree importance versus versus-spec versus-curves",
    "chaid": "tree",
    "linear": "inference learning-curve worst by-category",
    "lasso": "coefficients path versus-residuals",
    "curve": "fit equation",
    "knn": "boundary dependence validation-curve",
}
RIVALS = {"cart": "logistic", "lasso": "linear"}


class TextFile(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


def train(folder, source, options):
    options = {"jobs": 1, "folds": 3, **options}
    opened = options.pop("test", False)
    spec = make_spec(options)
    return run_context(control.run_here(Store(folder), read_table(source), spec, open_test=opened))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    @cache
    def run(name):
        own = train(tmp_path_factory.mktemp("store"), *RUNS[name])
        return replace(own, other=run(RIVALS[name])) if name in RIVALS else own

    return run


def is_ours(view):
    return view.arrange.__module__.rpartition(".")[2] in MODULES


def text(run, name, **chosen):
    return " ".join(plain(find_view(name, run.result).draw(run, chosen)).split())


@pytest.mark.parametrize(
    ("run", "view"), [(run, view) for run, views in PICTURES.items() for view in views.split()]
)
def test_view(runs, snapshot, run, view):
    drawn = render(find_view(view, runs(run).result).draw(runs(run)), 77, 19, PLAIN).plain
    assert "\n".join(drawn.splitlines()[:30]) + "\n" == snapshot.use_extension(TextFile)


def test_each_view_has_a_snapshot():
    pictured = set(" ".join(PICTURES.values()).split())
    assert pictured == {name for name, view in result_views().items() if is_ours(view)}


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("regression", {"model": "lasso", "poly": 2}),
        ("binary", {"grid": {"C": [0.1, 1], "poly": [2]}, "params": {"penalty": "l1"}}),
        ("binary", {"resample": "over", "poly": 2}),
    ],
    ids=str,
)
def test_the_offered_twin_keeps_the_preparation_and_has_p_values(tmp_path, task, options):
    table = everything(task)[["w [kg]", "0", "y"]]
    run = train(tmp_path, table, {"target": "y", **options})
    offer = find_view("inference", run.result).offer(run)
    twin = run_context(control.run_here(Store(tmp_path), read_table(table), offer.spec))
    assert "std error" not in text(run, "inference")
    assert "std error" in text(twin, "inference")
    assert "w [kg]^2" in text(twin, "inference")
    assert find_view("inference", twin.result).offer(twin) is None


def test_runs_on_different_folds_are_not_paired(runs, tmp_path):
    source, options = RUNS["linear"]
    run = replace(runs("linear"), other=train(tmp_path, source, options | {"seed": 1}))
    assert "cannot be paired" in text(run, "versus")
    assert all(words in text(run, "versus") for words in ("training rows", "RMSE", "MAE"))
    assert "seed – 1" in text(run, "versus-spec")


def test_a_lower_error_counts_as_a_win(runs):
    assert "A is better on 3 of 3" in text(replace(runs("linear"), other=runs("curve")), "versus")


@pytest.mark.parametrize("metric", ["rmse", "r2"])
def test_the_better_run_leads_whichever_way_the_metric_runs(runs, metric):
    run = replace(runs("linear"), other=runs("curve"))
    grid = find_view("versus", run.result).draw(run, {"metric": metric}).blocks[-1]
    assert min(grid.charts[0].values) > 0


def test_a_plane_of_one_class_says_that_it_has_no_boundary(runs, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 2)), columns=["a", "b"])
    table["kind"] = ["rare" if at % 3 == 0 else "usual" for at in range(90)]
    table["y"] = np.where((table.kind == "rare") ^ (table.index < 6), "yes", "no")
    run = train(tmp_path, table, {"target": "y", "model": "tree", "params": {"max_depth": 1}})
    assert 'all of it is "no"' in text(run, "boundary")
    assert "No boundary" not in text(runs("knn"), "boundary")


def test_classes_and_amounts_share_no_score(runs):
    with pytest.raises(InputError, match="no score is shared"):
        text(replace(runs("linear"), other=runs("knn")), "versus")


def everything(task, rows=90):
    """Return a table with every kind of column, gaps and odd names."""
    random = np.random.default_rng(0)
    a, b, c, noise = random.normal(size=(4, rows))
    words = ["fine", "poor", "late", "cheap", "again", "never", "very", "quite", "the", "and"]
    table = pd.DataFrame(
        {
            "w [kg]": 70 + 10 * a,
            "count": pd.Series(random.poisson(np.exp(b))).mask(random.random(rows) < 0.1),
            "0": random.integers(1, 40, rows),
            "a[/]": pd.Series(random.choice(["red", "green", "blue"], rows)).mask(c > 1.3),
            "flag": random.choice(["no", "yes"], rows),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.permutation(rows) * 9, "D"),
            "note": [" ".join(random.choice(words, 12)) for _ in range(rows)],
            "w": random.integers(0, 4, rows),
            "site": [f"s{number % 9}" for number in range(rows)],
        }
    )
    signal = a - b + noise
    if task == "regression":
        return table.assign(y=1000 + 100 * signal)
    if task == "multilabel":
        return table.assign(y=(signal > 0) * 1, z=(c + signal > 1) * 1)
    return table.assign(y=np.digitize(signal, [0.8] if task == "binary" else [-0.4, 1]))


PLAIN_FEATURES = "w [kg],count,0,a[/],flag,day"
WITH_TEXT = {"features": f"{PLAIN_FEATURES},note"}
FOR_ANY_TASK = [
    WITH_TEXT,
    WITH_TEXT | {"select": 6, "pca": 3},
    {"poly": 2, "scale": "0=minmax", "prune_correlated": 0.1, "missing_indicator": True},
    {"splines": 3, "transform": ["count=log", "0=yeo-johnson"], "impute": "knn"},
    {"encode": "target", "select": 5, "test": True},
    {"encode": "ordinal", "weight": "w", "cv": "repeated"},
    {"group": "site", "cv": "loo"},
    {"time": "day", "cv": "holdout"},
    {"features": "a[/]"},
]
FOR_CLASSES = [{"resample": "smote", "encode": "flag=target"}, {"class_weight": True}]
SMALL = {"n_estimators": 5, "max_iter": 5}


def cases():
    for name, model in MODELS.items():
        for task in model.tasks if not model.install_command else ():
            slow = name in ("gradient-boosting", "mlp") or "n_estimators" in model.defaults(task)
            params = {key: value for key, value in SMALL.items() if key in model.defaults(task)}
            if task is not Task.BINARY or not slow:
                yield task, {"model": name, "params": params if slow else {}}
    for options in FOR_ANY_TASK:
        yield Task.REGRESSION, options | {"target_transform": "yeo-johnson"}
        yield Task.BINARY, options | {"model": "tree", "threshold": "f1"}
    for options in FOR_ANY_TASK[:4]:
        yield Task.REGRESSION, options | {"model": "elastic-net", "params": {"alpha": 0.1}}
        yield Task.MULTICLASS, options | {"model": "c45"}
    for options in FOR_CLASSES:
        yield Task.MULTICLASS, options | {"params": {"multi_class": "ovr"}}
        yield Task.BINARY, options | {"model": "chaid"}
    yield Task.MULTILABEL, {"params": {"C": "inf"}, "weight": "w"}
    yield Task.MULTICLASS, {"params": {"C": "inf", "multi_class": "ovr"}}
    yield Task.BINARY, {"model": "auto", "budget": 2}


@pytest.mark.sweep
@pytest.mark.parametrize(("task", "options"), list(cases()), ids=str)
def test_every_view_draws_or_says_why_not(tmp_path, task, options):
    target = ["y", "z"] if task is Task.MULTILABEL else "y"
    usual = {"target": target, "task": task, "features": PLAIN_FEATURES, "folds": 2}
    run, refused = train(tmp_path, everything(task), usual | options), set()
    run = replace(run, other=run)
    # The curves only refit, and that is the same work for every model.
    curves = () if "model" not in options else ("learning-curve", "validation-curve")
    for view in filter(is_ours, views_for(run.result)):
        if view.name in curves:
            continue
        try:
            with warnings.catch_warnings(action="error"):
                assert "nan" not in plain(view.draw(run)).split()
        except InputError:
            refused.add(view.name)
    no_numbers = {"fit", "boundary"} if options.get("features") == "a[/]" else set()
    assert refused - {"inference"} <= no_numbers
