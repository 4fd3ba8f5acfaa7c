"""The commands that list, cancel, skip, rename and delete runs."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

import click

from foldwise.cli import compare, flags
from foldwise.cli.printing import agreed, note, print_json, print_view
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.runs.store.state import RunSummary


@click.command()
@click.option(
    "--filter",
    "words",
    metavar="WORDS",
    default="",
    help="Keep the runs with all these words in their id, name, status, model, target or table.",
)
@click.option(
    "--sort",
    metavar="KEY",
    default="created",
    help="created (the default), name, status, model, target, table, score, seconds or bytes.",
)
@click.option("--limit", type=click.IntRange(1), metavar="N", help="List only the first N.")
@flags.json_flag
def runs(words: str, sort: str, limit: int | None, as_json: bool) -> None:
    """List past and running jobs, newest first."""
    import msgspec

    from foldwise.runs.store.root import Store
    from foldwise.text.numbers import byte_size, count
    from foldwise.views.blocks import Grid, View

    store = Store()
    found = store.summaries(match=words, sort=sort)[:limit]
    if as_json:
        return print_json(msgspec.to_builtins(found))
    if not found:
        return note("No run fits the filter." if words else "No runs yet: see `foldwise train`.")
    header = ("run", "status", "model", "target", "table", "metric", "score", "started", "size")
    grid = Grid(header, [_cells(one) for one in found], text_columns=(0, 1, 2, 3, 4, 5))
    print_view(View("Runs", (grid,)))
    return note(f"{count(len(found), 'run')}. {store.root} takes {byte_size(store.disk_use())}.")


def _cells(one: RunSummary) -> list[str]:
    from foldwise.text.numbers import byte_size, percent, score

    under_way = one.status.active and one.total
    return [
        f"{one.run} {one.name or ''}".strip(),
        f"{one.status} {percent(one.done / one.total)}" if under_way else one.status,
        *(text or "" for text in (one.model, one.target, one.table, one.metric)),
        score(one.score),
        time.strftime("%b %d %H:%M", time.localtime(one.created)),
        byte_size(one.bytes),
    ]


@click.command()
@flags.run_argument()
@flags.json_flag
def cancel(reference: str, as_json: bool) -> None:
    """Stop a job. A search keeps its best so far."""
    from foldwise.runs.jobs import control
    from foldwise.runs.store.root import Store

    if comparison := compare.named(reference):
        compare.cancel(comparison, as_json=as_json)
        return
    run = Store().find(reference)
    was_active = control.cancel(run)
    status = control.follow(run).status
    if as_json:
        print_json(run.document())
    note(f"Run {run.id} is {status}." if was_active else f"Run {run.id} had ended: {status}.")


@click.command()
@flags.run_argument()
def skip(reference: str) -> None:
    """Give up on the candidate that has been fitting longest."""
    from foldwise.runs.jobs import control
    from foldwise.runs.store.root import Store

    run = Store().find(reference)
    if (skipped := control.skip(run)) is None:
        raise InputError(f"Run {run.id} is {run.state().status}, with no candidate to skip now.")
    note(f"Skipped {skipped.key}.")


@click.command()
@flags.run_argument()
@click.argument("name")
def rename(reference: str, name: str) -> None:
    """Give a run a name, which can be used in place of its id."""
    from foldwise.runs.store.root import Store

    run = Store().find(reference)
    run.rename(name.strip())
    note(f'Run {run.id} is now "{name.strip()}".')


@click.command()
@click.argument(
    "references", metavar="RUN...", nargs=-1, required=True, shell_complete=flags.complete_run
)
@click.option("--yes", "-y", "--force", "yes", is_flag=True, help="Delete without asking.")
@flags.json_flag
def delete(references: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Delete runs, and their tables if no other run uses them."""
    from foldwise.runs.store.root import Store

    store = Store()
    chosen = list(dict.fromkeys(run for one in references for run in compare.runs_named(one)))
    listed = ", ".join(run.id for run in chosen)
    if not (yes or agreed(f"Delete {listed}? This cannot be undone.")):
        raise InputError(f"Nothing was deleted. Pass --yes to delete {listed} without asking.")
    for run in chosen:
        store.delete(run)
        note(f"Deleted run {run.id}.")
    if as_json:
        print_json({"deleted": [run.id for run in chosen]})
