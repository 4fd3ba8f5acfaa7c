"""Playing a demo's steps in the app: pressing its keys, and waiting for what they start."""

import asyncio
import time
from collections.abc import Iterator

from textual import events
from textual.keys import key_to_character
from textual.strip import Strip

from foldwise.errors import InputError
from foldwise.tui.demo.lesson_file import Step, Typed
from foldwise.tui.shell import Foldwise
from foldwise.tui.textual_patches.screens import drawn_lines
from foldwise.widgets.key_names import key_name, spell

GROUP = "demo"
"""The worker group that plays the demo. The player does not wait for it to finish."""

_POLL = 0.01
_GRACE = 10.0
"""Seconds to wait for a step's words once the app is idle. Some screens update on a timer."""


class NotShown(InputError):
    """The app is idle, but does not show the words that a step waits for."""


class Player:
    def __init__(self, app: Foldwise) -> None:
        self._app = app

    async def press(self, key: events.Key) -> None:
        """Press a key, and wait for all that it starts, apart from training itself."""
        self._app.notify("")
        self._app.keyboard.put(key)
        await self.wait_until_idle()

    async def finish(self, step: Step) -> None:
        """Wait for a step's conditions."""
        while step.wait == "trained" and self._training():
            await asyncio.sleep(5 * _POLL)
        await self.wait_until_idle()
        deadline = time.monotonic() + _GRACE
        while missing := self._missing(step):
            if self._training() or self._working():
                deadline = time.monotonic() + _GRACE
            elif time.monotonic() > deadline:
                raise NotShown(f'The screen does not show "{missing[0]}".')
            await asyncio.sleep(10 * _POLL)
        await self.wait_until_idle()

    async def wait_until_idle(self) -> None:
        """Wait until the app has no work, messages or drawing left."""
        idle_checks = 0
        while idle_checks < 2:
            await asyncio.sleep(_POLL if self._working() else 0)
            idle_checks = (
                0 if self._working() or await self._messages_pending() else idle_checks + 1
            )

    def lines(self) -> list[Strip]:
        """Return the screen as it is drawn."""
        return drawn_lines(self._app.screen)

    def _missing(self, step: Step) -> list[str]:
        # Leave out the caption, or its own words would satisfy the check.
        own = self.lines()[: self._app.screen.size.height]
        text = " ".join(" ".join(line.text for line in own).split())
        return [words for words in step.shows if " ".join(words.split()) not in text]

    def _training(self) -> bool:
        session = self._app.session
        training = session.training
        return training.starting or bool(training.active) or session.comparing.active

    def _working(self) -> bool:
        app = self._app
        if app.keyboard.busy or not app.keyboard.listening or app.return_code is not None:
            return True
        return any(worker.group not in ("keyboard", GROUP) for worker in app.workers)

    async def _messages_pending(self) -> bool:
        """Wait for the next redraw, and return whether any message is still on its way."""
        app, drawn = self._app, asyncio.Event()
        screen = app.screen
        screen.call_after_refresh(drawn.set)
        while screen is app.screen and not drawn.is_set():
            await asyncio.sleep(_POLL / 2)
        nodes = [app, *(node for own in app.screen_stack for node in own.walk_children())]
        waiting = any(node.message_queue_size for node in (*nodes, *app.screen_stack))
        return waiting or screen is not app.screen


def key_events(key: str | Typed) -> Iterator[events.Key]:
    """Yield the events that a terminal would send for a key, or for typed text."""
    for written in key.type if isinstance(key, Typed) else [key]:
        name = _name(written)
        yield events.Key(name, written if len(written) == 1 else key_to_character(name))


def spelled(key: str | Typed) -> str:
    return key.type if isinstance(key, Typed) else spell(_name(key))


def _name(written: str) -> str:
    return "space" if written.isspace() else key_name(written)
