"""A column's frequency table, with the target's rate and other columns' means in each group."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.binding import BindingType

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.profiling.browsing import Subset
from foldwise.engine.profiling.groups import Grouping, group_rows
from foldwise.engine.profiling.sketch import key_column
from foldwise.engine.profiling.targets import GroupMeans, Targets
from foldwise.engine.stats.arrays import Ints, as_floats
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import CLOSE, Dialog, if_answered
from foldwise.screens.dialogs.picking import PickMany
from foldwise.screens.dialogs.targets import column_shapes
from foldwise.text.numbers import count
from foldwise.views.explore.groups import group_title, groups_grid, mean_heading
from foldwise.widgets import keys
from foldwise.widgets.caption import Caption
from foldwise.widgets.frame.bars import LabelledKeys
from foldwise.widgets.pane import is_roomy
from foldwise.widgets.pick_list import PickList

_USUAL_MEANS = 4


@dataclass(frozen=True)
class _Counted:
    grouping: Grouping
    targets: list[GroupMeans]
    others: list[GroupMeans]


class GroupsDialog(Dialog[Subset]):
    """Groups `rows` by a column, and closes with the rows of the chosen group."""

    BINDINGS: ClassVar[list[BindingType]] = [keys.SORT, keys.MEANS, keys.EXACT, keys.COPY]
    HINTS: ClassVar[LabelledKeys] = {
        "its rows": [keys.CHOOSE],
        "sort": [keys.SORT],
        "means": [keys.MEANS],
        "values or ranges": [keys.EXACT],
        "copy": [keys.COPY],
        **CLOSE,
    }
    DEFAULT_CSS = "GroupsDialog PickList { height: 2; }"

    def __init__(self, table: Table, column: str, rows: Ints, problem: object) -> None:
        super().__init__(f"{count(len(rows), 'row')} by {column}")
        self._table, self._column, self._rows, self._problem = table, column, rows, problem
        self._list, self._about = PickList(empty="Counting…"), Caption()
        self._numeric = [n for n, own in table.columns.items() if own.kind is Kind.NUMERIC]
        self._averaged: list[str] | None = None
        self._exact, self._sort = False, 0
        self._counted: _Counted | None = None
        self._order: list[int] = []

    def body(self) -> ComposeResult:
        yield from (self._list, self._about)

    def on_mount(self) -> None:
        box = self.query_one("#dialog").styles
        box.width, box.max_width = "100%", 120
        self._count()

    def on_resize(self) -> None:
        self._list.styles.height = max(min(len(self._order) + 2, self.size.height - 6), 2)

    def on_pick_list_selected(self, chosen: PickList.Selected) -> None:
        if self._counted:
            grouping, group = self._counted.grouping, self._order[chosen.row]
            self.answer(Subset(group_title(grouping, group), grouping.members(group)))

    def action_sort(self) -> None:
        """Sort by the next column: the values, the rows, and then each mean from the highest."""
        self._sort += 1
        if self._counted:
            self._show(self._counted)

    def action_exact(self) -> None:
        self._exact = not self._exact
        self._count()

    def action_means(self) -> None:
        def chosen(names: list[str]) -> None:
            self._averaged = names
            self._count()

        now = [each.column for each in self._counted.others] if self._counted else []
        shapes = column_shapes(self._table)
        pick = PickMany("Show the mean of", self._numeric, now, shapes=shapes)
        self.app.push_screen(pick, if_answered(chosen))

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._list.plain_text())
        self._about.show("Copied to your clipboard.", "good")

    def _count(self) -> None:
        usual = _USUAL_MEANS if is_roomy(self.app.size) else 1
        work(
            self,
            partial(self._group, self._exact, self._averaged, usual),
            self._show,
            group="groups",
        )

    def _group(self, exact: bool, averaged: list[str] | None, usual: int) -> _Counted:
        table, targets = self._table, Targets.of(self._problem)
        grouping = group_rows(table, self._column, self._rows, exact=exact)
        rows, sealed = (targets.rows, targets.names) if targets else (self._rows, [])
        if averaged is None:
            dull = {self._column, key_column(table), *sealed}
            averaged = [name for name in self._numeric if name not in dull][:usual]
        others = [
            GroupMeans(name, None, grouping.means(rows, as_floats(table.frame[name], rows)))
            for name in averaged
        ]
        return _Counted(grouping, targets.by_group(grouping) if targets else [], others)

    def _show(self, counted: _Counted) -> None:
        self._counted, grouping = counted, counted.grouping
        orders: dict[str, Any] = {"": -np.arange(len(grouping.labels)), "rows": grouping.counts}
        orders |= {mean_heading(own): own.values for own in (*counted.targets, *counted.others)}
        if not grouping.binned and (np.diff(grouping.counts[:-1]) <= 0).all():
            del orders["rows"]  # They are in that order already.
        by = list(orders)[self._sort % len(orders)]
        self._order = np.argsort(-orders[by], kind="stable").tolist()
        self._list.empty = "No rows."
        self._list.show(groups_grid(grouping, counted.targets, counted.others, self._order), 0)
        self.on_resize()
        parts = [count(len(self._order), "group") + (f", sorted by {by}" if by else "")]
        if Targets.of(self._problem):
            parts.append("Rates and means leave out the test set")
        self._about.show(". ".join(parts) + ".", "muted")
