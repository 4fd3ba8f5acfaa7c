"""The commands that take a model elsewhere: `predict` and `export`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from foldwise.cli import flags
from foldwise.cli.printing import agreed, note, print_json
from foldwise.cli.show import run_and_model
from foldwise.exports.formats import FORMATS
from foldwise.runs.results.output import OutputExistsError

if TYPE_CHECKING:
    from foldwise.runs.results.predicting import BatchPrediction

T = TypeVar("T")


@click.command(cls=flags.Command)
@flags.run_argument()
@flags.file_argument()
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path, readable=False),
    metavar="OUT",
    help="A .csv or .parquet file to write, in place of standard output.",
)
@flags.force_flag
@click.option("--json", "as_json", is_flag=True, help="Print the rows as JSON; with -o, a summary.")
@flags.spec_flags(flags.READING, but=["kind", "merge_levels", "sample"])
def predict(
    reference: str, file: str, output: Path | None, force: bool, as_json: bool, **options: Any
) -> None:
    """Predict each row of a file.

    The file's own columns come first, then prediction, then the probability of each class or the
    ends of an interval. Columns match by name, in any order or letter case.
    """
    import msgspec

    from foldwise.runs.results.predicting import BatchPrediction, predict_file
    from foldwise.runs.store.root import Store
    from foldwise.text.numbers import count

    run, reading = Store().find(reference), flags.spec_of(None, options).reading
    if output is None or str(output) == "-":
        batch = BatchPrediction(run, file, reading)
        _print_rows(batch, as_json=as_json)
        summary = batch.summary()
    else:
        write = partial(predict_file, run, file, output, reading)
        summary = _asking(write, force)
        if as_json:
            used = {"run": run.id, "model": run.header.model, "output": str(output)}
            print_json(used | msgspec.to_builtins(summary))
        note(f"Wrote {count(summary.rows, 'row')} to {output}.")
    note(f"Predicted with {run_and_model(run)}.")
    for text in summary.notes:
        note(text)


def _print_rows(batch: BatchPrediction, *, as_json: bool) -> None:
    from foldwise.runs.results import prediction_files
    from foldwise.text.safe import safe

    for text in prediction_files.as_json(batch.frames()) if as_json else batch.csv():
        if sys.stdout.isatty():
            click.echo("\n".join(map(safe, text.split("\n"))), nl=False)
        else:
            sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()


@click.command()
@flags.run_argument()
@click.option(
    "--as",
    "kind",
    type=click.Choice(tuple(FORMATS)),
    required=True,
    help=" ".join(f"{name}: {each.help}" for name, each in FORMATS.items()),
)
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path, readable=False),
    metavar="PATH",
    help="The file to write, or - for standard output. [default: a name made from the run's]",
)
@flags.force_flag
@flags.json_flag
def export(reference: str, kind: str, output: Path | None, force: bool, as_json: bool) -> None:
    """Write a run as a script, notebook, model, report or spec."""
    from foldwise.exports import formats
    from foldwise.runs.store.root import Store

    run = Store().find(reference)
    if str(output) == "-":
        click.echo(formats.text_of(run, kind), nl=False)
        return note(f"Exported {run_and_model(run)}.")
    output = output or Path(formats.file_name(run, kind))
    notes = _asking(partial(formats.export, run, kind, output), force)
    if as_json:
        used = {"run": run.id, "model": run.header.model}
        print_json(used | {"as": kind, "output": str(output), "notes": notes})
    return note("\n".join((f"Wrote {output}.", f"Exported {run_and_model(run)}.", *notes)))


def _asking(write: Callable[[bool], T], force: bool) -> T:
    """Call `write` with `force`, and again with it on if the user agrees to replace a file."""
    try:
        return write(force)
    except OutputExistsError as error:
        if not agreed(f"Replace {error.files}?"):
            raise
    return write(True)
