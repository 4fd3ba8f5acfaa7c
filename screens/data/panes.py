"""What the Data screen shows: the files to open, or a table, its reading notes and its steps."""

from __future__ import annotations

import os
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from foldwise.screens.base import BaseScreen
from foldwise.screens.session.paths import relative_path
from foldwise.text.numbers import count, percent
from foldwise.widgets.caption import Caption
from foldwise.widgets.pane import Pane, is_roomy
from foldwise.widgets.tab_strip import TabStrip

if TYPE_CHECKING:
    from foldwise.screens.actions.opener import Opener
    from foldwise.screens.data.all_columns import ColumnsPane
    from foldwise.screens.data.cells import Cells
    from foldwise.screens.data.reading import Notes
    from foldwise.screens.data.shaping import Shaping
    from foldwise.screens.data.side_panes import SidePanes
    from foldwise.screens.data.steps import Steps

W = TypeVar("W", bound=Widget)

WELCOME = "Open a table: CSV, Excel, Parquet and more. To try foldwise out, choose a sample."
_NO_ROWS = "No row is left. {} clears a filter, and Steps lists any where step."
_PANES = ("start", "table", "reading", "steps")
_LISTS = _PANES[2:]
_AROUND_A_LIST = 8
"""The lines of the bars, the frame and the sentences under a list."""
_LEAST_ROWS = 6
_VERY_WIDE, _SIDE_WIDTH = 170, 56
_PLAIN_TO_SEE = ("sep", "encoding", "decimal")
"""Guesses whose mistakes are obvious in the cells, so other notes are shown before them."""


class DataPanes:
    """For a quick start, each pane is imported and built on first use."""

    def __init__(self, screen: BaseScreen) -> None:
        self._screen, self._session = screen, screen.session
        self.tabs = TabStrip()
        self._headline = Caption(id="headline")
        self._start = Vertical(Caption(WELCOME), id="start")
        self._main = Pane(self._start, *(Vertical(id=name) for name in _PANES[1:]), id="main")
        self.shown = ""
        """The name of the pane that is shown, or nothing until a file's first rows are read."""
        self._status, self._listed = "", 0
        self._step_lists: list[Steps] = []

    @cached_property
    def cells(self) -> Cells:
        from foldwise.screens.data.cells import Cells

        empty = _NO_ROWS.format(self._screen.key_of("back"))
        return self._mount_in("table", Cells(empty, self._show_status, self._screen.chosen_run))

    @cached_property
    def _side(self) -> SidePanes:
        from foldwise.screens.data.side_panes import SidePanes

        side = SidePanes(self._session, partial(self._step_list, compact=True))
        self._mount_in("table", side.line)
        return self._mount_in("across", side)

    @cached_property
    def _all_columns(self) -> ColumnsPane:
        from foldwise.screens.data.all_columns import ColumnsPane

        return self._mount_in("across", ColumnsPane())

    @cached_property
    def shaping(self) -> Shaping:
        from foldwise.screens.data.shaping import Shaping

        return Shaping(self._session, self.cells)

    @cached_property
    def _steps(self) -> Steps:
        return self._mount_in("steps", self._step_list(compact=False))

    @cached_property
    def opener(self) -> Opener:
        return self._mount_in("start", self._new_opener())

    def _new_opener(self) -> Opener:
        from foldwise.screens.actions.opener import Opener

        return Opener(self._session)

    @cached_property
    def _notes(self) -> Notes:
        from foldwise.screens.data.reading import Notes

        return self._mount_in("reading", Notes(self._session, self._screen.key_of("choose")))

    def widgets(self) -> ComposeResult:
        if self._session.lacks_table:  # Mounted later, it would cost the first frame two layouts.
            self.opener = self._new_opener()
            self._start.compose_add_child(self.opener)
        yield Horizontal(self._main, id="across")
        yield self._headline
        yield self.tabs

    @property
    def can_undo(self) -> bool:
        return "shaping" in vars(self) and self.shaping.can_undo

    def update(self) -> None:
        """Show the session's table, or else offer files."""
        session, loading, spec = self._session, self._session.loading, self._session.spec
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
        self.tabs.styles.width = sum(len(label) + 2 for label in labels) + 1
        self.tabs.show(labels)
        self.show()

    def resize(self) -> None:
        self._show_rows_below()
        self._show_side()

    def toggle_side(self) -> None:
        self._side.wanted = not self._side.display
        self._show_side()

    @property
    def _step_count(self) -> int:
        recipe, spec = self._session.spec.recipe, self._session.spec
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
    def focused_steps(self) -> Steps | None:
        return next((own for own in self._step_lists if own.list is self._screen.focused), None)

    def _step_list(self, *, compact: bool) -> Steps:
        from foldwise.screens.data.steps import Steps

        self._step_lists.append(steps := Steps(self.shaping, compact=compact))
        return steps

    def _mount_in(self, pane: str, widget: W) -> W:
        self._screen.call_later(self._screen.query_one(f"#{pane}").mount(widget))
        return widget

    def _offer_files(self) -> None:
        error = self._session.loading.error
        caption = self._screen.query_one("#start > Caption", Caption)
        caption.show_all([(str(error), "danger")] if error else [(WELCOME, None)])
        if error and (file := self._session.spec.file) and not self.opener.field.value:
            # A path that does not exist can be corrected. Otherwise another file is needed.
            folder, slash, _ = (path := relative_path(file)).rpartition("/")
            self.opener.type(folder + slash if os.path.isfile(file) else path)  # noqa: PTH113 - never raises
        self.opener.suggest()

    def show(self) -> None:
        session, loading = self._session, self._session.loading
        pane = "" if loading.busy else "start"
        if session.table or loading.preview:
            pane = _PANES[1 + self.tabs.active]
        self.tabs.display = session.table is not None
        self._show_headline(pane)
        if pane == "reading":
            self._listed = self._notes.show()
        elif pane == "steps":
            self._listed = self._steps.show()
        if pane != self.shown:
            self.shown = pane
            for name in _PANES:
                self._screen.query_one(f"#{name}").display = name == pane
            self._screen.call_later(self._focus_pane)
        self._show_rows_below()
        self._show_status(self._status)

    def _show_rows_below(self) -> None:
        """Give the rows the lines that the options or steps above them leave."""
        screen, table = self._screen, self._screen.query_one("#table")
        height = screen.window.height
        spare = height - _AROUND_A_LIST - self._listed
        spare = max(spare, height // 3) if is_roomy(screen.app.size) else spare
        below = self.shown in _LISTS and spare >= _LEAST_ROWS
        table.display = below or self.shown == "table"
        table.styles.height = spare if below else None
        table.set_class(below, "below").disabled = below

    def _show_status(self, status: str) -> None:
        self._status = status
        title = "Open a table" if self.shown == "start" else ""
        self._main.set_title(title, status if self.shown == "table" else "")
        self._show_side()

    def _show_side(self) -> None:
        table = self._session.table if self.shown == "table" else None
        if table is not None and table is self.cells.table:
            self._side.show(table, self.cells.column)
        elif table is None and "_side" in vars(self):
            self._side.display = False
        self._show_all_columns()

    def _show_all_columns(self) -> None:
        session, width = self._session, self._screen.app.size.width
        beside_side = self.shown == "table" and "_side" in vars(self) and self._side.display
        if session.table and width >= _VERY_WIDE and (beside_side or self.shown in _LISTS):
            if not session.building:
                room = width - (_SIDE_WIDTH if beside_side else 0)
                self._all_columns.show(session.table, session.problem, room, beside=beside_side)
        elif "_all_columns" in vars(self):
            self._all_columns.hide()

    def _focus_pane(self) -> None:
        """Focus the visible pane. Call it after a new pane's widgets are mounted."""
        if self.shown == "start":
            self._screen.set_focus(self.opener.field)
        elif self.shown == "reading":
            self._screen.set_focus(self._notes.form.lines)
        elif self.shown == "steps":
            self._screen.set_focus(self._steps.list)
        else:
            self._screen.set_focus(self.cells.view if self.shown else None)
        self._screen.refresh_footer()

    def _show_headline(self, pane: str) -> None:
        """Show the reading progress, or else the first unusual guess about the file."""
        session, share = self._session, self._session.read_progress
        notes = [note for note in session.table.notes if not note.routine] if session.table else []
        self._headline.display = share is not None or (pane == "table" and bool(notes))
        if share is not None:
            name = Path(session.spec.file or "standard input").name
            preview = " These are its first rows." if session.table is None and pane else ""
            done = f" {percent(share)}." if share else ""
            verb = "Shaping" if session.table and self._step_count else "Reading"
            self._headline.show(f"{verb} {name}…{done}{preview}", "accent")
        elif notes:
            key = self._screen.key_of("next_tab")
            more = f" {key} lists all {len(notes)} notes." if notes[1:] else ""
            first = min(notes, key=lambda note: note.option in _PLAIN_TO_SEE)
            self._headline.show(first.message + more, "info")
