"""Drives the real app by keys, as a user would, and reads its screen as text."""

import asyncio
import re
from contextlib import asynccontextmanager

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode
from textual import events
from textual.keys import key_to_character

from foldwise.runs.jobs import control
from foldwise.tui.config import Config
from foldwise.tui.shell import Foldwise
from foldwise.widgets.key_names import key_name

PATIENCE = 120


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.session = app, pilot, app.session

    async def press(self, *keys):
        """Press keys, and wait for the work that they start, apart from training itself."""
        for key in keys:
            self.send(key)
            await self.settle()

    async def type(self, text):
        self.send(*text)
        await self.settle()

    def send(self, *keys):
        """Send keys in one burst, and do not wait."""
        for key in keys:
            name = "space" if key == " " else key_name(key) if len(key) == 1 else key
            sign = key if len(key) == 1 else key_to_character(name)
            self.app.post_message(events.Key(name, sign))

    async def settle(self):
        async with asyncio.timeout(PATIENCE):
            calm = 0
            while calm < 2 and self.app.is_running and not self.app.bug:
                await (asyncio.sleep(0.005) if self._busy() else self.pilot.pause(0))
                calm = 0 if self._busy() or self._drawing() else calm + 1

    def _drawing(self):
        """Return whether any widget has yet to be laid out, or to hear of its new size."""
        nodes = self.app.screen.walk_children(with_self=True) if self.app.screen_stack else []
        shown = (node for node in nodes if node.is_running and node.display)
        return any(node.message_queue_size or node._layout_required for node in shown)

    def _busy(self):
        return self.app.keyboard.busy or any(own.group != "keyboard" for own in self.app.workers)

    async def until(self, condition, *, settle=True):
        try:
            async with asyncio.timeout(PATIENCE):
                while not condition():
                    if self.app.bug:
                        raise self.app.bug
                    await asyncio.sleep(0.02)
        except TimeoutError:
            pytest.fail(f"It never happened. The screen shows:\n{self.text()}")
        if settle:
            await self.settle()

    async def sees(self, words):
        """Wait until the screen shows `words`."""
        await self.until(lambda: words in self.text())

    async def trained(self):
        """Wait until the current run has ended."""
        training = self.session.training
        await self.until(lambda: self.session.run and not (training.starting or training.active))

    def text(self):
        """Return the screen, with each run's id as 8 dots."""
        with self.app._context():
            strips = self.app.screen._compositor.render_strips()
        text = "\n".join(strip.text.rstrip() for strip in strips) + "\n"
        ids = "|".join(run.id for run in self.session.store.runs())
        return re.sub(ids, "." * 8, text) if ids else text


@pytest.fixture
def drive():
    """`async with drive(file="iris", size=(80, 24)) as user:` starts the app with these options."""

    @asynccontextmanager
    async def start(*, size=(80, 24), config=None, wait=True, warm_up=False, **options):
        app = Foldwise(options, config or Config(), warm_up=warm_up)
        try:
            async with app.run_test(size=size) as pilot:
                user = User(app, pilot)
                if wait:
                    await user.until(lambda: app.keyboard.listening)
                yield user
        finally:
            for run in app.session.training.active:
                control.cancel(run)

    return start


class TextFile(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


@pytest.fixture
def snapshot(snapshot):
    """One text file a snapshot, so that a change reads as a diff. Update: --snapshot-update."""
    return snapshot.use_extension(TextFile)
