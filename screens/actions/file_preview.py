"""The panes that show a file's first rows and its columns, while the file is being chosen."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from foldwise.datasets.read import read_table
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.table import Table
from foldwise.errors import FoldwiseError
from foldwise.screens.session.paths import Suggestion, absolute_path, suggestions
from foldwise.screens.table_rows import show_rows
from foldwise.text.numbers import count
from foldwise.views.blocks import View
from foldwise.views.explore.setup import table_view
from foldwise.widgets.pane import Pane
from foldwise.widgets.table_view import TableColumn, TableView
from foldwise.widgets.view_panel import ViewPanel

_STREAMED = {".csv", ".tsv", ".txt", ".data", ".dat"}
"""Formats whose first rows can be read alone."""
_READ_WHOLE = {".xlsx", ".parquet", ".feather", ".arrow", ".jsonl", ".ndjson", ".json", ".arff"}
_SMALL_BYTES = 1_000_000
_FIRST_ROWS = 1_000


@dataclass(frozen=True)
class Preview:
    """A table, a folder's entries, or why there is neither."""

    title: str
    note: str = ""
    table: Table | None = None
    columns: View | None = None
    entries: tuple[Suggestion, ...] = ()
    message: str = ""


class _FirstRows(Exception):
    """Stops a read once it has given its first rows."""


def preview_of(chosen: Suggestion) -> Preview:
    """Return what a suggestion holds, if that is quick to read. Call it in a thread."""
    title, path = chosen.label, Path(absolute_path(chosen.text)).absolute()
    if chosen.kind == "folder":
        held = (own for own in suggestions(chosen.text or "./") if own.label != "../")
        return Preview(title, entries=tuple(held), message="It has no table and no folder.")
    try:
        if chosen.kind == "sample" or _is_small(path):
            table = read_table(chosen.text if chosen.kind == "sample" else str(path))
            note = f"{count(len(table.frame), 'row')}, "
        elif path.suffix.lower() in _STREAMED and path.is_file():
            table, note = _first_rows(str(path)), "some rows, "
        else:
            return Preview(title, message="It is read only when you open it.")
    except (FoldwiseError, OSError) as error:
        return Preview(title, message=str(error))
    columns = replace(table_view(table), filler=tuple)
    return Preview(title, note + count(len(table.columns), "column"), table, columns)


def _is_small(path: Path) -> bool:
    known = path.suffix.lower() in _STREAMED | _READ_WHOLE
    return known and path.is_file() and path.stat().st_size <= _SMALL_BYTES


def _first_rows(file: str) -> Table:
    def stop(table: Table) -> None:
        raise _FirstRows(table)

    try:
        return read_table(file, ReadOptions(sample=_FIRST_ROWS), on_preview=stop)
    except _FirstRows as stopped:
        table: Table = stopped.args[0]
        return table


class PreviewPanes:
    """`rows` docks under the list of files, and `columns` beside it."""

    def __init__(self) -> None:
        self._cells, self._panel = TableView(), ViewPanel()
        self._cells.can_focus = self._panel.can_focus = False
        self.rows, self.columns = Pane(self._cells), Pane(self._panel, title="Columns")
        self.rows.styles.dock, self.columns.styles.dock = "bottom", "right"
        self.columns.styles.width = "50%"

    def show(self, preview: Preview) -> None:
        self.rows.set_title(preview.title, preview.note)
        self._panel.show(preview.columns)
        self._cells.empty = preview.message
        if preview.table:
            show_rows(self._cells, preview.table)
            return
        listed = [(own.label, own.kind, own.detail) for own in preview.entries]

        def fetch(some: range, columns: range) -> list[tuple[str | None, ...]]:
            return [tuple(listed[row][at] for at in columns) for row in some]

        self._cells.show([*map(TableColumn, ("name", "kind", "size"))], len(listed), fetch)
