"""Printing a run."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from foldwise.cli import flags
from foldwise.cli.printing import note, print_json, print_view
from foldwise.errors import InputError, ModelPendingError, RunError
from foldwise.registry import analysis_names

if TYPE_CHECKING:
    from foldwise.runs.store.run import StoredRun
    from foldwise.views.blocks import View


def _complete_view(ctx: object, param: object, start: str) -> list[str]:
    from foldwise.views.result_view import result_views

    names = dict.fromkeys(name for each in analysis_names() for name in result_views(each))
    return [name for name in names if name.startswith(start)]


@click.command()
@flags.run_argument()
@flags.test_flag
@click.option("--follow", is_flag=True, help="Wait for the run to end, and show its progress.")
@click.option("--view", metavar="NAME", shell_complete=_complete_view, help="The view to print.")
@click.option("--views", "list_views", is_flag=True, help="List the views that this run has.")
@click.option(
    "--with",
    "choices",
    metavar="CHOICE=VALUE",
    multiple=True,
    help="A choice of the view, such as feature=Age.",
)
@click.option("--against", metavar="RUN", help="The other run, for views that compare two.")
@click.option("--threshold", metavar="VALUE|RULE", help="Save another threshold with the run.")
@click.option(
    "--save",
    metavar="CHOICE=VALUE",
    multiple=True,
    help="Save a choice with the run, such as k=4, for predict and export.",
)
@click.option(
    "--name", "names", metavar="N=NAME", multiple=True, help="Name a cluster, such as 1=Loyal."
)
@flags.json_flag
@flags.ascii_flag
def show(
    reference: str,
    test: bool,
    follow: bool,
    view: str | None,
    list_views: bool,
    choices: tuple[str, ...],
    against: str | None,
    threshold: str | None,
    save: tuple[str, ...],
    names: tuple[str, ...],
    as_json: bool,
    ascii: bool,
) -> None:
    """Print a run's results, or any one view of them.

    \b
      foldwise show last --test
      foldwise show last --view roc
    """
    from foldwise.analyses.supervised import changes
    from foldwise.cli import compare
    from foldwise.runs.jobs import requests
    from foldwise.runs.store.root import Store

    of_one_run = test or view or list_views or choices or against or threshold or save or names
    if not of_one_run and (comparison := compare.named(reference)):
        compare.show(comparison, follow=follow, as_json=as_json, ascii=ascii)
        return
    run = Store().find(reference)
    other = Store().find(against) if against else None
    chosen = read_choices(choices)
    if follow:
        _follow(run)
    if view:
        _check_view(run, view, opening=test)
    if threshold or test:
        with_model(run)
    elif view and run.state().awaits_model:
        note("The final model is still being fitted. A view that needs it waits for it.")
    if threshold:
        changes.set_threshold(run, threshold)
    if save or names:
        saved = read_choices(save, "--save", "k=4")
        requests.revise(run, saved, read_choices(names, "--name", "1=Loyal"))
    if test:
        requests.open_test(run)

    if list_views:
        _print_views(run, as_json=as_json, ascii=ascii)
    elif view or other or chosen:
        drawn = _draw(run, view or _first_view(run, paired=other is not None), chosen, other)
        print_drawn_view(drawn, as_json=as_json, ascii=ascii)
    elif follow:
        print_outcome(run, as_json=as_json, ascii=ascii)
    else:
        print_run(run, as_json=as_json, ascii=ascii)


def print_drawn_view(view: View, *, as_json: bool, ascii: bool) -> None:
    if as_json:
        print_json(_plain(view))
    else:
        print_view(view, ascii=ascii)


def print_run(run: StoredRun, *, as_json: bool, ascii: bool) -> None:
    """Print a run's overview, or its status if it has no result."""
    if as_json:
        return print_json(run.document())
    from foldwise.views.blocks import View
    from foldwise.views.stored import run_context

    blocks = _status_view(run).blocks
    if run.has_result:
        blocks += run.analysis.printed(run_context(run))
    return print_view(View("Run", blocks), ascii=ascii)


def with_model(run: StoredRun) -> StoredRun:
    """Return the run once any final fit that is under way has ended, and say so meanwhile."""
    if run.state().awaits_model:
        note(str(ModelPendingError()))
        run.wait_for_model()
    return run


def run_and_model(run: StoredRun) -> str:
    """Return words such as `run 1a2b3c4d (first): ridge, alpha=10`."""
    name = f" ({run.name})" if run.name else ""
    return f"run {run.id}{name}: {run.analysis.model_words(run)}"


def print_outcome(run: StoredRun, *, as_json: bool, ascii: bool) -> None:
    """Print a run that has ended, and fail unless it is done."""
    from foldwise.runs.store.state import Status

    if as_json or run.has_result:
        print_run(run, as_json=as_json, ascii=ascii)
    state = run.state()
    if state.status is not Status.DONE:
        ended = "failed" if state.status is Status.FAILED else f"was {state.status}"
        cause = state.cause or f"`foldwise resume {run.id}` continues it."
        raise RunError(f"Run {run.id} {ended}. {cause}")
    if not as_json:
        note(f"\nMore: foldwise show {run.id} --views")


def _check_view(run: StoredRun, name: str, *, opening: bool) -> None:
    """Check the view's name first, so that a typo does not cost a look at the test set."""
    from foldwise.views.result_view import find_view

    result = run.result()
    find_view(name, run.analysis.as_if_opened(result) if opening else result)


def _status_view(run: StoredRun) -> View:
    from foldwise.cli.progress import progress_words
    from foldwise.runs.store.state import Status
    from foldwise.views.blocks import Line, View

    state, name = run.state(), f" ({run.spec.name})" if run.spec.name else ""
    if state.status is Status.DONE:
        return View("Run", (Line(f"Run {run.id}{name} on {run.header.table_name}", "muted"),))
    advice = "show {} --follow` waits for" if state.status.active else "resume {}` continues"
    lines = (
        Line(
            f"Run {run.id}{name}: " + ", ".join(filter(None, (state.status, progress_words(state))))
        ),
        Line(state.cause or f"`foldwise {advice.format(run.id)} it.", "info"),
    )
    return View("Run", lines)


def _follow(run: StoredRun) -> None:
    from foldwise.cli.progress import run_progress
    from foldwise.runs.jobs import control

    try:
        with run_progress() as on_state:
            control.follow(run, on_state)
    except KeyboardInterrupt:
        note(f"\nRun {run.id} goes on. `foldwise cancel {run.id}` stops it.")
        raise


def read_choices(
    choices: tuple[str, ...], flag: str = "--with", example: str = "feature=Age"
) -> dict[str, str]:
    for choice in choices:
        if "=" not in choice:
            raise InputError(f'{flag}: "{choice}" needs a name and a value, such as {example}.')
    return dict(choice.split("=", 1) for choice in choices)


def _first_view(run: StoredRun, *, paired: bool) -> str:
    from foldwise.views.result_view import views_for

    for view in views_for(run.result()):
        if view.paired == paired:
            return view.name
    raise InputError(f"A run of {run.header.analysis} has no view that compares two runs.")


def _draw(run: StoredRun, name: str, chosen: dict[str, str], other: StoredRun | None) -> View:
    from foldwise.views.result_view import find_view
    from foldwise.views.stored import run_context

    return find_view(name, run.result()).draw(run_context(run, other), chosen)


def _plain(view: View) -> object:
    import msgspec

    shown = {"title": view.title, "blocks": view.blocks}  # its links and filler are functions
    return msgspec.json.decode(msgspec.json.encode(shown, enc_hook=lambda array: array.tolist()))


def _print_views(run: StoredRun, *, as_json: bool, ascii: bool) -> None:
    from foldwise.views.blocks import Grid, View
    from foldwise.views.result_view import views_for

    views = views_for(run.result())
    choices = {view.name: [choice.name for choice in view.choices] for view in views}
    if as_json:
        return print_json(
            [
                {
                    "view": one.name,
                    "title": one.title,
                    "choices": choices[one.name],
                    "help": one.help,
                }
                for one in views
            ]
        )
    rows = [
        (one.name, one.group, one.title, ", ".join(choices[one.name]), "RUN" if one.paired else "")
        for one in views
    ]
    grid = Grid(
        ("--view", "tab", "title", "--with", "--against"), rows, text_columns=(0, 1, 2, 3, 4)
    )
    return print_view(View("Views", (grid,)), ascii=ascii)
