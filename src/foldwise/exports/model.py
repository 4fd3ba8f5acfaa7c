"""The fitted pipeline as a joblib file."""

import pickle
from pathlib import Path

import joblib

from foldwise.runs.store.header import installed_versions
from foldwise.runs.store.run import StoredRun


def save_model(run: StoredRun, path: Path) -> tuple[str, ...]:
    """Write the model, and return what it takes and what loading it needs."""
    analysis, problem = run.analysis, run.problem()
    notes, pipeline = analysis.model_notes(run), analysis.exported_model(run)
    joblib.dump(pipeline, path)
    columns = ", ".join(f"{name} ({problem.table.columns[name].kind})" for name in problem.features)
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
        b"foldwise.": "foldwise",
    }
    content, versions = pickle.dumps(pipeline), installed_versions()
    named = [package for module, package in packages.items() if module in content]
    return ["pandas", *(f"{package} {versions.get(package, '')}".strip() for package in named)]
