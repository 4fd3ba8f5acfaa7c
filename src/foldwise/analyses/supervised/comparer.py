"""Comparing supervised models: on the same folds, beside a baseline, sharing their preparation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from foldwise.analyses.comparison.comparer import Comparer
from foldwise.engine.comparison_options import BASELINE
from foldwise.engine.spec import Round
from foldwise.engine.units import Candidate

if TYPE_CHECKING:
    from foldwise.analyses.comparison.row import Row
    from foldwise.datasets.table import Table
    from foldwise.engine.problem.problem import Problem
    from foldwise.engine.result import Result
    from foldwise.engine.setup.lineup import Lineup
    from foldwise.engine.spec import Spec
    from foldwise.runs.jobs.training import Work
    from foldwise.runs.store.run import StoredRun


class SupervisedComparer(Comparer):
    help = (
        "Each model that suits the task and the table's size is trained with its defaults, on the "
        "same rows, folds and features, the cheapest first. The mean over the folds ranks them, "
        "and each dot is one fold. The test set stays sealed.\n"
        "A model marked ≈ cannot be told from the best by Nadeau and Bengio's corrected t-test, so "
        "choose among those by speed or simplicity. The marks end at the first model that does "
        "worse. Sorting by another metric moves no mark. Every row is an ordinary run.\n"
        "A race is quicker: every model is scored on one fold, the best four on a second, and the "
        "best two on the rest. The others are marked as eliminated, and are not ranked. To train "
        "one in full, open it and resume it."
    )
    shares_executor = True

    def problem_for(
        self, names: Sequence[str], table: Table, spec: Spec, test_table: Table | None
    ) -> Problem:
        from foldwise.engine.setup.lineup import build_problem_for

        return build_problem_for(names, table, spec, test_table)

    def line_up(
        self, problem: Problem, names: Sequence[str] = (), *, agreed: bool = False
    ) -> Lineup:
        from foldwise.engine.setup.lineup import line_up

        return line_up(problem, names, agreed=agreed)

    def validation(self, problem: Problem) -> tuple[str, float]:
        scored = sum(len(fold.valid) for fold in problem.folds)
        return problem.validation.words, scored / sum(len(fold.train) for fold in problem.folds)

    def rounds(self, problems: Sequence[Problem]) -> tuple[Round, ...]:
        from foldwise.engine.training.rounds import plan_rounds

        baseline, *rivals = problems
        return plan_rounds(baseline, baseline.validation, len(rivals))

    def scored(self, row: Row, result: Result, metric: str) -> Row:
        cv = result.baseline if row.model == BASELINE else result.cv
        if row.model == BASELINE and result.baseline_rule.latest:
            row = replace(row, predicts=result.baseline_rule.name(result.task))
        row = replace(row, metrics=cv.metrics, folds=tuple(fold[metric] for fold in cv.folds))
        return replace(row, mean=cv.metrics[metric], spread=cv.spread.get(metric))

    def restored(self, runs: Sequence[StoredRun]) -> list[Problem]:
        """Restore the first run's problem and copy it, since only the model differs."""
        from foldwise.engine.setup.lineup import for_model

        first = runs[0].problem()
        return [for_model(first, run.header.model) for run in runs]

    def ready(self, problems: Sequence[Problem]) -> Iterable[Problem]:
        from foldwise.engine.setup.lineup import advised_once

        self.analysis.import_ahead(problems[0], Candidate(BASELINE))
        return advised_once(problems)

    def round_work(self, rounds: Sequence[Round]) -> Work:
        from foldwise.engine.training.train import score_rounds

        return partial(score_rounds, rounds=rounds)

    def work(self) -> Work:
        from foldwise.analyses.supervised.saving import findings_of

        return partial(findings_of, defer=True)
