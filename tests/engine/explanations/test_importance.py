from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.metrics import get_scorer
from sklearn.preprocessing import OneHotEncoder

from foldwise.engine.contributions import parts
from foldwise.engine.explanations.contributions import contributions
from foldwise.engine.explanations.importance import importance
from foldwise.engine.fitting import by_level
from foldwise.engine.inspection import refits

RMSE = "neg_root_mean_squared_error"


def table(rows, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 2)), columns=["a", "b"])
    frame["kind"] = random.choice(["p", "q", "r", None], rows)
    frame["size"] = random.choice(["small", "large"], rows)
    frame["y"] = frame.a * (1 + frame.b) + 2 * (frame.kind == "q") + random.normal(size=rows)
    frame.loc[::7, "b"] = np.nan
    words = ["red", "green", "blue", "old", "new", "cheap", "dear", "fine", "poor", "rare"]
    frame["note"] = [" ".join(random.choice(words, 8)) for _ in range(rows)]
    return frame


@pytest.mark.parametrize(
    ("scoring", "options"),
    [
        (RMSE, {}),
        (RMSE, {"pca": 2}),
        (RMSE, {"poly": 2}),
        (RMSE, {"impute": "knn"}),
        (RMSE, {"select": 3, "missing_indicator": True}),
        (RMSE, {"drop": None, "kind": {"note": "text"}}),
        ("roc_auc", {"model": "knn", "resample": "smote"}),
        ("neg_log_loss", {"metric": "log_loss", "calibrate": True}),
        ("accuracy", {"metric": "accuracy", "threshold": 0.3}),
    ],
)
def test_importance_is_what_the_whole_pipeline_loses_on_the_same_shuffles(
    explained, monkeypatch, scoring, options
):
    monkeypatch.setattr(parts, "_BATCH_CELLS", 2000)
    monkeypatch.setattr("foldwise.engine.explanations.importance.REPEATS", 2)
    frame = table(200)
    if scoring != RMSE:
        frame["y"] = (frame.y > 1).astype(int)
    run = explained(frame, **{"drop": "note", "test_size": 0.4, "test": True, **options})
    found = run.explain(importance)
    X, y = run.problem.X.iloc[run.problem.test], frame.y.iloc[run.problem.test]
    random, scorer = np.random.default_rng(42), get_scorer(scoring)
    intact, expected = scorer(run.pipeline, X, y), {}
    for name in X:
        shuffles = (X[name].array.take(random.permutation(len(X))) for _ in range(found.repeats))
        losses = [intact - scorer(run.pipeline, X.assign(**{name: s}), y) for s in shuffles]
        expected[name] = pytest.approx((np.mean(losses), np.std(losses)), abs=1e-9)
    assert {one.feature: (one.value, one.spread) for one in found.features} == expected


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"poly": 2, "encode": "target"},
        {"drop": None, "kind": {"note": "text"}},
        {"model": "tree", "impute": "kind=mode", "scale": "a=robust", "encode": "size=ordinal"},
        {"target": "size", "resample": "over", "select": 3, "threshold": 0.4, "metric": "f1"},
        {"target": "size", "resample": "smote"},
    ],
)
def test_a_fold_fitted_on_codes_explains_as_the_whole_pipeline_does(
    explained, monkeypatch, options
):
    def whole(problem, result, candidate, number):
        return refits.refit(problem, result, candidate, problem.folds[number].train)

    def values():
        found = [each.compute(context) for each in (importance, contributions)]
        shuffled = {one.feature: one.value for one in found[0].features}
        return shuffled | {f"size of {one.feature}": one.size for one in found[1].features}

    run = explained(table(80), **{"drop": "note", **options})
    context = SimpleNamespace(problem=run.problem, result=run.result, test=None)
    with monkeypatch.context() as patched:
        patched.setattr(by_level, "_FEWEST_ROWS", 1)
        on_codes = values()
    monkeypatch.setattr(refits, "refit_fold", whole)
    assert on_codes == pytest.approx(values(), abs=1e-4)  # sparse rows get an iterative solver


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"encode": "target"},
        {"encode": "ordinal", "impute": "kind=mode"},
        {"drop": None, "kind": {"note": "text"}},
    ],
)
def test_encoding_by_level_gives_the_pipelines_own_matrix(explained, monkeypatch, options):
    monkeypatch.setattr(by_level, "_FEWEST_ROWS", 1)
    run = explained(table(120), **{"drop": "note", **options})
    prepare, X = run.pipeline[0], run.problem.X.iloc[::-1]
    X = X.assign(size=X["size"].cat.add_categories("unseen").mask(X.a > 1, "unseen"))
    found, expected = by_level.by_level(prepare).transform(X), prepare.transform(X)
    assert type(found) is type(expected)
    assert abs(found - expected).max() == 0
    assert all(hasattr(branch, "fit") for _, branch, _ in prepare.transformers_[:2])


def test_encoding_by_level_tells_a_rare_level_nan_from_a_missing_one():
    shop = pd.Categorical(["a", "b", None] * 200 + ["nan", "c"])
    X = pd.DataFrame({"shop": shop, "till": pd.Categorical(["x", "y"] * 301)})
    encoder = OneHotEncoder(max_categories=4, sparse_output=False)
    prepare = ColumnTransformer([("categories", encoder, list(X))]).fit(X)
    assert (by_level.by_level(prepare).transform(X) == prepare.transform(X)).all()


def test_the_usual_explanations_include_every_eager_one(explained):
    for y in ("y", "size"):
        run = explained(table(60), target=y, drop="note")
        analysis = run.stored.analysis
        eager = {name for name, one in analysis.explanations.items() if one.eager(run.result)}
        assert eager and eager <= analysis.usual_explanations.keys()
