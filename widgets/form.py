"""A form with one line per field. One field at a time can be edited in place."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.message import Message

from foldwise.charts.inline import BarScale
from foldwise.charts.text_layout import flush_left
from foldwise.widgets import keys
from foldwise.widgets.cursor_view import CursorView
from foldwise.widgets.text_field import TextField

_LEAST_LABEL = 22
_VALUE = 18


@dataclass(frozen=True, kw_only=True)
class Row:
    key: str
    label: str
    value: str = ""
    remark: str = ""
    """A short note beside the value, such as the reason for a guess."""
    chosen: bool = False
    """Whether the user gave the value, which is otherwise a default or a guess."""
    wrong: bool = False
    unfolded: bool | None = None
    """For a section heading, whether the section is open. None for a field."""
    indent: int = 0
    bar: float | None = None
    """A signed value to draw after the remark, on one scale with the other rows' bars."""


class Rows(CursorView):
    """The lines of a form."""

    BINDINGS: ClassVar[list[BindingType]] = [
        keys.LEFT,
        keys.RIGHT,
        *keys.bound_to("choose", keys.TOGGLE),
        *keys.bound_to("down", keys.NEXT),
        *keys.bound_to("up", keys.PREVIOUS),
    ]

    rows: Sequence[Row] = ()
    label_width = _LEAST_LABEL
    _width = 0

    def fit(self, width: int, height: int | None) -> int:
        longest = max((cell_len(row.label) + 2 * row.indent for row in self.rows), default=0)
        self._width, self.label_width = width, max(min(longest + 3, width // 2), _LEAST_LABEL)
        return len(self.rows)

    def line(self, y: int) -> Text:
        at, look = self.row_at(y), self.look
        if at is None:
            return Text()
        row = self.rows[at]
        fold = {None: " ", True: "▾", False: "▸"}[row.unfolded]
        sign = look.signs("✗" if row.wrong else fold)
        name = look.name(row.label, self.label_width - 3 - 2 * row.indent)
        label, rest = f"{sign} {'  ' * row.indent}{name}", self._width - self.label_width
        value = look.words(row.value, rest if row.bar is None else _VALUE - 2)
        room = rest - (max(cell_len(value) + 2, _VALUE) if value else 0)
        accent = look.strong if row.chosen else ""
        line = Text.assemble(
            (flush_left(label, self.label_width), "" if row.unfolded is None else "bold"),
            (value, look.style("danger") if row.wrong else accent),
            " " * (rest - cell_len(value) - room),
            look.text(row.remark if room > 5 else "", "muted", max(room, 0)),
        )
        words = line.cell_len
        line = self.under_cursor(line, self.has_focus) if at == self.row else line
        if row.bar is None or (left := self._width - words - 1) < 3:
            return line
        line.truncate(words)  # the cursor's colour would hide the bar
        scale = BarScale([each.bar for each in self.rows], left)
        return Text.assemble(line, " ", scale.text(row.bar, look))

    def moved(self) -> None:
        self.post_message(Form.Moved())

    def action_choose(self) -> None:
        if self.rows:
            self.post_message(Form.Chosen(self.rows[self.row].key))

    def action_left(self) -> None:
        if self.rows:
            self.post_message(Form.Stepped(self.rows[self.row].key, -1))

    def action_right(self) -> None:
        if self.rows:
            self.post_message(Form.Stepped(self.rows[self.row].key, 1))


class _Editor(TextField):
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.bound_to("leave(0)", keys.CLOSE),
        *keys.bound_to("leave(-1)", keys.LIST_UP, keys.PREVIOUS),
        *keys.bound_to("leave(1)", keys.LIST_DOWN, keys.NEXT),
    ]

    def action_leave(self, step: int) -> None:
        self.query_ancestor(Form).stop_editing(step)

    def on_blur(self) -> None:
        if self.app.app_focus and self.screen.focused is not self:
            self.action_leave(0)


class Form(Container):
    """Posts `Chosen` on Enter and `Stepped` on left or right. The parent may then call `edit`."""

    DEFAULT_CSS = """
    Form { layers: rows editor; }
    Form > _Editor { display: none; layer: editor; }
    """

    class Moved(Message):
        """The cursor is on another row."""

    @dataclass
    class Chosen(Message):
        key: str

    @dataclass
    class Stepped(Message):
        key: str
        by: int

    @dataclass
    class Typed(Message):
        key: str
        text: str

    def __init__(self, *, empty: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines = Rows(empty=empty)
        self._editor = _Editor()
        self.editing: str | None = None
        """The key of the row that is being typed in."""

    @property
    def current(self) -> str | None:
        """The key of the row under the cursor."""
        return self.lines.rows[self.lines.row].key if self.lines.rows else None

    def compose(self) -> ComposeResult:
        yield self.lines
        yield self._editor

    def show(self, rows: Sequence[Row], current: str | None = None) -> None:
        """Show `rows`, with the cursor on `current`, or else on the row that it was on."""
        lines, wanted = self.lines, current or self.current
        lines.row = next((at for at, row in enumerate(rows) if row.key == wanted), lines.row)
        lines.rows, lines.row_count = rows, len(rows)
        lines.rearrange()
        if self.editing and self.editing != self.current:
            self.stop_editing()
        self._place_editor()

    def edit(self, text: str, placeholder: str) -> None:
        """Put a text field over the current row's value."""
        self.editing = self.current
        with self._editor.prevent(TextField.Changed):
            self._editor.value = text
        self._editor.placeholder = placeholder
        self._editor.display = True
        self._place_editor()
        self.screen.set_focus(self._editor, scroll_visible=False)

    def stop_editing(self, step: int = 0) -> None:
        if self.editing:
            self.editing = None
            self.screen.set_focus(self.lines)
            self._editor.display = False
            self.lines.go_to_row(self.lines.row + step)

    def on_resize(self) -> None:
        self.call_after_refresh(self._place_editor)

    def on_input_changed(self, changed: TextField.Changed) -> None:
        if self.editing:
            self.post_message(self.Typed(self.editing, changed.value))

    def on_input_submitted(self) -> None:
        self.stop_editing()

    def _place_editor(self) -> None:
        if self.editing:
            left = self.lines.label_width
            self._editor.styles.offset = (left, self.lines.row - self.lines.scroll_offset.y)
            self._editor.styles.width = max(self.size.width - left - 1, 1)
