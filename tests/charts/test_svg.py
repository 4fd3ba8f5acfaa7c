from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from foldwise.charts.chart import Axis, Bars, Matrix, Plot, Series
from foldwise.charts.svg import svg

SVG = "{http://www.w3.org/2000/svg}"


def words(picture):
    return [element.text for element in ElementTree.fromstring(picture).iter(f"{SVG}text")]


@pytest.mark.parametrize("name", ["$\\frac{$", "cost $1 to $2", "<b>&amp;", "_hidden", "体重"])
def test_names_stay_text(name):
    plot = Plot("", (Series([0, 1], [0, 1], name),), Axis(name))
    assert words(svg(plot)).count(name) == 2
    assert name in words(svg(Bars("", [name], [1])))


def test_the_same_chart_gives_the_same_bytes_whatever_the_users_settings():
    plot = Plot("", (Series([0, 1, 2], [0, 1, 0], "a"), Series([1], [1], "b", "points", 1)))
    first = svg(plot)
    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9}):
        assert svg(plot) == first


def test_a_crowd_is_thinned_and_a_lone_point_kept():
    x, y = np.random.default_rng(0).random((2, 200_000))
    picture = svg(Plot("", (Series([*x, 2], [*y, 2], style="points"),)))
    uses = ElementTree.fromstring(picture).iter(f"{SVG}use")
    across = sorted(float(dot.get("x")) for dot in uses if "fill-opacity" in dot.get("style"))
    assert 1000 < len(across) <= 3000
    assert across[-1] - across[-2] == pytest.approx(across[-2] - across[0], rel=0.05)


def check_any_chart(charts, data):
    chart = data.draw(charts)
    assume(not isinstance(chart, Matrix))
    picture = ElementTree.fromstring(svg(chart))
    assert float(picture.get("width").removesuffix("pt")) < 2000
    assert not any("nan" in path.get("d", "") for path in picture.iter(f"{SVG}path"))


@pytest.mark.filterwarnings("error")
@settings(max_examples=20)
@given(data=st.data())
def test_any_chart_is_well_formed(charts, data):
    check_any_chart(charts, data)


@pytest.mark.sweep
@pytest.mark.filterwarnings("error")
@settings(max_examples=400)
@given(data=st.data())
def test_no_data_breaks_a_picture(charts, data):
    check_any_chart(charts, data)
