"""The base class that an analysis extends to customise `compare`."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from foldwise.engine.comparison_options import ONE_MODELS_OPTIONS
from foldwise.engine.options import change
from foldwise.errors import CostlyError, InputError
from foldwise.registry import find_analysis

if TYPE_CHECKING:
    from foldwise.analyses.comparison.row import Row
    from foldwise.datasets.table import Table
    from foldwise.engine.setup.lineup import Lineup
    from foldwise.engine.spec import Round, Spec
    from foldwise.runs.jobs.training import Work
    from foldwise.runs.store.run import StoredRun


class Comparer:
    """Runs each of an analysis's models with its defaults, and ranks them by its `score`.

    The app uses all but the last four methods, so those import no scikit-learn.
    """

    help: ClassVar[str] = (
        "Each model is run with its defaults, on the same rows and features, and its score ranks "
        "it. Every row is an ordinary run."
    )
    shares_executor: ClassVar[bool] = False
    """Whether the first run's problem can perform the units of all the runs."""

    def __init__(self, name: str) -> None:
        self.analysis = find_analysis(name)

    def problem_for(
        self, names: Sequence[str], table: Table, spec: Spec, test_table: Table | None
    ) -> Any:
        """Return the problem to compare the named models on."""
        return self.analysis.setup(table, self.plain(spec, None), test_table)

    def line_up(self, problem: Any, names: Sequence[str] = (), *, agreed: bool = False) -> Lineup:
        """Return the named models, or else all that suit the problem."""
        from foldwise.engine.setup.lineup import Lineup

        entered, reasons = [], {}
        for name in names or self.analysis.models:
            spec = replace(self.plain(problem.spec, name), yes=agreed or problem.spec.yes)
            try:
                entry = self.entry(problem, spec, named=bool(names))
                self.analysis.check_cost(entry)
                entered.append(entry)
            except InputError as error:
                if names and isinstance(error, CostlyError):
                    raise
                reasons[name] = str(error)
        return Lineup.of(entered, reasons, named=bool(names))

    def plain(self, spec: Spec, model: str | None) -> Spec:
        """Return the spec for a model with its defaults."""
        own = dict.fromkeys(name for name in ONE_MODELS_OPTIONS if name in self.analysis.options)
        return change(spec, own | {"model": model})

    def entry(self, problem: Any, spec: Spec, *, named: bool) -> Any:
        """Return one model's problem, or raise an `InputError` that says why it does not suit."""
        return self.analysis.setup(problem.table, spec)

    def validation(self, problem: Any) -> tuple[str, float]:
        """Return the validation in words, and the ratio of scored to fitted rows (0 if none)."""
        return "", 0.0

    def rounds(self, problems: Sequence[Any]) -> tuple[Round, ...]:
        """Return the rounds in which to race a lineup's problems, or none if it cannot be raced."""
        return ()

    def scored(self, row: Row, result: Any, metric: str) -> Row:
        """Return a finished run's row of the leaderboard."""
        mean = self.analysis.score(result)
        return replace(row, mean=mean, metrics={metric: mean})

    def restored(self, runs: Sequence[StoredRun]) -> list[Any]:
        """Return each run's problem."""
        return [run.problem() for run in runs]

    def ready(self, problems: Sequence[Any]) -> Iterable[Any]:
        """Preload libraries, so that the first model's time is fair, and return the problems."""
        self.analysis.preload()
        return problems

    def round_work(self, rounds: Sequence[Round]) -> Work:
        """Return a function that gives a run's score in each of these rounds, as a list."""
        raise NotImplementedError

    def work(self) -> Work | None:
        """Return a function to call instead of the analysis's `run`, or None."""
        return None


@cache
def comparer_of(analysis: str) -> Comparer:
    found: type[Comparer] = pkgutil.resolve_name(find_analysis(analysis).comparer)
    return found(analysis)
