import signal
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from foldwise.analyses.comparison import comparing
from foldwise.analyses.comparison.leaderboard import Standings
from foldwise.analyses.comparison.view import about, leaderboard_view
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.setup.lineup import build_problem_for, line_up
from foldwise.runs.jobs import control
from foldwise.runs.store.comparisons import comparisons
from foldwise.runs.store.state import Status
from foldwise.views.text import plain

MODELS = ("linear", "ridge", "lasso", "knn", "tree", "svm")
SEARCH = {"grid": ["max_depth=1,2,3,4", "min_samples_leaf=1,30"], "search": "race", "folds": 4}


@pytest.fixture(scope="module")
def diabetes():
    return read_table("diabetes")


@pytest.fixture
def compare(store, diabetes):
    def run(names=MODELS, *, race=True, isolate=False, **options):
        spec = make_spec({"target": "progression", "folds": 3, "jobs": 1} | options)
        lineup = replace(line_up(build_problem_for(names, diabetes, spec, None), names), race=race)
        return comparing.run_here(store, lineup, diabetes, None, isolate=isolate)

    return run


def rows_of(comparison):
    rows = Standings(comparison).read().rows
    return {row.model: replace(row, run=None, seconds=None) for row in rows}


def test_a_killed_race_resumes_to_the_same_result_with_no_fit_made_twice(
    store, train, diabetes, fits, foreground, until, findings
):
    options = {"table": diabetes, "target": "progression", **SEARCH}
    whole, every_fit = train(**options), fits.begun()
    finalist = whole.result().chosen
    fits.forget()
    fits.hang_at((1,), **finalist)
    job = foreground(lambda: train(isolate=True, **options))
    until(lambda: [[1], finalist] in [fit[1:] for fit in fits.begun()])
    job.signal(signal.SIGKILL)
    job.wait()
    run, before = store.find("last"), fits.begun()
    until(lambda: run.state().status == "interrupted")
    fits.forget()
    control.resume_here(run)
    assert findings(run) == findings(whole)
    assert before[:-1] + fits.begun() == every_fit
    assert run.state().done == run.state().total == len(every_fit)


def test_a_raced_comparison_finishes_the_best_two_as_a_plain_one_does(compare, fits):
    names = [name for name in MODELS if name != "lasso"]
    full = rows_of(compare(names, race=False))
    quarter = sorted(names, key=lambda name: full[name].folds[0])[:4]
    finalists = sorted(quarter, key=lambda name: sum(full[name].folds[:2]))[:2]
    fits.forget()
    comparison = compare(names)
    rows = rows_of(comparison)
    for name in names:
        assert rows[name].rounds == full[name].folds[: 1 + (name in quarter)]
        if name in finalists:
            assert (rows[name].mean, rows[name].folds) == (full[name].mean, full[name].folds)
        else:
            assert (rows[name].status, rows[name].mean, rows[name].folds) == (
                "eliminated",
                None,
                (),
            )
    assert [row.status for row in rows.values()] == ["done"] * 3 + ["eliminated"] * 3
    assert sum(bool(fold) for _, fold, _ in fits.begun()) == 3 + 5 + 4 + 2
    board = Standings(comparison).read()
    assert (board.status, board.finished) == ("done", 6)
    assert plain(leaderboard_view(board)).count(" eliminated  ") == 3

    last = list(rows)[-1]
    assert rows_of(comparing.resume_here(comparison)) == rows
    control.resume_here(comparison.runs()[last])
    assert rows_of(comparison)[last].mean == full[last].mean


@pytest.mark.sweep
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_raced_comparison_resumes_to_the_same_leaderboard(
    store, compare, fits, foreground, until, number
):
    expected = rows_of(first := compare())
    third = list(expected)[3]
    fits.forget()
    fits.meddle = lambda unit, one: (one.model, unit.fold) == (third, (1,)) and until(lambda: False)
    job = foreground(lambda: compare(isolate=True))
    [comparison] = until(lambda: [each for each in comparisons(store.root) if each != first])
    until(lambda: any(fit.fold == (1,) for fit in comparison.runs()[third].state().fitting))
    job.signal(number)
    job.wait()
    until(lambda: not comparison.active)
    assert [row.status for row in rows_of(comparison).values()].count("eliminated") == 2
    fits.forget()
    assert rows_of(comparing.resume_here(comparison)) == expected
    assert not [fold for _, fold, _ in fits.begun() if fold == [0]]


@pytest.mark.parametrize("rule", ["0.15", "top:90", "f1"])
def test_a_raced_comparison_eliminates_at_the_threshold_that_it_ranks_by(store, rule):
    # The positive class is never the likelier, so at 0.5 only an overfitted model finds any.
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((900, 3)), columns=["a", "b", "c"])
    table = read_table(frame.assign(y=random.random(900) < 0.35 * frame.a**3))
    spec = make_spec({"target": "y", "folds": 3, "jobs": 1, "metric": "f1", "threshold": rule})
    names = ("logistic", "lda", "tree", "extra-trees")
    lineup = replace(line_up(build_problem_for(names, table, spec, None), names), race=True)
    rows = rows_of(comparing.run_here(store, lineup, table, None))
    assert (rows["logistic"].status, rows["tree"].status) == ("done", "eliminated")
    if rule == "0.15":
        assert rows["logistic"].rounds == rows["logistic"].folds[:2]


def test_the_baseline_is_not_called_best_while_its_rivals_race(compare):
    board = Standings(compare(("linear", "knn", "tree"))).read()
    [baseline] = [row for row in board.rows if row.model == "baseline"]
    rival = replace(board.rows[0], status=Status.QUEUED, mean=None, rounds=(54.5,))
    racing = replace(board, rows=(baseline, rival))
    assert "★ baseline" not in plain(leaderboard_view(racing))
    assert "racing" in about(baseline, racing).text
    assert "still in the race, with 54.5" in about(rival, racing).text
    assert "★ linear" in plain(leaderboard_view(board))


def test_a_model_that_fails_in_a_race_is_failed_and_takes_no_place(compare, monkeypatch):
    def fail(*args, **keywords):
        raise ValueError("no")

    monkeypatch.setattr("sklearn.linear_model.Ridge.fit", fail)
    rows = rows_of(compare(("linear", "ridge", "knn", "tree")))
    statuses = {model: row.status for model, row in rows.items()}
    assert (statuses["ridge"], statuses["tree"], statuses["knn"]) == (
        "failed",
        "eliminated",
        "done",
    )


@pytest.mark.sweep
def test_a_race_on_single_rows_pools_them_even_for_a_model_fitted_once(compare):
    options = {"names": ("linear", "knn", "tree"), "cv": "loo", "where": "age<30"}
    comparison = compare(**options)
    full = compare(race=False, **options).runs()
    for model, row in rows_of(comparison).items():
        held = full[model].arrays("predictions")
        errors = (held["actual"] - held["predicted"]) ** 2
        expected = [errors[list(each.folds)].mean() ** 0.5 for each in comparison.plan.rounds]
        assert row.rounds == pytest.approx(() if model == "baseline" else tuple(expected))


def test_a_holdout_cannot_be_raced_and_the_leaderboard_says_so(compare):
    board = Standings(compare(("linear", "knn", "tree"), cv="holdout")).read()
    assert {row.status for row in board.rows} == {"done"}
    assert "A race needs several folds" in plain(leaderboard_view(board))
