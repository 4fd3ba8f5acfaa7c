"""The rows of the table that the views open."""

import math

from foldwise.analyses.anomalies.result import AnomaliesResult, OddRow
from foldwise.text.numbers import count
from foldwise.views.links import Rows, RowSet
from foldwise.views.result_view import RunContext

Run = RunContext[AnomaliesResult]


def record(run: Run, odd: OddRow) -> Rows:
    """Return one odd row, with its reasons first."""

    def find() -> RowSet:
        import numpy as np

        leading = {"score": np.round([odd.score], 3), "why": np.array([why(odd)])}
        first = tuple(reason.column for reason in odd.reasons)
        return RowSet(run.stored.problem().table, np.array([odd.row]), leading, first)

    return Rows(f"Row {count(odd.row + 1)}", find)


def scored_rows(run: Run, title: str, low: float = -math.inf, high: float = math.inf) -> Rows:
    """Return the rows that score from `low` up to `high`, the oddest first."""

    def find() -> RowSet:
        stored = run.stored.arrays("scores")
        order = (-stored["score"]).argsort(kind="stable")
        scores = stored["score"][order].round(9)
        kept = (low <= scores) & (scores < high)
        leading = {"score": scores[kept].round(3)}
        return RowSet(run.stored.problem().table, stored["row"][order[kept]], leading)

    return Rows(title, find)


def why(odd: OddRow) -> str:
    return "; ".join(reason.words for reason in odd.reasons)
