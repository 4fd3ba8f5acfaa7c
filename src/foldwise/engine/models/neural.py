"""The multilayer perceptron, and the one on ramps that only `auto` tries."""

from dataclasses import replace
from typing import Any

from foldwise.codegen.call import Call
from foldwise.engine.models.boosting import EARLY_STOPPING, LIGHTGBM, stops_early
from foldwise.engine.models.entry import (
    LARGE,
    ONE_CLASS_A_ROW,
    REGRESSION,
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
from foldwise.engine.spec import Range, Task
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


def _ramp_network(setting: Setting) -> Call:
    params = dict(setting.params)
    if params.pop("weighs_columns"):
        judge = {
            "n_estimators": 12 if setting.task is Task.MULTICLASS else 40,
            "learning_rate": 0.2,
            "num_leaves": 10,
            "colsample_bytree": 0.6,
            "reg_lambda": 1.0,
            "max_bin": 31,
            "importance_type": "gain",
        }
        params["judge"] = LIGHTGBM.estimator(replace(setting, params=judge))
    stem = "foldwise.engine.estimators.ramp_network:RampNetwork"
    return replace(setting, params=params).either(
        f"{stem}Classifier", f"{stem}Regressor", random_state=setting.seed
    )


def _ramp_seconds(rows: int, width: int, params: dict[str, Any]) -> float:
    weights = (width + min(width, 20) * params["bins"] + params["units"]) * params["units"]
    passes = params["max_iter"] * params.get("n_networks", 1)
    return float(0.04 + passes * rows * (6e-7 + weights * 7e-11))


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

RAMP_NETWORK = Model(
    name="ramp-network",
    title="Ramp network",
    help="A neural network on a piecewise-linear encoding of each column.",
    tasks=(*ONE_CLASS_A_ROW, *REGRESSION),
    estimator=_ramp_network,
    space=lambda task, spread: {},
    seconds=_ramp_seconds,
    scales=True,
    most_levels=300,
    sparse=False,
    effort=Effort("max_iter", 8, counts_trees=False),
    variations={
        "max_iter": Range(2, 300),
        "bins": Range(1, 24),
        "alpha": Range(0.01, 1.0),
        "weight_decay": Range(0.01, 10.0),
        **SEEDS,
    },
)
