"""Spreading Arrow's work, which releases the interpreter, over a few cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_THREADS = min(os.cpu_count() or 1, 4)
_AHEAD = 16
"""Enough to keep the threads at work while the caller looks closely at the first item."""


def map_ahead(work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """Yield `work` of each item in order, taking only a few items ahead of the caller."""
    with ThreadPoolExecutor(_THREADS) as pool:
        running: deque[Future[Outcome]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > _AHEAD:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
