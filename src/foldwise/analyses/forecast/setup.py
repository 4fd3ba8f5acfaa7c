"""Builds a forecast's problem from a table and a spec. Every guess is made here."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.analyses.forecast import frequency, plan
from foldwise.analyses.forecast.core.panel import Layout, series_of
from foldwise.analyses.forecast.core.periods import Array, Calendar, times_of
from foldwise.analyses.forecast.inputs import Inputs, choose_inputs
from foldwise.analyses.forecast.options import (
    BASELINE_WORDS,
    HORIZON,
    ORIGINS,
    SEASON,
    SERIES,
    STATISTICAL,
)
from foldwise.analyses.forecast.periods import Periods
from foldwise.analyses.forecast.problem import ForecastProblem
from foldwise.analyses.forecast.time_columns import find_time
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine import notices
from foldwise.engine.alert import Alert, Severity
from foldwise.engine.problem.features import with_own_names
from foldwise.engine.problem.rows import usable_rows
from foldwise.engine.spec import Spec
from foldwise.errors import InputError
from foldwise.text.numbers import count
from foldwise.text.wording import listed

_MOST_CELLS = 30_000_000
_MOST_FORECASTS = 1_000_000


def build_forecast_problem(table: Table, spec: Spec) -> ForecastProblem:
    """Return the problem, or raise an `InputError` that names the cause."""
    if table.layout.sampled_from:
        raise InputError("A forecast needs every row, so --sample cannot be used.", "sample")
    spec = replace(with_own_names(table, replace(spec, time=None)), time=spec.time)
    series = tuple(dict.fromkeys(table.find(name, "series") for name in SERIES.of(spec)))
    time = find_time(table, spec.time, {*spec.target, *series})
    roles = dict.fromkeys(time.values(), "the time") | dict.fromkeys(series, "the series")
    spec = replace(spec, target=(target := _target(table, spec, roles),))

    rows, reasons = usable_rows(table, replace(spec, target=(), time=None))
    date = table.columns[time["date"]] if "date" in time else None
    offset = date.utc_offset if date else 0
    left_out, times = Counter(reasons), times_of(table.frame, time) + offset
    left_out["no time"] = int(np.isnan(times[rows]).sum())
    rows = rows[np.isfinite(times[rows])]
    codes, names = series_of(table.frame[list(series)].iloc[rows], series)
    times, values = times[rows], table.frame[target].to_numpy(dtype=float)[rows]
    has_value = np.isfinite(values)
    if not has_value.any():
        raise InputError(f'No row has both a time and a value of "{target}".', "target")
    order = np.lexsort((times, codes))
    order = order[has_value[order]]
    periods = Periods(times[order], codes[order], values[order], spec, "step" not in time)
    periods.check_filled(may_be_swapped=date is not None and date.dayfirst is not None)

    (first, last), positions = periods.span, periods.calendar.positions(times)
    in_history = has_value & (positions >= first) & (positions <= last)
    present, length = np.unique(codes[in_history]), last - first + 1
    in_future = ~has_value & (positions > last) & np.isin(codes, present)
    others = table.frame.iloc[rows[in_future]].drop(columns=list(roles))
    offered = int(positions[in_future][others.notna().any(axis=1)].max(initial=last)) - last
    usual = offered or frequency.usual_horizon(periods.calendar)
    horizon = HORIZON.of(spec) or max(min(usual, length // 3, length - plan.FEWEST_PERIODS), 1)
    plan.check_length(length, horizon, periods.noun)
    _check_size(len(names), length, horizon, periods.noun)
    in_future &= positions <= last + horizon
    left_out["no target"] = int(np.sum(~has_value & ~in_future))
    left_out["future values"] = int(in_future.sum())
    left_out[f"incomplete {periods.noun}"] = int(np.sum(has_value & ~in_history))

    asked = tuple(season for season in SEASON.of(spec) if season > 1)
    wanted = asked if SEASON.of(spec) else frequency.seasons_of(periods.calendar)
    seasons = tuple(season for season in wanted if 1.5 * season <= length)
    season = (*seasons, 1)[0]
    origins, seals = plan.choose_origins(spec, length, horizon, season, len(present))
    future = pd.Series((codes * horizon + positions)[in_future], rows[in_future])
    sizes = len(present) * horizon, len(names) * (length + horizon)
    inputs = choose_inputs(table, spec, roles, rows[in_history], future, *sizes)
    if spec.model in (*BASELINE_WORDS, *STATISTICAL):
        unused = dict.fromkeys((*inputs.known, *inputs.lagged), f"not used by {spec.model}")
        inputs = Inputs(left_out=inputs.left_out | unused)
    layout = Layout(
        target=target,
        time=time,
        series=series,
        calendar=replace(periods.calendar, offset=offset),
        first=first,
        last=last,
        aggregate=periods.aggregate,
        fill=periods.fill,
        horizon=horizon,
        seasons=seasons,
        lagged=tuple(inputs.lagged),
        known=tuple(inputs.known),
    )
    is_sealed = in_history & (positions > last - horizon) & seals
    problem = ForecastProblem(
        table=table,
        spec=spec,
        layout=layout,
        features=(*layout.known, *layout.lagged),
        left_out=inputs.left_out,
        rows_left_out=dict(+left_out),
        used=rows[in_history | in_future],
        earlier=rows[in_history & ~is_sealed],
        sealed=rows[is_sealed],
        count=len(present),
        origins=origins,
        members={},
        remarks=(),
    )
    if not (periods.dated or SEASON.of(spec)):
        seasons = frequency.season_in(problem.panel.values[:, : origins[0]])
        problem = replace(problem, layout=replace(layout, seasons=seasons))
    empty = [names[at] for at in np.setdiff1d(np.arange(len(names)), present)]
    remarks = (
        *periods.remarks(_series_column(table, rows[order], periods, roles)),
        *_about_zone(layout.calendar),
        *_about_length(problem, periods.noun, (*wanted, 1)[0]),
        *_about_inputs(inputs),
        *[notices.SERIES_FAILED.alert(f"No values, and so no forecast, for {listed(empty)}.")]
        * bool(empty),
    )
    members = plan.choose_members(spec, len(present), length, (*seasons, 1)[0])
    return replace(problem, members=members, remarks=remarks)


def _target(table: Table, spec: Spec, roles: dict[str, str]) -> str:
    if spec.target[1:]:
        raise InputError("A forecast has one --target. Run it once for each column.", "target")
    numeric = [name for name, column in table.columns.items() if column.kind is Kind.NUMERIC]
    free = [name for name in numeric if name not in (*roles, *spec.drop, *spec.features)]
    if not (spec.target or free):
        advice = "To forecast the number of rows, add --derive rows=1."
        raise InputError(f"{table.name} has no numeric column to forecast. {advice}", "target")
    name = (spec.target or free)[-1]
    if name in roles:
        raise InputError(f'"{name}" is {roles[name]}, so it cannot be the target.', "target")
    if name not in numeric:
        kind = table.columns[name].kind
        raise InputError(f'Only numbers can be forecast, and "{name}" is read as {kind}.', "target")
    return name


def _check_size(series: int, length: int, horizon: int, noun: str) -> None:
    if series * length > _MOST_CELLS or series * horizon > _MOST_FORECASTS:
        raise InputError(
            f"{series:,} series of {count(length, noun)}, {horizon:,} ahead, is past the limit of "
            f"{_MOST_CELLS:,} values and {_MOST_FORECASTS:,} forecasts. Use --where, or a longer "
            "--frequency.",
            "frequency",
        )


def _series_column(
    table: Table, rows: Array, periods: Periods, roles: dict[str, str]
) -> str | None:
    """Return a column of few levels that leaves one row to each period, if several have many."""
    if np.mean(periods.sizes > 1) < 0.5 or periods.calendar is not periods.own_calendar:
        return None
    for name in table.columns:
        values = table.frame[name].iloc[rows[:20_000]]
        if (
            name not in (*roles, *periods.spec.target)
            and values.nunique() <= 2 * periods.sizes.max()
        ):
            keys = (values.array, periods.series[:20_000], periods.positions[:20_000])
            if not pd.DataFrame(dict(enumerate(keys))).duplicated().any():
                return name
    return None


def _about_zone(calendar: Calendar) -> Iterator[Alert]:
    if calendar.offset:
        message = f"All times are taken at UTC{calendar.zone}, as the latest one is written."
        yield notices.PERIODS_CHANGED.alert(message)


def _about_length(problem: ForecastProblem, noun: str, season: int) -> Iterator[Alert]:
    history, origins = count(problem.length, noun), len(problem.origins)
    if problem.length < 2 * season:
        only = "Only the simplest models use it" if problem.layout.seasons else "It is not used"
        yield notices.SHORT_SERIES.alert(
            f"The series is too short for a season of {season:,}: it has {history}, and needs two "
            f"seasons. {only}."
        )
    is_few = origins < (ORIGINS.of(problem.spec) or 3)
    changes = [f"only {count(origins, 'past forecast')} can be scored"] * is_few
    changes += ["nothing is sealed"] * (not len(problem.sealed))
    if changes:
        sizes = f"With {history} and a horizon of {problem.layout.horizon:,}"
        yield notices.SHORT_SERIES.alert(f"{sizes}, {listed(changes)}.")


def _about_inputs(inputs: Inputs) -> Iterator[Alert]:
    if inputs.known:
        yield notices.FUTURE_VALUES.alert(
            f"Future values are given for {listed(inputs.known)}. Past forecasts used them too, so "
            "the scores hold only if they are really known ahead.",
            tuple(inputs.known),
        )
    if inputs.incomplete:
        yield notices.FUTURE_VALUES.alert(
            f"Future values of {listed(inputs.incomplete)} are missing for a part of the horizon, "
            "so none is used. Complete them, or shorten --horizon.",
            tuple(inputs.incomplete),
            severity=Severity.WARNING,
        )
