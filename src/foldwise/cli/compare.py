"""`foldwise compare`, and what the commands for runs do when given a comparison's id."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from foldwise.cli import flags
from foldwise.cli.printing import agreed, look_for, note, print_drawn, print_json
from foldwise.engine.comparison_options import (
    ONE_MODELS_OPTIONS,
    analysis_to_compare,
    comparable,
    read_models,
)
from foldwise.engine.options import options_for
from foldwise.engine.search.race import RACE
from foldwise.errors import CostlyError, RunError

if TYPE_CHECKING:
    from foldwise.analyses.comparison import Watcher
    from foldwise.runs.store.comparisons import Comparison
    from foldwise.runs.store.run import StoredRun

_REDRAW_SECONDS = 0.2


def _flags_of_all(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of every analysis that compares, the supervised ones first."""
    names = comparable()
    for at, analysis in reversed(list(enumerate(names))):
        earlier = [option for name in names[:at] for option in options_for(name)]
        command = flags.spec_flags(but=(*ONE_MODELS_OPTIONS, *earlier), analysis=analysis)(command)
    return command


@click.command(cls=flags.Command)
@flags.file_argument(required=False)
@click.option(
    "--models",
    metavar="A,B",
    multiple=True,
    help="The models to compare; if none, all that suit the task and the table's size.",
)
@click.option(
    "--analysis",
    type=click.Choice(comparable()),
    help="Whose models to compare. By default supervised with a --target, and else clusters.",
)
@click.option(
    "--search",
    type=click.Choice([RACE]),
    help="Race the models: drop the poor ones after a fold or two, and finish only the best.",
)
@flags.detach_flag
@flags.json_flag
@flags.spec_file_flag
@flags.ascii_flag
@_flags_of_all
def compare(
    models: tuple[str, ...],
    analysis: str | None,
    detach: bool,
    as_json: bool,
    spec_file: str | None,
    ascii: bool,
    **options: Any,
) -> None:
    """Rank many models on the same folds, beside a baseline.

    With no --target, it ranks the clustering methods.

    \b
      foldwise compare churn --target churned
      foldwise compare data.csv --target y --models ridge,random-forest
      foldwise compare shoppers
    """
    from foldwise.analyses.comparison import comparing
    from foldwise.analyses.comparison.comparer import comparer_of
    from foldwise.cli.reading import read_tables
    from foldwise.runs.store.root import Store

    if not (analysis or spec_file):
        analysis = analysis_to_compare(flags.given(options), models)
    spec = flags.spec_of(spec_file, options, analysis)
    comparer, names = comparer_of(spec.analysis), read_models(models, spec.analysis)
    table, test_table = read_tables(spec)
    problem = comparer.problem_for(names, table, spec, test_table)
    try:
        lineup = comparer.line_up(problem, names)
    except CostlyError as error:
        if not agreed(f"{error.reason} Run it anyway?"):
            raise
        lineup = comparer.line_up(problem, names, agreed=True)
    lineup = replace(lineup, race=spec.search == RACE)
    if detach:
        comparison = comparing.submit(Store(), lineup, table, test_table)
    else:
        with _live(ascii=ascii, leads=True) as watcher:
            comparison = comparing.run_here(
                Store(), lineup, table, test_table, watcher=watcher, isolate=True
            )
    _report(comparison, detached=detach, as_json=as_json, ascii=ascii)


def named(reference: str) -> Comparison | None:
    """Return the comparison whose id was given in place of a run's."""
    from foldwise.runs.store.comparisons import find_comparison
    from foldwise.runs.store.root import Store

    return find_comparison(Store().root, reference)


def runs_named(reference: str) -> list[StoredRun]:
    """Return the one run that a reference stands for, or all those of a comparison."""
    from foldwise.runs.store.root import Store

    comparison = named(reference)
    return list(comparison.runs().values()) if comparison else [Store().find(reference)]


def show(comparison: Comparison, *, follow: bool, as_json: bool, ascii: bool) -> None:
    from foldwise.analyses.comparison import comparing

    if not follow:
        return _print(comparison, as_json=as_json, ascii=ascii)
    with _live(ascii=ascii, leads=False) as watcher:
        comparing.follow(comparison, watcher)
    return _report(comparison, detached=False, as_json=as_json, ascii=ascii)


def resume(comparison: Comparison, *, detach: bool, as_json: bool, ascii: bool) -> None:
    from foldwise.analyses.comparison import comparing

    if detach:
        comparing.resume(comparison)
    else:
        with _live(ascii=ascii, leads=True) as watcher:
            comparing.resume_here(comparison, watcher=watcher, isolate=True)
    _report(comparison, detached=detach, as_json=as_json, ascii=ascii)


def cancel(comparison: Comparison, *, as_json: bool) -> None:
    from foldwise.analyses.comparison import comparing

    was_active = comparing.cancel(comparison)
    board = comparing.follow(comparison)
    if as_json:
        print_json(board.to_dict())
    note(f"Comparison {board.id} {'is' if was_active else 'had ended:'} {board.status}.")


@contextmanager
def _live(*, ascii: bool, leads: bool) -> Iterator[Watcher]:
    """Yield a callback that redraws the leaderboard. With `leads`, Ctrl+C says how to resume."""
    from rich.console import Console
    from rich.live import Live

    from foldwise.analyses.comparison.leaderboard import Standings
    from foldwise.analyses.comparison.view import leaderboard_view
    from foldwise.views.blocks import View
    from foldwise.views.text import render

    console = Console(stderr=True, highlight=False)
    look = look_for(console, ascii=ascii)
    standings: Standings | None = None
    due = 0.0

    def redraw(comparison: Comparison) -> None:
        nonlocal standings, due
        standings = standings or Standings(comparison)
        if console.is_terminal and time.monotonic() >= due:
            width = console.width - len("^C")  # or the echo would wrap, and a line stay behind
            headline, grid, *_ = leaderboard_view(standings.read(), width, look).blocks
            live.update(render(View("", (headline, grid)), width, None, look), refresh=True)
            due = time.monotonic() + _REDRAW_SECONDS

    # With no thread of its own to refresh it, the process stays safe to fork.
    live = Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False)
    try:
        with live:
            yield redraw
    except KeyboardInterrupt:
        if standings and leads:
            own = standings.comparison.id
            note(f"\nWhat was done is kept: `foldwise show {own}`.")
            note(f"`foldwise resume {own}` does the rest.")
        raise


def _print(comparison: Comparison, *, as_json: bool, ascii: bool) -> None:
    from foldwise.analyses.comparison.leaderboard import Standings
    from foldwise.analyses.comparison.view import leaderboard_view
    from foldwise.charts.look import Look

    board = Standings(comparison).read()
    if as_json:
        return print_json(board.to_dict())
    return print_drawn(
        lambda look: leaderboard_view(board, look=Look(ascii=look.ascii)), ascii=ascii
    )


def _report(comparison: Comparison, *, detached: bool, as_json: bool, ascii: bool) -> None:
    """Print a comparison, and raise a `RunError` if it failed or was stopped."""
    from foldwise.analyses.comparison.leaderboard import Standings
    from foldwise.runs.store.state import Status

    if as_json or not detached:
        _print(comparison, as_json=as_json, ascii=ascii)
    else:
        click.echo(comparison.id)
    board = Standings(comparison).read()
    if detached:
        note(f"Comparing in the background. `foldwise show {board.id} --follow` waits for it.")
    elif board.status is Status.FAILED:
        raise RunError(f"No model of comparison {board.id} has a score.")
    elif board.status is not Status.DONE:
        advice = f"`foldwise resume {board.id}` continues it."
        raise RunError(f"Comparison {board.id} was {board.status}. {advice}")
    elif board.best and not as_json:
        note(f"\nThe best: foldwise show {board.best.run}    This table: foldwise show {board.id}")
