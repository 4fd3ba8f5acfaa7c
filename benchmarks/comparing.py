"""`foldwise.compare` against PyCaret's `compare_models`: the same rows and folds, on one thread.

The families are those of PyCaret's default list that both have, each with its own side's defaults.
PyCaret gets scikit-learn's histogram boosting, as we use, in place of its much slower classic one.
Both sides end with the winner fitted on all training rows. Our time also has checking the table and
storing a run for every model; PyCaret's leaves out its `setup`. Neither counts imports.

PyCaret pins old libraries, so it runs in an environment of its own. Unless one is given, it is made
in build/pycaret the first time.

Usage: python benchmarks/comparing.py [--pycaret-python PATH] [--repeats 1] [TABLE ...]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from support.isolation import empty_store_and_one_thread
from support.real import real_table

import foldwise
from foldwise.runs.store.root import Store
from foldwise.runs.store.run import RESULT, StoredRun

CASES = {
    "modeldata/credit_data": "Status",
    "modeldata/hpc_data": "class",
    "modeldata/concrete": "compressive_strength",
}
PYCARET = ("pycaret==3.3.2", "six")  # it imports six, and does not require it
_BOTH = {
    "baseline": "dummy",
    "knn": "knn",
    "tree": "dt",
    "random-forest": "rf",
    "extra-trees": "et",
    "adaboost": "ada",
    "gradient-boosting": "histogram",
    "lightgbm": "lightgbm",
}
CLASSIFIERS = {"logistic": "lr", "naive-bayes": "nb", **_BOTH}
REGRESSORS = {"linear": "lr", "ridge": "ridge", "lasso": "lasso", "elastic-net": "en", **_BOTH}


@dataclass(frozen=True)
class Timing:
    seconds: float
    best: float
    fifth_row: float | None = None


def pycaret_python() -> str:
    """Return the interpreter of PyCaret's environment, which is made if it is not there."""
    folder = Path(__file__).absolute().parents[1] / "build" / "pycaret"
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        base = sys.executable if sys.version_info[:2] == (3, 11) else shutil.which("python3.11")
        if base is None:
            sys.exit("PyCaret needs Python 3.11. Install that, or give --pycaret-python.")
        print(f"Installing PyCaret in {folder}", file=sys.stderr)
        subprocess.run([base, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PYCARET], check=True)
        ready.touch()
    return str(python)


def families(frame: pd.DataFrame, target: str) -> dict[str, str]:
    """Return PyCaret's name for each of our models."""
    return REGRESSORS if pd.api.types.is_numeric_dtype(frame[target]) else CLASSIFIERS


def with_foldwise(frame: pd.DataFrame, target: str) -> tuple[Timing, StoredRun]:
    """Return our timing, and one of the runs, which knows the rows and folds."""
    models = list(families(frame, target))
    started = time.time()
    board = foldwise.compare(frame, target=target, models=models, jobs=1)
    assert board.best.pipeline is not None  # fits it
    seconds, rows = time.time() - started, board.to_dict()["leaderboard"]
    assert [row["status"] for row in rows] == ["done"] * len(models)
    runs = [Store().run(row["run"]) for row in rows]
    arrivals = sorted((run.folder / RESULT).stat().st_mtime - started for run in runs)
    return Timing(seconds, rows[0]["mean"], arrivals[4]), runs[0]


def with_pycaret(python: str, frame: pd.DataFrame, target: str, ours: StoredRun) -> Timing:
    problem = ours.problem()
    fold_of = np.zeros(len(frame), dtype=int)
    for number, fold in enumerate(problem.folds):
        fold_of[fold.valid] = number
    task = {
        "target": target,
        "regression": problem.classes is None,
        "metric": {"roc_auc": "AUC", "f1": "F1", "rmse": "RMSE"}[problem.metric],
        "models": list(families(frame, target).values()),
        "folds": fold_of[problem.train].tolist(),
    }
    script = Path(__file__).absolute().with_name("peers") / "pycaret_side.py"
    with tempfile.TemporaryDirectory() as name:
        folder, used = Path(name), frame[[*problem.features, target]]
        used.iloc[problem.train].to_csv(folder / "train.csv", index=False)
        used.iloc[problem.test].to_csv(folder / "test.csv", index=False)
        (folder / "task.json").write_text(json.dumps(task))
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        subprocess.run(
            [python, "-P", script],
            cwd=folder,
            env=os.environ | one_thread,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        return Timing(**json.loads((folder / "timing.json").read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(CASES))
    parser.add_argument("--pycaret-python", help="An interpreter that has PyCaret.")
    parser.add_argument("--repeats", type=int, default=1, help="The quickest of each side counts.")
    asked = parser.parse_args()
    python = asked.pycaret_python or pycaret_python()
    foldwise.compare("iris", target="species", models=list(CLASSIFIERS), folds=2, jobs=1)  # imports
    print(
        "| Table | Rows | Models | Ours | PyCaret | Ratio | Our fifth row, of our time "
        "| of PyCaret's | Best score: ours, PyCaret's |\n" + "|---" * 9 + "|"
    )
    for name in asked.tables or CASES:
        frame, target, pairs = real_table(name), CASES[name], []
        for _ in range(asked.repeats):
            timing, run = with_foldwise(frame, target)
            pairs.append((timing, with_pycaret(python, frame, target, run)))
        ours, theirs = (min(side, key=lambda t: t.seconds) for side in zip(*pairs, strict=True))
        # PyCaret weights its F1 by class, and ours is the macro average.
        best = "not alike" if run.header.metric == "f1" else f"{ours.best:.3f}, {theirs.best:.3f}"
        cells = (
            *(name, f"{len(frame):,}", str(len(families(frame, target)))),
            *(f"{ours.seconds:.1f} s", f"{theirs.seconds:.1f} s"),
            f"{theirs.seconds / ours.seconds:.2f}×",
            *(f"{ours.fifth_row / side.seconds:.1%}" for side in (ours, theirs)),
            best,
        )
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with empty_store_and_one_thread():
        main()
