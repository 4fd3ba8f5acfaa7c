import threading
from pathlib import Path

import pandas as pd
import pytest

import foldwise
from foldwise.analyses.supervised.stored import is_retrained
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store
from foldwise.screens.actions import what_if
from foldwise.screens.actions.rows import open_rows
from foldwise.views.links import Rows, RowSet

PETS = "w [kg],fur[/],pet\n" + "".join(
    f"{n}.5,{'long' if n % 3 else 'short'},{'dog' if n > 12 else 'cat'}\n" for n in range(1, 41)
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pets.csv").write_text(PETS)
    with control.warm_up(Store()):  # or each request would start a worker of its own
        yield Store().find(foldwise.train("pets.csv", target="pet", model="tree", jobs=1).id)


async def test_the_form_answers_as_its_values_change(drive, run, snapshot):
    async with drive(file="pets.csv") as user:
        user.session.select(run)
        await user.press("p")
        await user.sees("Prediction: dog")
        await user.press("enter")
        await user.type("heavy")
        await user.sees("takes a number")
        await user.press(*["backspace"] * 5, "0", "enter", "down", "right")
        await user.sees("Prediction: cat")
        assert user.text() == snapshot

        await user.press("a")
        await user.press("up", "right", "right")
        await user.sees("Retrained on all rows")
        assert is_retrained(run)


async def test_a_file_is_predicted_and_replaces_nothing_without_a_yes(drive, run):
    output = Path("pets-predictions.csv")
    output.write_text("mine")
    async with drive(file="pets.csv") as user:
        user.session.select(run)
        await user.press("p", "f")
        await user.type("pets.csv")
        await user.press("enter")
        await user.sees("Rows that the model was fitted to")
        await user.press("e", "end", "enter", "enter")
        await user.sees("Replace")
        await user.press("enter", "n")
        assert output.read_text() == "mine"

        await user.type("pets.csv")
        await user.press("enter")
        await user.sees("is an input")
        await user.type(output.name)
        await user.press("enter", "y")
        await user.sees("Wrote 40 rows")
    assert pd.read_csv(output)["prediction"].count() == 40
    assert Path("pets.csv").read_text() == PETS


async def predicted(user, run):
    user.session.select(run)
    await user.press("p", "f")
    await user.type("pets.csv")
    await user.press("enter")
    await user.sees("probability_dog")


async def test_predictions_are_saved_as_a_submission(drive, run):
    async with drive(file="pets.csv") as user:
        await predicted(user, run)
        await user.press("e", "enter")
        await user.type("fur[/],kind=predicton")
        await user.press("enter", "end", "enter")
        await user.sees('"predicton" not found')
        await user.press("right", "right", "end", "enter", "enter")
        await user.sees("Wrote 40 rows")
    saved, pets = pd.read_csv("pets-predictions.csv"), pd.read_csv("pets.csv")
    assert list(saved) == ["w [kg]", "pet"]
    assert saved["w [kg]"].equals(pets["w [kg]"]) and set(saved.pet) == {"cat", "dog"}


async def test_filtered_predictions_are_explained_and_saved_with_reasons(drive, run):
    async with drive(file="pets.csv") as user:
        await predicted(user, run)
        await user.press("slash")
        await user.type("short")
        await user.press("enter")
        await user.sees("of 13 rows")
        await user.press("enter")
        await user.sees("Why row 3")
        await user.sees("Prediction: cat (actual cat)")
        await user.press("escape", "e", "down", "right", "down", "right", "end", "enter", "enter")
        await user.sees("Wrote 10 rows")
    saved = pd.read_csv("pets-predictions.csv")
    assert set(saved["fur[/]"]) == {"short"}
    assert saved.reason_1.str.startswith("w [kg] = ").all()


async def test_a_training_row_is_explained_and_can_be_changed(drive, run):
    problem = run.problem()
    rows = RowSet(problem.table, problem.train[problem.train < 5][:2])
    async with drive(file="pets.csv") as user:
        open_rows(user.app.screen, Rows("Some", lambda: rows), run)
        await user.sees("2 rows")
        await user.press("enter")
        await user.sees("which did not see it")
        await user.sees("Prediction: cat (actual cat)")
        await user.press("enter")
        await user.type("30")
        await user.sees("Prediction: dog, with your changes")
        await user.press("enter", "right_square_bracket")
        await user.sees(f"Why row {rows.positions[1] + 1}")
        await user.sees("Prediction: cat (actual cat)")


@pytest.mark.parametrize("key", ["right", "enter"])
async def test_a_row_that_is_still_being_fetched_cannot_be_changed(drive, run, monkeypatch, key):
    ask, fetched = what_if.ask, threading.Event()
    async with drive(file="pets.csv") as user:
        user.session.select(run)
        await user.press("1", "down", "enter")
        await user.sees("Prediction: cat (actual cat)")
        monkeypatch.setattr(what_if, "ask", lambda *request: fetched.wait() and ask(*request))
        user.send("]", key)
        await user.until(lambda: "Why row 3" in user.text(), settle=False)
        await user.until(lambda: not user.app.keyboard.busy, settle=False)
        fetched.set()
        await user.settle()
        assert "Prediction: cat (actual cat)" in user.text()


async def test_enter_on_a_row_of_the_data_explains_it_with_the_chosen_run(drive, run):
    async with drive(file="pets.csv") as user:
        user.session.select(run)
        await user.press("1", "down", "enter")
        await user.sees("Why row 2")
        await user.sees("Prediction: cat (actual cat)")
        await user.press("v")
        await user.sees("Row 2")


async def test_an_export_is_saved_or_copied(drive, run, snapshot):
    async with drive(file="pets.csv") as user:
        user.session.select(run)
        await user.press("e")
        assert user.text() == snapshot
        await user.press("enter", "enter")
        await user.sees("Wrote")
        await user.press("e", "y")
        await user.sees("Copied the script")
        assert user.app.clipboard == Path("pets-tree.py").read_text()
