"""The Explore screen: columns, missing values, correlations and alerts, computed in a thread."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from foldwise.analyses.fields import retargeted
from foldwise.engine.options import add
from foldwise.engine.problem.problem import Problem
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.profiling.summary import TableSummary, summarise
from foldwise.engine.spec import Spec
from foldwise.engine.stats.correlations import METHODS
from foldwise.engine.stats.distribution import TRANSFORMS
from foldwise.errors import FoldwiseError
from foldwise.screens.background import in_thread, work
from foldwise.screens.base import BaseScreen
from foldwise.screens.dialogs.basic import errors_shown, if_answered
from foldwise.screens.dialogs.picking import Pick, PickMany
from foldwise.screens.dialogs.targets import column_shapes, pick_target
from foldwise.screens.explore.page import PageView
from foldwise.screens.explore.sharing import share
from foldwise.screens.explore.sheet import Sheet
from foldwise.screens.idle import AHEAD, is_small
from foldwise.screens.key import MOVING
from foldwise.screens.next_steps import Vacancy
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import Change
from foldwise.views.blocks import Line, View, charts_in
from foldwise.views.explore.describe import table_facts
from foldwise.views.explore.pages import Choices, Listing, PairGrid
from foldwise.views.explore.pairs import MOST_SCATTERED, scatterable
from foldwise.views.explore.tabs import TABS, Tab, tabs_for
from foldwise.widgets.caption import Caption
from foldwise.widgets.frame.bars import Hint
from foldwise.widgets.heatmap import Heatmap
from foldwise.widgets.pane import Pane, is_roomy
from foldwise.widgets.pick_list import PickList
from foldwise.widgets.side_list import SideList
from foldwise.widgets.tab_strip import TabStrip
from foldwise.widgets.view_panel import ViewPanel, Zoom

T = TypeVar("T")

_PATIENCE = 0.2
"""Seconds. A quicker page replaces the last with no blank frame between them."""
_MOST_SOUGHT = 5_000
"""The entries that can be found by name. The heatmap finds any pair."""
_ENTER_LABELS = {"inspect": "inspect", "zoom": "enlarge", "column": "this column"}
_CHOICE_OF = {"measure": "method", "preview": "transform", "scatter": "scattered"}
_ON_THE_PAGE = ("choose", "zoom", "filter", "copy", "fix", "choose_target", *_CHOICE_OF)


class ExploreScreen(BaseScreen):
    DEFAULT_CSS = """
    ExploreScreen {
        TabStrip { padding: 0 1; }
        #side { width: 17; }
        #side > #tabs { height: 12; }
    }
    """
    AUTO_FOCUS = ""
    FOOTER = (
        *("back", "choose", "fix", "undo_fix", "measure", "preview", "scatter", "choose_target"),
        *("next_tab", "zoom", "filter", "run"),
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._offered = tabs_for(None)
        self._tabs = TabStrip([tab.title for tab in self._offered])
        self._side, self._facts, self._view = SideList(), Caption(), PageView(session.idle)
        self._show_side()
        self._choices = Choices()
        self._shown: tuple[Tab, type] | None = None
        self._up_to_date = False
        """Whether the page that is shown reflects the latest spec and choices."""
        self._blank = True
        """Whether a placeholder message is shown while the page is computed."""
        self._cursor_rows: dict[Tab, int] = {}
        self._name = ""
        self._fixed: list[tuple[Spec, Spec]] = []
        """The spec before and after each fix."""
        self._summary: Callable[[], TableSummary] | None = None
        self._profile: Callable[[], Profile] | None = None
        """Both are cached and slow on their first call, so call them in a thread."""
        self._sheets: dict[Tab, tuple[Sheet, str]] = {}
        """The pages of this profile and these choices, each with the facts about the table."""

    @property
    def _tab(self) -> Tab:
        return self._offered[self._tabs.active]

    @property
    def _problem(self) -> Problem | None:
        """The form's problem, if it has a target that the columns can be related to."""
        return self.session.problem if isinstance(self.session.problem, Problem) else None

    @property
    def _enter(self) -> str:
        """What choosing the entry under the cursor does."""
        return self._view.page.enter if isinstance(self._view.page, Listing) else "zoom"

    def body(self) -> ComposeResult:
        yield self._tabs
        tabs, facts = Pane(self._side, title="Views", id="tabs"), Pane(self._facts, title="Table")
        yield Horizontal(Vertical(tabs, facts, id="side"), self._view)

    def on_mount(self) -> None:
        self.query_one("#body").styles.padding = 0

    def on_resize(self, event: events.Resize) -> None:
        roomy = is_roomy(event.size)
        self._tabs.display, self.query_one("#side").display = not roomy, roomy
        if roomy != self._choices.roomy:
            self._choices, self._sheets = replace(self._choices, roomy=roomy), {}
            if self._profile and self._tab.choice == "scattered":
                self._load_page()

    def follow(self, changed: set[Change]) -> None:
        session, table = self.session, self.session.table
        if changed & {Change.TABLE, Change.PROBLEM}:
            self._sheets, self._view.works_ahead = {}, is_small(table)
            self.workers.cancel_group(self, AHEAD)
        if Change.TABLE in changed:
            tab, self._offered = self._tab, tabs_for(table)
            active = self._offered.index(tab) if tab in self._offered else 0
            self._tabs.show([own.title for own in self._offered], active)
            self._show_side()
            self._summary = cache(partial(summarise, table)) if table else None
            kept = (
                name for name in self._choices.scattered if table and name in scatterable(table)
            )
            self._cursor_rows = self._cursor_rows if table and table.name == self._name else {}
            self._name = table.name if table else self._name
            self._choices, self._profile = replace(self._choices, scattered=tuple(kept)), None
        vacant = table is None and not session.loading.busy
        self.show_vacancy(Vacancy("Nothing to explore yet") if vacant else None)
        if table is None or (summary := self._summary) is None:
            self._show_message("" if vacant else "Reading…", blank=not vacant)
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

    def can(self, action: str) -> bool:
        if action in _CHOICE_OF:
            return self._profile is not None and self._tab.choice == _CHOICE_OF[action]
        entry, view = self._view.entry, self._view
        return {
            "fix": self._up_to_date and entry is not None and entry.fix is not None,
            "back": entry is not None and self.focused is view.gallery.current,
            "undo_fix": bool(self._fixed) and self._fixed[-1][1] == self.session.spec,
            "choose_target": self._profile is not None,
            "filter": entry is not None,
            "choose": entry is not None
            and self.focused is view.first_focus
            and self._enter != "fix",
            "zoom": self._profile is not None,
        }.get(action, True)

    def keys_must_wait(self, keys: Sequence[str]) -> bool:
        """Keys that act on the page wait for it. Cursor keys wait only if no other key follows."""
        session = self.session
        on_page = {key for name in _ON_THE_PAGE for key in session.keys[name].names}
        rows = (row for row in session.keys.values() if row.section == MOVING)
        moves = {key for row in rows for key in row.names} - on_page
        aim = next((key for key in keys if key not in moves), None)
        if aim is None:
            return self._blank
        changing = (
            session.building or session.loading.busy or Change.PROBLEM in self._pending_changes
        )
        return aim in on_page and (
            self._blank or changing or self._view.drawing or not self._up_to_date
        )

    def footer(self) -> tuple[str, ...]:
        wanted = self._tab.choice == "target" or not self.session.spec.target
        return tuple(action for action in self.FOOTER if wanted or action != "choose_target")

    def hint(self, action: str) -> Hint:
        hint = super().hint(action)
        return (
            replace(hint, label=_ENTER_LABELS.get(self._enter, "")) if action == "choose" else hint
        )

    def help_text(self) -> tuple[str, str]:
        return self._tab.title, self._tab.help

    def action_copy(self) -> None:
        """Copy the part that has focus. A wide heatmap takes too long for `copyable`."""

        def copy(text: str) -> None:
            self.app.copy_to_clipboard(text)
            self.notify(f"Copied {self._tab.title}.")

        if isinstance(self.focused, PickList | Heatmap | ViewPanel):
            work(self, self.focused.plain_text, copy, group="copy")

    def on_tab_strip_changed(self) -> None:
        self._show_side()
        self._blank = self._profile is not None
        if self._profile:
            self._load_page()
        if not self._up_to_date:
            self.set_timer(_PATIENCE, self._say_working)

    def _say_working(self) -> None:
        """Take the last tab's page away, if the new one is slow to come."""
        if self._blank and not self._up_to_date:
            self._view.show(Sheet(View("", (Line("Working…", "muted"),))))
            self._shown = None

    def on_side_list_highlighted(self, moved: SideList.Highlighted) -> None:
        self._tabs.active = moved.row

    def on_side_list_selected(self) -> None:
        self.set_focus(self._view.first_focus)

    def on_pick_list_highlighted(self, moved: PickList.Highlighted) -> None:
        self._cursor_rows[self._tab] = moved.row
        self.refresh_footer()

    def on_pick_list_selected(self) -> None:
        self.action_choose()

    def on_heatmap_selected(self) -> None:
        self.action_choose()

    def action_next_tab(self) -> None:
        self._tabs.step(1)

    def action_previous_tab(self) -> None:
        self._tabs.step(-1)

    def action_zoom(self) -> None:
        page, entry = self._view.page, self._view.entry
        if isinstance(page, PairGrid):
            self.app.push_screen(Zoom(View("", (page.matrix,)), None))
        elif entry and not charts_in(self._view.gallery.current.view or View("", ())):
            self._enlarge(entry.draw)
        else:
            self._view.gallery.current.action_zoom()

    def action_choose(self) -> None:
        panel, entry = self._view.gallery.current, self._view.entry
        if self._enter == "fix":
            self.action_fix()
        elif self._enter == "column":
            self._cursor_rows[TABS[1]] = self._view.list.row
            self._tabs.active = 1
        elif self._enter == "inspect" and panel.can_open:
            self.set_focus(panel)
        elif entry:
            self._enlarge(entry.draw)

    def action_back(self) -> None:
        self.set_focus(self._view.first_focus)

    def action_measure(self) -> None:
        self._choose(replace(self._choices, method=_after(self._choices.method, list(METHODS))))

    def action_preview(self) -> None:
        transform = _after(self._choices.transform, [None, *TRANSFORMS])
        self._choose(replace(self._choices, transform=transform))

    def action_scatter(self) -> None:
        def chosen(names: list[str]) -> None:
            if len(names) > MOST_SCATTERED:
                self.notify(f"Showing the first {MOST_SCATTERED}.")
            self._choose(replace(self._choices, scattered=tuple(names[:MOST_SCATTERED])))

        if table := self.session.table:
            title = f"Choose 2 to {MOST_SCATTERED} columns"
            self.app.push_screen(
                PickMany(
                    title, scatterable(table), self._choices.scattered, shapes=column_shapes(table)
                ),
                if_answered(chosen),
            )

    def action_choose_target(self) -> None:
        def chosen(target: str) -> None:
            self.session.set_spec(retargeted(self.session.spec, (target,)))

        if table := self.session.table:
            current = next(iter(self.session.spec.target), None)
            self.app.push_screen(pick_target(table, current), if_answered(chosen))

    def action_filter(self) -> None:
        view, page = self._view, self._view.page
        if isinstance(page, Listing):
            names = [entry.name for entry in page.entries[:_MOST_SOUGHT]]
        else:
            names = list(view.heatmap.matrix.rows)

        def chosen(name: str) -> None:
            if isinstance(page, Listing):
                view.list.index = names.index(name)
            else:
                view.heatmap.go_to(names.index(name), names.index(name))

        shapes = column_shapes(table) if (table := self.session.table) else {}
        listed = {name: shapes[name] for name in names if name in shapes}
        self.app.push_screen(Pick("Go to", names, shapes=listed), if_answered(chosen))

    def action_fix(self) -> None:
        if self._up_to_date and (entry := self._view.entry) and (fix := entry.fix):
            before = self.session.spec
            with errors_shown(self.app):  # The form's analysis may lack the fix's option.
                if (after := add(before, fix.options)) != before:
                    self._fixed.append((before, after))
                    self.session.set_spec(after)
                self.notify(f"{fix.label}: it is in the form. {self.key_of('undo_fix')} undoes it.")

    def action_undo_fix(self) -> None:
        self.session.set_spec(self._fixed.pop()[0])
        self.notify("The fix is undone.")

    def _show_side(self) -> None:
        self._side.show([("", label) for label in self._tabs.labels], self._tabs.active)

    def _choose(self, choices: Choices) -> None:
        self._choices, self._sheets = choices, {}
        self._load_page()

    def _load_page(self) -> None:
        """Show the active tab's page, computing it in a thread if need be."""
        tab, self._up_to_date = self._tab, False
        if self._lacks_target(tab):
            advice = f"Press {self.key_of('choose_target')} to choose the column to predict."
            self._show_message(self.session.problem_error or advice)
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
        choices, sheets = self._choices, self._sheets
        room, row = self._view.size, self._cursor_rows.get(tab)

        def job() -> tuple[Sheet, str]:
            if tab not in sheets:
                sheet = Sheet(tab.page(profile(), choices))
                if room and (shares := share(sheet.page, room)).left.area:
                    with suppress(FoldwiseError):  # Showing the page reports it.
                        sheet.views(sheet.screenful(sheet.cursor(row), shares))
                sheets[tab] = sheet, table_facts(profile())
            return sheets[tab]

        return job

    async def _prepare_neighbours(self) -> None:
        for step in (1, -1):
            tab = self._offered[(self._tabs.active + step) % len(self._offered)]
            await self.session.idle.pause(self)
            if self._profile and not self._lacks_target(tab):
                sheet, _ = await in_thread(self._job_for(tab, self._profile))
                await self._view.prepare(sheet, sheet.cursor(self._cursor_rows.get(tab)))

    def _show_message(self, words: str | FoldwiseError, *, blank: bool = False) -> None:
        text = str(words)
        self.workers.cancel_group(self, "page")
        self._show(Sheet(View("", (Line(text, "muted"),))))
        self._blank = blank

    def _show(self, sheet: Sheet) -> None:
        view, page = self._view, sheet.page
        turned = self._shown != (self._tab, type(page))
        self._shown, self._up_to_date, self._blank = (self._tab, type(page)), True, False
        view.show(sheet, self._cursor_rows.get(self._tab))
        if turned and not self._side.has_focus:
            self.set_focus(view.first_focus)
        self.refresh_footer()

    def _show_page(self, found: tuple[Sheet, str]) -> None:
        self._facts.show(found[1], "muted")
        self._show(found[0])
        if self._view.works_ahead:
            self.session.idle.run(self, self._prepare_neighbours)

    def _enlarge(self, draw: Callable[[], View]) -> None:
        work(self, draw, lambda view: self.app.push_screen(Zoom(view, None)), group="zoom")


def _after(current: T, ring: Sequence[T]) -> T:
    return ring[(ring.index(current) + 1) % len(ring)]
