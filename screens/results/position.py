"""Which of a run's views is shown, and the tabs that show and change that."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message

from foldwise.views.result_view import ResultView
from foldwise.widgets.tab_strip import TabStrip


class ViewPosition:
    """The current view and its choices. A group remembers its last view, even for another run."""

    def __init__(self) -> None:
        self.views: list[ResultView] = []
        self.came_from: ResultView | None = None
        """The view to go back to, if a cell of it opened this one."""
        self._name = ""
        self._last_in: dict[str, str] = {}
        self._chosen: dict[tuple[str, str], str] = {}

    def enter(self, views: list[ResultView], *, same_run: bool) -> None:
        """Set the run's views. A different run starts on its first view, with default choices."""
        self.views = views
        if not same_run:
            self._chosen.clear()
            self.go(views[0])

    @property
    def view(self) -> ResultView:
        return self.named(self._name) or self.views[0]

    @property
    def on_first(self) -> bool:
        """Whether the current view is the first, which sums up the run."""
        return bool(self.views) and self.view is self.views[0]

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(view.group for view in self.views))

    @property
    def siblings(self) -> list[ResultView]:
        """The views in the current view's group."""
        return [view for view in self.views if view.group == self.view.group]

    def named(self, name: str | None) -> ResultView | None:
        return next((view for view in self.views if view.name == name), None)

    def sibling(self, steps: int) -> ResultView:
        """Return the view `steps` further on in this group, wrapping around at the ends."""
        siblings = self.siblings
        return siblings[(siblings.index(self.view) + steps) % len(siblings)]

    def in_group(self, index: int) -> ResultView:
        """Return the last view shown in a group, or else its first. The index wraps around."""
        group = self.groups[index % len(self.groups)]
        own = [view for view in self.views if view.group == group]
        return next((view for view in own if view.name == self._last_in.get(group)), own[0])

    def neighbours(self) -> list[ViewPosition]:
        """Return the positions that one key leads to, the likeliest first."""
        tab, line = self.groups.index(self.view.group), self.views.index(self.view)
        near = [self.in_group(tab + 1), *self.views[line + 1 :][:1], self.sibling(1)]
        near += [self.in_group(tab - 1), *self.views[:line][-1:]]
        return [self._moved_to(view) for view in {view.name: view for view in near}.values()]

    def _moved_to(self, view: ResultView) -> ViewPosition:
        moved = copy(self)
        moved._name = view.name
        return moved

    def go(self, view: ResultView, came_from: ResultView | None = None) -> None:
        self._name = self._last_in[view.group] = view.name
        self.came_from = came_from

    def chosen(self, view: ResultView) -> dict[str, str]:
        """Return the values that the user has given to a view's choices."""
        return {name: self._chosen[key] for name, key in _keys(view).items() if key in self._chosen}

    def choose(self, name: str, value: str) -> None:
        """Set one of the current view's choices."""
        self._chosen[_keys(self.view)[name]] = value

    def reset(self, view: ResultView) -> None:
        """Give a view's choices their defaults."""
        for key in _keys(view).values():
            self._chosen.pop(key, None)


def _keys(view: ResultView) -> dict[str, tuple[str, str]]:
    return {each.name: ("" if each.shared else view.name, each.name) for each in view.choices}


class ViewTabs(Vertical):
    """A line of tabs for the groups, above a line for the views in the current group."""

    DEFAULT_CSS = """
    ViewTabs { height: auto; }
    ViewTabs > #views { padding-left: 2; }
    """

    @dataclass
    class Chosen(Message):
        view: ResultView

    def __init__(self, position: ViewPosition) -> None:
        super().__init__()
        self._position = position
        self._groups, self._views = TabStrip(id="tabs"), TabStrip(id="views")

    def compose(self) -> ComposeResult:
        yield from (self._groups, self._views)

    def show(self, *, compact: bool) -> None:
        """Show the tabs. If `compact`, an empty second line is left out."""
        position = self._position
        self._groups.show(position.groups, position.groups.index(position.view.group))
        titles = [view.title for view in position.siblings]
        hidden = position.on_first or len(titles) == 1
        self._views.display = not (hidden and compact)
        self._views.show([] if hidden else titles, position.siblings.index(position.view))

    def on_tab_strip_changed(self, changed: TabStrip.Changed) -> None:
        position, at = self._position, changed.index
        view = position.in_group(at) if changed.tabs is self._groups else position.siblings[at]
        self.post_message(self.Chosen(view))
