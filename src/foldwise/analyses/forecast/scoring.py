"""Turns the models' forecasts into a run's result and stored arrays."""

from dataclasses import replace
from typing import Any

import numpy as np

from foldwise.analyses.base import Findings, SharedFields
from foldwise.analyses.forecast import frequency, verdict
from foldwise.analyses.forecast.core.combining import Forecasts, combine, scores_of
from foldwise.analyses.forecast.core.history import BASELINES
from foldwise.analyses.forecast.core.periods import Array
from foldwise.analyses.forecast.options import LEVEL
from foldwise.analyses.forecast.problem import ForecastProblem
from foldwise.analyses.forecast.result import Errors, ForecastResult, Part, Point, SealedScores
from foldwise.analyses.forecast.stored import arrays_of, forecasts_of
from foldwise.analyses.looks import mark_look
from foldwise.engine.models.catalogue import AUTO
from foldwise.errors import RunError
from foldwise.quiet import ignoring_warnings
from foldwise.runs.results.saving import save_eager_explanations, save_result
from foldwise.runs.store.run import StoredRun

_METRICS = ("mae", "rmse", "mase")


def findings_of(
    problem: ForecastProblem, fitted: dict[str, Array], failed: dict[str, str], shared: SharedFields
) -> Findings[ForecastResult]:
    panel, layout, model = problem.panel, problem.layout, problem.spec.model or AUTO
    if model in failed:
        raise RunError(f"{model} failed: {failed[model]}")
    if model in fitted and np.isnan(fitted[model][-1]).all():
        raise RunError(
            f"{model} could not be fitted: the history is too short for it, or it needs values "
            "above 0. Use other parameters, or the model auto."
        )
    members = [name for name in problem.members if name not in failed]
    level, scored = LEVEL.of(problem.spec), slice(len(problem.origins))
    found = combine(panel, problem.all_origins, fitted, members, level / 100)
    names = [name for name in found.models if layout.seasons or name != "seasonal-naive"]
    tried = [
        replace(
            _errors(name, found, found.models[name], scored),
            weight=float(found.weights[name][-1].mean()) if name in members else None,
        )
        for name in names
    ]
    baseline = min((own for own in tried if own.model in BASELINES), key=_mae)

    def part(name: Any, index: Any) -> Part:
        return Part(
            name=name,
            metrics=_scores(found, found.prediction, index),
            baseline=_scores(found, found.models[baseline.model], index),
            coverage=_coverage(found, index),
        )

    starts = layout.calendar.written(panel.times[list(problem.origins)])
    result = ForecastResult(
        **shared,
        target=layout.target,
        time=tuple(layout.time.values()),
        series=layout.series,
        model=model,
        frequency=frequency.frequency_of(layout.calendar),
        period=frequency.period_of(layout.calendar),
        periods=problem.length,
        seasons=layout.seasons,
        horizon=layout.horizon,
        aggregate=layout.aggregate,
        fill=layout.fill,
        known_ahead=layout.known,
        level=level,
        cv=_errors(model, found, found.prediction, scored),
        baseline=baseline,
        beats_baseline=all(verdict.beats(problem, found, n) for n in ("naive", baseline.model)),
        coverage=_coverage(found, scored),
        models=tuple(sorted(tried, key=_mae)),
        by_origin=tuple(part(start, at) for at, start in enumerate(starts)),
        by_step=tuple(part(at + 1, np.s_[scored, :, at]) for at in range(layout.horizon)),
        by_series=tuple(part(name, np.s_[scored, at]) for at, name in enumerate(panel.names)),
        forecast=_points(problem, found),
    )
    alerts = (*verdict.alerts(problem, found, result, failed), *result.alerts)
    return Findings(replace(result, alerts=alerts), arrays_of(panel, found, problem.all_origins))


def open_test(run: StoredRun) -> ForecastResult:
    """Score the forecast of the sealed stretch, which was made with the others."""
    result: ForecastResult = run.result()
    if result.test:
        return result
    run.analysis.check_test_set(run.problem())
    found, sealed, name = forecasts_of(run), slice(-2, -1), result.baseline.model
    with ignoring_warnings():
        test = SealedScores(
            metrics=_scores(found, found.prediction, sealed),
            baseline=_errors(name, found, found.models[name], sealed),
            coverage=_coverage(found, sealed),
            looks=mark_look(run, result.model),
        )
    save_result(run, result := replace(result, test=test), {}, None)
    save_eager_explanations(run, result, run)
    return result


def _scores(found: Forecasts, predicted: Array, index: Any) -> dict[str, float | None]:
    return scores_of(predicted[index] - found.actual[index], found.scale[index])


def _errors(name: str, found: Forecasts, predicted: Array, origins: slice) -> Errors:
    each = [_scores(found, predicted, at) for at in range(len(predicted))[origins]]
    spreads = np.nanstd(np.array([list(own.values()) for own in each], float), axis=0, ddof=1)
    spread = dict(zip(_METRICS, map(_finite, spreads), strict=True))
    return Errors(model=name, metrics=_scores(found, predicted, origins), spread=spread)


def _coverage(found: Forecasts, index: Any) -> float | None:
    actual, lower, upper = found.actual[index], found.lower[index], found.upper[index]
    rounding = 1e-9 * np.abs(actual)
    inside = (lower - rounding <= actual) & (actual <= upper + rounding)
    return _finite(inside[np.isfinite(actual + upper)].mean())


def _points(problem: ForecastProblem, found: Forecasts) -> tuple[Point, ...]:
    panel, layout = problem.panel, problem.layout
    times = panel.times[panel.ends[:, None] + np.arange(layout.horizon)]
    names = (name if layout.series else None for name in panel.names for _ in times[0])
    columns = (own[-1].ravel().tolist() for own in (found.prediction, found.lower, found.upper))
    rows = zip(names, layout.calendar.written(times.ravel()), *columns, strict=True)
    return tuple(Point(name, time, mid, _finite(a), _finite(b)) for name, time, mid, a, b in rows)


def _mae(errors: Errors) -> float:
    return np.inf if (mae := errors.metrics["mae"]) is None else mae


def _finite(value: float) -> float | None:
    return float(value) if abs(value) < np.inf else None
