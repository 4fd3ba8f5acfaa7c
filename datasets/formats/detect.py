"""Telling a file's format from its content, since names mislead and a pipe has none."""

import re
from collections.abc import Callable
from dataclasses import replace

from foldwise.datasets.formats.columnar import read_feather, read_old_feather, read_parquet
from foldwise.datasets.formats.delimited import read_delimited
from foldwise.datasets.formats.records import read_json_array, read_json_lines
from foldwise.datasets.formats.text import find_encoding, open_text
from foldwise.datasets.formats.weka import read_arff
from foldwise.datasets.formats.workbook import read_workbook
from foldwise.datasets.raw import Raw, Request
from foldwise.errors import InputError

_BINARY: dict[bytes, Callable[[Request], Raw]] = {
    rb"PAR1[\x00-\x08\x15]": read_parquet,
    rb"ARROW1\x00": read_feather,
    rb"FEA1\x00": read_old_feather,
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": read_workbook,
}
_TEXT: dict[str, Callable[[Request, str], Raw]] = {
    r"(\s*+%.*+)*+\s*@relation\b": read_arff,
    r'(\s*+(//|```).*+)*+\s*\{\s*("[^"]*"\s*:|\})': read_json_lines,
    r"(\s*+(//|```).*+)*+\s*\[\s*(\{|\]\s*$)": read_json_array,
}
_MARKUP = re.compile(r"\s*<(!doctype|html|\?xml)", re.IGNORECASE)


def read_file(request: Request) -> Raw:
    """Start reading a file in whichever format it has."""
    start = request.origin.open().read(16)
    reader = next((read for mark, read in _BINARY.items() if re.match(mark, start)), None)
    raw = reader(request) if reader else _read_text(request)
    raw.layout = replace(raw.layout, compression=request.origin.compression)
    return raw


def _read_text(request: Request) -> Raw:
    name = request.origin.name
    encoding, notes = find_encoding(request.origin, request.options.encoding)
    with open_text(request.origin, encoding) as text:
        start = text.read(2**16)
    if not start.strip():
        raise InputError(f"{name} is empty. Export or copy the table again.", "file")
    if _MARKUP.match(start):
        raise InputError(
            f"{name} is a web page or XML, not a table. Download the raw file, or save it as CSV.",
            "file",
        )
    found = (read for mark, read in _TEXT.items() if re.match(mark, start, re.IGNORECASE))
    raw = next(found, read_delimited)(request, encoding)
    raw.notes[:0] = notes
    return raw
