"""A tree whose branches fold and unfold."""

from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from foldwise.views.blocks import Branch, View
from foldwise.views.prose import OutlineRow, Path, outline_rows, rules
from foldwise.views.text import plain
from foldwise.widgets import keys
from foldwise.widgets.cursor_view import CursorMessage, CursorView

_OPEN_LEVELS = 3


class Outline(CursorView):
    """Shows a `Branch` with its first levels open. Right unfolds, left folds, Enter does either."""

    class Selected(CursorMessage):
        """A leaf was chosen."""

    BINDINGS: ClassVar[list[BindingType]] = [
        keys.LEFT,
        keys.RIGHT,
        *keys.bound_to("choose", keys.TOGGLE),
    ]

    def __init__(
        self,
        root: Branch | None = None,
        *,
        empty: str = "",
        id: str | None = None,
        classes: str = "",
    ) -> None:
        super().__init__(empty=empty, id=id, classes=classes)
        self.root = root
        self._toggled: set[Path] = set()
        self._first_open = _open_within(root, 0)
        self._width = 0
        self._list_rows()

    def show(self, root: Branch | None, lines: int = 0) -> None:
        """Show `root`, opened as far as fits `lines`. The same tree keeps its folds and cursor."""
        if _texts(root) != _texts(self.root):
            self._toggled.clear()
            self._first_open = _open_within(root, lines)
            self.row = 0
        self.root = root
        self._list_rows()

    @property
    def path(self) -> Path:
        """The path of the branch under the cursor."""
        return self._rows[self.row].path

    def plain_text(self) -> str:
        """Return the whole tree, unfolded, for copying."""
        return plain(View("", (self.root,) if self.root else ()), width=1000)

    def fit(self, width: int, height: int | None) -> int:
        self._width = width
        return self.row_count

    def line(self, y: int) -> Text:
        if (row := self.row_at(y)) is None:
            return Text()
        node, look = self._rows[row], self.look
        line = rules(node.lead, self._width, look)
        if node.branch.children:
            line.append(
                look.signs("▾ " if self._is_open(node.path) else "▸ "), look.style("accent")
            )
        line.append(look.phrase(node.branch.text, self._width - line.cell_len))
        return self.under_cursor(line, self.has_focus) if row == self.row else line

    def action_choose(self) -> None:
        if self._rows and self._rows[self.row].branch.children:
            self._toggled ^= {self._rows[self.row].path}
            self._list_rows()
        else:
            super().action_choose()

    def action_right(self) -> None:
        if self._rows and self._rows[self.row].branch.children:
            if self._is_open(self._rows[self.row].path):
                self.action_down()
            else:
                self.action_choose()

    def action_left(self) -> None:
        if not self._rows:
            return
        node = self._rows[self.row]
        if node.branch.children and self._is_open(node.path):
            self.action_choose()
        else:
            self.go_to_row([own.path for own in self._rows].index(node.path[:-1]))

    def _is_open(self, path: Path) -> bool:
        starts_open = path in self._first_open or bool(self.root and self.root.unfolded)
        return starts_open != (path in self._toggled)

    def _list_rows(self) -> None:
        self._rows: list[OutlineRow] = (
            list(outline_rows(self.root, self._is_open)) if self.root else []
        )
        self.row_count = len(self._rows)
        self.rearrange()


def _open_within(root: Branch | None, lines: int) -> set[Path]:
    """Return the branches that start open: the first levels, and then as many as fit `lines`."""
    opened: set[Path] = set()
    shown: list[tuple[Path, Branch]] = [((), root)] if root else []
    for path, branch in shown:
        if len(path) < _OPEN_LEVELS or len(shown) + len(branch.children) <= lines:
            opened.add(path)
            shown += [((*path, at), child) for at, child in enumerate(branch.children)]
    return opened


def _texts(root: Branch | None) -> list[str]:
    return [node.branch.text for node in outline_rows(root)] if root else []
