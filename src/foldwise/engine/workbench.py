"""Performs units of work in one process, preparing each fold once."""

import time
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from foldwise.engine.branches import Branches
from foldwise.engine.call import build
from foldwise.engine.fitting import Answers, ask, predictions_of
from foldwise.engine.preparation import branches_of, estimator, preparing_steps
from foldwise.engine.prepared import Prepared, prepare
from foldwise.engine.problem import Problem
from foldwise.engine.scoring import score
from foldwise.engine.units import Candidate, Outcome, Unit

CACHE_BYTES = 256 * 2**20
"""How much room prepared folds may take. The one in use is kept whatever its size."""


class Workbench:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._prepared: OrderedDict[tuple[tuple[int, ...], str], Prepared] = OrderedDict()

    def perform(
        self, unit: Unit, on_start: Callable[[Candidate], None] = lambda candidate: None
    ) -> tuple[Outcome, ...]:
        """Return an outcome for each candidate. A failure or a warning is part of its outcome."""
        outcomes = []
        for candidate in unit.candidates:
            on_start(candidate)
            started = time.perf_counter()
            with _recorded_warnings() as raised:
                try:
                    outcome = self._try(unit, candidate)
                except Exception as error:  # noqa: BLE001 - a library may fail in any way
                    outcome = Outcome(candidate=candidate, error=_cause(error))
            seconds = time.perf_counter() - started
            outcomes.append(replace(outcome, seconds=seconds, warnings=tuple(raised)))
        return tuple(outcomes)

    def _try(self, unit: Unit, candidate: Candidate) -> Outcome:
        problem = self._problem
        branches = branches_of(problem, candidate)
        fold = self._prepare(unit.fold, branches)
        model = fold.fit(build(estimator(branches, candidate)))
        pipeline = fold.pipeline(model) if unit.keep_model else None
        return self._outcome(unit, candidate, fold, ask(problem, model, fold.scored), pipeline)

    def _outcome(
        self, unit: Unit, candidate: Candidate, fold: Prepared, answers: Answers, pipeline: Any
    ) -> Outcome:
        problem = self._problem
        predictions = predictions_of(problem, fold.scored_rows, answers, (0, *unit.fold)[-1])
        found = score(problem.task, predictions, problem.positive, [problem.metric])
        return Outcome(
            candidate=candidate,
            score=found[problem.metric],
            predictions=predictions,
            pipeline=pipeline,
        )

    def _prepare(self, path: tuple[int, ...], branches: Branches) -> Prepared:
        steps = preparing_steps(branches)
        key = (path, repr(steps))
        cache = self._prepared
        if key not in cache:
            while cache and sum(fold.nbytes for fold in cache.values()) > CACHE_BYTES // 2:
                cache.popitem(last=False)
            cache[key] = prepare(self._problem, path, steps, branches.model)
        cache.move_to_end(key)
        return cache[key]


@contextmanager
def _recorded_warnings() -> Iterator[list[str]]:
    """Yield a list that gets each distinct warning, as `Category: first line`."""
    texts: list[str] = []
    with warnings.catch_warnings(record=True, action="always") as raised:
        yield texts
    lines = (f"{each.category.__name__}: {_first_line(str(each.message))}" for each in raised or ())
    texts.extend(dict.fromkeys(lines))


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "it ran out of memory"
    return _first_line(str(error)) or type(error).__name__


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0][:300]
