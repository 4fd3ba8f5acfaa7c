"""Textual's `App`, with private crash reports, reliable timers and quicker new screens."""

from typing import Any

from rich.console import RenderableType
from textual.app import App
from textual.geometry import Size
from textual.screen import Screen
from textual.timer import Timer, TimerCallback
from textual.worker import WorkerFailed

from foldwise.tui.textual_patches.driver import Driver
from foldwise.tui.textual_patches.screens import patch_drawing


class PatchedApp(App[None], inherit_bindings=False):
    def __init__(self) -> None:
        super().__init__(driver_class=Driver)
        self.bug: BaseException | None = None
        """The exception that ended the app."""
        self.drawn_size = Size()
        """The size of the last frame."""
        # We use neither, and each would add a widget to build and style on every screen.
        self._disable_tooltips = self._disable_notifications = True

    def set_timer(
        self,
        delay: float,
        callback: TimerCallback | None = None,
        *,
        name: str | None = None,
        pause: bool = False,
    ) -> Timer:
        """Return a timer that fires even after a stall. Textual's skips a tick that is late."""
        timer = super().set_timer(delay, callback, name=name, pause=True)
        timer._skip = False
        if not pause:
            timer.resume()
        return timer

    def prepare_screen(self, screen: Screen[Any]) -> None:
        """Spare a new screen from parsing every stylesheet again, and from unseen rendering."""
        screen._css_update_count = self._css_update_count
        patch_drawing(screen)

    async def build_mode(self, name: str) -> None:
        """Build a mode's screen without showing it, so that switching to it is quick."""
        await self._init_mode(name)

    def resend_next_frame(self, _: object = None) -> None:
        """Send the next frame in full, over whatever a resize or another program has left."""
        if isinstance(self._driver, Driver):
            self._driver.frame_diff.reset()

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        """Send a frame. One for the old size may follow a resize, and is garbled on the way."""
        if renderable is not None and not self._batch_count:
            if screen.outer_size != self.drawn_size:
                self.resend_next_frame()
            self.drawn_size = screen.outer_size
        super()._display(screen, renderable)

    def _handle_exception(self, error: Exception) -> None:
        """Keep a bug for the crash log. Textual would print every variable, and so user data."""
        self.bug = self.bug or (error.error if isinstance(error, WorkerFailed) else error)
        self._return_code, self._exception = 1, self._exception or error
        self._exception_event.set()
        self.panic()
