"""Pausing the app's drawing until a frame is complete."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from textual.app import App

_RESUMED: WeakKeyDictionary[App[Any], asyncio.Event] = WeakKeyDictionary()


@contextmanager
def pause_drawing(app: App[Any]) -> Iterator[None]:
    """Draw nothing until the block ends. Pauses must not overlap."""
    _RESUMED[app] = asyncio.Event()
    try:
        with app.batch_update():
            yield
    finally:
        _RESUMED.pop(app).set()


async def drawing_resumed(app: App[Any]) -> None:
    """Wait until the current pause, if any, has ended."""
    if resumed := _RESUMED.get(app):
        await resumed.wait()
