"""Finding an earlier table's columns in a new source."""

import re
from collections.abc import Mapping, Sequence

from foldwise.datasets.names import fold
from foldwise.datasets.raw import Raw
from foldwise.datasets.wording import counted, listed
from foldwise.errors import InputError


def match_columns(
    raw: Raw,
    names: Mapping[int, str],
    wanted: Sequence[str],
    known: Sequence[str],
    targets: Sequence[str],
) -> dict[str, int]:
    """Return where each wanted column is among the source's `names`.

    `known` are all of the earlier table's columns, in order, and `targets` those of them that a
    new source may well lack.
    """
    exact = {name: position for position, name in names.items()}
    spare = exact.keys() - set(known)
    loose = {_loose(name): exact[name] for name in sorted(spare, reverse=True)}
    found = {name: exact.get(name, loose.get(_loose(name))) for name in wanted}
    positions = {name: position for name, position in found.items() if position is not None}

    # Names that only count columns, on either side, say nothing of which is which.
    counting = list(raw.header) == [str(number) for number in range(len(raw.header))]
    was_nameless = all(re.fullmatch(r"column_\d+", name) for name in known)
    if not any(raw.header) or (wanted and not positions and (counting or was_nameless)):
        return _by_position(raw.name, list(names), wanted, known, targets)
    if absent := [f'"{name}"' for name in wanted if name not in positions]:
        raise InputError(
            f"{raw.name} lacks the column{'s' * (len(absent) > 1)} {listed(absent, 25)}. "
            f"Its own are {listed(names.values(), 12)}. Add or rename what is missing.",
            "file",
        )
    return positions


def _loose(name: str) -> str:
    return fold(name.replace("_", " "))


def _by_position(
    source: str,
    positions: Sequence[int],
    wanted: Sequence[str],
    known: Sequence[str],
    targets: Sequence[str],
) -> dict[str, int]:
    features = [name for name in known if name not in targets]
    for order in (known, features):
        if len(order) == len(positions):
            placed = dict(zip(order, positions, strict=True))
            return {name: placed[name] for name in wanted}
    raise InputError(
        f"{source} has {counted(len(positions), 'column')} and none of the earlier names, so they "
        f"cannot be matched. Add a header, or give these in order: {listed(features, 25)}.",
        "header",
    )
