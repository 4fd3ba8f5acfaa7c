"""Curves, tallies, residuals, intervals and assumptions, against the libraries' own."""

import subprocess
import sys
from types import SimpleNamespace

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

import foldwise
from foldwise.analyses.supervised.stored import predictions_of
from foldwise.datasets.read import read_table
from foldwise.engine.explanations import Context
from foldwise.engine.explanations.assumptions import assumptions
from foldwise.engine.explanations.confusion import ClassCounts, by_class, thresholds
from foldwise.engine.explanations.curves import curves
from foldwise.engine.explanations.intervals import intervals
from foldwise.engine.explanations.residuals import residuals
from foldwise.engine.predictions import Predictions
from foldwise.engine.result import Split
from foldwise.engine.scoring.scores import score
from foldwise.engine.spec import Spec, Task
from foldwise.errors import InputError
from foldwise.runs.jobs import requests
from foldwise.runs.store.root import Store


def trained(table, target, **options):
    return Store().find(foldwise.train(table, target=target, jobs=1, **options).id)


def context(actual, predicted, probability=None, group=None):
    """Return a context in which these are both the out-of-fold and the test predictions."""
    count = len(actual)
    rows = Predictions(
        row=np.arange(count),
        fold=np.zeros(count, dtype=int),
        actual=np.asarray(actual),
        predicted=np.asarray(predicted),
        probability=None if probability is None else np.c_[1 - probability, probability],
    )
    task, positive = (Task.REGRESSION, None) if probability is None else (Task.BINARY, 1)
    opened = SimpleNamespace(scores=SimpleNamespace(metrics=score(task, rows, positive)))
    result = SimpleNamespace(
        task=task,
        model="linear",
        classes=("no", "yes"),
        positive="yes",
        threshold=0.5,
        test=opened,
        chosen={},
        params={},
        blend=(),
    )
    problem = SimpleNamespace(
        task=task,
        positive=positive,
        quantile=None,
        spec=Spec(),
        split=Split(group=None if group is None else "group"),
        splitter=SimpleNamespace(groups=group),
    )
    return Context(
        load_problem=lambda: problem, result=result, out_of_fold=rows, test=rows, load_pipeline=None
    )


def coin_flips(count):
    random = np.random.default_rng(0)
    chance = random.random(count)
    return context((random.random(count) < chance) * 1, (chance > 0.5) * 1, chance)


@pytest.mark.parametrize("weight", [False, True])
def test_curves_are_scikit_learns_out_of_fold_and_then_on_the_test_set(weight):
    table = read_table("breast-cancer").frame.iloc[:, [0, 1, 4, -1]]
    run = trained(table, "diagnosis", weight=table.columns[0] if weight else None)
    for opened in (False, True):
        [found], rows = requests.explain(run, "curves").classes, predictions_of(run, test=opened)
        given = (rows.actual == found.position, rows.probability[:, found.position])
        for ours, theirs in (
            (found.roc_auc, metrics.roc_auc_score),
            (found.average_precision, metrics.average_precision_score),
            (found.brier, metrics.brier_score_loss),
        ):
            assert ours == pytest.approx(theirs(*given, sample_weight=rows.weight))
        requests.open_test(run)


def test_calibration_is_scikit_learns_in_quantile_bins():
    flips = coin_flips(500)
    rows, [found] = flips.held_out, curves.compute(flips).classes
    observed, promised = calibration_curve(
        rows.actual, rows.probability[:, 1], n_bins=10, strategy="quantile"
    )
    assert found.calibration.x == pytest.approx(promised, abs=1e-5)
    assert found.calibration.y == pytest.approx(observed, abs=1e-5)


def test_the_report_by_class_is_scikit_learns():
    run = trained("wine", "cultivar", model="tree")
    rows, tallies = predictions_of(run), requests.explain(run, "by-class").tallies.values()
    expected = metrics.precision_recall_fscore_support(rows.actual, rows.predicted)
    found = [(t.precision, t.recall, t.f1, t.support) for t in tallies]
    assert np.transpose(found) == pytest.approx(np.array(expected))


def test_the_worked_example_of_a_thousand_rows():
    counts = [120, 30, 50, 800]
    actual, predicted = np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)
    found = by_class.compute(context(actual, predicted, predicted * 1.0)).tallies["yes"]
    assert (found.accuracy, found.recall, found.f1, found.fnr) == (0.92, 0.8, 0.75, 0.2)
    assert (found.precision, found.specificity) == pytest.approx((0.706, 0.941), abs=5e-4)


def test_a_rate_of_no_rows_is_unavailable_and_not_zero():
    assert ClassCounts(tp=0, fp=0, fn=3, tn=5).precision is None


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 300))))
def test_every_stop_counts_the_rows_at_or_above_its_threshold(cells):
    actual, chance = map(np.array, zip(*cells, (0, 1), (1, 2), strict=True))
    chance = chance / 300
    found = thresholds.compute(context(actual, (chance > 0.5) * 1, chance), rule="cost:1,3")
    for stop in (*found.stops, *found.picks.values()):
        called = chance >= stop.threshold
        assert (stop.tally.tp, stop.tally.fp) == (called @ actual, called @ (1 - actual))


def test_the_saved_stop_matches_the_runs_own_matrix_when_probabilities_tie_at_a_half():
    run = trained("churn", "churned", model="knn", param={"n_neighbors": 2})
    found = requests.explain(run, "thresholds").saved.tally
    assert ((found.tn, found.fp), (found.fn, found.tp)) == run.result().cv.confusion


def test_what_is_stored_does_not_grow_with_the_rows():
    flips, random = coin_flips(100_000), np.random.default_rng(0)
    amounts = context(random.normal(size=100_000), random.normal(size=100_000))
    for found in (curves.compute(flips), thresholds.compute(flips), residuals.compute(amounts)):
        assert len(msgspec.json.encode(found)) < 50_000
    errors = amounts.held_out.actual - amounts.held_out.predicted
    assert {errors.min(), errors.max()} <= set(residuals.compute(amounts).residual)
    roc = curves.compute(flips).classes[0]
    assert np.trapezoid(roc.roc.y, roc.roc.x) == pytest.approx(roc.roc_auc, abs=1e-3)


def test_the_qq_plot_is_the_sorted_errors_against_normal_quantiles():
    errors = np.random.default_rng(0).exponential(size=80)
    found = residuals.compute(context(errors, np.zeros(80)))
    assert found.quantiles == pytest.approx(stats.zscore(np.sort(errors), ddof=1))
    blom = (np.arange(1, 81) - 3 / 8) / (80 + 1 / 4)
    assert found.normal_quantiles == pytest.approx(stats.norm.ppf(blom))


@pytest.mark.parametrize("error", [0.0, 1e-13, 0.1])
def test_equal_errors_break_nothing(error):
    actual = np.arange(30) * 1.1
    assert sum(residuals.compute(context(actual, actual - error)).counts) == 30
    with pytest.raises(InputError, match="nothing to test"):
        assumptions.compute(context(actual, actual - error))


@pytest.mark.parametrize("count", [400, 20_000])
def test_the_interval_on_accuracy_is_the_binomial_one(count):
    flips = coin_flips(count)
    right = int((flips.held_out.actual == flips.held_out.predicted).sum())
    low, high = stats.binomtest(right, count).proportion_ci(method="wilson")
    found = intervals.compute(flips).bounds["accuracy"]
    assert found == pytest.approx((low, high), abs=(high - low) / 10)


def test_ten_copies_of_each_subject_do_not_narrow_the_interval():
    errors = np.random.default_rng(0).normal(size=60)
    once = intervals.compute(context(errors, np.zeros(60))).bounds["mae"]
    copied = context(np.tile(errors, 10), np.zeros(600), group=np.tile(range(60), 10))
    assert intervals.compute(copied).bounds["mae"] == pytest.approx(once)


@pytest.mark.parametrize(
    "broken", [None, "linearity", "equal_variance", "normality", "independence"]
)
def test_each_assumption_fails_only_for_its_own_fault(broken):
    random = np.random.default_rng(1)
    predicted, noise = random.uniform(1, 3, 400), random.normal(size=400)
    errors = {
        None: noise,
        "linearity": noise + 2 * (predicted - 2) ** 2,
        "equal_variance": noise * predicted**0.75,
        "normality": random.exponential(size=400),
        "independence": noise + np.roll(noise, 1),
    }[broken]
    found = assumptions.compute(context(predicted + errors, predicted))
    names = ("linearity", "equal_variance", "normality", "independence")
    assert [name for name in names if not getattr(found, name).holds] == [broken] * bool(broken)
    assert found.normality.p_value == pytest.approx(stats.jarque_bera(errors).pvalue)


def test_a_slight_departure_on_many_rows_is_no_failure():
    random = np.random.default_rng(0)
    predicted = random.uniform(1, 3, 50_000)
    errors = random.normal(size=50_000) * (1 + predicted / 20)
    found = assumptions.compute(context(predicted + errors, predicted)).equal_variance
    assert found.p_value < 0.001
    assert found.holds


def test_every_view_and_explanation_imports_without_a_modelling_library():
    code = (
        "import sys; from foldwise.views.result_view import result_views; result_views();"
        "from foldwise.engine.explanations import explanations; explanations();"
        "print(sorted({'sklearn', 'scipy', 'statsmodels'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.parametrize(
    ("transform", "holds"), [("none", False), ("log", True), ("yeo-johnson", True)]
)
def test_assumptions_are_tested_on_the_scale_that_was_fitted(transform, holds):
    random = np.random.default_rng(3)
    x = random.normal(size=400)
    table = pd.DataFrame({"x": x, "y": np.exp(8 + x + random.normal(0, 0.3, 400))})
    found = requests.explain(trained(table, "y", target_transform=transform), "assumptions")
    assert [found.linearity.holds, found.equal_variance.holds, found.normality.holds] == [holds] * 3


def test_assumptions_follow_a_transform_that_a_search_chose():
    random = np.random.default_rng(3)
    x = random.normal(size=400)
    table = pd.DataFrame({"x": x, "y": np.exp(8 + x + random.normal(0, 0.3, 400))})
    searched = trained(table, "y", grid="target_transform=none,log")
    asked = trained(table, "y", target_transform="log")
    assert searched.result().chosen == {"target_transform": "log"}
    assert requests.explain(searched, "assumptions") == requests.explain(asked, "assumptions")
