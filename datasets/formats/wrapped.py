"""Lines in quotes as a whole, as a spreadsheet saves a file that it did not split into columns."""

import csv
from collections.abc import Sequence

from foldwise.datasets.formats.dialect import find_dialect, main_stretch
from foldwise.datasets.glance import is_figure

_REGULAR = 0.9


def unwrapped(line: str, wrapper: str) -> str:
    """Return a line as it was before a spreadsheet whose separator is `wrapper` saved it.

    >>> print(unwrapped('"1,""Lee, Ann"",31";;', ";"), end="")
    1,"Lee, Ann",31
    """
    cells = next(csv.reader([line.rstrip("\n")], delimiter=wrapper))
    return wrapper.join(cells).rstrip(wrapper) + "\n"


def find_wrapper(lines: Sequence[str], sep: str | None) -> str | None:
    """Return the spreadsheet's separator, if a file's first lines hold a table within quotes."""
    lines = main_stretch(lines)
    for wrapper in ";,":
        quoted = [line.rstrip(f"{wrapper}\n") for line in lines if line.startswith('"')]
        whole = sum(
            line.endswith('"') and '"' not in line[1:-1].replace('""', "") for line in quoted
        )
        if not quoted or whole < _REGULAR * len(quoted):
            continue
        inner = [unwrapped(line, wrapper) for line in lines]
        dialect = find_dialect(inner, sep)
        if dialect.sep == wrapper or dialect.spaced:
            continue
        rows = list(dialect.rows(inner))
        if _is_table(rows) and _regular(rows) > _regular(list(dialect.rows(lines))):
            return wrapper
    return None


def _regular(rows: Sequence[Sequence[str]]) -> int:
    """Return how many rows are as wide as the first, if that has several cells."""
    return sum(len(row) == len(rows[0]) > 1 for row in rows)


def _is_table(rows: Sequence[Sequence[str]]) -> bool:
    """Tell a table from one column of names such as "Lee, Ann", or of numbers such as "1,5"."""
    if len(rows) < 2 or _regular(rows) < _REGULAR * len(rows):
        return False
    later = [cell for row in rows for cell in row[1:]]
    if all(cell.startswith(" ") for cell in later):
        return any(is_figure(cell.strip()) for cell in later)
    return len(rows[0]) > 2 or not all(cell.lstrip("-").isdecimal() for row in rows for cell in row)
