import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats.contingency import association

from foldwise.datasets.read import read_table
from foldwise.engine.stats import correlations
from foldwise.engine.stats.correlations import correlate, measure_pairs

CELLS = st.integers(-9, 9).map(lambda value: value / 3) | st.just(np.nan)


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=30))
def test_pearson_equals_pandas_whatever_the_gaps(rows):
    frame = pd.DataFrame(rows)
    np.testing.assert_allclose(correlate(list(frame.to_numpy().T)), frame.corr(), atol=1e-9)


def test_pearson_keeps_its_digits_at_any_offset_or_scale(monkeypatch):
    monkeypatch.setattr(correlations, "CHUNK_CELLS", 1)
    x, y = np.random.default_rng(0).integers(100, size=(2, 3500)).astype(float)
    y[:2500:2] = np.nan
    expected = pd.DataFrame({"x": x, "y": x + y}).corr()
    for moved in (x + 1e14, x * 1e200, x * 1e-200):
        np.testing.assert_allclose(correlate([moved, x + y]), expected, atol=1e-12)


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    return pd.DataFrame(
        {
            "x": x,
            "tied": np.exp(x + rng.normal(size=300)).round(),
            "against": -3 * x + rng.normal(size=300),
            "flag": x > 0.5,
            "band": pd.cut(x + rng.normal(size=300), 3, labels=["lo", "mid", "hi"]),
        }
    )


@pytest.mark.parametrize("method", ["pearson", "spearman"])
@pytest.mark.parametrize("gaps", [False, True])
def test_correlations_cover_numbers_and_booleans(frame, method, gaps):
    frame["against"] = frame["against"].mask((frame.x > 1) & gaps)
    found = measure_pairs(read_table(frame), method)
    assert found.names == ("x", "tied", "against", "flag")
    np.testing.assert_allclose(found.values, frame.corr(method, numeric_only=True), atol=1e-12)


def test_cramers_v_equals_scipy(frame):
    frame.loc[:20, "band"] = np.nan
    found = measure_pairs(read_table(frame), "cramers_v")
    assert found.names == ("flag", "band")
    assert found.values[0, 1] == pytest.approx(association(pd.crosstab(frame.flag, frame.band)))


def test_the_strongest_pairs_come_first_whatever_their_sign(frame):
    found = measure_pairs(read_table(frame), "pearson").strongest(2)
    assert [(pair.first, pair.second) for pair in found] == [("x", "against"), ("x", "flag")]
    assert found[0].value < 0
