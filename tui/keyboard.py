"""Delivers keys one at a time, even when a slow connection sends several at once."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

from textual.app import App
from textual.events import Event, Key

from foldwise.screens.base import BaseScreen
from foldwise.tui.frames import Frames

_CANCELLING = {"escape", "ctrl+c", "ctrl+q"}


class Keyboard:
    """A queue of keys. Without it, a key could arrive before the last one has moved the focus."""

    def __init__(self, app: App[Any], deliver: Callable[[Event], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        self._waiting: deque[Event] = deque()
        self._pressed = asyncio.Event()
        self.listening = False
        self.frames = Frames(app, self._has_key_ready)

    @property
    def busy(self) -> bool:
        """Whether any key has yet to have its effect."""
        return self._pressed.is_set()

    def put(self, key: Event) -> None:
        self._waiting.append(key)
        self._pressed.set()

    async def feed(self) -> None:
        """Deliver each waiting key once the one before has had its effect."""
        self.listening = True
        while await self._pressed.wait():
            await self.frames.drawn()
            await self._hold()
            await self._deliver(self._waiting.popleft())
            self.frames.draw_when_ready()
            await self.frames.drawn()
            if not self._waiting:
                self._pressed.clear()

    async def _hold(self) -> None:
        """Wait until the screen is ready for the next key, or the user presses a cancelling key."""
        while self._must_wait():
            if _CANCELLING.isdisjoint(map(_name, self._waiting)):
                await asyncio.sleep(0.005)
                await self.frames.drawn()
            else:
                while _name(self._waiting[0]) not in _CANCELLING:
                    self._waiting.popleft()
                return

    def _must_wait(self) -> bool:
        screen = self._app.screen
        return isinstance(screen, BaseScreen) and screen.keys_must_wait(
            [*map(_name, self._waiting)]
        )

    def _has_key_ready(self) -> bool:
        return self.listening and bool(self._waiting) and not self._must_wait()


def _name(event: Event) -> str:
    return event.key if isinstance(event, Key) else "paste"
