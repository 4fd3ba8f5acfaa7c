"""JSON Lines, and a JSON array of objects. Nested keys are joined with points."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from foldwise.datasets.cells import encodable
from foldwise.datasets.formats.text import open_text
from foldwise.datasets.limits import check_unstreamed, check_width
from foldwise.datasets.raw import Batch, Raw, Request, batch_rows, rows_as_cells
from foldwise.datasets.table import Layout
from foldwise.errors import InputError

REMARKS = r"(?m)^[ \t]*(//|```).*"
"""Comments and Markdown fences, which come along when JSON is copied from a page."""

_PEAK_BYTES_A_BYTE = 12
_NESTED = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*[{\[]')


class _Number(str):
    """A number as it was written, which gets its kind by the same rules as in any other file."""

    __repr__ = str.__str__


class _Fraction(_Number):
    """A number whose point, if it has one, can only be a decimal mark."""


_DECODER = json.JSONDecoder(parse_float=_Fraction, parse_int=_Number, parse_constant=_Number)

Record = dict[str, str | None]


def read_json_lines(request: Request, encoding: str) -> Raw:
    """Stream a file with one object on each line."""

    def records() -> Iterator[tuple[Record, float]]:
        with open_text(request.origin, encoding) as text:
            for number, line in enumerate(text, start=1):
                if line.strip() and not re.match(REMARKS, line):
                    value = _decode(line.rstrip(", \t\n"), request, number)
                    yield _record(value, request, f"Line {number}"), request.origin.done()

    with open_text(request.origin, encoding) as text:
        first, rest = text.readline(), text.read(100)
    if not rest.strip() and _NESTED.match(first):
        raise InputError(
            f"{request.origin.name} is a single JSON object, not rows. Save one object for each "
            'row, as to_json(orient="records") does in pandas.',
            "file",
        )
    return _raw(request, Layout(format="jsonl", encoding=encoding), records)


def read_json_array(request: Request, encoding: str) -> Raw:
    """Read a file that is one array of objects."""
    check_unstreamed(request.origin.name, request.origin.unpacked_size(), _PEAK_BYTES_A_BYTE)
    with open_text(request.origin, encoding) as text:
        items = _decode(re.sub(REMARKS, "", text.read()), request, 1)

    def records() -> Iterator[tuple[Record, float]]:
        for number, item in enumerate(items, start=1):
            yield _record(item, request, f"Item {number}"), number / len(items)

    return _raw(request, Layout(format="json", encoding=encoding), records)


def _raw(
    request: Request, layout: Layout, records: Callable[[], Iterator[tuple[Record, float]]]
) -> Raw:
    # A key may first appear in the last record, so the names take a pass of their own.
    names: Record = {}
    fractional: set[str] = set()
    for record, _ in records():
        names |= record
        fractional.update(name for name, cell in record.items() if isinstance(cell, _Fraction))
        check_width(request.origin.name, len(names))

    def batches() -> Iterator[Batch]:
        stream = records()
        while some := list(islice(stream, batch_rows(len(names)))):
            rows = [[record.get(name) for name in names] for record, _ in some]
            yield Batch(rows_as_cells(rows, len(names)), some[-1][1])

    return Raw(
        name=request.origin.name,
        header=list(names),
        batches=batches(),
        layout=layout,
        fractional={position for position, name in enumerate(names) if name in fractional},
    )


def _decode(text: str, request: Request, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        fault, line = error.msg, line + error.lineno - 1
    except RecursionError:
        fault = "nested too deeply"
    raise InputError(
        f"Line {line} of {request.origin.name} is not valid JSON ({fault}). A table is one object "
        "on each line, or one array of objects.",
        "file",
    )


def _record(value: object, request: Request, where: str) -> Record:
    if not isinstance(value, dict):
        raise InputError(
            f"{where} of {request.origin.name} is no JSON object. Write each row as an object, "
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
