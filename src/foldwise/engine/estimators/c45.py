"""Quinlan's C4.5, release 8: gain ratio, numeric thresholds, missing values and pruning."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv

from foldwise.engine.estimators.levels import Levels
from foldwise.engine.estimators.multiway import (
    NO_BRANCH,
    Chooser,
    MultiwayTree,
    Node,
    Split,
    first_best,
    information,
    number_branches,
)
from foldwise.engine.estimators.validation import (
    check_count,
    check_range,
)
from foldwise.engine.predictions import Array

BATCH_CELLS = 1_000_000
"""The most cells (rows × features × classes) that the search for thresholds holds in memory."""


class C45Classifier(MultiwayTree):
    """A pruned tree that splits a category by level, and a numeric feature at a threshold.

    A row whose value is missing or unseen goes down every branch, in proportion to their sizes.
    At least two branches of a split hold `min_samples_leaf` rows. A subtree becomes a leaf where
    that lowers the upper confidence limit of its errors. A lower `confidence` prunes more.

    >>> tree = C45Classifier().fit([[1], [2], [3], [7], [8], [9]], list("aaabbb"))
    >>> tree.nodes_[0].split.edges.tolist()
    [3.0]
    """

    _shares_rows = True

    def __init__(
        self,
        max_depth: int | None = None,
        min_samples_leaf: int = 2,
        confidence: float = 0.25,
        categorical_features: Sequence[int] | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.confidence = confidence
        self.categorical_features = categorical_features

    def _check_parameters(self) -> None:
        check_count(self.min_samples_leaf, "min_samples_leaf", 1)
        check_range(self.confidence, "confidence", 0, 1, closed="right")

    def _chooser(self, X: Array, y: Array, weight: Array) -> Chooser:
        return _GainRatio(X, y, self.is_categorical_, len(self.classes_), self.min_samples_leaf)

    def _prune(self, nodes: list[Node]) -> list[Node]:
        counts = np.array([node.counts for node in nodes])
        right = counts.max(axis=1)
        wrong = counts.sum(axis=1) - right
        limit = betaincinv(wrong + 1, right, 1 - self.confidence)
        estimated = np.maximum((right + wrong) * limit, wrong)
        for position, node in reversed(list(enumerate(nodes))):
            if node.split is None:
                continue
            below = node.children
            no_fewer_errors = wrong[below].sum() >= wrong[position] - 1e-3
            if no_fewer_errors or estimated[position] <= estimated[below].sum() + 0.1:
                node.split, node.children = None, []
            else:
                wrong[position], estimated[position] = wrong[below].sum(), estimated[below].sum()
        kept = [nodes[0]]
        for node in kept:
            children = [nodes[child] for child in node.children]
            node.children = list(range(len(kept), len(kept) + len(children)))
            kept.extend(children)
        return kept


class _GainRatio:
    """Chooses, of the splits with at least average gain, the one with the best gain ratio."""

    def __init__(self, X: Array, y: Array, is_categorical: Array, classes: int, least: int) -> None:
        self.categories = np.flatnonzero(is_categorical)
        self.numbers = np.flatnonzero(~is_categorical)
        self.levels = Levels(X[:, self.categories], y, classes, [None] * len(self.categories))
        self.values = np.ascontiguousarray(X[:, self.numbers].T)
        self.ordered = np.sort(self.values, axis=1)
        self.indicator = np.eye(classes)[y]
        self.least = least - 1e-9

    def __call__(self, rows: Array, weight: Array) -> Split | None:
        if weight.sum() < 2 * self.least or len(rows) < 2:
            return None
        counts = self.levels.count(rows, weight)
        counts[self.levels.bounds[1:] - 1] = 0
        by_class = self.indicator[rows] * weight[:, None]
        by_class = by_class[:, by_class.any(axis=0)]
        step = max(BATCH_CELLS // by_class.size, 1)
        found = [self._by_level(counts, weight.sum())]
        for start in range(0, len(self.numbers), step):
            found.append(self._by_threshold(self.values[start : start + step, rows], by_class))
        gain, cost, split_info, middle = np.concatenate(found, axis=1)
        net = gain - cost
        possible = np.isfinite(net)
        if not possible.any() or net.max() < 1e-9:
            return None
        eligible = np.flatnonzero(net >= net[possible].mean() - 1e-3)
        ratios = net[eligible] / split_info[eligible]
        best = eligible[first_best(ratios)]
        statistics = {"gain ratio": float(ratios.max())}
        if best < len(self.categories):
            branches = number_branches(self.levels.of(best, counts).sum(axis=1) > 0)
            return Split(int(self.categories[best]), None, branches, float(gain[best]), statistics)
        # The threshold is a value that occurs: the largest that is not above the midpoint.
        number = best - len(self.categories)
        ordered = self.ordered[number]
        edges = ordered[[np.searchsorted(ordered, middle[best], side="right") - 1]]
        branches = np.array([0, 1, NO_BRANCH])
        return Split(int(self.numbers[number]), edges, branches, float(gain[best]), statistics)

    def _by_level(self, counts: Array, total: float) -> Array:
        """Return each category's gain and split information, laid out as by `_by_threshold`."""
        sizes = counts.sum(axis=1)
        known = self.levels.total(counts)
        gain = (information(known) - self.levels.total(information(counts))) / total
        gain[self.levels.total(sizes >= self.least) < 2] = -np.inf
        unknown = np.maximum(total - known.sum(axis=1), 0)
        split_info = self.levels.total(_entropy_terms(sizes / total)) + _entropy_terms(
            unknown / total
        )
        return np.array([gain, np.zeros_like(gain), split_info, np.zeros_like(gain)])

    def _by_threshold(self, values: Array, by_class: Array) -> Array:
        """Return each numeric feature's best gain, search cost, split information and midpoint."""
        total = by_class.sum()
        order = np.argsort(values, axis=1)
        values = np.take_along_axis(values, order, axis=1)
        running = np.cumsum(by_class[order] * ~np.isnan(values)[:, :, None], axis=1)
        below, known = running[:, :-1], running[:, -1:]
        size, known_size = below.sum(axis=2), known.sum(axis=2)
        least = np.maximum(np.minimum(0.1 * known_size / self.indicator.shape[1], 25), self.least)
        allowed = (values[:, :-1] < values[:, 1:]) & (size >= least) & (known_size - size >= least)
        number, cut = np.nonzero(allowed)
        left = below[number, cut]
        after = information(left) + information(np.maximum(known[number, 0] - left, 0))
        gains = np.full(allowed.shape, -np.inf)
        gains[number, cut] = (information(known[:, 0])[number] - after) / total
        gain = gains.max(axis=1)
        each, cut = np.arange(len(values)), np.argmax(gains >= gain[:, None] - 1e-9, axis=1)
        cost = np.log2(np.maximum(allowed.sum(axis=1), 1)) / total
        gain[gain <= cost] = -np.inf
        ends = np.array([size[each, cut], known_size[:, 0], np.full(len(values), total)])
        split_info = _entropy_terms(np.diff(ends, axis=0, prepend=0) / total).sum(axis=0)
        low, high = values[each, cut], values[each, cut + 1]
        middle = np.minimum(low / 2 + high / 2, np.nextafter(high, -np.inf))
        return np.array([gain, cost, split_info, middle])


def _entropy_terms(shares: Array) -> Array:
    """Return -p log2(p) for each share p."""
    return np.asarray(-shares * np.log2(np.where(shares > 0, shares, 1)))
