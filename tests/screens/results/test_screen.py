import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from foldwise.analyses.supervised.stored import predictions_of
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.units import Candidate
from foldwise.errors import RunError
from foldwise.runs.jobs import control, requests, tracker
from foldwise.runs.store.root import Store
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import CandidateScore, RunningFit, State, Status
from foldwise.screens.session.state import Change
from foldwise.tui.config import Config
from foldwise.views.result_view import views_for


def trained(source="churn", target="churned", **options):
    spec = make_spec({"target": target, "jobs": 1, **options})
    return control.run_here(Store(), read_table(source), spec)


class Answered:
    """A request that is answered in this process, which spares a test the worker's start."""

    def __init__(self, run, function, *args):
        self.result = lambda: function(StoredRun(run.folder), *args)

    def cancel(self):
        pass


@pytest.fixture
def no_worker(monkeypatch):
    monkeypatch.setattr(requests, "ask", Answered)


async def show(user, run, view=None):
    user.session.select(run)
    user.session.go("results")
    await user.settle()
    if view:
        await go_to(user, view)


async def go_to(user, view):
    await user.press("/")
    await user.type(view)
    await user.press("enter")


async def test_r_leads_to_a_roc_curve_and_t_to_the_test_set_through_the_real_worker(
    drive, snapshot
):
    async with drive(file="churn", target="churned") as user:
        await user.press("r")
        await user.sees("ROC, out of fold")
        assert user.text() == snapshot
        await user.press("t", "n")
        assert user.session.run.result().test is None
        await user.press("t", "y")
        await user.sees("ROC, test set")
        assert "t test" not in user.text()
        assert user.session.run.looks() == 1


async def test_with_no_run_it_says_what_to_press(drive):
    async with drive() as user:
        await show(user, None)
        await user.press("]", "v", "t", "f", "right", "s", "/")
        assert "No run yet" in user.text()
        assert "No table is open. Choose one, or press o" in user.text()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"file": "iris", "analysis": "components"}, "sepal_width by sepal_length"),
        ({"file": "baskets", "analysis": "rules"}, "Rows for each order"),
        ({"file": "demand", "analysis": "forecast", "model": "naive"}, "History of"),
    ],
    ids=["columns", "baskets", "history"],
)
async def test_a_running_job_shows_what_it_works_on(drive, monkeypatch, options, words):
    async with drive(**options) as user:
        await user.until(lambda: user.session.problem is not None)
        problem = user.session.problem
        run, lock = Store().create(problem, problem.table, None, open_test=False)
        with lock:
            monkeypatch.setattr(run, "state", lambda: State(status=Status.RUNNING, total=6))
            await show(user, run)
            await user.sees(words)


@pytest.mark.sweep
async def test_keys_reach_every_view_and_each_can_be_explained(drive, no_worker):
    run = trained("iris", "species", model="knn", grid={"n_neighbors": [3, 9], "p": [1, 2]})
    views, seen = views_for(run.result()), set()
    async with drive() as user:
        await show(user, run)
        position = user.app.screen.position
        for _ in position.groups:
            for _ in position.siblings:
                seen.add(position.view.name)
                assert user.app.screen.focused is not None
                await user.press("v")
            await user.press("]")
        assert seen == {view.name for view in views}
        await user.press("?")
        assert "Each score is the mean over the folds" in user.text()


async def test_the_threshold_moves_jumps_and_is_saved(drive, no_worker, snapshot):
    run = trained()
    async with drive() as user:
        await show(user, run, "threshold")
        await user.press("right", "right")
        assert user.text() == snapshot
        await user.press("escape")
        assert "(the default)" in user.text()
        await user.press("J")
        assert "Youden's J" in user.text()
        await user.press("C")
        await user.type("1,x")
        await user.press("enter")
        assert "Cannot read the costs" in user.text()
        await user.press("backspace", "9", "enter", "s")
        await user.sees("Predicts")
        assert "the least cost at FP 1" in user.text()
    saved = StoredRun(run.folder)
    assert saved.spec.threshold == "cost:1,9"
    assert saved.result().threshold < 0.3


async def test_saving_a_threshold_asks_before_it_looks_at_an_open_test_set(drive, no_worker):
    run = trained()
    requests.open_test(run)
    async with drive() as user:
        await show(user, run, "threshold")
        await user.press("B", "s")
        assert "another" in user.text()
        await user.press("n")
    assert (run.result().threshold, run.looks()) == (0.5, 1)


async def test_saving_a_threshold_asks_while_the_test_set_is_being_opened(
    drive, no_worker, monkeypatch
):
    run = trained()
    async with drive() as user:
        await show(user, run, "threshold")
        await user.press("B")
        # The worker has no answer yet.
        monkeypatch.setattr("foldwise.screens.results.editing.work", lambda *_, **__: None)
        await user.press("t", "y", "s")
        assert "another" in user.text()


async def test_enter_on_a_cell_lists_its_rows_and_escape_goes_back(drive, no_worker):
    run = trained("iris", "species")
    async with drive() as user:
        await show(user, run, "confusion")
        await user.press("f", "down", "right", "right", "enter")
        values = user.app.screen.drawn.values
        assert (values["actual"], values["predicted"]) == ("versicolor", "virginica")
        await user.press("escape")
        assert "shares of each actual class" in user.text()


async def test_a_tree_folds_and_unfolds(drive, no_worker):
    async with drive() as user:
        await show(user, trained("iris", "species", model="tree"), "tree")
        unfolded = user.text()
        await user.press("enter")
        assert len(user.text()) < len(unfolded)
        await user.press("enter")
        assert user.text() == unfolded


async def test_a_costly_view_waits_to_be_asked_and_a_failure_can_be_retried(drive, monkeypatch):
    asked = []

    def fail_at_first(run, function, *args):
        asked.append(args)
        return Answered(run, function if asked[1:] else die, *args)

    def die(*_):
        raise RunError("The worker was killed.")

    monkeypatch.setattr(requests, "ask", fail_at_first)
    async with drive() as user:
        await show(user, trained("iris", "species"), "learning-curve")
        assert "Press Enter to compute" in user.text()
        assert not asked
        await user.press("enter")
        assert "The worker was killed." in user.text()
        await user.press("enter")
        assert len(asked) == 2
        assert "Press Enter" not in user.text()


async def test_versus_starts_with_the_latest_run_on_the_same_rows(drive, no_worker):
    trained(model="tree")
    trained(model="knn", where=["age>30"])
    async with drive() as user:
        await show(user, trained())
        await user.press("[")
        await user.sees("B tree")


async def test_versus_computes_the_curves_of_both_for_a_large_window(drive, no_worker):
    trained("breast-cancer", "diagnosis", model="tree")
    async with drive(size=(120, 40)) as user:
        await show(user, trained("breast-cancer", "diagnosis"))
        await user.press("[")
        await user.sees("▲ B tree")


async def test_versus_with_no_other_run_says_how_to_get_one(drive, no_worker):
    async with drive() as user:
        await show(user, trained())
        await user.press("[")
        await user.sees("no other run to set beside this one. Press 3")


async def test_two_runs_stand_side_by_side(drive, no_worker):
    trained(model="tree")
    async with drive() as user:
        await show(user, trained())
        await user.press("[", "enter")
        await user.sees("Set beside which run?")
        await user.press("enter")
        assert "tree" in user.text()


async def test_one_key_runs_the_unpenalised_twin(drive, no_worker, monkeypatch):
    monkeypatch.setattr(control, "submit", lambda *args, **_: control.run_here(*args[:3]))
    async with drive() as user:
        await show(user, trained("diabetes", "progression", model="ridge"), "coefficients")
        await user.press("w")
        await user.sees("linear → progression")


async def test_an_alerts_fix_goes_into_the_form(drive):
    async with drive(file="churn", target="churned") as user:
        before = user.session.spec
        await show(user, trained(), "alerts")
        await user.press("f", "enter")
        assert user.session.spec != before


async def test_a_running_job_shows_its_bar_time_left_and_fold_scores(drive, monkeypatch, snapshot):
    run, candidate = trained(), Candidate("logistic", {"C": 0.1})
    best = CandidateScore(candidate=candidate, scores=(0.81, 0.83), folds=(0, 1), mean=0.82)
    state = State(status=Status.RUNNING, done=2, total=6, seconds_left=75, best=best)
    state = State(**vars(state) | {"fitting": (RunningFit(candidate, (2,)),)})
    monkeypatch.setattr(run, "state", lambda: state)
    async with drive() as user:
        await show(user, run)
        assert user.text() == snapshot
        state = run.__class__.state(run)
        user.session.publish(Change.PROGRESS)
        await user.sees("ROC, out of fold")


async def test_a_line_that_is_too_long_is_cut_and_loses_no_word_unmarked(drive, monkeypatch):
    run, candidate = trained("iris", "species"), Candidate("logistic", {"solver": "long" * 20})
    state = State(status=Status.RUNNING, total=6, fitting=(RunningFit(candidate, (2,)),))
    monkeypatch.setattr(run, "state", lambda: state)
    async with drive(config=Config(ascii=True)) as user:
        await show(user, run)
        assert "Fitting logistic solver=longlong" in user.text()


async def test_a_failed_run_says_why_and_what_to_press(drive):
    run = trained("iris", "species", model="logistic", param={"solver": "liblinear"})
    async with drive(file="iris") as user:
        await show(user, run)
        await user.sees("3  model  Change the goal, the model")
        assert run.state().cause[:40] in user.text()
        await user.press("enter")
        await user.sees("[3 Model]")


async def test_a_cancelled_run_resumes_at_one_key(drive, monkeypatch):
    spec = make_spec({"target": "species", "jobs": 1})
    run = control.run_here(Store(), read_table("iris"), spec, on_run=control.cancel)
    monkeypatch.setattr(control, "resume", control.resume_here)
    async with drive() as user:
        await show(user, run)
        assert "Press u to do what is left" in user.text()
        await user.press("u")
        await user.sees("ROC, out of fold")


async def test_a_damaged_result_is_named_and_the_app_stays_open(drive):
    run = trained("iris", "species")
    (run.folder / "result.json").write_text("{")
    async with drive() as user:
        await show(user, run)
        assert "damaged" in user.text()


async def test_markup_and_escapes_in_names_stay_text(drive, no_worker):
    table = read_table("iris").frame.rename(columns={"species": "w [kg]"})
    table["w [kg]"] = table["w [kg]"].cat.rename_categories(["a[/]", "b\x1b[2J", "[bold]c"])
    async with drive() as user:
        await show(user, trained(table, "w [kg]"))
        assert all(name in user.text() for name in ("w [kg]", "a[/]", "[bold]c"))
        await go_to(user, "roc")
        await user.press("f")
        await user.type("a[/]")
        await user.press("enter")
        assert "←→ label: a[/]" in user.text()
        assert "\x1b" not in user.text()


def test_the_screen_never_imports_a_modelling_library():
    code = "import sys, foldwise.screens.results.screen\n"
    code += "print({'sklearn', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def noisy(rows=600):
    random = np.random.default_rng(0)
    x = random.normal(size=rows).round(3)
    y = np.where(x + random.normal(0, 2, rows) > 0, "yes", "no")
    return pd.DataFrame({"x": x, "z": random.normal(size=rows).round(3), "y": y})


async def test_a_pane_of_the_overview_opens_its_view_and_escape_comes_back(
    drive, no_worker, snapshot
):
    async with drive(size=(120, 40)) as user:
        await show(user, trained())
        assert user.text() == snapshot
        await user.press("tab", "tab", "enter")
        assert user.app.screen.position.view.name == "confusion"
        await user.press("escape", "down")
        assert user.app.screen.position.view.name == "alerts"
        assert "ROC, out of fold" in user.text()  # in the space that the alerts leave
        await user.press("down", "down")
        assert "Press Enter to compute" in user.text() and "ROC, out of fold" in user.text()
        await user.press("enter")
        assert "fitted rows" in user.text() and "ROC, out of fold" not in user.text()


async def test_the_worst_errors_go_past_100_and_open_their_records(drive, no_worker):
    frame = noisy()
    run = trained(frame, "y", test_size=0)
    held = predictions_of(run)
    wrong = held.take(held.actual != held.predicted)
    mildest = np.argmin(abs(wrong.probability[:, 1] - 0.5))
    async with drive() as user:
        await show(user, run, "worst")
        assert len(wrong) > 100
        await user.press("end")
        assert f"{len(wrong)} of {len(wrong)} rows" in user.text()
        await user.press("enter")
        assert f"Why row {wrong.row[mildest] + 1} " in user.text()
        await user.press("v")
        assert f"Row {wrong.row[mildest] + 1} " in user.text()
        assert f"{frame.x[wrong.row[mildest]]:.3f}" in user.text()
        await user.press("escape", "[", "escape")
        assert f"{len(wrong) - 1} of {len(wrong)} rows" in user.text()


async def test_a_class_opens_its_rows_with_the_positive_class_probability(drive, no_worker):
    frame = noisy()
    run = trained(frame, "y", test_size=0)
    held = predictions_of(run)
    async with drive() as user:
        await show(user, run, "report")
        await user.press("enter")
        assert f"1 of {(frame.y == 'no').sum()} rows" in user.text()
        assert "P(yes)" in user.text()
        assert f"{held.probability[held.actual == 0, 1].max():.3f}" in user.text()
        await user.type("/x>1")
        await user.press("enter", "right", "right", "s")
        assert f"of {((frame.y == 'no') & (frame.x > 1)).sum()} rows" in user.text()
        assert "sorted by P(yes)" in user.text()
        await user.press("escape")
        assert "By class" in user.text()


async def test_the_headline_names_a_transformed_target_and_a_filter(drive):
    run = trained("diabetes", "progression", target_transform="log", where="age>30")
    async with drive() as user:
        await show(user, run)
        assert "log target · only age>30" in user.text()


def test_a_running_job_publishes_the_curve_of_the_folds_that_are_done(monkeypatch):
    monkeypatch.setattr(tracker, "_EVERY", 0)
    monkeypatch.setattr(tracker, "_PREVIEW_EVERY", 0)
    states = []
    spec = make_spec({"target": "y", "jobs": 1, "positive": "no"})
    run = control.run_here(Store(), read_table(noisy()), spec, on_state=states.append)
    curve = [state.preview for state in states if state.preview][-1]
    area = np.trapezoid(curve.y, curve.x)
    assert area == pytest.approx(run.result().cv.metrics["roc_auc"], abs=0.03)
    assert run.state().preview is None


async def test_a_decile_opens_its_tenth_of_the_rows(drive):
    run = trained(frame := noisy(), "y", test_size=0)
    chances, tenth = np.sort(predictions_of(run).probability[:, 1])[::-1], len(frame) // 10
    async with drive() as user:
        await show(user, run, "gains")
        await user.sees("Deciles")
        await user.press("down", "enter")
        await user.sees(f"1 of {tenth} rows")
        listed = [float(own) for own in re.findall(r"(?:yes|no) +(\d\.\d{3}) ", user.text())]
        assert listed and chances[2 * tenth - 1] - 0.001 <= min(listed)
        assert max(listed) <= chances[tenth] + 0.001


async def test_a_coefficient_opens_the_dependence_on_its_column(drive):
    frame = noisy()
    frame["kind"] = np.where((frame.y == "yes") ^ (frame.index % 10 == 0), "a=b", "c")
    async with drive() as user:
        await show(user, trained(frame, "y"), "coefficients")
        await user.sees("kind=")
        await user.press("enter")
        await user.sees("by kind")


async def test_the_rows_view_opens_on_a_mistake_that_was_made(drive):
    async with drive() as user:
        await show(user, trained("iris", "species"), "rows")
        await user.sees("Actual versicolor, predicted virginica")


async def test_enter_leads_on_from_the_overview_and_the_threshold(drive, no_worker):
    async with drive() as user:
        await show(user, trained())
        await user.sees("ROC, out of fold")
        await user.press(*["down"] * 5, "right", "enter")
        await user.sees("Actual no, predicted yes")
        await go_to(user, "threshold")
        await user.sees("Predicts")
        await user.press("enter", "down", "enter")
        await user.sees("False negatives at a threshold of 0.500")


async def test_under_two_runs_there_are_only_charts_of_both(drive, no_worker):
    own, _ = trained(), trained(model="tree")
    async with drive(size=(120, 40)) as user:
        await show(user, own, "choices")
        await user.press("enter", "enter")
        await user.sees("Precision and recall")
        assert "▲ B tree" in user.text() and "Confusion ─" not in user.text()


async def test_enter_leads_from_a_score_to_a_folds_rows(drive, no_worker):
    async with drive() as user:
        await show(user, trained())
        await user.sees("ROC, out of fold")
        assert all(hint in user.text() for hint in ("Enter open", "t test", "e export"))
        await user.press("down", "down", "down", "enter")
        await user.sees("recall on 5 stratified folds")
        await user.press("enter")
        await user.sees("1 of 5")
        assert "specificity on" not in user.text() and "accuracy on" not in user.text()
        await user.press("down", "enter")
        await user.sees("Held out in fold 2")


async def test_a_moved_threshold_still_names_enter_in_a_small_window(drive, no_worker):
    async with drive() as user:
        await show(user, trained(), "threshold")
        await user.sees("Predicts")
        await user.press("right")
        await user.sees("Unsaved")
        footer = user.text().splitlines()[-1]
        assert all(hint in footer for hint in ("s save", "Enter open", "C cost"))


async def test_enter_folds_a_branch_and_opens_a_leafs_rows(drive, no_worker):
    async with drive() as user:
        await show(user, trained("iris", "species", model="tree", params={"max_depth": 1}), "tree")
        await user.sees("all rows →")
        assert "See also" in user.text()
        await user.press("enter")
        assert "petal" not in user.text().partition("See also")[0]
        await user.press("enter", "down", "enter")
        await user.sees("1 of 40 rows")
        assert "Training rows with petal" in user.text()


async def test_a_tree_opens_as_many_branches_as_have_room(drive, no_worker):
    async with drive(size=(120, 40)) as user:
        await show(user, trained(model="tree", params={"max_depth": 6}), "tree")
        await user.sees("all rows →")
        assert sum(" row" in line and "→" in line for line in user.text().splitlines()[2:]) >= 30


async def test_escape_brings_back_the_curves_of_every_class(drive, no_worker):
    async with drive() as user:
        await show(user, trained("iris", "species", model="lda"), "roc")
        await user.sees("label: (all)")
        await user.press("down", "enter")
        await user.sees("label: versicolor")
        await user.press("escape")
        await user.sees("label: (all)")


async def test_a_lone_plot_shares_a_very_large_window(drive, no_worker):
    async with drive(size=(200, 60)) as user:
        await show(user, trained(), "calibration")
        await user.sees("Calibration curve")
        assert "ROC, out of fold" in user.text()
