"""Finding the header and the first row of data, below any titles."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from foldwise.datasets.glance import holds_figures, is_figure, is_word
from foldwise.datasets.names import fold
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.table import Note
from foldwise.datasets.wording import counted, listed, quoted

HEAD_ROWS = 200
"""How many rows, after those that the user skips, are looked at."""

_WIDEST = 300
_TITLE_ROWS = 40
_BODY_ROWS = 50
_RULE = re.compile(r"[-=:+]{3,}")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%$€£¥1]|°.?|[kmcµun]?(g|m|l|s|w|v|a|pa|hz|j|n|mol|wh)[23²³]?(/.+)?"
    r"|h|min|sec|days?|years?|yrs?|pcs|lbs?|ft|in|ppm|ppb|deg ?.?|usd|eur|gbp|units?|count",
    re.IGNORECASE,
)

Row = Sequence[str]


@dataclass(frozen=True)
class Heading:
    """Where a table starts. Rows are counted from 0."""

    header_row: int | None
    first_row: int
    notes: tuple[Note, ...]


def find_heading(head: Sequence[Row], options: ReadOptions, known: Sequence[str] = ()) -> Heading:
    """Return where the table starts in its first rows. `known` are names that it should have."""
    skipped = options.skip_rows or 0
    rows = [[cell.strip() for cell in row[:_WIDEST]] for row in head]
    filled = [number for number in range(skipped, len(rows)) if any(rows[number])]
    if not filled:
        return Heading(None, len(rows), ())
    body = _Body([rows[number] for number in filled[len(filled) // 2 :][-_BODY_ROWS:]])
    searched = filled if options.skip_rows is None else filled[:1]
    named = _naming(head, searched, known)
    top = next((n for n in searched if not _is_title(rows, n, body)), filled[0])
    top = top if named is None else named
    below = [number for number in filled if number > top]

    notes = [_title_note(rows, top)] if top > skipped else []
    has_header = options.header
    if has_header is None:
        has_header = named is not None or _is_header(rows[top], [rows[n] for n in below], body)
        notes.append(_header_note(top, has_header))
    if not has_header:
        return Heading(None, top, tuple(notes))
    if below and all(_RULE.fullmatch(cell) for cell in rows[below[0]] if cell):
        message = f"Set aside row {below[0] + 1}, which underlines the header."
        return Heading(top, below[0] + 1, (*notes, Note(message=message)))
    if options.header is None and len(below) > 1 and _is_units(rows[below[0]], body):
        units = listed(quoted(cell) for cell in rows[below[0]] if cell)
        message = f"Set aside row {below[0] + 1}, which holds units: {units}."
        return Heading(top, below[0] + 1, (*notes, Note(message=message, option="header")))
    return Heading(top, top + 1, tuple(notes))


class _Body:
    """What rows of data look like, going by some from further down."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.width = Counter(len(row) for row in rows).most_common(1)[0][0]
        self.most_filled = max(_filled(row) for row in rows)
        self.holds_years = any(map(_is_years, rows))
        self.holds_dashes = any("-" in row for row in rows)
        columns = (_column(rows, position) for position in range(self.width))
        self.figures = {n for n, cells in enumerate(columns) if holds_figures(cells)}

    def votes(self, row: Row) -> tuple[int, int]:
        """Return how many words, and how many figures, a row has where figures belong."""
        cells = [cell for position, cell in enumerate(row) if position in self.figures]
        return sum(map(is_word, cells)), sum(map(is_figure, cells))

    def names_figures(self, row: Row) -> bool:
        """Return whether a row has only words, or a run of years, where figures belong."""
        words, figures = self.votes(row)
        return (words > 0 and not figures) or self.names_years(row)

    def names_years(self, row: Row) -> bool:
        """Return whether a row is a run of years, as no row of data is."""
        return _is_years(row) and not self.holds_years


def _column(rows: Sequence[Row], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row)]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _naming(rows: Sequence[Row], searched: Sequence[int], known: Sequence[str]) -> int | None:
    """Return the first row that has the most of the known names, if any has one."""
    names = {fold(name) for name in known}
    if not names:
        return None
    hits = {
        number: len(names & {fold(cell) for cell in rows[number] if not is_figure(cell.strip())})
        for number in searched[:_TITLE_ROWS]
    }
    best = max(hits, key=hits.__getitem__)
    return best if 2 * hits[best] >= min(len(names), _filled(rows[best])) else None


def _is_title(rows: Sequence[Row], number: int, body: _Body) -> bool:
    row, filled = rows[number], _filled(rows[number])
    below = rows[number + 1 : number + 1 + _TITLE_ROWS]
    following = next(filter(any, below), ())
    if row[0].startswith(("#", "```")) and (
        len(row) != body.width or body.names_figures(following)
    ):
        return True
    if filled == 1 and body.most_filled > 1:
        is_data = len(row) == body.width and body.votes(row)[1] > 0
        names_last_of_two = len(row) == body.width == 2 and row[1]
        return not (is_data or (names_last_of_two and not body.names_figures(following)))
    return _has_better_header(row, below, body)


def _has_better_header(row: Row, below: Sequence[Row], body: _Body) -> bool:
    """Return whether a fuller header, or one set apart by a blank line, comes after `row`."""
    for gap, later in enumerate(below):
        after_blank = gap > 0 and not any(below[gap - 1])
        fuller = _filled(later) > _filled(row)
        if not (fuller or after_blank) or 2 * _filled(later) <= body.most_filled:
            continue
        if body.names_figures(later) and not _is_units(later, body):
            heads_data = any(body.votes(after)[1] for after in below[gap + 1 : gap + 4])
            own_table = later == row or (body.names_figures(row) and gap > 3)
            if heads_data and (fuller or not own_table):
                return True
        elif fuller:
            sparse = 2 * _filled(row) <= _filled(later) and not body.votes(row)[1]
            return sparse and (after_blank or not body.figures)
    return False


def _is_header(row: Row, below: Sequence[Row], body: _Body) -> bool:
    if not below:
        return sum(map(is_word, row)) >= sum(map(is_figure, row))
    words, figures = body.votes(row)
    if words and words >= figures:
        return True
    recurring = unseen = 0
    for position, cell in enumerate(row):
        if position not in body.figures and is_word(cell):
            levels = Counter(_column(below, position))
            recurring += cell in levels
            unseen += cell not in levels and 2 * len(levels) <= len(below)
    if not body.figures and any(map(is_word, row)):
        return recurring <= unseen
    if recurring:
        return False
    if len(row) > 1 and list(row) == [str(position) for position in range(len(row))]:
        # pandas numbers the columns so. Two or three small whole numbers may well be data, though.
        return len(row) > 3 or not all(cell.isdecimal() for other in below for cell in other)
    scale = _is_scale(row) and not any(map(_is_scale, below[:3]))
    return body.names_years(row) or (scale and bool(words or unseen or not row[0]))


def _numbers(row: Row) -> list[float]:
    return [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]


def _is_years(row: Row) -> bool:
    years = _numbers(row[:20])
    steps = {later - earlier for earlier, later in pairwise(years)}
    in_range = all(year.is_integer() and 1800 <= year <= 2200 for year in years)
    return in_range and bool(steps) and (min(steps) > 0 or steps == {-1})


def _is_scale(row: Row) -> bool:
    """Return whether a row's numbers rise like wavelengths, or its dates name periods."""
    numbers = _numbers(row)
    if sum(map(is_figure, row)) >= 3 and not numbers:
        return all(
            re.fullmatch(r".*\d[-/].*|.*[a-z]{3}.*", cell) for cell in row if is_figure(cell)
        )
    return len(numbers) >= 3 and all(earlier < later for earlier, later in pairwise(numbers))


def _is_units(row: Row, body: _Body) -> bool:
    words, figures = body.votes(row)
    if set(row) - {""} == {"-"} and not body.holds_dashes:
        return True
    if not words or figures > row.count("1"):
        return False
    cells = [cell for cell in row if is_word(cell)]
    return 2 * sum(_UNIT.fullmatch(cell) is not None for cell in cells) > len(cells) or (
        words > 1
        and any(len(cell) > 1 and _UNIT.fullmatch(cell) for cell in cells)
        and words == len(cells) < body.width
    )


def _title_note(rows: Sequence[Row], top: int) -> Note:
    title = next((cell for row in rows[:top] for cell in row if cell), None)
    what = f", starting {quoted(title)}" if title else ", all empty"
    return Note(
        message=f"Set aside {counted(top, 'row')} above the table{what}.", option="skip_rows"
    )


def _header_note(top: int, has_header: bool) -> Note:
    if has_header:
        return Note(message=f"Row {top + 1} names the columns.", option="header", routine=True)
    message = f"Found no header: row {top + 1} is data, and the columns are named by position."
    return Note(message=message, option="header")
