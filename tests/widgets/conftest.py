from contextlib import asynccontextmanager

import pytest
from rich.cells import cell_len
from textual.app import App

from foldwise.widgets.appearance import AsciiFilter


class Host(App):
    """An app of one widget, which keeps the messages that the widget posts."""

    def __init__(self, widgets, ascii):
        self._ascii = [AsciiFilter()] if ascii else []
        super().__init__()
        self._widgets = widgets
        self.posted = []

    def compose(self):
        yield from self._widgets

    def get_theme_variable_defaults(self):
        return {"faint": "#444444", "muted": "#888888"}

    def get_line_filters(self):
        return [*super().get_line_filters(), *self._ascii]

    async def _on_message(self, message):
        if type(message).__module__.startswith("foldwise."):
            self.posted.append(message)
        await super()._on_message(message)

    def lines(self):
        return [strip.text.rstrip() for strip in self.screen._compositor.render_strips()]

    def text(self):
        return "\n".join(self.lines())

    def style_of(self, words):
        y, line = next((y, line) for y, line in enumerate(self.lines()) if words in line)
        return self.screen.get_style_at(cell_len(line[: line.index(words)]), y)

    def last(self, kind):
        return [message for message in self.posted if isinstance(message, kind)][-1]


@pytest.fixture
def host():
    """Run widgets in an app of their own, and give the app and its pilot."""

    @asynccontextmanager
    async def run(*widgets, size=(80, 24), ascii=False):
        app = Host(widgets, ascii)
        async with app.run_test(size=size) as pilot:
            await pilot.pause()
            yield app, pilot

    return run
