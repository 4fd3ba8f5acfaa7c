from dataclasses import replace

import pytest
from rich.cells import cell_len

from foldwise.analyses.comparison.leaderboard import Leaderboard, Row
from foldwise.analyses.comparison.view import headline, leaderboard_view
from foldwise.charts.look import Look
from foldwise.runs.store.comparisons import Plan
from foldwise.runs.store.state import Status
from foldwise.views.text import plain


def scored(model, *folds, **more):
    mean, run = sum(folds) / len(folds), f"{len(model):08x}"
    more |= {"spread": 1.0, "seconds": 1.5}
    return Row(model=model, run=run, status=Status.DONE, mean=mean, folds=folds, **more)


BOARD = Leaderboard(
    id="0123abcd",
    plan=Plan(
        created=0,
        table_name="prices.csv",
        target=("price [€]",),
        metric="rmse",
        rows=1200,
        validation="3 folds",
        scored_to_fitted=0.5,
        runs={},
        passed_over={"svm": "It may take 9 minutes."},
    ),
    rows=(
        scored("gradient-boosting", 10, 12, 14),
        scored("ridge", 11, 12, 17, tied=True),
        scored("baseline", 30, 31, 35, tied=False),
        scored("linear", 9, 40, 3000, tied=True),
        Row(model="knn", status=Status.FAILED, error="Its process was killed " + "again " * 9),
        Row(model="tree", run="00000001", status=Status.RUNNING, folds=(20,), seconds=0.5),
        Row(model="mlp", run="00000002", status=Status.QUEUED),
    ),
)


def test_a_board_with_every_kind_of_row(snapshot):
    assert plain(leaderboard_view(BOARD)).split("\n") == snapshot


def test_a_cancelled_comparison_says_how_far_it_came():
    stopped = (Row(model=model, status=Status.CANCELLED) for model in ("tree", "mlp"))
    board = replace(BOARD, rows=(*BOARD.rows[:5], *stopped))
    assert headline(board) == "5 of 7 models → price [€] · cancelled · 3 folds, 1,200 rows"


@pytest.mark.parametrize("width", [64, 80, 200])
@pytest.mark.parametrize("ascii", [False, True])
def test_each_model_takes_one_line_at_any_width(width, ascii):
    look = Look(colours="none", ascii=ascii)
    text = plain(leaderboard_view(BOARD, width, look), width, look)
    assert max(map(cell_len, text.split("\n"))) <= width
    assert text.count("ridge") == 1
    assert text.isascii() == ascii


def test_no_model_is_marked_as_tied_below_one_that_does_worse_than_the_best():
    text = plain(leaderboard_view(BOARD))
    assert "≈ ridge" in text
    assert "≈ linear" not in text
