"""Forecasting as an analysis."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from foldwise.analyses.base import Analysis, Findings
from foldwise.analyses.forecast.options import METHODS, OWN_OPTIONS
from foldwise.analyses.forecast.result import ForecastResult, SealedScores
from foldwise.datasets.reading import Kind
from foldwise.errors import InputError
from foldwise.text.numbers import count
from foldwise.text.safe import shorten

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd

    from foldwise.analyses.forecast.problem import ForecastProblem
    from foldwise.codegen.source import Source
    from foldwise.datasets import read
    from foldwise.datasets.reading import ReadOptions
    from foldwise.datasets.table import Table
    from foldwise.engine.spec import Spec
    from foldwise.engine.units import Candidate, Outcome, Runner, Unit
    from foldwise.exports.data_files import DataFile, DataUse
    from foldwise.exports.report.sections import ReportFacts
    from foldwise.exports.script import Section
    from foldwise.runs.results.predicting import BatchPrediction
    from foldwise.runs.store.header import Header
    from foldwise.runs.store.run import StoredRun
    from foldwise.views.blocks import Block
    from foldwise.views.result_view import RunContext


class Forecast(Analysis["ForecastProblem", ForecastResult]):
    title = "forecast"
    help = "Forecast the next values of a series, beside the forecast that costs nothing."
    examples = (
        "foldwise forecast demand --target cups --horizon 14",
        "foldwise forecast sales.csv --target units --series shop --frequency weekly",
    )
    own_options = OWN_OPTIONS
    models = METHODS
    form = "foldwise.analyses.forecast.form:ForecastForm"
    result_type = ForecastResult
    metric = "mae"
    tables = ("forecast",)
    lower_is_better = has_test_set = True
    tabs = ("Overview", "Forecast", "Trust", "Series")

    @property
    def problem_type(self) -> type[Any]:
        from foldwise.analyses.forecast.problem import ForecastProblem

        return ForecastProblem

    def is_likely(self, table: Table) -> bool:
        kinds = sorted(column.kind for column in table.columns.values())
        return kinds == [Kind.DATE, Kind.NUMERIC]

    def setup(self, table: Table, spec: Spec, test_table: Table | None = None) -> ForecastProblem:
        from foldwise.analyses.forecast.setup import build_forecast_problem
        from foldwise.quiet import ignoring_warnings

        with ignoring_warnings():
            return build_forecast_problem(table, spec)

    def seconds(self, problem: ForecastProblem) -> float:
        from foldwise.analyses.forecast.plan import seconds_for

        each = (
            seconds_for(name, problem.count, problem.layout.horizon) for name in problem.members
        )
        return sum(each) * len(problem.all_origins)

    def check_test_set(self, problem: ForecastProblem) -> None:
        if not problem.rows.test:
            message = "The series is too short to seal a last stretch, so there is none to open."
            raise InputError(f"{message} Use a shorter --horizon.", "horizon")

    def begin(self, folder: Path, header: Header, problem: ForecastProblem) -> Header:
        from foldwise.analyses.looks import write_sealed

        write_sealed(folder, problem)
        return replace(super().begin(folder, header, problem), split=problem.split_key)

    def run(self, problem: ForecastProblem, runner: Runner) -> Findings[ForecastResult]:
        from foldwise.analyses.forecast.fitting import fit_members
        from foldwise.analyses.forecast.scoring import findings_of

        return findings_of(problem, *fit_members(problem, runner), self.shared_fields(problem))

    def perform(self, problem: ForecastProblem, unit: Unit, candidate: Candidate) -> Outcome:
        from foldwise.analyses.forecast.fitting import perform

        return perform(problem, unit, candidate)

    def import_ahead(self, problem: ForecastProblem, candidate: Candidate) -> None:
        from foldwise.analyses.forecast.fitting import forecaster_call
        from foldwise.codegen.call import build

        build(forecaster_call(problem, candidate.model))

    def save(
        self, run: StoredRun, problem: ForecastProblem, findings: Findings[ForecastResult]
    ) -> ForecastResult:
        result = super().save(run, problem, findings)
        return self.open_test(run) if run.header.open_test else result

    def score(self, result: ForecastResult) -> float | None:
        return result.cv.metrics[self.metric]

    def open_test(self, run: StoredRun) -> ForecastResult:
        from foldwise.analyses.forecast.scoring import open_test

        return open_test(run)

    def as_if_opened(self, result: ForecastResult) -> ForecastResult:
        test = SealedScores(metrics={}, baseline=result.baseline, coverage=None, looks=1)
        return replace(result, test=test)

    def headline(self, result: ForecastResult, width: int = 200) -> str:
        facts = [f"{count(result.horizon, result.period)} ahead"]
        facts += [f"{count(len(result.by_series))} series"] if result.series else []
        facts += [count(len(result.by_origin), "origin")]
        facts += [f"test set {'open' if result.test else 'sealed'}"] if result.rows.test else []
        rest = "".join(f" · {fact}" for fact in facts)
        return shorten(f"{result.model} → {result.target}", max(width - len(rest), 12)) + rest

    def model_words(self, run: StoredRun) -> str:
        tried = run.result().models if run.has_result else ()
        used = [own.model for own in tried if own.weight and own.model != run.header.model]
        return ", ".join(filter(None, (run.header.model, " + ".join(used))))

    def printed(self, run: RunContext[ForecastResult]) -> tuple[Block, ...]:
        from foldwise.analyses.forecast.views.overview import printed

        return printed(run)

    @property
    def can_predict(self) -> bool:
        return False

    def predict(self, run: StoredRun, source: read.Source, reading: ReadOptions) -> BatchPrediction:
        raise InputError(
            f"Run {run.id} is a forecast, which `foldwise export {run.id} --as forecast` writes. "
            "To forecast from newer rows, run it again on them."
        )

    def exported_rows(self, run: StoredRun, kind: str) -> list[pd.DataFrame]:
        from foldwise.analyses.forecast.stored import forecast_rows

        return [forecast_rows(run) if kind == "forecast" else self.held_out_rows(run)]

    def held_out_rows(self, run: StoredRun) -> pd.DataFrame:
        from foldwise.analyses.forecast.stored import past_rows

        return past_rows(run)

    def script(self, run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
        from foldwise.analyses.forecast.script import sections

        return sections(run, source, files)

    def data_used(self, run: StoredRun) -> DataUse:
        from foldwise.analyses.forecast.script import data_used

        return data_used(run)

    def report_facts(self, run: StoredRun) -> ReportFacts:
        facts, result = super().report_facts(run), run.result()
        design = {
            "model": self.model_words(run),
            "time": ", ".join(result.time),
            "frequency": result.frequency,
            "seasons": ", ".join(map(str, result.seasons)) or "none",
            "rows of one period": result.aggregate,
            "missing periods": result.fill,
        }
        return replace(facts, design=list(design.items()))
