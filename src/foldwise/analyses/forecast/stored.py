"""The arrays that a finished forecast keeps, and the tables that are exported from them."""

import numpy as np
import pandas as pd

from foldwise.analyses.forecast.core.combining import Forecasts
from foldwise.analyses.forecast.core.panel import Panel
from foldwise.analyses.forecast.core.periods import Array, moments
from foldwise.analyses.forecast.result import ForecastResult
from foldwise.runs.store.run import StoredRun

_FIELDS = ("prediction", "lower", "upper", "actual", "scale")


def arrays_of(panel: Panel, found: Forecasts, origins: list[int]) -> dict[str, dict[str, Array]]:
    """Return the groups of arrays to store. `forecasts` has a row for each origin and series."""
    cubes = {name: getattr(found, name) for name in _FIELDS} | found.models
    return {
        "forecasts": {name: cube.reshape(-1, cube.shape[2]) for name, cube in cubes.items()},
        "series": {"values": panel.values, "ends": panel.ends},
        "times": {"times": panel.times},
        "origins": {"origins": np.array(origins)},
    }


def forecasts_of(run: StoredRun) -> Forecasts:
    """Return the forecasts from every origin, without their weights."""
    origins = len(run.arrays("origins")["origins"])
    cubes = {
        n: own.reshape(origins, -1, own.shape[1]) for n, own in run.arrays("forecasts").items()
    }
    return Forecasts(**{name: cubes.pop(name) for name in _FIELDS}, models=cubes, weights={})


def shown_origins(run: StoredRun) -> Array:
    """Return the origins whose errors may be seen: the sealed one only once it is open."""
    result: ForecastResult = run.result()
    return run.arrays("origins")["origins"][: len(result.by_origin) + bool(result.test)]


def forecast_rows(run: StoredRun) -> pd.DataFrame:
    """Return the forecast, with a row for each series and period."""
    result: ForecastResult = run.result()
    rows = pd.DataFrame(map(vars, result.forecast)).astype({"lower": float, "upper": float})
    if isinstance(result.forecast[0].time, str):
        rows["time"] = pd.to_datetime(rows["time"]).dt.tz_localize(None)
    return rows if result.series else rows.drop(columns="series")


def past_rows(run: StoredRun) -> pd.DataFrame:
    """Return each past forecast beside what happened."""
    result: ForecastResult = run.result()
    found, origins, times = forecasts_of(run), shown_origins(run), run.arrays("times")["times"]
    if isinstance(result.forecast[0].time, str):
        times = moments(times)
    scored = np.nonzero(np.isfinite(found.actual + found.prediction)[: len(origins)])
    at, series, step = scored
    columns = {
        "series": np.array([own.name for own in result.by_series], object)[series],
        "origin": times[origins[at] - 1],
        "time": times[origins[at] + step],
        "step": step + 1,
        **{name: getattr(found, name)[scored] for name in ("actual", *_FIELDS[:3])},
        "baseline": found.models[result.baseline.model][scored],
    }
    return pd.DataFrame(columns).drop(columns=[] if result.series else "series")
