"""Before a table is said to have no structure, a look for clusters that the method would miss."""

from dataclasses import dataclass, replace

from foldwise.analyses.clusters.methods import K
from foldwise.analyses.clusters.problem import ClusterProblem, categories_of
from foldwise.analyses.clusters.result import Solution
from foldwise.engine import notices
from foldwise.engine.alert import Fix

_MOST_FEATURES = 10
"""With more, densities say little."""


@dataclass(frozen=True)
class SecondLook:
    """Another clustering: without some categories, or by a method for other shapes."""

    without: tuple[str, ...] = ()
    model: str | None = None


def second_look(problem: ClusterProblem, solution: Solution) -> SecondLook | None:
    """Return what else to try, if the solution has no structure."""
    alerts = {alert.code: alert for alert in solution.alerts}
    if notices.NO_STRUCTURE.code not in alerts:
        return None
    # A shuffled category splits the baseline just as well, so the score says nothing of the rest.
    if follows := alerts.get(notices.FOLLOWS_CATEGORY.code):
        return SecondLook(without=follows.columns) if follows.fix else None
    if categories_of(problem):
        return None
    if problem.method.by_density:
        return SecondLook(model="k-means")
    return SecondLook(model="dbscan") if len(problem.features) <= _MOST_FEATURES else None


def with_found(problem: ClusterProblem, solution: Solution, look: SecondLook, k: int) -> Solution:
    """Return the solution, saying that the look found k real clusters instead of no structure."""
    if second_look(problem, solution) != look:
        return solution
    alerts = [own for own in solution.alerts if own.code != notices.NO_STRUCTURE.code]
    if look.without:
        more = f" Without {'them' if look.without[1:] else 'it'}, there are {k} real clusters."
        for at, own in enumerate(alerts):
            if own.code == notices.FOLLOWS_CATEGORY.code:
                alerts[at] = replace(own, message=own.message + more)
        return replace(solution, alerts=tuple(alerts))
    is_plain = not (K.of(problem.spec) or problem.spec.params)
    unsuited = notices.UNSUITED_METHOD.alert(
        f"{problem.model} finds no real clusters, but {look.model} finds {k}.",
        fix=Fix(f"Use {look.model}", {"model": look.model}) if is_plain else None,
    )
    doubt = solution.doubt if alerts else "wrong shape"
    return replace(solution, doubt=doubt, alerts=(*alerts, unsuited))
