"""The tabs of the Explore screen. Each turns a profile into a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from foldwise.charts.chart import Matrix
from foldwise.engine.alert import Alert, Fix
from foldwise.engine.data_checks import CHECKS
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.stats.correlations import METHODS, Method
from foldwise.text.numbers import fixed
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.views.explore.columns import (
    column_view,
    missing_view,
    statistics_grids,
    transform_fix,
)
from foldwise.views.explore.describe import headline
from foldwise.views.explore.marks import alert_line, as_flags, is_fixed
from foldwise.views.explore.pairs import default_scattered, heatmap, pair_view, scatter_matrix
from foldwise.views.explore.target import target_view
from foldwise.views.prose import SIGNS

OVERVIEW_COLUMNS = 200
LISTED_PAIRS = 300


@dataclass(frozen=True)
class Choices:
    """What the user has set by key."""

    method: Method = "pearson"
    transform: str | None = None
    scattered: tuple[str, ...] = ()


@dataclass(frozen=True)
class Entry:
    """A row of a list, the view that goes with it, and a change to the spec that it offers."""

    cells: tuple[str, ...]
    draw: Callable[[], View]
    fix: Fix | None = None


@dataclass(frozen=True)
class Listing:
    header: tuple[str, ...]
    entries: Sequence[Entry]
    text_columns: tuple[int, ...] = (0,)
    wide: bool = False
    """The list stands above its view, not beside it."""

    @property
    def grid(self) -> Grid:
        return Grid(self.header, [entry.cells for entry in self.entries], "", self.text_columns)


Page = View | Listing | Matrix


@dataclass(frozen=True)
class Tab:
    title: str
    help: str
    page: Callable[[Profile, Choices], Page]
    choice: Literal["method", "transform", "scattered", "target", None] = None
    """What its page depends on."""


def _note(text: str) -> View:
    return View(text, (Line(text, "muted"),))


def _overview(profile: Profile, _: Choices) -> Page:
    columns, alerts = list(profile.summary.columns.values()), profile.alerts
    blocks: list[Block] = [headline(profile)]
    if alerts:
        codes = ", ".join(dict.fromkeys(alert.code for alert in alerts))
        blocks.append(Line(f"See Alerts: {codes}.", alerts[0].severity.value))
    blocks += statistics_grids(columns[:OVERVIEW_COLUMNS])
    if more := len(columns[OVERVIEW_COLUMNS:]):
        blocks.append(Line(f"The Columns tab has the other {more:,}.", "muted"))
    return View("Overview", tuple(blocks))


def _columns(profile: Profile, choices: Choices) -> Page:
    entries = [
        Entry(
            (name, column.kind),
            partial(column_view, profile, name, choices.transform),
            transform_fix(profile, name, choices.transform),
        )
        for name, column in profile.summary.columns.items()
    ]
    return Listing(("column", "kind"), entries, (0, 1))


def _target(profile: Profile, _: Choices) -> Page:
    entries = [
        Entry((each.column, fixed(each.value, 2)), partial(target_view, profile, each))
        for each in profile.strengths
    ]
    return Listing(("column", "strength"), entries)


def _too_few(method: Method) -> View:
    needs = "categories" if method == "cramers_v" else "numeric columns"
    return _note(f"{METHODS[method]} needs two {needs} that vary. Try another measure.")


def _pairs(profile: Profile, choices: Choices) -> Page:
    method = choices.method
    entries = [
        Entry((p.first, p.second, fixed(p.value, 2)), partial(pair_view, profile, method, p))
        for p in profile.pairs(method).strongest(LISTED_PAIRS)
    ]
    header = ("column", "with", METHODS[method].split()[-1])
    return Listing(header, entries, (0, 1)) if entries else _too_few(method)


def _heatmap(profile: Profile, choices: Choices) -> Page:
    matrix = heatmap(profile, choices.method)
    return matrix if len(matrix.rows) > 1 else _too_few(choices.method)


def _scatter(profile: Profile, choices: Choices) -> Page:
    names = choices.scattered or default_scattered(profile)
    if len(names) < 2:
        return _note("A scatter needs two numeric columns.")
    return scatter_matrix(profile, names)


def _alerts(profile: Profile, _: Choices) -> Page:
    entries = [
        Entry(
            (f"{SIGNS[alert.severity.value]} {alert.code}", alert.message),
            partial(_alert_view, profile, alert),
            alert.fix,
        )
        for alert in profile.alerts
    ]
    if not entries:
        more = "" if profile.problem else " Leaks and imbalance show once there is a target."
        return View("Alerts", (Line(f"No alerts.{more}", "good"),))
    return Listing((), entries, (0, 1), wide=True)


def _alert_view(profile: Profile, alert: Alert) -> View:
    blocks = [alert_line(alert)]
    if alert.code in CHECKS:
        blocks.append(Line(CHECKS[alert.code].help, "muted"))
    if fix := alert.fix:
        label = "Agree, and clear this alert" if is_fixed(profile, alert) else fix.label
        blocks += [Line(f"Fix: {label}."), Line(as_flags(fix), "muted")]
    return View(alert.message, tuple(blocks))


_MEASURES = (
    "Pearson's r (-1 to 1) says how well two numbers follow a straight line, and Spearman's ρ how "
    "well they follow any rising or falling curve. Cramér's V (0 to 1) does the same for "
    "categories. Near 0 is no relation; past 0.95 one column adds little to the other."
)
TABS = (
    Tab(
        "Overview",
        "Each column's statistics, over all rows. q1 and q3 enclose the middle half of the values. "
        "A mean far from the median hints at a long tail or at outliers.",
        _overview,
    ),
    Tab(
        "Columns",
        "The box holds the middle half of the values, and the marks past its whiskers are "
        "outliers: over 1.5 box lengths away. Skew is 0 for an even shape and over 2 for a long "
        "right tail; the figures in brackets are what each transform would leave.",
        _columns,
        "transform",
    ),
    Tab(
        "Missing",
        "The gaps in each column, and which come in the same rows. Columns that go missing "
        "together usually share a cause, which may itself bear on the target.",
        lambda profile, _: missing_view(profile),
    ),
    Tab(
        "Target",
        "How much each column alone says about the target, from 0 to 1, on the training rows. "
        "Near 1, suspect a leak. A weak column may still help together with others.",
        _target,
        "target",
    ),
    Tab("Pairs", _MEASURES, _pairs, "method"),
    Tab("Heatmap", _MEASURES, _heatmap, "method"),
    Tab(
        "Scatter",
        "Each two of a few columns, coloured by class. Classes that lie apart are easy to learn.",
        _scatter,
        "scattered",
    ),
    Tab(
        "Alerts",
        "What may mislead a model, gravest first. A fix changes the form on the Model screen, "
        "never your file.",
        _alerts,
    ),
)
