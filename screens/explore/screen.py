"""The Explore screen and its keys."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from textual import events
from textual.app import ComposeResult

from foldwise.analyses.fields import retargeted
from foldwise.engine.options import add
from foldwise.engine.spec import Spec
from foldwise.engine.stats.correlations import METHODS
from foldwise.engine.stats.distribution import TRANSFORMS
from foldwise.screens.background import work
from foldwise.screens.base import BaseScreen
from foldwise.screens.dialogs.basic import errors_shown, if_answered
from foldwise.screens.dialogs.picking import Pick, PickMany
from foldwise.screens.dialogs.targets import column_shapes, pick_target
from foldwise.screens.explore.explorer import Explorer
from foldwise.screens.key import MOVING
from foldwise.screens.next_steps import Vacancy
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import Change
from foldwise.views.blocks import View, charts_in
from foldwise.views.explore.pages import Listing, PairGrid
from foldwise.views.explore.pairs import MOST_SCATTERED, scatterable
from foldwise.widgets.frame.bars import Hint
from foldwise.widgets.heatmap import Heatmap
from foldwise.widgets.pane import is_roomy
from foldwise.widgets.pick_list import PickList
from foldwise.widgets.view_panel import ViewPanel, Zoom

T = TypeVar("T")

_MOST_SOUGHT = 5_000
"""The entries that can be found by name. The heatmap finds any pair."""
_ENTER_LABELS = {"inspect": "inspect", "zoom": "enlarge", "column": "this column"}
_CHOICE_OF = {"measure": "method", "preview": "transform", "scatter": "scattered"}
_ON_THE_PAGE = ("choose", "zoom", "filter", "copy", "fix", "choose_target", *_CHOICE_OF)


class ExploreScreen(BaseScreen):
    AUTO_FOCUS = ""
    FOOTER = (
        *("back", "choose", "fix", "undo_fix", "measure", "preview", "scatter", "choose_target"),
        *("next_tab", "zoom", "filter", "run"),
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.explorer = Explorer(session, self.key_of, self.refresh_footer)
        self._view = self.explorer.view
        self._fixed: list[tuple[Spec, Spec]] = []
        """The spec before and after each fix."""

    @property
    def _enter(self) -> str:
        """What choosing the entry under the cursor does."""
        page, entry = self._view.page, self._view.entry
        if not isinstance(page, Listing):
            return "zoom"
        return "inspect" if page.enter == "fix" and entry and not entry.fix else page.enter

    def body(self) -> ComposeResult:
        yield self.explorer

    def on_mount(self) -> None:
        self.query_one("#body").styles.padding = 0

    def on_resize(self, event: events.Resize) -> None:
        self.explorer.fit(roomy=is_roomy(event.size))

    def follow(self, changed: set[Change]) -> None:
        self.show_vacancy(Vacancy("Nothing to explore yet") if self.session.lacks_table else None)
        self.explorer.follow(changed)

    def can(self, action: str) -> bool:
        if action in _CHOICE_OF:
            return self.explorer.has_profile and self.explorer.tab.choice == _CHOICE_OF[action]
        entry, view = self._view.entry, self._view
        return {
            "fix": self.explorer.up_to_date and entry is not None and entry.fix is not None,
            "back": entry is not None and self.focused is view.gallery.current,
            "undo_fix": bool(self._fixed) and self._fixed[-1][1] == self.session.spec,
            "choose_target": self.explorer.has_profile,
            "filter": entry is not None,
            "choose": entry is not None
            and self.focused is view.first_focus
            and self._enter != "fix",
            "zoom": self.explorer.has_profile,
        }.get(action, True)

    def keys_must_wait(self, keys: Sequence[str]) -> bool:
        """Keys that act on the page wait for it. Cursor keys wait only if no other key follows."""
        session = self.session
        on_page = {key for name in _ON_THE_PAGE for key in session.keys[name].names}
        rows = (row for row in session.keys.values() if row.section == MOVING)
        moves = {key for row in rows for key in row.names} - on_page
        aim = next((key for key in keys if key not in moves), None)
        if aim is None:
            return self.explorer.blank
        changing = (
            session.building or session.loading.busy or Change.PROBLEM in self._pending_changes
        )
        return aim in on_page and (
            self.explorer.blank or changing or self._view.drawing or not self.explorer.up_to_date
        )

    def footer(self) -> tuple[str, ...]:
        wanted = self.explorer.tab.choice == "target" or not self.session.spec.target
        return tuple(action for action in self.FOOTER if wanted or action != "choose_target")

    def hint(self, action: str) -> Hint:
        hint = super().hint(action)
        return (
            replace(hint, label=_ENTER_LABELS.get(self._enter, "")) if action == "choose" else hint
        )

    def help_text(self) -> tuple[str, str]:
        return self.explorer.tab.title, self.explorer.tab.help

    def action_copy(self) -> None:
        """Copy the part that has focus. A wide heatmap takes too long for `copyable`."""

        def copy(text: str) -> None:
            self.app.copy_to_clipboard(text)
            self.notify(f"Copied {self.explorer.tab.title}.")

        if isinstance(self.focused, PickList | Heatmap | ViewPanel):
            work(self, self.focused.plain_text, copy, group="copy")

    def on_pick_list_highlighted(self) -> None:
        self.refresh_footer()

    def on_pick_list_selected(self) -> None:
        self.action_choose()

    def on_heatmap_selected(self) -> None:
        self.action_choose()

    def action_next_tab(self) -> None:
        self.explorer.tabs.step(1)

    def action_previous_tab(self) -> None:
        self.explorer.tabs.step(-1)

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
            self.explorer.go_to_column()
        elif self._enter == "inspect" and panel.can_open:
            self.set_focus(panel)
        elif entry:
            self._enlarge(entry.draw)

    def action_back(self) -> None:
        self.set_focus(self._view.first_focus)

    def action_measure(self) -> None:
        self.explorer.choose(method=_after(self.explorer.choices.method, list(METHODS)))

    def action_preview(self) -> None:
        transform = _after(self.explorer.choices.transform, [None, *TRANSFORMS])
        self.explorer.choose(transform=transform)

    def action_scatter(self) -> None:
        def chosen(names: list[str]) -> None:
            if len(names) > MOST_SCATTERED:
                self.notify(f"Showing the first {MOST_SCATTERED}.")
            self.explorer.choose(scattered=tuple(names[:MOST_SCATTERED]))

        if table := self.session.table:
            title = f"Choose 2 to {MOST_SCATTERED} columns"
            self.app.push_screen(
                PickMany(
                    title,
                    scatterable(table),
                    self.explorer.choices.scattered,
                    shapes=column_shapes(table),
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
        if self.explorer.up_to_date and (entry := self._view.entry) and (fix := entry.fix):
            before = self.session.spec
            with errors_shown(self.app):  # The form's analysis may lack the fix's option.
                if (after := add(before, fix.options)) != before:
                    self._fixed.append((before, after))
                    self.session.set_spec(after)
                self.notify(f"{fix.label}: it is in the form. {self.key_of('undo_fix')} undoes it.")

    def action_undo_fix(self) -> None:
        self.session.set_spec(self._fixed.pop()[0])
        self.notify("The fix is undone.")

    def _enlarge(self, draw: Callable[[], View]) -> None:
        work(self, draw, lambda view: self.app.push_screen(Zoom(view, None)), group="zoom")


def _after(current: T, ring: Sequence[T]) -> T:
    return ring[(ring.index(current) + 1) % len(ring)]
