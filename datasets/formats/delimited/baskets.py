"""Text with one basket a line: any number of items, in no fixed columns."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import pyarrow as pa

from foldwise.datasets.cell_type import is_number
from foldwise.datasets.formats.delimited.dialect import SEPARATORS, SPACES, Dialect
from foldwise.datasets.formats.delimited.wrapped import unwrapped
from foldwise.datasets.formats.text import open_text
from foldwise.datasets.raw import RawBatch, RawTable, ReadRequest, as_cells, batch_rows
from foldwise.datasets.source.limits import limited_lines
from foldwise.datasets.table import Layout, Note
from foldwise.text.wording import quoted

ITEMS = "items"
"""The name of the table's one column."""

Rows = Sequence[Sequence[str]]

_HEADING = re.compile(r"(?i)(item|product|basket|transaction)s?")
_TITLE_ROWS = 10
_FEW_ROWS = 20


def split_items(line: str, sep: str, quote: str = '"') -> list[str]:
    """Return the items in a line or a cell."""
    if sep == r"\s+":
        return line.split()
    cells = line.split(sep)
    if quote and quote in line and len(sep) == 1:
        line = " ".join(line.splitlines())
        cells = next(csv.reader([line], delimiter=sep, quotechar=quote, skipinitialspace=True))
    return [item for item in map(str.strip, cells) if item]


def basket_cells(lines: Iterable[str], sep: str, quote: str) -> Iterator[str]:
    """Yield a cell for each line that has items, with commas between them."""
    for line in lines:
        if not line.startswith("# ") and (items := split_items(line, sep, quote)):
            yield ", ".join(
                '"' + item.replace('"', '""') + '"' if "," in item or item[0] == '"' else item
                for item in items
            )


def have_shared_items(rows: Rows, share: float = 0.13) -> bool:
    """Return whether values move between positions and seldom repeat in a row, as items do.

    `share` of the cells must be away from their value's commonest position.
    """
    positions: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for row in rows:
        for position, cell in enumerate(row):
            positions[cell][position] += 1
    cells = sum(map(len, rows))
    moved = cells - sum(max(counts.values()) for counts in positions.values())
    repeats = sum(len(row) - len(set(row)) for row in rows)
    return moved >= share * cells > 0 and repeats <= 0.15 * sum(len(row) - 1 for row in rows if row)


def find_baskets(
    request: ReadRequest, lines: Sequence[str], head: Rows, dialect: Dialect
) -> Layout | None:
    """Return how the items are written, if the file's first lines are baskets and not a table."""
    wrapper = None
    if head[1:] and all(len(row) < 2 for row in head) and lines[0].startswith('"'):
        # Whole baskets in quotes are as a spreadsheet saves lines that it did not split.
        wrapper, lines = ";", [unwrapped(line, ";") for line in lines]
    sep = _separator(request, lines, head, dialect)
    return Layout(sep=sep, quote=dialect.quote, wrapper=wrapper) if sep else None


def _separator(
    request: ReadRequest, lines: Sequence[str], head: Rows, dialect: Dialect
) -> str | None:
    options = request.options
    if options.basket_lines is False:
        return None
    follows_baskets = list(request.known) == [ITEMS] and not any(
        cell.strip().casefold() == ITEMS for row in head[:1] for cell in row
    )
    if options.basket_lines or follows_baskets:
        return dialect.sep if options.sep else _commonest_separator(lines)
    if options.header or options.header_rows:
        return None
    if any(len(row) > 1 for row in head):
        return dialect.sep if _are_baskets(head) else None
    if options.sep:
        return None
    # No separator gave a regular table. A lone first cell that never recurs names one column.
    sep = _commonest_separator(lines)
    rows = [split_items(line, sep) for line in lines]
    is_named = not rows or {cell for row in rows[1:] for cell in row}.isdisjoint(rows[0])
    return sep if not is_named and _are_baskets(rows) else None


def _commonest_separator(lines: Sequence[str]) -> str:
    text = "".join(lines)
    if re.fullmatch(r"[\d \n]*", text):
        return SPACES
    return max(",;\t|", key=lambda sep: sum(sep in line for line in lines))


def _are_baskets(head: Rows) -> bool:
    rows = []
    for row in head:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not cells[0].startswith("# "):
            rows.append(cells)
    if len(set(map(len, rows))) < 2 or sum("" in row for row in rows) > len(rows) / 50:
        return False
    counts = Counter(cell for row in rows for cell in set(row))
    recurs = [any(counts[cell] > 1 for cell in row) for row in rows]
    lengths = Counter(len(row) for row, usual in zip(rows, recurs, strict=True) if usual)
    if len(lengths) < 2:
        return False
    [(commonest, many)] = lengths.most_common(1)
    very_ragged = len(lengths) >= 5 and many < 0.4 * lengths.total()
    # A header has names that never recur, and one for each cell of a usual row.
    first = next(at for at, row in enumerate(rows) if len(row) > 1)
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        width = commonest if at == first and not very_ragged else max(lengths)
        if not recurs[at] and len(row) >= width:
            return False
    later = [cell for row in rows for cell in row[1:]]
    if sum(map(is_number, later)) > len(later) / 10:
        # Items may be numbered, but measurements repeat, or come padded to one width.
        distinct = all(len(set(row)) == len(row) for row in rows)
        padded = len({len(row) for row in head if row}) == 1
        ragged = len(lengths) >= 3 and many < 0.6 * lengths.total()
        if padded or not (ragged and distinct and all(map(str.isdecimal, later))):
            return False
    share = 0.08 if very_ragged else 0.13 if len(lengths) > 2 or len(rows) <= _FEW_ROWS else 0.4
    return many <= 0.85 * lengths.total() and have_shared_items(rows, share)


def read_baskets(request: ReadRequest, layout: Layout, first_line: str) -> RawTable:
    """Stream the baskets as one column. `layout` says how the lines are written."""
    origin, options, sep = request.origin, request.options, layout.sep or ","
    names = split_items(first_line, sep, layout.quote)
    has_header = options.header
    if has_header is None:
        has_header = len(names) == 1 and bool(_HEADING.fullmatch(names[0]))
    layout = replace(layout, format="baskets", first_row=layout.first_row + has_header)

    def cells() -> Iterator[str]:
        with open_text(origin, layout.encoding or "utf-8") as text:
            lines: Iterator[str] = islice(limited_lines(text, origin.name), layout.first_row, None)
            if wrapper := layout.wrapper:
                lines = (unwrapped(line, wrapper) for line in lines)
            yield from basket_cells(lines, sep, layout.quote)

    def batches() -> Iterator[RawBatch]:
        last = (
            max(sum(1 for _ in cells()) - options.skip_footer, 0) if options.skip_footer else None
        )
        stream = islice(cells(), last)
        while some := list(islice(stream, batch_rows(10))):
            yield RawBatch(as_cells([pa.array(some, pa.string())]), origin.done())

    between = SEPARATORS.get(sep, quoted(sep))
    notes = [Note(f"Each line is a basket of items, separated by {between}.", "basket_lines")]
    if has_header:
        notes.append(Note("The first line is a heading, and not a basket.", "header"))
    return RawTable(
        name=origin.name,
        header=[ITEMS],
        batches=batches(),
        layout=layout,
        notes=notes,
        categorical={0},
    )
