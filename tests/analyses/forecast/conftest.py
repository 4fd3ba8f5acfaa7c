import numpy as np
import pandas as pd
import pytest

import foldwise


@pytest.fixture
def monthly():
    """Six years with a trend, a season and a little noise."""
    steps = np.arange(72)
    noise = np.random.RandomState(0).normal(0, 2, 72)
    values = 100 + steps + 20 * np.sin(2 * np.pi * steps / 12) + noise
    return pd.DataFrame({"month": pd.date_range("2015-01", periods=72, freq="MS"), "y": values})


@pytest.fixture
def shops():
    """Three shops of different sizes with one weekly pattern, in shuffled rows."""
    random, days = np.random.RandomState(1), pd.date_range("2024-01-01", periods=120)
    week = np.array([1, 1, 1.1, 1.2, 1.5, 2, 0.6])[days.day_of_week]
    parts = [
        pd.DataFrame({"day": days, "shop": name, "y": size * week + random.normal(0, 1, 120)})
        for name, size in (("s10", 20), ("s2", 50), ("s1", 100))
    ]
    return pd.concat(parts).sample(frac=1, random_state=0)


@pytest.fixture
def forecast():
    """Return a run's JSON. The model is a baseline unless a test needs another."""

    def run(data, model="seasonal-naive", **options):
        return foldwise.forecast(data, model=model, jobs=1, **options).to_dict()

    return run
