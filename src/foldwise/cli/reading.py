"""Reading the tables that a command names, with a progress bar and the reader's notes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from foldwise.cli.printing import note
from foldwise.cli.progress import progress_bar
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.spec import Spec


def read_tables(spec: Spec) -> tuple[Table, Table | None]:
    """Return the spec's table and any test table, and note the guesses that are not routine."""
    table = read_with_progress(spec.file, spec)
    test_table = read_with_progress(spec.test_file, spec, table) if spec.test_file else None
    for guess in (*table.notes, *(test_table.notes if test_table else ())):
        if not guess.routine:
            note(guess.message)
    return table, test_table


def read_with_progress(file: str | None, spec: Spec, like: Table | None = None) -> Table:
    """Return the table in `file`, read as the spec says, and as `like` was."""
    if file is None:
        raise InputError(
            "Name a FILE: a path, - for standard input, or a sample (see `foldwise samples`)."
        )
    with progress_bar("Reading") as update:
        from foldwise.recipe.read import read_shaped

        return read_shaped(
            file, spec.reading, spec.recipe, like=like, on_progress=lambda share: update(share, "")
        )
