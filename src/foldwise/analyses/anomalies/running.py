"""The units of work: scoring every row, and then scoring structureless tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from foldwise.analyses.anomalies import chance
from foldwise.analyses.anomalies.problem import AnomalyProblem, pipeline_call
from foldwise.analyses.anomalies.reasons import Reasons
from foldwise.analyses.anomalies.result import Agreement, AnomaliesResult, OddRow
from foldwise.analyses.base import Findings, SharedFields, outcomes_of
from foldwise.analyses.matrix import chunk_rows, columns_by_feature
from foldwise.codegen.call import build
from foldwise.engine import notices
from foldwise.engine.alert import Alert
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.feature_origins import origins
from foldwise.engine.profiling.relations import is_continuous
from foldwise.engine.stats.arrays import subsample
from foldwise.engine.units import Candidate, Runner, Unit
from foldwise.text.numbers import score

LISTED_ROWS = 100
_BINS = 30
_TEMPLATES: WeakKeyDictionary[AnomalyProblem, chance.Template] = WeakKeyDictionary()
"""All of a problem's structureless tables are like the same rows."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Scored:
    pipeline: Any
    scores: Array
    top: tuple[OddRow, ...]
    extreme: int
    agreement: Agreement | None


def fit(problem: AnomalyProblem) -> Any:
    return build(pipeline_call(problem)).fit(problem.X.iloc[problem.sample])


def perform(problem: AnomalyProblem, draw: int | None) -> Scored | Array:
    """Score the table, or with the number of a draw, a structureless table like it."""
    if draw is None:
        return _scored(problem)
    if problem not in _TEMPLATES:
        _TEMPLATES[problem] = _template(problem)
    return chance.structureless_scores(problem, _TEMPLATES[problem], draw)


def _template(problem: AnomalyProblem) -> chance.Template:
    pipeline = build(pipeline_call(problem)).set_params(model="passthrough")
    rows = problem.X.iloc[subsample(problem.sample, chance.DRAWN_ROWS)]
    X = np.asarray(pipeline.fit_transform(rows), dtype=float)
    return chance.Template(X, columns_by_feature(origins(pipeline)), _numbers(problem, pipeline))


def _prepared(problem: AnomalyProblem, pipeline: Any, rows: Array) -> Array:
    return np.asarray(pipeline[:-1].transform(problem.X.iloc[rows]), dtype=float)


def _numbers(problem: AnomalyProblem, pipeline: Any) -> list[int]:
    """Return the positions of the prepared columns that hold numbers or parts of dates."""
    found = enumerate(origins(pipeline))
    return [at for at, origin in found if is_continuous(problem.table, origin.columns[0])]


def _scored(problem: AnomalyProblem) -> Scored:
    pipeline, rows, size = fit(problem), problem.train, chunk_rows(problem)
    numbers = _numbers(problem, pipeline)
    usual = _prepared(problem, pipeline, subsample(problem.sample, 100_000))[:, numbers]
    reach = usual.std(axis=0) * chance.deviation_limit(len(rows) * len(numbers)) + 1e-9
    low, high = usual.mean(axis=0) - reach, usual.mean(axis=0) + reach
    del usual
    scores, extreme = np.empty(len(rows)), 0
    for start in range(0, len(rows), size):
        X = _prepared(problem, pipeline, rows[start : start + size])
        scores[start : start + size] = -pipeline[-1].score_samples(X)
        X = X[:, numbers]
        extreme += int(np.count_nonzero(((low > X) | (high < X)).any(axis=1)))
    order = np.argsort(-scores, kind="stable")[:LISTED_ROWS]
    reasons = Reasons(problem, pipeline).of(problem.X.iloc[rows[order]])
    known = _known(problem, rows[order])
    top = tuple(map(OddRow, rows[order].tolist(), scores[order].tolist(), reasons, known))
    agreement = chance.agreement(problem, scores)
    return Scored(pipeline=pipeline, scores=scores, top=top, extreme=extreme, agreement=agreement)


def _known(problem: AnomalyProblem, rows: Array) -> list[bool | None]:
    if problem.label is None:
        return [None] * len(rows)
    labels = problem.table.frame[problem.label].iloc[rows]
    pairs = zip(labels.isna(), labels.isin([problem.positive]), strict=True)
    return [None if is_missing else is_known for is_missing, is_known in pairs]


def run(problem: AnomalyProblem, runner: Runner, shared: SharedFields) -> Findings[AnomaliesResult]:
    model = (Candidate(problem.model),)
    runner.expect(1 + chance.DRAWS)
    found: Scored = outcomes_of(runner, [Unit((), model)])[0].value
    units = [Unit((at,), model, work=at) for at in range(chance.DRAWS)]
    draws = [outcome.value for outcome in outcomes_of(runner, units)]
    limit = chance.score_limit(draws, len(problem.train))
    standing_out = int(np.count_nonzero(found.scores > limit + 1e-9))
    doubts = _doubts(found, standing_out, limit)
    shared["alerts"] = (*doubts, *shared["alerts"], *_sampling(problem))
    counts, edges = np.histogram(found.scores.round(9), _BINS)
    result = AnomaliesResult(
        **shared,
        model=problem.model,
        params=problem.params,
        top=found.top,
        limit=limit,
        standing_out=standing_out,
        extreme=found.extreme,
        edges=tuple(edges.tolist()),
        counts=tuple(counts.tolist()),
        agreement=found.agreement,
    )
    arrays = {"scores": {"row": problem.train, "score": found.scores}}
    return Findings(result, arrays, found.pipeline)


def _doubts(found: Scored, standing_out: int, limit: float) -> Iterator[Alert]:
    if (known := found.agreement) and not known.beats_chance:
        yield notices.NO_STRUCTURE.alert(
            f"The ranking does not find {known.label} = {known.positive} better than chance "
            f"might: ROC AUC {score(known.roc_auc)}, against 0.5."
        )
    elif not (known or standing_out or found.extreme):
        yield notices.NO_STRUCTURE.alert(
            f"No row stands out: the top score is {score(found.top[0].score)}, and structureless "
            f"data can reach {score(limit)}. Some rows always rank first."
        )


def _sampling(problem: AnomalyProblem) -> Iterator[Alert]:
    if problem.sample_size < len(problem.train):
        yield notices.SAMPLED.alert(
            f"{problem.model} was fitted on {problem.sample_size:,} random rows of "
            f"{len(problem.train):,}, and then scored them all."
        )
