"""Finding the header and the first row of data, below any titles."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from foldwise.datasets.cell_type import is_number, is_rule, is_word
from foldwise.datasets.layout.body import (
    WIDEST,
    Body,
    Row,
    column_of,
    count_filled,
    numbers_in,
    recurs,
)
from foldwise.datasets.layout.multirow_header import Spanned, find_header_rows, joined_names
from foldwise.datasets.names import fold
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.table import Layout, Note
from foldwise.text.wording import counted, listed, quoted

HEAD_ROWS = 400
"""How many rows, after those that the user skips, are looked at."""

_TITLE_ROWS = 40
_SUBHEADINGS = 10
_RECORDS_ABOVE_HEADER = 3
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%$€£¥1]|°.?|[kmcµun]?(g|m|l|s|w|v|a|pa|hz|j|n|mol|wh)[23²³]?(/.+)?"
    r"|h|hrs?|min|sec|days?|years?|yrs?|pcs|lbs?|ft|in|ppm|ppb|deg ?.?|usd|eur|gbp|units?|count",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Heading:
    """Where a table starts, and what its columns are called. Rows are counted from 0."""

    header_row: int | None
    first_row: int
    notes: tuple[Note, ...]
    names: Row = ()
    header_rows: int = 1

    def layout(self, rest: Layout) -> Layout:
        """Return `rest` with the rows of the header and the first row of data."""
        placed = replace(rest, header_row=self.header_row, header_rows=self.header_rows)
        return replace(placed, first_row=self.first_row)


def find_heading(
    head: Sequence[Row], options: ReadOptions, known: Sequence[str] = (), spanned: Spanned = ()
) -> Heading:
    """Return where the table starts in its first rows. `known` are names that it should have."""
    skipped = options.skip_rows or 0
    rows = [[cell.strip().lstrip("\ufeff") for cell in row[:WIDEST]] for row in head]
    filled = [number for number in range(skipped, len(rows)) if any(rows[number])]
    if not filled:
        return Heading(None, len(rows), ())
    body = Body([rows[number] for number in filled])
    searched = filled if options.skip_rows is None else filled[:1]
    top = next((n for n in searched if not _is_title(rows, n, body)), filled[0])
    named = _naming(head, searched, top, known)
    top = top if named is None else named
    span = find_header_rows(rows, top, body, options, known, spanned)
    top = span.start
    below = [number for number in filled if number >= span.stop]

    notes = [_title_note(rows, top)] if top > skipped else []
    names = head[top]
    if len(span) > 1:
        names = joined_names(head, span, spanned)
        notes.append(_joined_note(span, names))
    elif options.header is None and not options.header_rows:
        # A header over columns of words is a weak guess, which yields if none is expected.
        nameless = "column_1" in known and not body.numeric
        has_header = named is not None or (
            not nameless and _is_header(rows[top], [rows[n] for n in below], body)
        )
        notes.append(_header_note(top, has_header))
        if not has_header:
            return Heading(None, top, tuple(notes))
    elif options.header is False:
        return Heading(None, top, tuple(notes))

    first = span.stop
    for at, number in enumerate(below[:_SUBHEADINGS]):
        row, rest = rows[number], [rows[n] for n in below[at + 1 :]]
        if all(is_rule(cell) for cell in row if cell):
            notes.append(Note(f"Set aside row {number + 1}, which underlines the header."))
        elif options.header or (known and not any(row[1:]) and 0 not in body.strictly_numeric):
            break  # A new row may have nothing but its name.
        elif rest and (what := _subheading(row, names, rest, body, at + 1)):
            cells = listed(quoted(cell) for cell in row if cell)
            message = f"Set aside row {number + 1}, which {what}: {cells}."
            notes.append(Note(message, "header"))
        else:
            break
        first = number + 1
    return Heading(top, first, tuple(notes), names, len(span))


def _subheading(row: Row, names: Row, below: Sequence[Row], body: Body, depth: int) -> str | None:
    """Return why a row directly below the header is not data, or None if it is."""
    if _is_units(row, body):
        return "holds units"
    if _describes(row, below, body):
        return "describes the columns"
    labels_first = not any(row[1:]) and len(body.complete) > 2 and row[0].endswith((")", ":"))
    details = depth > 2 and row[0] in body.fit(row).misfits
    if len(names) > 1 and (labels_first or details or body.is_foreign(row, names, depth=depth)):
        return "does not fit its columns"
    return None


def _describes(row: Row, below: Sequence[Row], body: Body) -> bool:
    """Return whether a row has distinct words over all numeric columns, as surveys export."""
    words = {cell for at, cell in enumerate(row) if at in body.numeric and is_word(cell)}
    worded = all(re.search(r"[^\W\d]{2}", word) for word in words) and not any(map(is_number, row))
    # Two or three single words, such as "absent" and "sick", may be values in one record.
    phrases = 2 * sum(bool(re.search(r"[ ?!]|^#\D", cell)) for cell in row) > count_filled(row)
    convincing = len(words) >= (2 if phrases else 4)
    return len(words) == len(body.numeric) and convincing and worded and not recurs(row, below)


def _naming(
    rows: Sequence[Row], searched: Sequence[int], top: int, known: Sequence[str]
) -> int | None:
    """Return the first row that has the most of the known names, if any has one."""
    names = {fold(name) for name in known}
    if not names:
        return None
    hits = {
        number: len(names & {fold(cell) for cell in rows[number] if not is_number(cell.strip())})
        for number in searched
        if number - searched[0] < _TITLE_ROWS or number <= top
    }
    best = max(hits, key=hits.__getitem__)
    return best if 2 * hits[best] >= min(len(names), count_filled(rows[best])) else None


def _is_title(rows: Sequence[Row], number: int, body: Body) -> bool:
    row, filled = rows[number], count_filled(rows[number])
    below = rows[number + 1 : number + 1 + _TITLE_ROWS]
    following = next(filter(any, below), ())
    if row[0].startswith(("#", "```")) and (len(row) != body.width or _is_remark(below, body)):
        return True
    if all(is_rule(cell) for cell in row if cell) and len(row) > 1:
        return True
    if _is_decoy(row, rows[:number], below, body):
        return True
    if len(row) == body.width and body.has_level(row) and not _has_header(below, body):
        return False
    if filled == 1 and body.most_filled > 1:
        is_data = len(row) == body.width and body.votes(row)[1] > 0
        names_last_of_two = len(row) == body.width == 2 and row[1]
        return not (is_data or (names_last_of_two and not body.names_numbers(following)))
    return _has_better_header(row, below, body)


def _is_remark(below: Sequence[Row], body: Body) -> bool:
    """Return whether the header comes after this comment, perhaps in a later comment."""
    for row in filter(any, below):
        if not row[0].startswith("#"):
            return body.names_numbers(row)
        whole = len(row) == body.width == count_filled(row)
        if (
            whole
            and body.names_numbers(row)
            and not _is_units([row[0].lstrip("# "), *row[1:]], body)
        ):
            return True
    return False


def _is_decoy(row: Row, above: Sequence[Row], below: Sequence[Row], body: Body) -> bool:
    """Return whether a row of several cells is file metadata, rather than names or data."""
    has_numbers, last = any(map(is_number, row)), max(body.used, default=0)
    if not body.numeric:
        overlong = count_filled(row) > 2 * (last + 1) > 2
        return overlong and [body.has_level(later) for later in below[:2]] == [False, True]
    if _is_data(row, body) and not any(row[body.width :]):
        return False
    is_record = body.fit(row).numbers > 0 and not body.fit(row).misfits
    first = not any(map(any, above))
    heads_data = any(_is_data(later, body) for later in below[:2])
    if has_numbers and count_filled(row[body.width :]) > 1:
        return True
    # A header may lack one name, but hardly directly below a line that is too long.
    too_short = len(row) < last + any(any(other[body.width :]) for other in above[-1:])
    if too_short and not is_record and (has_numbers or not first or not heads_data):
        return True
    # A later row of names is the header if something separates it from this row.
    separated = (
        has_numbers
        or row[0].endswith(":")
        or count_filled(row[last + 1 :]) > 1
        or any(row[body.width :])
    )
    records = details = 0
    stacked = len(list(takewhile(body.is_named_by, filter(None, above[:-_SUBHEADINGS:-1]))))
    for offset, later in enumerate(below):
        apart = offset > 0 and count_filled(below[offset - 1]) <= 1
        if _is_data(later, body):
            records += 1
            if records > _RECORDS_ABOVE_HEADER:
                break
        elif any(later) and later != row and body.is_named_by(later) and not _is_units(later, body):
            is_better = apart if records else separated or stacked + offset > _SUBHEADINGS // 2
            if is_better and not body.is_record_of(later, row):
                return True
        elif not records and not _is_units(later, body):
            details += _is_detail(later, body)
            separated |= any(map(is_number, later)) or not any(later[1:])
    is_listed = _is_detail(row, body) and not any(_is_data(later, body) for later in below[:1])
    return (details > 1 or is_listed) and not first


def _is_detail(row: Row, body: Body) -> bool:
    """Return whether a row of a table of two columns is a key and a number, such as "Points,30"."""
    return body.width == 2 and any(map(is_number, row)) and row[0] in body.fit(row).misfits


def _is_data(row: Row, body: Body) -> bool:
    fit = body.fit(row)
    whole = len(row) > max(body.complete, default=0) and not any(row[body.width + 1 :])
    return fit.numbers > 0 and not fit.misfits and whole


def _has_header(rows: Sequence[Row], body: Body) -> bool:
    """Return whether rows may hold a header, rather than be data from the first on."""
    if body.numeric:
        return any(map(body.names_numbers, rows))
    return not body.has_level(next(filter(any, rows), ()))


def _has_better_header(row: Row, below: Sequence[Row], body: Body) -> bool:
    """Return whether a fuller header, or one set apart by a blank line, comes after `row`."""
    for offset, later in enumerate(below):
        after_blank = offset > 0 and not any(below[offset - 1])
        fuller = count_filled(later) > count_filled(row)
        if not (fuller or after_blank) or 2 * count_filled(later) <= body.most_filled:
            continue
        if body.names_numbers(later) and not _is_units(later, body):
            if body.is_record_of(later, row):
                return False
            heads_data = any(body.votes(after)[1] for after in below[offset + 1 : offset + 4])
            own_table = later == row or (body.names_numbers(row) and offset > 3)
            if heads_data and (fuller or not own_table):
                return True
        elif fuller:
            sparse = 2 * count_filled(row) <= count_filled(later) and not body.votes(row)[1]
            return sparse and (after_blank or not (body.numeric or body.has_level(later)))
    return False


def _is_header(row: Row, below: Sequence[Row], body: Body) -> bool:
    if not below:
        return sum(map(is_word, row)) >= sum(map(is_number, row))
    words, numbers = body.votes(row)
    if words and words >= numbers:
        return True
    # Files that were joined end to end repeat their header.
    others = [other for other in below if other != row]
    below = others if len(row) > 1 and 4 * len(others) > 3 * len(below) else below
    recurring = unseen = 0
    for position, cell in enumerate(row):
        if position not in body.numeric and is_word(cell):
            levels = Counter(column_of(below, position))
            recurring += cell in levels
            unseen += cell not in levels and 2 * len(levels) <= len(below)
    if not body.numeric and any(map(is_word, row)):
        return recurring <= unseen
    if recurring:
        return False
    if _names_all_but_index(row, body):
        return True
    if len(row) > 1 and list(row) == [str(position) for position in range(len(row))]:
        # pandas numbers the columns so. Two or three small whole numbers may well be data, though.
        return len(row) > 3 or not all(cell.isdecimal() for other in below for cell in other)
    if _dates_over_numbers(row, below):
        return True
    complete = all(row[at] for at in body.used[1:] if at < len(row))
    scale = complete and _is_scale(row) and not any(map(_is_scale, below[:3]))
    return body.names_years(row) or (scale and bool(words or unseen or not row[0]))


def _names_all_but_index(row: Row, body: Body) -> bool:
    """Return whether a row is a pandas header: a blank for the index, then all the names."""
    names = [cell for at, cell in enumerate(row) if at and at in body.used]
    return not row[0] and bool(names) and all(map(is_word, names))


def _dates_over_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Return whether dates head several columns of plain numbers, as periods of a wide table."""
    dated = [at for at, cell in enumerate(row) if re.match(r"\d+[-/]\d|[A-Z][a-z]{2}[- ]\d", cell)]
    cells = [cell for at in dated for cell in column_of(below, at) if is_number(cell)]
    return len(dated) >= 2 and bool(cells) and all(re.fullmatch(r"-?[\d.,]+", c) for c in cells)


def _is_scale(row: Row) -> bool:
    """Return whether a row's numbers rise like wavelengths, or its dates name periods."""
    numbers = numbers_in(row)
    if sum(map(is_number, row)) >= 3 and not numbers:
        return all(
            re.fullmatch(r".*\d[-/].*|.*[a-z]{3}.*", cell) for cell in row if is_number(cell)
        )
    return len(numbers) >= 3 and all(earlier < later for earlier, later in pairwise(numbers))


def _is_units(row: Row, body: Body) -> bool:
    words, numbers = body.votes(row)
    if set(row) - {""} == {"-"} and body.numeric and not body.holds_dashes:
        return True
    if not words or numbers > row.count("1") or body.has_level(row):
        return False
    if not any(_UNIT.fullmatch(cell) for at, cell in enumerate(row) if at in body.numeric):
        return False
    cells = [cell for cell in row if is_word(cell)]
    return 2 * sum(_UNIT.fullmatch(cell) is not None for cell in cells) > len(cells) or (
        words > 1
        and any(len(cell) > 1 and _UNIT.fullmatch(cell) for cell in cells)
        and words == len(cells) < len(body.used)
    )


def _title_note(rows: Sequence[Row], top: int) -> Note:
    title = next((cell for row in rows[:top] for cell in row if cell), None)
    what = f", starting {quoted(title)}" if title else ", all empty"
    return Note(f"Set aside {counted(top, 'row')} above the table{what}.", "skip_rows")


def _header_note(top: int, has_header: bool) -> Note:
    if has_header:
        return Note(f"Row {top + 1} names the columns.", "header", routine=True)
    message = f"Found no header: row {top + 1} is data, and the columns are named by position."
    return Note(message, "header")


def _joined_note(span: range, names: Row) -> Note:
    rows = listed(number + 1 for number in span)
    example = quoted(max(names, key=lambda name: name.count(" ")))
    return Note(f"Rows {rows} are joined into names, such as {example}.", "header_rows")
