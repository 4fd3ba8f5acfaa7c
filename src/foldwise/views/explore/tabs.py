"""The tabs of the Explore screen. Each turns a profile into a page."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal

from foldwise.datasets.table import Table
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.profiling.sketch import Sketch
from foldwise.engine.stats.correlations import METHODS, Method, Pair
from foldwise.engine.stats.distribution import BINS
from foldwise.text.numbers import count, fixed, p_value, percent
from foldwise.views.blocks import BarColumn, Grid, Line, SparkColumn, View
from foldwise.views.explore.alerts import alerts_page
from foldwise.views.explore.by_class import multiples, multiples_view
from foldwise.views.explore.columns import (
    brief_column_view,
    column_view,
    transform_fix,
    value_summary,
)
from foldwise.views.explore.describe import headline
from foldwise.views.explore.formatting import rows_used
from foldwise.views.explore.map import MAP_HELP, map_page
from foldwise.views.explore.missing import (
    incomplete_columns,
    missing_column_view,
    missing_view,
    patterns_view,
)
from foldwise.views.explore.over_time import date_columns, time_page
from foldwise.views.explore.pages import Choices, Entry, Listing, Page, PairGrid
from foldwise.views.explore.pairs import default_scattered, heatmap, pair_view, scatter_matrix
from foldwise.views.explore.target import target_view
from foldwise.views.lazy_list import lazy

_FIRST_PAIRS = 1_000
"""The others are ranked only once they are scrolled to."""
_FEW_ENTRIES = 6


@dataclass(frozen=True)
class Tab:
    title: str
    help: str
    page: Callable[[Profile, Choices], Page]
    choice: Literal["method", "transform", "scattered", "target", None] = None
    """What its page depends on."""


def _note(title: str, text: str) -> View:
    return View(title, (Line(text, "muted"),))


def _first_worth_seeing(
    profile: Profile, entries: Sequence[Entry], preferred: Collection[str] = ()
) -> int:
    """Return the first entry that is not about an identifier, a constant or free text."""
    leaks = {name for alert in profile.alerts if alert.code == "leak" for name in alert.columns}
    dull = profile.left_out.keys() - leaks
    dull |= {name for name, own in profile.table.columns.items() if own.kind in ("text", "empty")}
    places = [at for at, entry in enumerate(entries) if dull.isdisjoint(entry.columns)]
    return next((at for at in places if entries[at].name in preferred), next(iter(places), 0))


def _first_histogram(profile: Profile, entries: Sequence[Entry]) -> int:
    columns = profile.summary.columns.values()
    varied = {own.name for own in columns if own.kind == "numeric" and own.distinct > BINS}
    return _first_worth_seeing(profile, entries, varied)


def _column_entries(profile: Profile, transform: str | None) -> list[Entry]:
    return [
        Entry(
            name,
            partial(column_view, profile, name, transform),
            (name,),
            transform_fix(profile, name, transform),
            partial(brief_column_view, profile, name),
        )
        for name in profile.summary.columns
    ]


def _shapes(profile: Profile, after: int) -> SparkColumn:
    table = profile.table
    return SparkColumn([Sketch(table, name) for name in table.columns], after, "shape")


def _overview(profile: Profile, _: Choices) -> Listing:
    summary, entries = profile.summary, _column_entries(profile, None)
    strengths = {each.column: fixed(each.value, 2) for each in profile.strengths}
    incomplete = any(column.missing for column in summary.columns.values())
    rows = [
        (
            name,
            column.kind,
            *[percent(column.missing / summary.rows) if column.missing else ""] * incomplete,
            count(column.distinct),
            *([strengths.get(name, "target")] if profile.outcomes else []),
            value_summary(column, summary.rows),
        )
        for name, column in summary.columns.items()
    ]
    related = ["strength"] if profile.outcomes else []
    header = ("column", "kind", *["missing"] * incomplete, "distinct", *related, "values")
    last = len(header) - 1
    grid = Grid(
        header, rows, text_columns=(0, 1, last), asides=(last,), charts=(_shapes(profile, 1),)
    )
    start = _first_histogram(profile, entries)
    return Listing(headline(profile).text, grid, entries, start, wide=True, enter="column")


def columns_under(note: str, profile: Profile) -> Page:
    """Return the table's columns under a note, for a tab that has nothing else to show.

    Their kinds and values show why that is, or what the note may have overlooked.
    """
    return replace(_overview(profile, Choices()), title=note)


def _columns(profile: Profile, choices: Choices) -> Page:
    entries = _column_entries(profile, choices.transform)
    grid = Grid(("column",), [(entry.name,) for entry in entries], charts=(_shapes(profile, 0),))
    return Listing(count(len(entries), "column"), grid, entries, _first_histogram(profile, entries))


def _missing(profile: Profile, _: Choices) -> Page:
    if not (columns := incomplete_columns(profile)):
        return missing_view(profile)
    total = profile.summary.rows
    entries = [Entry("(any column)", partial(patterns_view, profile))]
    entries += [
        Entry(own.name, partial(missing_column_view, profile, own.name), (own.name,))
        for own in columns
    ]
    counts = [total - profile.missing_patterns.complete, *(column.missing for column in columns)]
    rows = [(e.name, count(n), percent(n / total)) for e, n in zip(entries, counts, strict=True)]
    grid = Grid(("column", "rows", ""), rows, charts=(BarColumn(counts, 2, full=total),))
    return Listing("Missing values", grid, entries, wide=len(entries) <= _FEW_ENTRIES)


def _target(profile: Profile, _: Choices) -> Page:
    strengths = profile.strengths
    entries = [
        Entry(each.column, partial(target_view, profile, each), (each.column,))
        for each in strengths
    ]
    sizes = [each.value and abs(each.value) for each in strengths]
    rows = [[each.column, fixed(each.value, 2)] for each in strengths]
    header, start = ["column", ""], _first_worth_seeing(profile, entries)
    if profile.p_values:
        header.append("p")
        rows = [[*row, p_value(p)] for row, p in zip(rows, profile.p_values, strict=True)]
    if multiples(profile)[1:]:
        draw = partial(multiples_view, profile)
        entries.insert(0, Entry("(all numeric)", draw, alone=draw))
        rows.insert(0, [entries[0].name, *[""] * (len(header) - 1)])
        sizes, start = [None, *sizes], start + 1
    grid = Grid(header, rows, charts=(BarColumn(sizes, 1, full=1),))
    return Listing("Strength", grid, entries, start, ranked=True)


def _too_few(method: Method) -> View:
    needs = "categories" if method == "cramers_v" else "numeric columns"
    name = METHODS[method]
    return _note(name, f"{name} needs two {needs} that vary. Try another measure.")


def _pair_entry(profile: Profile, method: Method, pair: Pair) -> Entry:
    names = pair.first, pair.second
    return Entry(" ".join(names), partial(pair_view, profile, method, pair), names)


def _pairs(profile: Profile, choices: Choices) -> Page:
    method = choices.method
    pairs = profile.pairs(method)
    if not (total := pairs.count):
        return _too_few(method)
    first, whole = pairs.ranking(_FIRST_PAIRS), cache(pairs.ranking)

    def pair(at: int) -> Pair:
        return pairs.pair_at((first if at < len(first) else whole())[at])

    def row(at: int) -> tuple[str, str, str]:
        return (own := pair(at)).first, own.second, fixed(own.value, 2)

    entries = lazy(total, lambda at: _pair_entry(profile, method, pair(at)))
    rows = lazy(total, row, [("", "", "-0.99")])
    bars = BarColumn(lazy(total, lambda at: abs(pair(at).value)), 2, full=1)
    header = ("column", "with", METHODS[method].split()[-1])
    grid = Grid(header, rows, text_columns=(0, 1), charts=(bars,))
    start = _first_worth_seeing(profile, entries[:_FIRST_PAIRS])
    return Listing(f"Strongest by {METHODS[method]}", grid, entries, start, enter="zoom")


def _heatmap(profile: Profile, choices: Choices) -> Page:
    method, matrix = choices.method, heatmap(profile, choices.method)
    if not isinstance(strongest := _pairs(profile, choices), Listing):
        return strongest

    def entry(row: int, column: int) -> Entry:
        x, y = matrix.columns[column], matrix.rows[row]
        if x == y:
            return Entry(x, partial(column_view, profile, x), (x,))
        return _pair_entry(profile, method, Pair(x, y, matrix.values[row][column] or 0))

    x, y = strongest.entries[strongest.start].columns
    return PairGrid(matrix, entry, (matrix.rows.index(y), matrix.columns.index(x)))


def _scatter(profile: Profile, choices: Choices) -> Page:
    names = choices.scattered or default_scattered(profile)
    if len(names) < 2:
        return _note("Scatter matrix", "A scatter needs two numeric columns.")
    matrix = scatter_matrix(profile, names, diagonal=choices.roomy or len(names) == 2)
    return replace(matrix, title=f"Scatter matrix of {rows_used(profile)}")


_MEASURES = (
    "Pearson's r (-1 to 1) says how well two numbers follow a straight line, and Spearman's ρ how "
    "well they follow any rising or falling curve. Cramér's V (0 to 1) does the same for "
    "categories. Near 0 is no relation; past 0.95 one column adds little to the other."
)
TABS = (
    Tab(
        "Overview",
        "Each column's shape and statistics, over all rows, and its strength against the target. "
        "q1 and q3 enclose the middle half of the values. A mean far from the median hints at a "
        "long tail or at outliers.",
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
        "The missing values in each column, and which come in the same rows. Columns that go "
        "missing together usually share a cause, which may itself bear on the target.",
        _missing,
    ),
    Tab(
        "Target",
        "How much each column alone says about the target, from 0 to 1, on the training rows. "
        "Near 1, suspect a leak. A weak column may still help together with others. p is the "
        "chance of so strong a relation by luck, corrected for the number of columns. It is not "
        "given where rows are tied by group or time. The first entry overlays the classes' "
        "distributions in every numeric column.",
        _target,
        "target",
    ),
    Tab("Map", MAP_HELP, map_page),
    Tab("Pairs", _MEASURES, _pairs, "method"),
    Tab("Heatmap", _MEASURES, _heatmap, "method"),
    Tab(
        "Scatter",
        "Each two of a few columns, coloured by class. Where there is room, the diagonal has "
        "each column's histogram. Classes that lie apart are easy to learn.",
        _scatter,
        "scattered",
    ),
    Tab(
        "Time",
        "The target and each number along the table's dates. A trend or a jump means that rows "
        "from one period may not tell how a model does in another.",
        time_page,
    ),
    Tab(
        "Alerts",
        "What may mislead a model, gravest first. A fix changes the form on the Model screen, "
        "never your file.",
        alerts_page,
    ),
)


def tabs_for(table: Table | None) -> list[Tab]:
    """Return the tabs that suit a table: Time only if it has dates."""
    return [tab for tab in TABS if tab.page is not time_page or (table and date_columns(table))]
