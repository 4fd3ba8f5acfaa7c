"""A clustering's units of work: the main fit, then structureless tables and resamples."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from foldwise.analyses.base import Findings, SharedFields, outcomes_of
from foldwise.analyses.clusters.fitting import Settings, fit, for_rows, narrowed, with_distances
from foldwise.analyses.clusters.problem import ClusterProblem, variant
from foldwise.analyses.clusters.result import BY_USER, ClustersResult, Solution
from foldwise.analyses.clusters.scores import (
    all_distances,
    crossings,
    jaccard,
    mean_of,
    silhouettes,
)
from foldwise.analyses.clusters.second_look import SecondLook, second_look, with_found
from foldwise.analyses.clusters.solutions import RESAMPLED, SCORED_ROWS, Found, find
from foldwise.analyses.clusters.structureless import SHAPES, Template, structureless
from foldwise.analyses.clusters.verdict import Draw, judged
from foldwise.analyses.refitting import PlainRunner
from foldwise.engine import notices
from foldwise.engine.alert import Alert
from foldwise.engine.estimators.clustering import sample_rows
from foldwise.engine.predictions import Array
from foldwise.engine.units import Candidate, Runner, Unit
from foldwise.errors import FoldwiseError
from foldwise.registry import find_analysis

DRAWS = 6
"""Of each shape of structureless data."""
RESAMPLES = 10
_CHECKS = DRAWS * len(SHAPES) + RESAMPLES
_TEMPLATES: WeakKeyDictionary[ClusterProblem, Template] = WeakKeyDictionary()
"""All of a problem's structureless tables are like the same rows."""


@dataclass(frozen=True, eq=False)
class Check:
    """A fit to some rows, or with a `shape`, to structureless data like them."""

    settings: Settings
    rows: Array
    categories: Array
    shape: str = ""
    seed: int = 0


def perform(problem: ClusterProblem, check: Check | SecondLook | None) -> Any:
    if check is None:
        return find(problem)
    if isinstance(check, SecondLook):
        return _real_clusters(problem, check)
    if not check.shape:
        return fit(check.rows, check.settings).labels
    if problem not in _TEMPLATES:
        _TEMPLATES[problem] = Template(check.rows, check.categories)
    X = narrowed(structureless(_TEMPLATES[problem], check.shape, check.seed), check.settings)
    settings = with_distances(X, check.settings)
    labels, distances = fit(X, settings).labels, settings.distances
    if distances is None:
        distances = all_distances(X, problem.metric)
    values = silhouettes(distances, labels, "precomputed")
    scores = {k: mean_of(own) for k, (own, _) in values.items()}
    return Draw(check.shape, scores, crossings(distances, labels))


def _real_clusters(problem: ClusterProblem, look: SecondLook) -> int:
    """Return how many clusters a second look finds, or 0 if there is any doubt of them."""
    try:
        rest = variant(problem, look.without, look.model)
        solutions = _solve(rest, PlainRunner(find_analysis(rest.spec.analysis).performer(rest)))[1]
    except FoldwiseError:
        return 0
    best = _best(rest, solutions)[0]
    return 0 if best.doubt else best.k


def _solve(problem: ClusterProblem, runner: Runner) -> tuple[Found, dict[int, Solution]]:
    model, seed = (Candidate(problem.model),), problem.spec.seed
    runner.expect(1 + _CHECKS)
    found: Found = outcomes_of(runner, [Unit((), model)])[0].value

    pool, random = found.pool, np.random.RandomState(seed)
    seeds = iter(random.randint(2**31, size=_CHECKS).tolist())
    like = pool[sample_rows(len(pool), problem.method.checked_rows, seed)]
    checks = [Check(found.checks, like, found.categories, s, next(seeds)) for s in SHAPES * DRAWS]
    # Drawn without replacement, since copies of a row would look like a dense region.
    resamples = [sample_rows(len(pool), round(RESAMPLED * len(pool)), own) for own in seeds]
    pool, shared = narrowed(pool, found.checks), with_distances(pool, found.checks)
    checks += [Check(for_rows(shared, rows), pool[rows], found.categories) for rows in resamples]
    units = [Unit((at,), model, work=check) for at, check in enumerate(checks)]
    values = [outcome.value for outcome in outcomes_of(runner, units)]
    draws, refits = values[:-RESAMPLES], values[-RESAMPLES:]

    stability = {}
    for k, labels in found.pool_labels.items():
        size, pairs = found.solutions[k].k, zip(resamples, refits, strict=True)
        alike = [jaccard(labels[rows], refit[k], size) for rows, refit in pairs if k in refit]
        stability[k] = np.array(alike or [np.full(size, np.nan)])
    return found, judged(problem, found, draws, stability)


def run(problem: ClusterProblem, runner: Runner, shared: SharedFields) -> Findings[ClustersResult]:
    found, solutions = _solve(problem, runner)
    if look := second_look(problem, _best(problem, solutions)[0]):
        runner.expect(2 + _CHECKS)
        unit = Unit((_CHECKS,), (Candidate(problem.model),), work=look)
        if hidden := outcomes_of(runner, [unit])[0].value:
            solutions = {k: with_found(problem, own, look, hidden) for k, own in solutions.items()}
    best, chosen_by = _best(problem, solutions)
    shared["alerts"] = (*best.alerts, *shared["alerts"], *_sampling(problem))
    result = ClustersResult(
        **shared,
        model=problem.model,
        params=found.params,
        distance=problem.distance,
        k=best.k,
        chosen_by=chosen_by,
        solutions=tuple(solutions.values()),
        label=problem.label,
        classes=found.classes,
        axes=found.axes,
        tree=found.tree,
        radius=found.radius,
        k_distances=found.k_distances,
    )
    return Findings(result, found.arrays, found.preparation)


def _best(problem: ClusterProblem, by_k: dict[int, Solution]) -> tuple[Solution, str]:
    solutions = [by_k[k] for k in problem.choosable if k in by_k]
    if len(solutions) == 1:
        return solutions[0], "density" if problem.method.by_density else BY_USER
    if solutions[0].bic is not None:
        return min(solutions, key=lambda own: own.bic or 0), "BIC"
    scored = [own for own in solutions if own.silhouette is not None] or solutions
    return max(scored, key=lambda own: own.silhouette or 0), "silhouette"


def _sampling(problem: ClusterProblem) -> Iterator[Alert]:
    rows, most, parts = len(problem.train), problem.method.most_rows, []
    if rows > most and problem.model != "k-means":
        parts.append(
            f"{problem.model} was fitted on {most:,} random rows of {rows:,}, and the others were "
            "then assigned to its clusters."
        )
    if rows > SCORED_ROWS:
        parts.append(f"Silhouettes are those of {SCORED_ROWS:,} random rows.")
    if parts:
        yield notices.SAMPLED.alert(" ".join(parts))
