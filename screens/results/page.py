"""What the Results screen shows: the current run's progress, and then its views."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.geometry import Size

from foldwise.screens.base import BaseScreen
from foldwise.screens.results.arranging import arrange
from foldwise.screens.results.body import ResultsBody
from foldwise.screens.results.fetching import Fetcher
from foldwise.screens.results.open_run import Drawn, OpenRun, message_view
from foldwise.screens.results.pairing import Pairing
from foldwise.screens.results.position import ViewPosition, ViewTabs
from foldwise.screens.results.prepared import PreparedViews
from foldwise.screens.results.progress import PROGRESS_LINES, ProgressLines, vacancy_of
from foldwise.screens.session.state import Change
from foldwise.views.result_view import ResultView, Room, views_for
from foldwise.widgets.caption import StatusLine
from foldwise.widgets.pane import is_roomy

_BARS = _MARGINS = 2
_ROOMY_HEIGHT = 30
_LARGE = (170, 48)
_USUAL_PANES = 7


class ResultsPage:
    """The screen's widgets, kept up to date with the run and the position among its views."""

    def __init__(self, screen: BaseScreen) -> None:
        self._screen, self._session = screen, screen.session
        self.position = ViewPosition()
        self.drawn = Drawn(message_view())
        self.run = OpenRun(Fetcher(screen, self.redraw), screen.key_of)
        self._headline, self.tabs = StatusLine(id="headline"), ViewTabs(self.position)
        self._progress, self.body = ProgressLines(), ResultsBody(self.position)
        self.pairing = Pairing(screen, self.run, self.redraw)
        self._views = PreparedViews(self.run, self.body, screen, screen.session.idle)

    def widgets(self) -> ComposeResult:
        yield from (self._headline, self.tabs, self._progress, self.body)

    def follow(self, changed: set[Change]) -> None:
        if Change.RUN in changed:
            same_run = self.run.load(self._session.run, self._room)
            if context := self.run.context:
                self.position.enter(views_for(context.result), same_run=same_run)
        if changed & {Change.RUN, Change.LOOK} or self.run.context is None:
            self.redraw()

    def prepare(self) -> None:
        """Build the panes, but read no run: that can be slow, and may set the worker to work."""
        if is_roomy(self._screen.app.size):
            self.body.dashboard.add_panes(_USUAL_PANES)
        if self._session.run is None:
            self.follow({Change.RUN})

    def resize(self) -> None:
        self.run.resize(self._room)
        self.redraw()

    def go(self, view: ResultView) -> None:
        self.position.go(view)
        self.show(focus=True)

    def redraw(self, *, focus: bool = False) -> None:
        """Draw the current view again, after a change to what it shows."""
        self._views.forget()
        self.show(focus=focus)

    def show(self, *, focus: bool = False) -> None:
        """Show the current view. It takes the focus if asked to, or if no other pane has it."""
        screen, position = self._screen, self.position
        context, run = self.run.context, self._session.run
        window, roomy = screen.window, is_roomy(screen.app.size)
        headline = self.run.headline(run, max(window.width - 3, 20)) if run else []
        title = "".join(headline)
        vacancy = (
            None if context else vacancy_of(self._session, self.run.state, title, screen.key_of)
        )
        screen.show_vacancy(vacancy)
        if vacancy:
            self.drawn = Drawn(message_view())
            return
        self._headline.show("\n".join(headline))
        self._headline.styles.height = len(headline)
        self.tabs.display = context is not None and not roomy
        self._progress.display = context is None
        if context and not roomy:
            self.tabs.show(compact=len(headline) > 1)
        above = _BARS + len(headline) + self._progress.display * PROGRESS_LINES
        size = Size(window.width - _MARGINS, window.height - above) if roomy else None
        room = self.body.make_room(size, listed=context is not None)
        if context is None:
            content = self._progress.show_job(self._session, self.run.state, room)
            self.drawn = Drawn(content.view)
            self.body.show(arrange(content, room, self._session.look), run, live=True)
        else:
            self.drawn, arranged = self._views.get(position, room)
            self.body.show(arranged, run, position.view.title)
            self._views.prepare_neighbours(position, room)
            if position.view.paired and context.other is None:
                self.pairing.guess()
        if focus or screen.focused not in screen.focus_chain:
            screen.set_focus(self.body.target)
        screen.refresh_footer()

    @property
    def _room(self) -> Room:
        width, height = self._screen.app.size
        if width >= _LARGE[0] and height >= _LARGE[1]:
            return "large"
        return "usual" if height >= _ROOMY_HEIGHT else "small"
