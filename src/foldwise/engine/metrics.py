"""The metrics, by name. `scoring` computes them."""

from dataclasses import dataclass

from foldwise.engine.spec import Task


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    help: str
    regression: bool = False
    higher_is_better: bool = True

    def loss(self, score: float) -> float:
        """Return the score turned so that lower is better."""
        return -score if self.higher_is_better else score


def _error(name: str, label: str, help: str) -> Metric:
    return Metric(name, label, help, regression=True, higher_is_better=False)


METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        Metric(
            "accuracy",
            "accuracy",
            "The share of rows that are predicted right. Read it beside the baseline: with one "
            "common class, always naming that class scores high.",
        ),
        Metric(
            "balanced_accuracy",
            "balanced accuracy",
            "The share found of each class, averaged, so that a rare class counts as much as a "
            "common one. 1 is perfect; guessing gives 1 over the number of classes.",
        ),
        Metric(
            "precision",
            "precision",
            "Of the rows that are called positive, the share that are. Near 1 means few false "
            "alarms.",
        ),
        Metric(
            "recall",
            "recall",
            "Of the positive rows, the share that are found. Near 1 means few misses.",
        ),
        Metric(
            "specificity",
            "specificity",
            "Of the negative rows, the share that are called negative. Near 1 means few false "
            "alarms.",
        ),
        Metric(
            "f1",
            "F1",
            "The harmonic mean of precision and recall: near 1 only when both are.",
        ),
        Metric(
            "mcc",
            "MCC",
            "The correlation of predicted and actual classes: 1 is perfect and 0 is chance, "
            "however uneven the classes are.",
        ),
        Metric(
            "roc_auc",
            "ROC AUC",
            "The chance that a positive row gets a higher probability than a negative one. "
            "0.5 is guessing and 1 is perfect, whatever the threshold.",
        ),
        Metric(
            "average_precision",
            "average precision",
            "Precision, averaged over all levels of recall. Guessing scores the share of "
            "positive rows and 1 is perfect. It suits rare positives.",
        ),
        Metric(
            "log_loss",
            "log loss",
            "How surprised the model is by the truth. Lower is better, 0 is perfect, and a "
            "confident mistake costs most.",
            higher_is_better=False,
        ),
        _error("mse", "MSE", "The mean squared error. Lower is better; large errors weigh most."),
        _error(
            "rmse",
            "RMSE",
            "The root of the mean squared error, in the target's own units. Lower is better; "
            "the baseline's is about the target's standard deviation.",
        ),
        _error(
            "mae",
            "MAE",
            "The mean size of an error, in the target's own units. Lower is better.",
        ),
        Metric(
            "r2",
            "R²",
            "The share of the target's variance that is explained. 1 is perfect, 0 is as good "
            "as the mean, and below 0 is worse.",
            regression=True,
        ),
        Metric(
            "adjusted_r2",
            "adjusted R²",
            "R² on the fitted rows, less what that many features would explain by chance.",
            regression=True,
        ),
    )
}

RANKING = tuple(name for name in METRICS if name != "adjusted_r2")
"""The metrics that held-out rows have, and that can therefore rank candidates."""

DEFAULT_METRIC = {
    Task.BINARY: "roc_auc",
    Task.MULTICLASS: "f1",
    Task.MULTILABEL: "f1",
    Task.REGRESSION: "rmse",
}


def metrics_for(task: Task) -> tuple[str, ...]:
    """Return the names of the held-out metrics of a task.

    >>> metrics_for(Task.REGRESSION)
    ('mse', 'rmse', 'mae', 'r2')
    """
    return tuple(name for name in RANKING if METRICS[name].regression == (task is Task.REGRESSION))
