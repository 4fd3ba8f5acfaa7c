"""The test set and the folds. They equal scikit-learn's, so a notebook gets the same rows."""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import chain, compress

import numpy as np

from foldwise.codegen.call import Call, call
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.alert import Alert
from foldwise.engine.notices import FOLDS_CHANGED
from foldwise.engine.predictions import Array
from foldwise.engine.problem.splits.draws import (
    Sides,
    draw,
    draw_by_rarest,
    held_count,
    held_share,
    hold_out,
)
from foldwise.engine.problem.splits.grouping import count_groups, group_codes, time_codes
from foldwise.engine.problem.target import Target
from foldwise.engine.result import Split
from foldwise.engine.spec import Spec
from foldwise.errors import InputError

LATE_SHARE = 0.2
MAX_FOLDS = 20_000
MOST_DEALT = 5000
"""The most groups for StratifiedGroupKFold, which places them one at a time."""


@dataclass(frozen=True, eq=False)
class Fold:
    """Rows to fit on and rows to score, as positions in the table."""

    rows: Array
    scored: Array
    fitted: Array | None = None
    """Positions in `rows`, like `scored`. None means all the rows that are not scored."""

    @staticmethod
    def of(train: Array, valid: Array) -> "Fold":
        both = np.concatenate([train, valid])
        return Fold(both, np.arange(len(train), len(both)), np.arange(len(train)))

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
    """The scikit-learn splitters that give the folds. In a split by time, a fold then drops
    training rows that share a time or group with its validation rows, and a second splitter limits
    those to some groups. A fold with fewer than two training classes is dropped."""
    words: str
    pooled: bool = False
    """Whether the folds are too small to score one by one."""
    alerts: tuple[Alert, ...] = ()

    def count_codes(self, codes: Array, size: int) -> Array:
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
class TrainTestSplit:
    """The training rows and the test rows."""

    train: Array
    test: Array
    stratified: bool = False
    pinned: Array = field(default_factory=lambda: np.empty(0, dtype=int))
    """Rows that are the only one of their class. They are appended to the training rows."""
    between: Array = field(default_factory=lambda: np.empty(0, dtype=int))
    """Rows used on neither side: early rows of a test group, and late rows of other groups."""

    @property
    def left_out(self) -> dict[str, int]:
        """The rows on neither side, counted by reason."""
        return {"on neither side by group and time": len(self.between)} if len(self.between) else {}


def requested_split(spec: Spec) -> Split:
    """Return the split that the options name."""
    flags = [f"--{name}" for name in ("group", "time") if getattr(spec, name)]
    reason = f"set by {' and '.join(flags or ['--shuffle'])}" if flags or spec.shuffle else ""
    return Split(group=spec.group, time=spec.time, reason=reason)


class Splitter:
    """Splits rows by group, time and copies, with the sizes and the seed of a spec."""

    def __init__(
        self,
        table: Table,
        spec: Spec,
        target: Target,
        split: Split,
        fittable: Array | None = None,
        *,
        most_dealt: float = MOST_DEALT,
    ) -> None:
        """`fittable` marks the table's rows that pass --fit-where."""
        _check(table, spec, split)
        self.split = split
        self._spec = spec
        self._most_dealt = most_dealt
        self._classes = target.classes or ()
        self._y = target.y if len(target.labels) else None
        self._strata = self._y if spec.stratify else None
        self.groups = group_codes(table, spec, split)
        """A code for each of the table's rows, shared by those that stay on one side."""
        self.times = time_codes(table.frame, split)
        self.fittable = fittable

    def with_folds(self, folds: int) -> "Splitter":
        """Return a copy of the splitter that makes this many plain k-fold splits."""
        other = copy(self)
        other._spec = replace(self._spec, cv="kfold", folds=folds, nested=False)
        return other

    def is_panel(self, rows: Array) -> bool:
        """Return whether most groups appear both early and late in these time-ordered rows.

        If so, holding out every group of the latest rows would leave too little to train on.
        """
        if self.groups is None or self.times is None or not self.split.group:
            return False
        early, late = np.split(self.groups[rows], [-math.ceil(LATE_SHARE * len(rows))])
        return bool(2 * np.count_nonzero(np.isin(early, late)) > len(early))

    def in_order(self, rows: Array) -> Array:
        """Return the rows sorted by time, if the split is by time."""
        return rows if self.times is None else rows[np.argsort(self.times[rows], kind="stable")]

    def divide(self, rows: Array) -> TrainTestSplit:
        """Return the rows divided into training and test."""
        share, seed = self._spec.test_size, self._spec.seed
        rows = self.in_order(rows)
        if not share:
            return TrainTestSplit(train=rows, test=rows[:0])
        if len(rows) - held_count(share, len(rows)) < 2:
            raise InputError("That test size leaves too few rows to train on.", "test_size")
        if self.times is not None:
            return self._divide_by_time(rows, self.times[rows])
        if self.groups is not None:
            train, test = self._hold_out_groups(self.groups[rows])
            return TrainTestSplit(train=rows[train], test=rows[test])
        if self._strata is not None:
            alone = np.bincount(self._strata[rows])[self._strata[rows]] == 1
            drawn, strata = rows[~alone], self._strata[rows[~alone]]
            if _can_stratify(strata, share):
                train, test = (drawn[side] for side in hold_out(len(drawn), share, seed, strata))
                train = np.append(train, rows[alone])
                return TrainTestSplit(train=train, test=test, stratified=True, pinned=rows[alone])
        train, test = hold_out(len(rows), share, seed)
        return TrainTestSplit(train=rows[train], test=rows[test])

    def _divide_by_time(self, rows: Array, times: Array) -> TrainTestSplit:
        cut = np.searchsorted(times, times[-held_count(self._spec.test_size, len(rows))])
        early, late = np.split(np.arange(len(rows)), [cut])
        if self.groups is not None and self.is_panel(rows):
            late = np.intersect1d(late, self._hold_out_groups(self.groups[rows])[1])
            if not len(late):
                raise self._too_few("group", "groups among the latest rows for a test set")
        early = self._earlier(rows, early, late)
        between = np.delete(rows, np.append(early, late))
        return TrainTestSplit(train=rows[early], test=rows[late], between=between)

    def _hold_out_groups(self, groups: Array) -> Sides:
        share, found = held_share(self._spec.test_size, len(groups)), count_groups(groups)
        if found - math.ceil(share * found) < 2:
            raise self._too_few(self._limit, "groups for folds and a test set")
        return hold_out(len(groups), share, self._spec.seed, groups=groups)

    def validate(self, rows: Array) -> Validation:
        """Return the folds over training rows."""
        if len(rows) < 2:
            raise self._too_few("time" if self.split.time else "test_size", "rows to train on")
        self._check_size(rows)
        plan = self._plan(rows)
        folds = self._draw(plan, rows)
        kept = tuple(compress(folds, self._can_fit(replace(plan, folds=folds))))
        if not kept:
            option = "fit_where" if self._spec.fit_where else self._limit
            raise self._too_few(option, "rows of different kinds for any fold to learn from")
        if len(kept) == len(folds):
            return replace(plan, folds=kept)
        dropped = FOLDS_CHANGED.alert(
            f"Left out {len(folds) - len(kept)} of {len(folds)} folds, which had only one class "
            "or no rows to fit on, or none to score."
        )
        words = f"{len(kept)} of {plan.words}"
        return replace(plan, folds=kept, words=words, alerts=(*plan.alerts, dropped))

    def _draw(self, plan: Validation, rows: Array) -> tuple[Fold, ...]:
        if self._spec.cv == "loo" and self.groups is None:
            # scikit-learn would store the training rows of every fold, which is quadratic.
            return tuple(Fold(rows, scored) for scored in np.arange(len(rows))[:, None])
        complete = self.times is None and self._spec.cv != "holdout"
        return tuple(
            Fold(rows, scored, None if complete else self._earlier(rows, fitted, scored))
            for fitted, scored in self._sides(plan, rows)
        )

    def _sides(self, plan: Validation, rows: Array) -> Iterator[Sides]:
        y = None if self._strata is None else self._strata[rows]
        groups = None if self.groups is None else self.groups[rows]
        draws = [draw(splitter, len(rows), y, groups) for splitter in plan.splitters]
        if self.times is not None and len(draws) > 1:
            for (fitted, period), (_, chosen) in zip(*draws, strict=True):
                yield fitted, np.intersect1d(period, chosen)
        elif y is not None and groups is not None and draws_groups_as_rows(plan):
            for splitter in plan.splitters:
                yield from draw_by_rarest(splitter, y, groups)
        else:
            yield from chain(*draws)

    def _check_size(self, rows: Array) -> None:
        spec = self._spec
        most = len(rows) if self.groups is None else count_groups(self.groups[rows])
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
        """Return those of `fitted` that come before all of `scored`, and share no group with it."""
        if self.times is None or not len(scored):
            return fitted
        allowed = self.times[rows[fitted]] < self.times[rows[scored[0]]]
        if self.groups is not None:
            allowed &= ~np.isin(self.groups[rows[fitted]], self.groups[rows[scored]])
        earlier: Array = fitted[allowed]
        return earlier

    def _can_fit(self, drawn: Validation) -> list[bool]:
        if self._y is not None:
            size = len(self._classes)
            tallies = drawn.count_codes(fitted_codes(self._y, size, self.fittable), size + 1)[
                :, :size
            ]
            enough = np.count_nonzero(tallies, axis=1) > 1
        elif self.fittable is not None:
            enough = drawn.count_codes(self.fittable.astype(np.int8), 2)[:, 1] > 0
        else:
            enough = np.array([fold.fitted is None or len(fold.fitted) > 0 for fold in drawn.folds])
        return [bool(can and len(f.scored)) for can, f in zip(enough, drawn.folds, strict=True)]

    @property
    def _limit(self) -> str:
        """The option to name in an error about too few rows."""
        split = self.split
        return "group" if split.group else "time" if split.time else "target"

    def _too_few(self, option: str, what: str) -> InputError:
        flag = "--" + option.replace("_", "-")
        return InputError(f"There are too few {what}. Use more rows, or change {flag}.", option)

    def _plan(self, rows: Array) -> Validation:
        spec, split = self._spec, self.split
        by = " and ".join(filter(None, (split.group, split.time)))
        by = f" by {by}" if by else " with copies together" * split.copies
        if spec.cv == "loo":
            if self.groups is None:
                return _drawn_by("leave-one-out", "LeaveOneOut", pooled=True)
            words = f"leave-one-{split.group}-out" if split.group else f"leave-one-out{by}"
            return _drawn_by(words, "LeaveOneGroupOut", pooled=True)
        if spec.cv == "holdout":
            return self._holdout(rows, f"one holdout{by}")

        folds, why = self._fold_count(rows)
        stratified = self._strata is not None and np.bincount(self._strata[rows]).max() >= folds
        kind = "Stratified" if stratified and not split.time else ""
        words = f"{folds} {'stratified ' if kind and not by else ''}folds{by}"
        repeats = spec.repeats if spec.cv == "repeated" else 1
        if repeats > 1:
            words = f"{repeats} × {words}"
        shuffled = {"n_splits": folds, "shuffle": True, "random_state": spec.seed}
        if split.time:
            plan = _drawn_by(words, "TimeSeriesSplit", n_splits=folds)
            plan = self._narrowed(plan, rows, _splitter("GroupKFold", **shuffled))
        elif self.groups is not None:
            many = count_groups(self.groups[rows]) > self._most_dealt
            name = "StratifiedKFold" if kind and many else f"{kind}GroupKFold"
            seeds = [(spec.seed + repeat) % 2**32 for repeat in range(repeats)]
            calls = (_splitter(name, **shuffled | {"random_state": seed}) for seed in seeds)
            plan = Validation(folds=(), splitters=tuple(calls), words=words)
        elif repeats > 1:
            name = f"Repeated{kind}KFold"
            plan = _drawn_by(words, name, n_splits=folds, n_repeats=repeats, random_state=spec.seed)
        else:
            plan = _drawn_by(words, f"{kind}KFold", pooled=False, **shuffled)
        if folds < spec.folds:
            fewer = FOLDS_CHANGED.alert(f"Using {folds} folds, not {spec.folds}: {why}.")
            plan = replace(plan, alerts=(fewer,))
        return replace(plan, pooled=folds == len(rows))

    def _holdout(self, rows: Array, words: str) -> Validation:
        size = self._spec.holdout_size
        cut = len(rows) - held_count(size, len(rows))
        spare = cut
        if self.groups is not None:
            size, found = held_share(size, len(rows)), count_groups(self.groups[rows])
            spare = min(cut, found - math.ceil(size * found))
        if spare < 1:
            raise self._too_few("holdout_size", "rows or groups left beside the holdout")
        once = {"n_splits": 1, "test_size": size, "random_state": self._spec.seed}
        if self.split.time:
            fold = call("numpy:repeat", [-1, 0], [cut, len(rows) - cut])
            plan = _drawn_by(words, "PredefinedSplit", test_fold=fold)
            return self._narrowed(plan, rows, _splitter("GroupShuffleSplit", **once))
        name = "ShuffleSplit"
        if self.groups is not None:
            name = "GroupShuffleSplit"
        elif self._strata is not None and _can_stratify(self._strata[rows], size):
            name = "StratifiedShuffleSplit"
        return _drawn_by(words, name, pooled=False, **once)

    def _narrowed(self, by_time: Validation, rows: Array, by_group: Call) -> Validation:
        """Return the plan, scoring only some groups in each period if the rows are a panel."""
        if not self.is_panel(rows):
            return by_time
        return replace(by_time, splitters=(*by_time.splitters, by_group))

    def _fold_count(self, rows: Array) -> tuple[int, str]:
        """Return the most folds, up to those asked for, that the rows allow, and what limits it."""
        most = len(rows) - 1 if self.split.time else len(rows)
        limits = [(self._spec.folds, ""), (most, f"there are only {len(rows)} training rows")]
        if self.groups is not None:
            found = count_groups(self.groups[rows])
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
            raise self._too_few(self._limit, "rows or groups for folds")
        return folds, why


def fitted_codes(codes: Array, size: int, fittable: Array | None) -> Array:
    """Return the codes, with `size` in place of those of rows that --fit-where excludes."""
    return codes if fittable is None else np.where(fittable, codes, np.int64(size))


def draws_groups_as_rows(plan: Validation) -> bool:
    """Return whether there were too many groups for StratifiedGroupKFold to be used."""
    return plan.splitters[0].path.endswith(":StratifiedKFold")


def _splitter(name: str, **keywords: object) -> Call:
    return call(f"sklearn.model_selection:{name}", **keywords)


def _drawn_by(words: str, name: str, pooled: bool = False, **keywords: object) -> Validation:
    return Validation(
        folds=(), splitters=(_splitter(name, **keywords),), words=words, pooled=pooled
    )


def _can_stratify(strata: Array, share: float) -> bool:
    counts = np.unique_counts(strata).counts
    held = held_count(share, len(strata))
    return bool(len(counts) and counts.min() > 1 and len(counts) <= min(held, len(strata) - held))


def _check(table: Table, spec: Spec, split: Split) -> None:
    if not split.time:
        return
    if spec.cv in ("repeated", "loo"):
        raise InputError(f"--cv {spec.cv} would train on the future. Use kfold or holdout.", "cv")
    if table.columns[split.time].kind not in (Kind.DATE, Kind.NUMERIC):
        raise InputError(f'"{split.time}" holds no dates or numbers to order rows by.', "time")
