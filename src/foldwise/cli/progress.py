"""Progress bars, which show on standard error and only on a terminal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from foldwise.cli.printing import look_for
from foldwise.runs.store.state import State, Status
from foldwise.text.numbers import duration, score


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float | None, str], None]]:
    """Yield a function that takes the share done, if that is known, and a few words."""
    console = Console(stderr=True)
    asked = click.get_current_context().params.get("ascii", False)
    plain = look_for(console, ascii=asked).ascii
    with Progress(
        TextColumn(label),
        TaskProgressColumn() if plain else BarColumn(bar_width=24),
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
        yield lambda state: update(
            state.done / state.total if state.total else None, progress_words(state)
        )


def progress_words(state: State) -> str:
    """Return a run's progress in a few words."""
    if state.status is Status.QUEUED:
        return "waiting for its turn"
    parts = [f"{state.done:,} of {state.total:,} fits"] if state.total else []
    if state.best and state.best.mean is not None:
        parts.append(f"best so far {score(state.best.mean)}")
    if state.status.active and state.seconds_left is not None:
        parts.append(f"{duration(state.seconds_left)} left")
    return ", ".join(parts)
