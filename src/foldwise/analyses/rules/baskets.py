"""A table's rows as a sparse matrix of baskets by items. Scripts hold copies of these functions."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from foldwise.analyses.items.problem import spelled
from foldwise.datasets.formats.delimited.baskets import split_items
from foldwise.engine.predictions import Array


def column_items(name: str, values: Any, how: dict[str, Any]) -> tuple[Array, Array, list[str]]:
    """Return the row and the code of each item in a column, and the name of each code."""
    values = values.reset_index(drop=True).dropna()
    if "tick" in how:
        ticked = values > 0 if how["tick"] is None else values == how["tick"]
        values = pd.Series(name, index=values.index[ticked], dtype=object)
    elif "edges" in how:
        bins = [-np.inf, *how["edges"], np.inf]
        values = pd.cut(values, bins, right=False, labels=how["bands"])
    elif "split" in how:
        lists = [split_items(spelled(cell), how["split"]) for cell in values.tolist()]
        rows = np.repeat(values.index, [len(items) for items in lists])
        values = pd.Series([item for items in lists for item in items], rows, dtype=object)
    codes, distinct = pd.factorize(values)
    names = [how.get("prefix", "") + spelled(value) for value in distinct]
    return values.index.to_numpy(int), codes, names


def basket_matrix(
    data: Any, columns: dict[str, dict[str, Any]], basket: str | None
) -> tuple[Any, list[str], Array]:
    """Return which basket holds which item, the items' names, and each row's basket."""
    numbers = np.arange(len(data))
    if basket:
        numbers = pd.factorize(data[basket])[0]
        lone = np.flatnonzero(numbers < 0)
        numbers[lone] = numbers.max() + 1 + np.arange(len(lone))
    found = [column_items(name, data[name], how) for name, how in columns.items()]
    names = sorted({name for _, _, own in found for name in own})
    position = {name: at for at, name in enumerate(names)}
    baskets = np.concatenate([numbers[rows] for rows, _, _ in found])
    items = np.concatenate(
        [np.array([position[name] for name in own], int)[codes] for _, codes, own in found]
    )
    shape = (numbers.max() + 1, len(names))
    return sparse.csr_array((np.ones(len(items), bool), (baskets, items)), shape), names, numbers
