import threading
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.training import sampled_fold
from foldwise.errors import StoreError
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import Status


def trained():
    spec = make_spec({"target": "species", "jobs": 1})
    return control.run_here(Store(), read_table("iris"), spec)


async def test_a_provisional_curve_shows_before_the_table_is_stored(drive, tmp_path, monkeypatch):
    monkeypatch.setattr(sampled_fold, "SLOW_SECONDS", 0)
    monkeypatch.setattr(sampled_fold, "_SAMPLE_SECONDS", 0)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(4000, 20))).add_prefix("x")
    frame.assign(y=frame.x0 + frame.x1 > 0).to_parquet(file := tmp_path / "rows.parquet")
    earlier, stored = trained(), threading.Event()

    def full_disk(*_, **__):
        stored.wait()
        raise StoreError("The disk is full.")

    monkeypatch.setattr(Store, "create", full_disk)
    async with drive(file=str(file), target="y") as user:
        user.session.select(earlier)
        user.send("r")
        await user.until(lambda: "Provisional ROC" in user.text(), settle=False)
        assert "Provisional, from 500 of 3,200 training rows" in user.text()
        assert "baseline" in user.text()
        stored.set()
        await user.sees("The disk is full.")
        assert user.session.run == earlier


async def test_the_results_show_while_the_final_model_is_fitted(drive, monkeypatch):
    run = trained()
    states = [run.state(), replace(run.state(), status=Status.RUNNING, awaits_model=True)]
    monkeypatch.setattr(StoredRun, "state", lambda _: states[-1])
    async with drive() as user:
        user.session.select(run)
        user.session.go("results")
        await user.sees("fitting the final model")
        assert "ROC, out of fold" in user.text()
        states.pop()
        await user.until(lambda: "fitting the final model" not in user.text())
        assert "ROC, out of fold" in user.text()
