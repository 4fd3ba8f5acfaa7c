"""Association rules as an analysis."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from foldwise.analyses.base import Analysis, Findings, outcomes_of
from foldwise.analyses.rules.options import BASKET, CONFIDENCE, ITEM, MAX_ITEMS, SUPPORT
from foldwise.analyses.rules.result import Rule, RulesResult
from foldwise.engine.notices import NO_STRUCTURE
from foldwise.engine.units import Candidate, Outcome, Runner, Unit
from foldwise.text.numbers import count
from foldwise.text.safe import shorten

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.analyses.rules.problem import RulesProblem
    from foldwise.codegen.source import Source
    from foldwise.datasets import read
    from foldwise.datasets.reading import ReadOptions
    from foldwise.datasets.table import Table
    from foldwise.engine.spec import Spec
    from foldwise.exports.data_files import DataFile
    from foldwise.exports.script import Section
    from foldwise.runs.results.predicting import BatchPrediction
    from foldwise.runs.store.run import StoredRun

_COMMONEST = 30


class Rules(Analysis["RulesProblem", RulesResult]):
    title = "find association rules"
    help = "Find the items that go together in baskets."
    examples = (
        "foldwise rules groceries.csv",
        "foldwise rules sales.csv --basket order --item product --support 0.01",
    )
    own_options = (BASKET, ITEM, SUPPORT, CONFIDENCE, MAX_ITEMS)
    form = "foldwise.analyses.items.form:GuessingForm"
    result_type = RulesResult
    tabs = ("Overview", "Rules", "Items")
    tables = ("rules",)
    preloads = ("scipy.sparse", "scipy.special")

    def applies(self, option: str, spec: Spec, problem: RulesProblem | None) -> bool:
        has_one_column = problem is not None and len(problem.table.columns) == 1
        return not (has_one_column and option in ("basket", "item"))

    @property
    def problem_type(self) -> type[RulesProblem]:
        from foldwise.analyses.rules.problem import RulesProblem

        return RulesProblem

    def setup(self, table: Table, spec: Spec, test_table: Table | None = None) -> RulesProblem:
        from foldwise.analyses.rules.problem import build_problem

        return build_problem(table, spec)

    def check_cost(self, problem: RulesProblem) -> None:
        from foldwise.analyses.rules.limits import check_limits

        check_limits(problem.baskets[0], *problem.limits)

    def perform(self, problem: RulesProblem, unit: Unit, candidate: Candidate) -> Outcome:
        from foldwise.analyses.rules.mining import association_rules

        matrix, names, _ = problem.baskets
        found = association_rules(matrix, names, *problem.limits, problem.spec.seed)
        return Outcome(candidate=candidate, value=found)

    def run(self, problem: RulesProblem, runner: Runner) -> Findings[RulesResult]:
        runner.expect(1)
        matrix, names, _ = problem.baskets
        [outcome] = outcomes_of(runner, [Unit((), (Candidate(self.name),))])
        (rules, tried), counts = outcome.value, matrix.sum(axis=0)
        support, confidence, max_items = problem.limits
        commonest = (-counts).argsort(kind="stable")[:_COMMONEST]
        result = RulesResult(
            **self.shared_fields(problem),
            layout=problem.layout,
            baskets=int(matrix.shape[0]),
            items=len(names),
            min_support=support,
            min_confidence=confidence,
            max_items=max_items,
            tried=tried,
            commonest_items={names[item]: int(counts[item]) for item in commonest},
            rules=tuple(Rule(**rule) for rule in rules),
        )
        if not result.holding:
            result = replace(result, alerts=(*result.alerts, NO_STRUCTURE.alert(result.verdict)))
        return Findings(result)

    def headline(self, result: RulesResult, width: int = 200) -> str:
        sizes = f"{count(result.baskets, 'basket')}, {count(result.items, 'item')}"
        return shorten(f"{count(len(result.rules), 'rule')} · {sizes}", width)

    def refit_reason(self, run: StoredRun) -> None:
        """The rules are the model, and no library has to read them back."""

    def predict(self, run: StoredRun, source: read.Source, reading: ReadOptions) -> BatchPrediction:
        from foldwise.analyses.rules.predicting import Suggestions

        return Suggestions(run, source, reading)

    def exported_rows(self, run: StoredRun, kind: str) -> Iterable[pd.DataFrame]:
        from foldwise.analyses.rules.listing import rules_frame

        return [rules_frame(run.result().rules)]

    def script(self, run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
        from foldwise.analyses.rules.script import sections

        return sections(run, source, files)
