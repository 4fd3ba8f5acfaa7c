"""Finding an earlier table's columns in a new source."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence

from foldwise.datasets.names import fold
from foldwise.datasets.raw import RawTable
from foldwise.errors import InputError
from foldwise.text.wording import counted, listed


def match_columns(
    raw: RawTable, names: Mapping[int, str], known: Sequence[str], targets: Sequence[str] = ()
) -> dict[str, int]:
    """Return the positions of those of the `known` columns that are among the source's `names`.

    `known` are all of the earlier table's columns, in order. A source without names must have
    them all, or all but the `targets`.
    """
    exact = {name: position for position, name in names.items()}
    earlier = set(known)
    loose = {_loose(name): exact[name] for name in reversed(exact) if name not in earlier}
    found = {name: exact[name] if name in exact else loose.pop(_loose(name), -1) for name in known}
    positions = {name: position for name, position in found.items() if position >= 0}

    # Names that only count columns, on either side, say nothing of which is which.
    counting = list(raw.header) == [str(number) for number in range(len(raw.header))]
    was_nameless = bool(known) and all(re.fullmatch(r"column_\d+", name) for name in known)
    if any(raw.header) and (positions or not (counting or was_nameless)):
        return positions
    features = [name for name in known if name not in targets]
    for order in (known, features):
        if len(order) == len(names):
            return dict(zip(order, names, strict=True))
    raise InputError(
        f"{raw.name} has {counted(len(names), 'column')} and none of the earlier names, so they "
        f"cannot be matched. Add a header, or give these in order: {listed(features, 25)}.",
        "header",
    )


def require_columns(
    source: str, names: Mapping[int, str], wanted: Iterable[str], found: Container[str]
) -> None:
    """Raise an error that names each wanted column that was not found."""
    if absent := [f'"{name}"' for name in wanted if name not in found]:
        raise InputError(
            f"{source} lacks the column{'s' * (len(absent) > 1)} {listed(absent, 25)}. "
            f"Its own are {listed(names.values(), 12)}. Add or rename what is missing.",
            "file",
        )


def _loose(name: str) -> str:
    return fold(name.replace("_", " "))
