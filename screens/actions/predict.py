"""The predict dialog: a live prediction for typed values, or predictions for a file."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType

from foldwise.analyses.supervised.changes import retrain
from foldwise.analyses.supervised.predicting import RowPrediction, inputs, predict_values
from foldwise.analyses.supervised.stored import is_retrained
from foldwise.charts.palette import Role
from foldwise.datasets.location import split_table, without_password
from foldwise.datasets.reading import Kind
from foldwise.engine.prediction.inputs import Input
from foldwise.errors import FoldwiseError, InputError
from foldwise.runs.jobs.requests import ask
from foldwise.runs.results.predicting import PredictionSummary, predict_file
from foldwise.runs.store.run import StoredRun
from foldwise.screens.actions.open_file import OpenDialog
from foldwise.screens.actions.save_file import save_as
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import CLOSE, Dialog, MessageDialog, if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.session.session import Session
from foldwise.text.numbers import count, number, percent
from foldwise.text.safe import shorten, shorten_middle
from foldwise.widgets import keys
from foldwise.widgets.bars import LabelledKeys
from foldwise.widgets.caption import Caption
from foldwise.widgets.form import Form, Row

T = TypeVar("T")

_MISSING = "(missing)"
_MOST_CLASSES = 4
_TITLE_NAME = 36
_CLASS_NAME = 20
_AROUND_THE_FORM = 11
"""The lines that the border, the prediction and the key hints take."""


class PredictDialog(Dialog[None]):
    """A form of feature values, starting at typical ones. The worker makes the predictions."""

    BINDINGS: ClassVar[list[BindingType]] = [keys.FILE, keys.RETRAIN]
    HINTS: ClassVar[LabelledKeys] = {
        "edit": [keys.CHOOSE],
        "step": [keys.LEFT, keys.RIGHT],
        "file": [keys.FILE],
        "retrain on all rows": [keys.RETRAIN],
        **CLOSE,
    }
    DEFAULT_CSS = """
    PredictDialog #prediction { height: 4; }
    PredictDialog Form { height: 1; }
    """

    def __init__(self, session: Session, run: StoredRun) -> None:
        target = run.header.target
        what = count(len(target), "label") if target[1:] else shorten(target[0], _TITLE_NAME)
        super().__init__(f"Predict {what} with {run.header.model}")
        self._session, self._run = session, run
        self._inputs: dict[str, Input] = {}
        self._typed: dict[str, str] = {}
        self._wrong: str | None = None
        self._form = Form(empty="Loading the model…")
        self._prediction = Caption(id="prediction")

    def body(self) -> ComposeResult:
        yield self._prediction
        yield self._form

    def on_mount(self) -> None:
        self._load()

    def on_resize(self) -> None:
        room = self.size.height - _AROUND_THE_FORM
        self._form.styles.height = max(min(len(self._inputs), room), 1)

    def on_form_chosen(self, chosen: Form.Chosen) -> None:
        feature = self._inputs[chosen.key]
        if feature.levels is None:
            self._form.edit(self._cell(feature), "blank for missing")
            return

        def picked(level: str) -> None:
            self._change(feature.name, "" if level == _MISSING else level)

        self.app.push_screen(
            Pick(feature.name, [*feature.levels, _MISSING], self._cell(feature)),
            if_answered(picked),
        )

    def on_form_stepped(self, stepped: Form.Stepped) -> None:
        feature = self._inputs[stepped.key]
        self._change(feature.name, feature.stepped(self._cell(feature), stepped.by))

    def on_form_typed(self, typed: Form.Typed) -> None:
        self._change(typed.key, typed.text)

    def action_file(self) -> None:
        predict_a_file(self._session, self._run)

    def action_retrain(self) -> None:
        self._prediction.show("Fitting the model on all rows, the test set included…", "muted")
        self._request(retrain, then=lambda _: self._load())

    def _load(self) -> None:
        def loaded(found: dict[str, Input]) -> None:
            self._inputs = found
            self._prediction.show("Predicting…", "muted")
            self.on_resize()
            self._predict()

        self._request(inputs, then=loaded)

    def _request(
        self, function: Callable[..., T], *args: object, then: Callable[[T], None]
    ) -> None:
        def job() -> T:
            return ask(self._run, function, *args).result()

        work(self, job, then, group=function.__name__, failed=self._failed)

    def _cell(self, feature: Input) -> str:
        return self._typed.get(feature.name, feature.typical)

    def _change(self, name: str, text: str) -> None:
        self._typed[name] = text
        self._predict()

    def _predict(self) -> None:
        cells = {name: self._cell(feature) for name, feature in self._inputs.items()}
        self._draw()
        self._request(predict_values, cells, then=self._show_prediction)

    def _draw(self) -> None:
        rows = [
            Row(
                key=name,
                label=name,
                value=self._cell(feature) or _MISSING,
                remark=_remark(feature),
                chosen=name in self._typed,
                wrong=name == self._wrong,
            )
            for name, feature in self._inputs.items()
        ]
        self._form.show(rows)

    def _show_prediction(self, result: RowPrediction) -> None:
        self._wrong = None
        self._draw()
        lines: list[tuple[str, Role | None]] = [
            (f"Prediction: {_headline(result)}", "accent"),
            (_certainty(result), None),
        ]
        if result.notes:
            lines.append((" ".join(result.notes), "warning"))
        elif is_retrained(self._run):
            lines.append(("Retrained on all rows, the test set included.", "muted"))
        self._prediction.show_all(lines)

    def _failed(self, error: FoldwiseError) -> None:
        self._wrong = error.option if isinstance(error, InputError) else None
        self._draw()
        self._prediction.show(str(error), "danger")


def predict_a_file(session: Session, run: StoredRun) -> None:
    """Ask for a file of new rows and for an output path, and write the run's predictions."""
    app = session.app

    def chosen(file: str) -> None:
        location, table = split_table(without_password(file))
        path = Path(location).expanduser()
        source = str(Path(file).expanduser().absolute()) if path.exists() else file

        def write(output: Path, force: bool) -> PredictionSummary:
            return ask(run, predict_file, source, output, force=force).result()

        name = f"{Path(table or path).name.partition('.')[0]}-predictions.csv"
        save_as(app, name, "End the name in .csv or .parquet.", write, written)

    def written(output: Path, summary: PredictionSummary) -> None:
        wrote = f"Wrote {count(summary.rows, 'row')} to {output}."
        app.push_screen(MessageDialog("Predicted", "\n\n".join((wrote, *summary.notes))))

    app.push_screen(OpenDialog(session, "Predict a file"), if_answered(chosen))


def _remark(feature: Input) -> str:
    if feature.levels is not None:
        return ", ".join(feature.levels[:20])
    return "any text" if feature.kind is Kind.TEXT else feature.range


def _headline(result: RowPrediction) -> str:
    found = result.prediction
    return (found or "none of the labels") if isinstance(found, str) else number(found)


def _certainty(result: RowPrediction) -> str:
    if result.interval:
        low, high = map(number, result.interval)
        return f"{percent(result.coverage)} interval: {low} to {high}, from the out-of-fold errors"
    shares = sorted(result.probabilities.items(), key=lambda pair: -pair[1])[:_MOST_CLASSES]
    listed = " · ".join(
        f"{shorten_middle(label, _CLASS_NAME)}: {percent(share, 1)}" for label, share in shares
    )
    at = "" if result.threshold is None else f" (threshold {percent(result.threshold, 1)})"
    return f"Probability of {listed}{at}"
