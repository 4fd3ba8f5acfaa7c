"""The predict dialog: a live prediction for typed values, and the way to predict a file."""

from __future__ import annotations

from typing import ClassVar

from textual.binding import BindingType

from foldwise.analyses.supervised.changes import retrain
from foldwise.analyses.supervised.predicting import RowPrediction, predict_values
from foldwise.analyses.supervised.stored import is_retrained
from foldwise.charts.palette import Role
from foldwise.runs.store.run import StoredRun
from foldwise.screens.actions.predictions import predict_a_file
from foldwise.screens.actions.what_if import WhatIfDialog, certainty, headline
from foldwise.screens.dialogs.basic import CLOSE
from foldwise.screens.session.session import Session
from foldwise.text.numbers import count
from foldwise.text.safe import shorten
from foldwise.widgets import keys
from foldwise.widgets.frame.bars import LabelledKeys

_TITLE_NAME = 36


class PredictDialog(WhatIfDialog):
    """The what-if form for a typical row."""

    BINDINGS: ClassVar[list[BindingType]] = [keys.FILE, keys.RETRAIN]
    HINTS: ClassVar[LabelledKeys] = {
        "edit": [keys.CHOOSE],
        "step": [keys.LEFT, keys.RIGHT],
        "file": [keys.FILE],
        "retrain on all rows": [keys.RETRAIN],
        **CLOSE,
    }

    def __init__(self, session: Session, run: StoredRun) -> None:
        target = run.header.target
        what = count(len(target), "label") if target[1:] else shorten(target[0], _TITLE_NAME)
        super().__init__(f"Predict {what} with {run.header.model}", run)
        self._session = session

    def action_file(self) -> None:
        predict_a_file(self._session, self.stored)

    def action_retrain(self) -> None:
        self.prediction.show("Fitting the model on all rows, the test set included…", "muted")
        self.request(retrain, then=lambda _: self.load())

    def predict(self) -> None:
        cells = {name: self.cell(feature) for name, feature in self.inputs.items()}
        self.request(predict_values, cells, then=self._show_prediction)

    def _show_prediction(self, result: RowPrediction) -> None:
        self.wrong = None
        self.draw()
        lines: list[tuple[str, Role | None]] = [
            (headline(result), "accent"),
            (certainty(result), None),
        ]
        if result.notes:
            lines.append((" ".join(result.notes), "warning"))
        elif is_retrained(self.stored):
            lines.append(("Retrained on all rows, the test set included.", "muted"))
        self.prediction.show_all(lines)
