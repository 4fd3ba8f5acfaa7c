"""Write `store-v1-varied`, and the test scores and predictions that its release gave for it.

This runs only under commit a04c758, the last to write format 1. The store is final.

Usage, with that commit and LightGBM installed: python tests/runs/make_store_v1_varied.py
"""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from foldwise.analyses.comparison import comparing
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.setup.build_problem import build_problem
from foldwise.engine.setup.lineup import line_up
from foldwise.engine.training.fit_unit import UnitFitter
from foldwise.engine.units import Candidate
from foldwise.runs.jobs import control, requests
from foldwise.runs.store.header import FORMAT
from foldwise.runs.store.root import Store

HERE = Path(__file__).parent
PERFORM = UnitFitter.perform


def visits(seed, size):
    """Dated visits of recurring patients, with copies, a row number, a constant and a leak."""
    random = np.random.default_rng(seed)
    patient = np.arange(size) % 20
    dose = random.normal(50, 10, size).round(1)
    level = np.linspace(0, 30, size) + random.normal(0, 6, 20)[patient] + dose / 2
    level = (level + random.normal(0, 2, size)).round(2)
    frame = pd.DataFrame(
        {
            "day": pd.date_range("2020-01-01", periods=size, freq="2D").strftime("%d/%m/%Y"),
            "patient_id": [f"P{number:02}" for number in patient],
            "site": "north",
            "ward": random.choice(["a", "b", "c"], size),
            "dose": dose,
            "dose_again": (dose + random.normal(0, 0.5, size)).round(1),
            "level": level,
            "grade": pd.qcut(level, 3, labels=["low", "mid", "high"]).astype(str),
            "raised": np.where(level > np.quantile(level, 0.6), "yes", "no"),
            "fasting": random.choice(["yes", "no"], size),
        }
    )
    frame.loc[3, "level"] = frame.loc[5, "dose"] = np.nan
    frame.loc[frame.index[frame["grade"] == "low"][:2], "grade"] = "Low"
    frame = pd.concat([frame, frame.iloc[::4]], ignore_index=True)
    frame.insert(0, "row", np.arange(1, len(frame) + 1))
    # The rows above are copies but for their number, and these are copies in every column.
    return pd.concat([frame, frame.iloc[[1, 2, 7]]], ignore_index=True)


def read(frame, name):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, name), index=False)
        return read_table(Path(folder, name))


def failing_after(fits, error):
    counts = iter(range(10**6))

    def perform(*args, **keywords):
        if next(counts) >= fits:
            raise error
        return PERFORM(*args, **keywords)

    return patch.object(UnitFitter, "perform", perform)


def small_plan(problem, race):
    """Two members keep the blend's file small, and one of them has the `Pairs` step."""
    race.enter(Candidate("ridge"), 0.5)
    race.enter(Candidate("lightgbm", {"pairs": 1, "n_estimators": 20, "num_leaves": 4}), 0.5)


def fill(store):
    table, later = read(visits(0, 100), "visits.csv"), read(visits(1, 24), "later.csv")

    def spec(**options):
        return make_spec({"file": "visits.csv", "jobs": 1, **options})

    def train(name, test_table=None, **options):
        return control.run_here(store, table, spec(name=name, **options), test_table)

    level = {"target": "level", "drop": "grade,raised"}
    grade = {"target": "grade", "features": "ward,dose,day"}
    raised = {"target": "raised", "drop": "level,grade"}
    requests.open_test(train("dated", **level))
    train("leak", target="raised")
    train("copies", **level, model="tree", drop_duplicates=True)
    train("by-time", **level, time="day", prune_correlated=0.9)
    train("by-group", **raised, model="naive-bayes", group="patient_id", cv="repeated")
    train("id3", **grade, model="id3")
    train("c45", **grade, model="c45", cv="holdout", where="ward!=c", seed=7)
    train("chaid", **level, model="chaid", bin_target="35,45", test_size=0.3)
    train("ordinal", **grade, model="ordinal-logistic", order="low,mid,high")
    train("nested", **level, model="ridge", grid="alpha=1,100", nested=True, folds=3)
    train("test-file", later, **level, test_file="later.csv", cv="loo", weight="dose")
    train("multilabel", target="raised,fasting", features="ward,dose", model="tree")
    requests.retrain(train("retrained", **level, target_transform="log"))
    with failing_after(2, MemoryError):
        train("interrupted", **level, model="knn")
    with failing_after(5, KeyboardInterrupt), suppress(KeyboardInterrupt):
        train("cancelled", **raised, model="knn", grid="p=1,2")
    lineup = line_up(build_problem(table, spec(**raised)), ["logistic", "tree"])
    with failing_after(12, KeyboardInterrupt), suppress(KeyboardInterrupt):
        comparing.run_here(store, lineup, table, None)

    x = np.random.default_rng(2).uniform(-1, 1, (300, 4)).round(2)
    products = pd.DataFrame(x, columns=list("abcd")).assign(y=(x[:, 0] * x[:, 1]).round(3))
    options = spec(file="products.csv", name="auto", target="y", model="auto", budget=20, folds=3)
    with patch("foldwise.engine.auto.train.follow_plan", small_plan):
        control.run_here(store, read(products, "products.csv"), options)


def expected(store):
    """Finish every run, open its test set, and return what that gave."""
    found = {}
    for run in store.runs():
        result = requests.open_test(control.resume_here(run))
        test = run.predictions(test=True)
        found[run.id] = {
            "metric": result.metric,
            "cv": result.cv.metrics[result.metric],
            "test": result.test.scores.metrics[result.metric],
            "test_rows": test.row.tolist(),
            "train_rows": run.problem().train.tolist(),
        }
    return found


def main():
    assert FORMAT == 1
    store = Store(HERE / "store-v1-varied")
    shutil.rmtree(store.root, ignore_errors=True)
    fill(store)
    shutil.rmtree(store.root / "hosts")
    with tempfile.TemporaryDirectory() as folder:
        found = expected(Store(shutil.copytree(store.root, Path(folder, "store"))))
    lines = (
        f"{json.dumps(run)}:{json.dumps(one, separators=(',', ':'))}" for run, one in found.items()
    )
    (HERE / "store-v1-varied.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    with patch("platform.node", return_value="a-host"):
        main()
