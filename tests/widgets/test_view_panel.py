from foldwise.charts.chart import Bars, Plot, Series
from foldwise.views.blocks import Beside, Line, View
from foldwise.widgets import keys
from foldwise.widgets.view_panel import ViewPanel


def two_charts(title="Curve"):
    curve = Plot(title, (Series([0, 1], [0, 1]),))
    bars = Bars("Counts", ["a[/]", "b"], [3, 1])
    return View("Both", (Beside(((bars,), (curve,))), Line("All is well.", "good")))


def long_view(title="Long"):
    return View(title, tuple(Line(f"line {n}") for n in range(100)))


async def test_a_view_fills_the_panel_at_every_size(host):
    async with host(ViewPanel(two_charts())) as (app, pilot):
        for width, height in ((80, 20), (120, 30), (60, 12)):
            await pilot.resize_terminal(width, height)
            await pilot.pause()
            assert "All is well." in app.lines()[height - 1]
            assert max(map(len, app.lines())) == width


async def test_a_long_view_scrolls_and_keeps_its_place_until_another_is_shown(host):
    async with host(panel := ViewPanel(long_view())) as (app, pilot):
        await pilot.press("G", "k")
        panel.show(long_view())
        await pilot.pause()
        assert "line 98" in app.lines()[-1]
        panel.show(long_view("Another"))
        await pilot.pause()
        assert "line 0" in app.lines()[0]


async def test_each_chart_zooms_follows_its_view_and_comes_back(host):
    async with host(panel := ViewPanel(two_charts())) as (app, pilot):
        await pilot.press("z")
        assert "Curve" in app.text()
        assert "Counts" not in app.text()
        panel.show(two_charts("Newer"))
        await pilot.pause()
        assert "Newer" in app.text()
        await pilot.press("right", "y")
        assert app.clipboard.startswith("Counts\na[/]")
        await pilot.press("z")
        assert "All is well." in app.text()
        await pilot.click(offset=(3, 1))
        assert "chart 1 of 2" in app.text()
        await pilot.press("escape")
        assert panel.has_focus


async def test_the_zoom_goes_back_by_the_users_own_key(host):
    async with host(panel := ViewPanel(two_charts())) as (app, pilot):
        keys.remap(app, {"back": "f9"})
        await pilot.press("z", "f9")
        assert panel.has_focus and "All is well." in app.text()


async def test_the_zoom_names_the_keys_that_work(host):
    async with host(ViewPanel(two_charts())) as (app, pilot):
        await pilot.press("z")
        assert app.lines()[-1] == " Esc back  ←→ chart 2 of 2  y copy  ? help"
        await pilot.press("escape")
        keys.remap(app, {"back": "f9", "copy": "ctrl+y", "move.left": "a", "move.right": "d"})
        await pilot.press("z", "a")
        assert app.lines()[-1] == " F9 back  a d chart 1 of 2  Ctrl+Y copy  ? help"


async def test_charts_follow_the_theme(host):
    async with host(ViewPanel(two_charts())) as (app, pilot):
        dark = app.style_of("▇").color
        app.theme = "textual-light"
        await pilot.pause()
        assert sum(app.style_of("▇").color.triplet) < sum(dark.triplet)


async def test_in_ascii_the_whole_screen_is_ascii(host):
    view = View("", (*two_charts("Größe ≥ 体重").blocks, *long_view().blocks))
    async with host(ViewPanel(view), ascii=True) as (app, pilot):
        await pilot.press("down", "up")
        assert "Grosse >= ????" in app.text()
        assert app.text().isascii()


async def test_with_no_view_the_panel_says_what_to_press(host):
    async with host(ViewPanel(empty="Press r to train.")) as (app, pilot):
        await pilot.press("z", "down")
        assert "Press r to train." in app.lines()[0]
