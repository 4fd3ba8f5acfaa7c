"""PyCaret's side of comparing.py, which runs this in a folder that holds the task and the rows."""

import json
import time
from importlib import import_module
from pathlib import Path

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import PredefinedSplit


def main() -> None:
    task = json.loads(Path("task.json").read_text())
    regression = task["regression"]
    pycaret = import_module("pycaret.regression" if regression else "pycaret.classification")
    pycaret.setup(
        pd.read_csv("train.csv"),
        target=task["target"],
        test_data=pd.read_csv("test.csv"),
        index=False,
        fold_strategy=PredefinedSplit(task["folds"]),
        numeric_imputation="median",
        n_jobs=1,
        session_id=42,
        html=False,
        verbose=False,
    )
    boosting = HistGradientBoostingRegressor if regression else HistGradientBoostingClassifier
    models = [boosting(random_state=42) if name == "histogram" else name for name in task["models"]]
    started = time.perf_counter()
    pycaret.compare_models(include=models, sort=task["metric"], errors="raise", verbose=False)
    seconds = time.perf_counter() - started
    board = pycaret.pull()
    assert len(board) == len(models)
    timing = {"seconds": seconds, "best": float(board[task["metric"]].iloc[0])}
    Path("timing.json").write_text(json.dumps(timing))


if __name__ == "__main__":
    main()
