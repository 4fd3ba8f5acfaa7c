"""`foldwise.train` and its `to_dict()` against `GridSearchCV` on a `Pipeline`, with the same grid.

Both use the same rows and folds, and one thread, and refit the winner. Ours also checks the table,
scores the baseline and every metric, stores the run, and computes coefficients and permutation
importances. Each time is the best of three.

A second table times `--search race` over 24 candidates, without `to_dict()`. Its last column is how
far the race's winner is behind the grid's best, by the grid's own scores, in standard errors of
that best score's mean over the folds.

Usage: python benchmarks/search.py [--seed N] [--tables N] [--only grid|race] [MODEL ...]
"""

import argparse
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from scipy.stats import sem
from sklearn import ensemble, linear_model, neighbors, svm, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, train_test_split
from sklearn.preprocessing import OrdinalEncoder
from support.isolation import empty_store_and_one_thread
from support.pool import Drawn, Pool, add_seed_option
from support.real import plain_pipeline

import foldwise

SEED = {"random_state": 42}
ROWS = {"grid": 4500, "race": 1500}


@dataclass(frozen=True)
class Case:
    model: str
    peer: Any
    grid: dict[str, list[Any]]
    regression: bool = False
    scaled: bool = True
    prefix: str = "model__"


def spaced(low: float, high: float, points: int) -> list[float]:
    return [float(f"{value:.3g}") for value in np.geomspace(low, high, points)]


CASES = [
    Case("ridge", linear_model.Ridge(), {"alpha": spaced(0.01, 1000, 20)}, True),
    Case("lasso", linear_model.Lasso(max_iter=10_000), {"alpha": spaced(0.001, 3, 20)}, True),
    Case(
        "elastic-net",
        linear_model.ElasticNet(max_iter=10_000),
        {"alpha": spaced(0.001, 3, 20)},
        True,
    ),
    Case("knn", neighbors.KNeighborsClassifier(), {"n_neighbors": list(range(1, 41, 2))}),
    Case("logistic", linear_model.LogisticRegression(max_iter=5000), {"C": spaced(0.001, 100, 10)}),
    Case(
        "tree",
        tree.DecisionTreeClassifier(**SEED),
        {"max_depth": [3, 5, 8, 12], "min_samples_leaf": [1, 5, 20]},
        scaled=False,
    ),
    Case(
        "random-forest",
        ensemble.RandomForestClassifier(**SEED),
        {"max_depth": [6, 12], "n_estimators": [25, 50, 75, 100]},
        scaled=False,
    ),
    Case(
        "gradient-boosting",
        ensemble.HistGradientBoostingClassifier(**SEED),
        {"learning_rate": [0.05, 0.1], "max_iter": [25, 50, 75, 100]},
    ),
    Case(
        "svm",
        CalibratedClassifierCV(svm.SVC(), ensemble=False),
        {"C": spaced(0.1, 30, 8)},
        prefix="model__estimator__",
    ),
]
_PEERS = {case.model: case for case in CASES}
RACES = [
    replace(
        _PEERS["random-forest"],
        grid={
            "max_depth": [8, None],
            "max_features": [0.1, 0.25, 0.5],
            "min_samples_leaf": [1, 3, 10, 30],
        },
    ),
    replace(
        _PEERS["gradient-boosting"],
        grid={
            "learning_rate": [0.03, 0.1],
            "max_iter": [50, 100, 300],
            "max_leaf_nodes": [4, 7, 15, 31],
        },
    ),
    replace(_PEERS["svm"], grid={"C": spaced(0.1, 300, 6), "gamma": spaced(0.003, 0.3, 4)}),
]


def best_of(repeats: int, job: Callable[[], Any]) -> tuple[float, Any]:
    """Return the least CPU time and the last result. A slow job is run once."""
    times = []
    while len(times) < repeats and sum(times) < 15:
        started = time.process_time()
        answer = job()
        times.append(time.process_time() - started)
    return min(times), answer


def measure(case: Case, table: Drawn, search: str) -> str:
    X, y = table.X, table.y
    pipeline = plain_pipeline(X, case.peer, scaled=case.scaled)
    if case.model == "gradient-boosting":
        categories = list(X.select_dtypes(exclude="number"))
        encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        pipeline.set_params(
            prepare=ColumnTransformer([("codes", encoder, categories)], remainder="passthrough"),
            model__categorical_features=range(len(categories)),
        )

    def theirs() -> Any:
        strata = None if case.regression else y
        X_train, _, y_train, _ = train_test_split(X, y, test_size=0.2, stratify=strata, **SEED)
        return GridSearchCV(
            pipeline,
            {case.prefix + name: values for name, values in case.grid.items()},
            scoring="neg_root_mean_squared_error" if case.regression else "roc_auc",
            cv=(KFold if case.regression else StratifiedKFold)(5, shuffle=True, **SEED),
        ).fit(X_train, y_train)

    def ours() -> Any:
        # --shuffle keeps the plain folds where foldwise would guess groups or a time order.
        options = {"model": case.model, "grid": case.grid, "shuffle": True, "jobs": 1}
        run = foldwise.train(table.frame, target=table.target, search=search, **options)
        return run.to_dict() if search == "grid" else run

    our_time, run = best_of(3, ours)
    their_time, oracle = best_of(3 if search == "grid" else 1, theirs)
    run = run if search == "grid" else run.to_dict()
    expected = np.abs([oracle.cv_results_[f"split{i}_test_score"] for i in range(5)]).T
    found = np.array([trial["folds"] for trial in run["search"]])
    if search == "grid":
        gap = f"{np.abs(found / expected - 1).max():.0e}"
    else:
        best = expected[oracle.best_index_]
        winner = expected[[trial["params"] for trial in run["search"]].index(run["chosen"])]
        gap = f"{abs(best.mean() - winner.mean()) / sem(best):.2f}"
    return (
        f"| {case.model}, {len(found)} | {table} | {their_time:.2f} s | {our_time:.2f} s "
        f"| {their_time / our_time:.1f}× | {gap} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="*", metavar="MODEL")
    parser.add_argument("--tables", type=int, default=1, help="How many tables for each model.")
    parser.add_argument("--only", choices=ROWS, help="Time one kind of search.")
    add_seed_option(parser)
    asked = parser.parse_args()
    pool = Pool(asked.seed)
    kinds = (("grid", CASES, "Largest fold gap"), ("race", RACES, "Standard errors behind"))
    with empty_store_and_one_thread():
        warnings.simplefilter("ignore")
        for search, cases, gap in kinds:
            chosen = [case for case in cases if case.model in asked.models or not asked.models]
            if asked.only not in (None, search) or not chosen:
                continue
            print(f"| Model, {search} of | Table | GridSearchCV | foldwise | Ratio | {gap} |")
            print("|---|---|---|---|---|---|")
            for case, turn in product(chosen, range(asked.tables)):
                task = "regression" if case.regression else "binary"
                table = pool.draw(task, ROWS[search], categories=True, turn=turn)
                print(measure(case, table, search), flush=True)
            print()


if __name__ == "__main__":
    main()
