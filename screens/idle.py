"""Work that is done between keys, so that the next key has less to wait for."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from textual.dom import DOMNode

from foldwise.widgets.frame.paused_drawing import drawing_resumed

if TYPE_CHECKING:
    from foldwise.datasets.table import Table

AHEAD = "ahead"
_AFTER_A_KEY = 0.05
"""Seconds. A held key repeats sooner, and so is never delayed."""
_BETWEEN_STEPS = 0.001
_MOST_CELLS = 500_000
MOST_COLUMNS = 100
"""With more, one step of drawing a view could keep a key waiting."""


class Idle:
    """Runs optional work in short steps. It does nothing until it is `enabled`."""

    def __init__(self) -> None:
        self.enabled = False
        self._busy_until = 0.0

    def key_pressed(self) -> None:
        self._busy_until = time.monotonic() + _AFTER_A_KEY

    def run(self, node: DOMNode, steps: Callable[[], Awaitable[None]]) -> None:
        """Run `steps` in place of any earlier ones of `node`. It must `pause` between its steps."""

        async def perform() -> None:
            await self.pause(node)
            with suppress(Exception):  # The error comes again if the user asks for this work.
                await steps()

        if self.enabled:
            node.run_worker(perform, AHEAD, AHEAD, exclusive=True)  # type: ignore[arg-type]

    async def pause(self, node: DOMNode) -> None:
        """Wait until no key has been pressed for a moment, and its frame is drawn."""
        await asyncio.sleep(_BETWEEN_STEPS)
        await drawing_resumed(node.app)
        while (seconds := self._busy_until - time.monotonic()) > 0:
            await asyncio.sleep(seconds)
            await drawing_resumed(node.app)


def is_small(table: Table | None) -> bool:
    """Return whether a table's statistics are cheap enough to compute before they are asked for."""
    if table is None:
        return True
    rows, columns = table.frame.shape
    return bool(rows * columns <= _MOST_CELLS and columns <= MOST_COLUMNS)
