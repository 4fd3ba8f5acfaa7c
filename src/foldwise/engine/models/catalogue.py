"""Every model, by name. The entries are imported on first use, and import no scikit-learn."""

from __future__ import annotations

from collections import UserDict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from foldwise.engine.spec import Task

if TYPE_CHECKING:
    from foldwise.engine.models.entry import Model

AUTO = "auto"
"""The blend of several models that a time budget allows. It has no entry of its own."""
DEFAULT_BUDGET = 60.0


def _built_in() -> Iterable[Model]:
    from foldwise.engine.models import (
        bayes,
        boosting,
        discriminant,
        distance,
        linear,
        neural,
        splines,
        trees,
    )

    return (
        linear.BASELINE,
        linear.LINEAR,
        linear.RIDGE,
        linear.LASSO,
        linear.ELASTIC_NET,
        linear.BAYESIAN_RIDGE,
        splines.MARS,
        linear.LOGISTIC,
        linear.ORDINAL_LOGISTIC,
        linear.SGD,
        discriminant.LDA,
        discriminant.QDA,
        bayes.NAIVE_BAYES,
        bayes.BAYES_NET,
        distance.KNN,
        distance.SVM,
        trees.TREE,
        trees.ID3,
        trees.C45,
        trees.CHAID,
        trees.RANDOM_FOREST,
        trees.EXTRA_TREES,
        boosting.ADABOOST,
        boosting.GRADIENT_BOOSTING,
        boosting.LIGHTGBM,
        boosting.XGBOOST,
        boosting.CATBOOST,
        neural.MLP,
    )


def _in_blends() -> Iterable[Model]:
    from foldwise.engine.models import boosting, gaussian, neural

    only_here = (gaussian.GAUSSIAN_PROCESS, boosting.LIGHTGBM_ON_LEVELS, neural.RAMP_NETWORK)
    return (*_built_in(), *only_here)


class Catalogue(UserDict[str, "Model"]):
    """The built-in models, which are its `data`, and then those of installed packages.

    It also finds the entries for an estimator given in Python, but does not list them.
    """

    def __init__(self, entries: Callable[[], Iterable[Model]]) -> None:
        self._entries = entries

    @cached_property
    def data(self) -> dict[str, Model]:  # type: ignore[override]
        return {model.name: model for model in self._entries()}

    def __missing__(self, name: str) -> Model:
        from foldwise.engine.models import own

        if name in ("", AUTO):  # these are asked for often, and need no look at the packages
            raise KeyError(name)
        return own.GIVEN.get(name) or own.installed()[name]

    def __contains__(self, name: object) -> bool:
        try:
            return bool(self[str(name)])
        except KeyError:
            return False

    def __iter__(self) -> Iterator[str]:
        from foldwise.engine.models import own

        return iter(self.data | own.installed())

    def __len__(self) -> int:
        return sum(1 for _ in self)


MODELS = Catalogue(_built_in)
MEMBERS = Catalogue(_in_blends)
"""The models that a blend may hold."""


def default_model(task: Task) -> str:
    """Return the model that a task gets when none is named."""
    return "linear" if task is Task.REGRESSION else "logistic"


def models_for(task: Task) -> list[Model]:
    """Return the models that serve a task.

    >>> [model.name for model in models_for(Task.REGRESSION)][:3]
    ['baseline', 'linear', 'ridge']
    """
    return [model for model in MODELS.values() if task in model.tasks]
