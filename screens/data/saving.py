"""Saving the table as it is listed."""

from pathlib import Path

from foldwise.datasets.table import Table
from foldwise.engine.stats.arrays import Ints
from foldwise.exports.table import Saved, save_table
from foldwise.screens.actions.save_file import save_as
from foldwise.screens.session.paths import relative_path
from foldwise.screens.session.session import Session
from foldwise.text.numbers import count


def save_rows(session: Session, table: Table, rows: Ints) -> None:
    """Ask for a file, and write these rows of every column to it."""
    spec, size = (
        session.spec,
        f"{count(len(rows), 'row')} and {count(len(table.columns), 'column')}",
    )

    def write(path: Path, force: bool) -> Saved:
        return save_table(table, spec, path, rows, list(table.columns), force)

    def written(path: Path, saved: Saved) -> None:
        session.app.notify(" ".join((f"Wrote {size} to {relative_path(str(path))}.", *saved.notes)))

    name = f"{Path(table.name).name.partition('.')[0]}-shaped.csv"
    help = f"{size}, in the order listed. End the name in .csv, .parquet or .xlsx."
    save_as(session.app, name, help, write, written)
