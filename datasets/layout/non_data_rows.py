"""Setting aside the rows that are not data, such as empty ones, repeated headers and totals."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.cell_type import is_rule
from foldwise.datasets.cells import Mask, mask
from foldwise.datasets.layout.footer import (
    FOOT_ROWS,
    Rows,
    find_footer,
    footer_notes,
    opening_total,
    row_texts,
)
from foldwise.datasets.layout.misfits import Misfits
from foldwise.datasets.layout.second_table import SecondTable, names_others
from foldwise.datasets.layout.subtotals import Subtotals
from foldwise.datasets.raw import RawBatch, RawTable
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.table import Note
from foldwise.text.wording import counted, listed, quoted


def data_rows(raw: RawTable, options: ReadOptions, *, new_rows: bool = False) -> Iterator[RawBatch]:
    """Yield the data of a text file or a sheet, then record the other rows in `raw`.

    With `new_rows`, which are to be predicted, any possible record is kept, even a row of empty
    cells between two others. A blank line is kept only in a table of one column.
    """
    aside: dict[str, list[int]] = defaultdict(list)
    skip_footer, subtotals = options.skip_footer, Subtotals(raw.layout.sep)
    misfits, example = Misfits(raw.header, new_rows=new_rows), ""
    notes: list[Note] = []
    named = max((n + 1 for n, cell in enumerate(raw.header) if cell), default=len(raw.header))
    start, overlong = 0, False
    second = SecondTable(raw.header)
    headers: list[int] = []
    for batch, empty, last in _ending_on_data(raw.batches, max(skip_footer or 0, FOOT_ROWS)):
        repeats, whole = _header_rows(batch.cells, raw.header), batch.cells.num_rows
        size = whole if skip_footer is not None else second.start(batch.cells, empty, repeats)
        fields = batch.field_counts()[:size]
        if size < whole:
            aside["second"] += range(start + size, start + whole)
            if not size:
                start += whole
                continue
            batch, last = RawBatch(batch.cells.slice(0, size), 1), True
            empty, repeats = empty[empty < size], repeats[repeats < size]
        found = {"empty": empty, "header": repeats}
        found["comment"] = _comments(batch.cells, np.flatnonzero(fields == 1))
        others = np.delete(np.arange(size), np.concatenate(list(found.values())))
        foreign = misfits.find(batch.cells, others, found["header"], empty)
        if not options.keep_subtotals:
            # Those above the data are for the header to decide, and those below for the footer.
            others = np.setdiff1d(others, foreign, assume_unique=True) if len(foreign) else others
            after = others[0] if len(others) and not start and options.header is not None else -1
            before = others[-1] if len(others) and last else size
            found["misfit"] = foreign[(foreign > after) & (foreign < before)]
            found["subtotal"] = subtotals.find(batch.cells, others)
            if last and not start and not len(found["subtotal"]):
                found["subtotal"] = opening_total(batch.cells, others)
        end = size
        if last:
            filled = np.delete(np.arange(size), empty)
            found["footer"] = find_footer(
                batch.cells,
                raw.header,
                options,
                filled=filled,
                short=fields < named,
                misfits=foreign,
                data=misfits.body,
                new_rows=new_rows,
            )
            for reason in found.keys() - {"footer"}:
                found[reason] = np.setdiff1d(found[reason], found["footer"])
            end = max(filled[: len(filled) - len(found["footer"])][-1:], default=-1)
            notes = footer_notes(batch.cells, found["footer"])
        if len(raw.header) == 1:
            found["empty"] = empty[empty > end]
        elif new_rows:
            found["empty"] = empty[(empty > end) | (fields[empty] <= 1)]
        keep = np.ones(size, bool)
        keep[np.concatenate(list(found.values()))] = False
        for row in sorted(row for row in raw.faults if row < start + size):
            fault = raw.faults.pop(row)
            if keep[row - start]:
                raise fault
        if not example and len(found.get("misfit", ())):
            example = quoted(next(filter(None, row_texts(batch.cells, found["misfit"][:1])[0])))
        found["short"] = np.flatnonzero(keep & (fields < named) & (fields > 0))
        for reason, rows in found.items():
            aside[reason] += (rows + start).tolist()
        if not headers:
            later = _later_header(batch.cells, raw.header, repeats, misfits.suspects, keep)
            headers = (later + start).tolist()
        start += whole
        overlong |= bool((fields > len(raw.header)).any())
        yield RawBatch(batch.cells if keep.all() else batch.cells.filter(keep), batch.done)

    dropped = {row for reason, rows in aside.items() if reason != "short" for row in rows}
    raw.layout = replace(raw.layout, dropped_rows=tuple(sorted(dropped)), overlong=overlong)
    raw.notes += [*_notes(aside, raw.layout.first_row + 1, example), *notes]
    if headers and skip_footer is None and not aside["second"]:
        below = start - headers[0] - sum(row > headers[0] for row in aside["empty"])
        message = (
            f"Row {headers[0] + raw.layout.first_row + 1:,} looks like a header. The rows below it "
            f"are read as the same table: if they are another, add --skip-footer {below}."
        )
        raw.notes.append(Note(message, "skip_footer"))


def _later_header(
    cells: pa.Table, header: Sequence[str], repeats: Rows, suspects: Rows, keep: Mask
) -> Rows:
    """Return the first row between rows of data that repeats the header, or is another."""
    if not len(repeats) and not len(suspects):
        return repeats
    data = np.flatnonzero(keep)
    for row in sorted([*repeats[:3], *suspects[:5]]):
        above, below = data[data < row][-5:], data[data > row][:5]
        if not (len(above) and len(below)):
            continue
        [own] = row_texts(cells, np.array([row]))
        if row in repeats or names_others(
            own, header, row_texts(cells, above), row_texts(cells, below)
        ):
            return np.array([row])
    return data[:0]


def _ending_on_data(
    batches: Iterator[RawBatch], least: int
) -> Iterator[tuple[RawBatch, Rows, bool]]:
    """Yield each batch, its empty rows, and whether it is the last, which is never a short one."""
    held: deque[tuple[RawBatch, Rows]] = deque()
    for batch in batches:
        held.append((batch, _empty_rows(batch.cells)))
        while sum(len(own.cells) - len(empty) for own, empty in islice(held, 1, None)) > 2 * least:
            yield *held.popleft(), False
    if len(held) > 1:
        last = _joined(*(batch for batch, _ in held))
        yield last, _empty_rows(last.cells), True
    elif held:
        yield *held[0], True


def _joined(*batches: RawBatch) -> RawBatch:
    fields = [batch.field_counts() for batch in batches]
    cells = pa.concat_tables(batch.cells for batch in batches)
    return RawBatch(cells, batches[-1].done, np.concatenate(fields))


def _empty_rows(cells: pa.Table) -> Rows:
    rows = np.arange(cells.num_rows)
    for position in range(cells.num_columns):
        column = cells.column(position).take(rows) if position else cells.column(position)
        rows = rows[np.asarray(pc.ascii_is_space(column).fill_null(True))]
        if not len(rows):
            break
    return rows


def _header_rows(cells: pa.Table, header: Sequence[str]) -> Rows:
    """Return the rows that repeat the header, as where files were joined end to end."""
    same = np.full(cells.num_rows, len(header) > 1 and any(header))
    for position, cell in enumerate(header):
        if not same.any():
            break
        if cell:
            # Each file that was joined may have brought its byte-order mark.
            name = cell.strip()
            cases = [cell, name, f" {name}", name.lower(), name.upper(), name.title()]
            spellings = pa.array([*cases, f"\ufeff{cell}", f'\ufeff"{cell}"'])
            same &= mask(pc.is_in(cells.column(position), spellings))
    return np.flatnonzero(same)


def _comments(cells: pa.Table, lone: Rows) -> Rows:
    """Return those of the rows of one field that are comments, or lines drawn across the table."""
    if not len(lone) or cells.num_columns == 1:
        return lone[:0]
    texts = [(cell or "").strip() for cell in cells.column(0).take(lone).to_pylist()]
    return lone[[cell.startswith("# ") or is_rule(cell) for cell in texts]]


def _notes(aside: dict[str, list[int]], first: int, misfit: str) -> Iterator[Note]:
    wording = {
        "empty": ("Set aside {} with nothing in ({}).", None),
        "header": ("Set aside {} repeating the header ({}).", None),
        "comment": ("Set aside {} of comments or dashes ({}).", None),
        "misfit": ("Set aside {} of titles or notes ({}), such as {}.", "keep_subtotals"),
        "subtotal": ("Set aside {} of subtotals ({}).", "keep_subtotals"),
        "second": ("Set aside {} of another table below this one ({}).", "skip_footer"),
        "short": ("Found {} with too few fields ({}). The cells at the end are missing.", "sep"),
    }
    for reason, (text, option) in wording.items():
        if rows := aside[reason]:
            where = f"row{'s' * (len(rows) > 1)} {listed((row + first for row in rows), 3)}"
            message = text.format(counted(len(rows), "row"), where, misfit)
            yield Note(message, option)
