"""Draws a new screen or dialog once, when its layout is complete."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from textual.app import App

from foldwise.tui.keyboard import caught_up
from foldwise.tui.textual_patches.screens import draw_now, lay_out_if_needed, skip_held_frames
from foldwise.widgets.frame.paused_drawing import pause_drawing

_MOST_LAYOUTS = 4
"""A widget that learns its size can change its height, and then need a scrollbar."""
_SENDING_SECONDS = 0.003
"""Time for the writer thread to send the frame before other work competes with it."""


def draw_when_ready(app: App[Any], then: Callable[[], object] | None = None) -> None:
    """Draw nothing until the screens in view are filled and laid out.

    Textual would draw after each layout, which flickers and takes twice as long.
    """
    hold = ExitStack()
    hold.enter_context(pause_drawing(app))
    for screen in app.screen_stack:
        skip_held_frames(screen)
    # Textual's annotation admits no coroutine function, though it is what the method is for.
    app.run_worker(partial(_draw, app, hold, then), "draw", "draw")  # type: ignore[arg-type]


async def _draw(app: App[Any], hold: ExitStack, then: Callable[[], object] | None) -> None:
    with hold:
        for _ in range(_MOST_LAYOUTS):
            await caught_up(app)
            if not app.is_running:
                return
            laid_out = [lay_out_if_needed(own) for own in app.screen_stack if own.is_current]
            if not any(laid_out):
                break
    app.screen.refresh()
    for screen in app.screen_stack:
        draw_now(screen)
    if then:
        await asyncio.sleep(_SENDING_SECONDS)
        app.call_later(then)
