"""The app class, which binds the keys, switches screens, and handles start-up and quitting."""

from __future__ import annotations

import asyncio
import signal
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from textual import events
from textual.app import App
from textual.filter import LineFilter, NoColor
from textual.notifications import SeverityLevel

from foldwise.charts.palette import Role
from foldwise.screens.background import import_pandas
from foldwise.screens.base import SCREENS, BaseScreen
from foldwise.screens.key import DIALOGS, MOVING
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import LEADERBOARD, Change
from foldwise.tui.config import Config
from foldwise.tui.keyboard import Keyboard
from foldwise.tui.keys import KEYS, remap
from foldwise.tui.preload import Preloader
from foldwise.tui.resuming import Resuming
from foldwise.tui.textual_patches.app import PatchedApp
from foldwise.tui.theme import THEMES
from foldwise.widgets import keys
from foldwise.widgets.appearance import AsciiFilter

_ROLES: dict[SeverityLevel, Role | None] = {"warning": "warning", "error": "danger"}
_NO_COLOUR = (NoColor(),)
_IN_DIALOGS_TOO = ("quit", "suspend")


class Foldwise(PatchedApp, inherit_bindings=False, inherit_css=False):
    """The app. `options` are those of the command line, `file` among them."""

    # Textual's own rules are mostly for features that we do not use, and delay the first frame.
    DEFAULT_CSS = """
    Foldwise { background: $background; color: $foreground; }
    *:disabled:can-focus { opacity: 0.7; }
    """
    CSS_PATH = Path(__file__).with_name("app.tcss")
    DEFAULT_MODE = "data"
    TITLE = "foldwise"
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self,
        options: Mapping[str, Any],
        config: Config,
        *,
        piped: Path | None = None,
        config_error: str = "",
        warm_up: bool = True,
    ) -> None:
        self._ascii_filters = [AsciiFilter()] if config.ascii else []
        super().__init__()
        self.animation_level = "none"
        self.session = Session(self, remap(config.key_changes()), config.defaults)
        self.session.loading.piped = piped
        self.keyboard = Keyboard(self, self._deliver)
        self._resuming = Resuming(self.session, options)
        self._config_error, self._warm_up = config_error, warm_up
        self._preloader = Preloader(self, self.session)
        for theme in THEMES.values():
            self.register_theme(theme)
        # Assigning the theme would parse the stylesheet twice more before the first frame.
        self.set_reactive(App.theme, config.theme)
        self.stylesheet.set_variables(self.get_css_variables())
        for name in (*SCREENS, LEADERBOARD):
            self.add_mode(name, partial(self._make_screen, name))
        self._bind_keys()

    @property
    def base(self) -> BaseScreen | None:
        """The screen that is shown, under any dialogs."""
        shown = next(iter(self.screen_stack), None)  # there is none while the app closes
        return shown if isinstance(shown, BaseScreen) else None

    def on_mount(self) -> None:
        if not self.is_headless:
            self.exit_on(signal.SIGINT, signal.SIGTERM)
        self.mode_change_signal.subscribe(self, self.resend_next_frame, immediate=True)
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh(layout=True))
        self.screen_change_signal.subscribe(self, self._draw_new_screen, immediate=True)
        self._draw_new_screen()
        self.run_worker(self._await_first_frame(), name="start", group="start")

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.notify("")
            self.session.idle.key_pressed()
            self.keyboard.put(event)
        else:
            if isinstance(event, events.Resize):
                self.resend_next_frame()
                if event.size == self.drawn_size:  # It shrank and grew, which Textual would miss.
                    self._draw_new_screen()
            await super().on_event(event)

    def exit_on(self, *signals: signal.Signals) -> None:
        """Shut down cleanly on these signals, with the shell's usual exit code for each."""
        for number in signals:
            asyncio.get_running_loop().add_signal_handler(number, self.exit, None, 128 + number)

    def delay_update(self, delay: float = 0) -> None:
        """Draw the changes that are being made in one frame, as soon as they are complete."""
        if self.is_running:
            self.keyboard.frames.draw_when_ready()

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Under NO_COLOR, Textual would still draw shades of grey and its own background.
        colours = _NO_COLOUR if self.no_color else super().get_line_filters()
        return [*colours, *self._ascii_filters]

    def notify(self, message: str, *, severity: SeverityLevel = "information", **_: Any) -> None:
        """Show a notice above the footer until the next key. It is text, never markup."""
        if self.base:
            self.base.show_notice(message, _ROLES.get(severity))

    async def action_press(self, key: str) -> None:
        """Run the first action of this key that the screen offers."""
        for row in self.session.keys.values():
            if key in row.names and self.base and await self.base.perform(row.action):
                return

    def action_go_data(self) -> None:
        self.session.go("data")

    def action_go_explore(self) -> None:
        self.session.go("explore")

    def action_go_model(self) -> None:
        self.session.go("model")

    def action_go_results(self) -> None:
        self.session.go("results")

    def action_go_runs(self) -> None:
        self.session.go("runs")

    def action_theme(self, name: str = "") -> None:
        """Use the theme `name`, or else the next one."""
        names: list[str] = list(THEMES)
        self.theme = name or names[(names.index(self.theme) + 1) % len(names)]
        self.session.publish(Change.LOOK)
        self.notify(f"Theme: {self.theme}")

    def action_help(self) -> None:
        from foldwise.screens.help import HelpDialog

        if self.base:
            self.push_screen(HelpDialog(self.base, self.current_mode))

    def action_palette(self) -> None:
        from foldwise.screens.help import offer_commands

        if self.base:
            offer_commands(self.base)

    def action_suspend(self) -> None:
        self.action_suspend_process()

    async def action_quit(self) -> None:
        training = self.session.training
        if training.starting and training.once_started != self.exit:
            training.once_started = self.exit
            self.notify("Quitting once the job has started. Quit again to leave without it.")
        else:
            self.exit()

    def _draw_new_screen(self, _: object = None) -> None:
        self.keyboard.frames.draw_when_ready(whole=True)

    async def _await_first_frame(self) -> None:
        await self.keyboard.frames.sent()
        self.call_later(self._after_first_frame)

    def _after_first_frame(self) -> None:
        self.session.changed.subscribe(self, self._resuming.save)
        self.mode_change_signal.subscribe(self, self._resuming.save)
        self._resuming.restore()
        self.session.go(self._resuming.first_screen)
        self.notify(self._config_error, severity="warning")
        self.run_worker(self.keyboard.feed(), name="keyboard", group="keyboard")
        if self._warm_up:
            self._preloader.start()

    async def _deliver(self, event: events.Event) -> None:
        """Hand a key to what has focus, unless it is one that works even in a dialog."""
        if isinstance(event, events.Key) and event.key.startswith("ctrl+"):
            for action in _IN_DIALOGS_TOO:
                if event.key in self.session.keys[action].names:
                    await self.run_action(action)
                    return
        await super().on_event(event)

    def _make_screen(self, name: str) -> BaseScreen:
        if name in ("explore", "results"):
            import_pandas()
        module = import_module(f"foldwise.screens.{name}.screen")
        screen: BaseScreen = getattr(module, f"{name.title()}Screen")(self.session)
        screen.id = name
        self.prepare_screen(screen)
        return screen

    def _bind_keys(self) -> None:
        rows = self.session.keys.values()
        # Textual applies the keymap again at every key, so it holds only the remapped keys.
        keys.remap(self, {row.action: row.keys for row in rows if row != KEYS[row.action]})
        names = {name for row in rows if row.section not in (MOVING, DIALOGS) for name in row.names}
        for name in names:
            self.bind(name, f"press({name!r})")
