"""What the workbook library does not report about an .xlsx or .ods file, read from its XML."""

import io
import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

_CELL = rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]{1,3})(\d+)")'
_FILLED = re.compile(_CELL + rb"[^>]*(?<!/)>(?!</).*?</(?:\w+:)?c>", re.DOTALL)
_FORMULA = _CELL + rb"[^>]*><(?:\w+:)?f\b[^>]*>(?:[^<]*</(?:\w+:)?f>)?(?:<(?:\w+:)?v>([^<]*))?"
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d+)"')
_QUOTED = r'"[^"]*"|\\.|_.'
_BUILT_IN_PERCENTAGES = {"9", "10"}
_SMALL_AREA = 1_000_000
_EMPTY_RUNS = (1000, 100)
"""So many empty rows or columns end a table."""
_MOST_DISTANT = 20


class Package:
    """The parts of a zipped workbook. Only an .xlsx file has sheets among them."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._sheets: dict[str, str] = {}
        self._parts: dict[str, str] = {}
        self._styles: str | None = None
        self.last_rows: dict[str, int] = {}
        """Of the sheets that have distant cells."""
        self.distant_cells: dict[str, list[str]] = {}
        if not content.startswith(b"PK"):
            return
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._parts = {part.lower().replace("\\", "/"): part for part in self._archive.namelist()}
        for _, kind, book in self._links(""):
            if kind == "officeDocument" and book.endswith(".xml"):
                links = list(self._links(book))
                parts = {key: part for key, _, part in links}
                self._styles = next((part for _, kind, part in links if kind == "styles"), None)
                for sheet in self._tree(book).iterfind(".//{*}sheet"):
                    key = next((v for k, v in sheet.items() if k.endswith("}id")), "")
                    self._sheets[sheet.get("name", "")] = parts.get(key, "")

    def percentages(self, sheet: str) -> Counter[int]:
        """Count the numbers in each column that are shown as percentages."""
        if "content.xml" in self._parts:
            return _ods_percentages(self._read("content.xml"), sheet)
        styles = self._tree(self._styles or "")
        shown = _BUILT_IN_PERCENTAGES | {
            own.get("numFmtId")
            for own in styles.iterfind("{*}numFmts/{*}numFmt")
            if "%" in re.sub(_QUOTED, "", own.get("formatCode", ""))
        }
        used = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if not (numbers := "|".join(str(n) for n, own in used if own.get("numFmtId") in shown)):
            return Counter()
        styled = rb'(?![^>]*\bt="[^n])[^>]*\bs="(?:%s)"[^>]*(?<!/)>(?!</)' % numbers.encode()
        cells = re.finditer(_CELL + styled, self._read(self._sheets.get(sheet, "")))
        return Counter(_position(cell[1]) for cell in cells)

    def uncalculated(self, sheet: str) -> list[int]:
        """Return the columns whose formulas have no saved values, or only a writer's 0."""
        xml = self._read(self._sheets.get(sheet, ""))
        if not re.search(rb"[<:]f[ >]", xml):
            return []
        saved: dict[bytes, set[bytes | None]] = {}
        for cell in re.finditer(_FORMULA, xml):
            # A formula whose result is the empty text has been calculated.
            saved.setdefault(cell[1], set()).add(b"text" if b't="str"' in cell[0] else cell[3])
        everything = set().union(*saved.values())
        unsaved = {None, b"", b"0"} if everything == {b"0"} else {None, b""}
        return [_position(letters) for letters, values in saved.items() if values <= unsaved]

    def without_distant_cells(self) -> bytes:
        """Return the file without cells far beyond a table, which would make the sheet huge."""
        trimmed = {}
        for sheet, part in self._sheets.items():
            if self._may_be_sparse(part) and (xml := self._trimmed(sheet, self._read(part))):
                trimmed[self._parts[part]] = xml
        if not trimmed:
            return self._content
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for part in self._archive.namelist():
                archive.writestr(part, trimmed.get(part) or self._archive.read(part))
        return content.getvalue()

    def _may_be_sparse(self, part: str) -> bool:
        if part not in self._parts:
            return False
        with self._archive.open(self._parts[part]) as stream:
            corner = _DIMENSION.search(stream.read(2000))
        size = self._archive.getinfo(self._parts[part]).file_size
        return not corner or (_position(corner[1]) + 1) * int(corner[2]) > max(_SMALL_AREA, size)

    def _trimmed(self, sheet: str, xml: bytes) -> bytes | None:
        found = ((int(c[2]) - 1, _position(c[1]), *c.span()) for c in _FILLED.finditer(xml))
        cells: NDArray[Any] = np.fromiter(found, np.dtype((np.int64, 4)))
        if not len(cells) or np.prod(cells[:, :2].max(axis=0) + 1) <= _SMALL_AREA:
            return None
        ends = [_end(cells[:, axis], run) for axis, run in enumerate(_EMPTY_RUNS)]
        distant = (cells[:, :2] > ends).any(axis=1)
        if not distant.any() or distant.sum() > min(_MOST_DISTANT, len(cells) / 2):
            return None
        self.last_rows[sheet] = int(cells[~distant, 0].max())
        spans = cells[distant, 2:].tolist()
        named = (re.match(_CELL, xml[start:end]) for start, end in spans)
        self.distant_cells[sheet] = [(own[1] + own[2]).decode() for own in named if own]
        cuts = [0, *(edge for span in spans for edge in span), len(xml)]
        return b"".join(xml[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))

    def _read(self, part: str) -> bytes:
        return self._archive.read(self._parts[part]) if part and part in self._parts else b""

    def _tree(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._read(part) or b"<none/>")

    def _links(self, part: str) -> Iterator[tuple[str, str, str]]:
        """Yield the key, kind and name of each part that `part` refers to."""
        folder, name = posixpath.split(part)
        for link in self._tree(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
            kind = link.get("Type", "").rpartition("/")[2]
            yield link.get("Id", ""), kind, target.lstrip("/").lower()


def _ods_percentages(xml: bytes, sheet: str) -> Counter[int]:
    counts: Counter[int] = Counter()
    if b'value-type="percentage"' not in xml:
        return counts
    name, at, rows = "", 0, 1
    for event, element in ElementTree.iterparse(io.BytesIO(xml), ("start", "end")):
        tag = element.tag.rpartition("}")[2]
        attributes = {key.rpartition("}")[2]: value for key, value in element.items()}
        if event == "end":
            element.clear()
        elif tag == "table":
            name = attributes.get("name", "")
        elif tag == "table-row":
            at, rows = 0, int(attributes.get("number-rows-repeated", 1))
        elif tag.endswith("table-cell"):
            first, at = at, at + int(attributes.get("number-columns-repeated", 1))
            if name == sheet and attributes.get("value-type") == "percentage":
                counts.update(dict.fromkeys(range(first, at), rows))
    return counts


def _position(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _end(places: NDArray[np.int64], run: int) -> int:
    """Return the last of the rows or columns that come before the first long empty run."""
    used = np.unique(places)
    return int(used[np.append(np.diff(used) > run, True).argmax()])
