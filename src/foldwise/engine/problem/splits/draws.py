"""Reproduces scikit-learn's splitters with numpy alone.

Importing scikit-learn is too slow for the app. Each function here uses random numbers in the same
order as the library, and tests check that the rows are equal.
"""

import math
from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np
from numpy.random import RandomState

from foldwise.codegen.call import Call, build
from foldwise.engine.predictions import Array

Sides: TypeAlias = tuple[Array, Array]
"""The training positions and the validation positions."""

_SHUFFLED = {"n_splits": None, "shuffle": True, "random_state": None}
_REPEATED = {"n_splits": None, "n_repeats": None, "random_state": None}
_ONCE = {"n_splits": 1, "test_size": None, "random_state": None}
_ARGUMENTS: dict[str, Mapping[str, object]] = {
    **dict.fromkeys(("KFold", "StratifiedKFold", "GroupKFold", "StratifiedGroupKFold"), _SHUFFLED),
    **dict.fromkeys(("RepeatedKFold", "RepeatedStratifiedKFold"), _REPEATED),
    **dict.fromkeys(("ShuffleSplit", "StratifiedShuffleSplit", "GroupShuffleSplit"), _ONCE),
    "TimeSeriesSplit": {"n_splits": None},
    "PredefinedSplit": {"test_fold": None},
    "LeaveOneGroupOut": {},
}
"""Each supported splitter's keywords, with the only supported value, or None for any."""


def draw(splitter: Call, count: int, y: Array | None, groups: Array | None) -> Iterator[Sides]:
    """Yield what the splitter's own `split` yields for `count` rows.

    >>> by_time = Call("sklearn.model_selection:TimeSeriesSplit", (), {"n_splits": 2})
    >>> [scored.tolist() for _, scored in draw(by_time, 6, None, None)]
    [[2, 3], [4, 5]]
    """
    name, given = splitter.path.partition(":")[2], splitter.keywords
    _check_arguments(name, splitter)
    y, groups = y if "Stratified" in name else None, groups if "Group" in name else None
    if name.endswith("ShuffleSplit"):
        yield hold_out(count, given["test_size"], given["random_state"], y, groups)
    elif name.endswith("KFold"):
        random, folds = RandomState(given["random_state"]), given["n_splits"]
        for _ in range(given.get("n_repeats", 1)):
            yield from _splits(_assign_folds(count, folds, random, y, groups), range(folds))
    elif name == "TimeSeriesSplit":
        size = count // (given["n_splits"] + 1)
        for start in range(count - given["n_splits"] * size, count, size):
            yield np.arange(start), np.arange(start, start + size)
    elif name == "PredefinedSplit":
        yield from _splits(build(given["test_fold"]), range(1))
    else:
        assert groups is not None
        codes, found = _coded(groups)
        yield from _splits(codes, range(found))


def draw_by_rarest(splitter: Call, y: Array, groups: Array) -> Iterator[Sides]:
    """Yield splits of whole groups, stratifying each group by its rarest class."""
    codes, found = _coded(groups)
    rarest = np.full(found, len(y))
    np.minimum.at(rarest, codes, np.bincount(y)[y])
    for _, scored in draw(splitter, found, rarest, None):
        held = np.isin(codes, scored)
        yield np.flatnonzero(~held), np.flatnonzero(held)


def _check_arguments(name: str, splitter: Call) -> None:
    """Refuse arguments that this module would ignore, since the script would then differ."""
    known, given = _ARGUMENTS.get(name), splitter.keywords
    if (
        known is None
        or splitter.args
        or given.keys() != known.keys()
        or any(given[key] is None or only not in (None, given[key]) for key, only in known.items())
    ):
        raise NotImplementedError(f"There is no stand-in for {splitter}.")


def held_count(size: float, count: int) -> int:
    """Return how many of `count` rows a share holds out. A size from 1 up is already a count."""
    return int(size) if size >= 1 else math.ceil(size * count)


def held_share(size: float, count: int) -> float:
    """Return a size as a share of `count` rows, for splitters that count groups and not rows."""
    return size / count if size >= 1 else size


def hold_out(
    count: int, share: float, seed: int, y: Array | None = None, groups: Array | None = None
) -> Sides:
    """Return the split of `train_test_split`, or with `groups` that of `GroupShuffleSplit`."""
    if groups is not None:
        codes, found = _coded(groups)
        held = np.isin(codes, hold_out(found, share, seed)[1])
        return np.flatnonzero(~held), np.flatnonzero(held)
    random, scored = RandomState(seed), held_count(share, count)
    if y is None:
        shuffled = random.permutation(count)
        return shuffled[scored:], shuffled[:scored]
    classes = _members(_coded(y)[0])
    sizes = np.array([len(own) for own in classes])
    quotas = _apportion(sizes, count - scored, random)
    _apportion(sizes - quotas, scored, random)  # called only to advance `random`
    parts = [
        np.split(random.permutation(own), [quota])
        for own, quota in zip(classes, quotas, strict=True)
    ]
    fitted, rest = (np.concatenate(side) for side in zip(*parts, strict=True))
    return random.permutation(fitted), random.permutation(rest)


def _apportion(sizes: Array, seats: int, random: RandomState) -> Array:
    """Share `seats` in proportion to `sizes`, by largest remainder and then by lot."""
    remainders, whole = np.modf(sizes / sizes.sum() * seats)
    quotas: Array = whole.astype(int)
    for remainder in np.unique(remainders)[::-1]:
        if (spare := seats - int(quotas.sum())) <= 0:
            break
        quotas[random.permutation(np.flatnonzero(remainders == remainder))[:spare]] += 1
    return quotas


def _assign_folds(
    count: int, folds: int, random: RandomState, y: Array | None, groups: Array | None
) -> Array:
    """Return each row's validation fold."""
    if groups is not None:
        codes, found = _coded(groups)
        if y is None:
            return _assign_folds(found, folds, random, None, None)[codes]
        labels, classes = _coded(y)
        counts = np.bincount(codes * classes + labels, minlength=found * classes)
        return _assign_groups(counts.reshape(found, classes), folds, random)[codes]
    assigned, in_turn = np.empty(count, dtype=int), np.arange(count) % folds
    if y is None:
        assigned[random.permutation(count)] = np.sort(in_turn)
        return assigned
    for own in sorted(_members(_coded(y)[0]), key=lambda own: own[0]):
        turns, in_turn = np.split(in_turn, [len(own)])
        assigned[own] = random.permutation(np.sort(turns))
    return assigned


def _assign_groups(counts: Array, folds: int, random: RandomState) -> Array:
    """Return each group's fold from its class counts, placing the most unbalanced first."""
    shuffled, totals = random.permutation(len(counts)), counts.sum(axis=0)
    assigned, held = np.empty(len(counts), dtype=int), np.zeros((folds, len(totals)))
    each_fold = np.eye(folds)[:, :, None]
    for group in shuffled[np.argsort(-counts[shuffled].std(axis=1), kind="stable")]:
        trials = (held + each_fold * counts[group]) / totals
        unevenness = trials.std(axis=1).mean(axis=1).tolist()
        sizes, best = held.sum(axis=1).tolist(), 0
        for fold, own in enumerate(unevenness):
            least = unevenness[best]
            # The tolerance of np.isclose, which is slow on single numbers.
            if own < least or (sizes[fold] < sizes[best] and own - least <= 1e-8 + 1e-5 * least):
                best = fold
        assigned[group] = best
        held[best] += counts[group]
    return assigned


def _splits(assigned: Array, folds: range) -> Iterator[Sides]:
    for fold in folds:
        yield np.flatnonzero(assigned != fold), np.flatnonzero(assigned == fold)


def _coded(values: Array) -> tuple[Array, int]:
    """Return the values renumbered consecutively from 0, and how many distinct ones there are."""
    ranks = np.cumsum(np.bincount(values) > 0)
    return ranks[values] - 1, int(ranks[-1])


def _members(codes: Array) -> list[Array]:
    """Return the positions that hold each code."""
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
