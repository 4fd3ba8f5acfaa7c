"""The `RunContext` of a stored run, for the commands, Python and reports."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from foldwise.charts.draw import Stretching
from foldwise.engine.explanations import Arguments, Explanation
from foldwise.errors import FoldwiseError
from foldwise.runs.jobs import requests
from foldwise.runs.store.run import StoredRun
from foldwise.views.blocks import View, leaves
from foldwise.views.result_view import RunContext, find_view, views_for


def run_context(run: StoredRun, other: StoredRun | None = None) -> RunContext:
    """Return the run, with each explanation that a view asks for computed in this process."""
    return RunContext(
        id=run.id,
        spec=run.spec,
        result=run.result(),
        fetch=lambda explanation, arguments: requests.explain(run, explanation.name, arguments),
        stored=run,
        other=run_context(other) if other else None,
    )


def main_plot(run: StoredRun) -> View | None:
    """Return the first plot among the panes of a run's overview that needs nothing computed."""

    def fetch(explanation: Explanation[Any], arguments: Arguments) -> Any:
        if (stored := run.explanation(explanation.name, arguments)) is None:
            raise FoldwiseError("It has not been computed.")
        return stored

    context = replace(run_context(run), fetch=fetch)
    overview = views_for(context.result)[0]
    context = replace(context, chosen=overview.choice_values(context, {}))
    rows = overview.panes(context) if overview.panes else ()
    for tile in (tile for row in rows for tile in row):
        with suppress(FoldwiseError):
            view = find_view(tile.view, context.result)
            for block in leaves(tile.blocks() if tile.blocks else view.draw(context).blocks):
                if isinstance(block, Stretching):
                    return View(block.title or tile.title, (replace(block, title=""),))
    return None
