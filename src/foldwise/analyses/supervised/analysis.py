"""Supervised learning as an analysis. The engine fits and scores; this folder does the rest."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from foldwise.analyses.base import Analysis, Findings
from foldwise.analyses.supervised.views import Group
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.options import OPTIONS
from foldwise.engine.spec import Spec
from foldwise.errors import FoldwiseError

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd

    from foldwise.codegen.source import Source
    from foldwise.datasets import read
    from foldwise.datasets.reading import ReadOptions
    from foldwise.datasets.table import Table
    from foldwise.engine.explanations import Arguments, Explanation
    from foldwise.engine.problem.problem import Problem
    from foldwise.engine.result import Result
    from foldwise.engine.units import Candidate, Outcome, Runner
    from foldwise.exports.data_files import DataFile, DataUse
    from foldwise.exports.report.sections import ReportFacts
    from foldwise.exports.script import Section
    from foldwise.runs.results.predicting import BatchPrediction
    from foldwise.runs.store.header import Header
    from foldwise.runs.store.run import StoredRun
    from foldwise.runs.store.state import Provisional
    from foldwise.views.blocks import Block
    from foldwise.views.result_view import RunContext

_INSTANT_SECONDS = 1.0
_USUALLY_EXPLAINED = ("confusion", "curves", "learned", "residuals")
_LEARNED = "learned"
_LEARNED_KEYS = ("coefficients", "intercept", "reference_levels", "importances", "tree")


class Supervised(Analysis["Problem", "Result"]):
    title = "predict a column"
    help = "Train a model, and score it on folds beside a baseline."
    examples = (
        "foldwise train churn --target churned",
        "foldwise train data.csv --target y --model ridge --grid alpha=0.1,1,10",
    )
    command = "train"
    options = OPTIONS
    models = MODELS
    form = "foldwise.analyses.supervised.form:SupervisedForm"
    needs_target = can_compare = has_test_set = has_what_if = exports_model = True
    comparer = "foldwise.analyses.supervised.comparer:SupervisedComparer"
    tabs = tuple(Group)
    derived_files = ("test-predictions.parquet", "retrained", "refits")
    preloads = (
        "foldwise.analyses.comparison.job",
        "foldwise.analyses.supervised.provisional",
        "foldwise.analyses.supervised.saving",
        "foldwise.engine.setup.lineup",
        "foldwise.analyses.supervised.decisions",
        "foldwise.engine.training.fit_unit",
        "foldwise.engine.training.train",
        "foldwise.engine.auto.train",
        *("sklearn.model_selection", "sklearn.compose", "sklearn.impute", "sklearn.linear_model"),
    )

    @cached_property
    def result_type(self) -> type[Result]:  # type: ignore[override]
        from foldwise.engine.result import Result  # The first frame does without it.

        return Result

    def setup(self, table: Table, spec: Spec, test_table: Table | None = None) -> Problem:
        from foldwise.engine.setup.build_problem import build_problem

        return build_problem(table, spec, test_table)

    def model_of(self, problem: Problem) -> str:
        return problem.model

    def metric_of(self, problem: Problem) -> str:
        return problem.metric

    def seconds(self, problem: Problem) -> float:
        from foldwise.engine.trainers import estimate

        return estimate(problem).seconds

    def is_instant(self, problem: Problem) -> bool:
        # With other models, or the user's own parameters, a fit can far outlast its estimate.
        model, spec = MODELS.get(problem.model), problem.spec
        is_plain = model is not None and model.linear and not (spec.params or spec.grid)
        return is_plain and self.seconds(problem) < _INSTANT_SECONDS

    def check_cost(self, problem: Problem) -> None:
        from foldwise.engine.trainers import check_cost

        check_cost(problem)

    def begin(self, folder: Path, header: Header, problem: Problem) -> Header:
        from foldwise.analyses.supervised.decisions import begin

        return begin(folder, header, problem)

    def restore(self, run: StoredRun) -> Problem:
        from foldwise.analyses.supervised.decisions import restore_problem

        return restore_problem(run)

    def run(self, problem: Problem, runner: Runner) -> Findings[Result]:
        from foldwise.analyses.supervised.saving import findings_of

        return findings_of(problem, runner)

    def performer(self, problem: Problem) -> Callable[..., tuple[Outcome, ...]]:
        from foldwise.engine.training.fit_unit import UnitFitter

        return UnitFitter(problem).perform

    def provisional_fit(self, problem: Problem) -> Callable[[], Provisional | None] | None:
        from foldwise.engine.training.sampled_fold import sampled_fold

        if (sample := sampled_fold(problem)) is None:
            return None
        from foldwise.analyses.supervised.provisional import fit_sample

        return partial(fit_sample, sample)

    def import_ahead(self, problem: Problem, candidate: Candidate) -> None:
        from foldwise.codegen.call import build
        from foldwise.engine.preprocessing.pipeline import pipeline_call

        build(pipeline_call(problem, candidate))

    def save(self, run: StoredRun, problem: Problem, findings: Findings[Result]) -> Result:
        from foldwise.analyses.supervised.saving import record

        return record(run, problem, findings)

    def score(self, result: Result) -> float | None:
        return result.cv.metrics[result.metric]

    def read_result(self, run: StoredRun) -> Result:
        from foldwise.analyses.supervised.stored import format_1_split

        result, header = super().read_result(run), run.header
        return replace(result, split=format_1_split(header)) if header.is_migrated else result

    def json_keys(self, run: StoredRun) -> dict[str, Any]:
        header, keys = run.header, super().json_keys(run) | dict.fromkeys(_LEARNED_KEYS)
        keys |= {"task": header.task, "search": keys["search"] or []}
        keys["target"] = header.target[0] if len(header.target) == 1 else header.target
        if test := keys["test"]:
            beside = {name: value for name, value in vars(test).items() if name != "scores"}
            keys["test"] = vars(test.scores) | beside
        return keys | (self._learned(run) if keys["cv"] else {})

    def _learned(self, run: StoredRun) -> dict[str, Any]:
        """Return the model's coefficients, importances and tree, computed on first use."""
        from foldwise.runs.store.state import Status

        found = run.explanation(_LEARNED)
        if found is None and run.state().status is Status.DONE:
            from foldwise.analyses.supervised.saving import explain

            with suppress(FoldwiseError):  # the scores stand even if the stored table is damaged
                found = explain(run, _LEARNED, {}, unpickle=False)
        return vars(found) if found else {}

    def can_shuffle(self, run: RunContext[Result]) -> bool:
        from foldwise.views.split import is_guessed

        return run.spec.shuffle or is_guessed(run.result.split, run.spec)

    def headline(self, result: Result, width: int = 200) -> str:
        from foldwise.analyses.supervised.views.overview import headline

        return headline(result, width)

    def model_words(self, run: StoredRun) -> str:
        from foldwise.views.summary import spell_params

        if not run.has_result:
            return run.header.model
        result: Result = run.result()
        members = " + ".join(dict.fromkeys(one.model for one in result.blend if one.weight))
        return ", ".join(filter(None, (result.model, members or spell_params(result.chosen))))

    def open_test(self, run: StoredRun) -> Result:
        result: Result = run.result()
        if result.test:
            return result
        from foldwise.analyses.supervised.saving import open_test

        return open_test(run)

    def as_if_opened(self, result: Result) -> Result:
        from foldwise.engine.result import HeldOutScores

        test = HeldOutScores(scores=result.cv, baseline=result.baseline, looks=1)
        return replace(result, test=test)

    def printed(self, run: RunContext[Result]) -> tuple[Block, ...]:
        # Finding these two views by name would import all the others.
        from foldwise.analyses.supervised.views.overview import overview
        from foldwise.analyses.supervised.views.search import tuning_note
        from foldwise.analyses.supervised.views.verdict import alerts
        from foldwise.views.summary import in_turn

        notes = filter(None, [tuning_note(run)])
        return in_turn(overview.draw(run), alerts.draw(run), notes, keep_lines=False)

    @cached_property
    def explanations(self) -> Mapping[str, Explanation[Any]]:
        from foldwise.engine.explanations import explanations

        return explanations()

    @cached_property
    def usual_explanations(self) -> Mapping[str, Explanation[Any]]:
        from foldwise.engine.explanations import explanations

        return explanations(*_USUALLY_EXPLAINED)

    def explain(self, run: StoredRun, name: str, args: Arguments) -> Any:
        from foldwise.analyses.supervised.saving import explain

        return explain(run, name, args)

    def predict(self, run: StoredRun, source: read.Source, reading: ReadOptions) -> BatchPrediction:
        from foldwise.analyses.supervised.predicting import TargetPrediction

        return TargetPrediction(run, source, reading)

    def held_out_rows(self, run: StoredRun) -> pd.DataFrame:
        from foldwise.analyses.supervised.held_out_rows import held_out_rows

        return held_out_rows(run)

    def load_model(self, run: StoredRun) -> Any:
        from foldwise.analyses.supervised.pipelines import pipeline_of

        return pipeline_of(run)

    def exported_model(self, run: StoredRun) -> Any:
        from foldwise.engine.prediction.predictor import floored

        return floored(run.problem(), run.model())

    def refit_reason(self, run: StoredRun) -> str | None:
        from foldwise.analyses.supervised.stored import refit_reason

        return refit_reason(run)

    def model_notes(self, run: StoredRun) -> tuple[str, ...]:
        from foldwise.analyses.supervised.predicting import model_notes

        return model_notes(run)

    def script(self, run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
        from foldwise.analyses.supervised.script.sections import sections

        return sections(run, source, files)

    def data_used(self, run: StoredRun) -> DataUse:
        from foldwise.analyses.supervised.script.sections import data_used

        return data_used(run)

    def report_facts(self, run: StoredRun) -> ReportFacts:
        from foldwise.analyses.supervised.report import report_facts

        return report_facts(run)
