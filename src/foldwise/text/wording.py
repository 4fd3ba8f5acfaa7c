"""Lists, counts and quoted cells, as phrases for messages."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    """Return a count with its noun.

    >>> counted(1200, "row")
    '1,200 rows'
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(cell: str) -> str:
    """Return a cell in quotes, on one line, cut short if it is long."""
    line = " ".join(cell[:200].split())
    return f'"{line}"' if len(line) <= 40 else f'"{line[:39]}…"'


def listed(items: Iterable[object], most: int = 5) -> str:
    """Return the first few items as a phrase.

    >>> listed("abcd", most=2)
    'a, b and 2 more'
    """
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def class_noun(name: str, before: str = "", after: str = "") -> str:
    """Return a class's name, with words around it if it could be taken for a figure beside it.

    >>> class_noun("setosa", "in "), class_noun("0", "in ")
    ('setosa', 'in class 0')
    """
    return name if name[:1].isalpha() else f"{before}class {name}{after}"
