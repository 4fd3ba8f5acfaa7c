"""A long list whose items are made only when they are shown."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar, overload

T = TypeVar("T")

MEASURED = 300
"""How many of a lazy list's first items decide the widths of its columns."""


class Lazy(Sequence[T]):
    """Items that are made on demand. `extremes` stand for the widest or largest of them."""

    def __init__(self, length: int, make: Callable[[int], T], extremes: Sequence[T] = ()) -> None:
        self._places, self._make, self.extremes = range(length), make, extremes

    def __len__(self) -> int:
        return len(self._places)

    @overload
    def __getitem__(self, at: int) -> T: ...
    @overload
    def __getitem__(self, at: slice) -> list[T]: ...
    def __getitem__(self, at: int | slice) -> T | list[T]:
        if isinstance(at, slice):
            return [*map(self._make, self._places[at])]
        return self._make(self._places[at])


def lazy(length: int, make: Callable[[int], T], extremes: Sequence[T] = ()) -> Sequence[T]:
    """Return `make` of each position: as a list if there are few, and otherwise as a `Lazy`."""
    return Lazy(length, make, extremes) if length > MEASURED else [*map(make, range(length))]


def mapped(change: Callable[[T], T], items: Sequence[T]) -> Sequence[T]:
    """Return `change` of each item. A lazy list stays lazy."""
    if isinstance(items, Lazy):
        return Lazy(len(items), lambda at: change(items[at]), [*map(change, items.extremes)])
    return [*map(change, items)]


def measured(items: Sequence[T]) -> Sequence[T]:
    """Return the items to measure: all of them, or a lazy list's first and its extremes."""
    return [*items[:MEASURED], *items.extremes] if isinstance(items, Lazy) else items
