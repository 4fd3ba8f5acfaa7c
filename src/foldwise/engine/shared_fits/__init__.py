"""Functions that score many parameter values with about the work of one fit.

A catalogue entry names its function in `shared_fit`. The function gets a fold and unfitted models,
costliest first, and yields each one's predicted values, or its probabilities of the sorted labels.
It may stop early, and the rest are then fitted one by one. Tests compare it with those plain fits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

from foldwise.engine.predictions import Array


@dataclass(frozen=True, eq=False)
class Matrices:
    """A prepared fold: rows to fit on, and rows to predict."""

    X: Any
    y: Array
    weight: Array | None
    scored: Any

    def fit(self, model: Any) -> Any:
        """Return the model, fitted the plain way."""
        weight = {} if self.weight is None else {"sample_weight": self.weight}
        return model.fit(self.X, self.y, **weight)

    @property
    def dense(self) -> bool:
        return not hasattr(self.X, "nnz")


def sweep(function: str, fold: Matrices, models: Sequence[Any]) -> Iterator[Array]:
    """Yield a shared fit's predictions, applying any target transform that wraps the models."""
    from sklearn.base import clone
    from sklearn.compose import TransformedTargetRegressor

    wrapper = models[0]
    if not isinstance(wrapper, TransformedTargetRegressor):
        yield from resolve_name(f"{__name__}.{function}")(fold, models)
        return
    forward, inverse = wrapper.func, wrapper.inverse_func
    if wrapper.transformer is not None:
        transformer = clone(wrapper.transformer).fit(fold.y[:, None])
        forward, inverse = transformer.transform, transformer.inverse_transform
    inner = replace(fold, y=forward(fold.y[:, None]).ravel())
    for values in sweep(function, inner, [model.regressor for model in models]):
        yield inverse(values[:, None]).ravel()
