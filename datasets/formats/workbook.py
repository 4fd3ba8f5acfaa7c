"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from foldwise.datasets.formats.xlsx import Package
from foldwise.datasets.layout.header import HEAD_ROWS, Heading, find_heading
from foldwise.datasets.names import fold, unique_names
from foldwise.datasets.raw import RawBatch, RawTable, ReadRequest, batch_rows, rows_as_cells
from foldwise.datasets.source.limits import check_unstreamed
from foldwise.datasets.table import Layout, Note
from foldwise.errors import InputError, suggest
from foldwise.text.wording import counted, listed, quoted

_PEAK_BYTES_A_BYTE = 5
_CELL_BYTES = 16
_FRONT_MATTER = re.compile(
    r"(?i)(table of )?contents|cover|notes?\b|read ?me|about\b|info|intro|instruction|metadata"
    r"|(data )?dictionary|codebook|definitions|inhalt|sommaire"
)

_Ranges = list[tuple[tuple[int, int], tuple[int, int]]]
_Sheet = tuple[CalamineSheet, _Ranges]
"""A sheet, and the first and last corner of each merged cell in it."""


def read_workbook(request: ReadRequest) -> RawTable:
    """Read the sheet that the user names, or else the first that holds a table."""
    origin, options = request.origin, request.options
    check_unstreamed(origin.name, origin.unpacked_size(), _PEAK_BYTES_A_BYTE)
    content = origin.open().read()
    if content.startswith(b"PK"):
        size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        check_unstreamed(origin.name, size, _PEAK_BYTES_A_BYTE)
    try:
        package = Package(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(package.without_distant_cells()))
        chosen = _named(book, options.sheet, origin.name) if options.sheet else _likeliest(book)
        sheet, ranges = chosen
        check_unstreamed(origin.name, _CELL_BYTES * sheet.total_height * sheet.total_width, 1)
        values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        percentages = package.percentages(sheet.name)
    except (CalamineError, ElementTree.ParseError) as error:
        raise InputError(
            f"{origin.name} cannot be opened as a workbook ({error}). Remove any password, and "
            "save it again as .xlsx or CSV.",
            "file",
        ) from None

    head = _as_text(values[: (options.skip_rows or 0) + HEAD_ROWS])
    spanned = {
        (row, position)
        for (row, first), (_, last) in ranges
        if row < len(head)
        for position in range(first + 1, min(last + 1, len(head[0])))
    }
    heading = find_heading(head, options, request.known, spanned)
    spans = _fill_merged(values, ranges)
    width = len(values[0]) if values else 0
    notes = list(heading.notes)
    top = heading.first_row
    merged = tuple((first - top, last - top, at) for first, last, at in spans if first >= top)
    if merged:
        message = f"Each row of a merged cell gets its value ({counted(len(merged), 'such cell')})."
        notes.append(Note(message))
    others = [quoted(name) for name in book.sheet_names if name != sheet.name]
    if others and not options.sheet:
        message = f"Read the sheet {quoted(sheet.name)}. The workbook also has {listed(others)}."
        notes.insert(0, Note(message, "sheet"))
    if width == 1 and _are_unsplit([row[0] for row in head[top:]]):
        message = "Each row is one cell of separated values. Save the sheet as CSV and open that."
        notes.append(Note(message))

    if distant := package.distant_cells.get(sheet.name):
        what = counted(len(distant), "stray cell")
        notes.append(Note(f"Set aside {what} far beyond the table ({listed(distant)})."))
    names = unique_names(heading.names or [""] * width)
    if unsaved := [names[at] for at in package.uncalculated(sheet.name) if at < width]:
        message = (
            f"The formulas in {listed(unsaved)} have no saved values. Open the workbook in a "
            "spreadsheet program, and save it again."
        )
        notes.append(Note(message))

    def holding(test: Callable[[object], bool]) -> tuple[int, ...]:
        return tuple(at for at in range(width) if any(test(row[at]) for row in values))

    fractional = set(holding(lambda value: isinstance(value, float) and not value.is_integer()))
    layout = Layout(
        format="excel",
        sheet=sheet.name,
        sheets=tuple(book.sheet_names),
        last_row=package.last_rows.get(sheet.name),
        merged=merged,
        percentages=_show_percentages(values[top:], percentages),
        durations=holding(lambda value: isinstance(value, datetime.timedelta)),
    )
    return replace(read_grid(origin.name, values, heading, layout, notes), fractional=fractional)


def _named(book: CalamineWorkbook, wanted: str, file: str) -> _Sheet:
    names = book.sheet_names
    by_number = {str(number): name for number, name in enumerate(names, start=1)}
    name = (by_number | {fold(name): name for name in names}).get(fold(wanted))
    if name is None:
        raise InputError(f'Sheet "{wanted}" not found in {file}. {suggest(wanted, names)}', "sheet")
    return _load(book, name)


def _likeliest(book: CalamineWorkbook) -> _Sheet:
    """Return the first sheet of some size, or else the largest: a cover sheet is small."""
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    small = []
    for name in sorted(names or book.sheet_names, key=lambda own: bool(_FRONT_MATTER.match(own))):
        sheet, ranges = _load(book, name)
        if sheet.height >= 10 and sheet.width > 1:
            return sheet, ranges
        small.append((sheet, ranges))
    return max(small, key=lambda own: (own[0].width > 1, own[0].height * own[0].width))


def _load(book: CalamineWorkbook, name: str) -> _Sheet:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # In ODS.
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _fill_merged(values: list[list[Any]], ranges: _Ranges) -> list[tuple[int, int, int]]:
    """Repeat each cell that spans rows, and return its first row, last row and column."""
    spans = [
        (first, min(last, len(values) - 1), position)
        for (first, position), (last, _) in ranges
        if first < min(last, len(values) - 1) and position < len(values[0])
    ]
    for first, last, position in spans:
        for row in values[first + 1 : last + 1]:
            row[position] = values[first][position]
    return spans


def _show_percentages(rows: list[list[Any]], counts: Mapping[int, int]) -> tuple[int, ...]:
    """Spell 0.12 as 12% in the columns that show most numbers so, and return those columns."""
    shown = []
    for at, count in sorted(counts.items()):
        numbers = [row for row in rows if at < len(row) and type(row[at]) in (int, float)]
        if numbers and count > len(numbers) / 2:
            shown.append(at)
            for row in numbers:
                row[at] = f"{row[at] * 100:.15g}%"
    return tuple(shown)


def _are_unsplit(cells: Sequence[str]) -> bool:
    return any(all(cell.count(sep) >= 2 for cell in cells if cell) for sep in ",;\t")


def read_grid(
    name: str,
    values: Sequence[Sequence[object]],
    heading: Heading,
    layout: Layout,
    notes: list[Note],
) -> RawTable:
    """Return the rows below `heading` of a sheet or a page's table, as text."""
    width = len(values[0]) if values else 0

    def batches() -> Iterator[RawBatch]:
        step = batch_rows(width)
        for start in range(heading.first_row, len(values), step):
            rows = _as_text(values[start : start + step])
            fields = np.array([width if any(row) else 0 for row in rows])
            yield RawBatch(rows_as_cells(rows, width), (start + len(rows)) / len(values), fields)

    header, layout = heading.names or [""] * width, heading.layout(layout)
    return RawTable(name=name, header=header, batches=batches(), layout=layout, notes=notes)


def _as_text(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    """Spell each cell, since one column may hold numbers, numbers stored as text, and words."""

    def spell(value: object) -> str:
        match value:
            case bool():
                return "TRUE" if value else "FALSE"
            case float():
                return repr(value).removesuffix(".0")
            case datetime.timedelta():
                return spell(value.total_seconds())
            case CellError():
                return value.value
        return str(value)

    return [[spell(value) for value in row] for row in rows]
