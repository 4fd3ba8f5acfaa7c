"""The pages of the app's drift and scores, which the worker draws one at a time.

The app imports this module for its values, so what is heavy is imported where it is used.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from foldwise.engine.spec import Spec
from foldwise.runs.store.run import StoredRun
from foldwise.views.blocks import Line, View

if TYPE_CHECKING:
    from foldwise.analyses.supervised.monitoring.drifting import Drift
    from foldwise.analyses.supervised.monitoring.scores import Scoring
    from foldwise.datasets.table import Table

T = TypeVar("T")

DRIFT, SCORES = "drift", "overview"
_DISTANCE_HELP = (
    "A column's distance is the share of its rows that would have to change for the two sides to "
    "look alike. It has drifted from 0.1 up, if that is more than chance."
)
_PREDICTIONS_HELP = (
    "A column of predictions against the actual values. The baseline is the mean or the commonest "
    "class of these same rows."
)
_DRIFT_HELP = (
    f"How the new rows differ from the training rows. {_DISTANCE_HELP} "
    "Drift matters most in columns of high importance. It does not prove that "
    "the model is worse: the scores do, once the actual values are known."
)
_SCORES_HELP = (
    "The stored model on these rows, beside the baseline and its original scores. Runs are "
    "compared on the rows that none of them was fitted to. If the paired interval leaves out 0, "
    "the difference is more than luck."
)


@dataclass(frozen=True, kw_only=True)
class Check:
    """Which rows to check, and against which further runs."""

    source: str
    started: int
    """Tells one check from the next, since the file may have changed in between."""
    others: tuple[Path, ...] = ()
    may_look: bool = False


@dataclass(frozen=True, kw_only=True)
class Page:
    view: View
    help: str = ""
    tabs: dict[str, str] = field(default_factory=dict)
    """The titles of the further pages, by name, once the rows are scored."""
    choice: str = ""
    """What can be chosen on this page, from `options`."""
    options: tuple[str, ...] = ()
    needs_look: bool = False


def page(run: StoredRun, check: Check, name: str, chosen: str | None) -> Page:
    """Return one page, with `chosen` as the value of its choice."""
    return (_drift if name == DRIFT else _scores)(run, check, name, chosen)


def table_drift_page(table: Table, source: str, spec: Spec, name: str, chosen: str | None) -> Page:
    """Return the page on how a file differs from a table."""
    from foldwise.analyses.supervised.monitoring.drifting import drift_from_table

    return _drift_page(drift_from_table(table, source, spec), chosen, _DISTANCE_HELP)


def predictions_page(table: Table, spec: Spec, name: str, chosen: str | None) -> Page:
    """Return one page on the predictions in `spec.features`."""
    from foldwise.analyses.supervised.monitoring.prediction_columns import score_given

    return _scores_page(score_given(table, spec), name, chosen, _PREDICTIONS_HELP)


def _drift(run: StoredRun, check: Check, name: str, chosen: str | None) -> Page:
    from foldwise.analyses.supervised.monitoring.drifting import drift_from_run

    found = _cached(run, DRIFT, check.started, lambda: drift_from_run(run, check.source, Spec()))
    return _drift_page(found, chosen, _DRIFT_HELP)


def _drift_page(found: Drift, chosen: str | None, help: str) -> Page:
    from foldwise.analyses.supervised.monitoring.drift_view import by_impact, drift_view

    view = drift_view(found, [chosen] if chosen else [])
    return Page(
        view=_with_notes(view, found.notes),
        help=help,
        choice="column",
        options=tuple(column.name for column in by_impact(found)),
    )


def _scores(run: StoredRun, check: Check, name: str, chosen: str | None) -> Page:
    from foldwise.analyses.supervised.monitoring.stored_models import SealedRowsError, score_runs

    runs = [run, *map(StoredRun, check.others)]
    try:
        scoring = _cached(
            run,
            SCORES,
            check,
            lambda: score_runs(runs, check.source, Spec(), may_look=check.may_look),
        )
    except SealedRowsError as error:
        return Page(view=View("Scores", (Line(str(error), "warning"),)), needs_look=True)
    return _scores_page(scoring, name, chosen, _SCORES_HELP)


def _scores_page(scoring: Scoring, name: str, chosen: str | None, help: str) -> Page:
    from foldwise.analyses.supervised.monitoring.score_views import context_of, draw, views_of

    views = {name: view for name, view in views_of(scoring).items() if name != "rows"}
    tabs = {name: view.title for name, view in views.items()}
    if name not in views:
        return Page(view=_with_notes(draw(scoring), scoring.notes), help=help, tabs=tabs)
    context = context_of(scoring.models[0], scoring.metric)
    choices = {one.name: tuple(one.options(context)) for one in views[name].choices[:1]}
    choice, options = next(iter(choices.items()), ("", ()))
    return Page(
        view=draw(scoring, name, {choice: chosen} if chosen else {}),
        help=views[name].help,
        tabs=tabs,
        choice=choice if options[1:] else "",
        options=options,
    )


def _cached(run: StoredRun, name: str, key: object, compute: Callable[[], T]) -> T:
    if run.cache.get(slot := f"check {name}", [None])[0] != key:
        run.cache[slot] = (key, compute())
    value: T = run.cache[slot][1]
    return value


def _with_notes(view: View, notes: tuple[str, ...]) -> View:
    return View(
        view.title, (*view.blocks, *(Line(note, "muted") for note in notes)), (), view.filler
    )
