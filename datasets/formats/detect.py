"""Telling a file's format from its content, since names mislead and a pipe has none."""

import re
from collections.abc import Callable
from dataclasses import replace
from pkgutil import resolve_name

from foldwise.datasets.formats.delimited.reader import read_delimited
from foldwise.datasets.formats.foreign import check_signature, check_text
from foldwise.datasets.formats.text import find_encoding, open_text
from foldwise.datasets.raw import RawTable, ReadRequest
from foldwise.errors import InputError


def _reader(name: str, *first: str) -> Callable[..., RawTable]:
    """Return a reader that is imported only for a file of its format."""
    return lambda *others: resolve_name(f"{__package__}.{name}")(*first, *others)


_LABEL = r"[-+]?\d[-+\d.,e]*+"
_PAIR = r"[ \t]+(\d+|qid):[-+.\d][-+\d.e]*+"
_NOT_ALL_CLOCKS = r"(?=(?s:.*?)[ \t](?!\d\d?:[0-5]\d\s)\d+:)"
_REST = r"[ \t]*(#.*)?(\n|\Z)"
_MARKUP = r"\s*(?=<)(?![^\n]*(</\w+>[,;|]|>[^<>\n]*[^<>\s] *\n[^<\s]))"
"""A tag starts the file, and is not just part of the first name in a header."""
_BINARY: dict[bytes, Callable[[ReadRequest], RawTable]] = {
    rb"PAR1[\x00-\x08\x15]": _reader("columnar:read_parquet"),
    rb"ARROW1\x00": _reader("columnar:read_feather"),
    rb"FEA1\x00": _reader("columnar:read_old_feather"),
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": _reader("workbook:read_workbook"),
    rb"SQLite format 3\x00": _reader("sqlite:read_sqlite"),
    rb"(?s).{8}DUCK..\x00\x00": _reader("duck:read_duckdb"),
    rb"<stata_dta>|[\x68\x69\x6c\x6e-\x73][\x01\x02]\x01\x00": _reader(
        "statistical:read_statistical", "dta"
    ),
    rb"\$FL[23]@": _reader("statistical:read_statistical", "sav"),
    rb"\x00{12}\xc2\xea\x81\x60": _reader("statistical:read_statistical", "sas7bdat"),
    rb"HEADER RECORD\*": _reader("statistical:read_statistical", "xport"),
    rb"RD[XA][23]\r?\n|A\n[23]\n[1-3]\d{5}\n\d{4}|X\n\x00\x00\x00[\x02\x03]": _reader(
        "r_data:read_r"
    ),
}
_TEXT: dict[str, Callable[[ReadRequest, str], RawTable]] = {
    r"(\s*+%.*+)*+\s*@relation\b": _reader("arff:read_arff"),
    r"(\s*+(//|```).*+)*+\s*"
    r'(\{\s*("[^"]*"\s*:|\})|\[\s*(\{\s*["}]|\[\s*[-\d"{]|\]\s*$))': _reader("records:read_json"),
}
_UNLESS_DELIMITED: dict[str, Callable[[ReadRequest, str], RawTable]] = {
    rf"{_NOT_ALL_CLOCKS}(#.*\n|\n)*+{_LABEL}(({_PAIR})++{_REST}|{_REST}{_LABEL}({_PAIR})++{_REST})"
    rf"({_LABEL}({_PAIR})*+{_REST}){{0,3}}+({_LABEL}\s|\s*\Z)": _reader("libsvm:read_libsvm"),
    rf"(?s){_MARKUP}(<!doctype html|.*?<(html|t[dh]|cell[^<]*<data)[\s>])": _reader(
        "markup:read_page"
    ),
    rf"(?s){_MARKUP}<(\?xml|!doctype|!--|[\w:.-]+[\s>].*?(</\w|/>))": _reader("markup:read_xml"),
}


def read_file(request: ReadRequest) -> RawTable:
    """Start reading a file in whichever format it has."""
    start = request.origin.open().read(16)
    check_signature(request.origin.name, start)
    reader = next((read for mark, read in _BINARY.items() if re.match(mark, start)), None)
    raw = reader(request) if reader else _read_text(request)
    raw.layout = replace(raw.layout, compression=request.origin.compression)
    return raw


def _read_text(request: ReadRequest) -> RawTable:
    name = request.origin.name
    encoding, notes = find_encoding(request.origin, request.options.encoding)
    with open_text(request.origin, encoding) as text:
        start = text.read(2**16)
    if not start.strip():
        raise InputError(f"{name} is empty. Export or copy the table again.", "file")
    formats = _TEXT if request.options.sep else _TEXT | _UNLESS_DELIMITED
    found = (read for mark, read in formats.items() if re.match(mark, start, re.IGNORECASE))
    reader = next(found, read_delimited)
    if reader is read_delimited and not (request.options.sep or request.options.skip_rows):
        check_text(name, start)
    raw = reader(request, encoding)
    raw.notes[:0] = notes
    return raw
