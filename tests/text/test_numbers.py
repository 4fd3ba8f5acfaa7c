import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.text import numbers as n


@pytest.mark.parametrize(
    ("write", "value", "written"),
    [
        (n.number, 49782.4, "49,782"),
        (n.number, 1200.0, "1,200"),
        (n.number, -0.00104, "-0.00104"),
        (n.number, 9.99999, "10"),
        (n.number, 3e15, "3e+15"),
        (n.number, 2.5e12, "2.50 tn"),
        (n.compact, 1.79e9, "1.79 bn"),
        (n.compact, -999_999_999, "-1.00 bn"),
        (n.compact, 123_456_789, "123 M"),
        (n.score, 0.97368, "0.974"),
        (n.score, -0.0, "0.000"),
        (n.score, 15.934, "15.93"),
        (n.score, 0.00002, "2e-05"),
        (n.percent, 0.0, "0%"),
        (n.percent, 0.001, "<1%"),
        (n.percent, 0.999, ">99%"),
        (n.percent, 1.0, "100%"),
        (n.p_value, 0.8599, "0.860"),
        (n.p_value, 1e-30, "<0.001"),
        (n.duration, 125, "2 min 5 s"),
        (n.duration, 3599.9, "1 h"),
        (n.byte_size, 999_999, "1 MB"),
        (n.byte_size, 512, "512 B"),
        (n.aligned, [3, 1200, None], ["3", "1,200", "–"]),
        (n.aligned, [0.5, -0.04576], ["0.5000", "-0.0458"]),
    ],
)
def test_numbers_read_as_people_write_them(write, value, written):
    assert write(value) == written


@pytest.mark.parametrize("write", [n.number, n.score, n.percent, n.p_value, n.duration])
@pytest.mark.parametrize("value", [None, math.nan])
def test_what_cannot_be_computed_is_never_a_number(write, value):
    assert write(value) == n.MISSING


@given(st.floats(-1e300, 1e300))
def test_a_written_number_is_short_and_close_to_its_value(value):
    written = n.number(value)
    assert len(written) <= 18
    assert float(written.replace(",", "").replace(" tn", "e12")) == pytest.approx(
        value, rel=0.006, abs=0
    )
