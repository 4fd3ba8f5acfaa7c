"""The top bar and the footer of key hints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from rich.text import Text
from textual import events
from textual.app import App
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget

from foldwise.charts.look import Look
from foldwise.widgets import keys
from foldwise.widgets.appearance import look_of
from foldwise.widgets.key_names import without_arrows

LabelledKeys: TypeAlias = Mapping[str, Sequence[Binding]]
"""Hint labels, each with its binding or with a pair such as up and down."""


@dataclass(frozen=True)
class Hint:
    """A key, and a word or two for the action that it runs."""

    key: str
    label: str
    action: str = ""
    """The action of the key table that a click runs."""
    press: str = ""
    """The key that a click simulates, if there is no `action`."""


def hints_for(app: App[Any], labelled: LabelledKeys) -> list[Hint]:
    """Return a hint for each label, with its keys after the user's remapping."""
    hints = []
    for label, bindings in labelled.items():
        names = [name for binding in bindings if (name := keys.key_of(app, binding))]
        gap = "" if {*names} <= {*"↑↓←→"} else " "
        if names:
            hints.append(Hint(gap.join(names), label, press=keys.first_name(app, bindings[-1])))
    return hints


class Bar(Widget):
    """A line of hints that can be clicked."""

    DEFAULT_CSS = "Bar { height: 1; }"
    ALLOW_SELECT = False

    @dataclass
    class Clicked(Message):
        action: str

    def __init__(self) -> None:
        super().__init__()
        self._spans: list[tuple[range, Hint]] = []

    def join(self, parts: Sequence[tuple[Hint, Text]], gap: str) -> Text:
        """Join the hints into one line, and record their positions for mouse clicks."""
        line, self._spans = Text(no_wrap=True, end=""), []
        for hint, text in parts:
            self._spans.append((range(line.cell_len, line.cell_len + text.cell_len), hint))
            line += text + gap
        return line

    def on_click(self, event: events.Click) -> None:
        for hint in (hint for span, hint in self._spans if event.x - self.gutter.left in span):
            if hint.action:
                self.post_message(self.Clicked(hint.action))
            elif hint.press:
                self.app.simulate_key(hint.press)


class TopBar(Bar):
    """The screens on the left; the table, and any job's progress, on the right."""

    def __init__(self, screens: Sequence[Hint], current: str) -> None:
        super().__init__()
        self._screens, self._current = screens, current
        self._status = ("", "", "")

    def show(self, name: str, detail: str, progress: str) -> None:
        if self._status != (name, detail, progress):
            self._status = (name, detail, progress)
            self.refresh()

    def render(self) -> Text:
        look = look_of(self.app)
        line = self.join([(hint, self._tab(hint, look)) for hint in self._screens], "")
        name, detail, progress = self._status
        last = look.text(progress, "accent") if progress else look.text(detail, "muted")
        room = self.size.width - line.cell_len - last.cell_len - 4
        status = Text.assemble(look.name(name, room) if room > 5 else "", "  ", last)
        status.align("right", max(self.size.width - line.cell_len - 1, 0))
        return line + status

    def _tab(self, hint: Hint, look: Look) -> Text:
        if hint.action == self._current:
            return Text.assemble((f"[{hint.key} {hint.label}]", look.strong))
        return Text.assemble(" ", look.text(hint.key, "muted"), f" {hint.label} ")


class KeyBar(Bar):
    """Shows as many key hints as fit. The last `keep` hints are always shown."""

    def __init__(self, hints: Sequence[Hint] = (), keep: int = 0) -> None:
        super().__init__()
        self._hints, self._keep = list(hints), keep

    def show(self, hints: Sequence[Hint], keep: int = 0) -> None:
        if self._hints != list(hints):
            self._hints, self._keep = list(hints), keep
            self.refresh()

    def render(self) -> Text:
        look = look_of(self.app)
        parts = []
        for hint in self._hints:
            key = look.words(without_arrows(hint.key) if look.ascii else hint.key)
            parts.append((hint, Text.assemble((key, look.strong), " ", look.words(hint.label))))
        while len(parts) > self._keep:
            if sum(text.cell_len + 2 for _, text in parts) - 2 <= self.size.width:
                break
            del parts[-self._keep - 1]
        return self.join(parts, "  ")
