"""Choosing k, and k-means on many rows, beside plain scikit-learn. Times are CPU seconds.

Usage: python benchmarks/clusters.py
"""

import time
from collections.abc import Callable
from typing import Any

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import scale
from support.isolation import empty_store_and_one_thread

import foldwise
from foldwise.analyses.clusters import fitting
from foldwise.analyses.clusters.methods import METHODS
from foldwise.engine.estimators.clustering import sample_rows

KS = range(2, 11)


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    started = time.process_time()
    found = job()
    return time.process_time() - started, found


def table(rows: int) -> pd.DataFrame:
    X, _ = make_blobs(rows, 10, centers=6, cluster_std=4, random_state=0)
    return pd.DataFrame(X).add_prefix("x")


def choosing() -> None:
    frame = table(20_000)

    def usual_loop() -> dict[int, float]:
        X = scale(frame)
        return {k: silhouette_score(X, KMeans(k, random_state=0).fit_predict(X)) for k in KS}

    theirs, scores = timed(usual_loop)
    ours, run = timed(lambda: foldwise.clusters(frame, jobs=1).to_dict())
    best = max(scores, key=scores.__getitem__)
    print("| k from 2 to 10, on 20,000 × 10 | CPU seconds | k | Silhouette |\n|---|---|---|---|")
    print(f"| `KMeans` and `silhouette_score` | {theirs:.1f} | {best} | {scores[best]:.3f} |")
    print(
        f"| The whole run, verdict included | {ours:.1f} | {run['k']} | {run['silhouette']:.3f} |"
    )
    print(f"\n{theirs / ours:.1f} times quicker.\n")


def many_rows(k: int = 6) -> None:
    frame = table(1_000_000)
    X = scale(frame.to_numpy()).copy(order="C")
    settings = fitting.Settings(
        model="k-means", params={"n_init": 10}, metric="euclidean", ks=(k,), seed=42
    )

    def our_fit() -> float:
        sample = X[sample_rows(len(X), METHODS["k-means"].most_rows, 42)]
        return fitting.on_all_rows(X, fitting.fit(sample, settings), settings).inertia[k]

    jobs = {
        "`KMeans`, 1 start": lambda: KMeans(k, random_state=42).fit(X).inertia_,
        "`KMeans`, 10 starts": lambda: KMeans(k, n_init=10, random_state=42).fit(X).inertia_,
        "Our fit, 10 starts": our_fit,
        "The whole run": lambda: foldwise.clusters(frame, k=k, jobs=1).to_dict()["inertia"],
    }
    print(f"| k = {k}, on 1,000,000 × 10 | CPU seconds | Inertia |\n|---|---|---|")
    for name, job in jobs.items():
        seconds, inertia = timed(job)
        print(f"| {name} | {seconds:.1f} | {inertia:,.0f} |")


if __name__ == "__main__":
    with empty_store_and_one_thread():
        foldwise.clusters(table(100), k=2, jobs=1)  # imports are no part of either time
        choosing()
        many_rows()
