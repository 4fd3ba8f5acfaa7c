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

_STREAMED = {".csv", ".tsv", ".txt", ".data", ".dat", ".parquet"}
"""Formats whose first rows can be read alone."""
_READ_WHOLE = {".xlsx", ".feather", ".arrow", ".jsonl", ".ndjson", ".json", ".arff"}
_SMALL_BYTES = 1_000_000
_MOST_ROWS = 50_000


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
        if chosen.kind != "sample" and not _is_quick(path):
            return Preview(title, message="This file has no preview. Open it to see its rows.")
        table, rows = _first_rows(chosen.text if chosen.kind == "sample" else str(path))
    except (FoldwiseError, OSError) as error:
        return Preview(title, message=str(error))
    columns = replace(table_view(table), filler=tuple)
    return Preview(title, f"{rows}, {count(len(table.columns), 'column')}", table, columns)


def _is_quick(path: Path) -> bool:
    if not path.is_file():  # Reading a pipe would wait, and use up its rows.
        return False
    suffix = path.suffix.lower()
    return suffix in _STREAMED or (suffix in _READ_WHOLE and path.stat().st_size <= _SMALL_BYTES)


def _first_rows(file: str) -> tuple[Table, str]:
    """Return the rows of a file's first batch, and how many they are in words.

    A small file is stopped too, since a compressed one can hold millions of rows.
    """

    def stop(table: Table) -> None:
        raise _FirstRows(table)

    try:
        table = read_table(file, ReadOptions(sample=_MOST_ROWS), on_preview=stop)
    except _FirstRows as stopped:
        return stopped.args[0], "its first rows"
    return table, count(table.layout.sampled_from or len(table.frame), "row")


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
