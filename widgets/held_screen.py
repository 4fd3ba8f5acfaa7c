"""The base of screens and dialogs."""

from typing import Generic, TypeVar

from textual.screen import Screen

T = TypeVar("T")


class HeldScreen(Screen[T], Generic[T]):
    """While the app holds back its frames, Textual would render each only to throw it away."""

    def _compositor_refresh(self) -> None:
        if not self.app._batch_count:
            super()._compositor_refresh()
