"""The distinct rows of a long table, so that an expression is evaluated once for each."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Codes: TypeAlias = NDArray[np.intp]
"""A number for each row, which equal rows share."""

_LONG = 50_000
_SAMPLE = 25_000


def distinct_values(cells: pd.Series[Any]) -> tuple[Codes, pd.Series[Any]]:
    """Return each cell's position among the distinct values, and those. One may be missing."""
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "fiM":
        # Comparing bits is quicker, and keeps -0.0 apart from 0.0.
        bits = cells.to_numpy().view(f"i{cells.dtype.itemsize}")
        codes, found = pd.factorize(bits, size_hint=min(len(bits), _SAMPLE))
        return codes, pd.Series(found.view(cells.dtype))
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    return codes, pd.Series(values)


def distinct_rows(frame: pd.DataFrame, names: Sequence[str]) -> tuple[Codes, pd.DataFrame] | None:
    """Return the same for the rows of some columns, if the rows are many and mostly repeats."""
    if len(frame) < _LONG:
        return None
    step = len(frame) // _SAMPLE
    if prod(len(distinct_values(frame[name].iloc[::step])[1]) for name in names) > _SAMPLE / 2:
        return None
    codes, levels = zip(*(distinct_values(frame[name]) for name in names), strict=True)
    if len(names) == 1:
        return codes[0], levels[0].to_frame(names[0])
    sizes = [len(values) for values in levels]
    if prod(sizes) > len(frame):
        return None
    keys = np.asarray(np.ravel_multi_index(codes, sizes))
    together, found = pd.factorize(keys, size_hint=_SAMPLE)
    columns = zip(names, levels, np.unravel_index(found, sizes), strict=True)
    return together, pd.DataFrame({name: values.array.take(at) for name, values, at in columns})


def by_row(values: pd.Series[Any], codes: Codes | None, index: pd.Index[Any]) -> pd.Series[Any]:
    """Return each row's value, given those of the distinct rows, or with no `codes`, of all."""
    if codes is None:
        return values.set_axis(index)
    return pd.Series(values.array.take(codes), index, copy=False)
