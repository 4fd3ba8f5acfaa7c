"""The test set and the folds. They equal scikit-learn's, so a notebook gets the same rows."""

import math
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.alert import Alert
from foldwise.engine.call import Call, call
from foldwise.engine.notices import FOLDS_CHANGED
from foldwise.engine.posing.draws import draw, hold_out
from foldwise.engine.posing.target import Target
from foldwise.engine.predictions import Array
from foldwise.engine.result import Split
from foldwise.engine.spec import Spec
from foldwise.errors import InputError

HOLDOUT_SHARE = 0.2
MAX_FOLDS = 20_000


@dataclass(frozen=True, eq=False)
class Fold:
    """Rows to fit on and rows to score, as positions in the table."""

    rows: Array
    scored: Array
    fitted: Array | None = None
    """Positions in `rows`, like `scored`. None is all the others, which is not worth keeping."""

    @property
    def train(self) -> Array:
        return np.delete(self.rows, self.scored) if self.fitted is None else self.rows[self.fitted]

    @property
    def valid(self) -> Array:
        return self.rows[self.scored]


@dataclass(frozen=True, kw_only=True, eq=False)
class Validation:
    """The folds over some training rows."""

    folds: tuple[Fold, ...]
    splitters: tuple[Call, ...]
    """What drew them. Afterwards, a fold by time loses the training rows that share its first
    scored time, and a fold with fewer than two classes to fit on is dropped."""
    words: str
    pooled: bool = False
    """Whether the folds are too small to score one by one."""
    alerts: tuple[Alert, ...] = ()

    def tallies(self, codes: Array, size: int) -> Array:
        """Return how many of each fold's training rows have each of `size` codes."""
        whole = np.bincount(codes[self.folds[0].rows], minlength=size)
        return np.array(
            [
                whole - np.bincount(codes[fold.valid], minlength=size)
                if fold.fitted is None
                else np.bincount(codes[fold.train], minlength=size)
                for fold in self.folds
            ]
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Division:
    """The training rows and the sealed ones."""

    train: Array
    test: Array
    stratified: bool = False
    pinned: Array = field(default_factory=lambda: np.empty(0, dtype=int))
    """Rows that are alone in their class. They skip the draw, and end the training rows."""


def requested_split(spec: Spec) -> Split:
    """Return the split that the options name."""
    flags = [f"--{name}" for name in ("group", "time") if getattr(spec, name)]
    reason = f"set by {' and '.join(flags or ['--shuffle'])}" if flags or spec.shuffle else ""
    return Split(group=spec.group, time=spec.time, reason=reason)


class Splitter:
    """Splits rows as a spec asks."""

    def __init__(self, table: Table, spec: Spec, target: Target, split: Split) -> None:
        _check(table, spec, split)
        self.split = split
        self._spec = spec
        self._classes = target.classes or ()
        self._y = target.y if len(target.labels) else None
        self._strata = self._y if spec.stratify else None
        self.groups = (
            pd.factorize(table.frame[self.split.group], sort=True)[0] if self.split.group else None
        )
        self._times = (
            pd.factorize(table.frame[self.split.time], sort=True)[0] if self.split.time else None
        )

    def in_order(self, rows: Array) -> Array:
        """Return the rows by time, if there is one."""
        return rows if self._times is None else rows[np.argsort(self._times[rows], kind="stable")]

    def divide(self, rows: Array) -> Division:
        """Return the rows divided into training and test."""
        share, seed = self._spec.test_size, self._spec.seed
        rows = self.in_order(rows)
        if not share:
            return Division(train=rows, test=rows[:0])
        if len(rows) - math.ceil(share * len(rows)) < 2:
            raise InputError("That test size leaves too few rows to train on.", "test_size")
        if self._times is not None:
            times = self._times[rows]
            cut = np.searchsorted(times, times[-math.ceil(share * len(rows))])
            return Division(train=rows[:cut], test=rows[cut:])
        if self.groups is not None:
            found = len(np.unique(self.groups[rows]))
            if found - math.ceil(share * found) < 2:
                raise self._too_few("group", "groups for folds and a test set")
            train, test = hold_out(len(rows), share, seed, groups=self.groups[rows])
            return Division(train=rows[train], test=rows[test])
        if self._strata is not None:
            alone = np.bincount(self._strata[rows])[self._strata[rows]] == 1
            drawn, strata = rows[~alone], self._strata[rows[~alone]]
            if _can_stratify(strata, share):
                train, test = (drawn[side] for side in hold_out(len(drawn), share, seed, strata))
                train = np.append(train, rows[alone])
                return Division(train=train, test=test, stratified=True, pinned=rows[alone])
        train, test = hold_out(len(rows), share, seed)
        return Division(train=rows[train], test=rows[test])

    def validate(self, rows: Array) -> Validation:
        """Return the folds over training rows."""
        if len(rows) < 2:
            raise self._too_few("time" if self.split.time else "test_size", "rows to train on")
        self._check_size(rows)
        plan = self._plan(rows)
        folds = self._draw(plan, rows)
        kept = tuple(compress(folds, self._can_fit(replace(plan, folds=folds))))
        if not kept:
            option = "time" if self.split.time else "group" if self.split.group else "target"
            raise self._too_few(option, "rows of different kinds for any fold to learn from")
        if len(kept) == len(folds):
            return replace(plan, folds=kept)
        dropped = FOLDS_CHANGED.alert(
            f"Left out {len(folds) - len(kept)} of {len(folds)} folds, which had only one class "
            "or no earlier rows to fit on."
        )
        words = f"{len(kept)} of {plan.words}"
        return replace(plan, folds=kept, words=words, alerts=(*plan.alerts, dropped))

    def _draw(self, plan: Validation, rows: Array) -> tuple[Fold, ...]:
        if self._spec.cv == "loo" and self.groups is None:
            # The library would list every other row, for each row.
            return tuple(Fold(rows, scored) for scored in np.arange(len(rows))[:, None])
        y = None if self._strata is None else self._strata[rows]
        groups = None if self.groups is None else self.groups[rows]
        complete = self._times is None and self._spec.cv != "holdout"
        return tuple(
            Fold(rows, scored, None if complete else self._earlier(rows, fitted, scored))
            for splitter in plan.splitters
            for fitted, scored in draw(splitter, len(rows), y, groups)
        )

    def _check_size(self, rows: Array) -> None:
        spec = self._spec
        most = len(rows) if self.groups is None else len(np.unique(self.groups[rows]))
        folds = min(spec.folds, most) * (spec.repeats if spec.cv == "repeated" else 1)
        folds = {"loo": most, "holdout": 1}.get(spec.cv, folds) ** (2 if spec.nested else 1)
        if folds > MAX_FOLDS:
            raise InputError(
                f"That makes {folds:,} {'nested ' * spec.nested}folds, "
                f"and the limit is {MAX_FOLDS:,}. "
                "On so many rows, --cv kfold with 5 or 10 folds is as reliable.",
                "cv",
            )

    def _earlier(self, rows: Array, fitted: Array, scored: Array) -> Array:
        if self._times is None:
            return fitted
        earlier: Array = fitted[self._times[rows[fitted]] < self._times[rows[scored[0]]]]
        return earlier

    def _can_fit(self, drawn: Validation) -> list[bool]:
        if self._y is None:
            return [fold.fitted is None or len(fold.fitted) > 0 for fold in drawn.folds]
        return [
            int(np.count_nonzero(each)) > 1 for each in drawn.tallies(self._y, len(self._classes))
        ]

    def _too_few(self, option: str, what: str) -> InputError:
        flag = "--" + option.replace("_", "-")
        return InputError(f"There are too few {what}. Use more rows, or change {flag}.", option)

    def _plan(self, rows: Array) -> Validation:
        spec = self._spec
        by = (
            f" by {self.split.group or self.split.time}"
            if self.split.group or self.split.time
            else ""
        )
        if spec.cv == "loo":
            if self.split.group:
                return _drawn_by(
                    f"leave-one-{self.split.group}-out", "LeaveOneGroupOut", pooled=True
                )
            return _drawn_by("leave-one-out", "LeaveOneOut", pooled=True)
        if spec.cv == "holdout":
            return self._holdout(rows, f"one holdout{by}")

        folds, why = self._fold_count(rows)
        stratified = self._strata is not None and np.bincount(self._strata[rows]).max() >= folds
        kind = "Stratified" if stratified and not self.split.time else ""
        words = f"{folds} {'stratified ' if kind and not by else ''}folds{by}"
        repeats = spec.repeats if spec.cv == "repeated" else 1
        if repeats > 1:
            words = f"{repeats} × {words}"
        if self.split.time:
            plan = _drawn_by(words, "TimeSeriesSplit", n_splits=folds)
        elif self.split.group:
            path = f"sklearn.model_selection:{kind}GroupKFold"
            seeds = [(spec.seed + repeat) % 2**32 for repeat in range(repeats)]
            calls = (call(path, n_splits=folds, shuffle=True, random_state=seed) for seed in seeds)
            plan = Validation(folds=(), splitters=tuple(calls), words=words)
        elif repeats > 1:
            name = f"Repeated{kind}KFold"
            plan = _drawn_by(words, name, n_splits=folds, n_repeats=repeats, random_state=spec.seed)
        else:
            plan = _drawn_by(
                words, f"{kind}KFold", n_splits=folds, shuffle=True, random_state=spec.seed
            )
        if folds < spec.folds:
            fewer = FOLDS_CHANGED.alert(f"Using {folds} folds, not {spec.folds}: {why}.")
            plan = replace(plan, alerts=(fewer,))
        return replace(plan, pooled=folds == len(rows))

    def _holdout(self, rows: Array, words: str) -> Validation:
        if self.split.time:
            cut = len(rows) - math.ceil(HOLDOUT_SHARE * len(rows))
            fold = call("numpy:repeat", [-1, 0], [cut, len(rows) - cut])
            return _drawn_by(words, "PredefinedSplit", test_fold=fold)
        name = "ShuffleSplit"
        if self.split.group:
            name = "GroupShuffleSplit"
        elif self._strata is not None and _can_stratify(self._strata[rows], HOLDOUT_SHARE):
            name = "StratifiedShuffleSplit"
        return _drawn_by(
            words, name, n_splits=1, test_size=HOLDOUT_SHARE, random_state=self._spec.seed
        )

    def _fold_count(self, rows: Array) -> tuple[int, str]:
        """Return the most folds, up to those asked for, that the rows allow, and what limits it."""
        most = len(rows) - 1 if self.split.time else len(rows)
        limits = [(self._spec.folds, ""), (most, f"there are only {len(rows)} training rows")]
        if self.groups is not None:
            found = len(np.unique(self.groups[rows]))
            limits.append((found, f"there are only {found} groups to train on"))
        elif self._strata is not None and not self.split.time:
            counts = np.bincount(self._strata[rows])
            found_in = counts[counts > 0]
            # With two classes, a fold that lacks one has no ROC curve.
            by_rarer = len(found_in) == 2 and found_in.min() > 1
            if (size := int(found_in.min() if by_rarer else found_in.max())) > 1:
                name = self._classes[counts.tolist().index(size)]
                which = f'the class "{name}"' if by_rarer else f'the largest class, "{name}",'
                limits.append((size, f"{which} has only {size} training rows"))
        folds, why = min(limits, key=lambda limit: limit[0])
        if folds < 2:
            raise self._too_few("group" if self.split.group else "time", "rows or groups for folds")
        return folds, why


def _drawn_by(words: str, name: str, pooled: bool = False, **keywords: object) -> Validation:
    splitter = call(f"sklearn.model_selection:{name}", **keywords)
    return Validation(folds=(), splitters=(splitter,), words=words, pooled=pooled)


def _can_stratify(strata: Array, share: float) -> bool:
    counts = np.unique_counts(strata).counts
    held = math.ceil(share * len(strata))
    return bool(len(counts) and counts.min() > 1 and len(counts) <= min(held, len(strata) - held))


def _check(table: Table, spec: Spec, split: Split) -> None:
    if not split.time:
        return
    if split.group:
        raise InputError(
            "Rows can be split by group or by time, not both. Use --time to score forecasts for "
            "the same groups, or --group to score on groups that are new.",
            "time",
        )
    if spec.cv in ("repeated", "loo"):
        raise InputError(f"--cv {spec.cv} would train on the future. Use kfold or holdout.", "cv")
    if table.columns[split.time].kind not in (Kind.DATE, Kind.NUMERIC):
        raise InputError(f'"{split.time}" holds no dates or numbers to order rows by.', "time")
