from foldwise.views.blocks import Branch
from foldwise.widgets.outline import Outline


def chain(depth):
    branch = Branch("leaf")
    for level in reversed(range(depth)):
        branch = Branch(f"level {level}", (branch, Branch(f"other {level}")))
    return branch


async def test_right_unfolds_and_left_folds_then_climbs(host):
    async with host(Outline(chain(4))) as (app, pilot):
        assert "▸ level 3" in app.text()
        assert "leaf" not in app.text()
        await pilot.press("right", "right", "right", "right")
        assert "leaf" in app.text()
        await pilot.press("left", "left")
        assert "leaf" not in app.text()
        assert app.style_of("level 2").reverse


async def test_the_same_tree_keeps_its_folds_and_another_does_not(host):
    async with host(outline := Outline(chain(2))) as (app, pilot):
        await pilot.press("enter")
        outline.show(chain(2))
        await pilot.pause()
        assert app.text().strip() == "▸ level 0"
        outline.show(chain(3))
        await pilot.pause()
        assert "leaf" in app.text()


def test_a_tree_deeper_than_the_stack_is_copied_whole():
    assert len(Outline(chain(1200)).plain_text().splitlines()) == 2401


async def test_an_unfolded_root_shows_every_level(host):
    async with host(Outline(Branch("root", (chain(5),), unfolded=True))) as (app, _):
        assert "leaf" in app.text()
