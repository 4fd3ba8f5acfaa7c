import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from foldwise.engine.predictions import Predictions
from foldwise.engine.scoring.scores import mean_score, score
from foldwise.engine.spec import Task

pytestmark = pytest.mark.filterwarnings("ignore")
SEEDS = st.integers(0, 2**32 - 1)


def rows(actual, predicted, probability=None, weight=None):
    return Predictions(
        row=np.arange(len(actual)),
        fold=np.zeros(len(actual), dtype=int),
        actual=np.asarray(actual),
        predicted=np.asarray(predicted),
        probability=probability,
        weight=weight,
    )


@given(SEEDS, st.integers(2, 5), st.booleans())
def test_class_metrics_equal_scikit_learns(seed, classes, weighted):
    random = np.random.default_rng(seed)
    actual = np.append(np.arange(classes), random.integers(classes, size=40))
    votes = random.integers(1, 5, size=(len(actual), classes))
    probability = votes / votes.sum(axis=1, keepdims=True)
    predicted = probability.argmax(axis=1)
    weight = random.uniform(0.1, 3, len(actual)) if weighted else None
    w = {"sample_weight": weight}
    positive = seed % 2 if classes == 2 else None
    scored = [positive] if classes == 2 else range(classes)
    each = {"labels": list(scored), "average": "macro", **w}

    def against_rest(metric, of):
        return np.mean([metric(actual == k, of(k), **w) for k in scored])

    task = Task.BINARY if classes == 2 else Task.MULTICLASS
    assert score(task, rows(actual, predicted, probability, weight), positive) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(actual, predicted, **w),
            "balanced_accuracy": metrics.balanced_accuracy_score(actual, predicted, **w),
            "precision": metrics.precision_score(actual, predicted, **each),
            "recall": metrics.recall_score(actual, predicted, **each),
            "specificity": np.mean(
                [metrics.recall_score(actual != k, predicted != k, **w) for k in scored]
            ),
            "f1": metrics.f1_score(actual, predicted, **each),
            "mcc": metrics.matthews_corrcoef(actual, predicted, **w),
            "roc_auc": against_rest(metrics.roc_auc_score, lambda k: probability[:, k]),
            "average_precision": against_rest(
                metrics.average_precision_score, lambda k: probability[:, k]
            ),
            "log_loss": metrics.log_loss(actual, probability, **w),
            "brier": metrics.brier_score_loss(actual, probability, **w),
        }
    )


@given(SEEDS)
def test_multilabel_metrics_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    actual, probability = random.integers(2, size=(60, 3)), random.random((60, 3))
    predicted = (probability > 0.5).astype(int)
    found = score(Task.MULTILABEL, rows(actual, predicted, probability))
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(actual, predicted))
    assert found["f1"] == pytest.approx(metrics.f1_score(actual, predicted, average="macro"))
    assert found["roc_auc"] == pytest.approx(metrics.roc_auc_score(actual, probability))
    assert found["log_loss"] == pytest.approx(metrics.log_loss(actual.ravel(), probability.ravel()))


@given(SEEDS)
def test_regression_metrics_equal_scikit_learns(seed):
    actual, predicted, weight = np.random.default_rng(seed).uniform(1, 9, (3, 20))
    names = {"mse": "mean_squared_error", "rmse": "root_mean_squared_error"}
    names |= {"mae": "mean_absolute_error", "r2": "r2_score"}
    names |= {"rmsle": "root_mean_squared_log_error", "mape": "mean_absolute_percentage_error"}
    assert score(Task.REGRESSION, rows(actual, predicted, weight=weight)) == pytest.approx(
        {
            k: getattr(metrics, name)(actual, predicted, sample_weight=weight)
            for k, name in names.items()
        }
    )


def test_worked_examples():
    assert score(Task.REGRESSION, rows([3, -0.5, 2, 7], [2.5, 0, 2, 8.5]))["mse"] == 0.6875
    cells = [120, 30, 50, 800]
    found = score(
        Task.BINARY, rows(np.repeat([1, 1, 0, 0], cells), np.repeat([1, 0, 1, 0], cells)), 1
    )
    figures = [found[name] for name in ("accuracy", "precision", "recall", "f1")]
    assert figures == pytest.approx([0.92, 0.706, 0.80, 0.75], abs=5e-4)


def test_what_cannot_be_computed_is_none_and_not_zero():
    never_positive = score(Task.BINARY, rows([0, 1], [0, 0], np.full((2, 2), 0.5)), 1)
    assert (never_positive["precision"], never_positive["mcc"]) == (None, None)
    assert never_positive["recall"] == 0
    assert score(Task.BINARY, rows([0, 0], [0, 1], np.full((2, 2), 0.5)), 1)["roc_auc"] is None
    assert score(Task.REGRESSION, rows([0.1] * 3, [1, 2, 3]))["r2"] is None


def test_folds_that_a_model_left_undefined_do_not_flatter_its_mean():
    assert mean_score("precision", [1.0, None]) is None
    assert mean_score("roc_auc", [0.8, None, 0.6]) == pytest.approx(0.7)
