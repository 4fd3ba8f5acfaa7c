import math

from foldwise.charts.figure import Figure
from foldwise.charts.look import PLAIN


def test_positions_that_would_abort_plotext_are_dropped_or_moved_inside():
    figure = Figure(4, 2, PLAIN, axes="")
    figure.segments([((0, 0), (math.nan, 1)), ((math.inf, 0), (1, 1))], "")
    figure.points([(1e300, 1e300), (math.nan, 0)], "x", "")
    assert [line.plain for line in figure.lines()] == ["   x", "    "]


def test_any_rich_style_comes_back_from_plotext():
    figure = Figure(2, 1, PLAIN, axes="")
    figure.points([(1, 0)], "x", "dim reverse #123456")
    (line,) = figure.lines()
    assert [tuple(span) for span in line.spans] == [(1, 2, "dim reverse #123456")]
