"""Why one row gets its prediction: the what-if form with that row, and a bar for each value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from textual.app import App
from textual.binding import BindingType

from foldwise.analyses.supervised import explaining
from foldwise.analyses.supervised.explaining import RowExplanation, SourceRow
from foldwise.analyses.supervised.views.features.contributions import (
    base_to_prediction,
    signed,
    value_words,
)
from foldwise.charts.palette import Role
from foldwise.engine.prediction.inputs import Input
from foldwise.engine.profiling.browsing import cells
from foldwise.engine.stats.arrays import Ints
from foldwise.recipe.shaped import source_of
from foldwise.runs.store.run import StoredRun
from foldwise.screens.actions.record import ListedRows, RecordDialog
from foldwise.screens.actions.what_if import WhatIfDialog, certainty, headline
from foldwise.screens.dialogs.basic import CLOSE
from foldwise.text.safe import literal, shorten
from foldwise.widgets import keys
from foldwise.widgets.form import Row
from foldwise.widgets.frame.bars import LabelledKeys

_ACTUAL_WIDTH = 24


def open_row(
    app: App[Any],
    listed: ListedRows,
    order: Ints,
    at: int,
    closed: Callable[[int], None] = lambda at: None,
) -> None:
    """Open row `order[at]`: explained, if its run can predict it, or else as a record.

    `closed` gets the place in `order` of the last row that was shown.
    """
    dialog: ExplainDialog | RecordDialog
    if (run := listed.run) and _can_explain(run, listed):
        dialog = ExplainDialog(run, listed, order, at)
    else:
        dialog = RecordDialog(listed, order, at)
    app.push_screen(dialog, lambda _: closed(dialog.at))


def _can_explain(run: StoredRun, listed: ListedRows) -> bool:
    if not (run.analysis.has_what_if and run.has_result):
        return False
    return bool(listed.source) or set(run.result().features) <= listed.rows.table.columns.keys()


class ExplainDialog(WhatIfDialog):
    """The features come largest first, and keep their places while values are changed."""

    DEFAULT_CSS = "ExplainDialog #prediction { height: 5; }"
    AROUND_THE_FORM = 10
    BINDINGS: ClassVar[list[BindingType]] = [keys.PREVIOUS_ROW, keys.NEXT_ROW, keys.RECORD]
    HINTS: ClassVar[LabelledKeys] = {
        "edit": [keys.CHOOSE],
        "step": [keys.LEFT, keys.RIGHT],
        "other rows": [keys.PREVIOUS_ROW, keys.NEXT_ROW],
        "all values": [keys.RECORD],
        **CLOSE,
    }

    def __init__(self, run: StoredRun, listed: ListedRows, order: Ints, at: int) -> None:
        self._listed, self._order, self.at = listed, order, at
        super().__init__(self._title, run)
        self._row: SourceRow | None = None
        self._found: RowExplanation | None = None
        self._names: list[str] = []

    @property
    def _position(self) -> int:
        return int(self._listed.rows.positions[self._order[self.at]])

    @property
    def _title(self) -> str:
        return f"Why row {self._position - self._listed.rows.start + 1:,}"

    def action_previous_row(self) -> None:
        self._go(self.at - 1)

    def action_next_row(self) -> None:
        self._go(self.at + 1)

    def action_record(self) -> None:
        record = RecordDialog(self._listed, self._order, self.at)
        self.app.push_screen(record, lambda _: self._go(record.at))

    def _go(self, at: int) -> None:
        if 0 <= at < len(self._order) and at != self.at:
            self.workers.cancel_node(self)
            self.at, self._row, self._found, self._names, self.typed = at, None, None, [], {}
            self.query_one("#dialog").border_title = literal(self._title)
            self.load()

    def predict(self) -> None:
        if self._row is not None:
            self.request(explaining.explain_typed, self._row, dict(self.typed), then=self._show)
            return
        self.prediction.show("Explaining…", "muted")
        table, position = self._listed.rows.table, self._position
        if source := self._listed.source:
            self.request(explaining.row_of_predictions, source, position + 1, then=self._found_row)
        else:
            both = (each.frame.reindex([position]) for each in (table, source_of(table)))
            self.request(explaining.row_of_frame, *both, position + 1, then=self._found_row)

    def _found_row(self, row: SourceRow) -> None:
        self._row = row
        self.predict()

    def editable(self, name: str) -> Input | None:
        """While another row is fetched, the form still shows the last one."""
        return None if self._row is None else super().editable(name)

    def cell(self, feature: Input) -> str:
        assert self._row is not None
        return self.typed.get(feature.name, self._row.cell(feature.name))

    def rows(self) -> list[Row]:
        if self._found is None:
            return []
        rows, found = {row.key: row for row in super().rows()}, self._found.contributions
        figures = signed(self._found, [each.contribution for each in found])
        width = max(map(len, figures))
        for each, figure in zip(found, figures, strict=True):
            # A derived feature has no field of its own: it follows the columns that it is made of.
            made = Row(key=each.feature, label=each.feature, value=value_words(each))
            row = rows.get(each.feature, made)
            rows[each.feature] = replace(row, remark=figure.rjust(width), bar=each.contribution)
        return [rows[name] for name in dict.fromkeys((*self._names, *rows))]

    def _show(self, found: RowExplanation) -> None:
        self._found, self.wrong, is_new = found, None, not self._names
        self._names = self._names or [each.feature for each in found.contributions]
        self.draw(self._names[0] if is_new else None)
        outcome = found.outcome
        lines: list[tuple[str, Role | None]] = [
            (headline(outcome) + self._actual(), "accent"),
            (base_to_prediction(found), None),
        ]
        if outcome.interval or outcome.threshold is not None or len(outcome.probabilities) > 2:
            lines.append((certainty(outcome), None))
        lines += [(note, "warning") for note in outcome.notes[:1]]
        self.prediction.show_all([*lines, (" ".join(found.notes), "muted")])

    def _actual(self) -> str:
        if self.typed:
            return ", with your changes"
        table, target = self._listed.rows.table, self.stored.header.target
        if target[1:] or target[0] not in table.columns:
            return ""
        [actual] = cells(table, np.array([self._position]), list(table.columns).index(target[0]))
        return "" if actual is None else f" (actual {shorten(actual, _ACTUAL_WIDTH)})"
