"""The app with a demo in it: one that is watched in a terminal, and one that is photographed."""

import asyncio
import signal
from contextlib import suppress
from dataclasses import replace

from textual import events
from textual.screen import Screen

from foldwise.errors import InputError
from foldwise.tui.config import Config
from foldwise.tui.demo_file import Demo, Step
from foldwise.tui.demo_frame import Frame
from foldwise.tui.demo_player import GROUP, NotShown, Player, spelled, strokes
from foldwise.tui.demo_store import DemoStore, bring_tables
from foldwise.tui.shell import Foldwise
from foldwise.widgets.bars import Hint
from foldwise.widgets.narration import Narrated, Narration, rows_for

_SECONDS_A_KEY = 0.3
_SECONDS_A_LETTER = 0.05
_SECONDS_TO_LOOK = 3.0
_LETTERS_READ_A_SECOND = 22

_STEP, _TAKE_OVER, _QUIT = Hint("→", "step"), Hint("Enter", "take over"), Hint("q", "quit")


class DemoApp(Foldwise):
    """The real app, but for the caption under it, and for two ways out that a demo may not take."""

    def __init__(self, demo: Demo, store: DemoStore, *, ascii: bool = False) -> None:
        super().__init__(bring_tables(demo.start), Config(ascii=ascii), warm_up=False)
        self.session.store = store
        self.demo, self.player = demo, Player(self)
        self.narrating = True
        self._narrated = Narrated(heading="Demo", caption=demo.title)
        self._bars: dict[Screen[object], Narration] = {}

    def on_mount(self) -> None:
        # Even a closed terminal must end the app in good order, or its store would stay behind.
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(ending, self.exit, None, 128 + ending)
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

    async def take(self, step: Step, number: int) -> None:
        """Press the keys of the step with this number, and wait for its conditions."""
        raise NotImplementedError

    async def dwell(self, step: Step, frame: int) -> None:
        """Do what is to be done while a step's caption shows."""
        raise NotImplementedError

    async def _play(self) -> None:
        await self.player.rest()
        frame, pressed = 0, []
        for number, step in enumerate(self.demo.step, 1):
            await self.take(step, number)
            pressed += [spelled(key) for key in step.keys]
            if step.caption:
                frame += 1
                heading = f"Demo {frame}/{len(self.demo.captions)}"
                keys, pressed = " ".join(pressed), []
                self.narrate(
                    replace(self._narrated, heading=heading, pressed=keys, caption=step.caption)
                )
                await self.dwell(step, frame)


class Watched(DemoApp):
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

    async def take(self, step: Step, number: int) -> None:
        for key in step.keys:
            # The last caption is no longer true of the screen.
            self.narrate(replace(self._narrated, caption="", pressed=spelled(key)))
            pace = _SECONDS_A_KEY if isinstance(key, str) else _SECONDS_A_LETTER
            for stroke in strokes(key):
                await asyncio.sleep(0 if self._stepped else pace)
                await self.player.press(stroke)
        with suppress(NotShown):  # A window of another size may have cut the words off.
            await self.player.finish(step)

    async def dwell(self, step: Step, frame: int) -> None:
        self._stepped = False  # A step that was asked for on the way here skips no caption.
        if frame == len(self.demo.captions):
            self._ended = True
            self.narrate(replace(self._narrated, hints=self._hints()))
            return
        self._go_on.clear()
        seconds = _SECONDS_TO_LOOK + len(step.caption) / _LETTERS_READ_A_SECOND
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


class Photographed(DemoApp):
    """It plays as fast as it can, keeps each frame, and stops at a step that goes wrong."""

    def __init__(self, demo: Demo, store: DemoStore) -> None:
        super().__init__(demo, store)
        self.frames: list[Frame] = []
        self.fault: InputError | None = None
        """Why the demo did not reach its end."""

    async def take(self, step: Step, number: int) -> None:
        self.fault = InputError(f"Step {number} quits the app before the demo's last caption.")
        for key in step.keys:
            await self.player.press(*strokes(key))
        try:
            await self.player.finish(step)
        except NotShown as error:
            screen = Frame("", self.player.lines()[: self.screen.size.height]).text()
            self.fault = InputError(f"Step {number}: {error} It shows:\n\n{screen}")
            self.exit()
            raise asyncio.CancelledError from None

    async def dwell(self, step: Step, frame: int) -> None:
        await self.player.rest()
        name = f"{frame:02d}-{step.name}" if step.name else f"{frame:02d}"
        self.frames.append(Frame(name, self.player.lines(), step.caption))
        if frame == len(self.demo.captions):
            self.fault = None
            self.exit()
