"""Holding back the app's next frame until it is ready, and waiting for it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from textual.app import App

_HOLDS: WeakKeyDictionary[App[Any], int] = WeakKeyDictionary()


@contextmanager
def hold_frames(app: App[Any]) -> Iterator[None]:
    """Draw nothing until the block ends."""
    _HOLDS[app] = _HOLDS.get(app, 0) + 1
    try:
        with app.batch_update():
            yield
    finally:
        _HOLDS[app] -= 1


async def frame_is_out(app: App[Any]) -> None:
    """Wait until no frame is held back."""
    while _HOLDS.get(app):
        await asyncio.sleep(0.002)
