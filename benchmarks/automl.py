"""`foldwise.auto` against FLAML: the same training rows, one core and the same seconds each.

Both are scored on a quarter of the rows that neither saw, by 1 − ROC AUC (binary), log loss
(multiclass) or 1 − R² (regression). FLAML is told that metric; foldwise keeps its defaults.

Usage: python benchmarks/automl.py [--seconds 20] [--seeds 1 2 3] [TABLE ...]
"""

import argparse
import sys
import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, r2_score, roc_auc_score
from sklearn.model_selection import train_test_split
from support.isolation import empty_store_and_one_thread
from support.real import real_table

import foldwise

sys.modules["catboost"] = None  # auto would use this extra, and the default install is measured

MOST_ROWS = 50_000


@dataclass(frozen=True)
class Case:
    table: str
    target: str
    task: str
    drop: tuple[str, ...] = ()
    """Keys and leaks, which neither side gets."""


CASES = [
    Case("ISLR/OJ", "Purchase", "binary"),
    Case("modeldata/credit_data", "Status", "binary"),
    Case("modeldata/mlc_churn", "churn", "binary"),
    Case("Telco-Customer-Churn.csv", "Churn", "binary", ("customerID",)),
    Case("modeldata/hpc_data", "class", "multiclass"),
    Case("winequality-red.csv", "quality", "multiclass"),
    Case("AER/BankWages", "job", "multiclass"),
    Case("MASS/Boston", "medv", "regression"),
    Case("modeldata/concrete", "compressive_strength", "regression"),
    Case("ames-train.csv", "SalePrice", "regression", ("Id",)),
    Case("housing.csv", "median_house_value", "regression"),
    Case("ggplot2/diamonds", "price", "regression"),
    Case("dslabs/brca", "y", "binary"),
    Case("ISLR/Caravan", "Purchase", "binary"),
    Case("modeldata/lending_club", "Class", "binary"),
    Case("DAAG/nassCDS", "dead", "binary", ("injSeverity", "caseid")),
    Case("Stat2Data/Hawks", "Species", "multiclass", ("BandNumber", "CaptureTime", "ReleaseTime")),
    Case("modeldata/leaf_id_flavia", "species", "multiclass"),
    Case("openintro/loans_full_schema", "homeownership", "multiclass", ("emp_title",)),
    Case("bike-day.csv", "cnt", "regression", ("instant", "dteday", "casual", "registered")),
    Case("modeldata/Chicago", "ridership", "regression", ("date",)),
    Case("ggplot2/txhousing", "median", "regression", ("volume",)),
]
_FLAML_METRIC = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "r2"}


def error(task: str, answers: Any, y: pd.Series) -> float:
    """Return the error of predicted amounts, or of a probability for each class."""
    if task == "regression":
        return float(1 - r2_score(y, answers))
    if task == "binary":
        return float(1 - roc_auc_score(y, answers[:, 1]))
    return float(log_loss(y, answers, labels=range(answers.shape[1])))


def answers_of(run: foldwise.Run, X: pd.DataFrame, classes: int | None) -> Any:
    predicted = run.predict(X)
    if classes is None:
        return predicted["prediction"]
    return predicted[[f"probability_{label}" for label in range(classes)]].to_numpy()


def split(case: Case, seed: int) -> list[Any]:
    frame = real_table(case.table).drop(columns=list(case.drop)).dropna(subset=case.target)
    frame = frame.sample(min(len(frame), MOST_ROWS), random_state=0)
    X, y = frame.drop(columns=case.target), frame[case.target]
    if case.task != "regression":
        y = y.astype("category").cat.codes.astype(int).rename(case.target)
    strata = None if case.task == "regression" else y
    return list(train_test_split(X, y, test_size=0.25, random_state=seed, stratify=strata))


def with_foldwise(case: Case, seed: int, seconds: float) -> tuple[float, float]:
    """Return the test error and the time taken."""
    X, X_test, y, y_test = split(case, seed)
    started = time.perf_counter()
    options = {"target": case.target, "task": case.task, "seed": seed, "test_size": 0, "jobs": 1}
    run = foldwise.auto(X.join(y), budget=seconds, shuffle=True, **options)  # as the split is
    took = time.perf_counter() - started
    classes = None if case.task == "regression" else y.nunique()
    return error(case.task, answers_of(run, X_test, classes), y_test), took


def with_flaml(case: Case, seed: int, seconds: float) -> tuple[float, float]:
    from flaml import AutoML

    X, X_test, y, y_test = split(case, seed)
    words = dict.fromkeys(X.select_dtypes(exclude="number"), object)
    started = time.perf_counter()
    model = AutoML()
    model.fit(
        X.astype(words),
        y,
        task=case.task,
        metric=_FLAML_METRIC[case.task],
        time_budget=seconds,
        n_jobs=1,
        seed=seed,
        verbose=0,
    )
    took = time.perf_counter() - started
    predict = model.predict if case.task == "regression" else model.predict_proba
    return error(case.task, predict(X_test.astype(words)), y_test), took


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    asked = parser.parse_args()
    print("| Table | Task | Rows | Our error over FLAML's, by seed | Our seconds | FLAML's |")
    print("|---|---|---|---|---|---|")
    ratios = []
    for case in (each for each in CASES if each.table in asked.tables or not asked.tables):
        ours, theirs = (
            np.array([side(case, seed, asked.seconds) for seed in asked.seeds])
            for side in (with_foldwise, with_flaml)
        )
        ratios += list(each := ours[:, 0] / theirs[:, 0])
        rows = sum(map(len, split(case, 0)[:2]))
        times = [f"{side[:, 1].min():.1f}–{side[:, 1].max():.1f}" for side in (ours, theirs)]
        cells = [case.table, case.task, f"{rows:,}", ", ".join(f"{r:.3f}" for r in each), *times]
        print(f"| {' | '.join(cells)} |", flush=True)
    wins = sum(ratio < 1 for ratio in ratios)
    print(f"\nWon {wins} of {len(ratios)}; the median ratio is {np.median(ratios):.3f}.")


if __name__ == "__main__":
    with empty_store_and_one_thread():
        warnings.simplefilter("ignore")
        main()
