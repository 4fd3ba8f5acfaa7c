"""How a text file separates and quotes its fields."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from foldwise.datasets.glance import is_figure
from foldwise.datasets.limits import MAX_ROW_CHARACTERS
from foldwise.errors import InputError

SPACES = r"\s+"
WIDE_SPACES = r"\s{2,}"
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    ",": "commas",
    "|": "bars",
    "::": "double colons",
    SPACES: "spaces",
    WIDE_SPACES: "two or more spaces",
}
"""Those that are tried, the likelier first where several fit equally."""

_SPELLED = {
    "tab": "\t", r"\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "bar": "|",
    "space": SPACES, "spaces": SPACES, "whitespace": SPACES, " ": SPACES,
}  # fmt: skip
_LEFTOVER = re.compile(r'[\t;,|"]|::|\S  +\S')
_ONE_COLUMN_OF_DECIMAL_COMMAS = re.compile(r"[^\n,;|\t]+(\n-?\d++(,\d+)?)++")
_STAND_IN = "\x1f"

csv.field_size_limit(MAX_ROW_CHARACTERS)


@dataclass(frozen=True)
class Dialect:
    """A separator, which is literal text or one of the two runs of spaces, and the quoting."""

    sep: str
    quote: str = '"'
    escape: str | None = None
    spaces_before_quotes: bool = False

    @property
    def spaced(self) -> bool:
        return self.sep in (SPACES, WIDE_SPACES)

    def rows(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        """Return the rows in `lines`, taking no more lines than each row needs."""
        delimiter = self.sep
        if self.sep == SPACES:
            delimiter = " "
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        elif len(self.sep) > 1:
            delimiter = _STAND_IN
            sep = re.compile(r"\s{2,}|\t" if self.spaced else re.escape(self.sep))
            lines = (sep.sub(_STAND_IN, line.strip()) + "\n" for line in lines)
        return csv.reader(
            lines,
            delimiter=delimiter,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=self.spaced or self.spaces_before_quotes,
            strict=strict,
        )


def given_separator(text: str) -> str:
    """Return the separator that the user means by `text`."""
    if re.search('["\n\r]', text):
        raise InputError("A quote or a line end cannot separate fields. Try , ; | or tab.", "sep")
    return _SPELLED.get(text.lower(), text)


def find_dialect(lines: Sequence[str], sep: str | None) -> Dialect:
    """Return the dialect in which a file's first lines make the most regular table."""
    if sep is None and _ONE_COLUMN_OF_DECIMAL_COMMAS.fullmatch("".join(lines).rstrip()):
        sep = ";"
    text = "".join(line for line in lines if not line.startswith("#")) or "".join(lines)
    lines = [line for line in main_stretch(lines) if not line.startswith("```")]
    lines = [line for line in lines if not line.startswith("#")] or lines
    if sep is None:
        fits = {
            sep: _fit(lines, _quoting(text, sep))
            for sep in SEPARATORS
            if re.search(sep if len(sep) > 1 else re.escape(sep), text)
        }
        sep = max(fits, key=fits.__getitem__) if any(fits.values()) else ","
    return _quoting(text, sep)


def main_stretch(lines: Sequence[str]) -> list[str]:
    """Return the filled lines, less any titles and notes that blank lines set apart."""
    groups = groupby(lines, lambda line: bool(line.strip()))
    stretches = [list(stretch) for filled, stretch in groups if filled]
    filled = [line for stretch in stretches for line in stretch]
    return next((stretch for stretch in stretches if 2 * len(stretch) > len(filled)), filled)


def _quoting(text: str, sep: str) -> Dialect:
    edge = r"\s" if sep in (SPACES, WIDE_SPACES) else re.escape(sep[0]) + r"\n"
    if '"' not in text:
        opened = len(re.findall(rf"(?<![^{edge}])'", text))
        closed = len(re.findall(rf"(?<![^{edge}])'[^'\n]*'(?![^{edge}])", text))
        if closed >= text.count("\n") / 2 and closed == opened > 0:
            return Dialect(sep, "'")
    # A path may end in a backslash, but then the field ends too.
    escaped = re.search(rf'[^\\]\\"[^"{edge}]', text)
    spaces = re.search(rf'{re.escape(sep)} +"[^{edge}]', text)
    return Dialect(sep, escape="\\" if escaped else None, spaces_before_quotes=bool(spaces))


def _fit(lines: Sequence[str], dialect: Dialect) -> float:
    """Return from 0 to 1 how regular the rows are, and how free their cells of other separators."""
    rows = list(dialect.rows(lines))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width = max(widths, key=lambda width: (widths[width], width))
    # Titles and notes have one field whatever the separator, and so has a table of one column.
    if len(rows[0]) == 1 and (widths[width] < 2 or len(rows) > 4 * widths[width]):
        return 0
    regular = [row for row in rows if len(row) == width]
    cells = [cell.strip() for row in regular[:30] for cell in row[:100]]
    figures = sum(map(is_figure, cells))
    if dialect.spaced:
        has_header = len(rows[0]) == width and len(regular) >= 0.9 * len(rows)
        if not figures or not (has_header or figures > len(cells) / 2):
            return 0
    clean = sum(not _LEFTOVER.search(cell) or _is_one_figure(cell) for cell in cells)
    fit = len(regular) / len(rows) * (1 + clean / len(cells)) / 2
    # Words have spaces between them in any file, so spaces must fit clearly better.
    return fit * (0.9 if dialect.spaced and figures <= len(cells) / 2 else 1)


def _is_one_figure(cell: str) -> bool:
    """Return whether a cell is one number or date, whose comma separates nothing."""
    several = not cell[:1].isalpha() and re.search(r"[\d,] +\d", cell)
    return is_figure(cell) and cell.count(",") < 2 and not several
