"""Laying out and drawing a screen at a moment that we choose."""

from typing import Any

from textual.screen import Screen
from textual.strip import Strip


def lay_out_if_needed(screen: Screen[Any]) -> bool:
    """Do a pending layout now, and return whether there was one."""
    if not screen._layout_required:
        return False
    screen._layout_required = False
    screen._refresh_layout()
    return True


def draw_now(screen: Screen[Any]) -> None:
    """Draw pending changes without waiting for Textual's next tick."""
    screen._on_timer_update()


def skip_held_frames(screen: Screen[Any]) -> None:
    """Stop the screen from rendering during a batch update, when Textual discards the result."""
    render = screen._compositor_refresh

    def render_unless_held() -> None:
        if not screen.app._batch_count:
            render()

    if "_compositor_refresh" not in vars(screen):
        screen._compositor_refresh = render_unless_held  # type: ignore[method-assign]


def drawn_lines(screen: Screen[Any]) -> list[Strip]:
    """Return the lines of the screen as they are drawn."""
    return screen._compositor.render_strips()
