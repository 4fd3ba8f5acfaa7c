"""Getting ready for the next keys while the user looks at the data."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path

from foldwise.screens.background import work
from foldwise.screens.base import SCREENS
from foldwise.screens.session import Session

_MODULES = (*(f"screens.{name}" for name in (*SCREENS, "help")), "charts.plots")
_LARGE_BYTES = 10_000_000


class Warming:
    """Starts the worker and imports the other screens, without slowing the table's reading."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._waiting = [self._import_screens]

    def start(self) -> None:
        session = self._session
        if _is_large(session.spec.file or session.loading.piped):
            self._waiting.append(session.training.warm_up)
        else:
            session.training.warm_up()
        session.changed.subscribe(session.app, self._go_on)
        self._go_on()

    def _go_on(self, _: object = None) -> None:
        while self._waiting and not self._session.loading.busy:
            self._waiting.pop()()

    def _import_screens(self) -> None:
        names = [f"foldwise.{name}" for name in _MODULES]
        work(self._session.app, lambda: [*map(import_module, names)], group="import")


def _is_large(file: str | Path | None) -> bool:
    with suppress(OSError):
        return file is not None and Path(file).stat().st_size > _LARGE_BYTES
    return False
