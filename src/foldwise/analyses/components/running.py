"""The two units of work: the components, and those of the same columns shuffled."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline

from foldwise.analyses.base import Findings, SharedFields, outcomes_of
from foldwise.analyses.components.options import COMPONENTS, LABEL
from foldwise.analyses.components.problem import (
    EXACT_UP_TO,
    ComponentsProblem,
    pca_call,
    preparation_call,
)
from foldwise.analyses.components.result import Check, ComponentsResult
from foldwise.analyses.matrix import columns_by_feature, fit_matrix, shuffled, with_model
from foldwise.codegen.call import build
from foldwise.datasets.reading import Kind
from foldwise.engine import notices
from foldwise.engine.alert import Alert
from foldwise.engine.estimators.clustering import sample_rows
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.feature_origins import origins
from foldwise.engine.profiling.maps import MAPPED_ROWS, MOST_COLOURS
from foldwise.engine.units import Candidate, Runner, Unit
from foldwise.text.numbers import percent

MOST_KEPT, FEWEST_KEPT = 100, 20
MOST_LOADINGS = 100_000
"""A table that is too wide for `MOST_KEPT` components to stay within this keeps fewer."""
MAPPED_COMPONENTS = 50
_SHUFFLED_CELLS = 10_000_000
"""A large table needs few shuffles, since they hardly differ."""
_NOTHING = 1e-12
"""A share of the variance that is only rounding error."""


@dataclass(frozen=True, eq=False)
class Fitted:
    pipeline: Any
    mapped: dict[str, Array]


def fit(problem: ComponentsProblem) -> Fitted:
    """Return the fitted pipeline, and the coordinates of the rows that the maps show."""
    preparation = build(preparation_call(problem))
    X = np.asarray(fit_matrix(preparation, problem, problem.sample), dtype=float)
    if not np.ptp(X, axis=0).any():
        raise ValueError("all the rows are the same")
    asked = min(COMPONENTS.of(problem.spec) or _usual_count(X.shape[1]), *X.shape)
    pca = build(pca_call(problem, asked, X.shape[1])).fit(X)
    varied = int(np.count_nonzero(pca.explained_variance_ratio_ > _NOTHING))
    if varied < pca.n_components_:  # the others point nowhere in particular
        pca = build(pca_call(problem, varied, X.shape[1])).fit(X)
    rows = sample_rows(len(X), MAPPED_ROWS, problem.spec.seed)
    mapped = {"row": problem.sample[rows], "at": pca.transform(X[rows])[:, :MAPPED_COMPONENTS]}
    return Fitted(Pipeline([*preparation.steps, ("model", pca)]), mapped)


def _usual_count(width: int) -> int:
    return min(max(MOST_LOADINGS // width, FEWEST_KEPT), MOST_KEPT)


def check(problem: ComponentsProblem) -> tuple[Check, ...]:
    """Return Horn's parallel analysis, with each feature shuffled in place of normal noise."""
    pipeline = build(with_model(preparation_call(problem), "passthrough"))
    X = np.asfortranarray(fit_matrix(pipeline, problem, problem.sample), dtype=float)
    X = X - X.mean(axis=0)
    features, seed = columns_by_feature(origins(pipeline)), problem.spec.seed
    count, random = min(_usual_count(X.shape[1]), *X.shape), np.random.default_rng(seed)
    draws = int(np.clip(_SHUFFLED_CELLS // X.size, 10, 100))
    chance = np.array([_shares(shuffled(X, features, random), count, seed) for _ in range(draws)])
    margins = chance.std(axis=0, ddof=1) * stats.t.ppf(0.9995, draws - 1) * np.sqrt(1 + 1 / draws)
    checks: list[Check] = []
    for share, own, margin in zip(_shares(X, count, seed), chance.T, margins, strict=True):
        # Unequal variances can hide structure behind a component that is just one feature. But
        # many components are tried, so one that follows a failure needs twice the margin.
        margin *= 2 if checks and not checks[-1].is_real else 1
        needed = max(own.max(), own.mean() + margin) + 1e-9
        if share > _NOTHING:
            checks.append(Check(float(share), float(own.mean()), float(needed)))
    return tuple(checks)


def _shares(centred: Array, count: int, seed: int) -> Array:
    if min(centred.shape) > EXACT_UP_TO:
        pca = PCA(count, svd_solver="randomized", random_state=seed).fit(centred)
        return np.asarray(pca.explained_variance_ratio_)
    tall = centred if len(centred) >= centred.shape[1] else centred.T
    variances = np.linalg.eigvalsh(tall.T @ tall)[::-1]
    return np.asarray(variances[:count] / variances.sum())


def run(
    problem: ComponentsProblem, runner: Runner, shared: SharedFields
) -> Findings[ComponentsResult]:
    model = (Candidate("pca"),)
    runner.expect(2)
    fitted: Fitted = outcomes_of(runner, [Unit((), model)])[0].value
    checks = outcomes_of(runner, [Unit((0,), model)])[0].value
    pca = fitted.pipeline[-1]
    loadings = pca.components_[: max(MOST_LOADINGS // pca.n_features_in_, FEWEST_KEPT)]
    shared["alerts"] = (*_doubts(checks), *shared["alerts"], *_sampling(problem))
    result = ComponentsResult(
        **shared,
        explained_variance_ratio=tuple(pca.explained_variance_ratio_.tolist()),
        terms=tuple(origin.name for origin in origins(fitted.pipeline)),
        loadings=tuple(map(tuple, loadings.tolist())),
        checks=checks,
        colours=tuple(problem.table.columns),
        colour=LABEL.of(problem.spec) or _usual_colour(problem),
    )
    return Findings(result, {"map": fitted.mapped}, fitted.pipeline)


def _usual_colour(problem: ComponentsProblem) -> str | None:
    """Return the last category with few levels that is not a feature. Classes usually come last."""
    frame = problem.table.frame
    suited = (
        name
        for name in reversed(problem.left_out)
        if problem.table.columns[name].kind in (Kind.CATEGORY, Kind.BOOLEAN)
        and 1 < frame[name].nunique() <= MOST_COLOURS
    )
    return next(suited, None)


def _doubts(checks: tuple[Check, ...]) -> Iterator[Alert]:
    if not any(each.is_real for each in checks):
        share, chance = percent(checks[0].share, 1), percent(checks[0].shuffled, 1)
        yield notices.NO_STRUCTURE.alert(
            f"No component beats shuffled data by more than chance: the first holds {share} of the "
            f"variance, against {chance}. The features show no correlation to summarise."
        )


def _sampling(problem: ComponentsProblem) -> Iterator[Alert]:
    if problem.sample_size < len(problem.train):
        yield notices.SAMPLED.alert(
            f"The components were fitted on {problem.sample_size:,} random rows of "
            f"{len(problem.train):,}. Predicting gives the coordinates of any row."
        )
