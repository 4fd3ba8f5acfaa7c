"""What describes the clusters for every k: their profiles and rules, the map and typical rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from foldwise.analyses.clusters.profiles import Profiles, describe
from foldwise.datasets.reading import Kind
from foldwise.engine.explanations import explanation
from foldwise.runs.store.run import StoredRun
from foldwise.text.numbers import number

if TYPE_CHECKING:
    from foldwise.analyses.clusters.result import ClustersResult

_MOST_COLUMNS = 30


@dataclass(frozen=True)
class Places:
    """A sample of the rows on a plane, with their clusters for each k. Noise is -1."""

    x: tuple[float, ...]
    y: tuple[float, ...]
    labels: dict[int, tuple[int, ...]]


@dataclass(frozen=True)
class Cells:
    """The values of some rows, by their position in the table."""

    columns: tuple[str, ...]
    names: tuple[str, ...]
    """The column that identifies the rows, if there is one."""
    numeric: tuple[bool, ...]
    rows: dict[int, tuple[str, ...]]


@explanation("profiles", eager=lambda result: True)
def profiles(run: StoredRun) -> dict[int, Profiles]:
    return describe(run.problem(), {int(k): own for k, own in run.arrays("labels").items()})


@explanation("places", eager=lambda result: True)
def places(run: StoredRun) -> Places:
    import numpy as np

    stored = run.arrays("map")
    known = np.isfinite(stored["x"] + stored["y"])
    rows = stored["row"][known]
    labels = {int(k): tuple(own[rows].tolist()) for k, own in run.arrays("labels").items()}
    return Places(tuple(stored["x"][known].tolist()), tuple(stored["y"][known].tolist()), labels)


@explanation("typical", eager=lambda result: True)
def typical(run: StoredRun) -> Cells:
    import pandas as pd

    result: ClustersResult = run.result()
    table = run.problem().table
    names = [name for name, reason in result.left_out.items() if reason == "identifier"]
    columns = tuple(dict.fromkeys((*names[:1], *result.features)))[:_MOST_COLUMNS]
    numeric = tuple(table.columns[name].kind is Kind.NUMERIC for name in columns)
    rows = sorted({row for own in result.solutions for c in own.clusters for row in c.typical})

    def cell(name: str, value: object) -> str:
        if pd.isna([value])[0]:
            return ""
        if isinstance(value, int | float) and name in result.features:
            return str(value) if isinstance(value, bool) else number(value)
        return str(value)

    cells = [[cell(name, own) for own in table.frame[name].iloc[rows].tolist()] for name in columns]
    return Cells(
        columns, tuple(names[:1]), numeric, dict(zip(rows, zip(*cells, strict=True), strict=True))
    )
