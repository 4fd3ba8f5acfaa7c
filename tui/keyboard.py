"""Keys that arrive in a burst, as they do over a slow link, handled as if typed one by one."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from textual.app import App
from textual.dom import DOMNode
from textual.events import Event

_MOST_ROUNDS = 5
"""A key can open a screen, which then moves the focus, which then tells its screen."""


class Keyboard:
    """Textual sends a key to whatever has focus, even if the key before is about to change that."""

    def __init__(self, app: App[Any], deliver: Callable[[Event], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        self._waiting: asyncio.Queue[Event] = asyncio.Queue()
        self._unfinished = 0
        self.listening = False

    @property
    def busy(self) -> bool:
        """Whether any key has yet to have its effect."""
        return self._unfinished > 0

    def put(self, key: Event) -> None:
        self._unfinished += 1
        self._waiting.put_nowait(key)

    async def feed(self) -> None:
        """Deliver each waiting key once the one before has had its effect."""
        self.listening = True
        while True:
            await self._deliver(await self._waiting.get())
            for _ in range(_MOST_ROUNDS):
                path = self._path()
                for node in path:
                    await _drained(node)
                if path == self._path() and not any(node.message_queue_size for node in path):
                    break
            self._unfinished -= 1

    def _path(self) -> list[DOMNode]:
        """Return the nodes that a key passes through, from the focus up."""
        return (self._app.focused or self._app.screen).ancestors_with_self


async def _drained(node: DOMNode) -> None:
    """Wait until a node has handled the messages that it has now, or has closed."""
    handled: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    if node.call_later(handled.set_result, None):
        while node.is_attached and not handled.done():
            await asyncio.wait([handled], timeout=0.02)
