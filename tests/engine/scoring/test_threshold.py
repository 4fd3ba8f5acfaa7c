from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, roc_curve
from sklearn.model_selection import RepeatedKFold

import foldwise
from foldwise.engine.predictions import Predictions
from foldwise.engine.scoring.threshold import apply_threshold
from foldwise.engine.spec import Task
from foldwise.engine.stats.scored_rows import Sweep
from foldwise.engine.threshold_rule import parse_rule
from foldwise.errors import InputError

BINARY = SimpleNamespace(task=Task.BINARY, positive=1)
RULES = ("youden", "closest", "f1", "cost:1,5")


def predictions(seed=0, rows=120, repeats=1, weighted=False):
    random = np.random.default_rng(seed)
    actual = (random.random(rows) < 0.3).astype(int)
    weight = random.integers(1, 5, rows).astype(float)
    folds = RepeatedKFold(n_splits=4, n_repeats=repeats, random_state=seed).split(actual)
    held_out = [valid for _, valid in folds]
    row = np.concatenate(held_out)
    chance = 1 / (1 + np.exp(1 - 1.5 * actual[row] + random.normal(size=len(row))))
    return Predictions(
        row=row,
        fold=np.repeat(range(len(held_out)), list(map(len, held_out))),
        actual=actual[row],
        predicted=(chance > 0.5).astype(int),
        probability=np.column_stack([1 - chance, chance]),
        weight=weight[row] if weighted else None,
    )


def notebook_threshold(rows, rule):
    actual, chance = rows.actual, rows.probability[:, 1]
    weight = np.ones(len(rows)) if rows.weight is None else rows.weight
    fpr, tpr, cuts = roc_curve(actual, chance, sample_weight=weight, drop_intermediate=False)
    if rule == "youden":
        return cuts[np.argmax(tpr - fpr)]
    if rule == "closest":
        return cuts[np.argmin(fpr**2 + (1 - tpr) ** 2)]
    called = chance >= cuts[:, None]
    fp, fn = (called & (actual == 0)) @ weight, (~called & (actual == 1)) @ weight
    if rule == "f1":
        tp = weight @ actual - fn
        return cuts[np.argmax(2 * tp / (2 * tp + fp + fn))]
    return cuts[np.argmin(fp + 5 * fn)]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 8), st.integers(1, 4)), min_size=1))
def test_the_sweep_is_scikit_learns_roc_curve_with_ties_and_weights(cells):
    actual, eighths, weight = map(np.array, zip(*cells, (True, 4, 1), (False, 4, 1), strict=True))
    sweep = Sweep.of(actual, eighths / 8, weight)
    fpr, tpr, cuts = roc_curve(actual, eighths / 8, sample_weight=weight, drop_intermediate=False)
    assert sweep.fpr == pytest.approx(fpr)
    assert sweep.tpr == pytest.approx(tpr)
    assert sweep.threshold[1:] == pytest.approx(cuts[1:])


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("repeats", "weighted"), [(1, False), (1, True), (3, False)])
def test_each_fold_is_labelled_by_a_threshold_chosen_on_other_rows(rule, repeats, weighted):
    rows = predictions(repeats=repeats, weighted=weighted)
    labelled, final = apply_threshold(BINARY, rows, rule)
    assert final == notebook_threshold(rows, rule)
    for fold in labelled.by_fold():
        cut = notebook_threshold(rows.take(~np.isin(rows.row, fold.row)), rule)
        assert list(fold.predicted) == list(fold.probability[:, 1] >= cut)


@pytest.mark.parametrize("holdout", [False, True])
def test_a_rows_own_answer_never_changes_its_label(holdout):
    rows = predictions(rows=20)
    if holdout:
        rows = replace(rows, fold=np.zeros(len(rows), dtype=int))
    before = apply_threshold(BINARY, rows, "youden")[0].predicted
    others_changed = False
    for entry in range(len(rows)):
        flipped = replace(rows, actual=rows.actual ^ (np.arange(len(rows)) == entry))
        after = apply_threshold(BINARY, flipped, "youden")[0].predicted
        assert after[entry] == before[entry]
        others_changed |= (after != before).any()
    assert others_changed


def test_a_number_labels_the_positive_class_even_when_it_sorts_first():
    rows = predictions()
    labelled, final = apply_threshold(SimpleNamespace(task=Task.BINARY, positive=0), rows, "0.8")
    assert final == 0.8
    assert list(labelled.predicted == 0) == list(rows.probability[:, 0] >= 0.8)


def test_with_one_class_to_choose_on_the_threshold_stays_at_a_half():
    rows = predictions()
    assert apply_threshold(BINARY, rows.take(rows.actual == 0), "youden")[1] == 0.5


@pytest.mark.parametrize(
    "text", ["", "1.5", "-0.1", "nan", "best", "cost:1", "cost:0,1", "cost:a,b"]
)
def test_a_bad_rule_is_refused_with_an_example(text):
    with pytest.raises(InputError, match="cost:1,5") as refusal:
        parse_rule(text)
    assert refusal.value.option == "threshold"


def test_a_threshold_for_three_classes_is_refused():
    with pytest.raises(InputError, match="two classes"):
        apply_threshold(SimpleNamespace(task=Task.MULTICLASS), predictions(), "0.5")


@pytest.mark.parametrize("rule", [None, "cost:1,10"])
def test_an_svms_labels_agree_with_its_probabilities_and_threshold(rule):
    run = foldwise.train("breast-cancer", target="diagnosis", model="svm", threshold=rule, jobs=1)
    found, rows = run.to_dict(), run.predict("breast-cancer")
    positive = rows["prediction"] == found["positive"]
    assert list(positive) == list(rows[f"probability_{found['positive']}"] >= found["threshold"])
    assert f1_score(rows["diagnosis"] == found["positive"], positive) > 0.9


def test_the_test_set_has_no_say_in_the_threshold():
    options = {"target": "churned", "threshold": "f1", "jobs": 1}
    sealed, opened = (foldwise.train("churn", test=test, **options) for test in (False, True))
    assert sealed.to_dict()["threshold"] == opened.to_dict()["threshold"] != 0.5
