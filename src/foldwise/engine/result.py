"""What a run found, as plain values. Imports nothing heavy."""

from dataclasses import dataclass, field
from typing import TypeAlias

from foldwise.engine.alert import Alert
from foldwise.engine.spec import Round, Task, Value
from foldwise.registry import SUPERVISED

Metrics: TypeAlias = dict[str, float | None]
"""Scores by metric name. None is a score that cannot be computed."""


@dataclass(frozen=True, kw_only=True)
class Rows:
    train: int
    test: int
    left_out: int
    reasons: dict[str, int] = field(default_factory=dict)
    """The rows left out, counted by reason."""


@dataclass(frozen=True, kw_only=True)
class RunResult:
    """What every analysis reports. A subclass adds its own fields, and each is a key of the JSON.

    It is stored as JSON, so a number that cannot be computed is None, never NaN.
    """

    analysis: str
    rows: Rows
    features: tuple[str, ...]
    left_out: dict[str, str]
    alerts: tuple[Alert, ...] = ()

    def revision(self, *, with_test: bool) -> object:
        """Return the values that may change after the run ends, and so outdate an explanation."""
        return None


@dataclass(frozen=True, kw_only=True)
class Split:
    """How rows are kept apart in the test set and the folds, whether chosen or guessed."""

    group: str | None = None
    """Rows that share this column's value stay on one side."""
    time: str | None = None
    """Rows are fitted only if they are earlier, by this column, than the scored ones."""
    copies: bool = False
    """Whether each row's copies stay on one side."""
    reason: str = ""
    keys: tuple[str, ...] = ()
    """The columns in which a row's copies may differ, such as a row number."""


@dataclass(frozen=True, kw_only=True)
class Scores:
    """The metrics and confusion matrix of some predictions."""

    metrics: Metrics
    """The mean over folds, or the score of all rows together where there are no folds to score."""
    spread: Metrics = field(default_factory=dict)
    """The standard deviation over folds."""
    folds: tuple[Metrics, ...] = ()
    confusion: tuple[tuple[int, ...], ...] | None = None
    """Pooled, with actual classes as rows."""


@dataclass(frozen=True, kw_only=True)
class BaselineRule:
    """What the baseline predicts: by default the training mean or the most common class."""

    latest: bool = False
    """Whether it repeats the latest value among the training rows instead."""
    series: tuple[str, ...] = ()
    """The columns that name a series, such as a shop, if each has its own latest value."""
    column: str | None = None
    """A feature that holds the previous row's target, which is then the latest known value."""
    quantile: float | None = None
    """The quantile of the training rows that it predicts in place of their mean."""

    @property
    def is_usual(self) -> bool:
        return not (self.latest or self.quantile)

    def name(self, task: Task) -> str:
        """Return the rule in a few words."""
        if self.quantile:
            return f"the {self.quantile:g} quantile"
        if not self.latest:
            return "the mean" if task is Task.REGRESSION else "the commonest class"
        if self.column:
            return f"the latest known value, from {self.column}"
        each = f" of each {' and '.join(self.series)}" if self.series else ""
        return f"the latest known value{each}"


@dataclass(frozen=True, kw_only=True)
class Period:
    """The first and last times of a fold's rows, as text."""

    fitted: tuple[str, str]
    scored: tuple[str, str]


@dataclass(frozen=True, kw_only=True)
class HeldOutScores:
    """The test set's scores."""

    scores: Scores
    baseline: Scores
    looks: int
    all_rows: Metrics | None = None
    """The same as `Result.all_rows`, for the test set."""


class NewRowScores(HeldOutScores):
    """The scores of another file's rows, which views show in the test set's place. Never stored."""


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One candidate of a search. With a failed or unfinished fold it has no mean."""

    params: dict[str, Value]
    mean: float | None
    folds: tuple[float | None, ...]
    error: str | None = None
    eliminated: bool = False
    """Whether the search dropped it before it was scored on every fold."""
    rounds: tuple[float | None, ...] = ()
    """Its score in each round of a race that it took part in, the final aside."""


@dataclass(frozen=True, kw_only=True)
class Member:
    """One model in a blend."""

    model: str
    params: dict[str, Value]
    rows: int | None
    """How many rows of each fold it learned from, if not all."""
    mean: float | None
    """Its own score over the folds."""
    weight: float
    fold_weights: tuple[float, ...]
    """Its weight when each fold was scored, chosen without that fold."""
    refit_share: float = 0.0
    """How much of its weight went to a fit on all training rows, and not to its fold models."""
    refit_params: dict[str, Value] = field(default_factory=dict)
    """The parameters in which that fit differs from them."""


@dataclass(frozen=True, kw_only=True)
class SelfTraining:
    """The ranking metric on the same folds, before any threshold, with and without it."""

    unlabelled: int
    """The rows with no target that the final fit could learn from."""
    score: float | None
    plain: float | None


@dataclass(frozen=True, kw_only=True)
class Result(RunResult):
    """The result of supervised learning."""

    analysis: str = SUPERVISED
    task: Task
    task_reason: str
    target: tuple[str, ...]
    model: str
    classes: tuple[str, ...] | None
    """Sorted labels; for multilabel, the target columns."""
    positive: str | None
    validation: str
    """The folds in words, such as "5 stratified folds"."""
    split: Split = Split()
    metric: str
    quantile: float | None = None
    """The quantile of the target that is predicted, in place of its mean."""
    params: dict[str, Value]
    """The best candidate's parameters, with defaults and any searched preprocessing options."""
    chosen: dict[str, Value]
    """The parameters that were given or searched. With `model`, they define the candidate."""
    threshold: float | None
    search: tuple[Trial, ...]
    """In the order tried. Empty without a search."""
    rounds: tuple[Round, ...] = ()
    """If the search was a race, the rounds before its final."""
    nested: bool
    """Whether `cv` comes from nested cross-validation, and so is not biased by the search."""
    fold_choices: tuple[dict[str, Value], ...] = ()
    """If nested: what the search inside each fold chose."""
    cv: Scores
    baseline: Scores
    """The baseline on the same folds."""
    baseline_rule: BaselineRule = BaselineRule()
    periods: tuple[Period, ...] = ()
    """One for each fold, if rows are split by time."""
    all_rows: Metrics | None = None
    """If --where trims a numeric target: the held-out score with the trimmed rows put back."""
    not_fitted: int = 0
    """The training rows that --fit-where keeps out of every fit. They are still scored."""
    selected_by: str | None = None
    """How the final model searched subsets of the features, if it did."""
    self_training: SelfTraining | None = None
    fitted: Metrics
    """The final model's training scores. Empty if there was no final fit, as for a blend."""
    deferred: bool = False
    """Whether the final fit waits until it is needed. If so, `fitted` is the last fold's."""
    blend: tuple[Member, ...] = ()
    """For `auto`, the members that are averaged, in order of falling weight."""
    text_features: tuple[str, ...] = ()
    test: HeldOutScores | None = None

    def revision(self, *, with_test: bool) -> object:
        return with_test and self.test is not None, self.threshold, self.cv.confusion
