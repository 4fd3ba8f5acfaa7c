"""The multilayer perceptron."""

from dataclasses import replace
from typing import Any

from foldwise.codegen.call import Call
from foldwise.engine.models.boosting import EARLY_STOPPING, stops_early
from foldwise.engine.models.entry import (
    LARGE,
    SEEDS,
    Effort,
    Model,
    Parameter,
    Setting,
    choice,
    count,
    non_negative,
    positive,
)
from foldwise.engine.spec import Range
from foldwise.errors import InputError


def _layers(sizes: str) -> tuple[int, ...]:
    return tuple(map(int, sizes.split("x")))


def _perceptron(setting: Setting) -> Call:
    params = {name: value for name, value in setting.params.items() if name != "early_stopping"}
    if stops_early(setting):
        params["early_stopping"] = True
    if "hidden_layer_sizes" in params:
        params["hidden_layer_sizes"] = _layers(params["hidden_layer_sizes"])
    stem = "sklearn.neural_network:MLP"
    if dropout := params.pop("dropout", 0):
        if params.pop("solver", "adam") != "adam":
            raise InputError("dropout needs solver=adam. Leave out one of the two.", "params")
        stem, params["dropout"] = "foldwise.engine.estimators.dropout:DropoutMLP", dropout
    return replace(setting, params=params).either(
        f"{stem}Classifier", f"{stem}Regressor", max_iter=1000, random_state=setting.seed
    )


def _seconds(rows: int, width: int, params: dict[str, Any]) -> float:
    sizes = _layers(params["hidden_layer_sizes"])
    weights = sum(a * b for a, b in zip((width, *sizes), sizes, strict=False))
    epochs = min(params["max_iter"], 30 if rows > LARGE else 400)
    return float(epochs * rows * (2e-6 + weights * 2.5e-10))


MLP = Model(
    name="mlp",
    title="Multilayer perceptron",
    help="A small neural network. It wants many rows.",
    parameters=(
        Parameter(
            "hidden_layer_sizes",
            "100",
            "The units in each hidden layer: 100 is one layer, 64x32 is two.",
            pattern=r"[1-9]\d{0,4}([x,][1-9]\d{0,4})*",
        ),
        non_negative("alpha", 0.0001, "The penalty on the weights. Larger overfits less."),
        non_negative(
            "dropout", 0.0, "The share of hidden units switched off at each step.", high=0.9
        ),
        choice("activation", ("relu", "tanh", "logistic", "identity"), "The activation function."),
        EARLY_STOPPING,
        positive("learning_rate_init", 0.001, "The size of the first steps.", common=False),
        choice("solver", ("adam", "lbfgs", "sgd"), "The optimiser.", common=False),
        count("batch_size", "auto", "The rows in a step.", words=("auto",), common=False),
        count("max_iter", 1000, "The most passes over the rows.", common=False),
    ),
    estimator=_perceptron,
    space=lambda task, spread: {"hidden_layer_sizes": ("100", "64x32"), "alpha": (1e-4, 0.1, 1.0)},
    seconds=_seconds,
    scales=True,
    scales_target=True,
    effort=Effort("max_iter", 15, counts_trees=False),
    variations={
        "alpha": Range(0.01, 30.0),
        "hidden_layer_sizes": ("16", "32", "64", "32x16", "64x64"),
        "max_iter": Range(20, 400),
        **SEEDS,
    },
)
