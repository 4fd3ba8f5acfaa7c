from textual.widgets import Input

from foldwise.views.blocks import Grid
from foldwise.widgets.pick_list import PickList


def runs(count):
    return Grid(("run", "score"), [(f"run-{n}", f"0.{n:03}") for n in range(count)])


async def test_the_cursor_scrolls_under_a_header_that_stays(host):
    async with host(picks := PickList(runs(500))) as (app, pilot):
        await pilot.press("G", "k", "enter")
        assert app.lines()[0].split()[:2] == ["run", "score"]
        assert "run-499" in app.lines()[-1]
        assert app.style_of("run-498").reverse
        assert app.last(PickList.Selected).row == picks.index == 498


async def test_a_click_moves_the_cursor_and_a_second_chooses(host):
    async with host(PickList(runs(5))) as (app, pilot):
        await pilot.click(offset=(2, 3))
        assert [type(message) for message in app.posted] == [PickList.Highlighted]
        await pilot.click(offset=(2, 3))
        assert app.last(PickList.Selected).row == 2


async def test_an_empty_list_says_what_to_press_and_chooses_nothing(host):
    async with host(picks := PickList(empty="No runs yet. Press r.")) as (app, pilot):
        await pilot.press("down", "enter")
        assert app.lines()[0] == "No runs yet. Press r."
        assert picks.index is None
        assert app.posted == []


async def test_the_cursor_stays_in_view_when_the_list_shrinks(host):
    async with host(picks := PickList(runs(500))) as (app, pilot):
        await pilot.press("end")
        picks.show(runs(3))
        await pilot.pause()
        assert picks.index == 2
        assert "run-0" in app.lines()[1]


async def test_a_cursor_set_before_the_first_frame_is_in_view(host):
    picks = PickList()
    picks.show(runs(500), index=300)
    async with host(picks) as (app, _):
        assert app.style_of("run-300").reverse


async def test_the_cursor_is_strong_only_with_focus(host):
    async with host(PickList(runs(3)), Input()) as (app, pilot):
        assert app.style_of("run-0").reverse
        await pilot.press("tab")
        assert not app.style_of("run-0").reverse
        assert app.style_of("run-0").bgcolor != app.style_of("run-1").bgcolor


async def test_a_list_of_automatic_height_is_as_tall_as_its_rows(host):
    picks = PickList(runs(3))
    picks.styles.height = "auto"
    async with host(picks) as (app, pilot):
        assert picks.size.height == 4
        picks.show(runs(6))
        await pilot.pause()
        assert picks.size.height == 7
        assert "run-5" in app.lines()[6]


async def test_the_key_table_can_move_a_key(host):
    async with host(picks := PickList(runs(3))) as (app, pilot):
        app.set_keymap({"move.down": "n"})
        await pilot.press("n", "j")
        assert picks.index == 1


async def test_rows_given_while_hidden_show_when_it_does(host):
    async with host(picks := PickList(runs(2))) as (app, pilot):
        picks.display = False
        await pilot.pause()
        picks.show(runs(9))
        picks.display = True
        await pilot.pause()
        assert "run-8" in app.text()
