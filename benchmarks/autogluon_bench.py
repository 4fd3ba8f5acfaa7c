"""`foldwise.auto` at 20 seconds against AutoGluon's `best_quality`, with no stacking, at 200.

The rows and the errors are those of automl.py. AutoGluon takes an hour, so its errors are kept in
peers/autogluon_errors.json. To measure them again, name an interpreter that has AutoGluon.

Usage: python benchmarks/autogluon_bench.py [--autogluon-python PATH] [TABLE ...]
"""

import argparse
import json
import os
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from automl import CASES, Case, error, split, with_foldwise
from support.isolation import empty_store_and_one_thread

PEERS = Path(__file__).with_name("peers")
KEPT_ERRORS = PEERS / "autogluon_errors.json"
SEED, OUR_SECONDS, THEIR_SECONDS = 1, 20, 200

_SHARED_WITH_FLAML = (
    *("ISLR/OJ", "modeldata/credit_data", "modeldata/mlc_churn", "Telco-Customer-Churn.csv"),
    *("modeldata/lending_club", "modeldata/hpc_data", "winequality-red.csv"),
    *("modeldata/leaf_id_flavia", "openintro/loans_full_schema", "modeldata/concrete"),
    *("ames-train.csv", "housing.csv", "modeldata/Chicago", "ggplot2/txhousing"),
)
TABLES = [
    *(case for case in CASES if case.table in _SHARED_WITH_FLAML),
    Case("Ecdat/Computers", "price", "regression"),
]


def with_autogluon(case: Case, python: str) -> dict[str, Any]:
    """Return the test error, the time taken and the number of models that were fitted."""
    X, X_test, y, y_test = split(case, SEED)
    task = {"target": case.target, "task": case.task, "seconds": THEIR_SECONDS}
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        X.join(y).to_csv(folder / "train.csv", index=False)
        X_test.to_csv(folder / "test.csv", index=False)
        (folder / "task.json").write_text(json.dumps(task))
        command = [python, str(PEERS.resolve() / "autogluon_side.py")]
        subprocess.run(command, cwd=folder, env=os.environ | one_thread, check=True)
        facts = json.loads((folder / "facts.json").read_text())
        return {"error": error(case.task, np.load(folder / "predictions.npy"), y_test), **facts}


def kept_errors() -> dict[str, Any]:
    return json.loads(KEPT_ERRORS.read_text()) if KEPT_ERRORS.exists() else {}


def measure_autogluon(cases: list[Case], python: str) -> None:
    for case in cases:
        kept = kept_errors() | {case.table: with_autogluon(case, python)}
        KEPT_ERRORS.write_text(json.dumps(kept, indent=2) + "\n")


def compare(cases: list[Case]) -> None:
    print("| Table | Task | Rows | Our error | AutoGluon's | Ratio | Our seconds |")
    print("|---|---|---|---|---|---|---|")
    ratios = []
    for case in cases:
        ours, took = with_foldwise(case, SEED, OUR_SECONDS)
        theirs = kept_errors()[case.table]["error"]
        ratios.append(ours / theirs)
        rows = sum(map(len, split(case, SEED)[:2]))
        figures = f"{rows:,} | {ours:.4f} | {theirs:.4f} | {ratios[-1]:.3f} | {took:.1f}"
        print(f"| {case.table} | {case.task} | {figures} |", flush=True)
    wins = sum(ratio < 1 for ratio in ratios)
    print(f"\nWon {wins} of {len(ratios)}; the median ratio is {np.median(ratios):.3f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--autogluon-python", help="Measure AutoGluon, and not foldwise.")
    asked = parser.parse_args()
    cases = [case for case in TABLES if case.table in asked.tables or not asked.tables]
    if asked.autogluon_python:
        measure_autogluon(cases, asked.autogluon_python)
    else:
        compare(cases)


if __name__ == "__main__":
    with empty_store_and_one_thread():
        warnings.simplefilter("ignore")
        main()
