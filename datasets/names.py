"""Column names: making them unique, and finding the one that a user means."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from foldwise.errors import InputError, suggest

# What pandas calls a column with no name, and then writes into the next file.
_UNNAMED = re.compile(r"Unnamed: \d+")


def tidy_name(cell: str) -> str:
    """Return a header cell on one line, without padding. A blank name gives the empty string."""
    name = unicodedata.normalize("NFC", cell).replace("\xa0", " ").replace("\ufeff", "")
    name = re.sub(r"\s*\n\s*", " ", name.strip())
    return "" if _UNNAMED.fullmatch(name) else name


def unique_names(cells: Sequence[str]) -> list[str]:
    """Return a name for each header cell. Names that the header gives once stay as they are.

    >>> unique_names(["", "a", "a ", "a_2"])
    ['column_1', 'a', 'a_3', 'a_2']
    """
    given = [tidy_name(cell) for cell in cells]
    reserved = set(given)
    copies: dict[str, int] = {}
    names: dict[str, None] = {}
    for position, own in enumerate(given, start=1):
        name = stem = own or f"column_{position}"
        while name in names or (name != own and name in reserved):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        names[name] = None
    return list(names)


def fold(text: str) -> str:
    """Return a name or a level with its letter case and spacing normalised, for comparing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def find_column(name: str, names: Collection[str], table: str, option: str | None = None) -> str:
    """Return the one of `names` that `name` means, whatever its letter case or padding."""
    if name in names:
        return name
    wanted = fold(name)
    found = [own for own in names if fold(own) == wanted]
    if len(found) == 1:
        return found[0]
    raise InputError(
        f'Column "{name}" not found in {table}. {suggest(name, found or names)}', option
    )
