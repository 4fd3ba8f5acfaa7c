"""Fits each model from each origin, as units of work."""

from __future__ import annotations

from typing import Any

import numpy as np

from foldwise.analyses.forecast.core.history import BASELINES, history_at
from foldwise.analyses.forecast.core.periods import Array
from foldwise.analyses.forecast.options import STATISTICAL
from foldwise.analyses.forecast.plan import most_rows
from foldwise.analyses.forecast.problem import ForecastProblem
from foldwise.codegen.call import Call, Name, build, call
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.models.entry import Setting
from foldwise.engine.spec import Task
from foldwise.engine.units import Candidate, Outcome, Runner, Unit

_CORE = "foldwise.analyses.forecast.core"
_SERIES_A_UNIT = 20


def forecaster_call(problem: ForecastProblem, name: str, *, in_script: bool = False) -> Call:
    """Return the description of a function from a `History` to one model's forecasts."""

    def own(module: str, function: str) -> Name:
        return Name(f":{function}" if in_script else f"{_CORE}.{module}:{function}")

    params, seed = problem.members[name], problem.spec.seed
    settings: dict[str, Any]
    if name in STATISTICAL:
        function, settings = own("statistical", "each_series"), {"method": own("statistical", name)}
        return call("functools:partial", function, **settings, **params)
    rows = min(problem.count * problem.length, most_rows(name))
    setting = Setting(task=Task.REGRESSION, params=params, seed=seed, rows=rows)
    settings = {"regressor": MODELS[name].estimator(setting), "most_rows": most_rows(name)}
    return call("functools:partial", own("lags", "on_lags"), **settings, seed=seed)


def perform(problem: ForecastProblem, unit: Unit, candidate: Candidate) -> Outcome:
    """Return one model's forecasts of some series from one origin."""
    origin, chosen = unit.work[0], slice(*unit.work[1:])
    forecaster = build(forecaster_call(problem, candidate.model))
    found = forecaster(history_at(problem.panel, origin, chosen))
    error = np.nanmean(np.abs(found - problem.panel.following(origin)[chosen]))
    score = float(error) if unit.fold and np.isfinite(error) else None
    return Outcome(candidate=candidate, value=found, score=score)


def fit_members(
    problem: ForecastProblem, runner: Runner
) -> tuple[dict[str, Array], dict[str, str]]:
    """Return each model's forecasts by origin, series and step, and why any model has none."""
    origins, count = problem.all_origins, len(problem.panel.names)
    names = [name for name in problem.members if name not in BASELINES]
    units = []
    for at, origin in enumerate(origins):
        fold = (at,) if at < len(problem.origins) else ()
        for name in names:
            size = _SERIES_A_UNIT if name in STATISTICAL else count
            candidates = (Candidate(name, problem.members[name]),)
            starts = range(0, count, size)
            units += [Unit(fold, candidates, work=(origin, n, n + size)) for n in starts]
    runner.expect(len(units))
    shape = (len(origins), count, problem.layout.horizon)
    fitted, failed = {name: np.full(shape, np.nan) for name in names}, {}
    for unit, (outcome,) in runner.run(units):
        name, (origin, start, stop) = outcome.candidate.model, unit.work
        if outcome.error:
            failed[name] = outcome.error
        else:
            fitted[name][origins.index(origin), start:stop] = outcome.value
    return {name: own for name, own in fitted.items() if name not in failed}, failed
