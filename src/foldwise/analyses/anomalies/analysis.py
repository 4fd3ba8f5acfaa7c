"""The analysis `anomalies`. Imports nothing heavy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from foldwise.analyses.anomalies.methods import LABEL, METHODS, POSITIVE
from foldwise.analyses.anomalies.result import AnomaliesResult
from foldwise.analyses.base import Analysis, Findings
from foldwise.engine.units import Candidate, Outcome, Runner, Unit

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.analyses.anomalies.problem import AnomalyProblem
    from foldwise.codegen.source import Source
    from foldwise.datasets import read
    from foldwise.datasets.reading import ReadOptions
    from foldwise.datasets.table import Table
    from foldwise.engine.spec import Spec
    from foldwise.exports.data_files import DataFile
    from foldwise.exports.script import Section
    from foldwise.runs.results.predicting import BatchPrediction
    from foldwise.runs.store.run import StoredRun

_OF_A_LABEL = ("label", "positive", "roc_auc", "precision_at_top")


class Anomalies(Analysis["AnomalyProblem", AnomaliesResult]):
    title = "find anomalies"
    help = "Rank the rows by how odd they are, and say which columns make them so."
    examples = (
        "foldwise anomalies payments --label fraud",
        "foldwise anomalies wine --model local-outlier-factor",
    )
    own_options = (LABEL, POSITIVE)
    shared_options = (*Analysis.shared_options, "drop_duplicates", "impute", "scale", "transform")
    models = METHODS
    form = "foldwise.analyses.anomalies.form:AnomaliesForm"
    result_type = AnomaliesResult
    metric = "roc_auc"
    exports_model = True
    tabs = ("Overview", "Rows", "Scores")
    preloads = (
        *("foldwise.analyses.anomalies.running", "foldwise.engine.estimators.outliers"),
        *("sklearn.compose", "sklearn.impute", "sklearn.ensemble"),
    )
    target_as = "label"

    @property
    def problem_type(self) -> type[AnomalyProblem]:
        from foldwise.analyses.anomalies.problem import AnomalyProblem

        return AnomalyProblem

    def setup(self, table: Table, spec: Spec, test_table: Table | None = None) -> AnomalyProblem:
        from foldwise.analyses.anomalies.problem import anomaly_problem

        return anomaly_problem(super().setup(table, spec))

    def applies(self, option: str, spec: Spec, problem: AnomalyProblem | None) -> bool:
        return option != "positive" or LABEL.of(spec) is not None

    def metric_of(self, problem: AnomalyProblem) -> str:
        return self.metric if problem.positive is not None else ""

    def perform(self, problem: AnomalyProblem, unit: Unit, candidate: Candidate) -> Outcome:
        from foldwise.analyses.anomalies.running import perform

        return Outcome(candidate=candidate, value=perform(problem, unit.work))

    def run(self, problem: AnomalyProblem, runner: Runner) -> Findings[AnomaliesResult]:
        from foldwise.analyses.anomalies.running import run

        return run(problem, runner, self.shared_fields(problem))

    def refit(self, run: StoredRun) -> Any:
        from foldwise.analyses.anomalies.running import fit

        return fit(run.problem())

    def json_keys(self, run: StoredRun) -> dict[str, Any]:
        keys: dict[str, Any] = super().json_keys(run) | dict.fromkeys((*_OF_A_LABEL, "baseline"))
        for name in ("edges", "counts", "agreement", "limit"):
            del keys[name]
        if not run.has_result:
            return keys
        result: AnomaliesResult = run.result()
        keys["top"] = [
            {
                "row": odd.row + 1,
                "score": odd.score,
                "reasons": [reason.column for reason in odd.reasons],
                "why": [reason.words for reason in odd.reasons],
            }
            for odd in result.top
        ]
        keys["baseline"] = {"score": result.limit}
        if known := result.agreement:
            values = (known.label, known.positive, known.roc_auc, known.precision[known.known])
            keys |= dict(zip(_OF_A_LABEL, values, strict=True))
            keys["baseline"] |= {"roc_auc": 0.5, "precision_at_top": known.chance}
        return keys

    def headline(self, result: AnomaliesResult, width: int = 200) -> str:
        from foldwise.text.safe import shorten

        return shorten(super().headline(result).replace(self.name, result.model, 1), width)

    def model_notes(self, run: StoredRun) -> tuple[str, ...]:
        return ("The anomaly score is minus what its score_samples returns.",)

    def apply(self, run: StoredRun, rows: pd.DataFrame) -> pd.DataFrame:
        import numpy as np
        import pandas as pd

        from foldwise.analyses.matrix import chunks

        parts = map(run.model().score_samples, chunks(run.problem(), rows))
        return pd.DataFrame({"anomaly_score": -np.concatenate([np.empty(0), *parts])})

    def predict(self, run: StoredRun, source: read.Source, reading: ReadOptions) -> BatchPrediction:
        from foldwise.analyses.anomalies.predicting import AnomalyPrediction

        run.result()  # raises if the run has no result
        return AnomalyPrediction(run, source, reading)

    def script(self, run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
        from foldwise.analyses.anomalies.script import sections

        return sections(run, source, files)
