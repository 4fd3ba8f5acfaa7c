"""Integer codes for a split's groups and times."""

import numpy as np
import pandas as pd

from foldwise.datasets.table import Table
from foldwise.engine.predictions import Array
from foldwise.engine.result import Split
from foldwise.engine.spec import Spec
from foldwise.engine.stats.copies import Copies


def group_codes(table: Table, spec: Spec, split: Split) -> Array | None:
    """Return each row's group code, or None if rows are not grouped.

    A row with a missing group is a group of its own.
    """
    frame, named = table.frame, None
    if split.group:
        named = pd.factorize(frame[split.group], sort=True)[0]
        named = np.where(named < 0, len(frame) + np.arange(len(frame)), named)
    if not split.copies:
        return named
    copied = Copies.ignoring(table, ignored_columns(spec, split)).codes()
    return copied if named is None else pd.factorize(_linked(named, copied))[0]


def ignored_columns(spec: Spec, split: Split) -> tuple[str, ...]:
    """Return the columns in which duplicate rows may differ, including a binned target."""
    return (*split.keys, *spec.target) if spec.bin_target else split.keys


def time_codes(frame: pd.DataFrame, split: Split) -> Array | None:
    """Return the rank of each row's time, if there is one. A missing time is -1, the earliest."""
    return pd.factorize(frame[split.time], sort=True)[0] if split.time else None


def count_groups(codes: Array) -> int:
    """Return how many different codes there are."""
    return int(np.count_nonzero(np.bincount(codes)))


def _linked(first: Array, second: Array) -> Array:
    """Return codes that merge two groupings: rows linked by either one share a code."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    second = second + first.max() + 1
    links = coo_array((np.ones(len(first)), (first, second)), shape=(second.max() + 1,) * 2)
    labels: Array = connected_components(links, directed=False)[1]
    return labels[first]
