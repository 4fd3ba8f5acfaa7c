"""The dialog that saves a file's predictions: which columns, how many rows, and reasons."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult

from foldwise.engine.stats.arrays import Ints
from foldwise.errors import InputError
from foldwise.runs.jobs.requests import ask
from foldwise.runs.results.predicting import PredictionSummary, predict_file
from foldwise.runs.results.selection import REASON, Selection
from foldwise.runs.store.run import StoredRun
from foldwise.screens.actions.save_file import save_as
from foldwise.screens.dialogs.basic import CANCEL, Dialog, MessageDialog
from foldwise.text.numbers import count
from foldwise.widgets import keys
from foldwise.widgets.caption import Caption
from foldwise.widgets.form import Form, Row
from foldwise.widgets.frame.bars import LabelledKeys

_SAVE = "save"
_FIELDS = {
    "columns": ("all", "Names in order, with NEW=OLD to rename one. Step right for a submission."),
    "top": ("all", "Keep this many rows: those with the highest prediction or probability."),
    "reasons": ("none", "Add this many of each row's largest contributions, in words."),
    "class": ("the likeliest", "The class whose probability ranks the rows and is explained."),
}
"""What each field means while it is blank, and its help."""


class SavePredictionsDialog(Dialog[None]):
    """`known` has the source's columns and ours. `rows` are those to save, if not all as read."""

    DEFAULT_CSS = "SavePredictionsDialog Caption { height: 3; margin-top: 1; }"
    HINTS: ClassVar[LabelledKeys] = {
        "move": [keys.UP, keys.DOWN],
        "edit or save": [keys.CHOOSE],
        "step": [keys.LEFT, keys.RIGHT],
        **CANCEL,
    }

    def __init__(
        self,
        run: StoredRun,
        source: str,
        known: tuple[Sequence[str], Sequence[str]] = ((), ()),
        rows: Ints | None = None,
        note: str = "",
    ) -> None:
        listed = "" if rows is None else f" of the {count(len(rows), 'row')} listed"
        super().__init__(f"Save the predictions{listed}")
        self._run, self._source, self._known, self._rows = run, source, known, rows
        self._note = note or "A .csv, .parquet or .xlsx file, by its name."
        self._steps = _usual_values(run, *known)
        self._typed = {name: values[0] for name, values in self._steps.items()}
        self._form, self._about = Form(), Caption()
        self._form.styles.height = len(self._steps) + 1

    def body(self) -> ComposeResult:
        yield from (self._form, self._about)

    def on_mount(self) -> None:
        self._draw()

    def on_form_moved(self) -> None:
        self._draw()

    def on_form_typed(self, typed: Form.Typed) -> None:
        self._typed[typed.key] = typed.text
        self._draw()

    def on_form_stepped(self, stepped: Form.Stepped) -> None:
        if values := self._steps.get(stepped.key):
            now = self._typed[stepped.key]
            at = values.index(now) + stepped.by if now in values else 0
            self._typed[stepped.key] = values[at % len(values)]
            self._draw()

    def on_form_chosen(self, chosen: Form.Chosen) -> None:
        if chosen.key != _SAVE:
            self._form.edit(self._typed[chosen.key], _FIELDS[chosen.key][0])
            return
        try:
            self._save(self._selection())
        except InputError as error:
            self._draw(error.option)

    def _selection(self) -> Selection:
        typed = {name: self._typed.get(name, "").strip() for name in _FIELDS}
        top, reasons = (_whole(typed[name], name) for name in ("top", "reasons"))
        label = typed["class"] or None
        if label and label not in self._steps["class"]:
            raise InputError(f'There is no class "{label}". Step through them.', "class")
        found = Selection(
            columns=typed["columns"], top=top, reasons=reasons, label=label, rows=self._rows
        )
        own, ours = self._known
        if found.columns and own:
            found.names([*own, *ours, *(f"{REASON}{n + 1}" for n in range(found.reasons or 0))])
        return found

    def _draw(self, current: str | None = None) -> None:
        wrong = None
        try:
            self._selection()
        except InputError as error:
            wrong = error
        rows = [
            Row(
                key=name,
                label=name,
                value=text or _FIELDS[name][0],
                chosen=bool(text),
                wrong=wrong is not None and wrong.option == name,
            )
            for name, text in self._typed.items()
        ]
        self._form.show([*rows, Row(key=_SAVE, label="Save as…")], current)
        if wrong:
            self._about.show(str(wrong), "danger")
        else:
            self._about.show(_FIELDS.get(self._form.current or "", ("", self._note))[1], "muted")

    def _save(self, selection: Selection) -> None:
        app, run, source = self.app, self._run, self._source

        def write(output: Path, force: bool) -> PredictionSummary:
            return ask(run, predict_file, source, output, None, force, selection).result()

        def written(output: Path, summary: PredictionSummary) -> None:
            wrote = f"Wrote {count(summary.written, 'row')} to {output}."
            app.push_screen(MessageDialog("Saved", "\n\n".join((wrote, *summary.notes))))

        self.answer(None)
        name = f"{Path(source).name.partition('.')[0]}-predictions.csv"
        save_as(app, name, "End the name in .csv, .parquet or .xlsx.", write, written)


def _usual_values(run: StoredRun, own: Sequence[str], ours: Sequence[str]) -> dict[str, list[str]]:
    """Return the fields that a run has, each with the values that the arrow keys step through."""
    result, target = run.result(), run.header.target
    key = next((name for name in own if name in result.left_out), own[0] if own else "")
    renamed = f"{target[0]}=" if len(target) == 1 and target[0] != key else ""
    submissions = [f"{key},{renamed}{name}" for name in ours[:1]]
    values = {"columns": ["", *submissions], "top": ["", "10", "50", "100", "200", "500", "1000"]}
    if not run.analysis.has_what_if:
        return values
    values["reasons"] = ["", "1", "2", "3", "5"]
    if result.positive is not None:
        values["columns"] += [f"{key},{renamed}probability_{result.positive}"] if own else []
    if result.classes:
        first = result.positive or ""
        values["class"] = [first, *(name for name in result.classes if name != first)]
    return values


def _whole(text: str, name: str) -> int | None:
    if text and not (text.isdecimal() and len(text) < 10 and int(text)):
        raise InputError(f"{name} takes a whole number from 1, or nothing.", name)
    return int(text) if text else None
