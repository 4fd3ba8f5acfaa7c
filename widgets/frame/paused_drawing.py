"""Pausing the app's drawing until a frame is complete."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from textual.app import App

_PAUSES: WeakKeyDictionary[App[Any], int] = WeakKeyDictionary()


@contextmanager
def pause_drawing(app: App[Any]) -> Iterator[None]:
    """Draw nothing until the block ends."""
    _PAUSES[app] = _PAUSES.get(app, 0) + 1
    try:
        with app.batch_update():
            yield
    finally:
        _PAUSES[app] -= 1


async def drawing_resumed(app: App[Any]) -> None:
    """Wait until drawing is no longer paused."""
    while _PAUSES.get(app):
        await asyncio.sleep(0.002)
