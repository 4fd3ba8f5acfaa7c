"""The tabs of the Explore screen as pages to print."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice

import numpy as np

from foldwise.charts.chart import Matrix
from foldwise.engine.profiling.profile import Profile
from foldwise.errors import InputError
from foldwise.text.numbers import count
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.views.explore.pages import Choices, Listing, PairGrid
from foldwise.views.explore.tabs import TABS, Tab, tabs_for

_DRAWN = 3
"""How many entries of a ranked list are drawn, unless columns are named."""
_MOST_CHARTED = 50
_MOST_IN_HEATMAP = 60
"""Its cells grow with the square of the columns."""


def titled(views: Iterable[View]) -> Iterator[Block]:
    """Yield the blocks of several views, each under its title."""
    for view in views:
        yield from (Grid((), (), view.title), *view.blocks)


def tabs_view(
    profile: Profile, names: Collection[str], choices: Choices, columns: Collection[str] = ()
) -> View:
    """Return the tabs with these names, or every tab for `all`, with the charts of `columns`."""
    if "target" in names and not profile.outcomes:
        raise InputError("The target view needs a target. Name one with --target.", "target")
    tabs = (
        tabs_for(profile.table) if "all" in names else [t for t in TABS if t.title.lower() in names]
    )
    shown = (tab for tab in tabs if tab.choice != "target" or profile.outcomes)
    views = (view for tab in shown for view in _views(profile, tab, choices, columns))
    return View(profile.table.name, tuple(titled(views)))


def _views(
    profile: Profile, tab: Tab, choices: Choices, columns: Collection[str]
) -> Iterator[View]:
    page = tab.page(profile, choices)
    if isinstance(page, PairGrid):
        yield View(tab.title, (_strongest_part(page.matrix, columns),))
    elif not isinstance(page, Listing):
        yield page
    else:
        if tab.title not in ("Columns", "Map", "Alerts"):
            yield View(tab.title, (Line(page.title, "muted"), page.grid))
        entries = page.entries
        is_ranked = tab.title in ("Target", "Pairs", "Time")
        if columns:
            named = (entry for entry in entries if not {*entry.columns}.isdisjoint(columns))
            entries = list(islice(named, _DRAWN * len(columns) if is_ranked else None))
        elif is_ranked:
            entries = entries[page.start : page.start + _DRAWN]
        elif tab.title == "Map":
            entries = [entries[page.start]]
        if page.enter != "column" or columns:
            most = len(entries) if columns or page.wide else _MOST_CHARTED
            for own in entries[:most]:
                yield (own.brief if page.wide and own.brief else own.draw)()
            if more := len(entries[most:]):
                advice = Line("Name any of them with --column to see its charts.", "muted")
                yield View(count(more, "more column"), (advice,))


def _strongest_part(matrix: Matrix, named: Collection[str]) -> Matrix:
    """Return a wide heatmap's named columns, and those that are in its strongest pairs."""
    if len(matrix.rows) <= _MOST_IN_HEATMAP:
        return matrix
    values = np.asarray(matrix.values, dtype=float)
    sizes = np.nan_to_num(abs(values))
    np.fill_diagonal(sizes, [2 * (name in named) for name in matrix.rows])
    kept = np.sort(np.argsort(-sizes.max(axis=1), kind="stable")[:_MOST_IN_HEATMAP])
    names = [matrix.rows[at] for at in kept]
    title = f"{matrix.title}: the {len(kept)} most related"
    return Matrix(title, names, names, values[np.ix_(kept, kept)].tolist(), matrix.scale)
