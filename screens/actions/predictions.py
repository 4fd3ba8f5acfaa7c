"""A file's predictions: a table to sort, filter, explain and save."""

from __future__ import annotations

from pathlib import Path
from typing import ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.binding import BindingType

from foldwise.datasets.read import read_table
from foldwise.runs.jobs.requests import ask
from foldwise.runs.results.predicting import PredictionSummary, predict_whole
from foldwise.runs.store.run import StoredRun
from foldwise.screens.actions.open_file import OpenDialog
from foldwise.screens.actions.record import ListedRows
from foldwise.screens.actions.rows import RowsScreen
from foldwise.screens.actions.save_predictions import SavePredictionsDialog
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import Dialog, MessageDialog, if_answered
from foldwise.screens.session.session import Session
from foldwise.text.numbers import count
from foldwise.views.links import RowSet
from foldwise.views.record import table_of
from foldwise.widgets import keys
from foldwise.widgets.caption import Caption
from foldwise.widgets.frame.bars import LabelledKeys

_TOO_LARGE = "The file is too large to list here, but its predictions can be saved."

Predicted = tuple[ListedRows, PredictionSummary]


def predict_a_file(session: Session, run: StoredRun) -> None:
    """Ask for a file of new rows, and show the run's predictions for it."""
    app = session.app

    def chosen(file: str) -> None:
        path = Path(file).expanduser()
        source = str(path.absolute()) if path.exists() else file
        app.push_screen(_Predicting(run, source))

    app.push_screen(OpenDialog(session, "Predict a file"), if_answered(chosen))


class _Predicting(Dialog[None]):
    """Stands while the worker predicts, and gives way to the table."""

    def __init__(self, run: StoredRun, source: str) -> None:
        super().__init__("Predict a file")
        self._run, self._source = run, source
        self._caption = Caption(f"Predicting {Path(source).name}…", "muted")

    def body(self) -> ComposeResult:
        yield self._caption

    def on_mount(self) -> None:
        def failed(error: Exception) -> None:
            self._caption.show(str(error), "danger")

        work(self, self._predict, self._show, group="predict", failed=failed)

    def _predict(self) -> Predicted | None:
        if (found := ask(self._run, predict_whole, self._source).result()) is None:
            return None
        cells, ours, summary = found
        ours = ours.round({name: 6 for name in ours if str(name).startswith("probability_")})
        leading = {str(name): values.to_numpy() for name, values in ours.items()}
        rows = RowSet(read_table(cells), np.arange(len(cells)), leading)
        return ListedRows(rows, table_of(rows), self._run, self._source), summary

    def _show(self, found: Predicted | None) -> None:
        app = self.app
        self.answer(None)
        if found is None:
            app.push_screen(SavePredictionsDialog(self._run, self._source, note=_TOO_LARGE))
        else:
            app.push_screen(PredictionsScreen(self._run, self._source, *found))


class PredictionsScreen(RowsScreen):
    """The predictions before the file's own columns, under the gravest note."""

    DEFAULT_CSS = "PredictionsScreen > Caption { max-height: 3; padding: 0 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [keys.SAVE_PREDICTIONS, keys.NOTES]

    def __init__(
        self, run: StoredRun, source: str, listed: ListedRows, summary: PredictionSummary
    ) -> None:
        super().__init__(f"{Path(source).name}, predicted by {run.header.model}", listed)
        self._run, self._source, self._summary = run, source, summary

    def compose(self) -> ComposeResult:
        if notes := self._summary.notes:
            yield Caption(notes[0], "warning" if self._summary.warnings else "muted")
        yield from super().compose()

    def hints(self) -> LabelledKeys:
        notes = self._summary.notes
        return {
            "back": [keys.BACK],
            "save": [keys.SAVE_PREDICTIONS],
            "why" if self._run.analysis.has_what_if else "record": [keys.CHOOSE],
            "sort": [keys.SORT],
            "filter": [keys.FILTER],
            **({count(len(notes), "note"): [keys.NOTES]} if notes else {}),
            "help": [keys.HELP],
        }

    def action_notes(self) -> None:
        notes = "\n\n".join(self._summary.notes) or "There is nothing to note."
        self.app.push_screen(MessageDialog("Notes on these predictions", notes))

    def action_save(self) -> None:
        order, rows = self.browser.order, self._listed.rows
        if not len(order):
            self.app.push_screen(MessageDialog("Nothing to save", "No row passes the filter."))
            return
        as_read = np.array_equal(order, rows.positions)
        known = (list(rows.table.columns), list(rows.leading))
        self.app.push_screen(
            SavePredictionsDialog(self._run, self._source, known, None if as_read else order)
        )
