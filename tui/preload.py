"""Starts the worker and builds and fills the other screens while the user looks at the data."""

import asyncio
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from foldwise.registry import BUILT_IN, analysis_names, find_analysis
from foldwise.screens.background import work
from foldwise.screens.base import SCREENS, BaseScreen
from foldwise.screens.idle import AHEAD, is_small
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import Change
from foldwise.tui.frames import settle
from foldwise.tui.textual_patches.app import PatchedApp
from foldwise.tui.textual_patches.screens import drawn_lines

_MODULES = (
    *(f"screens.{name}.screen" for name in SCREENS),
    "screens.help",
    "screens.data.reading",
    "charts.histogram",
    "engine.training.cost",
    "analyses.supervised.form",
)
_SLOW_TO_BUILD = ("explore", "model", "results", "runs")
_POLL_SECONDS = 0.01
_LARGE_BYTES = 10_000_000


class Preloader:
    """Does each step as soon as it would not slow down the reading of the table."""

    def __init__(self, app: PatchedApp, session: Session) -> None:
        self._app, self._session = app, session
        self._built: list[BaseScreen] = []
        self._screens_wait, self._worker_waits = True, True

    def start(self) -> None:
        session = self._session
        session.idle.enabled = True
        if not _is_large(session.spec.file or session.loading.piped):
            self._start_worker()
        session.changed.subscribe(session.app, self._advance)
        self._advance()

    def _advance(self, change: Change | None = None) -> None:
        loading = self._session.loading
        if self._screens_wait and (loading.preview or not loading.busy):
            self._import_screens()
        if self._worker_waits and not loading.busy:
            self._start_worker()
        if self._built and change is not Change.PROGRESS:
            self._session.idle.run(self._app, self._fill_screens)

    def _start_worker(self) -> None:
        self._worker_waits = False
        self._session.training.start_worker()

    def _import_screens(self) -> None:
        self._screens_wait = False
        app, names = self._session.app, [*(f"foldwise.{name}" for name in _MODULES), "plotext"]

        def imported(_: object) -> None:
            app.run_worker(self._build_screens, group="build")  # type: ignore[arg-type]

        work(app, lambda: [*map(import_module, names)], imported, group="import")

    async def _build_screens(self) -> None:
        app, idle, built = self._app, self._session.idle, []
        for name in _SLOW_TO_BUILD:
            await idle.pause(app)
            if not app.is_running:
                return
            await app.build_mode(name)
            built.append(app.get_screen_stack(name)[0])
        self._built = [screen for screen in built if isinstance(screen, BaseScreen)]
        work(app, _find_goals, lambda _: self._advance(), group="goals")

    async def _fill_screens(self) -> None:
        """Bring each hidden screen up to date, lay it out and render it."""
        session, app = self._session, self._app
        for screen in self._built:
            await session.idle.pause(app)
            unsettled = session.loading.busy or session.building or session.problem_error
            if unsettled or not is_small(session.table):
                return
            if screen is app.screen_stack[0]:
                continue
            screen.prepare()
            await self._settle(screen)
            while self._has_work(screen):
                await asyncio.sleep(_POLL_SECONDS)
                await self._settle(screen)
            await session.idle.pause(app)
            drawn_lines(screen)

    async def _settle(self, screen: BaseScreen) -> None:
        await self._session.idle.pause(self._app)
        await settle([screen])

    def _has_work(self, screen: BaseScreen) -> bool:
        jobs = (worker for worker in self._app.workers if worker.group != AHEAD)
        return any(screen in job.node.ancestors_with_self for job in jobs)


def _find_goals() -> None:
    """Look up the analyses that the Model screen offers, and the views of a run, before a key."""
    analysis_names()
    for name in BUILT_IN:
        find_analysis(name)
    from foldwise.views.result_view import result_views

    result_views()


def _is_large(file: str | Path | None) -> bool:
    with suppress(OSError):
        return file is not None and Path(file).stat().st_size > _LARGE_BYTES
    return False
