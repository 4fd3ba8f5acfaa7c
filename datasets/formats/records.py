"""JSON Lines, and JSON documents that hold rows. Nested keys are joined with points."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from foldwise.datasets.cells import encodable
from foldwise.datasets.formats.json_shapes import JsonTable, find_tables, json_text
from foldwise.datasets.formats.text import open_text
from foldwise.datasets.names import fold
from foldwise.datasets.raw import RawBatch, RawTable, ReadRequest, batch_rows, rows_as_cells
from foldwise.datasets.source.limits import (
    MAX_ROW_CHARACTERS,
    check_unstreamed,
    check_width,
    limited_lines,
)
from foldwise.datasets.table import Layout, Note
from foldwise.errors import InputError, suggest
from foldwise.text.wording import listed, quoted

_PEAK_BYTES_A_BYTE = 12


class _Number(str):
    """A number as it was written, which gets its kind by the same rules as in any other file."""

    __repr__ = str.__str__


class _Fraction(_Number):
    """A number whose point, if it has one, can only be a decimal mark."""


_DECODER = json.JSONDecoder(parse_float=_Fraction, parse_int=_Number, parse_constant=_Number)

Record = dict[str, str | None]


def read_json(request: ReadRequest, encoding: str) -> RawTable:
    """Read a file with one object on each line, or else one document."""
    with open_text(request.origin, encoding) as text:
        pieces = iter(lambda: text.readline(MAX_ROW_CHARACTERS), "")
        first, second = [*islice(filter(_is_content, pieces), 2), "", ""][:2]
    if len(first) == MAX_ROW_CHARACTERS:
        second = ""  # It is the rest of the first line.
    whole = first.lstrip().startswith("{") and first.rstrip(", \t\n").endswith("}")
    if whole and (second.lstrip().startswith("{") or (not second and first.rstrip().endswith(","))):
        return _read_lines(request, encoding)
    content = _decode(json_text(whole_text(request, encoding)), request, 1)
    layout = Layout(format="json", encoding=encoding)
    return read_rows(request, layout, list(find_tables(content)), content)


def _is_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(("//", "```"))


def _read_lines(request: ReadRequest, encoding: str) -> RawTable:
    def records() -> Iterator[tuple[Record, float]]:
        with open_text(request.origin, encoding) as text:
            for number, line in enumerate(limited_lines(text, request.origin.name), start=1):
                if _is_content(line):
                    value = _decode(line.rstrip(", \t\n"), request, number)
                    yield _record(value, request, f"Line {number}"), request.origin.done()

    return _raw(request, Layout(format="jsonl", encoding=encoding), records)


def whole_text(request: ReadRequest, encoding: str) -> str:
    """Return a document that must be parsed in one piece, if there is memory for that."""
    check_unstreamed(request.origin.name, request.origin.unpacked_size(), _PEAK_BYTES_A_BYTE)
    with open_text(request.origin, encoding) as text:
        return text.read()


def read_rows(
    request: ReadRequest, layout: Layout, tables: list[JsonTable], content: Any
) -> RawTable:
    """Read one of the tables that were found in a document's `content`."""
    tables = sorted(tables, key=lambda found: -found.size)
    chosen = _chosen(tables, content, request)

    def records() -> Iterator[tuple[Record, float]]:
        for number, item in enumerate(chosen.rows, start=1):
            yield _record(item, request, f"Item {number}"), number / len(chosen.rows)

    named = [own.name for own in tables if own.path and len(own.rows) > 1] if chosen.path else []
    layout = replace(
        layout, path=chosen.path, shape=chosen.shape, sheet=chosen.name or None, sheets=tuple(named)
    )
    raw = _raw(request, layout, records)
    if chosen.path and not request.options.sheet:
        others = listed(quoted(name) for name in named if name != chosen.name)
        more = f" The file also has {others}." if set(named) - {chosen.name} else ""
        message = f"Read the rows under {quoted(chosen.name)}.{more}"
        raw.notes.append(Note(message, "sheet"))
    if chosen.shape == "features":
        message = "Each feature is a row of its properties. Of geometries, only points are read."
        raw.notes.append(Note(message))
    return raw


def _chosen(tables: list[JsonTable], content: Any, request: ReadRequest) -> JsonTable:
    """Return the rows that the user names, or the expected ones, or else the most."""
    file, wanted = request.origin.name, request.options.sheet
    if wanted and (named := {own.name: own for own in tables if own.path}):
        if wanted not in named:
            raise InputError(
                f'No rows under "{wanted}" in {file}. {suggest(wanted, list(named))}', "sheet"
            )
        return named[wanted]
    # A lone object is one row, as JSON Lines with one line is.
    lone = JsonTable((), None, [content] if isinstance(content, dict) else content)
    expected = set(map(fold, request.known))

    def shared(found: JsonTable) -> int:
        first = found.rows[0] if found.rows else None
        return len(expected.intersection(map(fold, _flat(first)))) if isinstance(first, dict) else 0

    if expected and shared(best := max([*tables, lone], key=shared)):
        return best
    if tables and len(tables[0].rows) > 1:
        return tables[0]
    if isinstance(content, dict) and any(isinstance(own, dict | list) for own in content.values()):
        if tables:
            return tables[0]
        raise InputError(
            f"{file} is a single JSON object with no rows in it. Save one object for each row, "
            'as to_json(orient="records") does in pandas.',
            "file",
        )
    return lone


def _raw(
    request: ReadRequest, layout: Layout, records: Callable[[], Iterator[tuple[Record, float]]]
) -> RawTable:
    # A key may first appear in the last record, so the names take a pass of their own.
    names: Record = {}
    fractional: set[str] = set()
    for record, _ in records():
        names |= record
        fractional.update(name for name, cell in record.items() if isinstance(cell, _Fraction))
        check_width(request.origin.name, len(names))

    def batches() -> Iterator[RawBatch]:
        stream = records()
        while some := list(islice(stream, batch_rows(len(names)))):
            rows = [[record.get(name) for name in names] for record, _ in some]
            yield RawBatch(rows_as_cells(rows, len(names)), some[-1][1])

    return RawTable(
        name=request.origin.name,
        header=list(names),
        batches=batches(),
        layout=layout,
        fractional={position for position, name in enumerate(names) if name in fractional},
    )


def _decode(text: str, request: ReadRequest, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        fault, line = error.msg, line + error.lineno - 1
    except RecursionError:
        fault = "nested too deeply"
    raise InputError(
        f"Line {line} of {request.origin.name} is not valid JSON ({fault}). A table is one object "
        "on each line, or one document that holds them.",
        "file",
    )


def _record(value: object, request: ReadRequest, where: str) -> Record:
    if not isinstance(value, dict):
        raise InputError(
            f"{where} of {request.origin.name} is not a JSON object. Write each row as an object, "
            'such as {"age": 42}.',
            "file",
        )
    return _flat(value)


def _flat(nested: dict[str, Any]) -> Record:
    record: Record = {}
    for key, value in nested.items():
        if value is None or isinstance(value, str):
            record[key] = value and encodable(value)
        elif isinstance(value, dict):
            record |= {f"{key}.{inner}": cell for inner, cell in _flat(value).items()}
        else:
            record[key] = str(value).lower() if isinstance(value, bool) else str(value)
    return record
