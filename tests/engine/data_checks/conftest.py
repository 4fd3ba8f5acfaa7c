from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.data_checks import advise, screen
from foldwise.engine.spec import Task


@dataclass
class Checked:
    left_out: dict
    alerts: tuple

    def of(self, code):
        return [alert for alert in self.alerts if alert.code == code]

    def columns(self, code):
        return {name for alert in self.of(code) for name in alert.columns}


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def check():
    """Run every check on some columns, beside one of noise. A column `y` is the target."""

    def run(columns, task=None, *, named=(), rows=None, noise=True):
        frame = pd.DataFrame(columns)
        if noise:
            frame["noise"] = np.random.default_rng(99).normal(size=len(frame))
        table = read_table(frame)
        target = ["y"] if "y" in frame else []
        if target and task is None:
            task = Task.BINARY if frame["y"].nunique() == 2 else Task.REGRESSION
        rows = np.arange(len(frame)) if rows is None else rows
        rest = np.setdiff1d(np.arange(len(frame)), rows)
        others = [name for name in table.columns if name not in (*target, *named)]
        found = screen(table, rows, target, task, others, named)
        features = [name for name in (*others, *named) if name not in found.left_out]
        advice = advise(table, rows, target, task, features, rest, found.alerts)
        return Checked(found.left_out, found.alerts + advice)

    return run
