"""The Explore screen's tabs, and the page of each, which is computed in a thread."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from foldwise.engine.problem.problem import Problem
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.profiling.summary import TableSummary, summarise
from foldwise.engine.spec import Spec
from foldwise.errors import FoldwiseError
from foldwise.screens.background import in_thread, work
from foldwise.screens.explore.page import PageView
from foldwise.screens.explore.sharing import share
from foldwise.screens.explore.sheet import Sheet
from foldwise.screens.idle import AHEAD, is_small
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import Change
from foldwise.views.blocks import Line, View
from foldwise.views.explore.describe import table_facts
from foldwise.views.explore.pages import Choices, Page
from foldwise.views.explore.pairs import scatterable
from foldwise.views.explore.tabs import TABS, Tab, columns_under, tabs_for
from foldwise.widgets.caption import Caption
from foldwise.widgets.pane import Pane
from foldwise.widgets.pick_list import PickList
from foldwise.widgets.side_list import SideList
from foldwise.widgets.tab_strip import TabStrip

_PATIENCE = 0.2
"""Seconds. A quicker page replaces the last with no blank frame between them."""


class Explorer(Vertical):
    """`key_of` gives an action's key, to name in messages. `on_shown` follows each new page."""

    DEFAULT_CSS = """
    Explorer {
        TabStrip { padding: 0 1; }
        #side { width: 17; }
        #side > #tabs { height: 12; }
    }
    """

    def __init__(
        self, session: Session, key_of: Callable[[str], str], on_shown: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session, self._key_of, self._on_shown = session, key_of, on_shown
        self.offered = tabs_for(None)
        self.tabs = TabStrip([tab.title for tab in self.offered])
        self._side, self._facts, self.view = SideList(), Caption(), PageView(session.idle)
        self._show_side()
        self.choices = Choices()
        self._shown: tuple[Tab, type] | None = None
        self.up_to_date = False
        """Whether the page that is shown reflects the latest spec and choices."""
        self.blank = True
        """Whether a placeholder message is shown while the page is computed."""
        self._cursor_rows: dict[Tab, int] = {}
        self._name = ""
        self._summary: Callable[[], TableSummary] | None = None
        self._profile: Callable[[], Profile] | None = None
        """Both are cached and slow on their first call, so call them in a thread."""
        self._sheets: dict[Tab, tuple[Sheet, str]] = {}
        """The pages of this profile and these choices, each with the facts about the table."""

    @property
    def tab(self) -> Tab:
        return self.offered[self.tabs.active]

    @property
    def _problem(self) -> Problem | None:
        """The form's problem, if it has a target that the columns can be related to."""
        return self._session.problem if isinstance(self._session.problem, Problem) else None

    @property
    def has_profile(self) -> bool:
        return self._profile is not None

    def compose(self) -> ComposeResult:
        yield self.tabs
        tabs, facts = Pane(self._side, title="Views", id="tabs"), Pane(self._facts, title="Table")
        yield Horizontal(Vertical(tabs, facts, id="side"), self.view)

    def fit(self, *, roomy: bool) -> None:
        """List the tabs down the side in a `roomy` window, and otherwise along the top."""
        self.tabs.display, self.query_one("#side").display = not roomy, roomy
        if roomy != self.choices.roomy:
            self.choices, self._sheets = replace(self.choices, roomy=roomy), {}
            if self._profile and self.tab.choice == "scattered":
                self._load_page()

    def follow(self, changed: set[Change]) -> None:
        session, table = self._session, self._session.table
        if changed & {Change.TABLE, Change.PROBLEM}:
            self._sheets, self.view.works_ahead = {}, is_small(table)
            self.workers.cancel_group(self, AHEAD)
        if Change.TABLE in changed:
            tab, self.offered = self.tab, tabs_for(table)
            active = self.offered.index(tab) if tab in self.offered else 0
            self.tabs.show([own.title for own in self.offered], active)
            self._show_side()
            self._summary = cache(partial(summarise, table)) if table else None
            kept = (name for name in self.choices.scattered if table and name in scatterable(table))
            self._cursor_rows = self._cursor_rows if table and table.name == self._name else {}
            self._name = table.name if table else self._name
            self.choices, self._profile = replace(self.choices, scattered=tuple(kept)), None
        if table is None or (summary := self._summary) is None:
            self._show_message("Reading…" * session.loading.busy, blank=session.loading.busy)
        elif session.building:
            if self._profile is None:
                self._show_message("Profiling…", blank=True)
        elif changed & {Change.TABLE, Change.PROBLEM}:
            problem = self._problem
            spec = (
                Spec() if session.problem_error or session.problem is not problem else session.spec
            )
            if self._profile is None:
                self._show_message("Profiling…", blank=True)
            self._profile = cache(lambda: Profile(table, summary(), spec, problem))
            self._sheets = {}
            self._load_page()
            if session.problem_error:
                self.notify(str(session.problem_error), severity="error")

    def go_to_column(self) -> None:
        """Show the column under the cursor on the Columns tab."""
        self._cursor_rows[TABS[1]] = self.view.list.row
        self.tabs.active = 1

    def on_pick_list_highlighted(self, moved: PickList.Highlighted) -> None:
        self._cursor_rows[self.tab] = moved.row

    def on_tab_strip_changed(self) -> None:
        self._show_side()
        self.blank = self._profile is not None
        if self._profile:
            self._load_page()
        if not self.up_to_date:
            self.set_timer(_PATIENCE, self._say_working)

    def _say_working(self) -> None:
        """Take the last tab's page away, if the new one is slow to come."""
        if self.blank and not self.up_to_date:
            self.view.show(Sheet(View("", (Line("Working…", "muted"),))))
            self._shown = None

    def on_side_list_highlighted(self, moved: SideList.Highlighted) -> None:
        self.tabs.active = moved.row

    def on_side_list_selected(self) -> None:
        self.screen.set_focus(self.view.first_focus)

    def _show_side(self) -> None:
        self._side.show([("", label) for label in self.tabs.labels], self.tabs.active)

    def choose(self, **changes: Any) -> None:
        """Change some of the `choices`, and show the page that follows."""
        self.choices, self._sheets = replace(self.choices, **changes), {}
        self._load_page()

    def _load_page(self) -> None:
        """Show the active tab's page, computing it in a thread if need be."""
        tab, self.up_to_date = self.tab, False
        if self._lacks_target(tab) and self._session.problem_error:
            self._show_message(self._session.problem_error)
        elif tab in self._sheets:
            self.workers.cancel_group(self, "page")
            self._show_page(self._sheets[tab])
        elif self._profile:
            job = self._job_for(tab, self._profile)
            work(self, job, self._show_page, group="page", failed=self._show_message)

    def _lacks_target(self, tab: Tab) -> bool:
        return tab.choice == "target" and self._problem is None

    def _job_for(self, tab: Tab, profile: Callable[[], Profile]) -> Callable[[], tuple[Sheet, str]]:
        """Return a job that computes a tab's page with its first views, to show in one frame."""
        choices, sheets = self.choices, self._sheets
        room, row = self.view.size, self._cursor_rows.get(tab)
        advice = f"Press {self._key_of('choose_target')} to choose the column to predict."
        lacks_target = self._lacks_target(tab)

        def page() -> Page:
            match View("", (Line(advice),)) if lacks_target else tab.page(profile(), choices):
                case View(blocks=(Line(text=note),)):
                    return columns_under(note, profile())
                case found:
                    return found

        def job() -> tuple[Sheet, str]:
            if tab not in sheets:
                sheet = Sheet(page())
                if room and (shares := share(sheet.page, room)).left.area:
                    with suppress(FoldwiseError):  # Showing the page reports it.
                        sheet.views(sheet.screenful(sheet.cursor(row), shares))
                sheets[tab] = sheet, table_facts(profile())
            return sheets[tab]

        return job

    async def _prepare_neighbours(self) -> None:
        for step in (1, -1):
            tab = self.offered[(self.tabs.active + step) % len(self.offered)]
            await self._session.idle.pause(self)
            if self._profile and not self._lacks_target(tab):
                sheet, _ = await in_thread(self._job_for(tab, self._profile))
                await self.view.prepare(sheet, sheet.cursor(self._cursor_rows.get(tab)))

    def _show_message(self, words: str | FoldwiseError, *, blank: bool = False) -> None:
        text = str(words)
        self.workers.cancel_group(self, "page")
        self._show(Sheet(View("", (Line(text, "muted"),))))
        self.blank = blank

    def _show(self, sheet: Sheet) -> None:
        view, page = self.view, sheet.page
        turned = self._shown != (self.tab, type(page))
        self._shown, self.up_to_date, self.blank = (self.tab, type(page)), True, False
        view.show(sheet, self._cursor_rows.get(self.tab))
        if turned and self.screen.focused is not self._side:
            self.screen.set_focus(view.first_focus)
        self._on_shown()

    def _show_page(self, found: tuple[Sheet, str]) -> None:
        self._facts.show(found[1], "muted")
        self._show(found[0])
        if self.view.works_ahead:
            self._session.idle.run(self, self._prepare_neighbours)
