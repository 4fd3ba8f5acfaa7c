"""Any chart as lines of text."""

from typing import TypeAlias

from rich.text import Text

from foldwise.charts.chart import Bars, Boxes, Chart, Dots, Histogram, Matrix, Plot, Regions
from foldwise.charts.look import Look
from foldwise.charts.matrix import draw_matrix
from foldwise.charts.rows import draw_bars, draw_boxes, draw_dots

Stretching: TypeAlias = Plot | Histogram | Regions
"""The charts that fill any height. The height of the others follows from their rows."""


def draw(chart: Chart, width: int, height: int, look: Look) -> list[Text]:
    """Return the lines of `chart`, for `width` cells and, if it stretches, `height` lines."""
    match chart:
        case Bars():
            return draw_bars(chart, width, look)
        case Boxes():
            return draw_boxes(chart, width, look)
        case Dots():
            return draw_dots(chart, width, look)
        case Matrix():
            return draw_matrix(chart, width, height, look)
        case Histogram():
            # This and the plots need numpy, for which the first frame must not wait.
            from foldwise.charts.histogram import draw_histogram

            return draw_histogram(chart, width, height, look)
        case Plot() | Regions():
            from foldwise.charts.plots import draw_plot, draw_regions

            if isinstance(chart, Plot):
                return draw_plot(chart, width, height, look)
            return draw_regions(chart, width, height, look)
