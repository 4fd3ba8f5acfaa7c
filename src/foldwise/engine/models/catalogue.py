"""Every model, by name. Reading the catalogue imports no scikit-learn."""

from foldwise.engine.models import (
    bayes,
    boosting,
    discriminant,
    distance,
    gaussian,
    linear,
    neural,
    splines,
    trees,
)
from foldwise.engine.models.entry import Model
from foldwise.engine.spec import Task

AUTO = "auto"
"""The blend of several models that a time budget allows. It has no entry of its own."""
DEFAULT_BUDGET = 60.0

MODELS: dict[str, Model] = {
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
        neural.MLP,
    )
}
MEMBERS = MODELS | {gaussian.GAUSSIAN_PROCESS.name: gaussian.GAUSSIAN_PROCESS}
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
