"""Whole lines quoted or padded, as a spreadsheet saves a file that it did not split."""

import csv
from collections import Counter
from collections.abc import Sequence

from foldwise.datasets.cell_type import is_number
from foldwise.datasets.formats.delimited.dialect import find_dialect, main_stretch

_REGULAR = 0.9


def unwrapped(line: str, wrapper: str) -> str:
    """Return a line as it was before a spreadsheet whose separator is `wrapper` saved it.

    >>> print(unwrapped('"1,""Lee, Ann"",31";;', ";"), end="")
    1,"Lee, Ann",31
    """
    cells = next(csv.reader([line.rstrip("\n")], delimiter=wrapper))
    return wrapper.join(cells).rstrip(wrapper) + "\n"


def find_wrapper(lines: Sequence[str], sep: str | None) -> str | None:
    """Return the spreadsheet's separator, if a file's first lines hold a table that it wrapped."""
    lines = main_stretch(lines)
    for wrapper in ";,":
        padded = _are_padded(lines, wrapper)
        if not (padded or _are_quoted(lines, wrapper)):
            continue
        inner = [unwrapped(line, wrapper) for line in lines]
        dialect = find_dialect(inner, sep)
        if dialect.sep == wrapper or dialect.spaced:
            continue
        rows = list(dialect.rows(inner))
        if _is_table(rows) and (padded or _regular(rows) > _regular(list(dialect.rows(lines)))):
            return wrapper
    return None


def _are_quoted(lines: Sequence[str], wrapper: str) -> bool:
    """Return whether the lines that start with a quote are one cell each."""
    quoted = [line.rstrip(f"{wrapper}\n") for line in lines if line.startswith('"')]
    whole = sum(line.endswith('"') and '"' not in line[1:-1].replace('""', "") for line in quoted)
    return whole >= _REGULAR * len(quoted) > 0


def _are_padded(lines: Sequence[str], wrapper: str) -> bool:
    """Return whether the header is one cell, and empty ones make it as wide as all other rows."""
    if not (lines and lines[0].endswith(f"{wrapper}\n")):
        return False
    rows = list(csv.reader(lines, delimiter=wrapper))
    return not any(rows[0][1:]) and _regular(rows) == len(rows)


def _regular(rows: Sequence[Sequence[str]]) -> int:
    """Return how many rows have the commonest width, of two cells or more."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _is_table(rows: Sequence[Sequence[str]]) -> bool:
    """Tell a table from one column of names such as "Lee, Ann", or of numbers such as "1,5"."""
    wide = [row for row in rows if len(row) > 1]
    if len(wide) < 2:
        return False
    if len(rows[0]) == 1 and any(is_number(cell.strip()) for cell in wide[0]):
        return False  # One name over data, where a title would stand over more names.
    later = [cell for row in wide for cell in row[1:]]
    has_numbers = any(is_number(cell.strip()) for cell in later)
    if len(wide[0]) > 2 and has_numbers:
        return 2 * _regular(rows) >= len(rows)
    if len(rows[0]) == 1 or _regular(rows) < _REGULAR * len(rows):
        return False
    if all(cell.startswith(" ") for cell in later):
        return has_numbers
    return not all(cell.lstrip("-").isdecimal() for row in wide for cell in row)
