"""One fit, with its failure, warnings and duration made part of its outcome."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from foldwise.engine.training.fit_alerts import plain_cause
from foldwise.engine.units import Candidate, Outcome


def attempt(candidate: Candidate, fit: Callable[[], Outcome]) -> Outcome:
    """Return the outcome of `fit`, or one whose error says why it failed."""
    started = time.perf_counter()
    with _recorded_warnings() as raised:
        try:
            outcome = fit()
        except Exception as error:  # noqa: BLE001 - a library may fail in any way
            outcome = Outcome(candidate=candidate, error=_cause(error))
    return replace(outcome, seconds=time.perf_counter() - started, warnings=tuple(raised))


@contextmanager
def _recorded_warnings() -> Iterator[list[str]]:
    """Yield a list that gets each distinct warning, as `Category: first line`."""
    texts: list[str] = []
    with warnings.catch_warnings(
        record=True,
    ) as raised:
        # One filter and no more: scikit-learn sets them all again for each tree of a forest.
        warnings.resetwarnings()
        warnings.simplefilter("always")
        yield texts
    lines = (f"{each.category.__name__}: {_first_line(str(each.message))}" for each in raised or ())
    texts.extend(dict.fromkeys(lines))


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "it ran out of memory"
    return plain_cause(_first_line(str(error))) or type(error).__name__


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0][:300]
