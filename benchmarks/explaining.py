"""Reasons for 10,000 rows, and the explanation of one, against the shap package.

Times are CPU seconds on one thread, after imports. Ours include reading the rows, predicting and
wording the reasons. Those of shap cover only its values, for rows that are already prepared.

Usage: python benchmarks/explaining.py [MODEL ...]
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import shap
from support.real import real_table
from threadpoolctl import threadpool_limits

import foldwise

ROWS = 10_000
TIMED_ROWS = 200
"""shap's probabilities are timed on so many rows, and scaled up."""
MODELS = ("logistic", "lightgbm", "gradient-boosting")


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def with_shap(pipeline: Any, rows: Any) -> tuple[float, float]:
    """Return shap's time for contributions to the log odds, and to the probability as ours are."""
    model, X = pipeline[-1], pipeline[:-1].transform(rows)
    background, some = X[:100], X[:TIMED_ROWS]
    if hasattr(model, "coef_"):
        quick = seconds(lambda: shap.LinearExplainer(model, background).shap_values(X))
        sampler = shap.PermutationExplainer(lambda Z: model.predict_proba(Z)[:, 1], background)
        sampler(X[:1])  # compiles its code
        slow = seconds(lambda: sampler(some, max_evals=2 * X.shape[1] + 1, silent=True))
    else:
        quick = seconds(lambda: shap.TreeExplainer(model).shap_values(X, check_additivity=False))
        trees = shap.TreeExplainer(model, background, model_output="probability")
        slow = seconds(lambda: trees.shap_values(some, check_additivity=False))
    return quick, slow * ROWS / TIMED_ROWS


def measure(model: str) -> str:
    table = real_table("Telco-Customer-Churn.csv")
    # New values in the numeric columns keep the extra rows from being copies, which cost less.
    rows = table.sample(ROWS, replace=True, random_state=0, ignore_index=True)
    for seed, name in enumerate(("MonthlyCharges", "TotalCharges")):
        rows[name] = rows[name].sample(frac=1, random_state=seed).to_numpy()
    rows = rows.drop(columns="Churn")
    # shap cannot read the categorical splits that gradient boosting makes by default.
    run = foldwise.train(table, target="Churn", model=model, encode="onehot", folds=2, jobs=1)
    run.explain(rows[:1])
    one = seconds(lambda: foldwise.load(run.id).explain(rows[1:2]))
    ours = seconds(lambda: run.predict(rows, reasons=3))
    quick, slow = with_shap(run.pipeline, rows)
    return f"| `{model}` | {one:.2f} s | {ours:.1f} s | {slow:.0f} s | {quick:.2f} s |"


def main() -> None:
    print("| Model | One row | `--reasons 3` | shap, probability | shap, log odds |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as store, threadpool_limits(1):
        os.environ["FOLDWISE_HOME"] = store
        for model in sys.argv[1:] or MODELS:
            print(measure(model), flush=True)


if __name__ == "__main__":
    main()
