"""The analysis `clusters`. Imports nothing heavy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from foldwise.analyses.base import Analysis, Findings
from foldwise.analyses.clusters.methods import DISTANCE, LABEL, METHODS, K
from foldwise.analyses.clusters.result import BY_USER, ClustersResult
from foldwise.engine.options import change
from foldwise.engine.units import Candidate, Outcome, Runner, Unit
from foldwise.text.numbers import count

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.analyses.clusters.problem import ClusterProblem
    from foldwise.codegen.source import Source
    from foldwise.datasets.table import Table
    from foldwise.engine.spec import Spec
    from foldwise.exports.data_files import DataFile
    from foldwise.exports.script import Section
    from foldwise.runs.store.run import StoredRun

_OF_A_SOLUTION = ("noise", "silhouette", "inertia", "bic", "agreement", "doubt")
_OF_A_CLUSTER = {"sizes": "size", "stability": "stability", "names": "name"}
_SEARCHED = ("k", "silhouette", "baseline", "inertia", "bic", "agreement")


class Clusters(Analysis["ClusterProblem", ClustersResult]):
    title = "find clusters"
    help = "Find groups of similar rows, and say whether they are real."
    examples = (
        "foldwise clusters shoppers",
        "foldwise clusters iris --label species --model agglomerative --k 3",
    )
    own_options = (K, LABEL, DISTANCE)
    shared_options = (
        *Analysis.shared_options,
        *("drop_duplicates", "impute", "scale", "transform", "pca"),
    )
    models = METHODS
    form = "foldwise.analyses.clusters.form:ClustersForm"
    result_type = ClustersResult
    metric = "silhouette"
    saved_choices = ("k",)
    target_as = "label"
    exports_model = can_compare = True
    comparer = "foldwise.analyses.clusters.comparer:ClustersComparer"
    tables = ("clusters",)
    tabs = ("Overview", "Clusters", "Map", "Trust")
    preloads = ("foldwise.analyses.clusters.running", "sklearn.compose", "sklearn.impute")

    @property
    def problem_type(self) -> type[ClusterProblem]:
        from foldwise.analyses.clusters.problem import ClusterProblem

        return ClusterProblem

    def setup(self, table: Table, spec: Spec, test_table: Table | None = None) -> ClusterProblem:
        from foldwise.analyses.clusters.problem import cluster_problem

        # The default method follows from the features, so the parameters are checked after them.
        base = super().setup(table, replace(spec, params={}))
        return cluster_problem(replace(base, spec=replace(base.spec, params=spec.params)))

    def applies(self, option: str, spec: Spec, problem: ClusterProblem | None) -> bool:
        return not (option == "k" and spec.model and METHODS[spec.model].by_density)

    def model_of(self, problem: ClusterProblem) -> str:
        return problem.model

    def perform(self, problem: ClusterProblem, unit: Unit, candidate: Candidate) -> Outcome:
        from foldwise.analyses.clusters.running import perform

        return Outcome(candidate=candidate, value=perform(problem, unit.work))

    def run(self, problem: ClusterProblem, runner: Runner) -> Findings[ClustersResult]:
        from foldwise.analyses.clusters.running import run

        return run(problem, runner, self.shared_fields(problem))

    def refit(self, run: StoredRun) -> Any:
        """Only the preparation is scikit-learn's. The clusters are stored as plain arrays."""
        from foldwise.analyses.clusters.solutions import prepared

        return prepared(run.problem())[0]

    def revise(
        self, run: StoredRun, choices: Mapping[str, str], names: Mapping[str, str]
    ) -> ClustersResult:
        before: ClustersResult = run.result()
        result = before.at(choices.get("k", before.k)).named(dict(names))
        if result.k == before.k:
            return result
        run.amend(change(run.spec, {"k": result.k}))  # so that its spec repeats it
        return replace(result, chosen_by=BY_USER)

    def nameable(self, result: ClustersResult, choices: Mapping[str, str]) -> dict[str, str]:
        clusters = result.at(choices.get("k", result.k)).solution.clusters
        return {str(cluster.number): cluster.name for cluster in clusters}

    def json_keys(self, run: StoredRun) -> dict[str, Any]:
        keys = super().json_keys(run)
        for name in ("solutions", "classes", "axes", "tree", "radius", "k_distances"):
            del keys[name]
        keys |= dict.fromkeys((*_OF_A_CLUSTER, *_OF_A_SOLUTION, "baseline", "weights", "medoids"))
        if not run.has_result:
            return keys | {"search": []}
        result: ClustersResult = run.result()
        solution, clusters = result.solution, result.solution.clusters
        keys |= {name: getattr(solution, name) for name in _OF_A_SOLUTION}
        keys |= {key: [getattr(c, name) for c in clusters] for key, name in _OF_A_CLUSTER.items()}
        return keys | {
            "baseline": {"silhouette": solution.baseline, "needed": solution.needed},
            "weights": [c.weight for c in clusters if c.weight is not None] or None,
            "medoids": [c.medoid + 1 for c in clusters if c.medoid is not None] or None,
            "search": [{name: getattr(s, name) for name in _SEARCHED} for s in result.solutions],
        }

    def headline(self, result: ClustersResult, width: int = 200) -> str:
        from foldwise.text.safe import shorten

        model = ", ".join(map(str, filter(None, (result.model, result.params.get("linkage")))))
        sizes = f"{count(result.rows.train, 'row')}, {count(len(result.features), 'feature')}"
        return shorten(f"{model} · {sizes} · {result.distance.title()} distance", width)

    def model_words(self, run: StoredRun) -> str:
        found = f", {count(run.result().k, 'cluster')}" if run.has_result else ""
        return run.header.model + found

    def exported_model(self, run: StoredRun) -> Any:
        from foldwise.analyses.clusters.assigning import pipeline_of

        return pipeline_of(run)

    def apply(self, run: StoredRun, rows: pd.DataFrame) -> pd.DataFrame:
        from foldwise.analyses.clusters.assigning import assigned

        return assigned(run, rows)

    def exported_rows(self, run: StoredRun, kind: str) -> list[pd.DataFrame]:
        from foldwise.analyses.clusters.assigning import clustered_rows

        return [clustered_rows(run)]

    def script(self, run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
        from foldwise.analyses.clusters.script import sections

        return sections(run, source, files)
