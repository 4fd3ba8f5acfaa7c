"""The Data screen: choosing a file, browsing and shaping its table, and how it was read."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from foldwise.screens.base import BaseScreen
from foldwise.screens.session.paths import relative_path
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import Change
from foldwise.text.numbers import count, percent
from foldwise.widgets.caption import Caption
from foldwise.widgets.frame.bars import Hint, hints_for
from foldwise.widgets.pane import Pane, is_roomy
from foldwise.widgets.tab_strip import TabStrip

if TYPE_CHECKING:
    from foldwise.screens.actions.open_file import Opener
    from foldwise.screens.data.cells import Cells
    from foldwise.screens.data.reading import Notes, ReadingChanges
    from foldwise.screens.data.shaping import Shaping
    from foldwise.screens.data.side_panes import SidePanes
    from foldwise.screens.data.steps import Steps

W = TypeVar("W", bound=Widget)

_WELCOME = "Open a table: CSV, Excel, Parquet and more. To try foldwise out, choose a sample."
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
_PANES = ("start", "table", "reading", "steps")
_ABOVE_THE_ROWS = 23
_PLAIN_TO_SEE = ("sep", "encoding", "decimal")
"""Guesses whose mistakes are obvious in the cells, so other notes are shown before them."""
_ABOUT = (
    "Under each name is the column's kind, which decides how a model uses it. A dot is a "
    "missing value, and {choose} shows a whole row. Sorting and filtering here change only what is "
    "listed.\nThe Reading tab lists every guess that was made about the file, and {choose} changes "
    "one. The Steps tab lists what shapes the table, such as derived columns and joins. The file "
    "itself is never changed."
)


class DataScreen(BaseScreen):
    """The first screen shown. For a quick start, each pane is imported and built on first use."""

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
        self._tabs = TabStrip()
        self._headline = Caption(id="headline")
        start = Vertical(Caption(_WELCOME), id="start")
        self._main = Pane(start, *(Vertical(id=name) for name in _PANES[1:]), id="main")
        self._pane = self._status = ""
        self._step_lists: list[Steps] = []

    @cached_property
    def cells(self) -> Cells:
        from foldwise.screens.data.cells import Cells

        empty = f"No row is left. {self.key_of('back')} shows them all."
        return self._mount_in("table", Cells(empty, self._show_status, self.chosen_run))

    @cached_property
    def _side(self) -> SidePanes:
        from foldwise.screens.data.side_panes import SidePanes

        side = SidePanes(self.session, partial(self._step_list, compact=True))
        self._mount_in("table", side.line)
        return self._mount_in("across", side)

    @cached_property
    def _shaping(self) -> Shaping:
        from foldwise.screens.data.shaping import Shaping

        return Shaping(self.session, self.cells)

    @cached_property
    def _steps(self) -> Steps:
        return self._mount_in("steps", self._step_list(compact=False))

    @cached_property
    def _opener(self) -> Opener:
        from foldwise.screens.actions.open_file import Opener

        return self._mount_in("start", Opener(self.session))

    @cached_property
    def _notes(self) -> Notes:
        from foldwise.screens.data.reading import Notes

        return self._mount_in("reading", Notes(self.session, self.key_of("choose")))

    def body(self) -> ComposeResult:
        yield Horizontal(self._main, id="across")
        yield self._headline
        yield self._tabs

    def on_mount(self) -> None:
        self.query_one("#body").styles.padding = 0

    def on_resize(self, event: events.Resize) -> None:
        self._show_rows_below()
        self._show_side()

    def follow(self, changed: set[Change]) -> None:
        if not changed & {Change.TABLE, Change.LOADING, Change.SPEC, Change.PROBLEM}:
            return
        session, loading, spec = self.session, self.session.loading, self.session.spec
        if table := session.table or loading.preview:
            self.cells.show(table, spec.target, spec.where if session.table else ())
        elif not loading.busy:
            self._offer_files()
        labels = []
        if session.table:
            noted = sum(not note.routine for note in session.table.notes)
            steps = self._step_count
            labels = ["Table", f"Reading ({count(noted, 'note')})" if noted else "Reading"]
            labels.append(f"Steps ({steps})" if steps else "Steps")
        self._tabs.styles.width = sum(len(label) + 2 for label in labels) + 1
        self._tabs.show(labels)
        self._show_pane()

    def can(self, action: str) -> bool:
        whole = self.session.table is not None and not self.session.loading.busy
        on_cells = whole and self._pane == "table"
        if action in _ON_CELLS:
            return on_cells
        if action in _SHAPING:
            return whole
        if action in _ON_STEPS:
            steps = self._focused_steps
            return whole and steps is not None and steps.step is not None
        if action == "undo_step":
            return whole and "_shaping" in vars(self) and self._shaping.can_undo
        if action == "find_next":
            return on_cells and bool(self.cells.sought)
        if action == "back" and self._pane == "table":
            how = self.cells.how
            aside = self.focused is not self.cells.view
            return aside or bool(how.filter or how.duplicates or how.sort or how.subset)
        if action in ("next_tab", "previous_tab"):
            return self.session.table is not None
        return action != "run" or self._pane != "start"

    def keys_must_wait(self, keys: Sequence[str]) -> bool:
        """A key that acts on the table waits for the step or the filter that came before it."""
        session = self.session
        if session.table is None or not self._pane:
            return False
        changing = session.loading.busy or Change.TABLE in self._pending_changes or self.cells.busy
        if session.building and keys[0] in session.keys["groups"].names:
            return True  # Its means need to know the training rows.
        actions = (*_ON_CELLS, *_SHAPING, *_ON_STEPS, "undo_step")
        return changing and any(keys[0] in session.keys[action].names for action in actions)

    def footer(self) -> tuple[str, ...]:
        return (
            self.FOOTER if self._focused_steps is None else (*_ON_STEPS, "undo_step", *self.FOOTER)
        )

    def typing_hints(self) -> list[Hint]:
        return [
            *hints_for(self.app, self._opener.HINTS),
            self.typing_hint("back", "leave the field"),
        ]

    def help_text(self) -> tuple[str, str]:
        about = _ABOUT.format(choose=self.key_of("choose"))
        return "Data", _WELCOME if self._pane == "start" else about

    def copyable(self) -> tuple[str, str] | None:
        if self._pane == "reading" and self.session.table:
            return "the notes", "\n".join(note.message for note in self.session.table.notes)
        return ("the rows in view", self.cells.view.plain_text()) if self._pane == "table" else None

    def on_opener_chosen(self, chosen: Opener.Chosen) -> None:
        self.session.loading.open(chosen.file)

    def on_pick_list_highlighted(self) -> None:
        self.refresh_footer()

    def on_tab_strip_changed(self) -> None:
        self._show_pane()

    def action_next_tab(self) -> None:
        self._tabs.step(1)

    def action_previous_tab(self) -> None:
        self._tabs.step(-1)

    def action_back(self) -> None:
        if self._pane == "start":
            self._opener.list.focus()
        elif self._pane in ("reading", "steps"):
            self._tabs.active = 0
        elif self._pane == "table" and self.focused is not self.cells.view:
            self.set_focus(self.cells.view)
        elif self._pane == "table":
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
        self._shaping.ask("derive")

    def action_join(self) -> None:
        self._shaping.ask("join")

    def action_append(self) -> None:
        self._shaping.ask("append")

    def action_where(self) -> None:
        self._shaping.ask("where")

    def action_rename(self) -> None:
        if self._pane == "table" and self._focused_steps is None:
            self._shaping.ask_name(self.cells.column)
        else:
            self._shaping.ask("rename")

    def action_edit_step(self) -> None:
        if steps := self._focused_steps:
            steps.on_pick_list_selected()

    def action_switch_step(self) -> None:
        if (steps := self._focused_steps) and steps.step:
            self._shaping.switch(steps.step)

    def action_remove_step(self) -> None:
        if steps := self._focused_steps:
            self._shaping.put(None, steps.step)

    def action_undo_step(self) -> None:
        self._shaping.undo()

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
        self._side.wanted = not self._side.display
        self._show_side()

    @property
    def _step_count(self) -> int:
        recipe, spec = self.session.spec.recipe, self.session.spec
        lists = (
            recipe.rename,
            recipe.append,
            recipe.join,
            recipe.derive,
            spec.where,
            spec.fit_where,
        )
        return bool(recipe.names) + sum(map(len, lists))

    @property
    def _focused_steps(self) -> Steps | None:
        return next((own for own in self._step_lists if own.list is self.focused), None)

    def _step_list(self, *, compact: bool) -> Steps:
        from foldwise.screens.data.steps import Steps

        self._step_lists.append(steps := Steps(self._shaping, compact=compact))
        return steps

    def _mount_in(self, pane: str, widget: W) -> W:
        self.call_later(self.query_one(f"#{pane}").mount(widget))
        return widget

    def _changes(self) -> ReadingChanges:
        from foldwise.screens.data.reading import ReadingChanges

        return ReadingChanges(self.session, self.cells.table)

    def _offer_files(self) -> None:
        error, caption = self.session.loading.error, self.query_one("#start > Caption", Caption)
        caption.show_all([(str(error), "danger")] if error else [(_WELCOME, None)])
        if error and self.session.spec.file and not self._opener.field.value:
            self._opener.type(relative_path(self.session.spec.file))
        self._opener.suggest()

    def _show_pane(self) -> None:
        session, loading = self.session, self.session.loading
        pane = "" if loading.busy else "start"
        if session.table or loading.preview:
            pane = _PANES[1 + self._tabs.active]
        self._tabs.display = session.table is not None
        self._show_headline(pane)
        if pane == "reading":
            self._notes.show()
        elif pane == "steps":
            self._steps.show()
        if pane != self._pane:
            self._pane = pane
            for name in _PANES:
                self.query_one(f"#{name}").display = name == pane
            self._show_rows_below()
            self.call_later(self._focus_pane)
        self._show_status(self._status)

    def _show_rows_below(self) -> None:
        """In a large window, keep the rows in view under the options and steps that shape them."""
        table = self.query_one("#table")
        below = self._pane in ("reading", "steps") and is_roomy(self.app.size)
        table.display = below or self._pane == "table"
        table.styles.height = self.app.size.height - _ABOVE_THE_ROWS if below else None
        table.set_class(below, "below").disabled = below

    def _show_status(self, status: str) -> None:
        self._status = status
        title = "Open a table" if self._pane == "start" else ""
        self._main.set_title(title, status if self._pane == "table" else "")
        self._show_side()

    def _show_side(self) -> None:
        table = self.session.table if self._pane == "table" else None
        if table is not None and table is self.cells.table:
            self._side.show(table, self.cells.column)
        elif table is None and "_side" in vars(self):
            self._side.display = False

    def _focus_pane(self) -> None:
        """Focus the visible pane. Call it after a new pane's widgets are mounted."""
        if self._pane == "start":
            self.set_focus(self._opener.field)
        elif self._pane == "reading":
            self.set_focus(self._notes.form.lines)
        elif self._pane == "steps":
            self.set_focus(self._steps.list)
        else:
            self.set_focus(self.cells.view if self._pane else None)
        self.refresh_footer()

    def _show_headline(self, pane: str) -> None:
        """Show the reading progress, or else the first unusual guess about the file."""
        session, share = self.session, self.session.read_progress
        notes = [note for note in session.table.notes if not note.routine] if session.table else []
        self._headline.display = share is not None or (pane == "table" and bool(notes))
        if share is not None:
            name = Path(session.spec.file or "standard input").name
            preview = " These are its first rows." if session.table is None and pane else ""
            done = f" {percent(share)}." if share else ""
            verb = "Shaping" if session.table and self._step_count else "Reading"
            self._headline.show(f"{verb} {name}…{done}{preview}", "accent")
        elif notes:
            more = f" {self.key_of('next_tab')} lists all {len(notes)} notes." if notes[1:] else ""
            first = min(notes, key=lambda note: note.option in _PLAIN_TO_SEE)
            self._headline.show(first.message + more, "info")
