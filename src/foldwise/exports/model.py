"""The fitted pipeline as a joblib file."""

import pickle
from pathlib import Path

import joblib

from foldwise.engine.prediction.predictor import floored
from foldwise.runs.results.predicting import inputs, model_notes
from foldwise.runs.store.header import installed_versions
from foldwise.runs.store.run import StoredRun


def save_model(run: StoredRun, path: Path) -> tuple[str, ...]:
    """Write the model, and return what it takes and what loading it needs."""
    notes = model_notes(run)
    pipeline = floored(run.problem(), run.pipeline())
    joblib.dump(pipeline, path)
    columns = ", ".join(f"{each.name} ({each.kind})" for each in inputs(run).values())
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
        b"foldwise.engine.": "foldwise",
    }
    content, versions = pickle.dumps(pipeline), installed_versions()
    named = [package for module, package in packages.items() if module in content]
    return ["pandas", *(f"{package} {versions.get(package, '')}".strip() for package in named)]
