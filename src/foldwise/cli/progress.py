"""Progress bars, which show on standard error and only on a terminal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from foldwise.charts.numbers import duration, score
from foldwise.cli.printing import note
from foldwise.errors import InputError
from foldwise.runs.state import State, Status

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.spec import Spec


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float | None, str], None]]:
    """Yield a function that takes the share done, if that is known, and a few words."""
    console = Console(stderr=True)
    with Progress(
        TextColumn(label),
        BarColumn(bar_width=24),
        TextColumn("{task.description}", markup=False),
        console=console,
        disable=not console.is_terminal,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=None)

        def update(share: float | None, words: str) -> None:
            bar.update(task, total=None if share is None else 1, completed=share, description=words)

        yield update


@contextmanager
def run_progress() -> Iterator[Callable[[State], None]]:
    """Yield a function that shows where a run stands."""
    with progress_bar("Training") as update:
        yield lambda state: update(state.done / state.total if state.total else None, news(state))


def news(state: State) -> str:
    """Return a run's progress in a few words."""
    if state.status is Status.QUEUED:
        return "waiting for its turn"
    parts = [f"{state.done:,} of {state.total:,} fits"] if state.total else []
    if state.best and state.best.mean is not None:
        parts.append(f"best so far {score(state.best.mean)}")
    if state.status.active and state.seconds_left is not None:
        parts.append(f"{duration(state.seconds_left)} left")
    return ", ".join(parts)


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
        from foldwise.datasets.read import read_table

        return read_table(
            file, spec.reading, like=like, on_progress=lambda share: update(share, "")
        )
