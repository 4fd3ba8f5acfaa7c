"""Which of the predicted rows and columns are wanted. Imports nothing heavy."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from foldwise.datasets.names import find_column
from foldwise.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.engine.predictions import Array

REASON = "reason_"
MOST_REASONS = 100

Columns: TypeAlias = str | Sequence[str] | Mapping[str, str]
"""`Id,Price=prediction`, a list of such entries, or the old name for each new one."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Selection:
    """By default every row and column, in the order of the source."""

    columns: Columns = ()
    top: int | None = None
    """How many rows to keep: those with the highest predictions, highest first."""
    reasons: int | None = None
    """How many of each row's largest contributions to add, in words."""
    label: str | None = None
    """The class whose probability ranks the rows and is explained."""
    rows: Array | None = None
    """The positions of the rows to keep, in the order wanted."""

    def __post_init__(self) -> None:
        for name, value in (("top", self.top), ("reasons", self.reasons)):
            if value is not None and not (hasattr(value, "__index__") and value >= 1):
                raise InputError(f"--{name} takes a whole number from 1, not {value!r}.", name)
        if (self.reasons or 0) > MOST_REASONS:
            raise InputError(f"--reasons takes at most {MOST_REASONS}.", "reasons")

    def picked(self, rows: pd.DataFrame, reasons: Iterable[str]) -> pd.DataFrame:
        """Return the chosen columns under their new names. Reasons stay, unless some are named."""
        if not self.columns:
            return rows
        names = self.names(list(rows.columns))
        if not set(reasons := list(reasons)) & {*names, *names.values()}:
            names |= {name: name for name in reasons}
        return rows[list(names.values())].set_axis(list(names), axis=1)

    def names(self, known: Sequence[str]) -> dict[str, str]:
        """Return the column of `known` for each name in the output.

        >>> Selection(columns="id,Price=prediction").names(["Id", "Area", "prediction"])
        {'Id': 'Id', 'Price': 'prediction'}
        """
        spelled = {str(name): name for name in known}
        names: dict[str, str] = {}
        for new, old in self._pairs(list(spelled)):
            found = find_column(old, spelled, "the predictions", "columns")
            if (new := new or found) in names:
                raise InputError(f'--columns names "{new}" twice. Rename one: NEW=OLD.', "columns")
            names[new] = spelled[found]
        return names

    def _pairs(self, known: Sequence[str]) -> Iterable[tuple[str, str]]:
        if isinstance(self.columns, Mapping):
            return [(str(new), str(old)) for new, old in self.columns.items()]
        given = self.columns
        entries = _split(given, known) if isinstance(given, str) else map(str, given)
        parts = (("", "", each) if each in known else each.partition("=") for each in entries)
        return [
            (new.strip(), old.strip()) if sign else ("", new or old) for new, sign, old in parts
        ]


def _split(text: str, known: Sequence[str]) -> Iterable[str]:
    """Yield the entries between commas, keeping together a name that has commas of its own."""
    pieces = text.split(",")
    while pieces:
        joined = [",".join(pieces[:size]).strip() for size in range(len(pieces), 1, -1)]
        renames = (each for each in joined if "," not in each.partition("=")[0])
        whole = [each for each in joined if each in known]
        whole += [each for each in renames if each.partition("=")[2] in known]
        yield (entry := whole[0] if whole else pieces[0].strip())
        pieces = pieces[entry.count(",") + 1 :]
