"""Codes that a file gives labels to, such as 1 for "male" and 2 for "female"."""

from collections.abc import Mapping
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.kinds.rules import ColumnNote, ColumnRules
from foldwise.datasets.reading import Kind

_LABELLED_SHARE = 0.95
_LABELLED = ColumnNote("Codes are read as their value labels", "kind")
_UNLABELLED = ColumnNote("Only some values have labels, so all are read as stored", "kind")


def with_labels(
    cells: pa.ChunkedArray, rules: ColumnRules, labels: Mapping[str, str]
) -> tuple[pa.ChunkedArray, ColumnRules, list[ColumnNote]]:
    """Return the cells as labels, unless they are numbers of which only a few have one."""
    if rules.kind in (Kind.NUMERIC, Kind.DATE, Kind.EMPTY) or cells.null_count == len(cells):
        return cells, rules, []
    positions = pc.index_in(cells, pa.array(list(labels), cells.type))
    rows = (len(cells) - positions.null_count) / (len(cells) - cells.null_count)
    values = pc.count_distinct(positions).as_py() / pc.count_distinct(cells).as_py()
    is_scale = rows < _LABELLED_SHARE or values <= 0.5
    if rules.kind is None and is_scale and _are_numbers(cells):
        return cells, rules, [_UNLABELLED] if rows else []
    labelled = pc.coalesce(pc.take(pa.array(list(labels.values()), cells.type), positions), cells)
    return labelled, replace(rules, categorical=True), [] if rules.like else [_LABELLED]


def _are_numbers(cells: pa.ChunkedArray) -> bool:
    return bool(pc.all(pc.match_substring_regex(pc.unique(cells), r"^-?\d[-+.\de]*$")).as_py())
