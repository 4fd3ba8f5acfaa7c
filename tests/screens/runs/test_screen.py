import shutil
import threading
from dataclasses import replace

import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.runs.jobs import control
from foldwise.runs.store.files import read_json, write_json
from foldwise.runs.store.liveness import STATE
from foldwise.runs.store.root import Store
from foldwise.runs.store.state import State, Status
from foldwise.screens.runs import details, listing, run_list, screen


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("trained"))
    for file, target, model in (("iris", "species", "knn"), ("diabetes", "progression", "ridge")):
        spec = make_spec({"file": file, "target": target, "model": model, "folds": 3, "jobs": 1})
        control.run_here(store, read_table(file), spec)
    return store.root


@pytest.fixture
def store(trained, home):
    shutil.copytree(trained, home)
    return Store()


async def test_with_no_runs_it_says_what_to_press(drive):
    async with drive(file="iris") as user:
        await user.press("5")
        await user.sees("r  run      logistic → species")
        assert "No runs yet" in user.text()


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
async def test_runs_are_listed_newest_first(drive, store, snapshot, monkeypatch, size):
    for module in (screen, run_list, details):
        monkeypatch.setattr(module, "byte_size", lambda size: "12 kB")
    for module in (run_list, details):
        monkeypatch.setattr(module, "duration", lambda seconds: "1 s")
    monkeypatch.setattr(run_list, "age", lambda seconds: "now")
    async with drive(file="iris", size=size) as user:
        await user.press("5")
        assert user.text() == snapshot


async def test_a_short_list_has_the_folds_under_it_and_keeps_its_details(drive, store):
    async with drive(file="iris") as user:
        await user.press("5")
        await user.sees("RMSE of progression, fold by fold")
        assert "baseline" in user.text()
        assert "ridge → progression in diabetes" in user.text()


async def test_the_panes_leave_the_list_its_rows_above_a_demos_caption(drive, store):
    async with drive(file="iris", size=(120, 40)) as user:
        await user.press("5")
        user.app.screen.styles.padding = (0, 0, 4, 0)
        await user.press("down")
        await user.sees("fold by fold")
        assert "folds 3" in user.text().partition("Runs on this table")[0]


async def test_keys_wait_for_a_slow_listing(drive, store, monkeypatch):
    listed, summaries = threading.Event(), screen.RunListing.summaries
    monkeypatch.setattr(
        screen.RunListing, "summaries", lambda self: listed.wait() and summaries(self)
    )
    async with drive(file="iris") as user:
        user.send("5", "n", "r", "enter")
        await user.until(lambda: "Looking for runs" in user.text(), settle=False)
        listed.set()
        await user.settle()
    assert [run.summary().name for run in store.runs()] == ["r", None]


async def test_runs_are_named_filtered_sorted_and_opened(drive, store):
    ridge, knn = store.runs()
    async with drive(file="iris") as user:
        await user.type("5nfirst try")
        await user.press("enter")
        assert store.find("first try") == ridge
        await user.type("/knn")
        await user.press("enter")
        assert "1 of 2 runs" in user.text()
        assert "first try" not in user.text()
        await user.press("escape")
        await user.type("smodel")
        await user.press("enter")
        assert user.text().index("knn") < user.text().index("ridge")
        await user.press("enter")
        assert (user.session.run, user.app.current_mode) == (knn, "results")


async def test_a_run_is_deleted_only_after_a_yes(drive, store):
    newest, older = store.runs()
    async with drive(file="iris") as user:
        await user.press("5", "d", "enter", "n")
        assert store.runs() == [newest, older]
        await user.press("d", "y")
        assert store.runs() == [older]
        assert "ridge" not in user.text()


@pytest.mark.sweep
async def test_a_run_reopens_in_the_form_and_runs_again(drive, store):
    ridge = store.runs()[0]
    async with drive(file="iris") as user:
        await user.press("5", "m")
        assert user.app.current_mode == "model"
        assert (user.session.table.name, user.session.spec) == ("diabetes", ridge.spec)
        await user.press("5", "R")
        await user.trained()
        assert user.session.run != ridge
        assert user.session.run.result().cv == ridge.result().cv


@pytest.mark.sweep
async def test_a_run_whose_worker_died_says_so_and_resumes(drive, store):
    run = store.runs()[0]
    scores = run.result().cv
    write_json(
        run.folder / STATE, replace(read_json(run.folder / STATE, State), status=Status.RUNNING)
    )
    (run.folder / "result.json").unlink()
    async with drive(file="iris") as user:
        await user.press("5")
        assert "interrupted" in user.text()
        await user.press("u")
        await user.trained()
        assert run.result().cv == scores


async def test_a_long_list_fills_in_after_its_latest_runs(drive, store, monkeypatch):
    monkeypatch.setattr(listing, "_FIRST_FEW", 1)
    assert len(listing.RunListing(store).summaries()) == 1
    async with drive() as user:
        await user.press("escape", "5")
        assert "knn" in user.text()
        assert "ridge" in user.text()


def test_a_second_look_reads_only_the_runs_that_changed(store, monkeypatch):
    known, renamed = screen.RunListing(store), store.runs()[0]
    known.summaries()
    renamed.rename("new")
    read, summary = [], type(renamed).summary
    monkeypatch.setattr(type(renamed), "summary", lambda run: read.append(run) or summary(run))
    assert {own.name for own in known.summaries()} == {"new", None}
    assert read == [renamed]


async def test_each_run_shows_what_sets_it_apart_and_ticked_ones_share_a_plot(drive, store):
    options = {"target": "progression", "model": "ridge", "folds": 3, "jobs": 1}
    spec = make_spec({"file": "diabetes", "where": "age>30", **options})
    runs = control.run_here(store, read_table("diabetes"), spec), store.runs()[1]
    async with drive(file="iris") as user:
        await user.press("5")
        assert "where age>30" in user.text()
        assert user.text().count("folds 3") == 1  # of the iris run, which has no neighbour
        await user.press(" ", "down", " ")
        for run, name in zip(runs, ("ridge, where age>30", "ridge, all rows"), strict=True):
            assert f"{run.result().cv.metrics['rmse']:.2f}  {name}" in user.text()
        assert "The baselines differ" in user.text()
        await user.press("escape")
        assert "Ticked" not in user.text()


async def test_a_run_with_no_score_shows_its_own_table_whatever_the_form_holds(drive, monkeypatch):
    monkeypatch.setattr(control, "_enqueue", lambda run: None)
    async with drive(file="wine", size=(120, 40)) as user:
        await user.press("r")
        await user.until(lambda: user.session.run is not None)
        await user.press("x")
        user.app.call_later(user.session.loading.open, "iris")
        await user.sees("150×5")
        await user.press("5")
        await user.sees("cultivar by flavanoids")
