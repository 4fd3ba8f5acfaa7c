"""Python values from a database or a statistics package, spelled as a CSV file would have them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.raw import RawTable, as_cells


def text_column(values: Any) -> Any:
    """Return a list of values of any types as an Arrow column of text."""
    try:
        cells = pa.array(values, from_pandas=True)
        if pa.types.is_floating(cells.type):
            whole = pc.and_(pc.equal(cells, pc.floor(cells)), pc.less(pc.abs(cells), 2**53))
            digits = pc.if_else(whole, cells, 0).cast(pa.int64()).cast(pa.string())
            return pc.if_else(whole, digits, cells.cast(pa.string()))
        if pa.types.is_integer(cells.type) or pa.types.is_string(cells.type):
            text = cells.cast(pa.string())
            return pc.if_else(pc.equal(text, ""), None, text)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        pass  # The values are of several types.
    values = (None if value != value else value for value in values)
    values = (int(v) if isinstance(v, float) and v.is_integer() else v for v in values)
    values = (value.hex() if isinstance(value, bytes) else value for value in values)
    return pa.array([None if value is None else str(value) or None for value in values], "string")


def text_cells(columns: Iterable[Sequence[Any]], raw: RawTable) -> pa.Table:
    """Return columns as a batch's cells, and tell `raw` which of them store fractions."""
    texts = []
    for position, values in enumerate(columns):
        texts.append(text_column(values))
        if position not in raw.fractional and float in set(map(type, values)):
            raw.fractional.add(position)
    return as_cells(texts)


def label_texts(labels: Mapping[Any, Any]) -> dict[str, str]:
    """Return value labels by their codes as `text_column` spells them."""
    pairs = zip(text_column(list(labels)).to_pylist(), labels.values(), strict=True)
    return {code: str(label).strip() for code, label in pairs if code and str(label).strip()}
