import numpy as np
import pytest

from foldwise.engine.contributions.lightgbm import lightgbm_contributions

lightgbm = pytest.importorskip("lightgbm")


@pytest.mark.parametrize(
    "params",
    [{}, {"zero_as_missing": True}, {"use_missing": False}, {"min_gain_to_split": 1e9}],
)
def test_many_rows_get_the_values_that_lightgbm_gives(params):
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=(4000, 2)).round(1), random.integers(0, 6, 4000)])
    y = X[:, 0] * X[:, 1] + X[:, 2] % 2 + 2 * (X[:, 0] == 0)
    missing = random.random(X.shape) < 0.1
    X[missing] = np.nan
    rows = lightgbm.Dataset(X, y + 3 * missing[:, 1], categorical_feature=[2])
    booster = lightgbm.train({"verbose": -1, "num_threads": 1, **params}, rows, 8)
    expected = booster.predict(X, pred_contrib=True)
    np.testing.assert_allclose(lightgbm_contributions(booster, X), expected, atol=1e-12)
