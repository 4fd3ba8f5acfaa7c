"""A column's unit and origin change no score, wherever the mathematics says so."""

import numpy as np
import pandas as pd
import pytest

from foldwise.engine.models.catalogue import MODELS

TIES = ("tree", "random-forest", "extra-trees", "adaboost")
"""Rounding breaks ties between equal splits, which only small nodes have."""
ROUGH = {"adaboost": 0.02, "lightgbm": 0.02}
"""AdaBoost draws rows by their errors, and LightGBM always has a bin edge at zero."""
QUICK = [("linear", "regression"), ("xgboost", "regression"), ("tree", "regression")]
QUICK += [("lasso", "regression"), ("naive-bayes", "binary")]
ENTRIES = [
    pytest.param(name, task, marks=[] if (name, task) in QUICK else [pytest.mark.sweep])
    for name, model in MODELS.items()
    for task in ("regression", "binary")
    if task in model.tasks
]


def table(task):
    random = np.random.default_rng(5)
    a, b, noise = random.normal(size=(3, 150))
    colour = random.choice(["red", "green", "blue"], 150)
    y = a - b + (colour == "red") + noise / 2
    y = y if task == "regression" else np.where(y > 0.3, "yes", "no")
    return pd.DataFrame({"a": a, "b": b, "colour": colour, "y": y})


def changes(name, task):
    """Yield a column with a factor and a shift for it: the far ends, and seeded ones between."""
    random = np.random.default_rng(0)
    # Elastic net's two penalties grow differently with the target, so only a shift leaves it alone.
    for column in ("a", "y") if task == "regression" else ("a",):
        yield column, 1, 1e9
        if (name, column) != ("elastic-net", "y"):
            yield from ((column, factor, 0) for factor in (1e-5, 1e-12, 1e9, 1e25))
            factor = 10.0 ** random.integers(-9, 9)
            yield column, factor, factor * random.uniform(-1e3, 1e3)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "task"), ENTRIES)
def test_shifting_or_rescaling_a_column_leaves_the_score(run_training, few_steps, name, task):
    if MODELS[name].install_command:
        pytest.skip(f"{name} is not installed")
    frame, metric = table(task), "r2" if task == "regression" else "roc_auc"
    params = few_steps.get(name, {}) | ({"max_depth": 2} if name in TIES else {})
    options = {"target": "y", "features": "a,b,colour", "model": name, "params": params}

    def score(frame):
        return run_training(frame, **options, metric=metric, folds=2).score

    usual = score(frame)
    found = {
        (column, factor, shift): score(frame.assign(**{column: frame[column] * factor + shift}))
        for column, factor, shift in changes(name, task)
    }
    assert found == pytest.approx(dict.fromkeys(found, usual), abs=ROUGH.get(name, 0.002))
