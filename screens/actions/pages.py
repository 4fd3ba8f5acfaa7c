"""A screen of drift and scores, as tabs that the worker draws."""

from __future__ import annotations

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import ModalScreen

from foldwise.analyses.supervised.monitoring.pages import DRIFT, Page
from foldwise.errors import FoldwiseError
from foldwise.runs.jobs.requests import Pending
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import MessageDialog, if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.session.session import Session
from foldwise.views.blocks import Line, View
from foldwise.widgets import keys
from foldwise.widgets.frame.bars import KeyBar, LabelledKeys, hints_for
from foldwise.widgets.pane import Pane
from foldwise.widgets.tab_strip import TabStrip
from foldwise.widgets.view_panel import ViewPanel


class PagesScreen(ModalScreen[None]):
    """Asks for each page when its tab is opened. A page may add further tabs."""

    DEFAULT_CSS = """
    PagesScreen { background: $background; }
    PagesScreen > KeyBar { padding: 0 1; background: $surface; }
    PagesScreen ViewPanel, PagesScreen ViewPanel:focus { border-left: none; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.bound_to("step(-1)", keys.LEFT, keys.PREVIOUS),
        *keys.bound_to("step(1)", keys.RIGHT, keys.NEXT),
        *keys.bound_to("dismiss", keys.BACK, keys.QUIT),
        *(keys.CHOOSE, keys.COPY, keys.HELP),
    ]

    def __init__(self, session: Session, title: str, titles: dict[str, str]) -> None:
        super().__init__()
        self._session, self._heading, self._titles = session, title, titles
        self._chosen: dict[str, str] = {}
        self._page: Page | None = None
        self._tabs, self._panel, self._bar = TabStrip(), ViewPanel(), KeyBar()
        self._panel.fills = True

    def compose(self) -> ComposeResult:
        yield Pane(self._tabs, self._panel, title=self._heading)
        yield self._bar

    def on_mount(self) -> None:
        self._tabs.show(list(self._titles.values()))
        self._panel.focus()
        self._request()

    def on_tab_strip_changed(self) -> None:
        self._request()

    def on_key(self, key: events.Key) -> None:
        """The screens' own keys for tabs work here too."""
        for action, by in (("previous_tab", -1), ("next_tab", 1)):
            if key.key in self._session.keys[action].names:
                self._tabs.step(by)

    def action_step(self, by: int) -> None:
        self._tabs.step(by)

    def action_choose(self) -> None:
        def picked(value: str) -> None:
            self._chosen[self._tab] = value
            self._request()

        if (shown := self._page) and shown.choice:
            pick = Pick(f"Choose the {shown.choice}", shown.options, self._chosen.get(self._tab))
            self.app.push_screen(pick, if_answered(picked))

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._panel.plain_text())

    def action_help(self) -> None:
        if self._page and self._page.help:
            self.app.push_screen(MessageDialog(f"Help: {self._titles[self._tab]}", self._page.help))

    @property
    def _tab(self) -> str:
        return list(self._titles)[self._tabs.active]

    def _ask(self, tab: str, chosen: str | None) -> Pending[Page]:
        """Ask the worker for a page. It is called in a thread."""
        raise NotImplementedError

    def _request(self) -> None:
        tab, chosen = self._tab, self._chosen.get(self._tab)

        def job() -> Page:
            return self._ask(tab, chosen).result()

        self._wait("Comparing the rows…" if tab == DRIFT else "Scoring the rows…")
        work(self, job, self._show, group="page", failed=self._failed)

    def _wait(self, words: str) -> None:
        self._page = None
        self._panel.show(None, words)
        self._show_hints()

    def _show(self, shown: Page) -> None:
        self._page = shown
        self._titles |= shown.tabs
        self._tabs.show(list(self._titles.values()))
        self._panel.show(shown.view)
        self._show_hints()

    def _failed(self, error: FoldwiseError) -> None:
        self._panel.show(View("Error", (Line(str(error), "warning"),)))
        self._show_hints()

    def _own_hints(self) -> LabelledKeys:
        return {self._page.choice: [keys.CHOOSE]} if self._page and self._page.choice else {}

    def _show_hints(self) -> None:
        labelled = {
            "tabs": [keys.LEFT, keys.RIGHT] if len(self._titles) > 1 else [],
            **self._own_hints(),
            "help": [keys.HELP],
            "back": [keys.BACK],
        }
        self._bar.show(hints_for(self.app, labelled), keep=1)
