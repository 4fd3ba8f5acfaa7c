"""Operations on Arrow columns, which are fast and release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Cells: TypeAlias = pa.Array | pa.ChunkedArray
Mask: TypeAlias = NDArray[np.bool_]

PADDING = " \t\n\r\0\xa0\u200b\u202f\u3000\ufeff"

MANY = 100_000
"""More distinct cells than this are never levels."""

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_THREADS = min(os.cpu_count() or 1, 4)
_AHEAD = 16
"""Enough items to keep the threads busy while the caller handles the first."""


def is_text(cells: Cells) -> bool:
    """Return whether the cells are strings."""
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def encodable(text: str) -> str:
    """Return text with "?" for each lone surrogate, such as half of an emoji."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def simplest(cells: Cells) -> Cells:
    """Return values of any Arrow type as text, int64, float64 or timestamps."""
    kind, types = cells.type, pa.types
    if types.is_dictionary(kind):
        coded = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
        return simplest(coded.dictionary).take(coded.indices)
    if is_text(cells) or types.is_timestamp(kind):
        return cells
    if types.is_boolean(kind):
        return pc.if_else(cells, "True", "False")
    if types.is_integer(kind) and kind != pa.uint64():
        return cells.cast(pa.int64())
    if types.is_floating(kind):
        return cells.cast(pa.float64())
    if types.is_date(kind):
        return cells.cast(pa.timestamp("us"))
    if types.is_duration(kind):
        a_second = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
        return pc.divide(cells.cast(pa.int64()).cast(pa.float64(), safe=False), a_second)
    if types.is_integer(kind) or types.is_decimal(kind) or types.is_string_view(kind):
        return cells.cast(pa.large_string())
    if types.is_binary(kind) or types.is_large_binary(kind):
        with suppress(pa.ArrowInvalid):  # Hive and older Spark store text so.
            return cells.cast(pa.large_string())
    return pa.array(map(value_text, cells), pa.large_string())


def value_text(value: pa.Scalar) -> str | None:
    """Return a value of any Arrow type as text."""
    try:
        return str(value.as_py()) if value.is_valid else None
    except OverflowError:  # It holds a time past the year 9999.
        return " ".join(pa.repeat(value, 1).to_string().split())


def as_text(cells: Cells) -> Cells:
    """Return values as text, with null for NaN."""
    if pa.types.is_floating(cells.type):
        cells = only(cells, pc.invert(pc.is_nan(cells)))
    text = cells.cast(pa.large_string())
    if pa.types.is_timestamp(cells.type):
        return pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "")
    return text


def only(cells: Cells, wanted: Cells | Mask) -> Cells:
    """Return the cells with null in place of those not wanted."""
    return pc.if_else(wanted, cells, pa.scalar(None, cells.type))


def without(cells: Cells, spellings: Collection[str]) -> Cells:
    """Return the cells with null in place of `spellings`."""
    if not spellings:
        return cells
    return only(cells, pc.invert(pc.is_in(cells, pa.array(list(spellings), cells.type))))


def matching(cells: Cells, pattern: str) -> Mask:
    """Return which cells have a match of `pattern`."""
    return mask(pc.match_substring_regex(cells, pattern))


def mask(truths: Cells) -> Mask:
    """Return Arrow booleans as NumPy's, with False for null."""
    return np.asarray(truths.fill_null(False) if truths.null_count else truths)


def is_ascii(cells: Cells) -> bool:
    """Return whether every cell is ASCII."""
    return pc.all(pc.string_is_ascii(cells)).as_py() is not False


def spread(cells: Any, most: int) -> Any:
    """Return an evenly spaced sample of about `most` cells of a column, or rows of a table."""
    if len(cells) <= most:
        return cells
    # Taking from a chunked column would first copy all of it.
    starts = range(0, len(cells), len(cells) // 20)
    pieces = [cells.slice(start, most // 20) for start in starts]
    if isinstance(cells, pa.Table):
        return pa.concat_tables(pieces)
    return pa.chunked_array(pieces).combine_chunks()


def _is_varied(cells: Cells) -> bool:
    return len(pc.unique(cells)) > len(cells) / 2


@dataclass(frozen=True, eq=False)
class Distinct:
    """A dictionary-encoded column, so that each distinct cell is examined once."""

    texts: pa.Array
    """Without padding, and null where blank or missing. Some may be equal."""
    counts: NDArray[np.int64]
    codes: NDArray[np.intp]
    """For each row, the position of its cell in `texts`."""
    padded: bool
    plain: bool

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> Self:
        text = cells if is_text(cells) else as_text(cells)
        if len(text) > 2 * MANY and _is_varied(text[:5000]) and _is_varied(text[: 2 * MANY]):
            # Finding the few repeats among keys or sentences would cost more than it saves.
            written = as_text(text).combine_chunks()
            codes, counts = np.arange(len(text)), np.ones(len(text), np.int64)
        else:
            encoded = pc.dictionary_encode(text, null_encoding="encode").chunks
            written = as_text(encoded[-1].dictionary)
            codes = np.concatenate([chunk.indices.to_numpy() for chunk in encoded], dtype=np.intp)
            counts = np.bincount(codes, minlength=len(written))
        texts = pc.utf8_trim(written, PADDING)
        if not is_ascii(texts):
            texts = pc.replace_substring(pc.utf8_normalize(texts, "NFC"), "\xa0", " ")
        padded = not texts.equals(written)
        plain = not padded or texts.equals(pc.utf8_trim_whitespace(written))
        if pc.min(pc.binary_length(texts)).as_py() == 0:
            texts = without(texts, [""])
        return cls(texts, counts, codes, padded, plain)

    @property
    def present(self) -> Mask:
        return mask(self.texts.is_valid())

    def by_row(self) -> pa.Array:
        """Return each row's text."""
        return self.texts if len(self.texts) == len(self.codes) else self.texts.take(self.codes)

    def rows(self, chosen: Mask) -> int:
        """Return how many rows hold the chosen texts."""
        return int(self.counts[chosen].sum())

    def tally(self, chosen: Mask) -> dict[str, int]:
        """Return how many rows hold each chosen text, the commonest first."""
        found: dict[str, int] = {}
        texts = self.texts.filter(chosen).to_pylist()
        for text, count in zip(texts, self.counts[chosen].tolist(), strict=True):
            found[text] = found.get(text, 0) + count
        return dict(sorted(found.items(), key=lambda item: -item[1]))

    def among(self, spellings: Collection[str]) -> Mask:
        """Return which texts are among `spellings`."""
        if not spellings:
            return np.zeros(len(self.texts), bool)
        return mask(pc.is_in(self.texts, pa.array(list(spellings), self.texts.type)))

    def lacking(self, spellings: Collection[str]) -> Self:
        """Return the column with `spellings` read as missing."""
        return replace(self, texts=without(self.texts, spellings))


def map_ahead(work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """Yield `work` of each item in order, taking only a few items ahead of the caller."""
    with ThreadPoolExecutor(_THREADS) as pool:
        running: deque[Future[Outcome]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > _AHEAD:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def first_columns(cells: pa.Table, most: int) -> pa.Table:
    """Return a table without the columns after the first `most`."""
    return cells.select(range(min(cells.num_columns, most)))
