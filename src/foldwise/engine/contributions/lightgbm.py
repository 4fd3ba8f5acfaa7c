"""LightGBM's own TreeSHAP values, computed once for all the rows that a tree treats alike."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from foldwise.engine.predictions import Array

# With fewer rows, more columns or several classes, going tree by tree costs more than it saves.
_FEWEST_ROWS = 4000
_MOST_COLUMNS = 100


def lightgbm_contributions(booster: Any, rows: Any) -> Array:
    """Return what `booster.predict(rows, pred_contrib=True)` does."""
    is_long = isinstance(rows, np.ndarray) and len(rows) >= _FEWEST_ROWS
    if not is_long or rows.shape[1] > _MOST_COLUMNS or booster.num_model_per_iteration() > 1:
        return np.asarray(booster.predict(rows, pred_contrib=True))
    columns = [pd.factorize(column, use_na_sentinel=False) for column in rows.T.astype(float)]
    total = np.zeros((len(rows), rows.shape[1] + 1))
    for number, tree in enumerate(booster.dump_model()["tree_info"]):
        codes = _alike(tree["tree_structure"], columns)
        examples = np.empty(codes.max() + 1, dtype=np.intp)
        examples[codes] = np.arange(len(rows))
        total += booster.predict(
            rows[examples], pred_contrib=True, start_iteration=number, num_iteration=1
        ).take(codes, axis=0)
    return total


def _alike(tree: dict[str, Any], columns: list[Any]) -> Array:
    """Return a code for each row, shared by those that go the same way at every split."""
    by_column = defaultdict(list)
    for split in _splits(tree):
        by_column[split["split_feature"]].append(split)
    keys, size = np.zeros(len(columns[0][0]), dtype=np.int64), 1
    for column, splits in by_column.items():
        codes, values = columns[column]
        count = len(values)
        if all(own["decision_type"] == "<=" and own["missing_type"] != "Zero" for own in splits):
            # Missing values sort after infinity, and so get a bin of their own.
            edges = np.unique([*(own["threshold"] for own in splits), np.inf])
            codes, count = np.searchsorted(edges, values)[codes], len(edges) + 1
        if size * count >= 2**63:
            keys, size = pd.factorize(keys)[0], len(keys)
        keys, size = keys * count + codes, size * count
    return pd.factorize(keys)[0]


def _splits(tree: dict[str, Any]) -> Iterator[dict[str, Any]]:
    waiting = [tree]
    while waiting:
        if "split_feature" in (node := waiting.pop()):
            waiting += node["left_child"], node["right_child"]
            yield node
