"""`foldwise predict`."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from foldwise.cli import flags
from foldwise.cli.printing import note, print_json, writing_or_asking
from foldwise.cli.show import run_and_model

if TYPE_CHECKING:
    from foldwise.runs.results.predicting import BatchPrediction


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

    from foldwise.runs.results.predicting import predict_file
    from foldwise.runs.store.root import Store
    from foldwise.text.numbers import count

    run, reading = Store().find(reference), flags.spec_of(None, options).reading
    if output is None or str(output) == "-":
        batch = run.analysis.predict(run, file, reading)
        _print_rows(batch, as_json=as_json)
        summary = batch.summary()
    else:
        write = partial(predict_file, run, file, output, reading)
        summary = writing_or_asking(write, force)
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
