"""A form of feature values with a live prediction. The worker makes the predictions."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from textual.app import ComposeResult

from foldwise.analyses.supervised.predicting import RowPrediction, inputs
from foldwise.datasets.reading import Kind
from foldwise.engine.prediction.inputs import Input
from foldwise.errors import FoldwiseError, InputError
from foldwise.runs.jobs.requests import ask
from foldwise.runs.store.run import StoredRun
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import Dialog, if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.text.numbers import number, percent
from foldwise.text.safe import shorten_middle
from foldwise.widgets.caption import Caption
from foldwise.widgets.form import Form, Row

T = TypeVar("T")

MISSING = "(missing)"
_MOST_CLASSES = 4
_CLASS_NAME = 20


class WhatIfDialog(Dialog[None]):
    """Starts at typical values. A subclass writes `predict`, which each change calls."""

    DEFAULT_CSS = """
    WhatIfDialog #prediction { height: 4; }
    WhatIfDialog Form { height: 1; }
    """
    AROUND_THE_FORM = 11
    """The lines that the border, the prediction and the key hints take."""

    def __init__(self, title: str, run: StoredRun) -> None:
        super().__init__(title)
        self.stored = run
        self.inputs: dict[str, Input] = {}
        self.typed: dict[str, str] = {}
        self.wrong: str | None = None
        self.form = Form(empty="Loading the model…")
        self.prediction = Caption(id="prediction")

    def body(self) -> ComposeResult:
        yield self.prediction
        yield self.form

    def on_mount(self) -> None:
        self.load()

    def on_resize(self) -> None:
        room = self.size.height - self.AROUND_THE_FORM
        self.form.styles.height = max(min(len(self.form.lines.rows), room), 1)

    def on_form_chosen(self, chosen: Form.Chosen) -> None:
        if (feature := self.editable(chosen.key)) is None:
            return
        if feature.levels is None:
            self.form.edit(self.cell(feature), "blank for missing")
            return

        def picked(level: str) -> None:
            self._change(chosen.key, "" if level == MISSING else level)

        self.app.push_screen(
            Pick(feature.name, [*feature.levels, MISSING], self.cell(feature)), if_answered(picked)
        )

    def on_form_stepped(self, stepped: Form.Stepped) -> None:
        if feature := self.editable(stepped.key):
            self._change(feature.name, feature.stepped(self.cell(feature), stepped.by))

    def on_form_typed(self, typed: Form.Typed) -> None:
        self._change(typed.key, typed.text)

    def load(self) -> None:
        def loaded(found: dict[str, Input]) -> None:
            self.inputs = found
            self.prediction.show("Predicting…", "muted")
            self.draw()
            self.predict()

        self.request(inputs, then=loaded)

    def predict(self) -> None:
        raise NotImplementedError

    def request(self, function: Callable[..., T], *args: object, then: Callable[[T], None]) -> None:
        def job() -> T:
            return ask(self.stored, function, *args).result()

        work(self, job, then, group=function.__name__, failed=self.failed)

    def editable(self, name: str) -> Input | None:
        """Return the feature of this name, if it can be changed just now."""
        return self.inputs.get(name)

    def cell(self, feature: Input) -> str:
        return self.typed.get(feature.name, feature.typical)

    def rows(self) -> list[Row]:
        return [
            Row(
                key=name,
                label=name,
                value=self.cell(feature) or MISSING,
                remark=_remark(feature),
                chosen=name in self.typed,
                wrong=name == self.wrong,
            )
            for name, feature in self.inputs.items()
        ]

    def draw(self, current: str | None = None) -> None:
        self.form.show(self.rows(), current)
        self.on_resize()

    def failed(self, error: FoldwiseError) -> None:
        self.wrong = error.option if isinstance(error, InputError) else None
        self.draw()
        self.prediction.show(str(error), "danger")

    def _change(self, name: str, text: str) -> None:
        self.typed[name] = text
        self.draw()
        self.predict()


def _remark(feature: Input) -> str:
    if feature.levels is not None:
        return ", ".join(feature.levels[:20])
    return "any text" if feature.kind is Kind.TEXT else feature.range


def headline(result: RowPrediction) -> str:
    found = result.prediction
    spelled = (found or "none of the labels") if isinstance(found, str) else number(found)
    return f"Prediction: {spelled}"


def certainty(result: RowPrediction) -> str:
    if result.interval:
        low, high = map(number, result.interval)
        return f"{percent(result.coverage)} interval: {low} to {high}, from the out-of-fold errors"
    shares = sorted(result.probabilities.items(), key=lambda pair: -pair[1])[:_MOST_CLASSES]
    listed = " · ".join(
        f"{shorten_middle(label, _CLASS_NAME)}: {percent(share, 1)}" for label, share in shares
    )
    at = "" if result.threshold is None else f" (threshold {percent(result.threshold, 1)})"
    return f"Probability of {listed}{at}"
