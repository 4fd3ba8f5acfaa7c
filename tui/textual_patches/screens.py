"""Laying out and drawing a screen at a moment that we choose."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from textual.geometry import Region, Size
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
    screen._compositor_refresh()  # what a layout alone has moved


def patch_drawing(screen: Screen[Any]) -> None:
    """Stop the screen from doing needless work: held frames, covered widgets, repeated layouts."""
    if "_compositor_refresh" in vars(screen):
        return
    render, resize = screen._compositor_refresh, screen._screen_resized

    def render_unless_held() -> None:
        if not screen.app._batch_count:
            render()

    def resize_if_changed(size: Size) -> None:
        if size != screen.outer_size:
            resize(size)

    screen._screen_resized = resize_if_changed  # type: ignore[method-assign]
    screen._compositor_refresh = render_unless_held  # type: ignore[method-assign]
    screen._compositor._render_chops = partial(render_uncovered, screen)  # type: ignore[method-assign]


def render_uncovered(
    screen: Screen[Any], crop: Region, is_rendered_line: Callable[[int], bool]
) -> list[dict[int, Any]]:
    """Return each line's strips within `crop`, by their first column.

    Each comes from the front widget alone. Textual renders every container behind it too.
    """
    compositor = screen._compositor
    cuts, (left, right) = compositor.cuts, crop.column_span
    strips: list[dict[int, Strip | None]] = [dict.fromkeys(own[:-1]) for own in cuts]
    missing = [
        [(a, b) for a, b in pairwise(own) if a < right and b > left] if is_rendered_line(y) else []
        for y, own in enumerate(cuts)
    ]
    for widget, (region, clip) in compositor.visible_widgets.items():
        x, top, width, height = region.intersection(clip).intersection(compositor.size.region)
        showing = {
            y: spans
            for y in range(top, top + height)
            if missing[y] and (spans := [span for span in missing[y] if x <= span[0] < x + width])
        }
        if showing:
            first, last = min(showing), max(showing)
            lines = widget.render_lines(Region(0, first - region.y, region.width, last + 1 - first))
            for y, spans in showing.items():
                for start, end in spans:
                    strips[y][start] = lines[y - first].crop(start - region.x, end - region.x)
                    missing[y].remove((start, end))
    return strips


def drawn_lines(screen: Screen[Any]) -> list[Strip]:
    """Return the lines of the screen as they are drawn."""
    return screen._compositor.render_strips()
