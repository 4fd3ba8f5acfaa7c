"""How a text file separates and quotes its fields."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from foldwise.datasets.cell_type import is_number
from foldwise.datasets.source.limits import MAX_ROW_CHARACTERS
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
_FIELD_MARK = re.compile(r"[,;|](?! [^\W\d])|\t|\d+")
_STAND_IN = "\x1f"

csv.field_size_limit(MAX_ROW_CHARACTERS)


@dataclass(frozen=True)
class Dialect:
    """A separator, which is literal text or one of the two runs of spaces, and the quoting."""

    sep: str
    quote: str = '"'
    """Empty if no cell is quoted."""
    escape: str | None = None
    spaces_before_quotes: bool = False
    quote_given: bool = False

    @property
    def spaced(self) -> bool:
        return self.sep in (SPACES, WIDE_SPACES)

    @property
    def allows_lone_quotes(self) -> bool:
        """Whether a lone quote may be text. It never is if the user named the quote character."""
        return len(self.sep) == 1 and not self.quote_given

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
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=self.spaced or self.spaces_before_quotes,
            strict=strict,
        )


def given_separator(text: str) -> str:
    """Return the separator that the user means by `text`."""
    if re.search('["\n\r]', text):
        raise InputError("A quote or a line end cannot separate fields. Try , ; | or tab.", "sep")
    return _SPELLED.get(text.lower(), text)


def given_quote(text: str, sep: str | None) -> str:
    """Return the quote that the user means by `text`, which is empty for `none`."""
    if text.lower() == "none":
        return ""
    if len(text) != 1 or text.isspace() or not text.isascii() or text in (sep or ",;|"):
        raise InputError(
            "A quote is one character, other than the separator. Try ' or \" or none.", "quote"
        )
    return text


def find_dialect(lines: Sequence[str], sep: str | None, quote: str | None = None) -> Dialect:
    """Return the dialect in which a file's first lines make the most regular table."""
    if sep is None and _ONE_COLUMN_OF_DECIMAL_COMMAS.fullmatch("".join(lines).rstrip()):
        sep = ";"
    text = "".join(line for line in lines if not line.startswith("#")) or "".join(lines)
    lines = [line for line in main_stretch(lines) if not line.startswith("```")]
    lines = [line for line in lines if not line.startswith("#")] or lines
    if sep is None:
        fits = {
            sep: _fit(lines, _quoting(text, sep, quote))
            for sep in SEPARATORS
            if re.search(sep if len(sep) > 1 else re.escape(sep), text)
        }
        # Single tabs with no space beside them are tabs, however ragged the titles and notes.
        lower = lines[len(lines) // 2 :]
        lower = [line for line in lower if re.search(r"\d", line)] or lower
        if "\t" in fits and " " not in "".join(lower) and not re.search(r"\S\t\t+\S", text):
            fits |= {SPACES: 0, WIDE_SPACES: 0}
        sep = max(fits, key=fits.__getitem__) if any(fits.values()) else ","
    return _quoting(text, sep, quote)


def main_stretch(lines: Sequence[str]) -> list[str]:
    """Return the filled lines, less any titles and notes that blank lines set apart."""
    groups = groupby(lines, lambda line: bool(line.strip()))
    stretches = [list(stretch) for filled, stretch in groups if filled]
    filled = [line for stretch in stretches for line in stretch]
    if len(stretches) == 1:
        return filled
    # Notes may have more lines than the table, but hardly more separators and numbers.
    sizes = [sum(len(_FIELD_MARK.findall(line[:500])) or 1 for line in own) for own in stretches]
    whole = sum(sizes)
    pairs = zip(stretches, sizes, strict=True)
    return next((own for own, size in pairs if 2 * size > whole and len(own) > 1), filled)


def _quoting(text: str, sep: str, quote: str | None) -> Dialect:
    if quote not in (None, '"'):
        return Dialect(sep, quote, quote_given=True)
    edge = r"\s" if sep in (SPACES, WIDE_SPACES) else re.escape(sep[0]) + r"\n"
    if '"' not in text and not quote:
        opened = len(re.findall(rf"(?<![^{edge}])'", text))
        closed = len(re.findall(rf"(?<![^{edge}])'[^'\n]*'(?![^{edge}])", text))
        if closed >= text.count("\n") / 2 and closed == opened > 0:
            return Dialect(sep, "'")
    # A path may end in a backslash, but then the field ends too.
    escaped = re.search(rf'[^\\]\\"[^"{edge}]', text)
    spaces = re.search(rf'{re.escape(sep)} +"[^{edge}]', text)
    return Dialect(sep, '"', "\\" if escaped else None, bool(spaces), bool(quote))


def _fit(lines: Sequence[str], dialect: Dialect) -> float:
    """Return from 0 to 1 how regular the rows are, and how free their cells of other separators."""
    rows = list(dialect.rows(lines))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    # Prose may split more often than the table does, but not into numbers.
    numeric = Counter(
        len(row) for row in rows if 2 * sum(map(is_number, row[:20])) >= len(row[:20])
    )
    width = max(widths, key=lambda width: (widths[width] + 9 * max(numeric[width] - 2, 0), width))
    # Titles and notes have one field whatever the separator, and so has a table of one column.
    regular = [row for row in rows if len(row) == width]
    cells = [cell.strip() for row in regular[:30] for cell in row[:100]]
    numbers = sum(map(is_number, cells))
    few = len(rows) > 4 * len(regular) and (width < 3 or 3 * numbers < len(cells))
    if len(rows[0]) == 1 and (len(regular) < 2 or few):
        return 0
    if dialect.spaced:
        # R leaves the row names out of the header, and quotes every word.
        has_header = width - len(rows[0]) in (0, 1) and len(regular) >= 0.9 * (len(rows) - 1)
        has_header &= len(rows[0]) == width or (len(rows[0]) > 1 and len(regular) > 1)
        if lines[0].startswith('"') and '" "' in lines[0]:
            numbers = len(cells)
        if not numbers or not (has_header or numbers > len(cells) / 2):
            return 0
    clean = sum(
        not _LEFTOVER.search(cell) or "\n" in cell or _is_one_number(cell) for cell in cells
    )
    # Lines of prose above and below a table of numbers do not count against it.
    prose = sum(len(row) != width and not any(map(is_number, row)) for row in rows)
    counted = len(rows) - (0.9 * prose if 3 * numbers >= len(cells) and len(regular) > 4 else 0)
    fit = len(regular) / counted * (1 + clean / len(cells)) / 2
    # Words have spaces between them in any file, so spaces must fit clearly better.
    return fit * (0.9 if dialect.spaced and numbers <= len(cells) / 2 else 1)


def _is_one_number(cell: str) -> bool:
    """Return whether a cell is one number or date, whose comma separates nothing."""
    several = not cell[:1].isalpha() and re.search(r"[\d,] +\d", cell)
    return is_number(cell) and cell.count(",") < 2 and not several
