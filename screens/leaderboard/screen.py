"""The leaderboard of a comparison, which fills in as its models finish."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from functools import partial

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.geometry import Size

from foldwise.analyses.comparison.comparer import comparer_of
from foldwise.analyses.comparison.leaderboard import Leaderboard, Row
from foldwise.analyses.comparison.view import (
    TIME,
    about,
    headline,
    label_of,
    leaderboard_grid,
    leaderboard_view,
    legend,
    metric_names,
    sorted_rows,
)
from foldwise.charts.palette import Role
from foldwise.engine.models.catalogue import MODELS
from foldwise.registry import SUPERVISED
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import Status
from foldwise.screens.base import BaseScreen
from foldwise.screens.dialogs.basic import if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.leaderboard.details import detail_cards
from foldwise.screens.next_steps import Vacancy
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import Change
from foldwise.views.blocks import Grid, Line, Tone
from foldwise.views.progress import provisional_line
from foldwise.views.text import plain
from foldwise.widgets.caption import Caption, StatusLine
from foldwise.widgets.dashboard import Dashboard
from foldwise.widgets.pane import FRAME, Pane, is_roomy
from foldwise.widgets.pick_list import PickList

_ROLES: dict[Tone, Role] = {"warning": "warning", "danger": "danger", "muted": "muted"}
_SETTLED = (Status.DONE, Status.ELIMINATED)
_BARS = 3
_LEAST_PANES = 10
_MOST_WAITS = 5
"""How many moves of the ranking the panes wait for, before it waits for them."""
_OWN_SECOND = 1.05
_AROUND_THE_LIST = 4
"""The lines of its header, and of the sentences under it."""


class RankingList(PickList):
    """The ranked models. The plot of fold scores takes the width that the columns leave."""

    board: Leaderboard | None = None
    sort: str | None = None

    def fit(self, width: int, height: int | None) -> int:
        if self.board:
            self.grid = leaderboard_grid(self.board, width, self.look, ids=False, sort=self.sort)
        return super().fit(width, height)

    def line(self, y: int) -> Text:
        line, look = super().line(y), self.look
        if self.row_at(y) not in (None, self.row):
            line.highlight_regex("[•●─]+", look.series(0))
            line.highlight_regex("·( ·)*", look.style("faint"))  # one span sends fewer bytes
            line.highlight_regex("^[★≈] [^ ]+", look.style("good"))
            line.highlight_regex("failed:", look.style("danger"))
        return line


class LeaderboardScreen(BaseScreen):
    TAB = "results"
    FOOTER = (
        "open_model",
        "tune",
        "sort_models",
        "resume_all",
        "skip",
        "predict",
        "export",
        "compare",
    )
    DEFAULT_CSS = "LeaderboardScreen #about { height: 3; }"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._list = RankingList()
        self._about, self._details = Caption(id="about"), Dashboard()
        self._frame = Pane(self._list, self._about, title="Leaderboard", framed=False)
        self._models: list[str] = []
        self._picked: tuple[str, str] | None = None
        """The comparison's id and the model under the cursor. None keeps the cursor on the best."""
        self._ranked: list[str] = []
        self._waits, self._catching_up = 0, False

    def body(self) -> ComposeResult:
        yield StatusLine(id="headline")
        yield self._frame
        yield self._details

    def on_resize(self, event: events.Resize) -> None:
        self._describe()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        self.session.comparing.refresh()

    def follow(self, changed: set[Change]) -> None:
        board, shown = self.session.comparing.board, self._list.board
        self._list.board = board
        none_yet = Vacancy("No comparison yet", actions=("compare", "race", "run", "go_model"))
        self.show_vacancy(None if self.session.comparing.current else none_yet)
        self.query_one("#headline", Caption).show(headline(board) if board else "")
        if board is None:
            self._models = []
            self._list.show(Grid((), ()))
        else:
            rows = sorted_rows(board, self._list.sort)
            self._models = [*(row.model for row in rows), *board.plan.passed_over]
            places = {(board.id, model): at for at, model in enumerate(self._models)}
            grid = leaderboard_grid(board, self._list.size.width, self.session.look, ids=False)
            self._list.show(grid, places.get(self._picked, 0) if self._picked else 0)
        before, self._ranked = self._ranked, self._models[: board.finished if board else 0]
        # A new ranking and new panes in the same second would be too much for a slow connection.
        was_live = shown is not None and (shown.status.active or self._catching_up)
        is_update = changed == {Change.PROGRESS} and was_live and self._details.display
        moved = self._ranked != before
        if not (is_update and board and (moved or board == shown)):
            self._describe()
            return
        self._describe(details=False)
        self._waits += moved
        if moved and not board.status.active:
            self._catching_up = True
            self.run_worker(self._catch_up, "catch up", "catch up", exclusive=True)  # type: ignore[arg-type]
        elif moved and (self._waits == _MOST_WAITS or not before):
            self.session.comparing.skip_a_poll()
            self.set_timer(_OWN_SECOND, self._show_details)

    def can(self, action: str) -> bool:
        board, row = self._list.board, self._row
        if action == "resume_all":
            rows = board.rows if board and not board.status.active else ()
            return any(own.run and own.status not in _SETTLED for own in rows)
        if action == "sort_models":
            return board is not None and board.best is not None
        if action == "tune":
            has_grids = board is not None and board.plan.analysis == SUPERVISED
            return has_grids and row is not None and row.mean is not None
        return action != "open_model" or self.chosen_run() is not None

    def has_job_to(self, action: str) -> bool:
        if action == "skip":
            return self._running_run is not None
        return super().has_job_to(action)

    def help_text(self) -> tuple[str, str]:
        board = self._list.board
        return "Leaderboard", comparer_of(board.plan.analysis if board else SUPERVISED).help

    def copyable(self) -> tuple[str, str] | None:
        board = self._list.board
        return ("the leaderboard", plain(leaderboard_view(board))) if board else None

    def chosen_run(self) -> StoredRun | None:
        return self.session.store.run(self._row.run) if self._row and self._row.run else None

    def on_pick_list_highlighted(self) -> None:
        if board := self._list.board:
            self._picked = (board.id, self._models[self._list.row])
        self._describe()
        self.refresh_footer()

    def on_pick_list_selected(self) -> None:
        self.action_open_model()

    def action_open_model(self) -> None:
        if run := self.chosen_run():
            self.session.select(run)
            self.session.go("results")

    def action_tune(self) -> None:
        run = self.chosen_run()
        assert run is not None and run.header.task is not None
        if not (model := MODELS[run.header.model]).space(run.header.task, 1.0):
            self.notify(f"{run.header.model} has nothing to tune.")
        else:
            # Its row already has the best of a whole search, which a race might miss.
            search = "grid" if model.always_searches else "race"
            self.session.training.rerun(run, partial(replace, search=search, name=None, yes=False))

    def action_sort_models(self) -> None:
        def chosen(label: str) -> None:
            self._list.sort = None if label == next(iter(names)) else names[label]
            self._picked = None
            self.follow(set())

        if board := self._list.board:
            names = {label_of(board, name): name for name in metric_names(board)} | {"time": TIME}
            now = next((label for label, name in names.items() if name == self._list.sort), None)
            self.app.push_screen(Pick("Sort the models by", list(names), now), if_answered(chosen))

    def action_resume_all(self) -> None:
        self.session.comparing.resume()

    def action_cancel(self) -> None:
        if self.session.comparing.active:
            self.session.comparing.cancel()
        else:
            super().action_cancel()

    def action_skip(self) -> None:
        if run := self._running_run:
            self.session.training.cancel(run)

    @property
    def _row(self) -> Row | None:
        board, at = self._list.board, self._list.row
        return sorted_rows(board, self._list.sort)[at] if board and at < len(board.rows) else None

    @property
    def _running_run(self) -> StoredRun | None:
        rows = self._list.board.rows if self._list.board else ()
        ids = (row.run for row in rows if row.run and row.status is Status.RUNNING)
        return next(map(self.session.store.run, ids), None)

    def _describe(self, *, details: bool = True) -> None:
        board, row, lines = self._list.board, self._row, []
        if board and row:
            lines = [about(row, board), Line(legend(board), "muted")]
        elif board and self._models:
            lines = [Line(board.plan.passed_over[self._models[self._list.row]])]
        if found := self.session.comparing.provisional:
            lines[1:] = [Line(provisional_line(found))]
        parts = [(line.text, _ROLES.get(line.tone)) for line in lines]
        self._about.show_all(parts)
        if details:
            self._show_details()

    async def _catch_up(self) -> None:
        """Follow the final ranking with the panes, a plot at a time."""
        for live in (True, False):
            await asyncio.sleep(_OWN_SECOND)
            self._show_details(live=live)
        self._catching_up = False

    def _show_details(self, *, live: bool = False) -> None:
        """Give the lines that the list leaves to panes about the model under the cursor."""
        board, window, self._waits = self._list.board, self.app.size, 0
        self._frame.framed = is_roomy(window)
        listed = len(self._models) + _AROUND_THE_LIST + FRAME.height * self._frame.framed
        spare = Size(window.width - 2, window.height - _BARS - listed)
        row = self._row or (board.best if board else None)
        cards = detail_cards(board, row, spare) if board and spare.height >= _LEAST_PANES else []
        self._frame.styles.height = listed if any(cards) else None
        self._details.show(cards, spare, live=live)
