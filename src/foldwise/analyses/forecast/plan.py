"""Chooses a forecast's origins and models from the sizes of its series, never from their values."""

import math

from foldwise.analyses.forecast.options import BASELINE_WORDS, METHODS, ORIGINS, STATISTICAL
from foldwise.engine.models.catalogue import AUTO, MODELS
from foldwise.engine.spec import Spec, Value
from foldwise.errors import InputError
from foldwise.text.numbers import count

FEWEST_PERIODS = 5
"""No forecast is made from fewer."""
_POINTS_WANTED = 60
_MOST_SERIES = {"ets": 30, "theta": 100, "arima": 8}
"""These are fitted to each series, so auto leaves them out of a run with more."""
_ON_LAGS: dict[str, tuple[int, dict[str, Value]]] = {
    "ridge": (60, {"alpha": 30}),
    "lightgbm": (500, {"n_estimators": 60, "num_leaves": 15}),
}
"""The regressors that auto tries: the fewest values that each needs, and its parameters."""
_SECONDS_A_SERIES = {"ets": 0.2, "theta": 0.02, "arima": 0.2}


def check_length(length: int, horizon: int, noun: str) -> None:
    """Refuse a history that cannot score even one forecast of the whole horizon."""
    most = min(length - FEWEST_PERIODS, 2 * length // 3)
    if most < 1:
        raise InputError(
            f"The series is too short: it has {count(length, noun)}, and a forecast needs "
            f"{FEWEST_PERIODS + 1}.",
            "time",
        )
    if horizon > most:
        raise InputError(
            f"The series is too short for a horizon of {horizon:,}: with {count(length, noun)}, no "
            f"past forecast that long can be scored. Use --horizon {most} or less.",
            "horizon",
        )


def choose_origins(
    spec: Spec, length: int, horizon: int, season: int, series: int
) -> tuple[tuple[int, ...], bool]:
    """Return the origins to score, and whether there is room to seal the last stretch."""
    earliest = max(FEWEST_PERIODS, horizon // 2, length // 3)
    if length - horizon >= 2 * season:
        earliest = max(earliest, 2 * season)
    seals = length - 2 * horizon >= earliest
    last = length - horizon * (1 + seals)
    wanted = ORIGINS.of(spec) or min(max(math.ceil(_POINTS_WANTED / horizon / series), 5), 12)
    room = max(last - earliest, 0)
    closest = 1 if ORIGINS.of(spec) else math.ceil(horizon / 4)
    stride = min(max(room // max(wanted - 1, 1), closest), horizon)
    return tuple(range(last, last - room - 1, -stride))[:wanted][::-1], seals


def choose_members(
    spec: Spec, series: int, length: int, season: int
) -> dict[str, dict[str, Value]]:
    """Return the models that the forecast combines, with their parameters."""
    name = spec.model or AUTO
    checked = METHODS[name].values(spec.params)
    if name in MODELS and (command := MODELS[name].install_command):
        raise InputError(f"{name} is not installed. Run: {command}", "model")
    if name != AUTO:
        return {name: {each: checked[each] for each in spec.params}}
    members: dict[str, dict[str, Value]] = {
        own: {} for own in STATISTICAL if series <= _MOST_SERIES[own]
    }
    members |= {own: params for own, (n, params) in _ON_LAGS.items() if series * length >= n}
    return members | {own: {} for own in BASELINE_WORDS if season > 1 or own != "seasonal-naive"}


def most_rows(name: str) -> int:
    """Return how many examples a regressor learns each group of steps from."""
    return 3000 if MODELS[name].slow_predictions else 20_000


def seconds_for(name: str, series: int, horizon: int) -> float:
    """Return a rough time for one model's forecast from one origin."""
    if name in BASELINE_WORDS:
        return 0.0
    return _SECONDS_A_SERIES[name] * series if name in STATISTICAL else horizon.bit_length() * 0.3
