import re
from dataclasses import replace

import pytest

from foldwise.analyses.comparison import comparing, leaderboard
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.setup.lineup import build_problem_for, line_up
from foldwise.runs.store.root import Store
from foldwise.runs.store.state import Status
from foldwise.screens.session.state import Change

OPTIONS = {"file": "diabetes", "target": "progression", "folds": 3, "jobs": 1}


@pytest.fixture
def compared(home):
    """A finished comparison, in which one model could not start."""
    table, names = read_table("diabetes"), ("linear", "ridge", "knn", "tree", "logistic")
    lineup = line_up(build_problem_for(names, table, make_spec(OPTIONS), None), names)
    return comparing.run_here(Store(home), lineup, table, None)


@pytest.fixture
def nothing_left_running(home):
    yield
    for comparison in comparing.comparisons(home):
        comparing.cancel(comparison)


def timeless(user):
    """Return the screen without the column of times, or the pane that is ordered by them."""
    return re.sub(r"(?m)(?<=││) \S+ +[\d.]+ s .*| +[\d.]+ s( *│)?$", "", user.text())


async def test_with_no_comparison_it_says_what_to_press(drive):
    async with drive(**OPTIONS) as user:
        await user.press("b")
        await user.sees("c  compare  Rank the models")
        assert "No comparison yet" in user.text()


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
async def test_the_leaderboard(drive, compared, snapshot, size, monkeypatch):
    read = leaderboard._row  # A pane plots the times, which vary.
    monkeypatch.setattr(
        leaderboard, "_row", lambda model, *rest: replace(read(model, *rest), seconds=len(model))
    )
    async with drive(size=size, **OPTIONS) as user:
        await user.press("b", "down")
        assert timeless(user) == snapshot


async def test_a_failure_gives_its_cause_and_has_nothing_to_open(drive, compared):
    async with drive(**OPTIONS) as user:
        await user.press("b", "end", "enter", "T")
        assert "✗ logistic has no regression form" in user.text()
        assert user.session.run is None


async def test_enter_opens_the_full_run_and_escape_comes_back(drive, compared):
    async with drive(**OPTIONS) as user:
        await user.press("b", "down", "down", "enter")
        await user.sees("knn → progression")
        await user.press("escape")
        assert "★" in user.text()
        await user.press("enter")
        assert user.session.run == compared.runs()["knn"]


async def test_one_key_tunes_a_model_on_the_same_folds(drive, compared):
    async with drive(**OPTIONS) as user:
        await user.press("b", "down", "down", "T")
        await user.trained()
        tuned, plain = user.session.run.result(), compared.runs()["knn"].result()
        assert (tuned.model, tuned.baseline) == ("knn", plain.baseline)
        assert any(trial.eliminated for trial in tuned.search)
        assert tuned.cv.metrics["rmse"] <= plain.cv.metrics["rmse"]


@pytest.mark.sweep
async def test_a_race_marks_the_eliminated_and_one_can_be_trained_in_full(
    drive, nothing_left_running
):
    async with drive(**OPTIONS) as user:
        await user.press("Z")
        await user.sees("eliminated")
        await user.until(lambda: not user.session.comparing.active)
        board = user.session.comparing.board
        assert [row.status for row in board.rows].count("done") == 3
        assert "u resume" not in user.text()
        await user.press(*["down"] * 3)
        assert f"{board.rows[3].model} was eliminated with" in user.text()
        await user.press("p")
        await user.sees(f"{board.rows[3].model} was eliminated. Open it")
        await user.press("enter")
        await user.sees("Eliminated from the comparison's race")
        await user.press("u")
        await user.trained()
        assert user.session.run.id == board.rows[3].run
        assert user.session.run.state().status == "done"


async def test_c_fills_in_outlasts_the_app_and_x_cancels(drive, nothing_left_running):
    options = OPTIONS | {"cv": "repeated", "repeats": 4}
    async with drive(**options) as user:
        await user.press("c")
        await user.sees("has the best mean")
        assert "queued" in user.text()
        comparison = user.session.comparing.current
    assert comparison.active
    async with drive(**options) as user:
        await user.sees("has the best mean")
        await user.press("c")
        assert user.session.comparing.current == comparison
        await user.press("x")
        await user.sees("u resume")
        assert not comparison.active
        assert comparison.runs()["baseline"].state().status == "done"


async def test_it_sorts_by_another_metric_and_enter_follows_the_new_order(drive, compared):
    runs = compared.runs()
    errors = {model: run.result().cv.metrics["mae"] for model, run in runs.items()}
    async with drive(**OPTIONS) as user:
        await user.press("b")
        await user.type("sMAE")
        await user.press("enter", "down", "down", "down", "enter")
        assert user.session.run == runs[sorted(errors, key=errors.get)[3]] == runs["tree"]


async def test_runs_folds_a_comparison_into_one_row_that_opens_it(drive, compared):
    async with drive(**OPTIONS) as user:
        await user.press("5")
        assert "▸ 5 models" in user.text()
        assert "knn" not in user.text().partition("╭")[0]
        await user.press("right")
        assert "knn" in user.text().partition("╭")[0]
        await user.press("end", "left", "enter")
        assert "★ ridge" in user.text()
        await user.press("5", "d", "y")
        assert Store().runs() == []


async def test_the_panes_catch_up_with_the_final_ranking(drive, compared, monkeypatch):
    monkeypatch.setattr("foldwise.screens.leaderboard.screen._OWN_SECOND", 0)
    async with drive(size=(120, 40), **OPTIONS) as user:
        await user.press("b")
        final, text = user.session.comparing.board, user.text()
        queued = replace(final.rows[0], mean=None, folds=(), status=Status.QUEUED)
        for board in (replace(final, rows=(*final.rows[1:], queued)), final):
            user.session.comparing.board = board
            user.session.publish(Change.PROGRESS)
            await user.settle()
            assert (user.text() == text) == (board is final)
