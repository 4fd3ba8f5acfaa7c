"""Every model, by name. Reading the catalogue imports no scikit-learn."""

from collections import UserDict
from collections.abc import Iterator

from foldwise.engine.models import (
    bayes,
    boosting,
    discriminant,
    distance,
    gaussian,
    linear,
    neural,
    own,
    splines,
    trees,
)
from foldwise.engine.models.entry import Model
from foldwise.engine.spec import Task

AUTO = "auto"
"""The blend of several models that a time budget allows. It has no entry of its own."""
DEFAULT_BUDGET = 60.0


class Catalogue(UserDict[str, Model]):
    """The built-in models, which are its `data`, and then those of installed packages.

    It also finds the entries for an estimator given in Python, but does not list them.
    """

    def __missing__(self, name: str) -> Model:
        if name in ("", AUTO):  # these are asked for often, and need no look at the packages
            raise KeyError(name)
        return own.GIVEN.get(name) or own.installed()[name]

    def __contains__(self, name: object) -> bool:
        try:
            return bool(self[str(name)])
        except KeyError:
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(self.data | own.installed())

    def __len__(self) -> int:
        return len(self.data | own.installed())


MODELS = Catalogue(
    {
        model.name: model
        for model in (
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
    }
)
_ONLY_IN_BLENDS = (gaussian.GAUSSIAN_PROCESS, boosting.LIGHTGBM_ON_LEVELS, neural.RAMP_NETWORK)
MEMBERS = Catalogue(MODELS.data | {model.name: model for model in _ONLY_IN_BLENDS})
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
