"""A screen with nothing of its own to show leads on to a table, a run or the form."""

import threading

import pandas as pd
import pytest

from foldwise.runs.jobs import control
from foldwise.screens.actions.file_preview import preview_of
from foldwise.screens.session.loading import Loading
from foldwise.screens.session.paths import Suggestion


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (made := tmp_path / "tables").mkdir()
    monkeypatch.chdir(made)
    (made / "ages.csv").write_text("person,age\nAda,36\nBob,41\nCy,29\n")
    return made


@pytest.mark.parametrize(
    ("key", "title", "then"),
    [("2", "Nothing to explore", "[Overview]"), ("3", "Nothing to model", "What to learn")],
)
async def test_with_no_table_enter_opens_one_in_place(drive, key, title, then):
    async with drive() as user:
        await user.press("escape", key)
        await user.sees(title)
        await user.press("enter")
        await user.sees(then)
        assert user.session.table.name == "ages.csv"
        assert user.app.screen.focused in user.app.screen.focus_chain


async def test_with_no_run_it_shows_what_would_be_trained_and_enter_trains_it(drive, monkeypatch):
    monkeypatch.setattr(control, "submit", lambda *args, **_: control.run_here(*args[:3]))
    async with drive(file="iris", model="tree", folds=3) as user:
        await user.press("4")
        await user.sees("tree → species · 3 stratified folds")
        assert "120 rows" in user.text()
        await user.press("enter")
        await user.sees("[Overview]")


async def test_the_steps_follow_the_form(drive):
    async with drive(file="iris") as user:
        await user.press("5")
        await user.sees("logistic → species")
        user.app.call_later(user.session.change, {"analysis": "components"})
        await user.sees("find components")
        assert "compare" not in user.text()


async def test_the_file_under_the_cursor_is_previewed_and_not_opened(drive):
    async with drive(size=(120, 40)) as user:
        await user.sees("3 rows, 2 columns")
        assert "Ada" in user.text()
        await user.press("down")
        await user.sees("150 rows, 5 columns")
        assert user.session.table is None


async def test_after_a_file_that_cannot_be_read_the_others_are_listed(drive, folder):
    (folder / "broken.xlsx").write_bytes(bytes(range(256)) * 4)
    async with drive(file="broken.xlsx") as user:
        await user.sees("ages.csv")


def test_only_part_of_a_long_file_is_read_for_its_preview(folder):
    rows = 400_000
    (folder / "long.csv").write_text("a,b\n" + "".join(f"{n},{n % 7}\n" for n in range(rows)))
    preview = preview_of(Suggestion("long.csv", "long.csv", "file"))
    assert 0 < len(preview.table.frame) <= 1000
    assert preview.note == "its first rows, 2 columns"


def test_a_small_file_that_holds_many_rows_is_not_read_whole_for_its_preview(folder):
    pd.DataFrame({"a": 1.5, "b": 2.5}, index=range(2_000_000)).to_parquet(folder / "packed.parquet")
    assert (folder / "packed.parquet").stat().st_size < 1_000_000
    preview = preview_of(Suggestion("packed.parquet", "packed.parquet", "file"))
    assert preview.note == "its first rows, 2 columns"


async def test_the_last_tables_panes_go_while_the_next_is_read(drive, monkeypatch):
    held, read = threading.Event(), Loading._read
    async with drive(file="iris") as user:
        await user.press("4")
        await user.sees("petal_width")
        monkeypatch.setattr(Loading, "_read", lambda *args: held.wait() and read(*args))
        user.app.call_later(user.session.loading.open, "wine")
        try:
            await user.until(lambda: "petal_width" not in user.text(), settle=False)
        finally:
            held.set()
        await user.sees("flavanoids")


def test_a_preview_of_a_sorted_table_lists_values_from_further_down():
    (grid,) = preview_of(Suggestion("iris", "iris", "sample")).columns.blocks
    assert grid.rows[-1] == ("species", "category", "setosa, versicolor, virginica")


def test_a_name_that_starts_like_a_home_folder_is_previewed(folder):
    (folder / "~$copy.csv").write_text("a,b\n1,2\n3,4\n")
    assert preview_of(Suggestion("~$copy.csv", "~$copy.csv", "file")).note == "2 rows, 2 columns"


async def test_a_narrow_table_shares_a_wide_window_with_all_its_columns(drive):
    async with drive(file="iris", size=(200, 50)) as user:
        await user.sees("4 features")
        await user.press("i")
        await user.until(lambda: "4 features" not in user.text())
        await user.press("]")
        await user.until(lambda: "also missing" in user.text() and "4 features" in user.text())


async def test_the_cursor_goes_to_a_step_that_is_added(drive):
    async with drive(file="iris") as user:
        await user.press("]", "]", *["down"] * 4, "enter", *"petal_width>9", "enter")
        await user.sees("--where 'petal_width>9'")
        await user.sees("Steps lists any where step")


def test_a_database_is_not_opened_for_a_preview(folder):
    (folder / "shop.db").write_text("a,b\n1,2\n")
    assert preview_of(Suggestion("shop.db", "shop.db", "file")).table is None


@pytest.mark.parametrize(
    ("keys", "listed"),
    [("]", "also missing"), ("]]", "a new column"), ("=", "Usual expressions")],
    ids=["reading", "steps", "derive"],
)
async def test_the_rows_stay_in_view_under_a_short_list(drive, keys, listed):
    async with drive(file="iris") as user:
        await user.press(*keys)
        await user.sees(listed)
        assert "setosa" in user.text()
