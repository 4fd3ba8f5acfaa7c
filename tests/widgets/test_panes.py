from textual.geometry import Size

from foldwise.charts.chart import Plot, Series
from foldwise.tui.frames import settle
from foldwise.views.blocks import Line, View
from foldwise.widgets.dashboard import Card, Dashboard
from foldwise.widgets.pane import Pane
from foldwise.widgets.side_list import SideList

ENTRIES = [("Overview", "Overview"), ("Folds", "Scores"), ("Folds", "Learning"), ("", "Versus")]


async def test_the_focused_pane_is_lit_without_colour_and_its_title_is_text(host):
    panes = Pane(SideList(), title="w [kg] a[/]"), Pane(SideList(), title="Other")
    async with host(*panes, ascii=True) as (app, pilot):
        assert app.style_of("w [kg] a[/]").reverse
        assert not app.style_of("Other").reverse
        await pilot.press("tab")
        assert app.style_of("Other").reverse


async def test_the_side_list_passes_over_headings(host):
    side = SideList()
    side.show(ENTRIES, 0)
    async with host(side) as (app, pilot):
        assert app.lines()[:5] == ["▸Overview", " Folds", "   Scores", "   Learning", " Versus"]
        for key, entry in [("down", 1), ("up", 0), ("end", 3), ("up", 2), ("home", 0)]:
            await pilot.press(key)
            assert app.last(SideList.Highlighted).row == entry


async def test_a_running_jobs_plots_are_redrawn_in_turn_and_its_text_at_once(host, monkeypatch):
    monkeypatch.setattr("foldwise.widgets.dashboard._BETWEEN_PLOTS", 600)  # only updates redraw

    def cards(step):
        plots = (Plot(f"{name} {step}", (Series([0, 1], [0, 1]),)) for name in ("roc", "folds"))
        scores = View("", (Line(f"scores {step}"),))
        return [[Card(scores)], [Card(View("", (plot,))) for plot in plots]]

    async with host(board := Dashboard()) as (app, pilot):
        for step, live, shown in [
            (1, True, ["scores 1", "roc 1", "folds 1"]),
            (2, True, ["scores 2", "roc 2", "folds 1"]),
            (3, True, ["scores 3", "roc 2", "folds 3"]),
            (4, False, ["scores 4", "roc 4", "folds 4"]),
        ]:
            board.show(cards(step), Size(80, 24), live=live)
            await settle([app.screen])  # the first step mounts the panes
            await pilot.pause()
            assert [words for words in shown if words not in app.text()] == []
