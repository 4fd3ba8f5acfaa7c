"""`foldwise predict`."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from foldwise.cli import flags
from foldwise.cli.printing import note, print_json, writing_or_asking
from foldwise.cli.show import run_and_model, with_model

if TYPE_CHECKING:
    from foldwise.runs.results.predicting import BatchPrediction
    from foldwise.runs.results.selection import Selection


@click.command(cls=flags.Command)
@flags.run_argument()
@flags.file_argument()
@flags.output_option(help="A .csv, .parquet or .xlsx file to write, in place of standard output.")
@click.option(
    "--columns",
    metavar="A,NEW=B",
    help="The columns to write, in order and renamed, such as Id,SalePrice=prediction.",
)
@click.option(
    "--top", type=int, metavar="N", help="Keep the N highest predictions or probabilities."
)
@click.option(
    "--reasons", type=int, metavar="N", help="Add each row's N largest contributions, in words."
)
@click.option(
    "--class",
    "label",
    metavar="LABEL",
    help="The class for --top and --reasons. [default: the positive or likeliest one]",
)
@flags.force_flag
@click.option("--json", "as_json", is_flag=True, help="Print the rows as JSON; with -o, a summary.")
@flags.spec_flags(flags.READING, but=["kind", "merge_levels", "sample"])
def predict(
    reference: str,
    file: str,
    output: Path | None,
    columns: str | None,
    top: int | None,
    reasons: int | None,
    label: str | None,
    force: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Predict each row of a file.

    The file's own columns come first, then prediction, then the probability of each class or the
    ends of an interval. Columns match by name, in any order or letter case.

    \b
      foldwise predict last test.csv --columns Id,SalePrice=prediction -o submission.csv
      foldwise predict last customers.csv --top 200 --reasons 3 -o calls.xlsx
    """
    import msgspec

    from foldwise.runs.results.predicting import predict_file
    from foldwise.runs.results.selection import Selection
    from foldwise.runs.store.root import Store
    from foldwise.text.numbers import count

    run, reading = with_model(Store().find(reference)), flags.spec_of(None, options).reading
    selection = Selection(columns=columns or (), top=top, reasons=reasons, label=label)
    if output is None or str(output) == "-":
        batch = run.analysis.predict(run, file, reading)
        _print_rows(batch, selection, as_json=as_json)
        summary = batch.summary()
    else:
        write = partial(predict_file, run, file, output, reading, selection=selection)
        summary = writing_or_asking(write, force)
        if as_json:
            used = {"run": run.id, "model": run.header.model, "output": str(output)}
            print_json(used | msgspec.to_builtins(summary))
        note(f"Wrote {count(summary.written, 'row')} to {output}.")
    note(f"Predicted with {run_and_model(run)}.")
    for text in summary.notes:
        note(text)


def _print_rows(batch: BatchPrediction, selection: Selection, *, as_json: bool) -> None:
    from foldwise.runs.results import prediction_files
    from foldwise.text.safe import safe

    parts = prediction_files.as_json(batch.frames(selection)) if as_json else batch.csv(selection)
    for text in parts:
        if sys.stdout.isatty():
            click.echo("\n".join(map(safe, text.split("\n"))), nl=False)
        else:
            sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
