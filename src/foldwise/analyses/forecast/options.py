"""The options and models of a forecast. Imports nothing heavy."""

import re
from typing import Any

from foldwise.analyses.base import Method
from foldwise.engine.models.catalogue import AUTO, MODELS
from foldwise.engine.models.entry import Parameter, choice
from foldwise.engine.option_types import Label, Names, Number, OptionType
from foldwise.engine.options import Option
from foldwise.engine.spec import Task
from foldwise.errors import InputError

WEEKDAYS = "weekdays"
UNITS = {
    "second": ("second", 1),
    "minute": ("second", 60),
    "hour": ("second", 3600),
    "day": ("second", 86_400),
    "week": ("second", 604_800),
    "month": ("month", 1),
    "quarter": ("month", 3),
    "year": ("month", 12),
}
"""Each unit of a frequency, in seconds or months."""
ADVERBS = {"day": "daily"} | {u: f"{u}ly" for u in ("hour", "week", "month", "quarter", "year")}
_SPELLINGS = {word: unit for unit, word in ADVERBS.items()} | {unit[0]: unit for unit in ADVERBS}
_SPELLINGS |= {"min": "minute", "ms": "month", "qs": "quarter", "ys": "year", "annual": "year"}


def read_frequency(text: str) -> tuple[int, str]:
    """Return a frequency as a count of one of `UNITS`.

    >>> read_frequency("daily"), read_frequency("15min"), read_frequency("every 2 weeks")
    ((1, 'day'), (15, 'minute'), (2, 'week'))
    """
    if found := re.fullmatch(r"(?:every )?([1-9]\d{0,3})? ?([a-z]+)", text.strip().lower()):
        for word in (found[2], found[2].removesuffix("s")):
            if (unit := _SPELLINGS.get(word, word)) in UNITS:
                return int(found[1] or 1), unit
    raise InputError(f'"{text}" is not a frequency. Write daily, monthly, weekdays or 15min.')


def frequency_name(many: float, unit: str) -> str:
    return ADVERBS.get(unit, f"every {unit}") if many == 1 else f"every {many:g} {unit}s"


class _Frequency(OptionType):
    def read(self, given: Any) -> str:
        return WEEKDAYS if given == WEEKDAYS else frequency_name(*read_frequency(str(given)))


class _Seasons(Names):
    def read(self, given: Any) -> tuple[int, ...]:
        lengths = {int(Number(low=1, high=10**6).read(each)) for each in super().read(given)}
        return tuple(sorted(lengths))

    def plain(self, value: Any) -> Any:
        return list(map(str, value))


TARGET = Option(
    "target", "Forecast", Names("COL"), "The column to forecast; the last numeric one if none.", ()
)
HORIZON = Option(
    "horizon",
    "Forecast",
    Number(low=1, high=10_000),
    "How many periods to forecast; a year of months, or two weeks of days, if none.",
)
TIME = Option(
    "time",
    "Forecast",
    Label("COL"),
    "The column of dates or numbered steps, or its parts, such as year,month.",
)
SERIES = Option(
    "series",
    "Forecast",
    Names("COL"),
    "The columns that name a series, such as a shop. Each series gets its own forecast.",
    (),
)
FREQUENCY = Option(
    "frequency",
    "Periods",
    _Frequency("HOW", ("hourly", "daily", WEEKDAYS, "weekly", "monthly", "quarterly", "yearly")),
    "The length of a period, in place of the guess: daily, weekdays, monthly, 15min and so on.",
)
AGGREGATE = Option(
    "aggregate",
    "Periods",
    OptionType("HOW", ("sum", "mean", "last", "max")),
    "How the rows of one period become one value, in place of the guess: sum, mean, last or max.",
)
FILL = Option(
    "fill",
    "Periods",
    OptionType("HOW", ("interpolate", "previous", "zero")),
    "What a period with no value gets, in place of the guess: interpolate, previous or zero.",
)
SEASON = Option(
    "season",
    "Periods",
    _Seasons("N"),
    "The periods in a season, in place of the calendar's: 12, or 24,168, or 1 for none.",
    (),
)
ORIGINS = Option(
    "origins",
    "Scores",
    Number(low=1, high=200),
    "How many past forecasts are scored; 5 if none, or up to 12 for a short horizon.",
)
LEVEL = Option(
    "level",
    "Scores",
    Number("PERCENT", low=50, high=99.9, whole=False),
    "The share of values that an interval should cover.",
    95,
)
OWN_OPTIONS = (TARGET, HORIZON, TIME, SERIES, FREQUENCY, AGGREGATE, FILL, SEASON, ORIGINS, LEVEL)

BASELINE_WORDS = {"naive": "the last value", "seasonal-naive": "the last season", "drift": "drift"}
STATISTICAL = ("ets", "theta", "arima")


def _order(name: str, help: str, high: int) -> Parameter:
    return Parameter(name, "auto", help, int, high=high, words=("auto",))


_METHODS = (
    Method(AUTO, "Auto", "Tries what suits the data, and combines the best."),
    Method("naive", "Naive", "Repeats the last value."),
    Method("seasonal-naive", "Seasonal naive", "Repeats the last season."),
    Method("drift", "Drift", "Extends the line from the first value to the last."),
    Method(
        "ets",
        "Exponential smoothing",
        "Holt-Winters: a smoothed level, trend and season.",
        (
            choice("trend", ("auto", None, "additive", "damped"), "The kind of trend."),
            choice("season", ("auto", None, "additive", "multiplicative"), "The kind of season."),
        ),
    ),
    Method("theta", "Theta", "A smoothed level with half the long-run trend, and a season."),
    Method(
        "arima",
        "ARIMA",
        "Each change from earlier changes and errors, with a seasonal part.",
        (
            _order("p", "The number of earlier changes.", 12),
            _order("d", "How often the series is differenced.", 2),
            _order("q", "The number of earlier errors.", 12),
        ),
    ),
)
_REGRESSORS = (
    Method(
        model.name,
        model.title,
        f"{model.title}, on lags and the calendar.",
        tuple(one for one in model.parameters_for(Task.REGRESSION).values() if not one.columns),
    )
    for model in MODELS.data.values()
    if Task.REGRESSION in model.tasks and model.name != "baseline" and not model.only_by_name
)
METHODS = {method.name: method for method in (*_METHODS, *_REGRESSORS)}
