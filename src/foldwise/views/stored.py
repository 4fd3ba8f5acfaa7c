"""The `RunContext` of a stored run, for the commands, Python and reports."""

from foldwise.runs.jobs import requests
from foldwise.runs.store.run import StoredRun
from foldwise.views.result_view import RunContext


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
