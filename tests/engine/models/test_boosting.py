"""Monotone constraints and quantiles, which the boosters take under the same names."""

import numpy as np
import pandas as pd
import pytest

from foldwise.errors import InputError

EXTRAS = ("xgboost", "catboost")
BOOSTERS = {"gradient-boosting": "max_iter"} | dict.fromkeys(("lightgbm", *EXTRAS), "n_estimators")


@pytest.fixture(params=BOOSTERS)
def boosted(request, run_training):
    if request.param in EXTRAS:
        pytest.importorskip(request.param)

    def boosted(frame, params, trees=15, **options):
        params = params | {BOOSTERS[request.param]: trees}
        options |= {"model": request.param, "cv": "holdout", "test_size": 0, "shuffle": True}
        return run_training(frame, target="y", params=params, **options).trained.pipeline

    return boosted


@pytest.fixture
def waves():
    random = np.random.default_rng(0)
    a, b = random.uniform(0, 9, (2, 400))
    y = a / 3 - b / 3 + 2 * np.sin(2 * a) + 2 * np.sin(2 * b) + random.normal(size=400)
    return pd.DataFrame({"kind": random.choice(list("pqr"), 400), "a": a, "b": b, "y": y})


@pytest.mark.parametrize("positive", [None, "high", "low"])
def test_predictions_move_only_the_way_that_is_named(boosted, waves, positive):
    if positive:
        waves = waves.assign(y=np.where(waves.y > 0, "high", "low"))
    up, down = "ba" if positive == "low" else "ab"
    params = {"increasing": [up], "decreasing": down}
    model = boosted(waves, params, positive=positive, scale="a=minmax")
    for name, sign in ((up, 1), (down, -1)):
        rows = waves.iloc[[0] * 50].assign(**{name: np.linspace(0, 9, 50)})
        found = (
            model.predict_proba(rows)[:, int(positive == "low")]
            if positive
            else model.predict(rows)
        )
        assert (sign * np.diff(found) >= 0).all()
        assert np.ptp(found) > 0


def test_a_quantile_has_that_share_of_the_rows_below_it(boosted, waves):
    model = boosted(waves, {"quantile": 0.85}, trees=30)
    assert (waves.y <= model.predict(waves)).mean() == pytest.approx(0.85, abs=0.06)


@pytest.mark.parametrize(
    ("params", "options", "message"),
    [
        ({"increasing": "kind"}, {}, "not a numeric feature"),
        ({"increasing": "a", "decreasing": "b,a"}, {}, "both"),
        ({"increasing": "a"}, {"pca": 2}, "Leave out --pca"),
        ({"increasing": "a"}, {"encode": "onehot"}, "Leave out --encode onehot"),
        ({"increasing": "a", "quantile": 0.5}, {}, "cannot hold"),
    ],
)
def test_a_constraint_that_would_not_hold_is_refused(problem_for, waves, params, options, message):
    with pytest.raises(InputError, match=message):
        problem_for(waves, target="y", model="lightgbm", params=params, **options)


def test_catboost_balances_classes_and_writes_no_files(run_training, waves, tmp_path, monkeypatch):
    pytest.importorskip("catboost")
    (folder := tmp_path / "empty").mkdir()
    monkeypatch.chdir(folder)
    rare = waves.assign(y=np.where(waves.index % 10, "common", "rare"))
    options = {"model": "catboost", "params": {"n_estimators": 30, "max_depth": 1}, "folds": 2}
    model = run_training(rare, target="y", class_weight="balanced", **options).trained.pipeline
    assert model.predict_proba(rare)[:, 1].mean() == pytest.approx(0.5, abs=0.05)
    assert not list(folder.iterdir())
