"""Histogram boosting's very same trees, with less Python around each node.

The library still bins, counts, finds the splits and decides when to stop. Only its bookkeeping of
one growing tree is replaced, which on a few thousand rows is a third of a fit.
"""

from heapq import heappop, heappush
from types import FunctionType
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import _fit_context
from sklearn.ensemble._hist_gradient_boosting import common
from sklearn.ensemble._hist_gradient_boosting import grower as library
from sklearn.ensemble._hist_gradient_boosting.gradient_boosting import BaseHistGradientBoosting

from foldwise.engine.predictions import Array
from foldwise.engine.shortcuts.shortcut import Matrices

_LEAST_HESSIAN = 1e-3


def suits(model: Any) -> bool:
    """Return whether it is such a booster, with no constraints on its splits."""
    if not isinstance(model, BaseHistGradientBoosting):
        return False
    return model.monotonic_cst is None and model.interaction_cst is None


def fit(fold: Matrices, model: Any, *, keep: bool) -> Any:
    """Return the model fitted. Without `keep`, it may be of a class of ours."""
    if not keep and isinstance(model, ensemble.HistGradientBoostingClassifier):
        model = _Classifier(**model.get_params())
    # A copy of the library's own method, to which the name means our class. Nothing shared changes.
    plain = BaseHistGradientBoosting.fit.__wrapped__
    names = plain.__globals__ | {"TreeGrower": _Grower}
    lean = _fit_context(prefer_skip_nested_validation=True)(FunctionType(plain.__code__, names))
    return lean(model, fold.X, fold.y, fold.weight, **plain.__kwdefaults__)


class _Classifier(ensemble.HistGradientBoostingClassifier):  # type: ignore[misc]
    """It stops by its loss on held-back rows, so the loss on all the others need not be known."""

    def _check_early_stopping_loss(self, **given: Any) -> Any:
        fitted = ("raw_predictions", "y_train")
        few = {name: given[name][:1] for name in fitted} | {"sample_weight_train": None}
        return super()._check_early_stopping_loss(**given | few)


class _Node:
    """The library reads a leaf's value, rows and place in the partition by these names."""

    split: Any = None
    counts: Any = None
    children: "tuple[_Node, _Node] | None" = None

    def __init__(self, rows: Any, start: int, stop: int, depth: int, value: float) -> None:
        self.sample_indices, self.partition_start, self.partition_stop = rows, start, stop
        self.size, self.depth, self.value = stop - start, depth, value

    def __lt__(self, other: "_Node") -> bool:
        return False  # of equal gains, neither comes first


class _Grower:
    """Grows one tree, always at the leaf that gains most. It has what the library's `fit` uses."""

    total_apply_split_time = total_find_split_time = total_compute_hist_time = 0.0

    def __init__(self, X_binned: Array, gradients: Array, hessians: Array, **given: Any) -> None:
        bins, threads, constant = given["n_bins"], given["n_threads"], len(hessians) == 1
        none = np.zeros(X_binned.shape[1], np.uint8)
        self._counter = library.HistogramBuilder(
            X_binned, bins, gradients, hessians, constant, threads
        )
        self.splitter = library.Splitter(
            X_binned,
            given["n_bins_non_missing"],
            bins - 1,
            given["has_missing_values"],
            none if given["is_categorical"] is None else given["is_categorical"].astype(np.uint8),
            none.view(np.int8),
            given["l2_regularization"],
            _LEAST_HESSIAN,
            given["min_samples_leaf"],
            hessians_are_constant=constant,
            feature_fraction_per_split=given["feature_fraction_per_split"],
            rng=given["rng"],
            n_threads=threads,
        )
        self.shrinkage = given["shrinkage"]
        self.finalized_leaves: list[_Node] = []
        self._given = given
        self._fewest = 2 * given["min_samples_leaf"]
        self._root = _Node(self.splitter.partition, 0, len(X_binned), 0, 0.0)
        self._open: list[tuple[float, _Node]] = []

    def grow(self) -> None:
        root, counter = self._root, self._counter
        root.counts = counter.compute_histograms_brute(root.sample_indices)
        totals = np.frombuffer(root.counts, common.HISTOGRAM_DTYPE, counter.n_bins)
        hessians = totals["sum_hessians"].sum()
        if counter.hessians_are_constant:
            hessians = counter.hessians[0] * root.size
        if root.size >= self._fewest and hessians >= _LEAST_HESSIAN:
            self._consider(root, totals["sum_gradients"].sum(), hessians)
        nodes = [root]
        while self._open:
            node = heappop(self._open)[1]
            nodes += self._divide(node)
            if len(nodes) // 2 + 1 == self._given["max_leaf_nodes"]:
                break
            if node.depth + 1 != self._given["max_depth"]:
                self._consider_children(node)
        self.finalized_leaves = [node for node in nodes if not node.children]
        for leaf in self.finalized_leaves:
            leaf.value *= self.shrinkage

    def _consider(self, node: _Node, gradients: float, hessians: float) -> None:
        find = self.splitter.find_node_split
        node.split = find(node.size, node.counts, gradients, hessians, node.value)
        if node.split.gain > 0:
            heappush(self._open, (-node.split.gain, node))
        else:
            node.counts = None

    def _divide(self, node: _Node) -> tuple[_Node, _Node]:
        split, start, depth = node.split, node.partition_start, node.depth + 1
        left, right, size = self.splitter.split_indices(split, node.sample_indices)
        node.children = (
            _Node(left, start, start + size, depth, split.value_left),
            _Node(right, start + size, node.partition_stop, depth, split.value_right),
        )
        return node.children

    def _consider_children(self, node: _Node) -> None:
        """Only the smaller child's rows are counted: the larger has the rest."""
        assert node.children
        (left, right), split, counts = node.children, node.split, node.counts
        small, large = (left, right) if left.size < right.size else (right, left)
        node.counts = None
        if large.size < self._fewest:
            return
        few = self._counter.compute_histograms_brute(small.sample_indices)
        large.counts = self._counter.compute_histograms_subtraction(counts, few)
        small.counts = few if small.size >= self._fewest else None
        if left.size >= self._fewest:
            self._consider(left, split.sum_gradient_left, split.sum_hessian_left)
        if right.size >= self._fewest:
            self._consider(right, split.sum_gradient_right, split.sum_hessian_right)

    def make_predictor(self, binning_thresholds: list[Array]) -> Any:
        records: list[tuple[Any, ...]] = []
        bitsets: list[tuple[Array, Array]] = []
        self._record(self._root, binning_thresholds, records, bitsets)
        binned, raw = np.zeros((2, len(bitsets), 8), common.X_BITSET_INNER_DTYPE)
        for place, (bitset, levels) in enumerate(bitsets):
            binned[place] = bitset
            library.set_raw_bitset_from_binned_bitset(raw[place], bitset, levels)
        return library.TreePredictor(np.array(records, common.PREDICTOR_RECORD_DTYPE), binned, raw)

    def _record(
        self, node: _Node, edges: list[Array], records: list[Any], bitsets: list[Any]
    ) -> int:
        """Add a node and all below it, as rows of the library's table, and return its row."""
        split, row = node.split, len(records)
        gain = split.gain if split else -1
        records.append((node.value, node.size, 0, 0, 0, 0, 0, gain, node.depth, 1, 0, 0, 0))
        if not node.children:
            return row
        (left, right), column, cut = node.children, split.feature_idx, split.bin_idx
        threshold, bitset, gaps_left = 0.0, 0, left.size > right.size
        if self._given["has_missing_values"][column]:
            gaps_left = split.missing_go_to_left
        if cut == self._given["n_bins_non_missing"][column] - 1:
            threshold = np.inf
        elif split.is_categorical:
            bitset = len(bitsets)
            bitsets.append((split.left_cat_bitset, edges[column]))
        else:
            threshold = edges[column][cut]
        below = (
            self._record(left, edges, records, bitsets),
            self._record(right, edges, records, bitsets),
        )
        asks = (column, threshold, gaps_left, *below)
        kind = (0, cut, split.is_categorical, bitset)
        records[row] = (node.value, node.size, *asks, gain, node.depth, *kind)
        return row
