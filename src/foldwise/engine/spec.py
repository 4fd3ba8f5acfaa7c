"""Everything that the user chose, as one frozen value. Imports nothing heavy."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, TypeAlias

from foldwise.codegen.call import Call
from foldwise.datasets.reading import ReadOptions
from foldwise.recipe.spec import Recipe
from foldwise.registry import SUPERVISED

Value: TypeAlias = bool | int | float | str | None
"""A parameter's value."""


class Task(StrEnum):
    BINARY = "binary"
    MULTICLASS = "multiclass"
    MULTILABEL = "multilabel"
    REGRESSION = "regression"


@dataclass(frozen=True)
class Range:
    """Numbers from `low` to `high`, of which a grid search takes `points`."""

    low: int | float
    high: int | float
    points: int | None = None
    log: bool = False


Space: TypeAlias = dict[str, tuple[Value, ...] | Range]
"""The values to search, by the name of a model parameter or a preprocessing option."""


@dataclass(frozen=True)
class ByColumn:
    """A choice for all columns (None leaves it to the model), and its exceptions."""

    default: str | None = None
    columns: dict[str, str] = field(default_factory=dict)

    def of(self, column: str, fallback: str) -> str:
        """Return the choice that holds for `column`."""
        return self.columns.get(column) or self.default or fallback

    def uses(self, choice: str) -> bool:
        """Return whether a choice is made for all columns or for any one."""
        return choice == self.default or choice in self.columns.values()


@dataclass(frozen=True, kw_only=True)
class Round:
    """A round of a race: its entrants are scored on `folds`, and the best `keep` go on."""

    folds: tuple[int, ...]
    keep: int
    lighter: str | None = None
    """How each entrant's model is made quicker for this round, in words, if it is."""


@dataclass(frozen=True, kw_only=True)
class Preparation:
    """The preprocessing options. Every step is fitted inside each fold."""

    impute: ByColumn = ByColumn()
    missing_indicator: bool = False
    encode: ByColumn = ByColumn()
    scale: ByColumn = ByColumn()
    transform: ByColumn = ByColumn()
    target_transform: str | None = None
    poly: int | None = None
    splines: int | None = None
    prune_correlated: float | None = None
    select: int | None = None
    select_by: str | None = None
    pca: int | float | None = None
    """A count of components, or the share of the variance to keep."""
    resample: str | None = None
    class_weight: bool = False

    @property
    def subset_search(self) -> str | None:
        """How subsets of the features are searched, if they are."""
        return None if self.select_by == "score" else self.select_by

    @property
    def selects(self) -> bool:
        return bool(self.select or self.subset_search)


@dataclass(frozen=True, kw_only=True)
class Spec:
    """What to learn from which table, and how to judge it. Build one with `options.make_spec`."""

    analysis: str = SUPERVISED
    own: dict[str, Any] = field(default_factory=dict)
    """The options that only this analysis has, as plain values. Read one with `Option.of`."""

    file: str | None = None
    """A path or a sample's name. None for standard input or a DataFrame."""
    reading: ReadOptions = field(default_factory=ReadOptions)
    recipe: Recipe = field(default_factory=Recipe)

    target: tuple[str, ...] = ()
    task: Task | None = None
    positive: str | None = None
    order: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    fit_where: tuple[str, ...] = ()
    drop_duplicates: bool = False
    bin_target: tuple[float, ...] = ()
    weight: str | None = None

    seed: int = 42
    test_size: float = 0.2
    """A share of the rows, or from 2 up, their number. So is `holdout_size`."""
    test_file: str | None = None
    stratify: bool = True
    cv: str = "kfold"
    holdout_size: float = 0.2
    folds: int = 5
    repeats: int = 3
    group: str | None = None
    time: str | None = None
    shuffle: bool = False
    nested: bool = False

    preparation: Preparation = Preparation()

    model: str | None = None
    estimator: Call | None = None
    """An estimator that was given in Python. It is no option, so no file can set it."""
    params: dict[str, Value] = field(default_factory=dict)
    grid: Space = field(default_factory=dict)
    search: str | None = None
    """None searches `grid` in full, if there is one. Without a grid, the model's default grid."""
    trials: int = 20
    metric: str | None = None
    calibrate: bool = False
    self_train: bool = False
    threshold: str | None = None
    budget: float | None = None
    """Seconds, for the model `auto`."""

    name: str | None = None
    jobs: int | None = None
    cluster: str | None = None
    fit_timeout: float | None = None
    yes: bool = False
    """The user has confirmed a costly job."""

    def with_paths(self, change: Callable[[str], str]) -> Spec:
        """Return the spec with each path that it names changed."""
        return replace(
            self,
            file=self.file and change(self.file),
            test_file=self.test_file and change(self.test_file),
            recipe=self.recipe.with_paths(change),
        )

    @property
    def complete(self) -> list[str]:
        """The columns in which a missing value leaves its row out, by `--impute COL=drop`."""
        return [name for name, how in self.preparation.impute.columns.items() if how == "drop"]

    def dropping_missing(self, columns: Iterable[str]) -> Spec:
        """Return the spec with a general `--impute drop` replaced by one for each column."""
        impute = self.preparation.impute
        if impute.default != "drop":
            return self
        impute = ByColumn(None, dict.fromkeys(columns, "drop") | impute.columns)
        return replace(self, preparation=replace(self.preparation, impute=impute))
