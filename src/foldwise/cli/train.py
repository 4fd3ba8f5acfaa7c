"""The commands that fit: one for each analysis, `auto`, `resume` and `retrain`."""

from __future__ import annotations

import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from foldwise.cli import flags
from foldwise.cli.printing import agreed, note, print_json
from foldwise.cli.show import print_outcome
from foldwise.engine.models.catalogue import AUTO
from foldwise.engine.options import change
from foldwise.errors import CostlyError, InputError
from foldwise.registry import SUPERVISED, find_analysis

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.spec import Spec
    from foldwise.runs.store.run import StoredRun
    from foldwise.runs.store.state import State


def command_for(
    name: str,
    help: str,
    examples: Sequence[str],
    analysis: str,
    but: Sequence[str] = (),
    **fixed: str,
) -> click.Command:
    """Return a command that starts a run of an analysis, with some options left out or fixed."""

    @flags.spec_flags(but=(*but, *fixed), analysis=analysis)
    def start(
        detach: bool, as_json: bool, spec_file: str | None, ascii: bool, **options: Any
    ) -> None:
        test = options.pop("test", False)
        run = _start(flags.spec_of(spec_file, options | fixed, analysis), test=test, detach=detach)
        _report(run, detached=detach, as_json=as_json, ascii=ascii)

    sealed = [flags.test_flag] if find_analysis(analysis).has_test_set else []
    shared = (flags.detach_flag, flags.json_flag, flags.spec_file_flag, flags.ascii_flag)
    for decorate in reversed((flags.file_argument(required=False), *sealed, *shared)):
        start = decorate(start)
    shown = "".join(f"\n  {example}" for example in examples)
    help += f"\n\n\b{shown}" if shown else ""
    return click.command(name, cls=flags.Command, help=help)(start)


def analysis_command(name: str) -> click.Command:
    """Return an analysis's own command, such as `train`."""
    analysis = find_analysis(name)
    return command_for(analysis.command, analysis.help, analysis.examples, name)


train = analysis_command(SUPERVISED)
auto = command_for(
    "auto",
    "Find the best blend of models that a time budget allows.",
    ["foldwise auto churn --target churned --budget 20"],
    SUPERVISED,
    but=("params", "grid", "search", "trials", "nested"),
    model=AUTO,
)


@click.command(cls=flags.Command)
@flags.run_argument()
@flags.detach_flag
@flags.json_flag
@flags.ascii_flag
@flags.spec_flags(["jobs", "cluster", "fit_timeout"])
def resume(reference: str, detach: bool, as_json: bool, ascii: bool, **options: Any) -> None:
    """Do what is left of an interrupted or cancelled run.

    The flags change where the rest is fitted; --cluster none fits it on this machine.
    """
    from foldwise.cli import compare
    from foldwise.runs.jobs import control
    from foldwise.runs.store.root import Store

    # "last" is a comparison's winner, which has nothing left to do.
    latest = Store().last_comparison() if reference == "last" else None
    if comparison := latest or compare.named(reference):
        for run in comparison.runs().values():
            _move(run, options)
        compare.resume(comparison, detach=detach, as_json=as_json, ascii=ascii)
        return
    run = Store().find(reference)
    _move(run, options)
    if detach:
        control.resume(run)
    else:
        with _in_foreground() as (on_run, on_state):
            on_run(run)
            control.resume_here(run, on_state=on_state, isolate=True)
    _report(run, detached=detach, as_json=as_json, ascii=ascii)


@click.command(cls=flags.Command)
@flags.run_argument()
@click.option(
    "--append",
    "files",
    metavar="FILE",
    multiple=True,
    shell_complete=flags.complete_file,
    help="Make a new run, on the run's rows and these. It repeats.",
)
@flags.detach_flag
@flags.json_flag
@flags.ascii_flag
@flags.spec_flags(["name", "jobs", "yes"])
def retrain(
    reference: str, files: tuple[str, ...], detach: bool, as_json: bool, ascii: bool, **options: Any
) -> None:
    """Fit a run's model on all rows, or train a new run with more rows.

    By itself, it adds the test rows to the model that predict and export use, and the run's scores
    stay as they are. With --append, the run is left alone, and a new one makes the same choices.
    """
    from foldwise.analyses.supervised import changes
    from foldwise.cli.progress import progress_bar
    from foldwise.runs.store.root import Store

    run = Store().find(reference)
    if files:
        new = _append(run, files, flags.given(options), detach=detach)
        _report(new, detached=detach, as_json=as_json, ascii=ascii)
        if run.header.analysis == SUPERVISED:
            both = shlex.join(["foldwise", "score", files[-1], "--run", run.id, "--run", new.id])
            note(f"To compare the two on rows that neither was fitted to: {both}")
        return
    if detach or flags.given(options):
        raise InputError("--detach, --name, --jobs and --yes are for the new run of --append.")
    with progress_bar("Training"):
        left_out = changes.retrain(run)
    if as_json:
        print_json(run.document())
    but = f" but {left_out:,}, whose target has no log or root" if left_out else ""
    note(f"Run {run.id} now predicts with a model fitted on all rows{but}.")


def _append(
    run: StoredRun, files: Sequence[str], options: dict[str, Any], *, detach: bool
) -> StoredRun:
    since = time.monotonic()
    from foldwise.analyses.supervised.monitoring.appending import with_appended

    table, spec, test_table = with_appended(run, files)
    if run.spec.test_file and not spec.test_file:
        note("The test file's rows are among the new ones, so other rows are sealed in its place.")
    earlier = {guess.message for guess in run.table().notes}
    for guess in table.notes:
        if not guess.routine and guess.message not in earlier:
            note(guess.message)
    return _train(table, change(spec, options), test_table, since, test=False, detach=detach)


def _move(run: StoredRun, options: dict[str, Any]) -> None:
    if (moves := flags.given(options)) and not run.state().status.active:
        spec = change(run.spec, moves)
        cluster = None if spec.cluster == "none" else spec.cluster
        run.move(jobs=spec.jobs, cluster=cluster, fit_timeout=spec.fit_timeout)


def _start(spec: Spec, *, test: bool, detach: bool) -> StoredRun:
    """Start a run and return it: at once if it is detached, or else when it has ended."""
    since = time.monotonic()
    from foldwise.cli.reading import read_tables

    table, test_table = read_tables(spec)
    return _train(table, spec, test_table, since, test=test, detach=detach)


def _train(
    table: Table, spec: Spec, test_table: Table | None, since: float, *, test: bool, detach: bool
) -> StoredRun:
    from foldwise.runs.jobs import control
    from foldwise.runs.store.root import Store

    def attempt(spec: Spec, since: float) -> StoredRun:
        if detach:
            return control.submit(Store(), table, spec, test_table, open_test=test)
        with _in_foreground() as (on_run, on_state):
            return control.run_here(
                Store(),
                table,
                spec,
                test_table,
                open_test=test,
                on_state=on_state,
                on_run=on_run,
                isolate=True,
                since=since,
            )

    try:
        return attempt(spec, since)
    except CostlyError as error:
        if not agreed(f"{error.reason} Run it anyway?"):
            raise
    return attempt(replace(spec, yes=True), time.monotonic())


@contextmanager
def _in_foreground() -> Iterator[tuple[Callable[[StoredRun], None], Callable[[State], None]]]:
    """Yield the `on_run` and `on_state` callbacks. On Ctrl+C, say how to resume."""
    from foldwise.cli.progress import run_progress

    started: list[StoredRun] = []
    try:
        with run_progress(started) as on_state:
            yield started.append, on_state
    except KeyboardInterrupt:
        for run in started:
            note(f"\nWhat was done is kept. `foldwise resume {run.id}` does the rest.")
        raise


def _report(run: StoredRun, *, detached: bool, as_json: bool, ascii: bool) -> None:
    if not detached:
        print_outcome(run, as_json=as_json, ascii=ascii)
        return
    if as_json:
        print_json(run.document())
    else:
        click.echo(run.id)
    note(f"Training in the background. `foldwise show {run.id} --follow` waits for the result.")
