from foldwise.widgets.tab_strip import TabStrip

LABELS = [f"Tab number {n}" for n in range(14)]


async def test_the_active_tab_is_always_whole_and_hidden_ones_are_counted(host):
    async with host(tabs := TabStrip(LABELS), size=(60, 3)) as (app, pilot):
        assert app.lines()[0].endswith(" 10›")
        for label in LABELS[1:]:
            tabs.step(1)
            await pilot.pause()
            assert f"[{label}]" in app.lines()[0]
        assert app.lines()[0].startswith("‹11 ")
        tabs.step(1)
        await pilot.pause()
        assert app.last(TabStrip.Changed).index == 0


async def test_a_click_picks_a_tab_or_the_next_hidden_one(host):
    async with host(tabs := TabStrip(LABELS), size=(60, 3)) as (app, pilot):
        await pilot.click(offset=(app.lines()[0].index("number 1"), 0))
        assert tabs.active == 1
        await pilot.click(offset=(app.lines()[0].index("›"), 0))
        assert tabs.active == 4
