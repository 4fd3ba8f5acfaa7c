"""`foldwise.train` against plain scikit-learn on many rows: five folds and a refit, one thread.

The table has 24 numbers (6 with gaps) and 6 categories. Each job runs in a fresh process; its
memory is the peak of that process, the table and the libraries included. Neither side's time
counts imports.

Usage: python benchmarks/scale.py [MODEL ...] [ROWS ...]
"""

import multiprocessing
import resource
import sys
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.preprocessing import OrdinalEncoder
from support.isolation import empty_store_and_one_thread
from support.real import plain_pipeline

import foldwise
from foldwise.runs.store.root import Store

MODELS = ("logistic", "gradient-boosting")
SEED = {"random_state": 42}


def table(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    columns: dict[str, Any] = {f"x{n}": random.normal(n, 1, rows) for n in range(24)}
    signal = columns["x0"] + (columns["x1"] - 1) * (columns["x2"] - 2) + random.normal(size=rows)
    for n in range(0, 24, 4):
        columns[f"x{n}"][random.random(rows) < 0.05] = np.nan
    for n, levels in enumerate((2, 3, 4, 6, 10, 20)):
        codes = random.integers(levels, size=rows)
        signal += codes % 2 / 2
        columns[f"c{n}"] = pd.Categorical.from_codes(
            codes, [f"level {i:02}" for i in range(levels)]
        )
    return pd.DataFrame(columns | {"y": (signal > 1.5).astype(int)}, copy=False)


def with_foldwise(frame: pd.DataFrame, model: str) -> float:
    foldwise.train(frame, target="y", model=model, jobs=1)
    return Store().find("last").result().cv.metrics["roc_auc"] or 0


def with_scikit_learn(frame: pd.DataFrame, model: str) -> float:
    X = frame.drop(columns="y")
    pipeline = plain_pipeline(X, LogisticRegression(), scaled=True)
    if model == "gradient-boosting":
        codes = ("codes", OrdinalEncoder(), list(X.select_dtypes("category")))
        pipeline.set_params(
            prepare=ColumnTransformer([codes], remainder="passthrough"),
            model=HistGradientBoostingClassifier(categorical_features=range(6), **SEED),
        )
    X, _, y, _ = train_test_split(X, frame.y, test_size=0.2, stratify=frame.y, **SEED)
    folds = StratifiedKFold(5, shuffle=True, **SEED)
    score = cross_val_score(pipeline, X, y, cv=folds, scoring="roc_auc").mean()
    pipeline.fit(X, y)
    return float(score)


def measure(job: Any, rows: int, model: str) -> tuple[float, float, float]:
    """Return the seconds, the peak megabytes and the score."""
    frame = table(rows)
    with empty_store_and_one_thread():
        job(table(500), model)  # imports
        started = time.perf_counter()
        score = job(frame, model)
        seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), score


def main(models: Sequence[str], sizes: list[int]) -> None:
    print("| Model | Rows | scikit-learn | foldwise | Time | Memory | Gap in ROC AUC |")
    print("|---|---|---|---|---|---|---|")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
        for model in models:
            for rows in sizes:
                theirs, ours = (
                    fresh.apply(measure, (job, rows, model))
                    for job in (with_scikit_learn, with_foldwise)
                )
                costs = " | ".join(f"{s:.1f} s, {mb:,.0f} MB" for s, mb, _ in (theirs, ours))
                ratios = " | ".join(f"{ours[i] / theirs[i]:.2f}×" for i in (0, 1))
                gap = abs(ours[2] - theirs[2])
                print(f"| {model} | {rows:,} | {costs} | {ratios} | {gap:.0e} |", flush=True)


if __name__ == "__main__":
    named = [word for word in sys.argv[1:] if word in MODELS]
    counts = [int(word) for word in sys.argv[1:] if word not in MODELS]
    main(named or MODELS, counts or [100_000, 1_000_000])
