"""A stored run as the views see it, outside the app."""

from foldwise.runs import requests
from foldwise.runs.stored import StoredRun
from foldwise.views.results import Shown


def shown(run: StoredRun, other: StoredRun | None = None) -> Shown:
    """Return the run, with each explanation that a view asks for computed in this process."""
    return Shown(
        id=run.id,
        spec=run.spec,
        result=run.result(),
        fetch=lambda explanation, arguments: requests.explain(run, explanation.name, arguments),
        other=shown(other) if other else None,
    )
