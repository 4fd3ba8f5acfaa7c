"""Kass's CHAID: multiway splits by chi-square tests, with levels merged where they are alike."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import chdtrc, stirling2

from foldwise.engine.estimators.levels import Levels
from foldwise.engine.estimators.multiway import (
    NO_BRANCH,
    Chooser,
    MultiwayTree,
    Split,
    first_best,
    information_gain,
)
from foldwise.engine.estimators.validation import (
    check_count,
    check_range,
)
from foldwise.engine.predictions import Array


class CHAIDClassifier(MultiwayTree):
    """A tree that splits on the feature most significantly related to the class.

    Levels whose classes do not differ at `alpha_merge` share a branch: any two of a category, but
    only neighbours among a numeric feature's `bins` quantile bins. Missing values may join any
    branch. A split needs a Bonferroni-adjusted p-value of at most `alpha_split`.

    >>> tree = CHAIDClassifier(categorical_features=[0]).fit([[0], [1], [2]] * 10, list("aba") * 10)
    >>> tree.get_n_leaves()
    2
    """

    def __init__(
        self,
        max_depth: int | None = None,
        min_samples_split: int = 30,
        alpha_merge: float = 0.05,
        alpha_split: float = 0.05,
        bins: int = 10,
        categorical_features: Sequence[int] | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.alpha_merge = alpha_merge
        self.alpha_split = alpha_split
        self.bins = bins
        self.categorical_features = categorical_features

    def _check_parameters(self) -> None:
        check_count(self.min_samples_split, "min_samples_split", 2)
        check_range(self.alpha_merge, "alpha_merge", 0, 1, closed="both")
        check_range(self.alpha_split, "alpha_split", 0, 1, closed="right")
        check_count(self.bins, "bins", 2)

    def _chooser(self, X: Array, y: Array, weight: Array) -> Chooser:
        levels = Levels.binned(X, y, weight, self.is_categorical_, len(self.classes_), self.bins)
        sizes, ordered = np.diff(levels.bounds), ~self.is_categorical_
        # Features of about the same number of levels are merged together, which is much quicker.
        magnitude = np.log2(np.maximum(sizes, self.bins + 1) / (self.bins + 1)).astype(int)
        batches = [np.flatnonzero(magnitude == each) for each in np.unique(magnitude)]

        def choose(rows: Array, weight: Array) -> Split | None:
            if weight.sum() < self.min_samples_split:
                return None
            counts = levels.count(rows, weight)
            counts = counts[:, counts.any(axis=0)]
            tests: dict[int, _Test] = {}
            for batch in batches:
                tables = [levels.of(feature, counts) for feature in batch.tolist()]
                found = _test(tables, ordered[batch], self.alpha_merge)
                tests.update(zip(batch.tolist(), found, strict=True))
            best = first_best(-np.array([tests[feature].log_p for feature in sorted(tests)]))
            if len(tests[best].table) < 2 or min(tests[best].log_p, 0) > np.log(self.alpha_split):
                return None
            return tests[best].split(best, levels.edges[best], levels.of(best, counts))

        return choose


@dataclass(frozen=True, eq=False)
class _Test:
    """A feature's merged levels, and their chi-square test against the classes."""

    groups: Array
    """For each level in use, the first level of its group."""
    table: Array
    statistic: float
    log_p: float
    """The log of the Bonferroni-adjusted p-value, which may be above 0."""

    def split(self, feature: int, edges: Array | None, counts: Array) -> Split:
        used = counts.sum(axis=1) > 0
        branches = np.full(len(counts), NO_BRANCH)
        branches[used] = np.unique(self.groups, return_inverse=True)[1]
        if edges is not None:
            # A bin that is empty here goes with the bin below it, so that branches are intervals.
            nearest = np.maximum.accumulate(np.where(used, np.arange(len(used)), used.argmax()))
            branches[:-1] = branches[nearest[:-1]]
        statistics = {"chi²": self.statistic, "p": math.exp(min(self.log_p, 0))}
        return Split(feature, edges, branches, information_gain(self.table), statistics)


def _test(tables: list[Array], ordered: Array, alpha: float) -> Iterator[_Test]:
    """Merge and test each feature, from its table of levels by classes."""
    in_use = [table[table.any(axis=1)] for table in tables]
    sizes = np.array([len(table) for table in in_use])
    floating = ordered & np.array([table[-1].any() for table in tables])
    stack = np.zeros((len(tables), sizes.max(), tables[0].shape[1]))
    stack[np.arange(sizes.max()) < sizes[:, None]] = np.concatenate(in_use)
    groups = _merge(stack, sizes, ordered, np.where(floating, sizes - 1, -1), alpha)
    totals = stack.sum(axis=2, keepdims=True)
    expected = totals * (stack[0].sum(axis=0) / stack[0].sum())
    statistics = ((stack - expected) ** 2 / np.where(totals > 0, expected, 1)).sum(axis=(1, 2))
    for each, size in enumerate(sizes.tolist()):
        table, statistic, log_p = stack[each, totals[each, :, 0] > 0], statistics[each], math.inf
        if size > 1:
            ways = _groupings(size, len(table), bool(ordered[each]), bool(floating[each]))
            log_p = _log_p(statistic, (len(table) - 1) * (table.shape[1] - 1)) + math.log(ways)
        yield _Test(groups[each, :size], table, float(statistic), log_p)


def _merge(stack: Array, sizes: Array, ordered: Array, floating: Array, alpha: float) -> Array:
    """Merge each feature's most alike levels, in place, until all differ or two are left.

    `stack` is features by levels by classes, of which each feature uses `sizes` levels. Its level
    at `floating`, if any, may merge with any other. Return the level that each has merged into.
    """
    level = np.arange(stack.shape[1])
    groups = np.tile(level, (len(stack), 1))
    used = level < sizes[:, None]
    free = ~ordered[:, None] | (level == floating[:, None])
    allowed = (abs(level[:, None] - level) == 1) | free[:, :, None] | free[:, None]
    allowed &= used[:, :, None] & used[:, None] & (level[:, None] < level)
    alike = np.full(allowed.shape, -1.0)
    each, kept, gone = np.nonzero(allowed)
    alike[each, kept, gone] = alike[each, gone, kept] = _pair_p(
        stack[each, kept], stack[each, gone]
    )
    for merged in range(len(level) - 2):
        pairs = alike.reshape(len(stack), -1)
        best = pairs.max(axis=1, keepdims=True)
        each = np.flatnonzero((best[:, 0] > alpha) & (sizes - merged > 2))
        if not len(each):
            break
        kept, gone = np.divmod(np.argmax(pairs[each] >= best[each] - 1e-9, axis=1), len(level))
        kept, gone = np.minimum(kept, gone), np.maximum(kept, gone)
        stack[each, kept] += stack[each, gone]
        stack[each, gone] = 0
        groups[each] = np.where(groups[each] == gone[:, None], kept[:, None], groups[each])
        inherited = (alike[each, gone] >= 0) & (gone != floating[each])[:, None]
        partners = (alike[each, kept] >= 0) | inherited
        partners &= (level != kept[:, None]) & (level != gone[:, None])
        alike[each, gone] = alike[each, :, gone] = -1.0
        which, other = np.nonzero(partners)
        each, kept = each[which], kept[which]
        fresh = _pair_p(stack[each, kept], stack[each, other])
        alike[each, kept, other] = alike[each, other, kept] = fresh
    return groups


def _pair_p(first: Array, second: Array) -> Array:
    """Return the p-values of Pearson's tests that two rows of class counts have equal shares."""
    m, n = first.sum(axis=-1, keepdims=True), second.sum(axis=-1, keepdims=True)
    both = first + second
    terms = (first * n - second * m) ** 2 / (m * n * np.where(both > 0, both, 1))
    freedom = np.maximum((both > 0).sum(axis=-1) - 1, 1)
    return np.asarray(chdtrc(freedom, terms.sum(axis=-1)))


def _log_p(statistic: float, freedom: int) -> float:
    """Return the logarithm of a chi-square p-value, by its leading term where it underflows."""
    if (p := chdtrc(freedom, statistic)) > 0:
        return math.log(p)
    shape, x = freedom / 2, statistic / 2
    return shape * math.log(x) - x - math.lgamma(shape) - math.log(x - shape + 1)


@cache
def _groupings(levels: int, groups: int, ordered: bool, floating: bool) -> int:
    """Return the number of ways to merge `levels` into `groups`: Kass's Bonferroni multiplier."""
    if not ordered:
        return int(stirling2(levels, groups, exact=True))
    if floating:
        return math.comb(levels - 2, groups - 2) + groups * math.comb(levels - 2, groups - 1)
    return math.comb(levels - 1, groups - 1)
