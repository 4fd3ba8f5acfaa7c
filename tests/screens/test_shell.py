import itertools
import time
from importlib import import_module

from foldwise.screens.key import DIALOGS, EVERYWHERE, MOVING
from foldwise.tui.config import Config
from foldwise.tui.keys import KEYS
from foldwise.tui.shell import Foldwise


def test_every_key_has_an_action_and_every_footer_a_key():
    names = {key.section for key in KEYS.values()} - {EVERYWHERE, MOVING, DIALOGS}
    screens = [
        getattr(import_module(f"foldwise.screens.{n.lower()}.screen"), f"{n}Screen") for n in names
    ]
    for key in KEYS.values():
        named = [own for own in screens if own.__name__ == f"{key.section}Screen"]
        owners = [Foldwise, *screens] if key.section == EVERYWHERE else named
        offered = any(hasattr(own, f"action_{key.action}") for own in owners)
        assert offered or key.section in (MOVING, DIALOGS)
    assert {action for screen in screens for action in screen.FOOTER} <= KEYS.keys()


def test_no_key_is_one_that_tmux_or_a_mac_swallows():
    swallowed = {f"ctrl+{key}" for key in (*"bhijklm0123456789", "enter")} | {"shift+enter"}
    names = {name for key in KEYS.values() for name in key.keys.split(",")}
    assert not names & swallowed
    assert not any(name.startswith("alt+") for name in names)


async def test_a_new_screen_and_size_are_drawn_though_the_process_stalls(drive, monkeypatch):
    async with drive(file="iris") as user:
        stalls = itertools.count(step=0.01)
        monkeypatch.setattr("textual._time.get_time", lambda: time.monotonic() + next(stalls))
        await user.press("3", "j")
        assert "scored by" in user.text()
        await user.pilot.resize_terminal(50, 20)
        await user.sees("This window is 50×20")


async def test_a_dialog_is_whole_in_the_first_frame_that_shows_it(drive, monkeypatch):
    async with drive(file="iris") as user:
        frames = []
        monkeypatch.setattr(user.app, "post_display_hook", lambda: frames.append(user.text()))
        await user.press("?")
        assert next(frame for frame in frames if "Help: " in frame) == user.text()


async def test_help_explains_the_focused_parameter(drive):
    async with drive(file="iris") as user:
        await user.press("3", *"jjjjj", "?")
        assert "Help: C" in user.text()
        assert "The inverse of the penalty's strength." in user.text()
        assert KEYS["reset_field"].help in user.text()


async def test_the_palette_runs_a_command_by_name(drive, snapshot):
    async with drive(file="iris") as user:
        await user.type(":sort")
        assert user.text() == snapshot
        await user.press("enter")
        assert "sorted by sepal_length" in user.text()


async def test_the_config_moves_keys_and_sets_the_theme_and_defaults(drive):
    keys = {"go_model": "F3", "move.down": "J", "help": "H"}
    async with drive(
        file="iris", config=Config(theme="light", keys=keys, defaults={"folds": 3})
    ) as user:
        await user.press("3", "j", "J")
        assert "row 2 of 150" in user.text()
        assert "H help" in user.text()
        await user.press("f3")
        assert "3 stratified folds" in user.text()
        assert user.session.look.theme == "light"
        await user.press("ctrl+t")
        assert user.session.look.theme == "ember"
        await user.press("ctrl+p", *"paper", "enter")
        assert user.session.look.theme == "paper"


async def test_a_small_window_gets_a_notice_until_it_grows(drive):
    async with drive(file="iris", size=(50, 12)) as user:
        assert "This window is 50×12" in user.text()
        await user.pilot.resize_terminal(80, 23)
        await user.sees("setosa")


async def test_the_mouse_switches_screens_and_runs_the_footer(drive):
    async with drive(file="iris") as user:
        await user.pilot.click(offset=(user.text().index("Model"), 0))
        await user.sees("[3 Model]")
        await user.pilot.click(offset=(user.text().splitlines()[-1].index("help"), 23))
        await user.sees("Help: goal")


async def test_keys_in_a_burst_do_what_they_do_one_by_one(drive):
    async with drive(file="iris") as user:
        user.send(*"3jjjj", "enter", *"knn", "enter", "j", "enter", "7", "enter", "1")
        await user.settle()
        assert (user.session.spec.model, user.session.spec.params) == ("knn", {"n_neighbors": 7})
        assert user.app.current_mode == "data"


async def test_a_target_can_be_given_after_a_session_that_had_none(drive):
    async with drive(file="iris", analysis="clusters") as user:
        await user.until(lambda: user.session.problem is not None)
    async with drive(file="churn", target="churned") as user:
        await user.until(lambda: user.session.problem is not None)
        assert user.session.spec.target == ("churned",)


async def test_the_form_comes_back_unless_the_command_asks_for_something_else(drive, home):
    async with drive(file="iris") as user:
        user.session.change({"folds": 3})
        await user.press("3")
    async with drive(file="iris", target="species") as user:
        assert (user.session.spec.folds, user.app.current_mode) == (3, "model")
    async with drive(file="iris", target="petal_width") as user:
        assert (user.session.spec.folds, user.app.current_mode) == (5, "data")
    (home / "session.json").write_text("{torn")
    async with drive() as user:
        assert "choose a" in user.text()
