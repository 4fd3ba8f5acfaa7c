"""The shared fit for support vector machines: one kernel matrix serves every C."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from foldwise.engine.predictions import Array
from foldwise.engine.shared_fits import Matrices

KERNEL_BYTES = 512 * 2**20


def kernels(fold: Matrices, models: Sequence[Any]) -> Iterator[Array]:
    from sklearn.base import is_regressor
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.frozen import FrozenEstimator
    from sklearn.model_selection import StratifiedKFold

    from foldwise.engine.shared_fits.precomputed import PrecomputedClassifier

    if not fold.dense or fold.weight is not None or 8 * len(fold.y) ** 2 > KERNEL_BYTES:
        return
    if hasattr(models[0], "voting"):
        models = [model.estimators[0][1] for model in models]
    if not isinstance(models[0], CalibratedClassifierCV):
        method = "predict" if is_regressor(models[0]) else "predict_proba"
        yield from _outputs(models, method, fold.X, fold.y, fold.scored)
        return
    folds, machines = models[0].cv, [model.estimator for model in models]
    if not isinstance(folds, int):
        return
    # Like CalibratedClassifierCV, calibrate on cross-validated decision values.
    splits = list(StratifiedKFold(folds).split(fold.X, fold.y))
    decide = partial(_outputs, machines, "decision_function")
    inner = [decide(fold.X[a], fold.y[a], fold.X[b]) for a, b in splits]
    order = np.argsort(np.concatenate([held for _, held in splits]))
    for position, decisions in enumerate(decide(fold.X, fold.y, fold.scored)):
        held_out = _as_matrix(np.concatenate([part[position] for part in inner])[order])
        frozen = FrozenEstimator(PrecomputedClassifier().fit(held_out, fold.y))
        # Nothing is fitted but the sigmoid, so one split that covers every row is enough.
        calibration = CalibratedClassifierCV(frozen, method=models[0].method, cv=[(order, order)])
        yield calibration.fit(held_out, fold.y).predict_proba(_as_matrix(decisions))


def _outputs(models: Sequence[Any], method: str, X: Array, y: Array, scored: Array) -> list[Array]:
    from sklearn.base import clone
    from sklearn.metrics import pairwise_kernels

    first = models[0]
    named = {"scale": 1 / (X.shape[1] * X.var()) if X.var() else 1.0, "auto": 1 / X.shape[1]}
    shape = {"gamma": named.get(first.gamma, first.gamma), "degree": first.degree}
    among, towards = (
        pairwise_kernels(rows, X, first.kernel, filter_params=True, coef0=first.coef0, **shape)
        for rows in (X, scored)
    )
    fitted = (clone(each).set_params(kernel="precomputed").fit(among, y) for each in models)
    return [getattr(each, method)(towards) for each in fitted]


def _as_matrix(decisions: Array) -> Array:
    return decisions.reshape(len(decisions), -1)
