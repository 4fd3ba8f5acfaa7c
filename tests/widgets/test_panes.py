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
