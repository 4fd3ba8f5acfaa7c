"""Progress bars, which show on standard error and only on a terminal."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from foldwise.cli.printing import look_for
from foldwise.runs.store.state import Provisional, State, Status
from foldwise.text.numbers import duration, score

if TYPE_CHECKING:
    from foldwise.runs.store.run import StoredRun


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
def run_progress(own: Sequence[StoredRun] = ()) -> Iterator[Callable[[State], None]]:
    """Yield a function that shows where a run stands.

    If this process trains it, `own` holds it by then, and a terminal gets its provisional score.
    """
    from foldwise.runs.jobs.provisional import ProvisionalFit

    fit: ProvisionalFit | None = None
    is_seen = Console(stderr=True).is_terminal

    def show(state: State) -> None:
        nonlocal fit
        if own and is_seen and fit is None:
            fit = stack.enter_context(closing(ProvisionalFit(own[0])))
        words = progress_words(state, fit.poll(state) if fit else None)
        update(state.done / state.total if state.total else None, words)

    with progress_bar("Training") as update, ExitStack() as stack:
        yield show


def progress_words(state: State, provisional: Provisional | None = None) -> str:
    """Return a run's progress in a few words."""
    if state.status is Status.QUEUED:
        return "waiting for its turn"
    parts = [f"{state.done:,} of {state.total:,} fits"] if state.total else []
    if state.awaits_model:
        parts = ["final fit"]
    if state.best and state.best.mean is not None:
        parts.append(f"best so far {score(state.best.mean)}")
    elif provisional:
        from foldwise.views.progress import provisional_words

        return provisional_words(provisional)  # With the count of fits, 80 columns are too few.
    if state.status.active and state.seconds_left is not None:
        parts.append(f"{duration(state.seconds_left)} left")
    return ", ".join(parts)
