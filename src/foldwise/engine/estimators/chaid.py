"""Kass's CHAID: multiway splits by chi-square tests, with levels merged where they are alike."""

import math
from collections.abc import Sequence
from functools import cache
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from scipy.special import chdtrc, stirling2
from sklearn.utils._param_validation import Interval

from foldwise.engine.estimators.levels import Levels
from foldwise.engine.estimators.multiway import (
    NO_BRANCH,
    Chooser,
    MultiwayTree,
    Split,
    first_best,
    information_gain,
)
from foldwise.engine.predictions import Array


class CHAIDClassifier(MultiwayTree):
    """A tree that splits on the feature most significantly related to the class.

    Levels whose classes do not differ at `alpha_merge` share a branch: any two of a category, but
    only neighbours among a number's `bins` quantile bins. Missing values may join any branch. A
    split needs a Bonferroni-adjusted p-value of at most `alpha_split`.

    >>> tree = CHAIDClassifier(categorical_features=[0]).fit([[0], [1], [2]] * 10, list("aba") * 10)
    >>> tree.get_n_leaves()
    2
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "max_depth": [Interval(Integral, 1, None, closed="left"), None],
        "min_samples_split": [Interval(Integral, 2, None, closed="left")],
        "alpha_merge": [Interval(Real, 0, 1, closed="both")],
        "alpha_split": [Interval(Real, 0, 1, closed="right")],
        "bins": [Interval(Integral, 2, None, closed="left")],
        "categorical_features": ["array-like", None],
    }

    def __init__(
        self,
        max_depth: int | None = None,
        min_samples_split: int = 10,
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

    def _chooser(self, X: Array, y: Array, weight: Array) -> Chooser:
        levels = Levels.binned(X, y, weight, self.is_categorical_, len(self.classes_), self.bins)

        def choose(rows: Array, weight: Array) -> Split | None:
            if weight.sum() < self.min_samples_split:
                return None
            counts = levels.count(rows, weight)
            counts = counts[:, counts.any(axis=0)]
            tested = [
                self._test(feature, edges, levels.of(feature, counts))
                for feature, edges in enumerate(levels.edges)
                if np.count_nonzero(levels.of(feature, counts).any(axis=1)) > 1
            ]
            if not tested:
                return None
            log_p, split = tested[first_best(-np.array([log_p for log_p, _ in tested]))]
            return split if min(log_p, 0) <= math.log(self.alpha_split) else None

        return choose

    def _test(self, feature: int, edges: Array | None, counts: Array) -> tuple[float, Split]:
        """Return a feature's split, after the logarithm of its adjusted p-value."""
        used = counts.any(axis=1)
        ordered, floating = edges is not None, bool(used[-1])
        groups, table = _merge(counts[used], ordered, floating, self.alpha_merge)
        branches = np.full(len(counts), NO_BRANCH)
        branches[used] = groups
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
        statistic = float(((table - expected) ** 2 / expected).sum())
        freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
        ways = _groupings(len(groups), len(table), ordered, floating)
        log_p = _log_p(statistic, freedom) + math.log(ways)
        statistics = {"chi-square": statistic, "p": math.exp(min(log_p, 0))}
        if ordered:
            # A bin that is empty here goes with the bin below it, so that branches are intervals.
            nearest = np.maximum.accumulate(np.where(used, np.arange(len(used)), used.argmax()))
            branches[:-1] = branches[nearest[:-1]]
        return log_p, Split(feature, edges, branches, information_gain(table), statistics)


def _merge(table: Array, ordered: bool, floating: bool, alpha: float) -> tuple[Array, Array]:
    """Merge the most alike levels until all differ or two are left.

    Return each level's group, and the table of groups by classes. If `floating`, the last level
    is exempt from the order.
    """
    table = table.copy()
    groups = np.arange(len(table))
    allowed = groups[:, None] != groups
    if ordered:
        allowed = abs(groups[:, None] - groups) == 1
        if floating:
            allowed[-1, :-1] = allowed[:-1, -1] = True
    alike = np.where(allowed, _pair_p(table[:, None], table), -1.0)
    for _ in range(len(table) - 2):
        kept, gone = sorted(divmod(first_best(alike.ravel()), len(table)))
        if alike[kept, gone] <= alpha:
            break
        table[kept] += table[gone]
        groups[groups == gone] = kept
        partners = alike[kept] >= 0
        if not (ordered and floating and gone == len(table) - 1):
            partners |= alike[gone] >= 0
        partners[[kept, gone]] = False
        alike[gone] = alike[:, gone] = -1.0
        alike[kept] = alike[:, kept] = np.where(partners, _pair_p(table[kept], table), -1.0)
    left, groups = np.unique(groups, return_inverse=True)
    return groups, table[left]


def _pair_p(first: Array, second: Array) -> Array:
    """Return the p-values of Pearson's tests that two rows of class counts have equal shares."""
    m, n = first.sum(axis=-1, keepdims=True), second.sum(axis=-1, keepdims=True)
    both = first + second
    terms = (first * n - second * m) ** 2 / (m * n * np.where(both > 0, both, 1))
    freedom = np.maximum((both > 0).sum(axis=-1) - 1, 1)
    return np.asarray(chdtrc(freedom, terms.sum(axis=-1)))


def _log_p(statistic: float, freedom: int) -> float:
    """Return the logarithm of a chi-square p-value, from the tail's leading term if it underflows."""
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
