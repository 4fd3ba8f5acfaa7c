"""What the screens make of long names, and of more or less room."""

import re
from pathlib import Path

import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.options import make_spec
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store

NAMES = [f"Mean_Acc1298_Mean_Mem40_MFCC_{number}" for number in (1, 2)]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = (f"{n / 7},{n % 5 / 3},{'yes' if n % 9 > 4 else 'no'}\n" for n in range(60))
    Path("long.csv").write_text(f"{','.join(NAMES)},y\n{''.join(rows)}")
    with control.warm_up(Store()):
        yield control.run_here(
            Store(), read_table("long.csv"), make_spec({"target": "y", "jobs": 1})
        )


async def test_long_names_that_differ_at_their_ends_can_be_told_apart(drive, run):
    async with drive(file="long.csv") as user:
        user.session.select(run)
        await user.press("p")
        assert all(name in user.text() for name in NAMES)
        await user.press("escape", "2", "T")
        assert all(re.search(f"{name} .* numeric", user.text()) for name in NAMES)
        await user.press("escape", "[", "[", "s")
        assert all(f"[ ]  {name}" in user.text() for name in NAMES)


async def test_the_overview_follows_the_window_as_it_grows_and_shrinks(drive, run):
    async with drive(file="long.csv") as user:
        user.session.select(run)
        await user.press("4")
        await user.pilot.resize_terminal(200, 60)
        await user.sees("Calibration, out of fold")
        await user.pilot.resize_terminal(80, 24)
        await user.until(lambda: "Calibration" not in user.text())
        await user.type("/confusion")
        await user.press("enter")
        lines = user.text().splitlines()
        caption = next(y for y, line in enumerate(lines) if "actual no × predicted no" in line)
        assert "Commonest mistakes" in lines[caption + 2]
        await user.press("z")
        assert user.text().lstrip().startswith("Confusion matrix")


async def test_the_narrowest_window_cuts_no_number_in_explores_list(drive):
    async with drive(file="iris", size=(60, 16)) as user:
        await user.press("2", "]", "]", "]")
        assert re.match(r"│ petal_\w+ +0\.\d\d ", user.text().splitlines()[5])


async def test_a_list_of_long_lines_uses_a_wide_window(drive):
    async with drive(file="iris", size=(160, 40)) as user:
        await user.type("3/model")
        await user.press("enter")
        assert MODELS["random-forest"].help in user.text()


async def test_help_explains_every_metric_that_the_folds_list(drive, run):
    async with drive(file="long.csv", size=(120, 60)) as user:
        user.session.select(run)
        await user.press("4", "]", "?")
        assert all(f"{label}: " in user.text() for label in ("ROC AUC", "MCC", "log loss"))


async def test_the_cursor_of_a_list_under_a_text_field_is_as_plain_as_any(drive):
    def background(user, words):
        y, line = next(pair for pair in enumerate(user.text().splitlines()) if words in pair[1])
        return user.app.screen.get_style_at(line.index(words), y).bgcolor

    async with drive(file="iris") as user:
        await user.press("3")
        focused = background(user, "target")
        await user.press(":")
        assert background(user, "Change this field") == focused
