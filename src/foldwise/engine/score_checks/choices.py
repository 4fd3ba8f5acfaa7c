"""Checks of how a run's model was chosen."""

import math

from foldwise.engine.alert import Finding, Severity
from foldwise.engine.metrics import METRICS
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.result import Result
from foldwise.engine.score_checks.check import ScoredRun, check

MANY_LOOKS = 3


@check(
    "many-looks",
    Severity.WARNING,
    help="This table's test set has been scored several times for this target and split. Each "
    "choice made after a look fits the model to those rows, until their score is no fair "
    "estimate. Choose on the folds, and open the test set once, at the end.",
)
def many_looks(run: ScoredRun) -> Finding | None:
    test = run.result.test
    if test is None or test.looks < MANY_LOOKS:
        return None
    return Finding(
        f"The test set has been looked at {test.looks} times. If that guided any choice, its "
        "score is too optimistic."
    )


@check(
    "grid-edge",
    Severity.WARNING,
    help="The best value of a parameter is the smallest or the largest of three or more that were "
    "tried, so a better one may lie outside the grid. Widen the grid on that side.",
)
def grid_edge(run: ScoredRun) -> Finding | None:
    names = dict.fromkeys(name for trial in run.result.search for name in trial.params)
    edges = [edge for name in names if (edge := _edge(run.result, name))]
    if not edges or run.result.blend:
        return None
    return Finding(f"Best at the edge of the grid: {'; '.join(edges)}. Try further that way.")


def _edge(result: Result, name: str) -> str | None:
    """Return a phrase if a parameter's best value is at an extendable end of the grid."""
    losses: dict[float, float] = {}
    for trial in result.search:
        value = trial.params.get(name)
        tried = trial.mean is not None or trial.eliminated
        if tried and isinstance(value, int | float) and not isinstance(value, bool):
            loss = math.inf if trial.mean is None else METRICS[result.metric].loss(trial.mean)
            losses[value] = min(loss, losses.get(value, loss))
    best = result.params.get(name)
    if len(losses) < 3 or not isinstance(best, int | float) or best not in losses:
        return None
    if any(loss <= losses[best] for value, loss in losses.items() if value != best):
        return None
    model = MODELS.get(result.model)
    parameter = model.parameters_for(result.task).get(name) if model else None
    low, high = (parameter.low, parameter.high) if parameter else (1, float("inf"))
    unlimited_tried = any(trial.params.get(name, 0) is None for trial in result.search)
    if best == min(losses) and best > low:
        return f"{name} {best:g} is the smallest tried"
    if best == max(losses) and best < high and not unlimited_tried:
        return f"{name} {best:g} is the largest tried"
    return None
