"""Drift and scores of the open table, which need no run."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from foldwise.analyses.supervised.monitoring import pages
from foldwise.datasets.table import Table
from foldwise.engine.spec import Spec
from foldwise.runs.jobs.requests import Pending, ask_without_run
from foldwise.screens.actions.open_file import OpenDialog
from foldwise.screens.actions.pages import PagesScreen
from foldwise.screens.dialogs.basic import if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.session.paths import absolute_path
from foldwise.screens.session.session import Session


def compare_with_a_file(session: Session, table: Table) -> None:
    """Ask for a file, and show how it differs from the table. It gets the table's steps."""

    def chosen(file: str) -> None:
        spec = Spec(recipe=session.spec.recipe)
        draw = partial(pages.table_drift_page, table, absolute_path(file), spec)
        title = f"{Path(file).name} against {table.name}"
        session.app.push_screen(TablePages(session, title, {pages.DRIFT: "Drift"}, draw))

    dialog = OpenDialog(session, "Compare with which later rows?")
    session.app.push_screen(dialog, if_answered(chosen))


def score_a_column(session: Session, table: Table, predicted: str) -> None:
    """Ask for the column of actual values, and score a column of predictions against it."""

    # `predict` writes a probability for each class, and more than two are scored together.
    shares = [name for name in table.columns if name.startswith("probability_")]
    columns = shares if predicted in shares and len(shares) > 2 else [predicted]

    def chosen(actual: str) -> None:
        spec = Spec(target=(actual,), features=tuple(columns), where=session.spec.where)
        draw = partial(pages.predictions_page, table, spec)
        title = f"{predicted} as predictions of {actual}"
        session.app.push_screen(TablePages(session, title, {pages.SCORES: "Scores"}, draw))

    others = [name for name in table.columns if name not in columns]
    target = next(iter(session.spec.target), None)
    pick = Pick(f"Which column does {predicted} predict?", others, target)
    session.app.push_screen(pick, if_answered(chosen))


class TablePages(PagesScreen):
    def __init__(
        self,
        session: Session,
        title: str,
        titles: dict[str, str],
        draw: Callable[[str, str | None], pages.Page],
    ) -> None:
        super().__init__(session, title, titles)
        self._draw = draw

    def _ask(self, tab: str, chosen: str | None) -> Pending[pages.Page]:
        return ask_without_run(self._session.store.root, self._draw, tab, chosen)
