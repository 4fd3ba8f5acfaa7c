import re
import runpy
import warnings

import numpy as np
import pandas as pd
import pytest

import foldwise


def shop(rows=160, seed=0):
    """A small table with every kind of column, gaps, and a target for every task."""
    random = np.random.default_rng(seed)
    size, age = random.lognormal(2, 0.5, rows).round(2), random.integers(18, 80, rows)
    colour = random.choice(["red", "green", "blue"], rows)
    signal = np.log(size) * 2 - age / 30 + (colour == "red") + random.normal(0, 0.7, rows)
    table = pd.DataFrame(
        {
            'w "kg" [/]': size,
            "age": age,
            "noise": random.normal(size=rows).round(3),
            "colour": colour,
            "member": random.choice(["yes", "no"], rows),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 60, rows), "D"),
            "shop": random.choice([f"s{number}" for number in range(15)], rows),
            "share": random.integers(0, 4, rows),
            "left": np.where(signal > np.quantile(signal, 0.65), "gone", "stayed"),
            "grade": pd.qcut(signal, 3, labels=[2, 10, 30]).astype(int),
            "price": np.exp(signal / 3).round(3) * 100,
            "old": (age + random.normal(0, 15, rows) > 50).astype(int),
        }
    )
    table.loc[random.choice(rows, 12), "noise"] = np.nan
    table.loc[random.choice(rows, 6), "colour"] = None
    table.loc[random.choice(rows, 4), "price"] = np.nan
    return table


@pytest.fixture
def make_shop():
    return shop


@pytest.fixture
def train(tmp_path):
    """Trains on the shop table, saved as a file, unless it is given another."""

    def start(table=None, **options):
        if table is None or isinstance(table, pd.DataFrame):
            path = tmp_path / "shop.csv"
            (shop() if table is None else table).to_csv(path, index=False)
            table = path
            options.setdefault("features", ['w "kg" [/]', "age", "noise", "colour", "member"])
        sealed = options.get("test_size") != 0
        return foldwise.train(table, **{"folds": 3, "jobs": 1, "test": sealed, **options})

    return start


@pytest.fixture
def reproduces(tmp_path):
    """Runs a run's script, checks its scores against the run's, and returns its variables."""

    def check(run, tolerance=1e-6):
        path = run.export("script", tmp_path / "exported.py", force=True)
        assert not re.search(r"^\s*(from|import) foldwise", path.read_text(), re.MULTILINE)
        with warnings.catch_warnings(action="ignore"):
            found = runpy.run_path(str(path))
        document = run.to_dict()
        assert len(found["cv_scores"]) >= 3
        for part in ("cv", "test") if document["test"] else ("cv",):
            known = {name: document[part]["metrics"][name] for name in found["cv_scores"].index}
            known = {name: value for name, value in known.items() if value is not None}
            ours = found[f"{part}_scores"][list(known)].to_dict()
            assert ours == pytest.approx(known, rel=tolerance, abs=tolerance), part
        if "baseline" in found:
            name = "mse" if document["task"] == "regression" else "accuracy"
            name = "pinball" if "pinball" in document["metric"] else name
            assert found["baseline"] == pytest.approx(document["baseline"]["metrics"][name])
        if document["all_rows"]:
            assert found["all_rows"] == pytest.approx(document["all_rows"]["rmse"], rel=tolerance)
        return found

    return check
