"""Where the user is among a run's views, and what they have chosen in each."""

from foldwise.engine.result import Result
from foldwise.views.result_view import Group, ResultView, views_for


class ViewPosition:
    """Each tab remembers its view from run to run. Choices last as long as their run."""

    def __init__(self) -> None:
        self.views: list[ResultView] = []
        self._name = ""
        self._last_in: dict[Group, str] = {}
        self._chosen: dict[str, dict[str, str]] = {}
        self.came_from: ResultView | None = None
        """The view whose cell opened this one."""

    def enter(self, result: Result, *, same_run: bool) -> None:
        """List the views of `result`. Another run opens on its first, which has the verdict."""
        self.views = views_for(result)
        if not same_run:
            self._chosen.clear()
            self.go(self.views[0])

    @property
    def view(self) -> ResultView:
        return self.named(self._name) or self.views[0]

    @property
    def chosen(self) -> dict[str, str]:
        """This view's choices, to read or to change."""
        return self._chosen.setdefault(self.view.name, {})

    @property
    def groups(self) -> list[Group]:
        return list(dict.fromkeys(view.group for view in self.views))

    @property
    def siblings(self) -> list[ResultView]:
        """The views in this one's tab."""
        return [view for view in self.views if view.group is self.view.group]

    def named(self, name: str | None) -> ResultView | None:
        return next((view for view in self.views if view.name == name), None)

    def sibling(self, steps: int) -> ResultView:
        """Return the view that is `steps` further on in this tab, round and round."""
        siblings = self.siblings
        return siblings[(siblings.index(self.view) + steps) % len(siblings)]

    def last_in(self, group: Group) -> ResultView:
        """Return the view of a tab that was shown last, or else its first."""
        first = next(view for view in self.views if view.group is group)
        return self.named(self._last_in.get(group)) or first

    def go(self, view: ResultView, came_from: ResultView | None = None) -> None:
        self._name = self._last_in[view.group] = view.name
        self.came_from = came_from

    def reset(self, view: ResultView) -> None:
        """Give a view's choices their defaults."""
        self._chosen.pop(view.name, None)
