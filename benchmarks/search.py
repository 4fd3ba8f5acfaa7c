"""The whole of `foldwise.train` against `GridSearchCV` on a `Pipeline`: same rows, folds and grid.

Both use one thread and refit the winner. Ours also checks the table, scores the baseline and
every metric, and stores the run. Each time is the best of three.

Usage: python benchmarks/search.py [MODEL ...]
"""

import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import ensemble, linear_model, neighbors, svm, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, train_test_split
from sklearn.preprocessing import OrdinalEncoder
from support.isolation import empty_store_and_one_thread
from support.real import plain_pipeline, real_table

import foldwise

SEED = {"random_state": 42}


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
        ensemble.HistGradientBoostingClassifier(categorical_features=range(9), **SEED),
        {"learning_rate": [0.05, 0.1], "max_iter": [25, 50, 75, 100]},
    ),
    Case(
        "svm",
        CalibratedClassifierCV(svm.SVC(), ensemble=False),
        {"C": spaced(0.1, 30, 8)},
        prefix="model__estimator__",
    ),
]


def best_of(repeats: int, job: Callable[[], Any]) -> tuple[float, Any]:
    """Return the least CPU time and the last result. A slow job is run once."""
    times = []
    while len(times) < repeats and sum(times) < 15:
        started = time.process_time()
        answer = job()
        times.append(time.process_time() - started)
    return min(times), answer


def measure(case: Case) -> str:
    frame = real_table("bank.csv")
    target = "age" if case.regression else "y"
    y = frame[target] if case.regression else (frame[target] == "yes").astype(int)
    X = frame.drop(columns=target)
    pipeline = plain_pipeline(X, case.peer, scaled=case.scaled)
    if case.model == "gradient-boosting":
        codes = ("codes", OrdinalEncoder(), list(X.select_dtypes(exclude="number")))
        pipeline.set_params(prepare=ColumnTransformer([codes], remainder="passthrough"))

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
        return foldwise.train(frame, target=target, model=case.model, grid=case.grid, jobs=1)

    (our_time, run), (their_time, oracle) = best_of(3, ours), best_of(3, theirs)
    expected = np.abs([oracle.cv_results_[f"split{i}_test_score"] for i in range(5)]).T
    found = np.array([trial["folds"] for trial in run.to_dict()["search"]])
    gap = np.abs(found / expected - 1).max()
    return (
        f"| {case.model}, {len(found)} | {their_time:.2f} s | {our_time:.2f} s "
        f"| {their_time / our_time:.1f}× | {gap:.0e} |"
    )


def main(models: list[str]) -> None:
    print("| Model, grid points | GridSearchCV | foldwise | Ratio | Largest gap in a fold score |")
    print("|---|---|---|---|---|")
    with empty_store_and_one_thread():
        warnings.simplefilter("ignore")
        for case in CASES:
            if case.model in models or not models:
                print(measure(case), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
