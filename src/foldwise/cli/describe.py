"""`foldwise describe`."""

from __future__ import annotations

from typing import Any

import click

from foldwise.cli import flags
from foldwise.cli.printing import print_json, print_view

_ROWS_IN_VIEW = ("target", "task", "positive", "features", "drop", "where", "bin_target")
_SPLIT = ("seed", "test_size", "stratify", "group", "time", "shuffle")


@click.command(cls=flags.Command)
@flags.file_argument(required=False)
@click.option(
    "--column",
    "columns",
    metavar="COL",
    multiple=True,
    help="Print one column's statistics and charts in place of the whole. It repeats.",
)
@flags.json_flag
@flags.spec_file_flag
@flags.ascii_flag
@flags.spec_flags((*flags.READING, *flags.RECIPE, *_ROWS_IN_VIEW, *_SPLIT))
def describe(
    columns: tuple[str, ...], as_json: bool, spec_file: str | None, ascii: bool, **options: Any
) -> None:
    """Profile a table, and list its alerts.

    With --target, it also looks for leaks and imbalance, on the training rows.
    """
    spec = flags.spec_of(spec_file, options)

    from foldwise.cli.reading import read_with_progress
    from foldwise.engine.profiling.profile import profile
    from foldwise.views.blocks import View
    from foldwise.views.explore import describe_view
    from foldwise.views.explore.columns import column_view

    table = read_with_progress(spec.file, spec)
    names = [table.find(name, "column") for name in columns]
    found = profile(table, spec)
    if as_json:
        document = found.to_dict()
        if names:
            document["columns"] = [one for one in document["columns"] if one["name"] in names]
        print_json(document)
    elif names:
        blocks = (block for name in names for block in column_view(found, name).blocks)
        print_view(View("Columns", tuple(blocks)), ascii=ascii)
    else:
        print_view(describe_view(found), ascii=ascii)
