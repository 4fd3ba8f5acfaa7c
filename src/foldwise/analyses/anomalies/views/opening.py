"""The rows of the table that the views open."""

import math
from collections.abc import Sequence

from foldwise.analyses.anomalies.result import AnomaliesResult, OddRow
from foldwise.text.numbers import count
from foldwise.views.links import Rows, RowSet
from foldwise.views.result_view import RunContext

Run = RunContext[AnomaliesResult]


def records(run: Run, title: str, rows: Sequence[OddRow], first: Sequence[str]) -> Rows:
    """Return some odd rows, with their scores and reasons, and the columns `first` at the left."""

    def find() -> RowSet:
        import numpy as np

        scores, places = [odd.score for odd in rows], np.array([odd.row for odd in rows])
        leading = {"score": np.round(scores, 3), "why": np.array([*map(why, rows)])}
        return RowSet(run.stored.problem().table, places, leading, tuple(first))

    return Rows(title, find)


def record(run: Run, odd: OddRow) -> Rows:
    """Return one odd row, with its reasons first."""
    return records(run, f"Row {count(odd.row + 1)}", [odd], [own.column for own in odd.reasons])


def scored_rows(
    run: Run, title: str, low: float = -math.inf, high: float = math.inf, most: int | None = None
) -> Rows:
    """Return the rows that score from `low` up to `high`, the oddest `most` first."""

    def find() -> RowSet:
        stored = run.stored.arrays("scores")
        order = (-stored["score"]).argsort(kind="stable")[:most]
        scores = stored["score"][order].round(9)
        kept = (low <= scores) & (scores < high)
        leading = {"score": scores[kept].round(3)}
        return RowSet(run.stored.problem().table, stored["row"][order[kept]], leading)

    return Rows(title, find)


def why(odd: OddRow) -> str:
    return "; ".join(reason.words for reason in odd.reasons)
