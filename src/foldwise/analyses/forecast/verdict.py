"""Whether a forecast beats its baselines, and the other alerts about its scores."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from foldwise.analyses.forecast.core.combining import Forecasts
from foldwise.analyses.forecast.core.history import BASELINES
from foldwise.analyses.forecast.options import BASELINE_WORDS
from foldwise.analyses.forecast.problem import ForecastProblem
from foldwise.analyses.forecast.result import ForecastResult
from foldwise.engine import notices
from foldwise.engine.alert import Alert, Severity
from foldwise.engine.models.catalogue import AUTO
from foldwise.engine.score_checks.scores import no_better_than_baseline
from foldwise.text.numbers import count, percent, score
from foldwise.text.wording import listed

_LEAST_GAIN = 0.05
_CLEAR_GAIN = 0.2


def beats(problem: ForecastProblem, found: Forecasts, baseline: str) -> bool:
    """Return whether the MAE is below a baseline's by more than chance, in a paired t-test.

    The errors of one origin move together, so they count as one. Origins closer than a horizon
    count for less.
    """
    origins, scored = problem.origins, slice(len(problem.origins))
    ours, theirs = (
        np.nanmean(np.abs(own - found.actual)[scored], axis=(1, 2))
        for own in (found.prediction, found.models[baseline])
    )
    gains = (theirs - ours)[np.isfinite(theirs - ours)]
    apart = min(1 + (origins[-1] - origins[0]) / problem.layout.horizon, len(gains))
    if not gains.mean() > _LEAST_GAIN * np.nanmean(theirs):
        return False
    # The test asks a lot of five origins, and chance seldom takes a third off many errors.
    is_large = gains.mean() > np.nanmean(theirs) * (1 / 3 if apart >= 3 else 1 / 2)
    if is_large and np.mean(gains > 0) > 0.5 and apart * problem.layout.horizon >= 12:
        return True
    if apart < 2:
        return False
    # On a random walk, a lucky drift gives small gains at several origins in a row.
    is_small = baseline == "naive" and gains.mean() < _CLEAR_GAIN * np.nanmean(theirs)
    chance = 0.005 if is_small else 0.05
    doubt = gains.std(ddof=1) / np.sqrt(apart) * stats.t.ppf(1 - chance, apart - 1)
    return bool(gains.mean() > doubt)


def alerts(
    problem: ForecastProblem, found: Forecasts, result: ForecastResult, failed: dict[str, str]
) -> Iterator[Alert]:
    panel = problem.panel
    flat = np.nanmax(panel.values, axis=1) == np.nanmin(panel.values, axis=1)
    if flat.all():
        message = f"{result.target} is constant, so the forecast repeats its value."
        yield notices.CONSTANT_SERIES.alert(message, severity=Severity.WARNING)
    elif not result.beats_baseline:
        yield _no_better(problem, found, result)
    if flat.any() and not flat.all():
        yield notices.CONSTANT_SERIES.alert(f"{_some(problem, flat)}: constant, and forecast so.")
    if result.coverage is not None and 1 - result.coverage > 2 * (1 - result.level / 100) + 0.05:
        yield notices.LOW_COVERAGE.alert(
            f"Past {result.level:g}% intervals held only {percent(result.coverage)} of the values. "
            "The forecast's own are widened by those misses."
        )
    for name, error in failed.items():
        yield notices.FAILED_CANDIDATES.alert(f"{name} is left out: {error}.")
    fitted = [own[-1] for name, own in found.models.items() if name not in BASELINES]
    if fitted and (unfitted := np.isnan(fitted).any(axis=2).all(axis=0) & ~flat).any():
        yield notices.SERIES_FAILED.alert(
            f"{_some(problem, unfitted)}: too short, or no model could be fitted. A baseline is "
            "used instead."
        )
    if (early := panel.ends < problem.length).any():
        yield notices.PERIODS_CHANGED.alert(
            f"{_some(problem, early)}: no value for the last {result.period}. The forecast starts "
            "after each one's own last value."
        )


def _no_better(problem: ForecastProblem, found: Forecasts, result: ForecastResult) -> Alert:
    name = result.baseline.model if beats(problem, found, "naive") else "naive"
    theirs = next(own for own in result.models if own.model == name).metrics["mae"]
    ours, words = result.cv.metrics["mae"], BASELINE_WORDS[name]
    # Beside a far better baseline, the last value is not the one to beat.
    if ((best := result.baseline).metrics["mae"] or 0) < 0.6 * (theirs or 0):
        theirs, words = best.metrics["mae"], BASELINE_WORDS[best.model]
    if result.model == result.baseline.model:
        message = f"{result.model} is itself the best baseline. To improve on it, try auto."
        return no_better_than_baseline.alert(message, severity=Severity.INFO)
    # Luck alone often puts a model a little ahead on a random walk.
    share = 1 - _CLEAR_GAIN if words == BASELINE_WORDS["naive"] else 0.95
    is_ahead = ours is not None and theirs is not None and ours < share * theirs
    if is_ahead:
        opening = f"Ahead of {words}, but that may be chance"
    else:
        subject = "Nothing beats" if result.model == AUTO else f"{result.model} does not beat"
        beyond = " clearly" if ours is not None and ours < (theirs or 0) else ""
        opening = f"{subject} {words}{beyond}"
    origins = count(len(result.by_origin), "origin")
    return no_better_than_baseline.alert(
        f"{opening}: MAE {score(ours)} against {score(theirs)}, from {origins}.",
        severity=Severity.WARNING if is_ahead or result.model in BASELINES else None,
    )


def _some(problem: ForecastProblem, chosen: np.ndarray) -> str:
    if not problem.layout.series:
        return problem.layout.target
    names = [name for name, own in zip(problem.panel.names, chosen, strict=True) if own]
    return f"{count(len(names))} series ({listed(names, 3)})"
