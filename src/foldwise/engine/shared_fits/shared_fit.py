"""What a shortcut is given, and what it must give back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class SharedFit:
    """Gives what plain fits of several models would, with less work."""

    along: tuple[str, ...]
    """The parameters in which the models may differ. The first is the one that costs."""
    sweep: Callable[[Matrices, Sequence[Any]], Iterable[Array]]
    """Yields each unfitted model's amounts, or its probabilities of the sorted labels. The models
    come by falling first parameter. It may stop at any point: the rest are then fitted plainly."""
