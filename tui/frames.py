"""Draws one frame for a key, a new screen or a job's result, when its layout is complete."""

import asyncio
import gc
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

from textual.app import App
from textual.dom import DOMNode
from textual.screen import Screen

from foldwise.tui.textual_patches.screens import draw_now, lay_out_if_needed, patch_drawing
from foldwise.widgets.frame.paused_drawing import drawing_resumed, pause_drawing

_MOST_LAYOUTS = 4
"""A widget that learns its size can change its height, and then need a scrollbar."""
_MOST_ROUNDS = 5
"""A key can open a screen, which then moves the focus, which then tells its screen."""
_MOST_TURNS = 100
"""Of the event loop, to wait for widgets that keep sending each other messages."""
_SENDING_SECONDS = 0.003
"""Time for the writer thread to send the frame before other work competes with it."""
_LONGEST_GAP = 0.1
"""Seconds between frames, when keys come faster than they are handled."""


class Frames:
    """Textual would draw after each change and each layout, which flickers and is slower."""

    def __init__(self, app: App[Any], key_follows: Callable[[], bool]) -> None:
        self._app, self._key_follows = app, key_follows
        self._held = self._asked = False
        self._drawn_at = 0.0

    def draw_when_ready(self, *, whole: bool = False) -> None:
        """Draw nothing until the screens in view have handled their messages and are laid out."""
        app, self._asked = self._app, True
        for screen in app.screen_stack:
            patch_drawing(screen)
        if whole:
            app.screen.refresh()
        if not self._held:
            self._held, hold = True, ExitStack()
            hold.enter_context(pause_drawing(app))
            # Textual's annotation admits no coroutine function, though the method is for them.
            app.run_worker(partial(self._draw, hold), "draw", "draw")  # type: ignore[arg-type]

    async def drawn(self) -> None:
        """Wait for any frame that has been asked for."""
        await drawing_resumed(self._app)

    async def sent(self) -> None:
        """Wait until that frame has left for the terminal."""
        await self.drawn()
        await asyncio.sleep(_SENDING_SECONDS)

    async def _draw(self, hold: ExitStack) -> None:
        app = self._app
        gc.disable()  # A collection can take longer than the frame.
        try:
            with hold:
                while self._asked and app.is_running:
                    await _caught_up(app)
                    self._asked = False
                    await settle([own for own in app.screen_stack if own.is_current])
            overdue = time.monotonic() - self._drawn_at > _LONGEST_GAP
            if app.is_running and (overdue or not self._key_follows()):
                for screen in app.screen_stack:
                    draw_now(screen)
                self._drawn_at = time.monotonic()
        finally:
            self._held = False
            asyncio.get_running_loop().call_later(_SENDING_SECONDS, self._resume_collecting)

    def _resume_collecting(self) -> None:
        if not self._held:
            gc.enable()


async def settle(screens: Sequence[Screen[Any]]) -> None:
    """Wait until the screens' widgets have no message to handle, and need no layout."""
    for _ in range(_MOST_LAYOUTS):
        await _quiet([node for own in screens for node in own.walk_children(with_self=True)])
        laid_out = [lay_out_if_needed(own) for own in screens if own.is_running]
        if not any(laid_out):
            break


async def _quiet(nodes: Sequence[DOMNode]) -> None:
    """Wait for two turns of the event loop in a row at which no node has a message."""
    calm = 0
    for _ in range(_MOST_TURNS):
        calm = 0 if any(node.message_queue_size and node.is_running for node in nodes) else calm + 1
        if calm == 2:
            break
        await asyncio.sleep(0)


async def _caught_up(app: App[Any]) -> None:
    """Wait until the focused widget and its ancestors have handled their messages."""
    for _ in range(_MOST_ROUNDS):
        await _quiet(_path(app))
        path = _path(app)
        for node in path:
            await _drained(node)
        if path == _path(app) and not any(node.message_queue_size for node in path):
            break


def _path(app: App[Any]) -> list[DOMNode]:
    """Return the nodes that a key passes through, from the focus up."""
    return (app.focused or app.screen).ancestors_with_self if app.is_running else []


async def _drained(node: DOMNode) -> None:
    """Wait until a node has handled the messages that it has now, or has closed."""
    handled: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    # Textual reads each callback's signature, which for a built-in method is slow.
    if node.call_later(lambda: handled.set_result(None)):
        while node.is_attached and not handled.done():
            await asyncio.wait([handled], timeout=0.02)
