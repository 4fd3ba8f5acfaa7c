"""AutoGluon's side of autogluon_bench.py, run in a folder that holds the task and the rows."""

import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
from autogluon.tabular import TabularPredictor, __version__

METRICS = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "r2"}


def main() -> None:
    task = json.loads(Path("task.json").read_text())
    train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")
    started, cpu_started = time.perf_counter(), time.process_time()
    predictor = TabularPredictor(
        task["target"], problem_type=task["task"], eval_metric=METRICS[task["task"]], path="models"
    ).fit(
        train,
        presets="best_quality",
        time_limit=task["seconds"],
        num_stack_levels=0,
        dynamic_stacking=False,
        num_cpus=1,
        num_gpus=0,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )
    facts = {
        "version": __version__,
        "seconds": round(time.perf_counter() - started, 1),
        "cpu_seconds": round(time.process_time() - cpu_started, 1),
        "models": len(predictor.model_names()),
    }
    predict = predictor.predict if task["task"] == "regression" else predictor.predict_proba
    np.save("predictions.npy", predict(test).to_numpy())
    Path("facts.json").write_text(json.dumps(facts))


if __name__ == "__main__":
    main()
