"""A new screen or dialog, drawn once and whole."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from textual.app import App

from foldwise.tui.keyboard import caught_up

_MOST_LAYOUTS = 4
"""A widget that learns its size can change its height, and then need a scrollbar."""
_SENDING_SECONDS = 0.003
"""A thread sends the frame, and would have to take turns with whatever came next."""


def draw_when_ready(app: App[Any], then: Callable[[], object] | None = None) -> None:
    """Draw nothing until the screens in view are filled and laid out.

    Textual would draw after each layout, which flickers and takes twice as long.
    """
    app._begin_batch()
    # Textual's annotation admits no coroutine function, though it is what the method is for.
    app.run_worker(partial(_draw, app, then), "draw", "draw")  # type: ignore[arg-type]


async def _draw(app: App[Any], then: Callable[[], object] | None) -> None:
    for _ in range(_MOST_LAYOUTS):
        await caught_up(app)
        if not app.is_running:
            return
        stale = [own for own in app.screen_stack if own.is_current and own._layout_required]
        if not stale:
            break
        for screen in stale:
            screen._layout_required = False
            screen._refresh_layout()
    app._end_batch()
    app.screen.refresh()
    for screen in app.screen_stack:
        screen._on_timer_update()
    if then:
        await asyncio.sleep(_SENDING_SECONDS)
        app.call_later(then)
