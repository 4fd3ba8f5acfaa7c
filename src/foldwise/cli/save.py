"""`foldwise save`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import click

from foldwise.cli import flags
from foldwise.cli.printing import note, print_json, writing_or_asking

_CELLS = ("features", "drop", "where", "drop_duplicates", "impute")


@click.command(cls=flags.Command)
@flags.file_argument(required=False)
@flags.output_option(required=True, help="The .csv, .parquet or .xlsx file to write.")
@click.option("--sort", metavar="COL", help="Order the rows by this column.")
@click.option("--descending", is_flag=True, help="Put the largest first.")
@flags.force_flag
@flags.json_flag
@flags.spec_file_flag
@flags.spec_flags((*flags.READING, *flags.RECIPE, *_CELLS))
def save(
    output: Path,
    sort: str | None,
    descending: bool,
    force: bool,
    as_json: bool,
    spec_file: str | None,
    **options: Any,
) -> None:
    """Write a table as it is read, shaped and filtered.

    \b
      foldwise save data.xlsx --derive 'margin=price - cost' --where 'margin>0' -o clean.csv
    """
    spec = flags.spec_of(spec_file, options)

    from dataclasses import asdict, replace

    from foldwise.cli.reading import read_tables
    from foldwise.exports.table import chosen_cells, save_table, writer_for
    from foldwise.text.numbers import count

    writer_for(output)
    table, _ = read_tables(replace(spec, test_file=None))
    rows, columns = chosen_cells(table, spec, sort, descending)
    saved = writing_or_asking(partial(save_table, table, spec, output, rows, columns), force)
    if as_json:
        print_json({"output": str(output), **asdict(saved)})
    size = f"{count(saved.rows, 'row')} and {count(len(columns), 'column')}"
    note("\n".join((f"Wrote {size} to {output}.", *saved.notes)))
