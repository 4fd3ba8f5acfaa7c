"""Finds a time column along which the target is autocorrelated."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.data_checks.identifiers import name_words
from foldwise.engine.predictions import Array
from foldwise.engine.setup.fair_split import target_similarity, time_columns
from foldwise.engine.setup.fair_split.subjects import names_individuals
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import Floats, Ints, as_codes, as_floats, evenly_spaced, subsample

FEWEST_DATES = 8
LEAST_FILLED = 0.5
LEAST_SIMILARITY = 0.03
"""The share of the target's variance that neighbours in time must have in common."""
FEWEST_STEPS = 20
PANEL_SIMILARITY = 0.8
"""The stricter limit for a panel by year, since a year is often an ordinary feature."""
MOST_DATE_COLUMNS = 8
MOST_SERIES_COLUMNS = 30
_BIRTH = re.compile(r"birth|(^| )(dob|born|bday)( |$)")


def find_time(
    table: Table, rows: Ints, y: Array, task: Task, names: Sequence[str], subject: str | None
) -> str | None:
    """Return the date column that the target `y` of `rows` follows most closely, if any."""
    dated = [name for name in names if table.columns[name].kind is Kind.DATE]
    dated += [name for name in names if time_columns.is_unix_time(table, name, rows)]
    # A date of birth measures age: it does not say when a row came to be known.
    dated = [name for name in dated if not _BIRTH.search(name_words(name))]
    found = {}
    for name in dated[:MOST_DATE_COLUMNS]:
        moments = as_floats(table.frame[name], rows)
        filled = ~np.isnan(moments)
        if filled.mean() >= LEAST_FILLED:
            dates = pd.factorize(moments[filled], sort=True)[0]
            strengths = _strengths(table, rows[filled], dates, y[filled], task, names, subject)
            if strength := next(filter(None, strengths), None):
                found[name] = strength * filled.mean()
    if not dated and subject is None:
        return next(filter(partial(_counts_time, table, rows, y, task, names), names), None)
    # Dates that follow each other, such as ordered and shipped, are near ties: take the first.
    return next((name for name in found if found[name] >= 0.8 * max(found.values())), None)


def _counts_time(
    table: Table, rows: Ints, y: Array, task: Task, names: Sequence[str], name: str
) -> bool:
    """Return whether a numeric column numbers the steps of a series, or of a panel of them."""
    places = time_columns.steps(table, name, rows, names)
    if places is None or places.max() + 1 < FEWEST_STEPS:
        return False
    if places.max() + 1 < 0.95 * len(rows):
        panels = _series(table, rows, places, names)
        return any(_along_each(y, task, places, series) >= PANEL_SIMILARITY for series in panels)
    if task is Task.REGRESSION:
        # Independent noise around a curve is an ordinary regression on the column.
        y = time_columns.without_trend(y.astype(float), places)
    if any(
        _along(target_similarity.as_scores(y[some], task), places[some])
        for some in _samples(places)
    ):
        return True
    # A quarter may be unlike the next, and yet like the same quarter of the next year.
    return bool(_along_each(y, task, *np.divmod(places, 4)))


def is_forecast(table: Table, rows: Ints, key: str, moments: Array) -> bool:
    """Return whether `key` names long series to forecast, such as shops, and not subjects.

    Such series are predicted from their own past, whereas individuals are new at prediction time.
    """
    if names_individuals(key):
        return False
    keys = as_floats(table.frame[key], rows)
    each = pd.Series(moments).groupby(keys).agg(["nunique", "min", "max", "size"])
    early, late = np.nanquantile(moments, [0.5, 0.8])
    lasting = (each["nunique"] >= FEWEST_STEPS) & (each["min"] <= early) & (each["max"] >= late)
    return bool(each["size"][lasting].sum() > len(rows) / 2)


def _strengths(
    table: Table,
    rows: Ints,
    dates: Ints,
    y: Array,
    task: Task,
    names: Sequence[str],
    subject: str | None,
) -> Iterator[float]:
    """Yield the target's autocorrelation by several measures, each 0 if not significant."""
    if dates.max() + 1 < FEWEST_DATES:
        return
    if subject is None:
        for some in _samples(dates):
            yield _along(target_similarity.as_scores(y[some], task), dates[some])
        for series in _series(table, rows, dates, names):
            yield _along_each(y, task, dates, series)
        return
    # A subject's mean would look like a trend if its rows are close in time, so remove it.
    values = as_floats(table.frame[subject], rows)
    keyed = ~np.isnan(values)
    if not keyed.any():
        return
    codes, dates, y = as_codes(values[keyed]), dates[keyed], y[keyed]
    some = target_similarity.whole_groups(codes)
    scores, own = target_similarity.as_scores(y[some], task), target_similarity.recoded(codes[some])
    levels = target_similarity.means(scores, own)
    # Once subjects are grouped, only a time effect that they share can still leak.
    if is_forecast(table, rows[keyed], subject, dates):
        yield _along_each(y, task, dates, codes)
    yield _along(scores - levels[:, own], dates[some], own)
    yield _along(levels, target_similarity.means(dates[None, some].astype(float), own)[0])


def _samples(dates: Ints) -> Iterator[Ints]:
    """Yield a sample of the whole time span and then, for a long table, a consecutive block."""
    yield subsample(np.arange(len(dates)), target_similarity.MOST_ROWS)
    if len(dates) > target_similarity.MOST_ROWS:
        last = np.searchsorted(np.cumsum(np.bincount(dates)), target_similarity.MOST_ROWS)
        yield subsample(np.flatnonzero(dates <= last), target_similarity.MOST_ROWS)


def _along(scores: Floats, dates: Array, subjects: Ints | None = None) -> float:
    """Return the autocorrelation between successive dates, or else between longer periods."""
    if subjects is not None:
        order = np.argsort(subjects, kind="stable")
        scores, dates, subjects = scores[:, order], dates[order], subjects[order]
    codes = target_similarity.recoded(dates)
    while codes.max() + 1 >= FEWEST_DATES:
        statistic = partial(target_similarity.adjacent, codes=codes)
        shared = statistic(scores)
        if shared >= LEAST_SIMILARITY and target_similarity.beyond_chance(
            statistic, scores, subjects
        ):
            return shared
        codes = codes // 10
    return 0.0


def _along_each(y: Array, task: Task, dates: Ints, series: Ints) -> float:
    """Return the autocorrelation between successive dates within each series of a panel."""
    order = np.argsort(dates, kind="stable")
    some = order[target_similarity.whole_groups(series[order])]
    # One value for each series and date, so that the file's order of ties says nothing.
    span = int(dates.max()) + 1
    cells, codes = np.unique(series[some].astype(np.int64) * span + dates[some], False, True)
    scores = target_similarity.means(target_similarity.as_scores(y[some], task), codes)
    own = target_similarity.recoded(cells // span)
    scores = target_similarity.standardised(scores - target_similarity.means(scores, own)[:, own])
    successive = own[1:] == own[:-1]
    if successive.sum() < FEWEST_DATES:
        return 0.0
    # Correct the negative bias that subtracting each series' mean causes.
    bias = float((scores**2).sum(axis=0) @ (1 / np.bincount(own)[own]))

    def statistic(scores: Floats) -> float:
        products = (scores[:, 1:] * scores[:, :-1]).sum(axis=0)
        return float((products[successive].sum() + bias) / successive.sum())

    shared = statistic(scores)
    real = shared >= 2 * LEAST_SIMILARITY and target_similarity.beyond_chance(
        statistic, scores, own
    )
    return shared if real else 0.0


def _series(table: Table, rows: Ints, dates: Ints, names: Sequence[str]) -> Iterator[Ints]:
    """Yield the codes of a column that identifies a panel's series: each value once per date."""
    sizes = np.bincount(dates)
    if sizes.mean() < 1.5:
        return
    some = np.flatnonzero(np.isin(dates, evenly_spaced(np.arange(len(sizes)), 30)))
    for name in names[:MOST_SERIES_COLUMNS]:
        codes = as_codes(as_floats(table.frame[name], rows[some]))
        cells = len(pd.unique(codes.astype(np.int64) * len(sizes) + dates[some]))
        if cells >= 0.95 * len(some) and codes.max() < 2 * sizes.max():
            yield as_codes(as_floats(table.frame[name], rows))
            return
