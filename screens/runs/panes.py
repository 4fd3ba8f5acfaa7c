"""How the Runs screen shares its room between the list and the panes under it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from textual.app import ComposeResult
from textual.geometry import Size

from foldwise.errors import FoldwiseError
from foldwise.runs.store.root import arrange
from foldwise.runs.store.state import RunSummary
from foldwise.runs.store.tables import Tables
from foldwise.screens.background import work
from foldwise.screens.base import BaseScreen
from foldwise.screens.runs.details import FoldPlots, choices_view
from foldwise.screens.runs.listing import Entry, RunListing
from foldwise.screens.runs.run_list import RunList
from foldwise.screens.setup_panes import SetupPanes, is_the_forms
from foldwise.views.blocks import View
from foldwise.views.layout_cache import page_of
from foldwise.widgets.caption import Caption
from foldwise.widgets.dashboard import LEAST_PLOT, Card, Dashboard
from foldwise.widgets.pane import FRAME, Pane, is_roomy

_BARS = 3
_LEAST_PANES, _LEAST_LIST = 10, 6
_DETAILS = 4
_MOST_PLOTTED = 30
_MOST_BYTES = 20_000_000
"""A larger stored table is not loaded just to describe it."""


class RunPanes:
    """The list's frame, and under it the runs' folds, or else what the running job works on."""

    def __init__(self, screen: BaseScreen, runs: RunList, listing: RunListing) -> None:
        self._screen, self._list, self._listing = screen, runs, listing
        self._frame, self._details = Pane(runs, title="Runs", framed=False), Caption(id="details")
        self._panes, self._setup = Dashboard(), SetupPanes(screen.session)
        self._panes.display = self._setup.display = False
        self._plots = FoldPlots(screen.session.store, listing)
        self._summaries: Sequence[RunSummary] = ()
        self._ticked: Sequence[str] = ()

    def widgets(self) -> ComposeResult:
        yield from (self._frame, self._panes, self._setup, self._details)

    def show(self, summaries: Sequence[RunSummary], ticked: Sequence[str]) -> None:
        """Plot the ticked runs. With none, plot the cursor's run and its neighbours if they fit."""
        self._summaries, self._ticked = summaries, ticked
        entry, roomy = self._list.entry, is_roomy(self._screen.app.size)
        self._frame.framed = roomy
        known = {one.run: one for one in self._summaries}
        runs, title = [known[run] for run in self._ticked if run in known], "Ticked runs, by fold"
        if entry and not runs and (roomy or self._plots_under_list()):
            runs, title = self._neighbours(entry), "Runs on this table and target, by fold"
        self._setup.display = entry is not None and self._show_setup(entry)
        if self._setup.display:
            runs, self._setup.styles.height = [], self._spare_lines() - FRAME.height * roomy
        if entry and runs:
            job = partial(self._plots.views, runs, title, wide=roomy)
            work(self._screen, job, partial(self._show_plot, entry), group="plot", tables=False)
        else:
            self._screen.workers.cancel_group(self._screen, "plot")
            self._panes.show((), Size())
            self._details.display = True

    def _show_setup(self, entry: Entry) -> bool:
        """Show what the run works on, if there is room and no score to plot. Return whether."""
        if self._ticked or self._spare_lines() < _LEAST_PANES:
            return False
        if any(one.score is not None for one in self._neighbours(entry)):
            return False
        session = self._screen.session
        with suppress(FoldwiseError):
            if is_the_forms(run := session.store.run(entry.summary.run), session):
                self._setup.update()
                return True
            if Tables(run.root).size(run.header.table) <= _MOST_BYTES:
                self._setup.describe(run)
                return True
        return False

    def _spare_lines(self) -> int:
        """Return the lines that the list and the details leave in a small window."""
        return self._height - _DETAILS - self._list.row_count - 1

    @property
    def _height(self) -> int:
        """The lines between the bars."""
        return self._screen.window.height - _BARS

    def _plots_under_list(self) -> bool:
        """Whether a small window has room, and scores to plot that will not change."""
        return (
            self._spare_lines() >= _LEAST_PANES
            and any(one.score is not None for one in self._summaries)
            and not any(one.status.active for one in self._summaries)
        )

    def _neighbours(self, entry: Entry) -> list[RunSummary]:
        if entry.members:
            return list(entry.members)
        own = entry.summary
        listed = (other.summary for other in self._listing.entries(self._summaries, ()))
        alike = (one for one in listed if (one.table, one.target) == (own.table, own.target))
        runs = {one.run: one for one in (own, *alike) if one.metric == own.metric}
        return arrange(list(runs.values())[:_MOST_PLOTTED], sort="score")

    def _show_plot(self, entry: Entry, views: tuple[View, list[View]]) -> None:
        (dots, plots), window = views, self._screen.app.size
        room, rows = self._height, [[Card(dots, width=2)]]
        needed = len(page_of(dots, window.width // 2, None, self._screen.session.look).lines)
        height = min(needed + FRAME.height, room * 3 // 5)
        if self._frame.framed:
            rows[0].append(Card(choices_view(entry, self._listing)))
            listed = max(self._list.row_count + 1 + FRAME.height, _LEAST_LIST)
            first_row = max(height, _LEAST_PANES)
            height = max(first_row, room - listed)
            if plots and height - first_row >= LEAST_PLOT:
                rows.append([*map(Card, plots)])
        if under_list := not (self._frame.framed or self._ticked):
            height = self._spare_lines()
            if plots and height >= 2 * needed:  # So few runs would leave their pane half empty.
                rows = [[Card(plots[0])]]
        self._details.display = under_list
        self._panes.styles.height = height
        self._panes.show(rows, Size(window.width - 2, height))
