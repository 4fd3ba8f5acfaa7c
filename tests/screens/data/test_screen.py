import threading
from dataclasses import replace

import pandas as pd
import pytest

from foldwise.errors import InputError
from foldwise.recipe import read

PETS = "name,age,kind\nRex,3,dog\nTom,-1,cat\nAda,10,cat\nRex,3,dog\nBo,7,dog\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pets.csv").write_text(PETS)
    return tmp_path


def listed(user):
    """Return the first two cells of each row on the screen, after its number."""
    rows = (line.replace("│", " ").split() for line in user.text().splitlines()[4:-2])
    return [" ".join(row[1:3]) for row in rows if row and row[0].isdigit()]


async def test_a_sample_opens_on_its_cells(drive, snapshot):
    async with drive(file="churn") as user:
        assert user.text() == snapshot


async def test_without_a_file_it_offers_this_folder_and_the_samples(drive, folder, snapshot):
    (folder / "more").mkdir()
    (folder / "notes.docx").touch()
    async with drive() as user:
        assert user.text() == snapshot


async def test_a_path_completes_and_the_file_is_recent_next_time(drive, folder):
    (folder / "tables").mkdir()
    (folder / "pets.csv").rename(folder / "tables" / "pets.csv")
    async with drive() as user:
        await user.press("t", "tab", "p", "tab")
        assert "tables/pets.csv" in user.text()
        await user.press("enter")
        assert listed(user)[0] == "Rex 3"
        await user.press("o")
        assert "pets.csv recent tables/pets.csv" in " ".join(user.text().split())


async def test_rows_sort_filter_and_show_their_copies(drive, folder):
    async with drive(file="pets.csv") as user:
        await user.press("right", "s", "s")
        assert listed(user) == ["Ada 10", "Bo 7", "Rex 3", "Rex 3", "Tom -1"]
        await user.type("/weight>3")
        await user.press("enter")
        assert 'Column "weight" not found' in user.text()
        await user.press("ctrl+u")
        await user.type("age>3 and kind=dog")
        await user.press("enter")
        assert listed(user) == ["Bo 7"]
        await user.press("escape", "d")
        assert listed(user) == ["Rex 3", "Rex 3"]


async def test_keys_reach_the_tail_a_column_and_a_value(drive):
    async with drive(file="iris") as user:
        await user.press("G")
        await user.type("Cspec")
        await user.press("enter")
        assert "row 150 of 150 · column 5 of 5" in user.text()
        await user.type("fversi")
        await user.press("enter", "n")
        assert "row 52 of 150 · column 5 of 5" in user.text()


async def test_a_kind_and_a_missing_value_change_by_key(drive, folder):
    async with drive(file="pets.csv") as user:
        await user.press("right", "down", "M", "enter")
        assert user.session.table.frame["age"].isna().sum() == 1
        await user.type("Kcat")
        await user.press("enter")
        assert user.session.table.columns["age"].kind == "category"
    assert (folder / "pets.csv").read_text() == PETS


async def test_every_note_is_listed_and_enter_changes_its_guess(drive, folder, snapshot):
    (folder / "days.csv").write_text(
        "Sales\n\nday;sold\n01/02/2020;1,5\n03/04/2020;?\n05/06/2020;2\n"
    )
    async with drive(file="days.csv") as user:
        await user.press("]")
        assert user.text() == snapshot
        for option, typed, wanted in (("dayfirst", "month", False), ("header", "no h", False)):
            form = user.app.screen.query_one("Form")
            notes = [note.option for note in user.session.table.notes]
            form.show(form.lines.rows, f"note {notes.index(option)}")
            await user.press("enter")
            await user.type(typed)
            await user.press("enter")
            assert getattr(user.session.spec.reading, option) is wanted
            if option == "dayfirst":
                assert user.session.table.frame["day"][0] == pd.Timestamp("2020-01-02")
        assert "column_1" in user.session.table.columns


async def test_each_encoding_is_offered_with_a_word_of_the_file(drive, folder):
    (folder / "towns.csv").write_bytes("town,n\nŁódź,1\nPoznan,2\n".encode("cp1250"))
    async with drive(file="towns.csv") as user:
        await user.press("]")
        form = user.app.screen.query_one("Form")
        notes = [note.option for note in user.session.table.notes]
        form.show(form.lines.rows, f"note {notes.index('encoding')}")
        await user.press("enter")
        assert "Łódź" in user.text()
        await user.type("central")
        await user.press("enter")
        assert user.session.table.frame["town"][0] == "Łódź"


async def test_another_sheet_is_chosen_by_key(drive, folder):
    with pd.ExcelWriter(folder / "book.xlsx") as book:
        pd.DataFrame({"first": [1, 2], "b": [3, 4]}).to_excel(book, sheet_name="one", index=False)
        pd.DataFrame({"second": [5, 6], "b": [7, 8]}).to_excel(book, sheet_name="two", index=False)
    async with drive(file="book.xlsx") as user:
        await user.press("]", "enter", "down", "enter")
        assert list(user.session.table.columns) == ["second", "b"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "not found"), (b"", "empty"), (bytes(range(256)) * 8, "text"), ("folder", "folder")],
    ids=["missing", "empty", "binary", "folder"],
)
async def test_a_bad_file_is_explained_and_the_form_waits_for_a_good_one(
    drive, folder, content, cause
):
    if content == "folder":
        (folder / "bad.csv").mkdir()
    elif content is not None:
        (folder / "bad.csv").write_bytes(content)
    async with drive(file="bad.csv", target="kind", folds="2") as user:
        assert cause in str(user.session.loading.error)
        assert "✗" in user.text()
        await user.press("ctrl+u")
        await user.type("pets")
        await user.press("enter")
        assert (user.session.problem.spec.target, user.session.spec.folds) == (("kind",), 2)


async def test_a_file_that_fails_to_open_leaves_the_last_table_and_form(drive, folder):
    (folder / "torn.parquet").write_bytes(b"PAR1 cut short")
    async with drive(file="iris", folds="3") as user:
        before = user.session.spec
        await user.type("otorn")
        await user.press("enter")
        assert "torn.parquet" in user.text() and "Esc close" in user.text()
        await user.press("enter")
        assert (user.session.spec, user.session.table.name) == (before, "iris")


async def test_markup_and_escapes_stay_text_on_every_screen(drive, folder):
    rows = "".join(f"{n % 7},{n * 3 % 11},[red]\x1b[2J{n % 2}\n" for n in range(40))
    (folder / "a[b].csv").write_text(f"a[/],w [kg],\x1b]0;y\n{rows}")
    async with drive(file="a[b].csv") as user:
        for keys in (
            (),
            ("enter",),
            ("escape", "K"),
            ("escape", "3", "down"),
            ("enter",),
            ("enter", "?"),
        ):
            await user.press(*keys)
            assert "\x1b" not in user.text()
        await user.press("escape", "enter")
        assert "a[/]" in user.text()
        assert "w [kg]" in user.text()
        assert "[red]\ufffd[2J0" in user.text()


async def test_first_rows_show_with_progress_and_keys_answer_before_the_rest(drive, monkeypatch):
    whole, rest = read.read_table, threading.Event()

    def slowly(source, options, *, on_progress, on_preview, like):
        table = whole(source)
        on_preview(replace(table, frame=table.frame.head(30)))
        on_progress(0.4)
        rest.wait()
        return table

    monkeypatch.setattr(read, "read_table", slowly)
    async with drive(file="iris", wait=False) as user:
        await user.until(lambda: "40%" in user.text() and "setosa" in user.text(), settle=False)
        user.send("G")
        await user.until(lambda: "row 30 of 30" in user.text(), settle=False)
        rest.set()
        await user.sees("row 30 of 150")


async def test_a_file_that_is_too_large_is_offered_as_a_sample(drive, folder, monkeypatch):
    whole = read.read_table

    def limited(source, options, **callbacks):
        if options.sample is None:
            raise InputError("pets.csv is too large to read whole.", "sample")
        return whole(source, options)

    monkeypatch.setattr(read, "read_table", limited)
    async with drive(file="pets.csv") as user:
        assert "too large" in user.text()
        await user.press("3", "enter")
        assert len(user.session.table.frame) == 3
