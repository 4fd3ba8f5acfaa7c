"""The panes under the list of runs: the folds of the ticked runs, and one run's choices."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from foldwise.errors import FoldwiseError
from foldwise.runs.store.root import Store
from foldwise.runs.store.state import RunSummary, Status
from foldwise.screens.background import import_pandas
from foldwise.screens.runs.listing import Entry, RunListing
from foldwise.text.numbers import byte_size, duration
from foldwise.text.safe import shorten
from foldwise.views.blocks import Grid, Line, View
from foldwise.views.runs import FoldScores, differences, fold_lines, fold_scores, side_by_side

_MOST_LINES = 4
_LONGEST_VALUE = 160


class FoldPlots:
    """Draws runs' folds side by side. Each run's result is read once."""

    def __init__(self, store: Store, listing: RunListing) -> None:
        self._store, self._listing = store, listing
        self._known: dict[tuple[str, float | None], FoldScores] = {}
        self._plots: dict[tuple[str, float | None], View] = {}

    def views(
        self, runs: Sequence[RunSummary], title: str, *, wide: bool
    ) -> tuple[View, list[View]]:
        """Return the folds as dots, and the plots that go under them. It reads files.

        The first few runs' folds are drawn as lines. A lone run in a `wide` window, or the first of
        runs that have no folds, gets its main plot.
        """
        apart, named = self._set_apart(runs), []
        for one in runs:
            with suppress(FoldwiseError):  # It has no result.
                if (key := (one.run, one.score)) not in self._known:
                    self._known[key] = fold_scores(self._store.run(one.run))
                parts = (one.name or one.model, not one.name and apart.get(one.run))
                if one.score is not None:
                    named.append((", ".join(part for part in parts if part), self._known[key]))
        dots = View(title, side_by_side(named) or (Line("No scores to plot.", "muted"),))
        alike = [(name, own.folds) for name, own in named if own.subject == named[0][1].subject]
        plots, is_alone = [], not alike[1:]
        if any(len(folds) > 1 for _, folds in alike):
            if is_alone and named[0][1].baseline:
                alike.append(("baseline", named[0][1].baseline))
            title = f"{named[0][1].subject}, fold by fold"
            plots.append(View(title, (fold_lines(alike[:_MOST_LINES]),)))
        if (not plots or (is_alone and wide)) and (main := self._main_plot(runs[0])):
            plots.append(main)
        # A window too low for a pane of its own may still have room for it under the dots.
        return replace(dots, filler=lambda: plots[0].blocks if plots else ()), plots

    def _set_apart(self, runs: Sequence[RunSummary]) -> dict[str, str]:
        """Return what sets each run apart from any others that share its axis."""
        groups: dict[object, list[str]] = {}
        for one in runs:
            groups.setdefault((one.metric, one.target or one.table), []).append(one.run)
        apart: dict[str, str] = {}
        for ids in (own for own in groups.values() if own[1:]):
            words = differences([self._listing.choices.get(run, {}) for run in ids])
            apart.update(zip(ids, words, strict=True))
        return apart

    def _main_plot(self, one: RunSummary) -> View | None:
        if one.status is Status.DONE and (one.run, one.score) not in self._plots:
            import_pandas()
            from foldwise.views.stored import main_plot

            with suppress(FoldwiseError):
                if view := main_plot(self._store.run(one.run)):
                    title = f"{view.title}: {one.name or one.model}"
                    self._plots[one.run, one.score] = replace(view, title=title)
        return self._plots.get((one.run, one.score))


def choices_view(entry: Entry, listing: RunListing) -> View:
    """Return what a run was given, and how it went."""
    run = entry.summary
    rows = [("table", run.table), ("target", run.target)]
    rows.append(("best" if entry.members else "model", run.model))
    choices = listing.choices.get(run.run, {})
    rows += [
        (name, shorten(", ".join(values), _LONGEST_VALUE) or "yes")
        for name, values in choices.items()
    ]
    rows += [("took", duration(run.seconds)), ("on disk", byte_size(run.bytes))]
    grid = Grid((), [(a, b) for a, b in rows if b], text_columns=(0, 1), wrap=True)
    cause = [Line(run.cause, "warning")] if run.cause else []
    return View(f"{'Comparison' if entry.members else 'Run'} {entry.key}", (*cause, grid))
