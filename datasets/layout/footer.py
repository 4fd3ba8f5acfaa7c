"""Telling totals and notes below a table from its last rows of data."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from foldwise.datasets.cell_type import holds_numbers, is_measure, is_number, is_rule, is_word
from foldwise.datasets.cells import Mask, first_columns, matching
from foldwise.datasets.layout.body import WIDEST, Body, count_filled, table_span
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.table import Note
from foldwise.text.wording import counted, listed, quoted

FOOT_ROWS = 150
"""The longest footer that is found without help."""

TOTAL_WORDS = (
    "total[se]?|totaal|sum|summe|suma|gesamt|ergebnis|zwischensumme|итого|всего|[合総总小][計计]"
)

_FEW_ROWS = 20
_PLAIN = r"-?\d+\.?\d*"
_TOTAL = re.compile(
    r"((grand|sub|overall)[ -]?)?"
    rf"({TOTAL_WORDS}|(?P<mean>average|avg|mean))"
    r"\s*(\(.*\))?:?",
    re.IGNORECASE,
)
_STATISTIC = re.compile(
    r"(median|min(imum)?|max(imum)?|s\.?d\.?|st(an)?d?(ard)?\.? ?(dev(iation)?\.?)?|variance"
    r"|range|count|n):?",
    re.IGNORECASE,
)
_NAMES_A_TOTAL = re.compile(rf"(?i)^({TOTAL_WORDS})\b|\b({TOTAL_WORDS}):?$")
_REMARK = re.compile(
    r"[*©†]+\s*\w|# |```|(sources?|notes?|quelle|источник)\s*:|\w{1,6}："
    r"|(generated|exported|copyright)\b.* "
    r"|\d\d?[)/] (\S+ ){3}|\x1a$",
    re.IGNORECASE,
)
_ROW_COUNT = re.compile(r"\(\d+ rows?( affected)?\) *$|\d+ rows? (in set|selected)")

Rows = NDArray[np.int64]
Floats = NDArray[np.float64]


def find_footer(
    cells: pa.Table,
    header: Sequence[str],
    options: ReadOptions,
    *,
    filled: Rows,
    short: Mask,
    misfits: Rows,
    data: Body | None,
    new_rows: bool,
) -> Rows:
    """Return the filled rows that are a footer.

    `cells` is the last batch, and `short` marks its rows that have too few fields. Among
    `new_rows`, a label such as Total is not enough to set aside a row as full as the others.
    """
    if options.skip_footer is not None:
        return filled[max(len(filled) - options.skip_footer, 0) :]
    if len(filled) < 2:
        return filled[:0]
    cells = first_columns(cells, WIDEST)
    tail = filled[-2 * FOOT_ROWS :]
    rows = row_texts(cells, tail)
    body = rows[: (table_span(rows).stop + 1) // 2]
    usual = min(map(count_filled, body))
    misfit = np.append(np.isin(tail, misfits), False)
    blanks = np.flatnonzero(np.diff(tail) > 1)
    # A blank line starts a footer only if there are none among the data.
    last_of_data = blanks[0] if len(blanks) and blanks[0] >= len(body) - 1 else len(rows)

    wordy = takewhile(lambda row: not any(map(is_number, row)), rows[last_of_data + 1 :][:4])
    narrower = all(count_filled(row) < usual for row in rows[last_of_data + 1 :])
    if any(_heads_another(row, header, body, 2 - narrower) for row in wordy):
        rows = rows[: last_of_data + 1]
    if data and data.strictly_numeric & data.complete:
        # After the last record, a blank line or a misfit starts the notes.
        last = next((n for n in reversed(range(len(rows))) if data.is_record(rows[n])), len(rows))
        starts = (n for n in range(last + 1, len(rows)) if misfit[n] or n - 1 == last_of_data)
        rows = rows[: next(starts, len(rows))]

    for at in range(len(rows) - 1, 0, -1):
        row, apart = rows[at], at > last_of_data
        has_level = data and count_filled(row) > 1 and data.fit(row).levels
        by_label = not new_rows or (count_filled(row) < usual and not options.keep_subtotals)
        # A lone word, where all data has several cells, is the heading of the notes below it.
        heads_notes = misfit[at + 1] and count_filled(row) == 1 < usual and is_word(_label(row))
        if not (
            misfit[at]
            or _ROW_COUNT.match(" ".join(row))
            or (count_filled(row) == 1 < usual and is_rule(row[0]))
            or (heads_notes and tail[at + 1] == tail[at] + 1)
            or _is_note(row, body, apart=apart and not has_level, short=short[tail[at]])
            or (by_label and _is_total(row, rows[:at]))
            or ((by_label or apart) and _is_statistic(rows, at, apart=apart))
            or _adds_up(cells, filled[filled < tail[at]], row)
        ):
            return tail[at + 1 :]
    return tail[1:]


def opening_total(cells: pa.Table, filled: Rows) -> Rows:
    """Return the first of a whole table's `filled` rows, if it is the total of the others."""
    cells = first_columns(cells, WIDEST)
    for row in row_texts(cells, filled[:1]):
        if _TOTAL.fullmatch(_label(row)) and _adds_up(cells, filled[1:], row):
            return filled[:1]
    return filled[:0]


def _label(row: Sequence[str]) -> str:
    return next(filter(None, row), "")


def _heads_another(
    row: list[str], header: Sequence[str], body: Sequence[list[str]], least: int
) -> bool:
    """Return whether a row is a second table's header, with `least` names over numbers."""
    over = [cell for cell, *cells in zip(row, *body, strict=True) if holds_numbers(cells)]
    repeated = all(cell == name.strip() for cell, name in zip(row, header, strict=False))
    return len(set(filter(is_word, over))) >= least and count_filled(row) > 1 and not repeated


def _is_statistic(rows: Sequence[list[str]], at: int, *, apart: bool) -> bool:
    """Return whether a row is part of a summary. Alone, Max may be a name and SD a state."""
    label, *after = map(_label, rows[at : at + 2])
    if not at or not _STATISTIC.fullmatch(label) or sum(map(is_word, rows[at])) > 1:
        return False
    if label in map(_label, rows[:at]):
        return False
    extremes = label.lower().startswith("min") and "".join(after).lower().startswith("max")
    if apart or (
        extremes and all(own <= usual.min() for own, usual in _sizes(rows[at], rows[:at]))
    ):
        return True
    return at > 1 and (
        _is_total(rows[at - 1], rows[: at - 1]) or _is_statistic(rows, at - 1, apart=False)
    )


def _sizes(row: list[str], above: Sequence[list[str]]) -> Iterator[tuple[float, Floats]]:
    """Yield each plain number in a row, with the numbers above it."""
    for cell, *others in zip(row, *above, strict=True):
        sizes = [float(own) for own in others if re.fullmatch(_PLAIN, own)]
        if sizes and re.fullmatch(_PLAIN, cell):
            yield float(cell), np.array(sizes)


def _is_note(row: list[str], body: Sequence[list[str]], *, apart: bool, short: bool) -> bool:
    """Return whether a row is a short remark, rather than a record with many missing values."""
    filled = [cell for cell in row if cell]
    usual = max(sum(map(bool, other)) for other in body)
    if not 0 < len(filled) < usual or not is_word(filled[0]):
        return False
    if _REMARK.match(filled[0]):
        # "# 1004" and "Exported to SAP" may each start a record, which then has its numbers.
        pairs = zip(row, *body, strict=True)
        is_record = any(is_number(cell) and holds_numbers(cells) for cell, *cells in pairs)
        return apart or short or ":" in filled[0] or not is_record
    if apart and len(filled) <= max(1, usual // 3) + 1:
        return True
    among_numbers = holds_numbers([other[row.index(filled[0])] for other in body])
    return len(filled) == 1 and (
        (among_numbers and not is_measure(filled[0])) or (short and " " in filled[0])
    )


def _is_total(row: list[str], above: Sequence[list[str]]) -> bool:
    label, *rest = [cell for cell in row if cell] or [""]
    if len(row) < 2 or not (found := _TOTAL.fullmatch(label)):
        return False
    labels = [other[row.index(label)] for other in above]
    if label in labels or (any(map(is_word, rest)) and not holds_numbers(labels)):
        return False
    # "Average" may be one rating among others that repeat, and "Total" one brand.
    if not (all(map(is_word, labels)) and all(row)) or _TOTAL.fullmatch(labels[-1]):
        return True
    if len(set(labels)) < len(labels):
        return _is_central(row, above) or not (found["mean"] or _is_in_range(row, above))
    # A short list of brands or words may well end in one. A long list hardly does.
    return len(above) > _FEW_ROWS or not _is_in_range(row, above) or _is_overall(row, above)


def _is_overall(row: list[str], above: Sequence[list[str]]) -> bool:
    """Return whether most numbers in a row could be weighted means, or totals of overlaps."""
    fitting = [
        own > usual.max() or abs(own - usual.mean()) <= usual.std() / 2
        for own, usual in _sizes(row, above)
    ]
    return 2 * sum(fitting) > len(fitting) or _is_central(row, above)


def _is_in_range(row: list[str], above: Sequence[list[str]]) -> bool:
    """Return whether every number in a row is plain, and cannot be its column's sum."""
    small = [
        own < 0.9 * usual.sum() if usual.min() >= 0 else not np.isclose(own, usual.sum(), 0.01)
        for own, usual in _sizes(row, above)
    ]
    return sum(small) == sum(map(is_number, row))


def _is_central(row: list[str], above: Sequence[list[str]]) -> bool:
    """Return whether some cell looks like its column's mean: it matches, or has finer digits."""
    for cell, *others in zip(row, *above, strict=True):
        if all(re.fullmatch(_PLAIN, own) for own in (cell, *others)):
            places = [len(own.partition(".")[2]) for own in (cell, *others)]
            mean = np.mean([float(own) for own in others])
            if places[0] > max(places[1:]) or (len(set(others)) > 1 and float(cell) == mean):
                return True
    return False


def _adds_up(cells: pa.Table, above: Rows, row: Sequence[str]) -> bool:
    """Return whether a row's numbers are the sums of the rows `above`, beyond chance."""
    sums, labelled = 0, _NAMES_A_TOTAL.search(_label(row))
    unnamed = not row[0] and not cells.column(0).take(above).null_count
    for position, cell in enumerate(row):
        if not re.fullmatch(_PLAIN, total := cell.replace(",", "")):
            continue
        column = pc.utf8_trim_whitespace(cells.column(position).take(above)).drop_null()
        column = pc.replace_substring(column, ",", "")
        values = column.filter(matching(column, f"^{_PLAIN}$")).cast(pa.float64()).to_numpy()
        parts, exact = np.count_nonzero(values), np.isclose(values.sum(), float(total), rtol=1e-6)
        # A total of distinct visitors falls a little short of the sum.
        near = max(5 * values.max(initial=0), 0.75 * values.sum()) < float(total) < values.sum()
        if unnamed and parts >= 10 and values.min() >= 0 and (exact or near):
            return True
        if not exact and cell == total:  # A comma may be a decimal mark, and so proves nothing.
            return False
        sums += int(exact and parts >= (3 if labelled else 4))
    return sums >= (1 if labelled else 2)


def footer_notes(cells: pa.Table, footer: Rows) -> list[Note]:
    """Return a note that names the footer's rows, if it has any."""
    if not len(footer):
        return []
    starts = listed((quoted(_label(row)) for row in row_texts(cells, footer)), 3)
    message = (
        f"Set aside {counted(len(footer), 'row')} of totals or notes below the data: {starts}."
    )
    return [Note(message, "skip_footer")]


def row_texts(cells: pa.Table, rows: Rows) -> list[list[str]]:
    """Return some rows as lists of cells without padding."""
    columns = [column.to_pylist() for column in cells.take(rows).columns]
    return [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]
