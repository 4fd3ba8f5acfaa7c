"""The apps that play a demo: one in a terminal, and one that takes screenshots."""

import asyncio
import signal
from contextlib import suppress
from dataclasses import replace

from textual import events
from textual.screen import Screen

from foldwise.errors import InputError
from foldwise.tui.config import Config
from foldwise.tui.demo.lesson_file import Demo, Step
from foldwise.tui.demo.player import GROUP, NotShown, Player, key_events, spelled
from foldwise.tui.demo.screenshot import Frame
from foldwise.tui.demo.temporary_store import DemoStore, link_tables
from foldwise.tui.shell import Foldwise
from foldwise.widgets.frame.bars import Hint
from foldwise.widgets.frame.narration import Narrated, Narration, rows_for

_SECONDS_PER_KEY = 0.3
_SECONDS_PER_LETTER = 0.05
_SECONDS_TO_LOOK = 3.0
_LETTERS_READ_PER_SECOND = 22

_STEP, _TAKE_OVER, _QUIT = Hint("→", "step"), Hint("Enter", "take over"), Hint("q", "quit")


class DemoApp(Foldwise):
    """The real app with a caption below it. It cannot use the clipboard or be suspended."""

    def __init__(self, demo: Demo, store: DemoStore, *, ascii: bool = False) -> None:
        super().__init__(link_tables(demo.start), Config(ascii=ascii), warm_up=False)
        self.session.store = store
        self.demo, self.player = demo, Player(self)
        self.narrating = True
        self._narrated = Narrated(heading="Demo", caption=demo.title)
        self._bars: dict[Screen[object], Narration] = {}

    def on_mount(self) -> None:
        # Shut down cleanly even if the terminal closes, so that the temporary store is deleted.
        self.exit_on(signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        self.screen_change_signal.subscribe(self, lambda _: self.narrate())
        self.call_later(self.narrate)
        self.run_worker(self._play(), group=GROUP)

    def on_resize(self) -> None:
        self.call_later(self.narrate)

    def copy_to_clipboard(self, text: str) -> None:
        self.call_later(self.notify, "A demo leaves your clipboard alone.", severity="warning")

    def action_suspend_process(self) -> None:
        self.notify("A demo cannot be suspended.", severity="warning")

    def narrate(self, narrated: Narrated | None = None) -> None:
        """Bring the caption up to date, and give one to each screen or dialog that is new."""
        self._narrated = narrated or self._narrated
        self._bars = {screen: bar for screen, bar in self._bars.items() if screen.is_attached}
        for screen in self.screen_stack:
            if screen not in self._bars and screen.is_running and screen.is_attached:
                self._bars[screen] = Narration()
                screen.mount(self._bars[screen])
        rows = rows_for(self.demo.captions, self.size.width, self.console) if self.narrating else 0
        for bar in self._bars.values():
            bar.show(self._narrated, rows)

    async def play_step(self, step: Step, number: int) -> None:
        """Press the keys of the step with this number, and wait for its conditions."""
        raise NotImplementedError

    async def show_caption(self, step: Step, frame: int) -> None:
        """Pause or take a screenshot while a step's caption is shown."""
        raise NotImplementedError

    async def _play(self) -> None:
        await self.player.wait_until_idle()
        frame, pressed = 0, []
        for number, step in enumerate(self.demo.step, 1):
            await self.play_step(step, number)
            pressed += [spelled(key) for key in step.keys]
            if step.caption:
                frame += 1
                heading = f"Demo {frame}/{len(self.demo.captions)}"
                keys, pressed = " ".join(pressed), []
                self.narrate(
                    replace(self._narrated, heading=heading, pressed=keys, caption=step.caption)
                )
                await self.show_caption(step, frame)


class InteractiveDemo(DemoApp):
    """The viewer's keys steer the demo, and reach the app only once they have taken over."""

    def __init__(self, demo: Demo, store: DemoStore, *, ascii: bool = False) -> None:
        super().__init__(demo, store, ascii=ascii)
        self._paused = self._ended = self._stepped = False
        self._go_on = asyncio.Event()
        self._narrated = replace(self._narrated, hints=self._hints())

    async def on_event(self, event: events.Event) -> None:
        own = isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded
        if not (own and self.narrating):
            await super().on_event(event)
        elif isinstance(event, events.Key):
            self._steer(event.key)

    async def play_step(self, step: Step, number: int) -> None:
        for key in step.keys:
            # The last caption is no longer true of the screen.
            self.narrate(replace(self._narrated, caption="", pressed=spelled(key)))
            pace = _SECONDS_PER_KEY if isinstance(key, str) else _SECONDS_PER_LETTER
            for stroke in key_events(key):
                await asyncio.sleep(0 if self._stepped else pace)
                await self.player.press(stroke)
        with suppress(NotShown):  # A window of another size may have cut the words off.
            await self.player.finish(step)

    async def show_caption(self, step: Step, frame: int) -> None:
        self._stepped = False  # A step key pressed before this caption must not skip it.
        if frame == len(self.demo.captions):
            self._ended = True
            self.narrate(replace(self._narrated, hints=self._hints()))
            return
        self._go_on.clear()
        seconds = _SECONDS_TO_LOOK + len(step.caption) / _LETTERS_READ_PER_SECOND
        with suppress(TimeoutError):
            await asyncio.wait_for(self._go_on.wait(), seconds)
        if self._paused:
            await self._go_on.wait()

    def _hints(self) -> tuple[Hint, ...]:
        if self._ended:
            return Hint("The end.", ""), _TAKE_OVER, _QUIT
        return Hint("Space", "play" if self._paused else "pause"), _STEP, _TAKE_OVER, _QUIT

    def _steer(self, key: str) -> None:
        if key == "space" and not self._ended:
            self._paused = not self._paused
            if not self._paused:
                self._go_on.set()
        elif key in ("right", "n"):
            self._paused = self._stepped = True
            self._go_on.set()
        elif key in ("enter", "escape"):
            self.workers.cancel_group(self, GROUP)
            self.narrating = False
            self.notify("It is yours now. Nothing that you do here is kept.")
        elif key in self.session.keys["quit"].names:
            self.exit()
        self.narrate(replace(self._narrated, hints=self._hints()))


class ScreenshotDemo(DemoApp):
    """Plays as fast as it can, keeps each frame, and stops at a step that goes wrong."""

    def __init__(self, demo: Demo, store: DemoStore) -> None:
        super().__init__(demo, store)
        self.frames: list[Frame] = []
        self.fault: InputError | None = None
        """Why the demo did not reach its end."""

    async def play_step(self, step: Step, number: int) -> None:
        self.fault = InputError(f"Step {number} quits the app before the demo's last caption.")
        for key in step.keys:
            # In a burst, which previews finish on the way would depend on the machine's speed.
            for stroke in key_events(key):
                await self.player.press(stroke)
        try:
            await self.player.finish(step)
        except NotShown as error:
            screen = Frame("", self.player.lines()[: self.screen.size.height]).text()
            self.fault = InputError(f"Step {number}: {error} It shows:\n\n{screen}")
            self.exit()
            raise asyncio.CancelledError from None

    async def show_caption(self, step: Step, frame: int) -> None:
        await self.player.wait_until_idle()
        name = f"{frame:02d}-{step.name}" if step.name else f"{frame:02d}"
        self.frames.append(Frame(name, self.player.lines(), step.caption))
        if frame == len(self.demo.captions):
            self.fault = None
            self.exit()
