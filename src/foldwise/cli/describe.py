"""`foldwise describe`."""

from __future__ import annotations

from typing import Any

import click

from foldwise.cli import flags
from foldwise.cli.printing import print_json, print_view

VIEWS = (
    "overview",
    "columns",
    "missing",
    "target",
    "map",
    "pairs",
    "heatmap",
    "scatter",
    "time",
    "alerts",
    "all",
)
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
@click.option(
    "--view",
    "views",
    type=click.Choice(VIEWS, case_sensitive=False),
    metavar="NAME",
    multiple=True,
    help=f"Print a tab of the Explore screen: {', '.join(VIEWS)}. It repeats.",
)
@click.option(
    "--measure",
    type=click.Choice(("pearson", "spearman", "cramers-v"), case_sensitive=False),
    default="pearson",
    help="What the pairs and heatmap views measure.",
)
@flags.json_flag
@flags.spec_file_flag
@flags.ascii_flag
@flags.spec_flags((*flags.READING, *flags.RECIPE, *_ROWS_IN_VIEW, *_SPLIT))
def describe(
    columns: tuple[str, ...],
    views: tuple[str, ...],
    measure: Any,
    as_json: bool,
    spec_file: str | None,
    ascii: bool,
    **options: Any,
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
    from foldwise.views.explore.pages import Choices
    from foldwise.views.explore.pairs import MOST_SCATTERED, scatterable
    from foldwise.views.explore.printed import tabs_view, titled

    table = read_with_progress(spec.file, spec)
    names = [table.find(name, "column") for name in columns]
    found = profile(table, spec)
    if as_json:
        document = found.to_dict()
        if names:
            document["columns"] = [one for one in document["columns"] if one["name"] in names]
        print_json(document)
    elif views:
        scattered = [name for name in names if name in scatterable(table)][:MOST_SCATTERED]
        choices = Choices(measure.replace("-", "_"), scattered=tuple(scattered))
        print_view(tabs_view(found, views, choices, names), ascii=ascii)
    elif names:
        blocks = titled(column_view(found, name) for name in names)
        print_view(View("Columns", tuple(blocks)), ascii=ascii)
    else:
        print_view(describe_view(found), ascii=ascii)
