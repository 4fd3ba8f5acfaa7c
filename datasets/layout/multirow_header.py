"""Headers of several rows, in which the upper ones name groups of columns."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from foldwise.datasets.cell_type import is_number, is_rule, is_word
from foldwise.datasets.layout.body import Body, Row, count_filled, recurs
from foldwise.datasets.names import fold, unique_names
from foldwise.datasets.reading import ReadOptions
from foldwise.errors import InputError

_MOST_ROWS = 3
_YEAR = re.compile(r"(19|20)\d\d")

Spanned = Collection[tuple[int, int]]
"""The row and position of each cell that is merged with the one to its left."""


def find_header_rows(
    rows: Sequence[Row],
    top: int,
    body: Body,
    options: ReadOptions,
    known: Sequence[str],
    spanned: Spanned,
) -> range:
    """Return the header's rows, which include `top`. More are added only to complete the names."""
    alone = range(top, top + 1)
    one_row = options.header_rows == 1 or (options.header and not options.header_rows)
    if one_row or options.header is False:
        return alone
    sizes = [options.header_rows] if options.header_rows else range(2, _MOST_ROWS + 1)
    stacks = [
        range(start, start + size)
        for size in sizes
        for start in range(max(top - size + 1, options.skip_rows or 0), top + 1)
        if start + size < len(rows) and all(map(any, rows[start : start + size]))
    ]
    likely = [stack for stack in stacks if _is_stack(rows, stack, body)]

    def flaws(stack: range) -> int:
        return _flaws(joined_names(rows, stack, spanned), body.used)

    if options.header_rows:
        if not stacks:
            raise InputError(
                f"The header cannot have {options.header_rows:,} rows: an empty row or the end of "
                "the table comes first. Give fewer, or set --skip-rows.",
                "header_rows",
            )
        return min(likely, key=flaws, default=stacks[-1])
    if wanted := {fold(name) for name in known}:

        def hits(stack: range) -> int:
            return len(wanted & set(map(fold, unique_names(joined_names(rows, stack, spanned)))))

        best = max([alone, *stacks], key=hits)
        if best != alone or hits(best) == len(wanted):
            return best
    indexed = [stack for stack in likely if _ends_in_index(rows[stack.start : stack.stop])]
    return min([*indexed, alone, *likely], key=flaws)


def _is_stack(rows: Sequence[Row], stack: range, body: Body) -> bool:
    """Return whether rows can be groups over names, rather than a title or data."""
    span = rows[stack.start : stack.stop]
    *upper, last = span[:-1] if _ends_in_index(span) else span
    if not all(_names_groups(row, last, body) for row in upper):
        return False
    if not _ends_in_index(span) and any(body.is_record_of(row, span[0]) for row in span[1:]):
        return False
    words, numbers = body.votes(last)
    if words or numbers:
        years = numbers > 1 and _has_only_years(last)
        return not numbers or (years and not _has_only_years(rows[stack.stop]))
    # Among words, only the shape tells: the lower row fills the blanks in the upper, and its
    # names repeat or start below a group.
    blanks = [at for at in body.used[1:] if not any(upper[-1][at : at + 1])]
    fills = bool(blanks) and all(at < len(last) and is_word(last[at]) for at in blanks)
    grouped = _repeats(last) or not last[0]
    # Tick boxes repeat their labels in the data, but real responses also have numbers or dates.
    lacks_numbers = bool(body.numeric & body.complete)
    return fills and grouped and (lacks_numbers or not recurs(last, rows[stack.stop :]))


def _repeats(row: Row) -> bool:
    return count_filled(row) > len(set(row) - {""})


def _has_only_years(row: Row) -> bool:
    return all(_YEAR.fullmatch(cell) for cell in row if is_number(cell))


def _names_groups(row: Row, names: Row, body: Body) -> bool:
    first = next(at for at, cell in enumerate(row) if cell)
    if count_filled(row) == 1 and first <= min(body.used, default=0):
        return False
    is_remark = row[first].startswith("#") or row[first].endswith(":") or is_rule(row[first])
    # "Exported, 2024-01-05" heads no groups, but dates over names that repeat do.
    is_detail = any(map(is_number, row)) and not _repeats(names)
    return len(row) >= min(body.width, 3) and not (is_remark or is_detail)


def joined_names(head: Sequence[Row], span: range, spanned: Spanned = ()) -> list[str]:
    """Return a name for each column from the rows `span`.

    >>> joined_names([["id", "Sales", "", "Costs", ""], ["", "Q1", "Q2", "Q1", "Q2"]], range(2))
    ['id', 'Sales Q1', 'Sales Q2', 'Costs Q1', 'Costs Q2']
    """
    width = max(len(head[number]) for number in span)
    rows = [[cell.strip() for cell in head[n]] + [""] * (width - len(head[n])) for n in span]
    index = rows.pop() if _ends_in_index(rows) else [""] * width
    merged = any(number in span for number, _ in spanned)
    for level in reversed(range(len(rows) - 1)):
        row, below = rows[level], rows[level + 1]
        repeats = Counter(below)
        for at in range(1, width):
            if merged:
                goes_on = (span[level], at) in spanned
            else:
                # Groups of Q1 and Q2 each end where the names stop repeating.
                ended = repeats[below[at]] == 1 < repeats[below[at - 1]]
                starts_above = any(upper[at] for upper in rows[:level])
                goes_on = bool(below[at] and below[at - 1]) and not (ended or starts_above)
            if goes_on and not row[at]:
                row[at] = row[at - 1]
    names = (" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*rows, strict=True))
    return [own or name for own, name in zip(index, names, strict=True)]


def _ends_in_index(span: Sequence[Row]) -> bool:
    """Return whether the last row names only the first columns, as pandas writes an index."""
    if len(span) < 3:
        return False
    *_, above, row = span
    filled = count_filled(row)
    if not (0 < filled < len(above) and all(map(is_word, row[:filled]))):
        return False
    return not any(above[1:filled]) and all(above[filled:])


def _flaws(names: Row, used: Collection[int]) -> int:
    """Return how many of the `used` columns have no name, or that of another."""
    return len(used) - len({names[at].strip() for at in used if at < len(names)} - {""})
