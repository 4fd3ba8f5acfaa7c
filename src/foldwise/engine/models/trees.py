"""Single trees, and forests of them."""

import math
from collections.abc import Callable
from typing import Any

from foldwise.codegen.call import Call, call
from foldwise.engine.models.entry import (
    CLASSIFICATION,
    ONE_CLASS_A_ROW,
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
    positive,
)
from foldwise.engine.spec import Range, Space, Task, Value

DEPTH = count("max_depth", None, "The most questions on a path. Fewer overfit less.", words=(None,))
_LEAF = "The fewest rows in a leaf. More overfit less."
_SPLIT = "The fewest rows that may be split."
_FEWEST_TREES = 10
_DEPTHS = (2, 3, 5, 8, None)
_CART = (
    DEPTH,
    count("min_samples_leaf", 1, _LEAF, share=0.5),
    choice(
        "criterion",
        ("gini", "entropy", "log_loss"),
        "How a node's impurity is measured.",
        tasks=CLASSIFICATION,
    ),
    choice(
        "criterion",
        ("squared_error", "absolute_error", "poisson"),
        "How a node's error is measured.",
        tasks=REGRESSION,
        common=False,
    ),
    count("min_samples_split", 2, _SPLIT, low=2, share=1, common=False),
    count("max_leaf_nodes", None, "The most leaves.", low=2, words=(None,), common=False),
    non_negative(
        "min_impurity_decrease",
        0.0,
        "The least gain worth a split.",
        common=False,
        target_units=True,
    ),
)
_PRUNING = "Prunes the branches that gain less than this. 0 prunes nothing."


def _features(default: Value, **more: Any) -> Parameter:
    help = "The features tried at each split: a count, a share such as 0.5, sqrt or log2."
    return count("max_features", default, help, share=1, words=("sqrt", "log2", None), **more)


def _tree_seconds(rows: int, width: int, params: dict[str, Any]) -> float:
    share = params["max_features"] or 1.0
    tried = math.sqrt(width) if isinstance(share, str) else share if share > 1 else share * width
    depth = min(params["max_depth"] or 64, math.log2(rows + 1))
    return float(1e-3 + rows * (1 + tried) * depth * 1.2e-8)


def _forest_seconds(rows: int, width: int, params: dict[str, Any]) -> float:
    return float(params["n_estimators"] * _tree_seconds(rows, width, params))


def _fewer_trees(params: dict[str, Any], metric_form: str) -> dict[str, Value]:
    trees = max(params["n_estimators"] // 5, _FEWEST_TREES)
    return {"n_estimators": trees} if trees < params["n_estimators"] else {}


def _forest_space(task: Task, spread: float) -> Space:
    shares = (0.3, 0.6, 1.0) if task is Task.REGRESSION else ("sqrt", 0.5)
    return {"max_features": shares, "min_samples_leaf": (1, 3, 10)}


def _forest(name: str, title: str, stem: str, help: str, *, bootstrap: bool) -> Model:
    return Model(
        name=name,
        title=title,
        help=help,
        parameters=(
            count("n_estimators", 100, "The number of trees. More are steadier, and slower."),
            *_CART,
            _features("sqrt", tasks=CLASSIFICATION),
            _features(1.0, tasks=REGRESSION),
            choice(
                "bootstrap",
                (bootstrap, not bootstrap),
                "Whether each tree gets its own draw of the rows.",
                common=False,
            ),
            count(
                "max_samples",
                None,
                "The rows in a tree's draw: a count, or a share.",
                share=1,
                words=(None,),
                when=("bootstrap", (True,)),
                common=False,
            ),
            non_negative("ccp_alpha", 0.0, _PRUNING, common=False, target_units=True),
        ),
        estimator=lambda s: s.either(
            f"sklearn.ensemble:{stem}Classifier",
            f"sklearn.ensemble:{stem}Regressor",
            random_state=s.seed,
        ),
        space=_forest_space,
        seconds=_forest_seconds,
        shared_fit=SharedFit(("n_estimators",), "ensembles:forest"),
        lighter=Lighter("with a fifth of the trees", _fewer_trees),
        averages_target=True,
        memorises=True,
        effort=Effort("n_estimators", 16),
        variations={"max_features": Range(0.05, 1.0), "min_samples_leaf": Range(1, 30), **SEEDS},
        least_spread=TREE_SPREAD,
        class_weight=True,
    )


def _multiway(path: str) -> Callable[[Setting], Call]:
    path = f"foldwise.engine.estimators.{path}"
    return lambda s: call(path, categorical_features=s.categories, **s.params)


def _multiway_model(name: str, title: str, path: str, space: Space, **more: Any) -> Model:
    return Model(
        name=name,
        title=title,
        tasks=ONE_CLASS_A_ROW,
        estimator=_multiway(path),
        space=lambda task, spread: space,
        seconds=lambda rows, width, params: rows * width * 2e-5,
        accepts_missing=True,
        categories="codes",
        sparse=False,
        **more,
    )


TREE = Model(
    name="tree",
    title="Decision tree (CART)",
    help="Yes/no questions, one after another. Easy to read, and quick to overfit.",
    parameters=(
        *_CART,
        non_negative("ccp_alpha", 0.0, _PRUNING, target_units=True),
        _features(None, common=False),
        choice("splitter", ("best", "random"), "Where a feature is cut.", common=False),
    ),
    estimator=lambda s: s.either(
        "sklearn.tree:DecisionTreeClassifier",
        "sklearn.tree:DecisionTreeRegressor",
        random_state=s.seed,
    ),
    space=lambda task, spread: {"max_depth": _DEPTHS, "min_samples_leaf": (1, 5, 20)},
    seconds=_tree_seconds,
    least_spread=TREE_SPREAD,
    class_weight=True,
    averages_target=True,
)

ID3 = _multiway_model(
    "id3",
    "ID3 tree",
    "id3:ID3Classifier",
    {"max_depth": _DEPTHS, "bins": (3, 5)},
    help="A branch for each level, chosen by information gain. Numbers are cut into bins.",
    parameters=(
        DEPTH,
        count("bins", 5, "How many bins a number is cut into.", low=2, high=255),
        count("min_samples_split", 2, _SPLIT, low=2, common=False),
    ),
)

C45 = _multiway_model(
    "c45",
    "C4.5 tree",
    "c45:C45Classifier",
    {"confidence": (0.05, 0.25, 0.5), "min_samples_leaf": (2, 5, 20)},
    help="ID3's successor: gain ratio, splits on numbers, missing values and pruning.",
    missing_levels=True,
    parameters=(
        DEPTH,
        count("min_samples_leaf", 2, _LEAF),
        positive("confidence", 0.25, "Smaller prunes more; 1 hardly prunes.", high=1),
    ),
)

CHAID = _multiway_model(
    "chaid",
    "CHAID tree",
    "chaid:CHAIDClassifier",
    {"max_depth": (2, 3, None), "alpha_split": (0.01, 0.05, 0.2)},
    help="Splits by chi-square tests, and merges the levels that do not differ.",
    parameters=(
        DEPTH,
        positive("alpha_split", 0.05, "The p-value below which a node is split.", high=1),
        positive("alpha_merge", 0.05, "The p-value above which two levels merge.", high=1),
        count("bins", 10, "How many bins a number is cut into.", low=2, high=255, common=False),
        count("min_samples_split", 30, _SPLIT, low=2, common=False),
    ),
)

RANDOM_FOREST = _forest(
    "random-forest",
    "Random forest",
    "RandomForest",
    "The average of many trees, each on its own draw of the rows. Strong without tuning.",
    bootstrap=True,
)

EXTRA_TREES = _forest(
    "extra-trees",
    "Extra trees",
    "ExtraTrees",
    "A forest whose splits are drawn at random: quicker, and often as good.",
    bootstrap=False,
)
