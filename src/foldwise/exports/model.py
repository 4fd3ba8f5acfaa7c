"""The fitted pipeline as a joblib file."""

import pickle
from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from foldwise.recipe.query import Function
from foldwise.recipe.replay import Replay
from foldwise.runs.store.header import installed_versions
from foldwise.runs.store.run import StoredRun

_METHODS = ("predict", "predict_proba", "decision_function", "score", "score_samples", "transform")


def model_for_raw_rows(run: StoredRun) -> Any:
    """Return the model as users get it. With a recipe, a first step replays that on new rows."""
    problem, model = run.problem(), run.analysis.exported_model(run)
    replay = Replay(problem.table, problem.features)
    if functions := replay.portable(_chain):
        return _after(functions, model, list(replay.columns))
    if not (functions := replay.portable_levels(_chain)):
        return model
    # Only its methods are replaced, so that it has the same steps as any other run's model.
    same, whole = copy(model), _after(functions, model, list(replay.columns))
    for method in _METHODS:
        if hasattr(whole, method):
            setattr(same, method, getattr(whole, method))
    return same


def _after(functions: Sequence[Function], model: Any, columns: list[str]) -> Any:
    from sklearn.model_selection import FixedThresholdClassifier
    from sklearn.pipeline import Pipeline

    if isinstance(model, FixedThresholdClassifier):
        # It wraps a fitted model and was never fitted itself, which a Pipeline would refuse.
        model = copy(model)
        model.estimator_ = model.estimator
    recipe = _pipeline_of(functions)
    recipe[0].feature_names_in_ = np.array(columns, dtype=object)
    return Pipeline([("recipe", recipe), ("model", model)])


def _pipeline_of(functions: Sequence[Function]) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    return make_pipeline(*map(FunctionTransformer, functions))


def _chain(functions: Sequence[Function]) -> Function:
    chained: Function = _pipeline_of(functions).transform
    return chained


def save_model(run: StoredRun, path: Path) -> tuple[str, ...]:
    """Write the model, and return what it takes and what loading it needs."""
    problem = run.problem()
    notes, pipeline = run.analysis.model_notes(run), model_for_raw_rows(run)
    joblib.dump(pipeline, path)
    taken = Replay(problem.table, problem.features).columns
    columns = ", ".join(f"{name} ({column.kind})" for name, column in taken.items())
    return (
        *notes,
        f"Its predict takes a DataFrame with these columns: {columns}.",
        f"joblib.load needs {', '.join(_needs(pipeline))}.",
    )


def _needs(pipeline: object) -> list[str]:
    """Return the packages whose classes the pickle names, with their versions here."""
    packages = {
        b"sklearn.": "scikit-learn",
        b"imblearn.": "imbalanced-learn",
        b"lightgbm.": "lightgbm",
        b"xgboost.": "xgboost",
        b"catboost.": "catboost",
        b"duckdb": "duckdb",
        b"foldwise.": "foldwise",
    }
    content, versions = pickle.dumps(pipeline), installed_versions()
    named = [package for module, package in packages.items() if module in content]
    return ["pandas", *(f"{package} {versions.get(package, '')}".strip() for package in named)]
