"""The part of the Results screen under its headline, arranged for the size of the window."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.geometry import Size
from textual.widget import Widget

from foldwise.runs.store.run import StoredRun
from foldwise.screens.results.arranging import Arrangement
from foldwise.screens.results.position import ViewPosition
from foldwise.screens.results.view_pane import ViewPane
from foldwise.widgets.dashboard import Dashboard
from foldwise.widgets.pane import FRAME, Box, Pane, set_own_class
from foldwise.widgets.side_list import SideList


class ResultsBody(Horizontal):
    """The list of views down the side, the current view, and further panes."""

    DEFAULT_CSS = """
    ResultsBody { height: 1fr; }
    ResultsBody > #side { padding: 0; }
    ResultsBody > .beside { layout: horizontal; }
    """

    def __init__(self, position: ViewPosition) -> None:
        super().__init__()
        self._position = position
        self.side, self.view_pane, self.dashboard = SideList(), ViewPane(), Dashboard()
        self._side_frame = Pane(self.side, title="Views", id="side")
        self._frame = Pane(self.view_pane, framed=False)
        self._stage = Box(self._frame, self.dashboard)
        self._room: Size | None = None

    def compose(self) -> ComposeResult:
        yield from (self._side_frame, self._stage)

    @property
    def shows_view(self) -> bool:
        """Whether the view itself is shown, and not panes in its place."""
        return self._frame.display

    @property
    def target(self) -> Widget | None:
        """The widget that takes the keys when a view is opened."""
        if self.shows_view:
            return self.view_pane.target
        return self.side if self._side_frame.display else None

    def make_room(self, size: Size | None, *, listed: bool) -> Size | None:
        """Use panes within `size`, or none if that is None. Return the room beside the list.

        `listed` says whether the run has views to list.
        """
        self._side_frame.display = listed and size is not None
        self._frame.framed = size is not None
        if size and listed:
            views = self._position.views
            self.side.show([(v.group, v.title) for v in views], views.index(self._position.view))
            width = self.side.wanted_width + 2
            self._side_frame.styles.width = width
            size = Size(size.width - width, size.height)
        self._room = size
        return size

    def show(
        self,
        arranged: Arrangement,
        run: StoredRun | None,
        untitled: str = "",
        *,
        live: bool = False,
    ) -> None:
        """Show what was arranged for that room. `untitled` is the title of a view with none."""
        view, size, room = arranged.view, arranged.size, self._room
        self._frame.display = view is not None
        if view is not None:
            self._frame.set_title(view.title or untitled)
            self.view_pane.show(view, run, room and room - FRAME, size and size - FRAME)
            self._frame.styles.width, self._frame.styles.height = size or (None, None)
            set_own_class(self._stage, "beside", bool(size and room and size.width < room.width))
        self.dashboard.show(arranged.cards, arranged.spare, live=live)

    def steps_to_prepare(self, arranged: Arrangement) -> Iterator[Callable[[], None]]:
        """Yield the short steps that make showing an arrangement quick."""
        if arranged.view:
            size = arranged.size and arranged.size - FRAME
            yield partial(self.view_pane.prepare, arranged.view, size)
        yield from self.dashboard.steps_to_prepare(arranged.cards, arranged.spare)
