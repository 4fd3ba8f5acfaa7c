"""`foldwise explain`."""

from __future__ import annotations

from typing import Any

import click

from foldwise.cli import flags
from foldwise.cli.printing import print_json, print_view
from foldwise.cli.show import with_model
from foldwise.errors import InputError


@click.command(cls=flags.Command)
@flags.run_argument()
@click.argument("file", required=False, shell_complete=flags.complete_file)
@click.option("--row", type=int, metavar="N", help="The row to explain, counting from 1.")
@click.option(
    "--class",
    "label",
    metavar="LABEL",
    help="The class whose probability is explained. [default: the positive or likeliest one]",
)
@flags.json_flag
@flags.ascii_flag
@flags.spec_flags(flags.READING, but=["kind", "merge_levels", "sample"])
def explain(
    reference: str,
    file: str | None,
    row: int | None,
    label: str | None,
    as_json: bool,
    ascii: bool,
    **options: Any,
) -> None:
    """Show why a row gets its prediction.

    Each feature's contribution leads from the average prediction to this one. Without FILE, the row
    is one of the run's own table. Without --row too, many held-out rows are summarised.

    \b
      foldwise explain last new.csv --row 12
      foldwise explain last
    """
    from foldwise.analyses.supervised import explaining
    from foldwise.analyses.supervised.views.features.contributions import row_view
    from foldwise.runs.store.root import Store

    run = with_model(Store().find(reference))
    if row is None:
        if file is not None:
            raise InputError(
                "Name the row with --row N. For all rows, use predict --reasons N.", "row"
            )
        summary = explaining.summarise(run, label)
        return print_json(summary.to_dict()) if as_json else print_view(summary.view, ascii=ascii)
    if file is None:
        chosen = explaining.row_of_table(run, row)
    else:
        chosen = explaining.row_of_source(run, file, row, flags.spec_of(None, options).reading)
    found = explaining.explain_row(run, chosen, label)
    return print_json(found.to_dict()) if as_json else print_view(row_view(found), ascii=ascii)
