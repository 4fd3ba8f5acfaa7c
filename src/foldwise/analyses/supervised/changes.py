"""Changing a finished supervised run. The app calls these through `requests.ask`."""

from foldwise.engine.result import Result
from foldwise.errors import InputError
from foldwise.registry import SUPERVISED
from foldwise.runs.store.run import StoredRun


def set_threshold(run: StoredRun, rule: str | None) -> Result:
    """Save a threshold or a rule for one, and return the new result. None is the default.

    An open test set is scored again, which counts as another look.
    """
    _check_supervised(run, "has a threshold")
    from foldwise.analyses.supervised import saving

    return saving.set_threshold(run, rule)


def retrain(run: StoredRun) -> int:
    """Fit the best candidate on the test rows too. The run's scores stay as they are.

    Returns how many rows were left out, since the target's transform cannot take them.
    """
    _check_supervised(run, "can be retrained")
    from foldwise.analyses.supervised import pipelines

    return pipelines.retrain(run)


def _check_supervised(run: StoredRun, what: str) -> None:
    if run.header.analysis != SUPERVISED:
        raise InputError(
            f"Run {run.id} is a run of {run.header.analysis}. Only a supervised run {what}."
        )
