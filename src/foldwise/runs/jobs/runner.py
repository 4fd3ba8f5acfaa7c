"""The runner that an analysis is given: it records each unit, and obeys cancel, skip and limits."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from foldwise.engine.units import Candidate, Outcome, Stopped, Unit
from foldwise.runs.executors.executor import Ended, Executor
from foldwise.runs.jobs.tracker import Tracker
from foldwise.runs.store.files import names_in
from foldwise.runs.store.journal import Journal
from foldwise.runs.store.run import CANCEL, SKIP, StoredRun, skip_name
from foldwise.runs.store.state import RunningFit

_POLL_EVERY = 0.05
_TIMED_OUT = "it timed out"
_tickets = count()
"""Never repeated, since one executor may serve several runs."""


def _timed_out(limit: float | None) -> str:
    return f"{_TIMED_OUT} after {round(limit or 0, 2):g} s"


@dataclass(eq=False)
class _Asked:
    """A unit that the analysis asked for, and its outcomes so far by candidate."""

    unit: Unit
    outcomes: dict[str, Outcome] = field(default_factory=dict)

    @property
    def missing(self) -> tuple[Candidate, ...]:
        return tuple(one for one in self.unit.candidates if one.key not in self.outcomes)


@dataclass(eq=False)
class _Part:
    """Candidates of one unit that are fitted together. It is split if one is skipped or crashes."""

    asked: _Asked
    candidates: tuple[Candidate, ...]
    current: Candidate | None = None
    since: float = 0.0


class RecordingRunner:
    def __init__(
        self, run: StoredRun, executor: Executor, journal: Journal, tracker: Tracker
    ) -> None:
        self._run = run
        self._fit_timeout = run.spec.fit_timeout
        self._executor = executor
        self._journal = journal
        self._tracker = tracker
        self._waiting: deque[_Part] = deque()
        self._running: dict[int, _Part] = {}
        self._finished: deque[_Asked] = deque()
        self._overdue: dict[str, str] = {}
        self._skipped: set[str] = set()
        self._poll_due = 0.0
        self._width = 1
        self._early: Callable[[], Any] | None = None
        self.cancelled = False
        """Whether the analysis has been told to stop."""
        self.by_keyboard = False

    def expect(self, fits: int) -> None:
        self._tracker.expect(fits)

    def cores(self) -> int:
        return self._executor.width()

    def spent(self) -> float:
        return self._tracker.spent

    def save_early(self, findings: Callable[[], Any]) -> None:
        self._early = findings

    def run(self, units: Sequence[Unit]) -> Iterator[tuple[Unit, tuple[Outcome, ...]]]:
        self._overdue.clear()
        self._tracker.plan(units)
        try:
            for unit in units:
                self._recall(unit)
                yield from self._yield_finished()
            while self._waiting or self._running:
                self._step(len(units))
                yield from self._yield_finished()
        except KeyboardInterrupt:
            self.cancelled = self.by_keyboard = True
            raise Stopped from None
        finally:
            for ticket in self._running:
                self._executor.kill(ticket)
            self._running.clear()
            self._waiting.clear()
            self._finished.clear()
            self._early = None

    def _yield_finished(self) -> Iterator[tuple[Unit, tuple[Outcome, ...]]]:
        while self._finished:
            asked = self._finished.popleft()
            yield asked.unit, tuple(asked.outcomes[one.key] for one in asked.unit.candidates)

    def _recall(self, unit: Unit) -> None:
        asked, kept = _Asked(unit), []
        for outcome in self._journal.recall(unit):
            if outcome.error and outcome.error.startswith(_TIMED_OUT):
                if outcome.error != _timed_out(self._limit(unit)):
                    continue  # under another limit, it gets another try
                self._overdue[outcome.candidate.key] = outcome.error
            kept.append(outcome)
        self._accept(asked, kept, recalled=True)
        if asked.missing:
            self._waiting.append(_Part(asked, asked.missing))

    def _step(self, peers: int) -> None:
        self._poll()
        self._enforce()
        self._fill(peers)
        # Only once another process is fitting, so that the fit is not held up.
        if self._early and any(part.current for part in self._running.values()):
            findings, self._early = self._early(), None
            self._run.analysis.save(self._run, self._run.problem(), findings)
            self._tracker.awaits_model = True
        for ended in self._executor.collect(self._on_start) if self._running else ():
            self._end(ended)

    def _poll(self) -> None:
        """Check for cancel and skip requests, and publish progress, at fixed intervals."""
        if time.monotonic() >= self._poll_due:
            self._poll_due = time.monotonic() + _POLL_EVERY
            self.cancelled |= (self._run.folder / CANCEL).exists()
            self._skipped = set(names_in(self._run.folder / SKIP))
            self._width = self._executor.width()
        if self.cancelled:
            raise Stopped
        if self._tracker.is_due:
            parts = sorted(self._running.values(), key=lambda part: part.since)
            self._tracker.publish(
                RunningFit(p.current, p.asked.unit.fold) for p in parts if p.current
            )

    def _on_start(self, ticket: int, candidate: Candidate) -> None:
        self._running[ticket].current = candidate
        self._running[ticket].since = time.monotonic()
        self._poll()

    def _fill(self, peers: int) -> None:
        while self._waiting and len(self._running) < self._width:
            part = self._waiting.popleft()
            reasons = [(one, self._stop_reason(part, one)) for one in part.candidates]
            self._record(part.asked, [Outcome(candidate=c, error=v) for c, v in reasons if v])
            part.candidates = tuple(one for one, reason in reasons if not reason)
            if part.candidates:
                ticket = next(_tickets)
                unit = replace(part.asked.unit, candidates=part.candidates)
                self._executor.submit(ticket, unit, peers)
                self._running[ticket] = part

    def _enforce(self) -> None:
        """Stop the fits that are skipped or over their time."""
        for ticket, part in list(self._running.items()):
            if part.current is None:
                continue
            seconds, limit = time.monotonic() - part.since, self._limit(part.asked.unit)
            if limit is not None and seconds > limit:
                self._overdue.setdefault(part.current.key, _timed_out(limit))
            if reason := self._stop_reason(part, part.current):
                self._executor.kill(ticket)
                del self._running[ticket]
                failure = Outcome(candidate=part.current, error=reason, seconds=seconds)
                self._record(part.asked, [failure])
                self._resubmit(part, part.current)

    def _limit(self, unit: Unit) -> float | None:
        # --fit-timeout spares the final fit, which takes longer than the fit on any fold.
        limits = (unit.seconds, self._fit_timeout if unit.fold else None)
        return min((limit for limit in limits if limit is not None), default=None)

    def _stop_reason(self, part: _Part, candidate: Candidate) -> str | None:
        """Return why a candidate is not to be fitted, if it is not."""
        if self._skipped and part.asked.unit.fold and skip_name(candidate) in self._skipped:
            return "it was skipped"
        return self._overdue.get(candidate.key)

    def _end(self, ended: Ended) -> None:
        part = self._running.pop(ended.ticket)
        if ended.crash is None:
            self._record(part.asked, list(ended.outcomes))
            return
        # A crash is not recorded: the machine may be to blame, so resuming tries again.
        crashed = (part.current,) if part.current else part.candidates
        self._accept(part.asked, [Outcome(candidate=one, error=ended.crash) for one in crashed])
        if part.current:
            self._resubmit(part, part.current)

    def _resubmit(self, part: _Part, failed: Candidate) -> None:
        # In two parts, so that a later failure does not refit the earlier candidates again.
        place = [one.key for one in part.candidates].index(failed.key)
        for half in (part.candidates[place + 1 :], part.candidates[:place]):
            if half:
                self._waiting.appendleft(_Part(part.asked, half))

    def _record(self, asked: _Asked, outcomes: list[Outcome]) -> None:
        if outcomes:
            self._journal.record(asked.unit, outcomes)
            self._accept(asked, outcomes)

    def _accept(self, asked: _Asked, outcomes: list[Outcome], *, recalled: bool = False) -> None:
        asked.outcomes |= {outcome.candidate.key: outcome for outcome in outcomes}
        self._tracker.count(asked.unit, outcomes, recalled=recalled)
        if not asked.missing:
            self._finished.append(asked)
