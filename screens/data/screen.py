"""The Data screen's keys: choosing a file, and browsing and shaping its table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult

from foldwise.screens.base import BaseScreen
from foldwise.screens.data.panes import WELCOME, DataPanes
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import Change
from foldwise.widgets.frame.bars import Hint, hints_for

if TYPE_CHECKING:
    from foldwise.screens.actions.opener import Opener
    from foldwise.screens.data.cells import Cells
    from foldwise.screens.data.reading import ReadingChanges

_ON_CELLS: tuple[str, ...] = (
    "sort",
    "filter",
    "find",
    "jump",
    "duplicates",
    "kind",
    "missing",
    "make_target",
)
_ON_CELLS += ("groups", "pin", "side_pane", "score_column")
_SHAPING = ("derive", "join", "append", "rename", "where", "save_table", "drift")
_ON_STEPS = ("edit_step", "switch_step", "remove_step")
_ABOUT = (
    "Under each name is the column's kind, which decides how a model uses it. A dot is a "
    "missing value, and {choose} shows a whole row. Sorting and filtering here change only what is "
    "listed.\nThe Reading tab lists every guess that was made about the file, and {choose} changes "
    "one. The Steps tab lists what shapes the table, such as derived columns and joins. The file "
    "itself is never changed."
)


class DataScreen(BaseScreen):
    """The first screen shown. For a quick start, each action imports what it needs."""

    FOOTER = (
        *("edit_step", "switch_step", "remove_step", "run", "back", "find_next", "derive"),
        *("undo_step", "groups", "sort", "filter", "next_tab", "find", "join", "save_table"),
        *("open", "kind"),
    )
    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    DataScreen {
        #start, #table, #reading, #steps { display: none; }
        #start, #reading, #steps, #headline { padding: 0 1; }
        #start > Caption { margin: 1 0; }
        #main { padding: 0; }
        #table.below { dock: bottom; border-top: solid $faint; }
        TabStrip { layer: notice; offset: 2 0; }
        #headline { max-height: 2; }
    }
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._panes = DataPanes(self)

    @property
    def cells(self) -> Cells:
        return self._panes.cells

    def body(self) -> ComposeResult:
        return self._panes.widgets()

    def on_mount(self) -> None:
        self.query_one("#body").styles.padding = 0
        self.prepare()  # before the first layout, which would otherwise be done again

    def on_resize(self, event: events.Resize) -> None:
        self._panes.resize()

    def follow(self, changed: set[Change]) -> None:
        if changed & {Change.TABLE, Change.LOADING, Change.SPEC, Change.PROBLEM}:
            self._panes.update()

    def can(self, action: str) -> bool:
        whole = self.session.table is not None and not self.session.loading.busy
        on_cells = whole and self._panes.shown == "table"
        if action in _ON_CELLS:
            return on_cells
        if action in _SHAPING:
            return whole
        if action in _ON_STEPS:
            steps = self._panes.focused_steps
            return whole and steps is not None and steps.step is not None
        if action == "undo_step":
            return whole and self._panes.can_undo
        if action == "find_next":
            return on_cells and bool(self.cells.sought)
        if action == "back" and self._panes.shown == "table":
            how = self.cells.how
            aside = self.focused is not self.cells.view
            return aside or bool(how.filter or how.duplicates or how.sort or how.subset)
        if action in ("next_tab", "previous_tab"):
            return self.session.table is not None
        return action != "run" or self._panes.shown != "start"

    def keys_must_wait(self, keys: Sequence[str]) -> bool:
        """A key that acts on the table waits for the step or the filter that came before it."""
        session = self.session
        if session.table is None or not self._panes.shown:
            return False
        changing = session.loading.busy or Change.TABLE in self._pending_changes or self.cells.busy
        if session.building and keys[0] in session.keys["groups"].names:
            return True  # Its means need to know the training rows.
        actions = (*_ON_CELLS, *_SHAPING, *_ON_STEPS, "undo_step")
        return changing and any(keys[0] in session.keys[action].names for action in actions)

    def footer(self) -> tuple[str, ...]:
        return (
            self.FOOTER
            if self._panes.focused_steps is None
            else (*_ON_STEPS, "undo_step", *self.FOOTER)
        )

    def typing_hints(self) -> list[Hint]:
        return [
            *hints_for(self.app, self._panes.opener.HINTS),
            self.typing_hint("back", "leave the field"),
        ]

    def help_text(self) -> tuple[str, str]:
        about = _ABOUT.format(choose=self.key_of("choose"))
        return "Data", WELCOME if self._panes.shown == "start" else about

    def copyable(self) -> tuple[str, str] | None:
        if self._panes.shown == "reading" and self.session.table:
            return "the notes", "\n".join(note.message for note in self.session.table.notes)
        return (
            ("the rows in view", self.cells.view.plain_text())
            if self._panes.shown == "table"
            else None
        )

    def on_opener_chosen(self, chosen: Opener.Chosen) -> None:
        self.session.loading.open(chosen.file)

    def on_pick_list_highlighted(self) -> None:
        self.refresh_footer()

    def on_tab_strip_changed(self) -> None:
        self._panes.show()

    def action_next_tab(self) -> None:
        self._panes.tabs.step(1)

    def action_previous_tab(self) -> None:
        self._panes.tabs.step(-1)

    def action_back(self) -> None:
        if self._panes.shown == "start":
            self._panes.opener.list.focus()
        elif self._panes.shown in ("reading", "steps"):
            self._panes.tabs.active = 0
        elif self._panes.shown == "table" and self.focused is not self.cells.view:
            self.set_focus(self.cells.view)
        elif self._panes.shown == "table":
            self.cells.rearrange(filter="", duplicates=False, sort=None, subset=None)

    def action_sort(self) -> None:
        self.cells.sort()

    def action_filter(self) -> None:
        self.cells.ask_filter()

    def action_find(self) -> None:
        self.cells.ask_value()

    def action_find_next(self) -> None:
        self.cells.find_next()

    def action_jump(self) -> None:
        self.cells.ask_column()

    def action_duplicates(self) -> None:
        self.cells.rearrange(duplicates=not self.cells.how.duplicates)

    def action_kind(self) -> None:
        self._changes().ask("kind", self.cells.column)

    def action_missing(self) -> None:
        self._changes().ask_missing(self.cells.column, self.cells.cell)

    def action_make_target(self) -> None:
        from foldwise.analyses.fields import retargeted

        self.session.set_spec(retargeted(self.session.spec, (self.cells.column,)))
        self.notify(f"{self.cells.column} is the target. {self.key_of('run')} trains a model.")

    def action_derive(self) -> None:
        self._panes.shaping.ask("derive")

    def action_join(self) -> None:
        self._panes.shaping.ask("join")

    def action_append(self) -> None:
        self._panes.shaping.ask("append")

    def action_where(self) -> None:
        self._panes.shaping.ask("where")

    def action_rename(self) -> None:
        if self._panes.shown == "table" and self._panes.focused_steps is None:
            self._panes.shaping.ask_name(self.cells.column)
        else:
            self._panes.shaping.ask("rename")

    def action_edit_step(self) -> None:
        if steps := self._panes.focused_steps:
            steps.on_pick_list_selected()

    def action_switch_step(self) -> None:
        if (steps := self._panes.focused_steps) and steps.step:
            self._panes.shaping.switch(steps.step)

    def action_remove_step(self) -> None:
        if steps := self._panes.focused_steps:
            self._panes.shaping.put(None, steps.step)

    def action_undo_step(self) -> None:
        self._panes.shaping.undo()

    def action_groups(self) -> None:
        from foldwise.screens.data.groups import GroupsDialog
        from foldwise.screens.dialogs.basic import if_answered

        cells = self.cells
        dialog = GroupsDialog(cells.table, cells.column, cells.rows, self.session.problem)
        self.app.push_screen(dialog, if_answered(lambda group: cells.rearrange(subset=group)))

    def action_save_table(self) -> None:
        from foldwise.screens.data.saving import save_rows

        save_rows(self.session, self.cells.table, self.cells.rows)

    def action_drift(self) -> None:
        from foldwise.screens.data.checking import compare_with_a_file

        compare_with_a_file(self.session, self.cells.table)

    def action_score_column(self) -> None:
        from foldwise.screens.data.checking import score_a_column

        score_a_column(self.session, self.cells.table, self.cells.column)

    def action_pin(self) -> None:
        self.cells.pin()

    def action_side_pane(self) -> None:
        self._panes.toggle_side()

    def _changes(self) -> ReadingChanges:
        from foldwise.screens.data.reading import ReadingChanges

        return ReadingChanges(self.session, self.cells.table)
