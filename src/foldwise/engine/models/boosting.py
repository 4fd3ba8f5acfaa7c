"""AdaBoost and gradient boosting."""

import math
from dataclasses import replace
from typing import Any

from foldwise.codegen.call import Call, call
from foldwise.engine.models.entry import (
    CLASSIFICATION,
    LARGE,
    REGRESSION,
    SEEDS,
    TREE_SPREAD,
    Effort,
    Lighter,
    Model,
    Parameter,
    Setting,
    SharedFit,
    choice,
    count,
    non_negative,
    plain_name,
    positive,
    with_encoded_labels,
)
from foldwise.engine.models.trees import DEPTH
from foldwise.engine.spec import Range, Spec, Task, Value
from foldwise.errors import InputError

_ROUNDS = "The number of trees. More fit closer, and may overfit."
_RATE = "How much each tree counts. Smaller is steadier, and needs more trees."
_LEAVES = "The most leaves in a tree."
_L2 = "Shrinks the leaves' values."
_CATBOOST_ROUNDS = {"n_estimators": 500, "learning_rate": 0.06}
"""Left alone, CatBoost ties its rate to the rounds, so fewer rounds would not fit less closely."""
_LONGEST_STEP = 0.4
"""At a higher learning rate, a booster no longer behaves as it does at a low one."""

EARLY_STOPPING = choice(
    "early_stopping",
    ("auto", True, False),
    f"Stop when a tenth of the rows stops improving. auto: past {LARGE:,} rows.",
)

QUANTILE = "quantile"
_ONE_OUTPUT = (Task.BINARY, Task.REGRESSION)
_SHAPES = (
    *(
        Parameter(
            name,
            None,
            f"The prediction may only {way} with these numeric features.",
            words=(None,),
            columns=True,
            tasks=_ONE_OUTPUT,
            common=False,
        )
        for name, way in (("increasing", "rise"), ("decreasing", "fall"))
    ),
    positive(
        QUANTILE,
        None,
        "Predict this quantile of the target, such as 0.9, in place of its mean.",
        high=0.999,
        words=(None,),
        tasks=REGRESSION,
        common=False,
    ),
)


def _shaped(setting: Setting, constraints: str, quantile: str, **loss: str) -> Setting:
    """Return the setting with any constraints and quantile under a library's own names."""
    params = dict(setting.params)
    if level := params.pop(QUANTILE, None):
        if "loss" in params:
            raise InputError("A quantile has its own loss. Leave out loss or quantile.", "params")
        params |= loss | {quantile: level}
    if setting.monotone:
        # For these losses the libraries set each leaf afresh, which can break a constraint.
        if level or params.get("loss") == "absolute_error":
            cause = "quantile" if level else "loss=absolute_error"
            raise InputError(
                f"A monotone constraint cannot hold with {cause}. Choose one.", "params"
            )
        params[constraints] = tuple(setting.monotone)
    return replace(setting, params=params)


def quantile_of(spec: Spec) -> float | None:
    """Return the quantile that the spec's model is asked to predict, if any."""
    if spec.model not in (GRADIENT_BOOSTING.name, LIGHTGBM.name, XGBOOST.name, CATBOOST.name):
        return None
    given = (value for name, value in spec.params.items() if plain_name(name) == QUANTILE)
    return next((value for value in given if isinstance(value, float)), None)


def stops_early(setting: Setting) -> bool:
    """Return whether to use early stopping, which needs enough rows of every class."""
    asked = setting.params.get("early_stopping", "auto")
    if asked != "auto":
        return bool(asked)
    return setting.rows > LARGE and (setting.regression or setting.rarest >= 10)


def _histogram(setting: Setting) -> Call:
    params = _shaped(setting, "monotonic_cst", "quantile", loss="quantile").params
    if setting.rows > LARGE and not stops_early(setting):
        params["early_stopping"] = False
    if setting.categories:
        params["categorical_features"] = setting.categories
    return replace(setting, params=params).either(
        "sklearn.ensemble:HistGradientBoostingClassifier",
        "sklearn.ensemble:HistGradientBoostingRegressor",
        random_state=setting.seed,
    )


def _adaboost(setting: Setting) -> Call:
    params = dict(setting.params)
    if "max_depth" in params:
        tree = "DecisionTreeRegressor" if setting.regression else "DecisionTreeClassifier"
        params["estimator"] = call(f"sklearn.tree:{tree}", max_depth=params.pop("max_depth"))
    return replace(setting, params=params).either(
        "sklearn.ensemble:AdaBoostClassifier",
        "sklearn.ensemble:AdaBoostRegressor",
        random_state=setting.seed,
    )


def _lightgbm(setting: Setting) -> Call:
    return _shaped(setting, "monotone_constraints", "alpha", objective="quantile").either(
        "lightgbm:LGBMClassifier",
        "lightgbm:LGBMRegressor",
        random_state=setting.seed,
        n_jobs=1,
        verbose=-1,
    )


def _lightgbm_on_levels(setting: Setting) -> Call:
    # LightGBM's own limits, of 100 rows a group, would leave most levels of a small table unused.
    levels = {"categorical_column": setting.categories, "min_data_per_group": 10, "cat_smooth": 5}
    return _lightgbm(replace(setting, params=levels | setting.params))


def _xgboost(setting: Setting) -> Call:
    loss = "reg:quantileerror"
    setting = _shaped(setting, "monotone_constraints", "quantile_alpha", objective=loss)
    model = setting.either(
        "xgboost:XGBClassifier", "xgboost:XGBRegressor", random_state=setting.seed
    )
    return model if setting.regression else with_encoded_labels("xgboost", model)


def _catboost(setting: Setting) -> Call:
    params = _shaped(setting, "monotone_constraints", QUANTILE).params
    if level := params.pop(QUANTILE, None):
        params["loss_function"] = f"Quantile:alpha={level}"
    if setting.monotone:  # it refuses a tuple, and a list does not survive `clone`
        params["monotone_constraints"] = f"({','.join(map(str, setting.monotone))})"
    if params.pop("class_weight", None):
        params["auto_class_weights"] = "Balanced"
    model = replace(setting, params=params).either(
        "catboost:CatBoostClassifier",
        "catboost:CatBoostRegressor",
        **_CATBOOST_ROUNDS,
        random_state=setting.seed,
        thread_count=1,
        verbose=False,
        allow_writing_files=False,
    )
    return model if setting.regression else with_encoded_labels("catboost", model)


def _adaboost_seconds(rows: int, width: int, params: dict[str, Any]) -> float:
    level = rows * math.log2(rows + 1) * width * 3e-9
    return float(params["n_estimators"] * (1e-3 + params["max_depth"] * level))


def _histogram_seconds(rows: int, width: int, params: dict[str, Any]) -> float:
    leaves = min(params["max_leaf_nodes"] or 1000, rows / params["min_samples_leaf"])
    tree = 6e-4 + leaves * (5e-5 + width * 1e-6) + rows * (3e-8 + width * 2e-9)
    return float(params["max_iter"] * tree)


def _seconds(rows: int, width: int, params: dict[str, Any]) -> float:
    leaves = min(params.get("num_leaves") or 2 ** min(params["max_depth"], 10), rows / 5)
    tree = 1e-4 + leaves * (5e-6 + width * 6e-7) + rows * (3e-8 + width * 1e-9)
    return float(params["n_estimators"] * tree)


def _catboost_seconds(rows: int, width: int, params: dict[str, Any]) -> float:
    depth = params["max_depth"]
    tree = 1e-4 + 2**depth * min(width, 60) * 4e-7 + rows * (3e-8 + depth * width * 2e-10)
    return float(params["n_estimators"] * tree)


def _in_longer_steps(trees: str) -> Lighter:
    """Return the form with a quarter of the trees at four times the rate, which ends near them."""

    def change(params: dict[str, Any], metric_form: str) -> dict[str, Value]:
        rate = params["learning_rate"]
        if (times := min(4, int(_LONGEST_STEP / rate))) < 2:
            return {}
        return {trees: math.ceil(params[trees] / times), "learning_rate": round(rate * times, 12)}

    return Lighter("with fewer trees at a higher rate", change)


def _share(name: str, help: str) -> Parameter:
    return positive(name, 1.0, help, high=1, common=False)


ADABOOST = Model(
    name="adaboost",
    title="AdaBoost",
    help="Small trees in turn, each weighting the rows that the last got wrong.",
    parameters=(
        count("n_estimators", 50, _ROUNDS),
        positive("learning_rate", 1.0, _RATE),
        count("max_depth", 3, DEPTH.help, tasks=REGRESSION),
        count("max_depth", 1, DEPTH.help, tasks=CLASSIFICATION),
    ),
    estimator=_adaboost,
    space=lambda task, spread: {"n_estimators": (50, 200), "learning_rate": (0.1, 0.5, 1.0)},
    seconds=_adaboost_seconds,
    least_spread=TREE_SPREAD,
    shared_fit=SharedFit(("n_estimators",), "ensembles:staged", staged=True),
)

GRADIENT_BOOSTING = Model(
    name="gradient-boosting",
    title="Gradient boosting",
    help="Trees in turn, each fitted to the errors so far. Often the best on tables.",
    parameters=(
        positive("learning_rate", 0.1, _RATE),
        count("max_iter", 100, _ROUNDS),
        count("max_leaf_nodes", 31, _LEAVES, low=2, words=(None,)),
        EARLY_STOPPING,
        replace(DEPTH, common=False),
        count("min_samples_leaf", 20, "The fewest rows in a leaf.", common=False),
        non_negative("l2_regularization", 0.0, _L2, common=False),
        _share("max_features", "The share of the features tried at each split."),
        count("n_iter_no_change", 10, "Stop after this many trees without gain.", common=False),
        positive(
            "validation_fraction",
            0.1,
            "The share of the rows held out for early stopping.",
            high=0.9,
            common=False,
        ),
        choice(
            "loss",
            ("squared_error", "absolute_error", "poisson", "gamma"),
            "The loss that the trees minimise.",
            tasks=REGRESSION,
            common=False,
        ),
        *_SHAPES,
    ),
    estimator=_histogram,
    space=lambda task, spread: {
        "learning_rate": (0.03, 0.1),
        "max_leaf_nodes": (7, 31),
        "max_iter": (50, 100, 300),
    },
    seconds=_histogram_seconds,
    least_spread=TREE_SPREAD,
    per_class=True,
    accepts_missing=True,
    categories="either",
    sparse=False,
    class_weight=True,
    shared_fit=SharedFit(("max_iter",), "ensembles:staged", staged=True),
    lighter=_in_longer_steps("max_iter"),
    effort=Effort("max_iter", 40),
    variations={
        "max_iter": Range(30, 1000),
        "max_leaf_nodes": Range(2, 128),
        "min_samples_leaf": Range(1, 150),
        "max_features": Range(0.1, 1.0),
        "l2_regularization": Range(0.01, 100.0),
        **SEEDS,
    },
)

LIGHTGBM = Model(
    name="lightgbm",
    title="LightGBM",
    help="Gradient boosting from the LightGBM library.",
    parameters=(
        positive("learning_rate", 0.1, _RATE),
        count("n_estimators", 100, _ROUNDS),
        count("num_leaves", 31, _LEAVES, low=2, high=131_072),
        count("max_depth", -1, "The most questions on a path; -1 is no limit.", low=-1),
        count("min_child_samples", 20, "The fewest rows in a leaf.", common=False),
        _share("colsample_bytree", "The share of the features that each tree gets."),
        non_negative(
            "reg_alpha", 0.0, "Sets weak leaves to zero.", common=False, target_units=True
        ),
        non_negative("reg_lambda", 0.0, _L2, common=False),
        *_SHAPES,
    ),
    estimator=_lightgbm,
    space=lambda task, spread: {
        "learning_rate": (0.03, 0.1),
        "num_leaves": (7, 31),
        "n_estimators": (50, 100, 300),
    },
    seconds=_seconds,
    per_class=True,
    accepts_missing=True,
    class_weight=True,
    least_spread=TREE_SPREAD,
    library="lightgbm",
    shared_fit=SharedFit(("n_estimators",), "ensembles:lightgbm", staged=True),
    lighter=_in_longer_steps("n_estimators"),
    effort=Effort("n_estimators", 60),
    variations={
        "n_estimators": Range(50, 2000),
        "num_leaves": Range(2, 256),
        "min_child_samples": Range(1, 150),
        "colsample_bytree": Range(0.1, 1.0),
        "reg_lambda": Range(0.01, 100.0),
        **SEEDS,
    },
)

LIGHTGBM_ON_LEVELS = replace(
    LIGHTGBM,
    name="lightgbm-levels",
    help="LightGBM that splits a category into any two sets of levels. Only auto tries it.",
    estimator=_lightgbm_on_levels,
    categories="either",
    missing_levels=True,
    most_levels=1000,
    sparse=False,
)

XGBOOST = Model(
    name="xgboost",
    title="XGBoost",
    help="Gradient boosting from the XGBoost library.",
    parameters=(
        positive("learning_rate", 0.3, _RATE),
        count("n_estimators", 100, _ROUNDS),
        count("max_depth", 6, DEPTH.help),
        non_negative("min_child_weight", 1.0, "The least weight of rows in a leaf.", common=False),
        _share("subsample", "The share of the rows that each tree gets."),
        _share("colsample_bytree", "The share of the features that each tree gets."),
        non_negative(
            "gamma", 0.0, "The least gain worth a split.", common=False, target_units=True
        ),
        non_negative(
            "reg_alpha", 0.0, "Sets weak leaves to zero.", common=False, target_units=True
        ),
        non_negative("reg_lambda", 1.0, _L2, common=False),
        *_SHAPES,
    ),
    estimator=_xgboost,
    space=lambda task, spread: {
        "learning_rate": (0.05, 0.3),
        "max_depth": (3, 6),
        "n_estimators": (50, 100, 300),
    },
    seconds=_seconds,
    per_class=True,
    accepts_missing=True,
    least_spread=0.1,  # it makes no split that gains less than 1e-6
    single_precision=True,
    extra="xgboost",
    library="xgboost",
    shared_fit=SharedFit(("n_estimators",), "ensembles:xgboost", staged=True),
    lighter=_in_longer_steps("n_estimators"),
)

CATBOOST = Model(
    name="catboost",
    title="CatBoost",
    help="Gradient boosting with symmetric trees, from the CatBoost library.",
    parameters=(
        positive("learning_rate", _CATBOOST_ROUNDS["learning_rate"], _RATE, high=1),
        count("n_estimators", _CATBOOST_ROUNDS["n_estimators"], _ROUNDS),
        count("max_depth", 6, DEPTH.help, high=16),
        non_negative("reg_lambda", 3.0, _L2, common=False),
        non_negative("random_strength", 1.0, "The noise added when choosing splits.", common=False),
        _share("colsample_bylevel", "The share of the features tried at each split."),
        *_SHAPES,
    ),
    estimator=_catboost,
    space=lambda task, spread: {"max_depth": (4, 6), "n_estimators": (150, 500)},
    seconds=_catboost_seconds,
    per_class=True,
    accepts_missing=True,
    class_weight=True,
    least_spread=TREE_SPREAD,
    extra="catboost",
    library="catboost",
    effort=Effort("n_estimators", 100),
    variations={"max_depth": (4, 5, 6, 7, 8), "reg_lambda": Range(0.3, 30.0), **SEEDS},
)
