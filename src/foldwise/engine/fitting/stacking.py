"""Writes the outputs of a pipeline's branches side by side into one matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from foldwise.engine.predictions import Array


@dataclass(frozen=True, eq=False)
class OneHot:
    """One-hot columns that are not written out yet."""

    places: Array
    """For each row and category, the column that holds its 1, or -1 if none does."""
    shape: tuple[int, int]


def stacked(blocks: Sequence[Any], *, sparse: bool) -> Any:
    """Return dense, sparse and `OneHot` blocks as one matrix of floats, in CSR format if `sparse`.

    >>> stacked([np.array([[5.0], [7.0]]), OneHot(np.array([[1], [-1]]), (2, 2))], sparse=False)
    array([[5., 0., 1.],
           [7., 0., 0.]])
    """
    if not sparse:
        return _dense(blocks)
    if not any(hasattr(block, "nnz") for block in blocks):
        return _sparse(blocks)
    from scipy.sparse import hstack

    return hstack([each if hasattr(each, "nnz") else _sparse([each]) for each in blocks], "csr")


def _dense(blocks: Sequence[Any]) -> Array:
    if not any(isinstance(block, OneHot) for block in blocks):
        parts = [block.toarray() if hasattr(block, "nnz") else block for block in blocks]
        return np.asarray(parts[0], float) if len(parts) == 1 else np.hstack(parts, dtype=float)
    *starts, width = accumulate((block.shape[1] for block in blocks), initial=0)
    matrix = np.zeros((blocks[0].shape[0], width))
    cells, row_starts = matrix.reshape(-1), np.arange(len(matrix)) * width
    for start, block in zip(starts, blocks, strict=True):
        if isinstance(block, OneHot):
            for places in block.places.T:
                cells[(row_starts + (start + places))[places >= 0]] = 1
        else:
            own = np.s_[:, start : start + block.shape[1]]
            matrix[own] = block.toarray() if hasattr(block, "nnz") else block
    return matrix


def _sparse(blocks: Sequence[Any]) -> Any:
    """Give every row the same number of entries, and then drop those that are zero."""
    from scipy.sparse import csr_matrix

    entries = [block.places if isinstance(block, OneHot) else block for block in blocks]
    rows, each = len(entries[0]), sum(block.shape[1] for block in entries)
    index = np.int32 if rows * each < 2**31 else np.int64
    values, columns = np.empty((rows, each)), np.empty((rows, each), index)
    start = width = 0
    for block, given in zip(blocks, entries, strict=True):
        own = np.s_[:, start : start + given.shape[1]]
        if isinstance(block, OneHot):
            values[own], columns[own] = given >= 0, width + given.clip(0)
        else:
            values[own], columns[own] = given, width + np.arange(given.shape[1])
        start, width = start + given.shape[1], width + block.shape[1]
    ends = np.arange(rows + 1, dtype=index) * each
    # As scikit-learn returns it: CatBoost refuses a sparse array, and LightGBM warns of one.
    matrix = csr_matrix((values.ravel(), columns.ravel(), ends), (rows, width))
    matrix.eliminate_zeros()
    return matrix
