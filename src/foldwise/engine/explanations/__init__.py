"""Facts about a finished run, which the worker computes and the store keeps as JSON.

An explanation is a function under `@explanation` in any module of this package. The app imports
these modules for their value types, so they import scikit-learn, scipy, pandas and statsmodels
inside their functions only.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar, get_type_hints

import msgspec

from foldwise.engine.result import Result, RunResult
from foldwise.engine.spec import Value
from foldwise.registry import defined_in

if TYPE_CHECKING:
    from foldwise.engine.predictions import Predictions
    from foldwise.engine.problem.problem import Problem

T = TypeVar("T")

Arguments: TypeAlias = Mapping[str, Value]


@dataclass(frozen=True, kw_only=True, eq=False)
class Context:
    """The inputs of an explanation: a finished run's problem, result and predictions."""

    load_problem: Callable[[], Problem]
    result: Result
    out_of_fold: Predictions
    test: Predictions | None
    """None while the test set is sealed."""
    load_pipeline: Callable[[], Any]

    @cached_property
    def problem(self) -> Problem:
        """Loaded only if it is used, so that the overview needs no table."""
        return self.load_problem()

    @cached_property
    def pipeline(self) -> Any:
        """The final model, fitted on all training rows."""
        return self.load_pipeline()

    @property
    def held_out(self) -> Predictions:
        """The test set's predictions once it is open, and until then the out-of-fold ones."""
        return self.out_of_fold if self.test is None else self.test


@dataclass(frozen=True, kw_only=True)
class Explanation(Generic[T]):
    """A named function of a context and keyword arguments, which returns a frozen dataclass."""

    name: str
    compute: Callable[..., T]
    costly: bool
    """Whether it refits or predicts many times, so that the app waits to be asked."""
    eager: Callable[[Any], bool]
    """Whether to compute it, with no arguments, whenever a result is written."""
    follows_test: bool
    """Whether it changes when the test set opens."""

    def key(self, result: RunResult, arguments: Arguments) -> str:
        """Return a file name's stem, which changes whenever a stored value would be stale."""
        state = (dict(arguments), result.revision(with_test=self.follows_test))
        digest = hashlib.sha256(msgspec.json.encode(state, order="sorted")).hexdigest()
        return f"{self.name}-{digest[:16]}"

    def decode(self, stored: bytes) -> T:
        """Return the value that `msgspec.json.encode` made `stored` from."""
        value: type[T] = get_type_hints(self.compute)["return"]
        return msgspec.json.decode(stored, type=value)


def explanation(
    name: str,
    *,
    costly: bool = False,
    eager: Callable[[Any], bool] = lambda result: False,
    follows_test: bool = True,
) -> Callable[[Callable[..., T]], Explanation[T]]:
    """Make an explanation of a function whose return annotation names its value's type.

    JSON has no NaN or infinity, so a value holds None in their place. Where the question has no
    answer for this run, the function raises an `InputError` that says why.
    """
    return lambda compute: Explanation(
        name=name, compute=compute, costly=costly, eager=eager, follows_test=follows_test
    )


@cache
def explanations(*modules: str) -> dict[str, Explanation[Any]]:
    """Return the explanations in some modules of this package, or else in all, by name."""
    names = [f"{__name__}.{module}" for module in modules] or [__name__]
    return {found.name: found for name in names for found in defined_in(name, Explanation)}
