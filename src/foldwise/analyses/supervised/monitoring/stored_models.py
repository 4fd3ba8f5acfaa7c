"""Scoring stored models, exactly as they predict, on labelled rows."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from foldwise.analyses.looks import record_look
from foldwise.analyses.supervised.monitoring.new_rows import notes_on, with_new_rows
from foldwise.analyses.supervised.monitoring.scores import ScoredModel, Scoring, score_models
from foldwise.analyses.supervised.seen_rows import SeenRows, row_hashes
from foldwise.analyses.supervised.stored import is_retrained
from foldwise.datasets.read import Source
from foldwise.datasets.table import Table
from foldwise.engine.alert import Alert, Severity
from foldwise.engine.drift.columns import drift_alerts, sample_of
from foldwise.engine.fitting.pipelines import predict
from foldwise.engine.notices import FITTED_ROWS, SEALED_ROWS
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Result
from foldwise.engine.spec import Spec, Task
from foldwise.errors import InputError, RunError
from foldwise.quiet import ignoring_warnings
from foldwise.recipe.filter import passing
from foldwise.recipe.read import read_shaped
from foldwise.registry import SUPERVISED
from foldwise.runs.store.run import StoredRun
from foldwise.text.numbers import count

_CHUNK_CELLS = 1_000_000
_COINCIDENT_SHARE = 0.01


class SealedRowsError(InputError):
    """The rows overlap a sealed test set, and the user has not agreed to open it."""


def score_runs(
    runs: Sequence[StoredRun], source: Source, spec: Spec, *, may_look: bool = True
) -> Scoring:
    """Return the runs' scores on the same rows of a source.

    `spec` gives the reading options, and any `where` and `metric`. Scoring sealed rows is
    recorded as a look, or without `may_look` refused.
    """
    runs = list(dict.fromkeys(runs))
    _check_alike(runs)
    tables = _read(runs, source, spec)
    kept = np.ones(len(tables[0].frame), dtype=bool)
    kept = passing(tables[0], spec.where, "where") if spec.where else kept
    extended = [_RunOnNewRows.of(*pair, runs[0], kept) for pair in zip(runs, tables, strict=True)]
    shared = np.all([each.scorable for each in extended], axis=0)
    extended = [each.on(shared) for each in extended]
    for each in extended if not may_look else ():
        if sealed := each.seen[1]:
            raise SealedRowsError(
                f"Run {each.run.id} sealed {sealed:,} of these rows as its test set, so scoring "
                "them counts as a look."
            )
    models = [each.scored(runs[0].result().positive) for each in extended]
    used = [name for run in runs for name in (*run.problem().features, *run.header.target)]
    notes = notes_on(tables[0], used)
    for run in runs:
        whose = f"{run.name or run.id}: " if runs[1:] else ""
        notes += [whose + note for note in run.analysis.model_notes(run)]
    return score_models(tables[0].name, models, spec.metric, tuple(dict.fromkeys(notes)))


def _check_alike(runs: Sequence[StoredRun]) -> None:
    for run in runs:
        if run.header.analysis != SUPERVISED:
            raise InputError(f"Run {run.id} is a run of {run.header.analysis}: it has no target.")
        run.result()  # raises if the run has no result

    def question(run: StoredRun) -> object:
        task = run.result().task
        return run.header.target, run.spec.bin_target, task is Task.REGRESSION, task is Task.BINARY

    for run in runs[1:]:
        if question(run) != question(runs[0]):
            raise InputError(
                f"Runs {runs[0].id} and {run.id} differ in their target or task, so their scores "
                "cannot be compared. Score them one at a time.",
                "run",
            )


def _read(runs: Sequence[StoredRun], source: Source, spec: Spec) -> list[Table]:
    """Return the source as each run read its own table."""
    alike = {run.account(): run for run in runs}
    if isinstance(source, str) and source == "-" and len(alike) > 1:
        raise InputError("These runs each read the rows their own way. Save them to a file first.")
    read = {
        account: read_shaped(source, spec.reading, run.spec.recipe, like=run.table())
        for account, run in alike.items()
    }
    if len({len(table.frame) for table in read.values()}) > 1:
        raise InputError("These runs read different rows from that file. Score them one at a time.")
    return [read[run.account()] for run in runs]


@dataclass(frozen=True, eq=False)
class _RunOnNewRows:
    """A run, and its problem with the new rows as the test set."""

    run: StoredRun
    problem: Problem
    alerts: Sequence[Alert]

    @staticmethod
    def of(run: StoredRun, new: Table, first: StoredRun, kept: Array) -> _RunOnNewRows:
        return _RunOnNewRows(
            run, *with_new_rows(run.problem(), new, first.problem().spec.weight, kept)
        )

    @property
    def scorable(self) -> Array:
        problem = self.problem
        return np.isin(np.arange(problem.own_rows, len(problem.y)), problem.test)

    def on(self, rows: Array) -> _RunOnNewRows:
        problem = self.problem
        division = replace(problem.division, test=problem.own_rows + np.flatnonzero(rows))
        return replace(self, problem=replace(problem, division=division))

    @cached_property
    def known(self) -> Array:
        """The rows that the final model could be fitted to."""
        own: Problem = self.run.problem()
        return own.all_rows if is_retrained(self.run) else own.train

    @cached_property
    def seen(self) -> tuple[int, int]:
        """How many of the rows were fitted, and how many are sealed."""
        own: Problem = self.run.problem()
        seen = SeenRows(own, own.to_fit(self.known), np.setdiff1d(own.test, self.known))
        seen.add(new := self.problem.X.iloc[self.problem.test])
        return (0, 0) if _is_coincidence(sum(seen.counts()), new, len(own.y)) else seen.counts()

    def scored(self, positive: str | None) -> ScoredModel:
        """Predict the rows. Every run is scored for the same `positive` class."""
        run, problem = self.run, self.problem
        model, result = run.analysis.exported_model(run), run.result()
        predictions = _predictions(problem, model)
        if positive is not None and positive in (classes := problem.classes or ()):
            target = replace(problem.target, positive=classes.index(positive))
            problem = replace(problem, target=target)
        hashes, was_fitted = row_hashes(problem.X), np.zeros(len(predictions), dtype=bool)
        if self.seen[0]:
            was_fitted = np.isin(hashes[problem.test], hashes[run.problem().to_fit(self.known)])
        sample = sample_of(problem.table, problem.test, problem.features)
        is_new = 2 * self.seen[0] < len(predictions)
        drifted = drift_alerts(problem.table, self.known, sample, problem.time) if is_new else []
        return ScoredModel(
            run=run,
            problem=problem,
            original=result,
            predictions=predictions,
            model=model,
            known=self.known,
            was_fitted=was_fitted,
            seen=self.seen,
            alerts=(*self._seen_alerts(result, hashes[problem.test]), *drifted, *self.alerts),
        )

    def _seen_alerts(self, result: Result, hashes: Array) -> Iterator[Alert]:
        (fitted, sealed), rows = self.seen, f"of the {count(len(hashes), 'row')}"
        if fitted:
            yield FITTED_ROWS.alert(
                f"The model was fitted to {fitted:,} {rows}, which flatters its scores.",
                severity=Severity.DANGER if fitted == len(hashes) else None,
            )
        if sealed:
            looks = record_look(self.run, result, f"-{zlib.crc32(np.sort(hashes).tobytes()):08x}")
            yield SEALED_ROWS.alert(
                f"The run sealed {sealed:,} {rows} as its test set, so this is a look at it: "
                f"{looks:,} so far."
            )


def _is_coincidence(matches: int, new: pd.DataFrame, earlier_rows: int) -> bool:
    """Return whether a few of very many rows equal earlier ones only as often as each other."""
    if not 0 < matches < _COINCIDENT_SHARE * len(new):
        return False
    copies = np.unique_counts(row_hashes(new)).counts
    expected = float(copies @ (copies - 1)) / (len(new) - 1) * earlier_rows
    return matches <= expected + 4 * math.sqrt(expected)


def _predictions(problem: Problem, model: Any) -> Predictions:
    size = max(_CHUNK_CELLS // len(problem.features), 1)
    chunks = np.split(problem.test, range(size, len(problem.test), size))
    try:
        with ignoring_warnings():
            return Predictions.join([predict(problem, model, rows) for rows in chunks])
    except ValueError as error:
        cause = str(error).partition("\n")[0]
        raise RunError(f"The model cannot predict these rows: {cause}") from error
