"""A comparison's runs, ranked on their folds. Test scores are never read."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import msgspec

from foldwise.analyses.comparison.comparer import comparer_of
from foldwise.analyses.comparison.racing import round_scores
from foldwise.analyses.comparison.row import Row as Row
from foldwise.engine.scoring.significance import corrected_p
from foldwise.errors import StoreError
from foldwise.runs.store.comparisons import Comparison, Plan
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import UNFINISHED, State, Status

LEVEL = 0.05
"""A model counts as worse than the best only if its p-value is below this."""


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    id: str
    plan: Plan
    rows: tuple[Row, ...]
    """Best first, then those with no score in the order of fitting, and then the eliminated."""

    @property
    def best(self) -> Row | None:
        return self.rows[0] if self.rows and self.rows[0].mean is not None else None

    @property
    def finished(self) -> int:
        """How many models have a score, have failed or were eliminated."""
        return sum(row.status not in UNFINISHED for row in self.rows)

    @property
    def status(self) -> Status:
        """Done once every model has a score or has failed; failed if none has a score."""
        statuses = {row.status for row in self.rows}
        for status in UNFINISHED:
            if status in statuses:
                return Status.RUNNING if status.active and self.best else status
        return Status.DONE if self.best else Status.FAILED

    def to_dict(self) -> dict[str, Any]:
        """Return what `foldwise compare --json` prints."""
        plan = self.plan
        parts = {
            "comparison": self.id,
            "status": self.status,
            "table": plan.table_name,
            "analysis": plan.analysis,
            "target": plan.target[0] if len(plan.target) == 1 else plan.target or None,
            "validation": plan.validation,
            "metric": plan.metric,
            "rounds": plan.rounds,
            "leaderboard": self.rows,
            "passed_over": plan.passed_over,
        }
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(parts))
        return plain


class Standings:
    """Reads a comparison's leaderboard. A run's result is read again only if its state changes."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self._known: dict[str, tuple[State, Row]] = {}

    def read(self) -> Leaderboard:
        plan = self.comparison.plan
        loss = partial(comparer_of(plan.analysis).analysis.loss, plan.metric)
        for model, run in (runs := self.comparison.runs()).items():
            state = run.state()
            if model not in self._known or self._known[model][0] != state:
                self._known[model] = (state, _row(model, run, state, plan))
        rows = [self._known[model][1] for model in runs]
        rows += [Row(model=m, status=Status.FAILED, error=why) for m, why in plan.refused.items()]
        rows.sort(key=partial(_place, loss))
        tested = (_against(row, rows[0], plan.scored_to_fitted) for row in rows)
        return Leaderboard(id=self.comparison.id, plan=plan, rows=tuple(tested))


def _place(loss: Callable[[float], float], row: Row) -> tuple[float, ...]:
    if row.status is Status.ELIMINATED:
        known = [value for value in row.rounds if value is not None]
        return 2, -len(known), loss(sum(known))
    return row.mean is None, row.doubted, loss(row.mean or 0.0)


def _row(model: str, run: StoredRun, state: State, plan: Plan) -> Row:
    seconds = state.seconds or None
    row = Row(model=model, run=run.id, status=state.status, seconds=seconds, error=state.cause)
    if plan.rounds:
        with suppress(StoreError):
            row = replace(row, rounds=tuple(round_scores(run)))
    if state.status.active:
        return replace(row, folds=state.best.scores if state.best else ())
    if not run.has_result:
        return row
    try:
        result = run.result()
    except StoreError as error:
        return replace(row, status=Status.FAILED, error=str(error))
    return comparer_of(plan.analysis).scored(row, result, plan.metric)


def _against(row: Row, best: Row, scored_to_fitted: float) -> Row:
    if row is best or row.mean is None or not scored_to_fitted:
        return row
    pairs = zip(row.folds, best.folds, strict=True)
    differences = [own - other for own, other in pairs if own is not None and other is not None]
    p_value = corrected_p(differences, scored_to_fitted)
    return replace(row, p_value=p_value, tied=None if p_value is None else p_value >= LEVEL)
