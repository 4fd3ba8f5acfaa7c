"""The analysis `components`. Imports nothing heavy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from foldwise.analyses.base import Analysis, Findings
from foldwise.analyses.components.options import COMPONENTS, LABEL
from foldwise.analyses.components.result import ComponentsResult
from foldwise.engine.units import Candidate, Outcome, Runner, Unit

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.analyses.components.problem import ComponentsProblem
    from foldwise.codegen.source import Source
    from foldwise.datasets.table import Table
    from foldwise.engine.spec import Spec
    from foldwise.exports.data_files import DataFile
    from foldwise.exports.script import Section
    from foldwise.runs.store.run import StoredRun


class Components(Analysis["ComponentsProblem", ComponentsResult]):
    title = "find components"
    help = "Summarise the columns as principal components, and say how many are real."
    examples = ("foldwise components wine", "foldwise components digits --label digit")
    own_options = (LABEL, COMPONENTS)
    shared_options = (
        *Analysis.shared_options,
        *("drop_duplicates", "impute", "encode", "scale", "transform"),
    )
    form = "foldwise.analyses.components.form:ComponentsForm"
    result_type = ComponentsResult
    metric = "variance"
    target_as = "label"
    exports_model = True
    tabs = ("Overview", "Scree", "Loadings", "Map")
    preloads = ("foldwise.analyses.components.running", "sklearn.compose", "sklearn.impute")

    @property
    def problem_type(self) -> type[ComponentsProblem]:
        from foldwise.analyses.components.problem import ComponentsProblem

        return ComponentsProblem

    def default_model(self, spec: Spec) -> str:
        return "pca"

    def setup(self, table: Table, spec: Spec, test_table: Table | None = None) -> ComponentsProblem:
        from foldwise.analyses.components.problem import components_problem

        return components_problem(super().setup(table, spec))

    def perform(self, problem: ComponentsProblem, unit: Unit, candidate: Candidate) -> Outcome:
        from foldwise.analyses.components.running import check, fit

        return Outcome(candidate=candidate, value=check(problem) if unit.fold else fit(problem))

    def run(self, problem: ComponentsProblem, runner: Runner) -> Findings[ComponentsResult]:
        from foldwise.analyses.components.running import run

        return run(problem, runner, self.shared_fields(problem))

    def refit(self, run: StoredRun) -> Any:
        from foldwise.analyses.components.running import fit

        return fit(run.problem()).pipeline

    def json_keys(self, run: StoredRun) -> dict[str, Any]:
        keys = super().json_keys(run)
        for name in ("terms", "checks", "colours", "colour"):
            del keys[name]
        if not run.has_result:
            return keys | {"real": None, "baseline": None}
        result: ComponentsResult = run.result()
        return keys | {
            "loadings": [dict(zip(result.terms, own, strict=True)) for own in result.loadings],
            "real": len(result.real),
            "baseline": {
                "explained_variance_ratio": [check.shuffled for check in result.checks],
                "needed": [check.needed for check in result.checks],
            },
        }

    def model_words(self, run: StoredRun) -> str:
        return run.header.model + (f", {len(run.result().real)} real" if run.has_result else "")

    def apply(self, run: StoredRun, rows: pd.DataFrame) -> pd.DataFrame:
        import numpy as np
        import pandas as pd

        from foldwise.analyses.matrix import chunks

        names = [f"component_{at + 1}" for at in range(run.result().kept)]
        parts = map(run.model().transform, chunks(run.problem(), rows))
        return pd.DataFrame(np.vstack([np.empty((0, len(names))), *parts]), columns=names)

    def script(self, run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
        from foldwise.analyses.components.script import sections

        return sections(run, source, files)
