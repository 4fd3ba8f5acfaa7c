"""The types of a catalogue entry and its parameters."""

import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple

from foldwise.codegen.call import Call, call
from foldwise.engine.option_types import write_value
from foldwise.engine.spec import Space, Task, Value
from foldwise.errors import InputError

REGRESSION = (Task.REGRESSION,)
ONE_CLASS_A_ROW = (Task.BINARY, Task.MULTICLASS)
CLASSIFICATION = (*ONE_CLASS_A_ROW, Task.MULTILABEL)
ALL_TASKS = (*CLASSIFICATION, *REGRESSION)

_INSTALLERS = {
    "uv-receipt.toml": "uv tool install --force",
    "pipx_metadata.json": "pipx install --force",
}
"""The marker file and the command of each installer whose environments pip cannot reach."""

_POSITIVE_LOSSES = ("poisson", "gamma")
TREE_SPREAD = 1e-4
"""scikit-learn's trees treat values less than 1e-7 apart as equal."""

RANK_TOLERANCE = 1e-12
"""Singular values below this share of the largest are treated as zero.

scikit-learn's 1e-6 would also drop real ones, such as that of a year's cube.
"""

MAX_LEVELS = 100
SEEDS: Space = {"random_state": tuple(range(100))}
LARGE = 10_000
"""Past this many rows, early stopping is on by default."""


@dataclass(frozen=True)
class Parameter:
    """A model's parameter. It accepts numbers in its range, and any of its `words`."""

    name: str
    default: Value
    help: str
    number: type[int] | type[float] | None = None
    low: float = 0
    high: float = math.inf
    above: bool = False
    """Whether `low` itself is out of range."""
    share: float = 0
    """The largest fraction that it takes in place of a count."""
    words: tuple[Value, ...] = ()
    pattern: str = ""
    """Other text that it takes, as a regular expression."""
    columns: bool = False
    """Whether it takes the names of columns."""
    tasks: tuple[Task, ...] = ALL_TASKS
    common: bool = True
    when: tuple[str, tuple[Value, ...]] | None = None
    """Another parameter, and the values that it must have for this one to matter."""
    target_units: bool = False
    """Whether its value is in the target's units, so that the target must not be rescaled."""

    @property
    def accepts(self) -> str:
        """The values that it takes, in words."""
        parts = [write_value(word) for word in self.words]
        if self.number:
            kind = "a whole number" if self.number is int else "a number"
            start = f"{'above' if self.above else 'from'} {self.low:g}"
            end = f" to {self.high:g}" if self.high < math.inf else ""
            parts.insert(0, f"{kind} {start}{end}" if self.low > -math.inf else kind)
        if self.share:
            parts.insert(1, f"a share up to {self.share:g}")
        if self.columns:
            parts.append("columns such as age,income")
        if self.pattern:
            parts.append("sizes such as 100 or 64x32")
        return " or ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))

    def check(self, value: Value) -> Value:
        """Return the value as the model takes it, or raise an InputError."""
        for word in self.words:
            if write_value(word) == write_value(value).lower():
                return word
        if self.columns:
            return str(value)
        if self.pattern and re.fullmatch(self.pattern, str(value)):
            return str(value).replace(",", "x")
        if isinstance(value, float) and 0 < value <= self.share:
            return value
        if self.number and isinstance(value, int | float) and not isinstance(value, bool):
            within = self.low <= value <= self.high and not (self.above and value == self.low)
            if within and self.number is float:
                return value
            if within and value == int(value):
                return int(value)
        raise InputError(f"{self.name} takes {self.accepts}, not {write_value(value)}.")


def plain_name(name: str) -> str:
    """Return a parameter's name as typed, without any pipeline prefix, capitals or hyphens."""
    return name.rpartition("__")[2].lower().replace("-", "_")


def positive(name: str, default: Value, help: str, **more: Any) -> Parameter:
    return Parameter(name, default, help, float, above=True, **more)


def non_negative(name: str, default: Value, help: str, **more: Any) -> Parameter:
    return Parameter(name, default, help, float, **more)


def count(name: str, default: Value, help: str, low: int = 1, **more: Any) -> Parameter:
    return Parameter(name, default, help, int, low, **more)


def choice(name: str, words: tuple[Value, ...], help: str, **more: Any) -> Parameter:
    """Return a parameter whose default is the first of its words."""
    return Parameter(name, words[0], help, words=words, **more)


def with_encoded_labels(name: str, classifier: Call) -> Call:
    """Wrap a classifier in a one-member vote, which encodes the labels as 0, 1, 2..."""
    return call("sklearn.ensemble:VotingClassifier", [(name, classifier)], voting="soft")


@dataclass(frozen=True, kw_only=True)
class Setting:
    """The inputs of an entry's `estimator` function: parameters and facts about the problem."""

    task: Task
    params: dict[str, Any]
    """Only those that were given or searched, and `class_weight` if it is asked for."""
    seed: int
    rows: int
    order: list[Any] = field(default_factory=list)
    """The labels, from low to high."""
    rarest: int = 0
    """The fewest rows that a class has in any fit."""
    categories: list[int] = field(default_factory=list)
    """The positions of the prepared columns that hold category codes."""
    monotone: list[int] = field(default_factory=list)
    """For each prepared column, 1 or -1 if predictions may only rise or fall with it, or else 0."""
    given: Call | None = None
    """The estimator that the user gave in Python, if any."""
    tolerance: Callable[[], float] = lambda: RANK_TOLERANCE
    """Returns the rank tolerance for least squares. It is costly, so it is computed on demand."""
    words: Callable[[], slice | None] = lambda: None
    """Returns the positions of the preprocessed columns that hold word counts."""

    @property
    def regression(self) -> bool:
        return self.task is Task.REGRESSION

    def either(self, classifier: str, regressor: str, /, **fixed: Any) -> Call:
        """Return the classifier's or regressor's call. The user's parameters override `fixed`."""
        return call(regressor if self.regression else classifier, **(fixed | self.params))


class SharedFit(NamedTuple):
    """A way to score several values of some parameters with about the work of one fit."""

    along: tuple[str, ...]
    """The parameters that may differ. The first one decides the cost."""
    function: str
    """As `module:function` in `engine.shared_fits`, so that the catalogue imports no numpy."""
    staged: bool = False
    """Whether a smaller value is a stage on the way to a larger, which may well score better."""


class Lighter(NamedTuple):
    """A much quicker form of a model, which ranks candidates alike. A race starts with it."""

    words: str
    change: Callable[[dict[str, Any], str], dict[str, Value]]
    """Takes all the parameters and the metric's `form`, and returns those to change, if any."""


class Effort(NamedTuple):
    """The parameter with which auto trades accuracy for time."""

    parameter: str
    least: int
    counts_trees: bool = True


@dataclass(frozen=True, kw_only=True)
class InputNeeds:
    """What an estimator needs from preprocessing."""

    name: str
    scales: bool = False
    """Whether numeric features are standardised by default."""
    accepts_missing: bool = False
    missing_levels: bool = False
    """Whether a missing category is passed as NaN instead of as one more level."""
    categories: Literal["encoded", "codes", "either"] = "encoded"
    """Whether categories must be encoded, are handled natively as integer codes, or either."""
    most_levels: int = MAX_LEVELS
    """The number of levels past which a category's rarest are pooled."""
    sparse: bool = True
    prefers_sparse: bool = False
    """Whether a sparse matrix of mostly one-hot columns gives the same fit, and quicker."""


@dataclass(frozen=True, kw_only=True)
class Model(InputNeeds):
    """A catalogue entry: how to build a supervised model, and everything particular to it."""

    title: str
    help: str
    tasks: tuple[Task, ...] = ALL_TASKS
    parameters: tuple[Parameter, ...] = ()
    estimator: Callable[[Setting], Call]
    space: Callable[[Task, float], Space]
    """The default grid, given the task and the standard deviation of the fitted target."""
    seconds: Callable[[int, int, dict[str, Any]], float]
    """A rough time for one fit on one core, given rows, prepared columns and all parameters."""
    implied: Callable[[dict[str, Value]], dict[str, Value]] = lambda given: {}
    """Returns the defaults that some given parameters change."""
    always_searches: str | None = None
    """A parameter with no useful default, which is therefore searched unless it is given."""
    linear: bool = False
    """Whether it is a linear model, and so predicts very quickly."""
    closed_form_loo: bool = False
    """Whether it is least squares, whose leave-one-out predictions follow from one fit."""
    shared_fit: SharedFit | None = None
    lighter: Lighter | None = None
    slow_predictions: bool = False
    """Whether the time to predict a row grows with the training rows."""
    averages_target: bool = False
    """Whether every prediction is a mean of training targets, and so within their range."""
    memorises: bool = False
    """Whether it fits its training rows almost perfectly by design, as a forest does."""
    effort: Effort | None = None
    variations: Space = field(default_factory=dict)
    """The values within which auto tunes it."""
    per_class: bool = False
    """Whether a fit takes longer with each further class."""
    scales_target: bool = False
    least_spread: float = 0
    """For trees, the smallest standard deviation of the target that the library can resolve."""
    single_precision: bool = False
    """Whether it predicts in float32, so that predictions are widened before unscaling."""
    weights: bool = True
    class_weight: bool = False
    ordered: bool = False
    """Whether it needs the order of the classes."""
    any_parameter: bool = False
    """Whether its parameters are unknown, so that any is passed on unchecked."""
    only_by_name: bool = False
    """Whether a comparison leaves it out unless it is named."""
    extra: str | None = None
    """The optional package that it needs."""
    library: str | None = None
    """The package with native code that it needs, which may fail to load."""

    def load_failure(self) -> str | None:
        """Import the model's library, and return why that fails, if it does."""
        cause = self.library and _import_failure(self.library)
        return cause and (
            f"{self.title} cannot be loaded ({cause}). It needs an OpenMP runtime: "
            "`brew install libomp` on macOS, or the package libgomp1 on Linux."
        )

    @property
    def install_command(self) -> str | None:
        """The command that installs the missing package, or None if the model is ready."""
        if not self.extra or find_spec(self.extra):
            return None
        tools = (tool for mark, tool in _INSTALLERS.items() if Path(sys.prefix, mark).exists())
        return f'{next(tools, "pip install")} ".[{self.extra}]"'

    def parameters_for(self, task: Task) -> dict[str, Parameter]:
        """Return the parameters that a task has, by name."""
        return {each.name: each for each in self.parameters if task in each.tasks}

    def defaults(self, task: Task) -> dict[str, Value]:
        """Return each parameter's default for a task."""
        return {name: each.default for name, each in self.parameters_for(task).items()}

    def needs_raw_target(self, given: dict[str, Value]) -> bool:
        """Return whether a given parameter would change its meaning on a standardised target."""
        in_units = {each.name for each in self.parameters if each.target_units}
        return any(
            (name in in_units and value) or value in _POSITIVE_LOSSES
            for name, value in given.items()
        )

    def in_effect(self, task: Task, given: dict[str, Value]) -> dict[str, Value]:
        """Return the given parameters, plus the defaults of the others that have an effect."""
        values = self.defaults(task) | self.implied(given) | given
        idle = {
            each.name
            for each in self.parameters_for(task).values()
            if each.when and values[each.when[0]] not in each.when[1]
        }
        return {name: value for name, value in values.items() if name in given or name not in idle}


@cache
def _import_failure(library: str) -> str | None:
    try:
        import_module(library)
    except (ImportError, OSError, ValueError) as error:  # XGBoost's own error is a ValueError
        return str(error).strip().partition("\n")[0][:120] or type(error).__name__
    return None
