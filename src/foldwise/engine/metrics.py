"""The metrics. One entry gives a metric's name, help, formula and scikit-learn function.

The options import this module, so numpy is imported inside functions only.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from foldwise.engine.spec import Task

if TYPE_CHECKING:
    from foldwise.engine.predictions import Array
    from foldwise.engine.stats.scored_rows import ScoredRows


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    help: str
    compute: Callable[[ScoredRows], float]
    """Returns NaN where the metric is undefined."""
    function: str
    """The function in `sklearn.metrics` that an exported script calls."""
    form: Literal["values", "rows", "classes", "per-class", "negatives", "ranks", "probabilities"]
    """What that function scores: numeric values, whole rows of labels, one column of classes, the
    positive class or a macro average, the same for the negative class, the order of the
    probabilities, or the probabilities themselves."""
    higher_is_better: bool = True
    lowest: float = 0
    needs_every_fold: bool = False
    """Whether a poor model can make it undefined, so that skipping such folds would hide that."""
    needs_quantile: bool = False
    """Whether only a model that predicts a quantile has it."""

    @property
    def regression(self) -> bool:
        return self.form == "values"

    @property
    def ranks_rows(self) -> bool:
        """Whether it compares rows with each other, and so cannot be pooled over fold models."""
        return self.form == "ranks"

    def loss(self, score: float) -> float:
        """Return the score, signed so that lower is better."""
        return -score if self.higher_is_better else score


def _accuracy(scored: ScoredRows) -> float:
    return scored.mean((scored.errors == 0).reshape(len(scored.rows), -1).all(axis=1))


def _balanced_accuracy(scored: ScoredRows) -> float:
    hits, actual, _ = scored.counts
    if scored.multilabel:
        return (scored.ratio(hits, actual) + _specificity(scored)) / 2
    return float((hits / actual)[actual > 0].mean())


def _specificity(scored: ScoredRows) -> float:
    hits, actual, predicted = scored.counts
    negatives = scored.weight.sum() - actual
    return scored.ratio(negatives - (predicted - hits), negatives)


def _mcc(scored: ScoredRows) -> float:
    import numpy as np

    (hits, actual, predicted), total = scored.counts, scored.weight.sum()
    if scored.multilabel:
        spread = np.sqrt(actual * predicted * (total - actual) * (total - predicted))
        each = (total * hits - actual * predicted) / spread
        return float(np.nan_to_num(each).mean()) if np.isfinite(each).any() else math.nan
    if np.count_nonzero(actual) < 2 or np.count_nonzero(predicted) < 2:
        return math.nan
    spread = np.sqrt((total**2 - predicted @ predicted) * (total**2 - actual @ actual))
    return float((total * hits.sum() - actual @ predicted) / spread)


def _roc_auc(scored: ScoredRows) -> float:
    import numpy as np

    return scored.area(lambda tp, fp: np.trapezoid(tp, fp) / (tp[-1] * fp[-1]))


def _log_loss(scored: ScoredRows) -> float:
    import numpy as np

    if scored.rows.probability is None:
        return math.nan
    truth, tiny = scored.rows.probability_of_truth(), sys.float_info.epsilon
    return scored.mean(-np.log(truth.clip(tiny, 1 - tiny)).mean(axis=1))


def _brier(scored: ScoredRows) -> float:
    import numpy as np

    if (probability := scored.rows.probability) is None:
        return math.nan
    missed = 1 - scored.rows.probability_of_truth()
    if scored.multilabel or probability.shape[1] == 2:
        return scored.mean((missed**2).mean(axis=1))
    others = np.square(probability).sum(axis=1) - (1 - missed[:, 0]) ** 2
    return scored.mean(missed[:, 0] ** 2 + others)


def _rmsle(scored: ScoredRows) -> float:
    import numpy as np

    actual, predicted = scored.rows.actual, scored.rows.predicted
    if actual.min() < 0:
        return math.nan
    return math.sqrt(scored.mean((np.log1p(actual) - np.log1p(predicted.clip(min=0))) ** 2))


def _mape(scored: ScoredRows) -> float:
    actual = scored.rows.actual
    return scored.mean(abs(scored.errors / actual)) if actual.all() else math.nan


def _mse(scored: ScoredRows) -> float:
    return scored.mean(scored.errors**2)


def _r2(scored: ScoredRows) -> float:
    actual = scored.rows.actual
    variance = scored.mean((actual - scored.mean(actual)) ** 2)
    return 1 - _mse(scored) / variance if actual.max() > actual.min() and variance else math.nan


def _pinball(scored: ScoredRows, errors: Array) -> float:
    if scored.quantile is None:
        return math.nan
    return scored.mean(errors * (scored.quantile - (errors < 0)))


def _d2_pinball(scored: ScoredRows) -> float:
    import numpy as np

    if scored.quantile is None:
        return math.nan
    actual = scored.rows.actual
    best = np.quantile(actual, scored.quantile, weights=scored.rows.weight, method="inverted_cdf")
    constant = _pinball(scored, actual - best)
    # Every constant between two values can be as good, and should score 0, not a rounding error.
    return round(1 - _pinball(scored, scored.errors) / constant, 12) + 0 if constant else math.nan


_ENTRIES = (
    Metric(
        "accuracy",
        "accuracy",
        "The share of rows that are predicted right. Read it beside the baseline: with one "
        "common class, always predicting that class scores high.",
        _accuracy,
        "accuracy_score",
        "rows",
    ),
    Metric(
        "balanced_accuracy",
        "balanced accuracy",
        "The recall of each class, averaged, so that a rare class counts as much as a common "
        "one. 1 is perfect; guessing gives 1 over the number of classes.",
        _balanced_accuracy,
        "balanced_accuracy_score",
        "classes",
    ),
    Metric(
        "precision",
        "precision",
        "Of the rows that are predicted positive, the share that are. Near 1 means few false "
        "alarms.",
        lambda s: s.ratio(s.counts[0], s.counts[2]),
        "precision_score",
        "per-class",
        needs_every_fold=True,
    ),
    Metric(
        "recall",
        "recall",
        "Of the positive rows, the share that are found. Near 1 means few misses.",
        lambda s: s.ratio(s.counts[0], s.counts[1]),
        "recall_score",
        "per-class",
    ),
    Metric(
        "specificity",
        "specificity",
        "Of the negative rows, the share that are predicted negative. Near 1 means few false "
        "alarms.",
        _specificity,
        "recall_score",
        "negatives",
    ),
    Metric(
        "f1",
        "F1",
        "The harmonic mean of precision and recall: near 1 only when both are.",
        lambda s: s.ratio(2 * s.counts[0], s.counts[1] + s.counts[2]),
        "f1_score",
        "per-class",
    ),
    Metric(
        "mcc",
        "MCC",
        "The correlation of predicted and actual classes: 1 is perfect and 0 is chance, "
        "however uneven the classes are.",
        _mcc,
        "matthews_corrcoef",
        "classes",
        lowest=-1,
        needs_every_fold=True,
    ),
    Metric(
        "roc_auc",
        "ROC AUC",
        "The chance that a positive row gets a higher probability than a negative one. 0.5 is "
        "guessing and 1 is perfect, whatever the threshold.",
        _roc_auc,
        "roc_auc_score",
        "ranks",
    ),
    Metric(
        "average_precision",
        "average precision",
        "Precision, averaged over all levels of recall. Guessing scores the share of positive "
        "rows and 1 is perfect. It suits rare positives.",
        lambda s: s.area(lambda tp, fp: (tp[1:] - tp[:-1]) @ (tp[1:] / (tp + fp)[1:]) / tp[-1]),
        "average_precision_score",
        "ranks",
    ),
    Metric(
        "log_loss",
        "log loss",
        "The mean negative log of the probability given to the actual class. Lower is better, "
        "0 is perfect, and a confident mistake costs most.",
        _log_loss,
        "log_loss",
        "probabilities",
        higher_is_better=False,
    ),
    Metric(
        "brier",
        "Brier score",
        "The mean squared error of the probabilities. Lower is better, and 0 is perfect.",
        _brier,
        "brier_score_loss",
        "probabilities",
        higher_is_better=False,
    ),
    Metric(
        "mse",
        "MSE",
        "The mean squared error. Lower is better; large errors weigh most.",
        _mse,
        "mean_squared_error",
        "values",
        higher_is_better=False,
    ),
    Metric(
        "rmse",
        "RMSE",
        "The root of the mean squared error, in the target's own units. Lower is better; the "
        "baseline's is about the target's standard deviation.",
        lambda s: math.sqrt(_mse(s)),
        "root_mean_squared_error",
        "values",
        higher_is_better=False,
    ),
    Metric(
        "mae",
        "MAE",
        "The mean size of an error, in the target's own units. Lower is better.",
        lambda s: s.mean(abs(s.errors)),
        "mean_absolute_error",
        "values",
        higher_is_better=False,
    ),
    Metric(
        "r2",
        "R²",
        "The share of the target's variance that is explained. 1 is perfect, 0 is as good as "
        "the mean, and below 0 is worse.",
        _r2,
        "r2_score",
        "values",
        lowest=-math.inf,
    ),
    Metric(
        "rmsle",
        "RMSLE",
        "The RMSE of log(1 + value), so that 0.1 is an error of about 10%. Lower is better. The "
        "target must not be negative, and a negative prediction counts as 0.",
        _rmsle,
        "root_mean_squared_log_error",
        "values",
        higher_is_better=False,
        needs_every_fold=True,
    ),
    Metric(
        "mape",
        "MAPE",
        "The mean size of an error as a share of the actual value, so that 0.1 is 10%. Lower is "
        "better. The target must not be 0.",
        _mape,
        "mean_absolute_percentage_error",
        "values",
        higher_is_better=False,
        needs_every_fold=True,
    ),
    Metric(
        "pinball",
        "pinball loss",
        "The mean error of a predicted quantile. At 0.9, predicting too low costs 0.9 for each "
        "unit, and too high 0.1. Lower is better. It ranks a model whose quantile is set.",
        lambda s: _pinball(s, s.errors),
        "mean_pinball_loss",
        "values",
        higher_is_better=False,
        needs_quantile=True,
    ),
    Metric(
        "d2_pinball",
        "D²",
        "R² for a predicted quantile: the share of the pinball loss that the model removes. 1 is "
        "perfect, and 0 is as good as the target's own quantile.",
        _d2_pinball,
        "d2_pinball_score",
        "values",
        lowest=-math.inf,
        needs_quantile=True,
    ),
    Metric(
        "adjusted_r2",
        "adjusted R²",
        "R² on the fitted rows, less what that many features would explain by chance.",
        lambda s: math.nan,  # it needs the fitted model, so training computes it
        "",
        "values",
        lowest=-math.inf,
    ),
)
METRICS: dict[str, Metric] = {metric.name: metric for metric in _ENTRIES}
RANKING = tuple(name for name in METRICS if name != "adjusted_r2")
"""The metrics that held-out rows have, and that can therefore rank candidates."""

DEFAULT_METRIC = {
    Task.BINARY: "roc_auc",
    Task.MULTICLASS: "f1",
    Task.MULTILABEL: "f1",
    Task.REGRESSION: "rmse",
}


def default_metric(task: Task, quantile: float | None = None) -> str:
    return DEFAULT_METRIC[task] if quantile is None else "pinball"


def metrics_for(task: Task, quantile: float | None = None) -> tuple[str, ...]:
    """Return the names of the held-out metrics of a task, and of any quantile that is predicted.

    >>> metrics_for(Task.REGRESSION)
    ('mse', 'rmse', 'mae', 'r2', 'rmsle', 'mape')
    """
    suited = (name for name in RANKING if METRICS[name].regression == (task is Task.REGRESSION))
    return tuple(name for name in suited if quantile or not METRICS[name].needs_quantile)
