import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.charts.chart import Axis
from foldwise.charts.scale import Scale


@pytest.mark.parametrize(
    ("axis", "values", "labels"),
    [
        (Axis(), [0.42, 80], "20 40 60 80"),
        (Axis(), [-0.13, 0.21], "-0.1 0.0 0.1 0.2"),
        (Axis(), [0, 500_001], "0 100k 200k 300k 400k 500k"),
        (Axis(), [1962, 2012], "1970 1980 1990 2000 2010"),
        (Axis(), [0, 3e-7], "0 1e-07 2e-07 3e-07"),
        (Axis(), [5, 5], "4.6 4.8 5.0 5.2 5.4"),
        (Axis(whole=True), [1, 3], "1 2 3"),
        (Axis(log=True), [0, 0.01, 100], "0.01 0.1 1 10 100"),
        (Axis(log=True), [2, 8], "2 4 6 8"),
        (Axis(ticks=((0, "gini"), (1, "entropy"))), [], "gini entropy"),
    ],
)
def test_ticks_are_round(axis, values, labels):
    assert [label for _, label in Scale.fit(axis, values).ticks(6)] == labels.split()


@given(st.floats(-1e9, 1e9), st.floats(1e-2, 1e9), st.integers(2, 11))
def test_each_tick_stands_where_its_label_says(low, span, most):
    scale = Scale.fit(Axis(), [low, low + span])
    ticks = scale.ticks(most)
    assert len({label for _, label in ticks}) == len(ticks) >= 2
    for position, label in ticks:
        for suffix, power in (("k", "e3"), ("M", "e6"), ("bn", "e9"), (",", "")):
            label = label.replace(suffix, power)
        assert (float(label) - low) / span == pytest.approx(position, abs=1e-3)
