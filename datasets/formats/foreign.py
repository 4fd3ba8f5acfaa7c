"""Recognising unsupported formats, so that the error can name them."""

import re

from foldwise.errors import InputError

_SIGNATURES = {
    rb"%PDF-": "a PDF document",
    rb"\{\\rtf": "an RTF document",
    rb"\x89HDF|CDF[\x01\x02]": "an HDF5 or NetCDF file",
    rb"MATLAB \d\.\d MAT": "a MATLAB file",
    rb"%%MatrixMarket": "a Matrix Market file",
    rb"ORC[\x00-\x08\x0e-\x1f]|Obj\x01": "an ORC or Avro file",
    rb"\x93NUMPY": "a NumPy array",
    rb"\x80[\x04\x05]\x95": "a Python pickle",
}
_OPENINGS = {
    r"(\s|--.*|#.*|/\*(?s:.*?)\*/;?|\\\w.*|(set|use|pragma|begin|start|select pg_)\b.*|go\n)*+"
    r"((create|drop) (table|database|schema)|insert into) ": "an SQL dump",
    r"(\s|%.*)*+\\(begin\{|documentclass)": "LaTeX",
    r"\s*\[?\s*\{\s*'[^']*'\s*:": "Python's notation, with single quotes where JSON has double",
    r"""(\s*\[\s*("[^"]*"|[-+.\de]+|null)(\s*,\s*("[^"]*"|[-+.\de]+|null|true|false))++\s*\],?)"""
    r"(\s*\[|\s*\Z)": "lists of JSON values with no names",
    r">\S.*\n[ACDEFGHIKLMNPQRSTUVWY]{30,}\n": "FASTA sequences",
    r"\s*(\. .*\s+)?\+-+\+\s+\|[^|\n]*\|\s+\|-+\|\s+\d+\. \|": "a listing that Stata printed",
    r"# A tibble: ": "a tibble that R printed",
    r"\s*(var|let|const) \w+ ?= ?[\[{]": "JavaScript",
    r"\s*(structure\(list\(|[\w.]+ <-\s)": "R code",
}
_KEY = r"\w[\w .-]*:"
_LINES = {
    rf"""---|(\s+|\s*- ){_KEY}( .*)?|{_KEY}( [^,;\t]*| ["'\[{{].*)?|\s*- [^,;\t]*|"""
    r" {2,}[a-z][^\d,;\t]*": "YAML, or other key: value lines",
    r"""\[\[?[\w. "-]+\]\]?|\s*[\w.-]+ ?= ?.*""": "TOML, INI or other key=value lines",
}
"""What nearly every line of a file looks like."""


def check_signature(name: str, start: bytes) -> None:
    """Refuse a file whose first bytes are another program's."""
    for mark, what in _SIGNATURES.items():
        if re.match(mark, start):
            raise InputError(f"{name} is {what}. Save its table as CSV, and open that.", "file")


def check_text(name: str, start: str) -> None:
    """Refuse structured text, which would be misread as a column of its lines."""
    seems = [what for mark, what in _OPENINGS.items() if re.match(mark, start, re.IGNORECASE)]
    lines = [line for line in start.splitlines() if line.strip() and line.lstrip()[0] not in "#;"]
    if len(lines) > 2 and re.search(r"[:=]|^---|^\[", lines[0]):
        for mark, what in _LINES.items():
            if sum(bool(re.fullmatch(mark, line)) for line in lines) > 0.9 * len(lines):
                seems.append(what)
    if seems:
        raise InputError(
            f"{name} seems to be {seems[0]}, which foldwise does not read. Save its table as CSV "
            "or JSON. If it is delimited text after all, name its separator with --sep.",
            "sep",
        )
