"""Chooses the other columns that a forecast learns from, and which of them are known ahead."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from foldwise.analyses.forecast.core.periods import Array
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.spec import Spec
from foldwise.errors import InputError

_MOST_LEVELS = 20
_MOST_CELLS = 20_000_000
_MOST_BY_DEFAULT = 40


@dataclass
class Inputs:
    known: list[str] = field(default_factory=list)
    lagged: list[str] = field(default_factory=list)
    incomplete: list[str] = field(default_factory=list)
    """Those that have future values, but not for the whole horizon of every series."""
    left_out: dict[str, str] = field(default_factory=dict)


def choose_inputs(
    table: Table,
    spec: Spec,
    roles: dict[str, str],
    past: Array,
    future: "pd.Series[int]",
    needed: int,
    cells: int,
) -> Inputs:
    """Return the use of each column that is not the target and has none of `roles`.

    `future` numbers the series and period of each row in the horizon, and a column is known ahead
    if it has a value for all `needed` of them. One input takes `cells` numbers.
    """
    inputs, room = Inputs(), _MOST_CELLS // cells
    for name in set(spec.features) & roles.keys():
        raise InputError(f'"{name}" is {roles[name]}, so it cannot be a feature.', "features")
    for name, column in table.columns.items():
        if name in spec.target:
            continue
        given = future[table.frame[name].iloc[future.index].notna().to_numpy()].nunique()
        is_named, values = name in spec.features, table.frame[name].iloc[past].dropna()
        is_number = column.kind is Kind.NUMERIC
        width = 1 if is_number else values.nunique()
        reason = roles.get(name)
        if name in spec.drop or (spec.features and not is_named):
            reason = reason or ("dropped" if name in spec.drop else "not chosen")
        elif not reason:
            reason = _unusable(column.kind, values, width) or ("too many columns" * (width > room))
            if reason and is_named:
                raise InputError(f'"{name}" cannot be a feature here: {reason}.', "features")
        if not (reason or is_named):
            if is_number and len(values) > 20 and _counts_rows(np.diff(values)):
                reason = "row number"
            elif given < needed and not is_number:
                reason = "no future values"
            elif given < needed and len(inputs.lagged) >= _MOST_BY_DEFAULT:
                reason = "too many columns"
        if reason:
            inputs.left_out[name] = reason
        else:
            room -= width
            (inputs.known if given == needed else inputs.lagged).append(name)
        if 0 < given < needed and reason in ("", None, "no future values"):
            inputs.incomplete.append(name)
    return inputs


def _unusable(kind: Kind, values: "pd.Series[float]", width: int) -> str:
    if kind in (Kind.DATE, Kind.TEXT):
        return "dates" if kind is Kind.DATE else "text"
    if not len(values) or (values == values.iloc[0]).all():
        return "constant" if len(values) else "empty"
    return "too many levels" if width > _MOST_LEVELS else ""


def _counts_rows(steps: Array) -> bool:
    return bool((steps > 0).all() and np.median(steps) == 1)
