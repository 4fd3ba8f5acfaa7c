import pytest

from foldwise.charts.chart import Bars, Histogram, Matrix
from foldwise.views.blocks import Beside, Grid, Line, View
from foldwise.views.links import Link, OtherView
from foldwise.widgets.view_panel import ViewPanel

GRID = Grid(("name", "n"), [("名前 a[/]", "1"), ("second", "2")], "Counts")
BARS = Bars("Sizes", ["small", "large"], [1, 5])
MATRIX = Matrix("Cells", ["a", "b"], ["a", "b"], [[1, 2], [3, 4]], "counts")
BINS = Histogram("Spread", [0, 1, 2, 3], [[1, 4, 2]])


def linked(*blocks):
    links = (Link(own, lambda *at, own=own: OtherView(f"{own.title} {at}")) for own in blocks)
    return ViewPanel(View("", (Line("Above"), Beside(tuple((b,) for b in blocks))), tuple(links)))


@pytest.mark.parametrize(
    ("blocks", "keys", "opened"),
    [
        ((GRID, BARS), "down", "Counts (1,)"),
        ((GRID, BARS), "down down", "Sizes (0,)"),
        ((GRID, MATRIX), "end right right", "Cells (1, 1)"),
        ((BINS,), "right right left", "Spread (1,)"),
    ],
)
async def test_enter_opens_what_is_under_the_cursor(host, blocks, keys, opened):
    async with host(linked(*blocks)) as (app, pilot):
        await pilot.press(*keys.split(), "enter")
        assert app.last(ViewPanel.Opened).target.name == opened


async def test_the_cursor_lights_one_row_and_changes_no_text(host):
    async with host(linked(GRID, BARS)) as (app, pilot):
        before = app.text()
        await pilot.press("end")
        assert app.style_of("large").reverse
        assert not app.style_of("small").reverse
        assert not app.style_of("second").reverse
        assert app.text() == before
