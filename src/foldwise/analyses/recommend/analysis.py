"""Recommendations as an analysis."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from foldwise.analyses.base import Analysis, Findings
from foldwise.analyses.recommend.options import ITEM, LIKED, MODELS, RATING, TIME, USER
from foldwise.analyses.recommend.result import RecommendResult
from foldwise.text.numbers import count
from foldwise.text.safe import shorten

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.analyses.recommend.problem import RecommendProblem
    from foldwise.codegen.source import Source
    from foldwise.datasets import read
    from foldwise.datasets.reading import ReadOptions
    from foldwise.datasets.table import Table
    from foldwise.engine.spec import Spec
    from foldwise.engine.units import Candidate, Outcome, Runner, Unit
    from foldwise.exports.data_files import DataFile
    from foldwise.exports.script import Section
    from foldwise.runs.results.predicting import BatchPrediction
    from foldwise.runs.store.run import StoredRun


class Recommend(Analysis["RecommendProblem", RecommendResult]):
    title = "recommend items"
    help = "Find the items that each user is likely to want."
    examples = ("foldwise recommend views.csv --user viewer --item film --rating stars --time day",)
    shared_options = ("drop", "where", "seed")
    own_options = (USER, ITEM, RATING, LIKED, TIME)
    models = MODELS
    form = "foldwise.analyses.items.form:GuessingForm"
    result_type = RecommendResult
    metric = "ndcg"
    tabs = ("Overview", "Users", "Items")
    tables = ("recommendations", "similar-items")
    preloads = ("scipy.sparse",)

    def applies(self, option: str, spec: Spec, problem: RecommendProblem | None) -> bool:
        return option != "liked" or bool(RATING.of(problem.spec if problem else spec))

    @property
    def problem_type(self) -> type[RecommendProblem]:
        from foldwise.analyses.recommend.problem import RecommendProblem

        return RecommendProblem

    def setup(self, table: Table, spec: Spec, test_table: Table | None = None) -> RecommendProblem:
        from foldwise.analyses.recommend.problem import build_problem

        MODELS[spec.model or self.default_model(spec)].values(spec.params)
        return build_problem(table, spec)

    def perform(self, problem: RecommendProblem, unit: Unit, candidate: Candidate) -> Outcome:
        from foldwise.analyses.recommend.training import perform

        return perform(problem, unit, candidate)

    def run(self, problem: RecommendProblem, runner: Runner) -> Findings[RecommendResult]:
        from foldwise.analyses.recommend.training import train

        return train(problem, self.model_of(problem), self.shared_fields(problem), runner)

    def score(self, result: RecommendResult) -> float | None:
        return result.metrics[self.metric]

    def metric_label(self, metric: str) -> str:
        return "NDCG"

    def headline(self, result: RecommendResult, width: int = 200) -> str:
        sizes = f"{count(result.users, 'user')}, {count(result.items, 'item')}"
        return shorten(f"{result.model} · {sizes}, {count(result.pairs, 'pair')}", width)

    def predict(self, run: StoredRun, source: read.Source, reading: ReadOptions) -> BatchPrediction:
        from foldwise.analyses.recommend.lists import Recommendations

        run.result()  # raises the cause, if there is none
        return Recommendations(run, source, reading)

    def exported_rows(self, run: StoredRun, kind: str) -> Iterable[pd.DataFrame]:
        from foldwise.analyses.recommend.lists import all_lists

        return all_lists(run.model(), of_items=kind == "similar-items")

    def script(self, run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
        from foldwise.analyses.recommend.script import sections

        return sections(run, source, files)
