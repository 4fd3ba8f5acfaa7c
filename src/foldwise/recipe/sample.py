"""One `--sample` of several stacked files, to which each gives rows in proportion to its size."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from foldwise.datasets.source.sampling import sampled_positions
from foldwise.datasets.table import Note, Table


def within_share(part: Table, earlier: Sequence[Table], size: int) -> Table:
    """Return a part with no more rows than the sample can need, so that memory stays small."""
    total = sum(map(_rows_in_file, (*earlier, part)))
    return _thinned(part, size * _rows_in_file(part) // total + 1)


def sample_of(parts: Sequence[Table], size: int) -> list[Table]:
    """Return the parts with `size` rows in all, given a sample of each that is large enough."""
    ends = [0, *accumulate(map(_rows_in_file, parts))]
    if (total := ends[-1]) <= size:
        return list(parts)
    quotas = (size * end // total - size * start // total for start, end in pairwise(ends))
    first, *rest = (
        replace(_thinned(part, quota), notes=tuple(n for n in part.notes if n.option != "sample"))
        for part, quota in zip(parts, quotas, strict=True)
    )
    note = Note(message=f"Read a random sample of {size:,} of the {total:,} rows.", option="sample")
    return [replace(first, notes=(*first.notes, note)), *rest]


def _rows_in_file(part: Table) -> int:
    return part.layout.sampled_from or len(part.frame)


def _thinned(part: Table, size: int) -> Table:
    """Return the rows that a smaller sample of the file has, which is what a script draws."""
    if size >= len(part.frame):
        return part
    total = _rows_in_file(part)
    kept = np.isin(sampled_positions(total, len(part.frame)), sampled_positions(total, size))
    frame = part.frame[kept].reset_index(drop=True)
    return replace(part, frame=frame, layout=replace(part.layout, sampled_from=total))
