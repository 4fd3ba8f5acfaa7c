"""On many rows, folds are prepared from codes and logistic's matrix is sparse."""

import numpy as np
import pytest

pytestmark = pytest.mark.sweep


@pytest.mark.parametrize(
    "options",
    [
        {"target": "left", "weight": "share", "threshold": "f1"},
        {"target": "grade", "task": "multiclass", "grid": "C=0.01,1"},
        {"target": "left", "resample": "under", "time": "day"},
        {"target": "price", "model": "ridge", "encode": "target"},
    ],
)
def test_the_script_gives_the_scores_of_a_large_run(train, reproduces, make_shop, options):
    table = make_shop(13_000)
    table["shop"] = [f"s{n}" for n in np.random.default_rng(0).geometric(0.03, len(table))]
    run = train(table, features=["age", "noise", "colour", "shop"], **options)
    reproduces(run)
    assert len(run.predict(table.head(600))) == 600
    assert "age" in run.view("coefficients")
    assert run.explain(row=1).to_dict()["contributions"]
