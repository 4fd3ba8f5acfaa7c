"""What can be changed in a finished supervised run, here or through `requests.ask`."""

from foldwise.engine.result import Result
from foldwise.errors import InputError
from foldwise.registry import SUPERVISED
from foldwise.runs.store.run import StoredRun


def set_threshold(run: StoredRun, rule: str | None) -> Result:
    """Label by a threshold, a rule for one, or else the likelier class; return the new result.

    An open test set is scored again, which counts as another look.
    """
    _check_supervised(run, "has a threshold")
    from foldwise.analyses.supervised import saving

    return saving.set_threshold(run, rule)


def retrain(run: StoredRun) -> int:
    """Fit the winner on the test rows too, for predicting. The run's scores stay as they are.

    Returns how many rows were left out, since the target's transform cannot take them.
    """
    _check_supervised(run, "can be retrained")
    from foldwise.analyses.supervised import pipelines

    return pipelines.retrain(run)


def _check_supervised(run: StoredRun, what: str) -> None:
    if run.header.analysis != SUPERVISED:
        raise InputError(f"Run {run.id} is of {run.header.analysis}. Only a supervised run {what}.")
