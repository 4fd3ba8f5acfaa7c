"""Failures and library warnings from fits, said once and in plain words."""

from collections.abc import Iterator, Sequence

from foldwise.engine.alert import Alert
from foldwise.engine.notices import CONVERGENCE, FAILED_CANDIDATES, LIBRARY_WARNING
from foldwise.engine.result import Trial
from foldwise.engine.shapes import write_value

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
"""What the pipeline is built to cope with, what has an alert of its own, or is not the user's."""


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
