"""The extra files in a supervised run's folder. Imports nothing heavy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from foldwise.engine.result import Split
from foldwise.errors import InputError
from foldwise.runs.store.header import Header, installed_versions
from foldwise.runs.store.run import MODEL, StoredRun

if TYPE_CHECKING:
    from foldwise.engine.predictions import Predictions

PREDICTIONS = "predictions"
TEST_PREDICTIONS = "test-predictions"
REFITS = "refits"
RETRAINED = "retrained"


def predictions_of(run: StoredRun, *, test: bool = False) -> Predictions:
    """Return the out-of-fold predictions, or those of the opened test set."""
    from foldwise.engine.predictions import Predictions

    opened = run.result().test
    if test and opened is None:
        raise InputError(f"The test set of run {run.id} is sealed. Open it with --test.")
    return Predictions(**run.arrays(TEST_PREDICTIONS if test else PREDICTIONS))


def is_retrained(run: StoredRun) -> bool:
    """Return whether predictions come from a model fitted on the test rows too."""
    return (run.folder / RETRAINED).exists()


def refit_reason(run: StoredRun) -> str | None:
    """Return, as a note for the user, why the model as it was trained cannot be used.

    That is known only once the final fit has ended, so this waits for one that is under way.
    """
    run.wait_for_model()
    result, trained, now = run.result(), run.versions(), installed_versions()
    models = (run.header.model, *(member.model.removesuffix("-levels") for member in result.blend))
    boosters = ("lightgbm", "xgboost", "xgboost-cpu", "catboost")
    for name in ("scikit-learn", "imbalanced-learn", *boosters):
        matters = name == "scikit-learn" or name.startswith(models)
        matters |= name == "imbalanced-learn" and run.spec.preparation.resample is not None
        if matters and name in now and trained.get(name) != now[name]:
            return (
                f"Run {run.id} was trained with {name} {trained.get(name)} and this is "
                f"{now[name]}, so its model was refitted from the stored spec and table."
            )
    if result.deferred and run.from_another_release:
        return (
            f"Run {run.id} was scored by foldwise {trained.get('foldwise')}, and its final "
            "model is fitted by this release."
        )
    if not ((run.folder / MODEL).exists() or result.deferred):
        return f"Run {run.id} has no final model, so its best candidate was refitted."
    return None


def format_1_split(header: Header) -> Split:
    """Return how the rows of a format 1 run were split, which was never guessed."""
    group, time = header.options.get("group"), header.options.get("time")
    reason = "set by --group" if group else "set by --time" if time else ""
    return Split(group=group, time=time, reason=reason)
