"""What screens and their work do while the app holds back a frame that is not ready."""

import asyncio
from typing import Any, Generic, TypeVar

from textual.app import App
from textual.screen import Screen

T = TypeVar("T")


class HeldScreen(Screen[T], Generic[T]):
    """It renders nothing then. Textual would render each layout, only to throw it away."""

    def _compositor_refresh(self) -> None:
        if not self.app._batch_count:
            super()._compositor_refresh()


async def frame_is_out(app: App[Any]) -> None:
    """Wait until no frame is held back."""
    while app._batch_count:
        await asyncio.sleep(0.002)
