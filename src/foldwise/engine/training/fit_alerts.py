"""Turns fit failures and library warnings into plain alerts."""

import re
from collections.abc import Iterator, Sequence

from foldwise.engine.alert import Alert
from foldwise.engine.metrics import METRICS
from foldwise.engine.notices import CONVERGENCE, FAILED_CANDIDATES, FOLDS_CHANGED, LIBRARY_WARNING
from foldwise.engine.option_types import write_value
from foldwise.engine.result import Scores, Trial

_NOT_CONVERGED = (
    "The optimiser stopped before it had converged, so the fit may fall short. "
    "Raise max_iter, scale the features, or use a stronger penalty."
)
_UNSTABLE = "Some features are nearly copies of others, so the coefficients are unstable."
_PLAIN_WORDS = {
    "ConvergenceWarning": (CONVERGENCE, _NOT_CONVERGED),
    "LinAlgWarning": (LIBRARY_WARNING, _UNSTABLE),
    "is greater than n_features": (
        LIBRARY_WARNING,
        "There are fewer features than were to be selected, so all are kept.",
    ),
    "present in all training examples": (
        LIBRARY_WARNING,
        "A label has one value in all of a fold's training rows, so that fold always predicts it.",
    ),
    "With alpha=0": (LIBRARY_WARNING, "alpha=0 is no penalty, which the model linear fits better."),
}
_EXPECTED = (
    "DeprecationWarning",
    "FutureWarning",
    "ResourceWarning",
    "unknown categories",
    "are constant",
    "encountered in log",
    "encountered in sqrt",
    "encountered in divide",
    "valid feature names",
    "least populated class",
    "number of unique classes is greater",
)
"""Warnings that are harmless, have their own alert, or are not the user's concern."""
_PLAIN_CAUSES = {
    r"n_components=(\d+) must be .*n_features\)=(\d+)": (
        r"--pca \1 is too many components for \2 prepared columns or rows"
    ),
    r"n_neighbors = (\d+), n_samples_fit = (\d+)": r"n_neighbors=\1 is more than its \2 rows",
    r"Solver (\S+) supports only 'l2'": r"solver=\1 takes no l1 penalty, as saga does",
    r"'liblinear' solver does not support multiclass": (
        "solver=liblinear needs two classes, or multi_class=ovr"
    ),
    r"validation set is too small|The test_size = \d+ should|resulting train set will be empty"
    r"|least populated class.* only 1 member": "too few rows to hold some back for early_stopping",
}


def plain_cause(message: str) -> str:
    """Return a plain version of a library's error message, if it is a known one."""
    for pattern, words in _PLAIN_CAUSES.items():
        if found := re.search(pattern, message):
            return found.expand(words)
    return message


def undefined_fold_alerts(metric: str, scores: Scores) -> Iterator[Alert]:
    """Yield an alert if the ranking metric is the mean of only some of the folds."""
    known = sum(fold[metric] is not None for fold in scores.folds)
    if scores.metrics[metric] is not None and known < len(scores.folds):
        yield FOLDS_CHANGED.alert(
            f"{METRICS[metric].label} is the mean of {known} of the {len(scores.folds)} folds: "
            "the others score rows with only one value of the target."
        )


def warning_alerts(warnings: Sequence[str]) -> Iterator[Alert]:
    """Yield one alert for each kind of warning."""
    found = {}
    for text in warnings:
        if not any(sign in text for sign in _EXPECTED):
            category, _, message = text.partition(": ")
            sign = next((sign for sign in _PLAIN_WORDS if sign in text), category)
            found[sign] = _PLAIN_WORDS.get(sign, (LIBRARY_WARNING, f"A fit warned: {message}"))
    for notice, message in found.values():
        yield notice.alert(message)


def failure_alerts(trials: Sequence[Trial]) -> Iterator[Alert]:
    """Yield an alert if some candidates failed."""
    if failed := [trial for trial in trials if trial.error]:
        named = ", ".join(f"{name}={write_value(v)}" for name, v in failed[0].params.items())
        message = (
            f"{len(failed)} of {len(trials)} candidates gave no score and are not ranked. "
            f"The first, {named}, failed on {failed[0].error}"
        )
        yield FAILED_CANDIDATES.alert(message)
