"""`foldwise score` and `foldwise drift`."""

from __future__ import annotations

from typing import Any

import click

from foldwise.cli import flags
from foldwise.cli.printing import note, print_json, print_view
from foldwise.cli.show import print_drawn_view, read_choices, with_model

_OF_GIVEN_PREDICTIONS = ("task", "positive", "weight", "threshold")


@click.command(cls=flags.Command)
@flags.file_argument()
@click.option(
    "--run",
    "references",
    metavar="RUN",
    multiple=True,
    shell_complete=flags.complete_run,
    help="The run whose model to score. It repeats, to compare each with the first.",
)
@click.option("--actual", metavar="COL", help="In place of a run: the column of actual values.")
@click.option(
    "--predicted",
    metavar="COL",
    help="The column of predicted labels, numbers or probabilities. For probabilities of more "
    "than two classes, a column for each: p_a,p_b,p_c.",
)
@click.option("--view", metavar="NAME", help="A view to print, such as roc or by-category.")
@click.option("--views", "list_views", is_flag=True, help="List the views that these rows have.")
@click.option(
    "--with",
    "choices",
    metavar="CHOICE=VALUE",
    multiple=True,
    help="A choice of the view, such as column=region.",
)
@flags.json_flag
@flags.ascii_flag
@flags.spec_flags((*flags.READING, "where", "metric", *_OF_GIVEN_PREDICTIONS))
def score(
    file: str,
    references: tuple[str, ...],
    actual: str | None,
    predicted: str | None,
    view: str | None,
    list_views: bool,
    choices: tuple[str, ...],
    as_json: bool,
    ascii: bool,
    **options: Any,
) -> None:
    """Score stored models, or anyone's predictions, on labelled rows.

    \b
      foldwise score march.csv --run old --run new
      foldwise score results.csv --actual sold --predicted forecast

    Scoring rows of a sealed test set counts as a look. --task, --positive, --weight and
    --threshold are for --predicted, since a run has its own.
    """
    from foldwise.analyses.supervised.monitoring import requested, score_views
    from foldwise.runs.store.root import Store

    runs, chosen = [with_model(Store().find(each)) for each in references], read_choices(choices)
    scoring = requested.score(file, runs, actual, predicted, flags.given(options))
    names = [score_views.SUMMARY, *score_views.views_of(scoring)]
    for text in scoring.notes:
        note(text)
    if list_views and as_json:
        print_json(names)
    elif list_views:
        click.echo("\n".join(names))
    elif view and view != score_views.SUMMARY:
        print_drawn_view(score_views.draw(scoring, view, chosen), as_json=as_json, ascii=ascii)
        for alert in scoring.alerts:
            note(alert.message)
    elif as_json:
        print_json(scoring.to_dict())
    else:
        print_view(score_views.summary(scoring), ascii=ascii)
        note(f"\nMore, with --view: {', '.join(names[1:])}.")


@click.command(cls=flags.Command)
@click.argument("before", shell_complete=flags.complete_file)
@click.argument("after", shell_complete=flags.complete_file)
@click.option(
    "--column",
    "columns",
    metavar="COL",
    multiple=True,
    help="A column to draw, in place of those that matter most. It repeats.",
)
@click.option("--features", metavar="A,B", multiple=True, help="Compare only these columns.")
@click.option("--drop", metavar="A,B", multiple=True, help="Columns not to compare.")
@flags.json_flag
@flags.ascii_flag
@flags.spec_flags(flags.READING)
def drift(
    before: str, after: str, columns: tuple[str, ...], as_json: bool, ascii: bool, **options: Any
) -> None:
    """Find how new rows differ from earlier ones.

    BEFORE is a file, or a run, which stands for its training rows and weighs each column by its
    importance. AFTER is a file, and needs no target.

    \b
      foldwise drift last march.csv
      foldwise drift february.csv march.csv
    """
    from foldwise.analyses.supervised.monitoring import requested
    from foldwise.analyses.supervised.monitoring.drift_view import drift_view

    found = requested.drift(before, after, flags.given(options))
    for text in found.notes:
        note(text)
    if as_json:
        print_json(found.to_dict())
    else:
        print_view(drift_view(found, columns), ascii=ascii)
