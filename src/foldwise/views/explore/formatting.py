"""Formatting that the views of a profile share: a column's values, axes and alerts."""

import shlex
from collections.abc import Sequence

from foldwise.charts.chart import Axis, Box
from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Alert, Fix
from foldwise.engine.data_checks.identifiers import YEARS
from foldwise.engine.options import OPTIONS
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.profiling.summary import ColumnSummary
from foldwise.engine.profiling.targets import GroupMeans
from foldwise.engine.stats.distribution import Distribution
from foldwise.text.numbers import compact, count, number
from foldwise.views.blocks import Line

_LARGE = 1e9


def spell(column: ColumnSummary, value: float | None) -> str:
    """Return a value of a column as text: a number or a date."""
    if value is not None and column.kind is Kind.DATE:
        return column.spell_date(value)
    return figure(column.shape, value)


def figure(shape: Distribution | None, value: float | None, digits: int = 4) -> str:
    """Return one of a column's statistics. Where the column may be years, it has no comma."""
    written = compact(value) if abs(value or 0) >= _LARGE else number(value, digits)
    years = shape and YEARS[0] <= shape.min and shape.max <= YEARS[1]
    return written.replace(",", "") if years else written


def axis_of(column: ColumnSummary, label: str = "") -> Axis:
    """Return an axis for a column's values."""
    return Axis(label, whole=column.kind is Kind.BOOLEAN, dates=column.kind is Kind.DATE)


def box_of(label: str, shape: Distribution) -> Box:
    low, high = shape.whiskers
    return Box(label, low, shape.q1, shape.median, shape.q3, high, shape.far)


def rows_used(profile: Profile, used: int | None = None) -> str:
    """Return which rows a view uses, such as `712 training rows`."""
    rows = count(len(profile.rows), "training row" if profile.problem else "row")
    return rows if used in (None, len(profile.rows)) else f"{used:,} of {rows}"


def rates_note(profile: Profile, shown: Sequence[GroupMeans]) -> list[Line]:
    """Return the line that says which rows the target's rates or means are from, if any show."""
    return [Line(f"{shown[0].column} is from the {rows_used(profile)}.", "muted")] if shown else []


def alert_line(alert: Alert) -> Line:
    return Line(alert.message, alert.severity.value)


def is_fixed(profile: Profile, alert: Alert) -> bool:
    """Tell whether an alert is about columns that are left out already."""
    return bool(alert.columns) and all(name in profile.left_out for name in alert.columns)


def as_flags(fix: Fix) -> str:
    """Return a fix as it is typed on the command line."""
    given = ((OPTIONS[name], value) for name, value in fix.options.items())
    return shlex.join(part for own, value in given for part in own.arguments(own.read(value)))
