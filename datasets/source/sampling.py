"""A random sample of a stream of rows, in memory that depends on the sample's size only."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

SEED = 0


def sample_rows(pieces: Iterable[pa.Table], size: int) -> tuple[list[pa.Table], int]:
    """Return `size` rows in their own order, always the same ones, and how many there were.

    Each row draws a number, and the rows with the lowest draws are kept.
    """
    random = np.random.RandomState(SEED)
    kept: list[pa.Table] = []
    draws = np.empty(0)
    bar, total = 1.0, 0

    def thin() -> None:
        nonlocal kept, draws, bar
        lowest = np.sort(np.argpartition(draws, size - 1)[:size])
        kept, draws = [pa.concat_tables(kept).take(lowest)], draws[lowest]
        bar = draws.max()

    for piece in pieces:
        own = random.random_sample(piece.num_rows)
        total += piece.num_rows
        if (hopeful := own < bar).any():
            kept.append(piece.filter(hopeful))
            draws = np.concatenate([draws, own[hopeful]])
        if len(draws) > 2 * size:
            thin()
    if len(draws) > size:
        thin()
    return kept, total
