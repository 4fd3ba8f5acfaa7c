"""Ignoring libraries' warnings in one thread, and not in the program that calls us.

`warnings.catch_warnings` swaps a global list, so two threads can leave each other's filters in
place. This filter instead stays installed, and matches only inside `ignoring_warnings`.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_IGNORING: ContextVar[bool] = ContextVar("ignoring warnings", default=False)


class _MatchesWhileIgnoring(type):
    def __subclasscheck__(cls, subclass: type) -> bool:
        return subclass is cls or _IGNORING.get()


class InsideFoldwise(Warning, metaclass=_MatchesWhileIgnoring):
    """A category to which every warning belongs while this thread ignores them."""


@contextmanager
def ignoring_warnings() -> Iterator[None]:
    """Ignore the warnings that this thread raises.

    >>> with ignoring_warnings():
    ...     warnings.warn("unheard")
    """
    warnings.simplefilter("ignore", InsideFoldwise)
    token = _IGNORING.set(True)
    try:
        yield
    finally:
        _IGNORING.reset(token)
