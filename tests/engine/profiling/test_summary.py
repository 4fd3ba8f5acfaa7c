import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.datasets.read import read_table
from foldwise.engine.profiling.missing_patterns import Pattern, find_missing_patterns
from foldwise.engine.profiling.summary import summarise
from foldwise.engine.stats.arrays import count_duplicates
from foldwise.engine.stats.distribution import distribution, in_order

AMOUNTS = st.floats(-1e6, 1e6).map(lambda value: round(value, 3)) | st.integers(0, 3).map(float)


@given(st.lists(AMOUNTS, min_size=3, max_size=60))
def test_statistics_equal_those_of_pandas(values):
    series = pd.Series([*values, np.nan])
    shape = distribution(in_order(series.to_numpy()))
    ours = [shape.count, shape.mean, shape.std, shape.min, shape.q1, shape.median, shape.q3]
    assert [*ours, shape.max] == pytest.approx(series.describe().tolist(), abs=1e-7)
    assert shape.skew == (pytest.approx(series.skew(), abs=1e-5) if series.nunique() > 1 else None)
    assert list(shape.counts) == np.histogram(values, shape.edges)[0].tolist()
    assert sum(shape.counts) == len(values)
    low, high = series.quantile([0.25, 0.75])
    beyond = (series < low - 1.5 * (high - low)) | (series > high + 1.5 * (high - low))
    assert shape.outliers == beyond.sum()


@pytest.mark.parametrize("values", [[5.0], [1e308, -1e308, 0], [1e-320, 0, 0], [1e17, 1e17 + 16]])
def test_extreme_values_get_a_finite_mean_and_a_whole_histogram(values):
    shape = distribution(np.sort(values))
    assert min(values) <= shape.mean <= max(values)
    assert sum(shape.counts) == len(values)


def test_whole_numbers_get_a_bin_each():
    shape = distribution(np.repeat([1.0, 2, 4], [5, 3, 2]))
    assert (shape.edges, shape.counts) == ((0.5, 1.5, 2.5, 3.5, 4.5), (5, 3, 0, 2))


@given(st.lists(st.tuples(*[st.sampled_from([0.0, -0.0, 1.0, None])] * 3), min_size=1))
def test_duplicates_equal_those_of_pandas(rows):
    frame = pd.DataFrame(rows, columns=["a", "b", "c"], dtype=float)
    frame["b"] = frame["b"].map({0: "x", 1: "y"}).astype("category")
    frame["c"] = frame["c"].map({0: "x", 1: "y"}).astype("str")
    assert count_duplicates(frame) == frame.duplicated().sum()


def test_duplicates_in_a_long_table_equal_those_of_pandas():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice([0.0, -0.0, np.nan, -np.nan, *range(1, 9)], (25_000, 4)))
    frame = frame.add_prefix("x").assign(word=rng.choice(["a", "b", None], 25_000))
    rows = np.arange(0, 25_000, 2)
    assert count_duplicates(frame) == frame.duplicated().sum()
    assert count_duplicates(frame, rows) == frame.iloc[rows].duplicated().sum()


def test_every_kind_of_column_is_counted_as_pandas_counts_it():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "whole": rng.poisson(9, 500),
            "long": 2**60 + np.arange(500),
            "level": rng.choice(["a", "b", "c", None], 500),
            "flag": rng.random(500) < 0.3,
            "prose": [f"it was the {number} th of many days" for number in rng.poisson(9e4, 500)],
            "none": np.nan,
        }
    )
    table = read_table(frame)
    for name, column in summarise(table).columns.items():
        counts = table.frame[name].value_counts()
        assert (column.missing, column.distinct) == (frame[name].isna().sum(), len(counts))
        assert [count for _, count in column.top] == counts.iloc[:20].tolist()
        assert all(counts[value] == count for value, count in column.top)


def test_gaps_are_grouped_by_the_columns_that_lack_them_together():
    frame = pd.DataFrame(np.arange(10.0).repeat(70).reshape(10, 70)).add_prefix("x")
    frame.iloc[:3, :] = np.nan
    frame.iloc[3:5, [0, 69]] = np.nan
    frame.iloc[5, 69] = np.nan
    table = read_table(frame.assign(full=np.arange(10)))
    gaps = find_missing_patterns(table, summarise(table))
    assert gaps.complete == 4
    assert gaps.patterns == (
        Pattern(tuple(frame.columns), 3),
        Pattern(("x0", "x69"), 2),
        Pattern(("x69",), 1),
    )
