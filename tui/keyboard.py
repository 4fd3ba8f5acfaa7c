"""Delivers keys one at a time, even when a slow connection sends several at once."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

from textual.app import App
from textual.dom import DOMNode
from textual.events import Event, Key

from foldwise.screens.base import BaseScreen
from foldwise.tui.textual_patches.screens import draw_now

_MOST_ROUNDS = 5
"""A key can open a screen, which then moves the focus, which then tells its screen."""
_CANCELLING = {"escape", "ctrl+c", "ctrl+q"}


class Keyboard:
    """A queue of keys. Without it, a key could arrive before the last one has moved the focus."""

    def __init__(self, app: App[Any], deliver: Callable[[Event], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        self._waiting: deque[Event] = deque()
        self._pressed = asyncio.Event()
        self.listening = False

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
            await self._hold()
            await self._deliver(self._waiting.popleft())
            await caught_up(self._app)
            if not self._waiting:
                self._pressed.clear()
                if self._app.is_running:
                    draw_now(self._app.screen)

    async def _hold(self) -> None:
        """Wait until the screen is ready for the next key, or the user presses a cancelling key."""
        while isinstance(screen := self._app.screen, BaseScreen):
            keys = [*map(_name, self._waiting)]
            if not screen.keys_must_wait(keys):
                return
            if _CANCELLING.isdisjoint(keys):
                await asyncio.sleep(0.005)
            else:
                while _name(self._waiting[0]) not in _CANCELLING:
                    self._waiting.popleft()
                return


async def caught_up(app: App[Any]) -> None:
    """Wait until the focused widget and its ancestors have handled their messages."""
    for _ in range(_MOST_ROUNDS):
        path = _path(app)
        for node in path:
            await _drained(node)
        if path == _path(app) and not any(node.message_queue_size for node in path):
            break


def _path(app: App[Any]) -> list[DOMNode]:
    """Return the nodes that a key passes through, from the focus up."""
    return (app.focused or app.screen).ancestors_with_self if app.is_running else []


def _name(event: Event) -> str:
    return event.key if isinstance(event, Key) else "paste"


async def _drained(node: DOMNode) -> None:
    """Wait until a node has handled the messages that it has now, or has closed."""
    handled: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    # Textual reads each callback's signature, which for a built-in method is slow.
    if node.call_later(lambda: handled.set_result(None)):
        while node.is_attached and not handled.done():
            await asyncio.wait([handled], timeout=0.02)
