"""Whether a classifier can tell two sets of rows apart, which finds changes between columns too."""

import math

import numpy as np
import pandas as pd

from foldwise.datasets.table import Table
from foldwise.engine.drift.columns import as_numbers, level_codes
from foldwise.engine.stats.arrays import Floats, ranks, subsample

LEAST_AUC = 0.6
_ERRORS = 3.7
"""Standard errors above 0.5. Folds share their training rows, which widens the usual error."""
_FOLDS = 3
_BINS = 63
_ROWS = (500, 5000)
_CELLS = 200_000


def tell_apart(
    table: Table, before: pd.DataFrame, after: pd.DataFrame
) -> tuple[float | None, bool]:
    """Return the held-out ROC AUC of telling the rows apart, and whether that counts as drift."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.metrics import roc_auc_score

    most = int(np.clip(_CELLS // before.shape[1], *_ROWS))
    before, after = (side.iloc[subsample(np.arange(len(side)), most)] for side in (before, after))
    X = np.column_stack([_encoded(table, name, before, after) for name in before.columns])
    is_after = np.arange(len(X)) >= len(before)
    # Copies of a row share a fold, or the classifier would know them by heart.
    copies = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(X), index=False))[0]
    folds = np.random.default_rng(0).permutation(len(X)) % _FOLDS
    if copies.max() > len(X) / 2:
        folds = folds[copies]
    model = HistGradientBoostingClassifier(
        max_iter=40,
        learning_rate=0.2,
        max_leaf_nodes=8,
        min_samples_leaf=10,
        max_bins=_BINS,
        class_weight="balanced",
        early_stopping=False,
        random_state=0,
    )
    X, scores = np.column_stack([_binned(column) for column in X.T]), []
    for held in (folds == fold for fold in range(_FOLDS)):
        if np.ptp(is_after[held] * 1) and np.ptp(is_after[~held] * 1):
            found = model.fit(X[~held], is_after[~held]).decision_function(X[held])
            scores.append(roc_auc_score(is_after[held], found))
    if not scores:
        return None, False
    auc, error = float(np.mean(scores)), math.sqrt((1 / len(before) + 1 / len(after)) / 12)
    return auc, auc >= max(LEAST_AUC, 0.5 + _ERRORS * error)


def _binned(values: Floats) -> Floats:
    """Return quantile bins, which the classifier would take most of its time to find by weight."""
    if len(np.unique(values)) <= _BINS:
        return values
    return np.asarray(np.ceil(ranks(values) * _BINS / len(values)))


def _encoded(table: Table, name: str, before: pd.DataFrame, after: pd.DataFrame) -> Floats:
    """Return ranks with 0 for missing, or for levels their place by how common they are."""
    if numbers := as_numbers(table.columns[name].kind, before[name], after[name]):
        return np.nan_to_num(ranks(np.concatenate(numbers)))
    codes, _ = level_codes(before[name], after[name])
    # Ties are broken at random, since the codes' own order gives away the side.
    counts = np.bincount(codes) + np.random.default_rng(0).random(codes.max() + 1)
    return np.argsort(np.argsort(counts))[codes].astype(float)
