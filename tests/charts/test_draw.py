import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.style import Style

from foldwise.charts.draw import Stretching, draw


def check_any_chart(charts, looks, data):
    chart, look = data.draw(charts), data.draw(looks)
    width, height = data.draw(st.integers(40, 200)), data.draw(st.integers(10, 60))
    lines = draw(chart, width, height, look)
    for line in lines:
        assert line.cell_len <= width
        assert not any(ord(sign) < 32 or 127 <= ord(sign) < 160 for sign in line.plain)
        assert line.plain.isascii() or not look.ascii
        styles = [Style.parse(span.style) for span in line.spans]
        assert look.colours != "none" or not any(own.color or own.bgcolor for own in styles)
    assert len(lines) == height or not isinstance(chart, Stretching)
    assert (
        draw(chart, data.draw(st.integers(1, 39)), data.draw(st.integers(0, 9)), look) or not lines
    )


@pytest.mark.filterwarnings("error")
@settings(max_examples=150)
@given(data=st.data())
def test_any_chart_draws_within_its_room_in_what_the_terminal_can_show(charts, looks, data):
    check_any_chart(charts, looks, data)


@pytest.mark.sweep
@pytest.mark.filterwarnings("error")
@settings(max_examples=2000)
@given(data=st.data())
def test_no_data_aborts_a_chart(charts, looks, data):
    check_any_chart(charts, looks, data)
