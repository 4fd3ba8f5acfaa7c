import signal
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score, cross_validate, train_test_split
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from foldwise.analyses.comparison import comparing
from foldwise.analyses.comparison.leaderboard import Standings
from foldwise.analyses.supervised import changes
from foldwise.analyses.supervised.stored import refit_reason
from foldwise.datasets.read import read_table
from foldwise.engine.fitting.prepared_folds import PreparedFolds
from foldwise.engine.options import make_spec
from foldwise.engine.setup.lineup import build_problem_for, line_up
from foldwise.errors import InputError
from foldwise.runs.jobs import control, requests
from foldwise.runs.store.comparisons import comparisons
from foldwise.runs.store.run import StoredRun

HELD_OUT = {"test_size": 0.2, "random_state": 42}
MODELS = ("naive-bayes", "knn", "tree")


def lineup_of(table, names=MODELS, **options):
    spec = make_spec({"target": "species", "folds": 3, "jobs": 1} | options)
    return line_up(build_problem_for(names, table, spec, None), names)


def rows_of(comparison):
    return {row.model: row for row in Standings(comparison).read().rows}


def statuses(comparison):
    return [run.state().status for run in comparison.runs().values()]


@pytest.fixture
def compare(store, iris):
    def run(names=MODELS, *, table=iris, isolate=False, **options):
        lineup = lineup_of(table, names, **options)
        return comparing.run_here(store, lineup, table, None, isolate=isolate)

    return run


def meddle_with(fits, model, action):
    fits.meddle = lambda unit, candidate: action() if candidate.model == model else None


def test_a_quick_first_model_does_not_keep_the_others_in_this_process(compare, monkeypatch):
    monkeypatch.setattr("foldwise.runs.jobs.training.InProcess", None)
    assert set(statuses(compare(("logistic", "tree"), isolate=True))) == {"done"}


@pytest.fixture
def hanging(store, iris, compare, fits, foreground, until):
    """A comparison that has finished two models and hangs in the third, and its process."""
    third = lineup_of(iris).problems[2].model
    meddle_with(fits, third, lambda: until(lambda: False))
    job = foreground(lambda: compare(isolate=True))
    [comparison] = until(lambda: comparisons(store.root))
    until(lambda: comparison.runs()[third].state().fitting)
    fits.forget()
    return comparison, job


def test_scores_ranks_and_ties_are_those_of_scikit_learn_and_the_published_test(compare):
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    table = read_table(X.assign(y=y))
    rows = rows_of(compare(("tree", "linear", "ridge"), table=table, target="y", folds=5))
    X, _, y, _ = train_test_split(X, y, test_size=0.2, random_state=42)
    folds = {"cv": KFold(5, shuffle=True, random_state=42), "scoring": "neg_mean_squared_error"}
    linear = np.sqrt(-cross_val_score(LinearRegression(), X, y, **folds))
    tree = np.sqrt(-cross_val_score(DecisionTreeRegressor(random_state=42), X, y, **folds))
    assert rows["linear"].folds == pytest.approx(linear)
    assert rows["tree"].mean == pytest.approx(tree.mean())

    best, second, *others = rows.values()
    assert {best.model, second.model} == {"linear", "ridge"}
    assert [row.mean for row in rows.values()] == sorted(row.mean for row in rows.values())
    assert [row.tied for row in (best, second, *others)] == [None, True, False, False]
    gaps = tree - best.folds
    t = gaps.mean() / np.sqrt((1 / 5 + 1 / 4) * gaps.var(ddof=1))
    assert rows["tree"].p_value == pytest.approx(2 * stats.t.sf(abs(t), 4))


@pytest.mark.parametrize("isolate", [False, True])
def test_each_row_is_the_run_that_training_its_model_alone_gives(
    compare, train, findings, fits, isolate
):
    for model, run in compare(isolate=isolate).runs().items():
        alone = train(model=model)
        (row, predictions), (expected, expected_predictions) = findings(run), findings(alone)
        assert predictions == expected_predictions
        assert replace(row, fitted=expected.fitted, deferred=False) == expected
        assert run.document()["importances"] == alone.document()["importances"]


def test_a_row_gets_its_final_model_when_first_needed_and_keeps_it(compare, iris, monkeypatch):
    run = compare(("random-forest",), folds=2).runs()["random-forest"]
    assert not list(run.folder.rglob("*.joblib"))
    assert refit_reason(run) is None
    X, _, y, _ = train_test_split(
        iris.frame.iloc[:, :4], iris.frame.species, **HELD_OUT, stratify=iris.frame.species
    )
    plain = RandomForestClassifier(random_state=42).fit(X, y)
    everything = iris.frame.iloc[:, :4]
    assert (run.model().predict_proba(everything) == plain.predict_proba(everything)).all()
    monkeypatch.setattr(RandomForestClassifier, "fit", None)
    assert requests.open_test(StoredRun(run.folder)).test.scores.metrics["accuracy"] > 0.8


def test_a_row_without_a_final_model_is_scored_on_the_last_folds_own_rows(compare):
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    runs = compare(("knn", "tree", "linear"), table=read_table(X.assign(y=y)), target="y").runs()
    X, _, y, _ = train_test_split(X, y, **HELD_OUT)
    knn = make_pipeline(StandardScaler(), KNeighborsRegressor())
    folds = KFold(3, shuffle=True, random_state=42)
    expected = cross_validate(knn, X, y, cv=folds, return_train_score=True)["train_score"][-1]
    assert runs["knn"].result().fitted["r2"] == pytest.approx(expected)
    assert "overfit" in [alert.code for alert in runs["tree"].result().alerts]
    assert runs["linear"].result().fitted["adjusted_r2"] is not None


def test_a_rows_threshold_can_be_set_and_cleared(compare, iris):
    two = read_table(iris.frame[50:])
    run = compare(("naive-bayes",), table=two).runs()["naive-bayes"]
    changes.set_threshold(run, "0.9")
    assert StoredRun(run.folder).model().threshold == 0.9
    changes.set_threshold(run, None)
    assert not hasattr(StoredRun(run.folder).model(), "threshold")


def test_models_that_prepare_alike_share_the_prepared_folds(compare, monkeypatch):
    prepared, prepare = [], PreparedFolds._prepare

    def counted(*args, **keywords):
        prepared.append(args)
        return prepare(*args, **keywords)

    monkeypatch.setattr(PreparedFolds, "_prepare", counted)
    compare(("knn",))
    alone = len(prepared)
    compare(("knn", "svm"))
    assert len(prepared) == 2 * alone


def test_the_test_set_stays_sealed_and_opening_it_moves_nothing(compare):
    comparison = compare()
    before, worst = rows_of(comparison), comparison.runs()["baseline"]
    assert worst.looks() == 0
    requests.open_test(worst)
    assert list(rows_of(comparison).items()) == list(before.items())


@pytest.mark.parametrize(("options", "folds"), [({"cv": "holdout"}, 1), ({"cv": "loo"}, 0)])
def test_without_several_folds_no_model_is_called_tied_or_beaten(compare, iris, options, folds):
    rows = rows_of(compare(("tree",), table=read_table(iris.frame[::6]), **options))
    assert [(len(row.folds), row.tied) for row in rows.values()] == [(folds, None)] * 2
    assert list(rows) == ["tree", "baseline"]


def test_a_model_whose_process_dies_does_not_stop_the_rest(compare, fits):
    meddle_with(fits, "naive-bayes", lambda: signal.raise_signal(signal.SIGKILL))
    board = Standings(compare(isolate=True)).read()
    assert board.status == "done"
    assert [row.status for row in board.rows] == ["done", "done", "done", "failed"]
    assert "was killed" in board.rows[-1].error


def test_cancelling_keeps_what_has_finished(hanging):
    comparison, job = hanging
    assert statuses(comparison) == ["done", "done", "running", "queued"]
    assert comparing.cancel(comparison)
    assert comparing.follow(comparison).status == "cancelled"
    assert statuses(comparison) == ["done", "done", "cancelled", "cancelled"]
    assert job.wait() == 0


def test_cancelling_one_run_lets_the_others_go_on(hanging):
    comparison, _ = hanging
    control.cancel(list(comparison.runs().values())[2])
    comparing.follow(comparison)
    assert statuses(comparison) == ["done", "done", "cancelled", "done"]


@pytest.mark.parametrize(
    ("ending", "status"), [(signal.SIGHUP, "interrupted"), (signal.SIGINT, "cancelled")]
)
def test_a_stopped_comparison_resumes_with_only_what_is_left(hanging, fits, ending, status):
    comparison, job = hanging
    with pytest.raises(InputError, match="already running"):
        comparing.resume_here(comparison)
    job.signal(ending)
    job.wait()
    assert statuses(comparison) == ["done", "done", status, status]
    comparing.resume_here(comparison)
    assert statuses(comparison) == ["done"] * 4
    assert len(fits.begun()) == 2 * 3


def test_the_worker_runs_it_with_nobody_watching(store, iris, workers, all_end):
    comparison = comparing.submit(store, lineup_of(iris), iris, None)
    all_end(workers())
    assert statuses(comparison) == ["done"] * 4


def test_an_earlier_comparison_counts_only_for_the_same_values_and_options(store, iris, compare):
    comparison = compare()
    assert comparing.earlier(store, lineup_of(iris), iris) == comparison
    assert comparing.earlier(store, lineup_of(iris, seed=1), iris) is None
    assert comparing.earlier(store, lineup_of(iris, ("tree",)), iris) is None
    edited = replace(iris, frame=iris.frame.assign(petal_width=iris.frame["petal_width"] * 2))
    assert comparing.earlier(store, lineup_of(edited), edited) is None


def test_a_deleted_run_leaves_the_board_and_the_comparison_goes_with_the_last(store, compare):
    comparison = compare(("tree",))
    store.delete(comparison.runs()["tree"])
    assert list(rows_of(comparison)) == ["baseline"]
    store.delete(comparison.runs()["baseline"])
    assert not comparison.path.exists()
