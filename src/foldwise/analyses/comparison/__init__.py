"""Many models ranked on the same folds."""

from collections.abc import Callable
from typing import TypeAlias

from foldwise.runs.store.comparisons import Comparison
from foldwise.runs.store.locks import Lock
from foldwise.runs.store.run import StoredRun

Held: TypeAlias = dict[StoredRun, Lock]
"""Queued runs with their locks, in the order of fitting."""
Watcher: TypeAlias = Callable[[Comparison], None]
"""Called at the start, and whenever a run makes progress."""
