"""ARFF, Weka's format, dense or sparse."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import arff
import pyarrow as pa

from foldwise.datasets.formats.text import open_text
from foldwise.datasets.raw import RawBatch, RawTable, ReadRequest, as_cells, batch_rows
from foldwise.datasets.source.limits import limited_lines
from foldwise.datasets.table import Layout, Note
from foldwise.errors import InputError
from foldwise.text.wording import quoted

_QUOTED = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*["]"""
COMMENTS = rf"({_QUOTED})|[ \t]%.*"
"""What Weka allows at the end of a line, and the parser does not. Group 1 is to stay."""
TABS = rf"(?m)({_QUOTED})|(^[ \t]*[@{{].*)|(?<=[^\s,]) *\t[ \t]*(?=[^\s,])"
"""Tabs that stand for commas. Group 1 is to stay, and in group 2 they stand for spaces."""
WEIGHT = r"(?m)^([ \t]*[^@\s].*?)[ \t]*,?[ \t]*\{[ \t]*([\d.]+(?:[eE][-+]?\d+)?)[ \t]*\}[ \t]*$"
"""The weight at the end of a row, which the parser does not take. Group 1 is to stay."""
_WEIGHT_NAME = "instance_weight"

_DATE_FIELDS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d",
    "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "m": "%M", "ss": "%S",
    "s": "%S", "SSS": "%f", "a": "%p", "EEEE": "%A", "EEE": "%a", "Z": "%z", "XXX": "%z", "X": "%z",
}  # fmt: skip
_ATTRIBUTE = re.compile(r"""\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
_FAULTS = {
    arff.BadDataFormat: "has too many or too few values",
    arff.BadNominalValue: "has a value that its @attribute line does not list",
    arff.BadNumericalValue: "has a word where a number belongs",
    arff.BadAttributeName: "repeats a name",
}


def read_arff(request: ReadRequest, encoding: str) -> RawTable:
    """Stream an ARFF file. Its nominal attributes are categories, unless they are 0 and 1."""
    weighted = _has_weights(request, encoding)
    lines = _Lines(request, encoding)
    with lines.reported():
        content = arff.load(iter(lines), return_type=arff.DENSE_GEN)
    declared = [kind for _, kind in content["attributes"]]
    types = [pa.float64() if kind == "NUMERIC" else pa.string() for kind in declared]
    names = [name for name, _ in content["attributes"]]
    data, notes = content["data"], []
    if weighted:
        data = ([*row, lines.weight] for row in data)
        types.append(pa.float64())
        notes.append(Note(f"The rows' weights are in {_WEIGHT_NAME}, which --weight can name."))

    def batches() -> Iterator[RawBatch]:
        with lines.reported():
            while rows := list(islice(data, batch_rows(len(types)))):
                columns = zip(zip(*rows, strict=True), types, strict=True)
                cells = as_cells([pa.array(values, type) for values, type in columns])
                yield RawBatch(cells, request.origin.done())

    return RawTable(
        name=request.origin.name,
        header=[*names, _WEIGHT_NAME] if weighted else names,
        batches=batches(),
        layout=Layout(format="arff", encoding=encoding, weights=len(names) if weighted else None),
        notes=notes,
        date_formats=lines.date_formats,
        categorical={
            position
            for position, kind in enumerate(declared)
            if isinstance(kind, list) and set(kind) != {"0", "1"}
        },
    )


def _has_weights(request: ReadRequest, encoding: str) -> bool:
    """Return whether any row has a weight, which must be known before the first is read."""
    with open_text(request.origin, encoding) as text:
        lines = (line for line in limited_lines(text, request.origin.name) if "}" in line)
        return any(_weighted(_plain(line) if "%" in line else line) for line in lines)


def _weighted(line: str) -> re.Match[str] | None:
    ends_in_number = re.fullmatch(r"\s*[\d.eE+-]+\s*\}\s*", line.rpartition("{")[2])
    return re.match(WEIGHT, line) if ends_in_number and line.lstrip()[0] != "%" else None


class _Lines:
    """The file's lines as the parser can take them, and the place that it has reached."""

    def __init__(self, request: ReadRequest, encoding: str) -> None:
        self._origin = request.origin
        self._encoding = encoding
        self._number = 0
        self._line = ""
        self.weight = 1.0
        """That of the row that was read last."""
        self.date_formats: dict[int, str] = {}

    def __iter__(self) -> Iterator[str]:
        position = 0
        with open_text(self._origin, self._encoding) as text:
            lines = limited_lines(text, self._origin.name)
            for self._number, self._line in enumerate(lines, start=1):
                line = _plain(self._line) if "%" in self._line or "\t" in self._line else self._line
                if found := _ATTRIBUTE.match(line):
                    if format := _date_format(found[2]):
                        self.date_formats[position] = format
                    line, position = f"@attribute {found[1]} {_parsable(found[2])}", position + 1
                elif found := _weighted(line):
                    line, self.weight = found[1], float(found[2])
                else:
                    self.weight = 1.0
                yield line

    @contextmanager
    def reported(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (arff.ArffException, ValueError) as error:
            fault = _FAULTS.get(type(error), "is not valid ARFF")
            raise InputError(
                f"Line {self._number} of {self._origin.name} {fault}: {quoted(self._line)}. "
                "Correct that line.",
                "file",
            ) from None


def _plain(line: str) -> str:
    """Return a line with no comment at its end, and with tabs only inside its values."""
    line = re.sub(COMMENTS, r"\1", line)
    return re.sub(TABS, lambda found: found[1] or (found[2] or ",").expandtabs(1), line)


def _date_format(kind: str) -> str | None:
    """Return a date attribute's Java pattern as Python writes it, if it has one that it can."""
    if not (found := re.fullmatch(r"""(?i)date\s+(["']?)(.+)\1""", kind.strip())):
        return None
    parts = []
    for part in re.finditer(r"\\?'([^'\\]*)\\?'|([A-Za-z])\2*|.", found[2]):
        if part[2] and part[0] not in _DATE_FIELDS:
            return None
        parts.append(_DATE_FIELDS[part[0]] if part[2] else part[1] or part[0])
    format = "".join(parts)
    fields = re.findall("%.?", format)
    usable = len(set(fields)) == len(fields) and set(fields) <= set(_DATE_FIELDS.values())
    return format if usable and "%y" in format.lower() else None


def _parsable(kind: str) -> str:
    """Return a type that the parser knows: it has no dates or ranges, and truncates integers."""
    if re.match("numeric|real|integer", kind, re.IGNORECASE):
        return "numeric"
    return "string" if kind.lower().startswith("date") else kind.strip()
