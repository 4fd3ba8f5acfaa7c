"""No command and no sequence of keys closes the app."""

import random

import pytest

from foldwise.demo_guard import CONFINED
from foldwise.tui.config import Config
from foldwise.tui.keys import KEYS

QUICK = Config(defaults={"folds": 2, "jobs": 1})
LEAVING = ("quit", "suspend")
COSTLY = ("run", "run_again", "compare", "auto", "tune")


@pytest.fixture(autouse=True)
def confined(tmp_path, monkeypatch):
    """Random keys must write no file and reach no cluster."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(CONFINED, "1")


async def back_to(user, screen):
    while len(user.app.screen_stack) > 1:
        await user.press("escape")
    user.session.go(screen)
    await user.settle()


async def test_the_first_command_of_the_palette_can_be_run(drive):
    async with drive(file="iris") as user:
        await user.press(":")
        assert KEYS["toggle"].help not in user.text()
        await user.press("enter")
        assert user.app.bug is None and "Commands" not in user.text()


@pytest.mark.sweep
@pytest.mark.parametrize("screen", ["data", "explore", "model", "results", "runs", "leaderboard"])
@pytest.mark.parametrize("trained", [False, True])
async def test_every_command_of_the_palette_can_be_run(drive, screen, trained):
    async with drive(file="iris", config=QUICK) as user:
        if trained:
            await user.press("r")
            await user.trained()
        await back_to(user, screen)
        offered = [key for key in user.app.base.offered() if key.action not in LEAVING]
        assert len(offered) > 10
        for key in sorted(offered, key=lambda key: key.action in COSTLY):
            await back_to(user, screen)
            if key.action != "palette" and user.app.base.offers(key.action):
                await user.press("ctrl+p")
                user.app.screen.query_one("Input").value = key.help
                await user.settle()
                assert user.app.screen.highlighted == key.help
                await user.press("enter")
                assert user.app.bug is None and user.app.is_running, key.action
        await back_to(user, screen)
        await user.app.base.perform("cancel")


@pytest.mark.sweep
@pytest.mark.parametrize(("seed", "file"), [(1, "iris"), (2, "churn"), (3, "houses"), (4, None)])
async def test_mashing_keys_never_closes_the_app(drive, seed, file):
    leaving = {name for action in LEAVING for name in KEYS[action].names}
    bound = {name for key in KEYS.values() for name in key.names} - leaving - {"a", "c"}
    pool = [*sorted(bound), *["enter", "escape"] * 6, *["down", "tab", "]"] * 3, *"12345[/.-é"]
    chance, pressed = random.Random(seed), []
    async with drive(file=file, config=QUICK) as user:
        for _ in range(60):
            pressed += (burst := chance.choices(pool, k=chance.randint(1, 8)))
            user.send(*burst)
            await user.settle()
            assert user.app.bug is None and user.app.is_running, pressed
