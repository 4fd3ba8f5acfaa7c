"""The Data screen: choosing a file, browsing its cells and checking how it was read."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widget import Widget

from foldwise.screens.base import BaseScreen
from foldwise.screens.session.paths import relative_path
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import Change
from foldwise.text.numbers import count, percent
from foldwise.widgets.bars import Hint, hints_for
from foldwise.widgets.caption import Caption
from foldwise.widgets.tab_strip import TabStrip

if TYPE_CHECKING:
    from foldwise.screens.actions.open_file import Opener
    from foldwise.screens.data.cells import Cells
    from foldwise.screens.data.reading import Notes, ReadingChanges

W = TypeVar("W", bound=Widget)

_WELCOME = "Open a table: CSV, Excel, Parquet and more. To try foldwise out, choose a sample."
_ON_CELLS = ("sort", "filter", "find", "jump", "duplicates", "kind", "missing", "make_target")
_PLAIN_TO_SEE = ("sep", "encoding", "decimal")
"""Guesses whose mistakes are obvious in the cells, so other notes are shown before them."""
_ABOUT = (
    "Under each name is the column's kind, which decides how a model uses it. A dot is a "
    "missing value, and {choose} shows a whole row. Sorting and filtering here change only what is "
    "listed.\nThe Reading tab lists every guess that was made about the file, and {choose} changes "
    "one. The file itself is never changed."
)


class DataScreen(BaseScreen):
    """The first screen shown. For a quick start, each pane is imported and built on first use."""

    FOOTER = ("run", "back", "find_next", "sort", "filter", "find", "next_tab", "open", "kind")
    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    DataScreen {
        #start, #table, #reading { display: none; }
        #start > Caption { margin: 1 0; }
        #headline { max-height: 2; }
    }
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._tabs = TabStrip()
        self._headline = Caption(id="headline")
        self._pane = ""

    @cached_property
    def cells(self) -> Cells:
        from foldwise.screens.data.cells import Cells

        empty = f"No row is left. {self.key_of('back')} shows them all."
        return self._mount_in("table", Cells(empty))

    @cached_property
    def _opener(self) -> Opener:
        from foldwise.screens.actions.open_file import Opener

        return self._mount_in("start", Opener(self.session))

    @cached_property
    def _notes(self) -> Notes:
        from foldwise.screens.data.reading import Notes

        return self._mount_in("reading", Notes(self.session, self.key_of("choose")))

    def body(self) -> ComposeResult:
        yield self._tabs
        yield Vertical(Caption(_WELCOME), id="start")
        yield Vertical(id="table")
        yield Vertical(id="reading")
        yield self._headline

    def follow(self, changed: set[Change]) -> None:
        if not changed & {Change.TABLE, Change.LOADING, Change.SPEC}:
            return
        session, loading = self.session, self.session.loading
        if table := session.table or loading.preview:
            self.cells.show(table, session.spec.target)
        elif not loading.busy:
            self._offer_files()
        if session.table:
            noted = sum(not note.routine for note in session.table.notes)
            self._tabs.show(["Table", f"Reading ({count(noted, 'note')})" if noted else "Reading"])
        else:
            self._tabs.show([])
        self._show_pane()

    def can(self, action: str) -> bool:
        whole = self.session.table is not None and not self.session.loading.busy
        on_cells = whole and self._pane == "table"
        if action in _ON_CELLS:
            return on_cells
        if action == "find_next":
            return on_cells and bool(self.cells.sought)
        if action == "back" and self._pane == "table":
            return bool(self.cells.how.filter or self.cells.how.duplicates or self.cells.how.sort)
        if action in ("next_tab", "previous_tab"):
            return self.session.table is not None
        return action != "run" or self._pane != "start"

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

    def on_tab_strip_changed(self) -> None:
        self._show_pane()

    def action_next_tab(self) -> None:
        self._tabs.step(1)

    def action_previous_tab(self) -> None:
        self._tabs.step(-1)

    def action_back(self) -> None:
        if self._pane == "start":
            self._opener.list.focus()
        elif self._pane == "reading":
            self._tabs.active = 0
        elif self._pane == "table":
            self.cells.rearrange(filter="", duplicates=False, sort=None)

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
            pane = "reading" if self._tabs.active else "table"
        self._tabs.display = session.table is not None
        self._show_headline(pane)
        if pane == "reading":
            self._notes.show()
        if pane == self._pane:
            return
        self._pane = pane
        for name in ("start", "table", "reading"):
            self.query_one(f"#{name}").display = name == pane
        self.call_later(self._focus_pane)

    def _focus_pane(self) -> None:
        """Focus the visible pane. Call it after a new pane's widgets are mounted."""
        if self._pane == "start":
            self.set_focus(self._opener.field)
        elif self._pane == "reading":
            self.set_focus(self._notes.form.lines)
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
            self._headline.show(f"Reading {name}…{done}{preview}", "accent")
        elif notes:
            more = f" {self.key_of('next_tab')} lists all {len(notes)} notes." if notes[1:] else ""
            first = min(notes, key=lambda note: note.option in _PLAIN_TO_SEE)
            self._headline.show(first.message + more, "info")
