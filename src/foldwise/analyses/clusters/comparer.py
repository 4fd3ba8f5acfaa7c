"""Ranking the clustering methods by one distance, with those that find nothing real last."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from foldwise.analyses.clusters.methods import DISTANCE, METHODS
from foldwise.analyses.comparison.comparer import Comparer
from foldwise.engine.options import change
from foldwise.errors import InputError
from foldwise.text.numbers import count, percent

if TYPE_CHECKING:
    from foldwise.analyses.clusters.problem import ClusterProblem
    from foldwise.analyses.clusters.result import ClustersResult
    from foldwise.analyses.comparison.row import Row
    from foldwise.engine.spec import Spec


class ClustersComparer(Comparer):
    help = (
        "Each clustering method that suits the columns is run with its defaults, on the same rows "
        "and features, and chooses its own k. Silhouettes by the same distance rank them, with "
        "noise counted as 0. Methods whose clusters are in doubt come last. The baseline is the "
        "method's silhouette on structureless data, and stability is that of its weakest cluster. "
        "Silhouettes favour round clusters, so look at the map too. Every row is an ordinary run."
    )

    def entry(self, problem: ClusterProblem, spec: Spec, *, named: bool) -> ClusterProblem:
        from foldwise.analyses.clusters.problem import categories_of, usual_distance

        categories, method = categories_of(problem), METHODS[spec.model or ""]
        if method.name == "gaussian-mixture" and categories and not named:
            raise InputError("It needs numeric features only.")
        if method.name == "k-modes" and len(categories) < len(problem.features):
            raise InputError("It needs categories only.")
        options = {"distance": DISTANCE.of(spec) or usual_distance(problem)}
        spec = change(spec, options | ({"k": None} if method.by_density else {}))
        entry: ClusterProblem = super().entry(problem, spec, named=named)
        return entry

    def validation(self, problem: ClusterProblem) -> tuple[str, float]:
        return f"{problem.distance.title()} distance", 0.0

    def scored(self, row: Row, result: ClustersResult, metric: str) -> Row:
        solution = result.solution
        stabilities = [each.stability for each in solution.clusters if each.stability is not None]
        # Leaving out the hard rows as noise must not earn a better rank.
        noise = solution.noise / result.rows.train
        mean = solution.silhouette and solution.silhouette * (1 - noise)
        metrics = {
            metric: mean,
            "baseline": solution.baseline,
            **({"agreement": solution.agreement} if result.label else {}),
            "stability": min(stabilities, default=None),
        }
        note = solution.doubt or (noise and f"{percent(noise)} noise")
        remark = count(result.k, "cluster") + (f", {note}" if note else "")
        doubted = solution.doubt is not None
        return replace(row, mean=mean, metrics=metrics, remark=remark, doubted=doubted)
