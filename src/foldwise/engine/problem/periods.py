"""The dates that each fold covers, when rows are split by time."""

import pandas as pd

from foldwise.engine.predictions import Array
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Period


def periods(problem: Problem) -> tuple[Period, ...]:
    """Return each fold's first and last times, or nothing if rows have no time."""
    if not problem.split.time:
        return ()
    times = problem.table.frame[problem.split.time]

    def span(rows: Array) -> tuple[str, str]:
        return _text(times.iloc[rows].min()), _text(times.iloc[rows].max())

    return tuple(
        Period(fitted=span(problem.fitted_rows((number,))), scored=span(fold.valid))
        for number, fold in enumerate(problem.folds)
    )


def _text(time: pd.Timestamp | float) -> str:
    if pd.isna(time):
        return "undated"
    if isinstance(time, pd.Timestamp):
        return time.strftime("%Y-%m-%d %H:%M:%S").removesuffix(":00").removesuffix(" 00:00")
    return f"{time:.15g}"
