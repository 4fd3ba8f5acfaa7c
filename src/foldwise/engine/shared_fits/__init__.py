"""Ways to share work along a grid. The plain fit is the general case, and the oracle in tests."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from foldwise.engine.predictions import Array
from foldwise.engine.shared_fits import ensembles, kernels, linear, neighbours
from foldwise.engine.shared_fits.shared_fit import Matrices, SharedFit

SHARED_FITS: dict[str, SharedFit] = {
    "ridge": SharedFit(("alpha",), linear.ridge),
    "lasso": SharedFit(("alpha",), linear.coordinate_descent),
    "elastic-net": SharedFit(("alpha", "l1_ratio"), linear.coordinate_descent),
    "knn": SharedFit(("n_neighbors", "weights"), neighbours.neighbours),
    "svm": SharedFit(("C", "epsilon"), kernels.kernels),
    "random-forest": SharedFit(("n_estimators",), ensembles.forest),
    "extra-trees": SharedFit(("n_estimators",), ensembles.forest),
    "adaboost": SharedFit(("n_estimators",), ensembles.staged),
    "gradient-boosting": SharedFit(("max_iter",), ensembles.staged),
    "lightgbm": SharedFit(("n_estimators",), ensembles.lightgbm),
    "xgboost": SharedFit(("n_estimators",), ensembles.xgboost),
}


def sweep(shortcut: SharedFit, fold: Matrices, models: Sequence[Any]) -> Iterator[Array]:
    """Yield a shortcut's answers, through any transforms of the target that wrap the models."""
    from sklearn.base import clone
    from sklearn.compose import TransformedTargetRegressor

    wrapper = models[0]
    if not isinstance(wrapper, TransformedTargetRegressor):
        yield from shortcut.sweep(fold, models)
        return
    forward, inverse = wrapper.func, wrapper.inverse_func
    if wrapper.transformer is not None:
        transformer = clone(wrapper.transformer).fit(fold.y[:, None])
        forward, inverse = transformer.transform, transformer.inverse_transform
    inner = replace(fold, y=forward(fold.y[:, None]).ravel())
    for amounts in sweep(shortcut, inner, [model.regressor for model in models]):
        yield inverse(amounts[:, None]).ravel()
