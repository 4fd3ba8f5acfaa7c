"""A random sample of a stream of rows, in memory that depends on the sample's size only."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

SEED = 0
_PIECE_ROWS = 1_000_000


def sample_rows(pieces: Iterable[pa.Table], size: int) -> tuple[list[pa.Table], int]:
    """Return `size` rows in their own order, always the same ones, and how many there were.

    Each row draws a number, and the rows with the lowest draws are kept.
    """
    random = np.random.RandomState(SEED)
    kept: list[pa.Table] = []
    draws = np.empty(0)
    cutoff, total = 1.0, 0

    def thin() -> None:
        nonlocal kept, draws, cutoff
        lowest = np.sort(np.argpartition(draws, size - 1)[:size])
        kept, draws = [pa.concat_tables(kept).take(lowest)], draws[lowest]
        cutoff = draws.max()

    for piece in pieces:
        own = random.random_sample(piece.num_rows)
        total += piece.num_rows
        if (candidates := own < cutoff).any():
            kept.append(piece.filter(candidates))
            draws = np.concatenate([draws, own[candidates]])
        if len(draws) > 2 * size:
            thin()
    if len(draws) > size:
        thin()
    return kept, total


def sampled_positions(total: int, size: int) -> NDArray[np.int64]:
    """Return the rows that `sample_rows` keeps. A smaller sample is part of any larger one."""
    starts = range(0, total, _PIECE_ROWS)
    pieces = (pa.table({"row": np.arange(at, min(at + _PIECE_ROWS, total))}) for at in starts)
    if not size:
        return np.zeros(0, np.int64)
    return np.concatenate([piece["row"].to_numpy() for piece in sample_rows(pieces, size)[0]])
