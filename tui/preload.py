"""Starts the worker and builds the other screens while the user looks at the data."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from foldwise.registry import BUILT_IN, analysis_names, find_analysis
from foldwise.screens.background import work
from foldwise.screens.base import SCREENS
from foldwise.screens.session.session import Session

_MODULES = (
    *(f"screens.{name}.screen" for name in SCREENS),
    "screens.help",
    "screens.data.reading",
    "charts.histogram",
    "engine.training.cost",
    "analyses.supervised.form",
)
_SLOW_TO_BUILD = ("explore", "model", "results")
_LARGE_BYTES = 10_000_000


class Preloader:
    """Does each step as soon as it would not slow down the reading of the table."""

    def __init__(self, session: Session, build: Callable[[str], Awaitable[None]]) -> None:
        self._session, self._build = session, build
        self._screens_wait, self._worker_waits = True, True

    def start(self) -> None:
        session = self._session
        if not _is_large(session.spec.file or session.loading.piped):
            self._start_worker()
        session.changed.subscribe(session.app, self._advance)
        self._advance()

    def _advance(self, _: object = None) -> None:
        loading = self._session.loading
        if self._screens_wait and (loading.preview or not loading.busy):
            self._import_screens()
        if self._worker_waits and not loading.busy:
            self._start_worker()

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
        for name in _SLOW_TO_BUILD:
            await self._build(name)
        work(self._session.app, _find_goals, group="goals")


def _find_goals() -> None:
    """Look up the analyses that the Model screen offers, so that its first key need not."""
    analysis_names()
    for name in BUILT_IN:
        find_analysis(name)


def _is_large(file: str | Path | None) -> bool:
    with suppress(OSError):
        return file is not None and Path(file).stat().st_size > _LARGE_BYTES
    return False
