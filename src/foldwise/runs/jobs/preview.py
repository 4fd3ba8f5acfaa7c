"""A small chart of a candidate's held-out predictions, while its job is still running."""

from collections.abc import Sequence

import numpy as np

from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.stats.scored_rows import Sweep
from foldwise.runs.store.state import Preview

_ROWS_OF_A_FOLD = 400
_CURVE_POINTS = 60
_SCATTER_POINTS = 300


def sample_of(rows: Predictions, positive: int | None, most: int = _ROWS_OF_A_FOLD) -> Array:
    """Return pairs of an actual value and its prediction, for evenly spaced rows of a fold.

    For classes, a pair says whether the row is in a class, and gives that class's probability.
    """
    step = len(rows) // most + 1
    actual, predicted = rows.actual[::step], rows.predicted[::step]
    if rows.probability is not None:
        predicted = rows.probability[::step]
        if positive is not None:
            actual, predicted = actual == positive, predicted[:, positive]
        elif actual.ndim == 1:
            actual = actual[:, None] == np.arange(predicted.shape[1])
    return np.column_stack([actual.ravel(), predicted.ravel()]).astype(np.float32)


def preview_of(samples: Sequence[Array], *, classes: bool) -> Preview | None:
    """Return the ROC curve of the folds' samples, or their predicted against actual values."""
    pairs = np.concatenate(samples)
    x, y = pairs[np.isfinite(pairs).all(axis=1)].astype(float).T
    if not len(x):
        return None
    if not classes:
        step = len(x) // _SCATTER_POINTS + 1
        return Preview("predicted", tuple(x[::step].tolist()), tuple(y[::step].tolist()))
    sweep = Sweep.of(x == 1, y)
    if not sweep.has_both_classes:
        return None
    fpr, tpr = (rate[sweep.places(_CURVE_POINTS)].round(3) for rate in (sweep.fpr, sweep.tpr))
    return Preview("roc", tuple(fpr.tolist()), tuple(tpr.tolist()))
