"""A running job's progress, kept in its folder for whoever is watching."""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, TypeAlias

from foldwise.engine.units import Candidate, Outcome, Unit
from foldwise.errors import StoreError
from foldwise.runs.store.files import write_json
from foldwise.runs.store.liveness import (
    STATE,
    ended,
    heartbeat,
    interrupted,
    record_cause,
    this_host,
)
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import CandidateScore, Preview, RunningFit, State, Status

if TYPE_CHECKING:
    from foldwise.engine.predictions import Array, Predictions

OnState: TypeAlias = Callable[[State], None]

_EVERY = 0.2
_PREVIEW_EVERY = 3.0
"""A new preview redraws a plot, which a slow connection can carry only so often."""
_SHOWN = 20
_MOST_SAMPLED = 4_000_000
"""The predictions kept for previews, over all candidates: 8 bytes each."""


@dataclass
class _Tally:
    candidate: Candidate
    latest: deque[tuple[int, float | None]] = field(default_factory=lambda: deque(maxlen=_SHOWN))
    total: float = 0.0
    arrived: int = 0
    scored: int = 0
    nested: bool = False
    error: str | None = None
    samples: list[Array] = field(default_factory=list)

    def add(self, fold: tuple[int, ...], outcome: Outcome) -> None:
        self.nested = self.nested or len(fold) > 1
        self.latest.append((self.arrived if self.nested else fold[0], outcome.score))
        self.arrived += 1
        self.error = self.error or outcome.error
        if outcome.score is not None:
            self.total += outcome.score
            self.scored += 1

    @property
    def mean(self) -> float | None:
        return self.total / self.scored if self.scored and not self.error else None

    def standing(self) -> CandidateScore:
        folds, scores = zip(*sorted(self.latest, key=itemgetter(0)), strict=True)
        return CandidateScore(
            candidate=self.candidate, scores=scores, folds=folds, mean=self.mean, error=self.error
        )


class Tracker:
    """Counts outcomes, and writes the state a few times a second at most."""

    def __init__(self, run: StoredRun, on_state: OnState | None, since: float | None = None):
        self._run = run
        self._on_state = on_state
        self._budget = run.spec.budget
        self._earlier_seconds = run.state().seconds
        self._began = self._first_fit = self._last_outcome = time.monotonic()
        self._since = since or self._began
        self._due = 0.0
        self._has_ended = False
        self.awaits_model = False
        self._tallies: dict[str, _Tally] = {}
        self._done = self._total = self._sampled = 0
        self._work = self._work_spared = 0.0
        self._has_classes, self._preview_due = False, 0.0
        self._preview: tuple[object, Preview | None] = (None, None)

    def expect(self, fits: int) -> None:
        self._total = fits

    def plan(self, units: Iterable[Unit]) -> None:
        """Note the units that are about to run, since lighter ones leave less work than fits."""
        self._work_spared = sum((1 - unit.effort) * len(unit.candidates) for unit in units)

    def count(self, unit: Unit, outcomes: Iterable[Outcome], *, recalled: bool) -> None:
        for outcome in outcomes:
            self._done += 1
            self._work += 0 if recalled else unit.effort
            self._work_spared -= 1 - unit.effort
            candidate = outcome.candidate
            if unit.fold:
                tally = self._tallies.pop(candidate.key, None) or _Tally(candidate)
                tally.add(unit.fold, outcome)
                self._tallies[candidate.key] = tally
                if outcome.predictions is not None:
                    self._sample(tally, outcome.predictions)
        self._last_outcome = time.monotonic()
        if not self._work:
            self._first_fit = self._last_outcome

    @property
    def seconds(self) -> float:
        return self._earlier_seconds + time.monotonic() - self._began

    @property
    def spent(self) -> float:
        """The seconds since this attempt was requested, not counting time in the queue."""
        return time.monotonic() - self._since

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def publish(self, fitting: Iterable[RunningFit] = ()) -> None:
        self._due = time.monotonic() + _EVERY
        heartbeat(self._run.folder)
        state = self._state()
        self._write(replace(state, fitting=tuple(fitting), preview=self._preview_of(state.best)))

    def end(self, status: Status, cause: str | None = None, score: float | None = None) -> None:
        """Record how the job ended, unless that is already recorded."""
        if self._has_ended:
            return
        if status is Status.DONE:
            self._total = self._done
        state = replace(self._state(), score=score)
        try:
            if status is Status.INTERRUPTED:
                self._write(interrupted(self._run.folder, state, str(cause)))
            else:
                self._write(ended(state, status, cause))
        except StoreError as error:
            record_cause(self._run.folder, cause or str(error))
            raise

    def _sample(self, tally: _Tally, rows: Predictions) -> None:
        from foldwise.runs.jobs.preview import sample_of

        # The positive class is known only where this process has the problem.
        if (problem := self._run.cache.get("problem")) and self._sampled < _MOST_SAMPLED:
            tally.samples.append(sample_of(rows, getattr(problem, "positive", None)))
            self._sampled += len(tally.samples[-1])
            self._has_classes = rows.probability is not None

    def _preview_of(self, best: CandidateScore | None) -> Preview | None:
        if best is None or not (samples := self._tallies[best.candidate.key].samples):
            return None
        from foldwise.runs.jobs.preview import preview_of

        drawn, now = (best.candidate.key, len(samples)), time.monotonic()
        if drawn != self._preview[0] and now >= self._preview_due:
            self._preview_due = now + _PREVIEW_EVERY
            self._preview = drawn, preview_of(samples, classes=self._has_classes)
        return self._preview[1]

    def _write(self, state: State) -> None:
        write_json(self._run.folder / STATE, state)
        self._has_ended = not state.status.active
        if self._on_state:
            self._on_state(state)

    def _state(self) -> State:
        tallies = list(self._tallies.values())
        loss = partial(self._run.analysis.loss, self._run.header.metric)
        best = min(
            (tally for tally in tallies if tally.mean is not None),
            key=lambda tally: (-tally.scored, loss(tally.mean or 0.0)),
            default=None,
        )
        return State(
            status=Status.RUNNING,
            done=self._done,
            total=max(self._total, self._done),
            seconds=round(self.seconds, 3),
            seconds_left=self._seconds_left(),
            recent=tuple(tally.standing() for tally in tallies[-_SHOWN:]),
            best=best.standing() if best else None,
            awaits_model=self.awaits_model,
            host=this_host(),
            pid=os.getpid(),
        )

    def _seconds_left(self) -> float | None:
        if budget := self._budget:
            return max(0.0, budget - self.spent)
        if not self._tallies or not self._work:
            return None
        pace = (self._last_outcome - self._first_fit) / self._work
        work_left = self._total - self._done - self._work_spared
        left = pace * work_left - (time.monotonic() - self._last_outcome)
        return round(left, 1) if left > 0 else None
