"""A pane that shows one view, with a cursor where the view has something to open."""

from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message

from foldwise.charts.chart import Matrix
from foldwise.charts.matrix import MatrixLayout
from foldwise.views.blocks import Branch, View, charts_in
from foldwise.views.text import plain
from foldwise.widgets.heatmap import Heatmap
from foldwise.widgets.outline import Outline
from foldwise.widgets.view_panel import ViewPanel, Zoom

_AROUND_A_MATRIX = 4
"""The extra lines of a matrix: its title, header and caption, and a blank one."""
_REST_OF_SCREEN = 14


class ViewPane(Vertical):
    """Shows a view. A tree, or a matrix whose cells open, gets its own widget with a cursor."""

    DEFAULT_CSS = """
    ViewPane { height: 1fr; }
    ViewPane > .around { height: auto; max-height: 35%; }
    ViewPane > Heatmap, ViewPane > Outline { margin-left: 1; }
    ViewPane > #whole:focus { border-left: blank; }
    """

    @dataclass
    class Opened(Message):
        """A cell was chosen. `names` are those of its row and its column."""

        names: tuple[str, ...]

    def __init__(self) -> None:
        super().__init__()
        self.view: View | None = None
        self._whole, self._heatmap, self._outline = ViewPanel(id="whole"), Heatmap(), Outline()
        self._above, self._below = ViewPanel(classes="around"), ViewPanel(classes="around")
        self._above.can_focus = self._below.can_focus = False

    def compose(self) -> ComposeResult:
        yield from (self._whole, self._above, self._heatmap, self._outline, self._below)

    def show(self, view: View, *, cells_open: bool = False) -> None:
        """Show `view`, and give the focus to the part of it that takes keys."""
        if view == self.view:
            return
        self.view = view
        kinds = (Branch, Matrix) if cells_open else (Branch,)
        at = next((n for n, block in enumerate(view.blocks) if isinstance(block, kinds)), None)
        main: ViewPanel | Heatmap | Outline = self._whole
        around = {}
        if at is None:
            self._whole.show(view)
        else:
            around = {self._above: view.blocks[:at], self._below: view.blocks[at + 1 :]}
            match view.blocks[at]:
                case Matrix() as matrix:
                    main = self._heatmap
                    main.show(matrix)
                    main.styles.max_height = self._matrix_height(matrix)
                case Branch() as root:
                    main = self._outline
                    main.show(root)
        for panel, blocks in around.items():
            panel.show(View(view.title, blocks))
        for child in (self._whole, self._above, self._heatmap, self._outline, self._below):
            child.display = child is main or bool(
                isinstance(child, ViewPanel) and around.get(child)
            )
        self.screen.set_focus(main)

    @property
    def has_chart(self) -> bool:
        return bool(self.view and charts_in(self.view))

    @property
    def has_cells(self) -> bool:
        """Whether a matrix is shown whose cells open."""
        return self.view is not None and self._heatmap.display

    def on_heatmap_selected(self, cell: Heatmap.Selected) -> None:
        matrix = self._heatmap.matrix
        self.post_message(self.Opened((matrix.rows[cell.row], matrix.columns[cell.column])))

    def _matrix_height(self, matrix: Matrix) -> int:
        """Return the lines that a matrix can use, so that what follows it stays close."""
        width, height = self.app.size
        layout = MatrixLayout(matrix, width, self._heatmap.look)
        return len(matrix.rows) * layout.cell_size(height - _REST_OF_SCREEN)[1] + _AROUND_A_MATRIX

    def choose(self) -> None:
        self._heatmap.action_choose()

    def zoom(self) -> None:
        if self._whole.display:
            self._whole.action_zoom()
        elif self.view:
            self.app.push_screen(Zoom(self.view, None))

    def plain_text(self) -> str:
        """Return the whole view as text, for copying."""
        return plain(self.view, max(self.size.width, 80)) if self.view else ""
