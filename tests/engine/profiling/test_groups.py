import numpy as np
import pandas as pd
import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.profiling.groups import group_rows
from foldwise.engine.profiling.targets import Targets
from foldwise.engine.setup.build_problem import build_problem


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "rooms": rng.choice([10, 2, 1.5, np.nan], 300),
            "size": rng.uniform(0, 100, 300),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 300, 300), "D"),
            "price": rng.normal(50, 5, 300),
        }
    )


def test_counts_are_of_all_rows_and_the_targets_means_of_the_training_rows(frame):
    table = read_table(frame)
    problem = build_problem(table, make_spec({"target": "price", "shuffle": True}))
    grouping = group_rows(table, "rooms")
    (means,) = Targets.of(problem).by_group(grouping)
    assert grouping.labels == ["1.5", "2", "10", "(missing)"]
    assert grouping.counts.tolist() == frame.groupby("rooms", dropna=False).size().tolist()
    wanted = frame.iloc[problem.train].groupby("rooms", dropna=False).price.mean()
    assert means.values == pytest.approx(wanted.to_numpy())


def test_many_numbers_are_cut_into_ranges_and_dates_into_months(frame):
    table, rows = read_table(frame), np.arange(0, 300, 2)
    some = frame.iloc[rows]
    sizes = group_rows(table, "size", rows)
    assert sizes.labels[1] == "5 to <10"
    assert sizes.members(1).tolist() == some.index[some["size"].between(5, 10, "left")].tolist()
    assert len(group_rows(table, "size", rows, exact=True).labels) == 150
    days = group_rows(table, "day", rows)
    months = some.groupby(some.day.dt.strftime("%Y-%m")).size()
    assert dict(zip(days.labels, days.counts, strict=True)) == months.to_dict()
