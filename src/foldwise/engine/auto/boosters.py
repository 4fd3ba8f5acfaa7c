"""The gradient boosters that auto tries, in four sizes.

Noisy tables need few small trees and clean ones many large trees, and no other choice matters as
much. So auto finds the best size first, and tries other styles only at that size.
"""

from dataclasses import dataclass, replace

from foldwise.engine.auto.variations import BAGGED
from foldwise.engine.models.boosting import LIGHTGBM_ON_LEVELS
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.models.entry import LARGE
from foldwise.engine.preprocessing.pair_features import PAIRS, trees_a_round
from foldwise.engine.preprocessing.pipeline import branches_of
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Task, Value
from foldwise.engine.units import Candidate

_EARLY_STOPPING_ROWS = 1000
"""With fewer rows, a 10% validation set is too small for early stopping."""


@dataclass(frozen=True)
class BoosterSize:
    leaves: int
    leaf: int
    """The fewest rows in a leaf."""
    share: float
    """The share of the columns that each tree uses."""
    steps: float
    """The number of rounds times the learning rate, on a small table."""
    bagged: bool = True
    """Whether each tree uses a sample of the rows. Large tables skip this to save time."""


SIZES = (
    BoosterSize(leaves=5, leaf=15, share=0.4, steps=4),
    BoosterSize(leaves=10, leaf=10, share=0.5, steps=8),
    BoosterSize(leaves=24, leaf=6, share=0.6, steps=14),
    BoosterSize(leaves=56, leaf=4, share=0.75, steps=22, bagged=False),
)
FIRST_SIZE = 1
_PAIRS_ADDED = 8
_MANY_LEVELS = 8


def _can_stop_early(problem: Problem) -> bool:
    """Return whether there are enough rows for early stopping."""
    enough = len(problem.train) >= _EARLY_STOPPING_ROWS
    return enough and (problem.task is Task.REGRESSION or problem.rarest >= 10)


def booster(problem: Problem, size: BoosterSize, **style: Value) -> Candidate:
    """Return a booster of that size, with more rounds on more rows.

    LightGBM is several times faster than scikit-learn, so it is used if it can be loaded.
    """
    rows = len(problem.train)
    steps = size.steps * min(max(rows / 3000, 1), 9) ** 0.5
    # When rounds are slow, a higher learning rate saves much time for little accuracy.
    speed_up = min(max(rows * trees_a_round(problem) / 3000, 1), 4) ** 0.5
    rate = round(max((0.05 if has_lightgbm() else 0.1) * speed_up, min(steps / 600, 0.15)), 3)
    # The parameters that vary most come first, so that a narrow screen shows them.
    if has_lightgbm():
        params: dict[str, Value] = {
            "num_leaves": size.leaves,
            "n_estimators": round(steps / rate),
            "learning_rate": rate,
            "min_child_samples": size.leaf,
            "colsample_bytree": size.share,
            "reg_lambda": 1.0,
        }
        bagging = BAGGED if size.bagged and rows <= LARGE else {}
        return Candidate("lightgbm", style | params | bagging)
    params = {
        "max_leaf_nodes": size.leaves,
        "max_iter": round(steps / rate),
        "learning_rate": rate,
        "min_samples_leaf": size.leaf,
        "max_features": size.share,
        "l2_regularization": 1.0,
        "early_stopping": _can_stop_early(problem),
    }
    return Candidate("gradient-boosting", style | params)


def like(model: Candidate, new: Candidate) -> Candidate:
    """Return the new booster with the other's pair features and way of splitting categories."""
    pairs = {PAIRS: model.params[PAIRS]} if PAIRS in model.params else {}
    return Candidate(model.model, pairs | new.params)


def styles(problem: Problem, size: BoosterSize, best: Candidate) -> list[Candidate | None]:
    """Return boosters of about the best one's size whose errors differ, which helps the blend."""
    long = replace(size, leaves=max(size.leaves // 3, 3), steps=2.5 * size.steps)
    if not has_lightgbm():
        return [booster(problem, replace(size, leaf=3, share=0.2)), booster(problem, long)]
    by_node = replace(size, leaf=3, share=1.0, steps=1.4 * size.steps)
    at_random = replace(size, leaf=4, share=0.7, steps=2.5 * size.steps)
    smooth = booster(problem, by_node, feature_fraction_bynode=0.3, path_smooth=5, **BAGGED)
    smooth, varied = like(best, smooth), like(best, booster(problem, at_random, extra_trees=True))
    means = on_target_means(problem, booster(problem, size))
    return [
        # Small trees are chosen on noisy tables, where smoothing helps most and costs least.
        *((smooth, varied, means) if size.leaves <= 10 else (varied, means, smooth)),
        booster(problem, long, **BAGGED),
    ]


def on_levels(problem: Problem, plain: Candidate) -> Candidate | None:
    """Return the booster that splits categories by sets of levels, if one has many levels."""
    if not has_lightgbm() or not _has_many_levels(problem):
        return None
    native = replace(plain, model=LIGHTGBM_ON_LEVELS.name)
    return native if branches_of(problem, native).coded else None


def on_target_means(problem: Problem, plain: Candidate) -> Candidate | None:
    """Return the booster with each level replaced by its mean target, if there are many levels."""
    is_free = not problem.spec.preparation.encode.default
    if not (is_free and _has_many_levels(problem) and trees_a_round(problem) == 1):
        return None
    one_target = problem.task is not Task.MULTILABEL
    return replace(plain, params={"encode": "target"} | plain.params) if one_target else None


def catboost(problem: Problem, size: BoosterSize) -> Candidate | None:
    """Return CatBoost at about that size, if its extra is installed."""
    if MODELS["catboost"].install_command:
        return None
    params: dict[str, Value] = {
        "max_depth": min(size.leaves.bit_length() + 1, 6),
        "n_estimators": 500,
        "learning_rate": round(size.steps * min(max(len(problem.train) / 3000, 1), 4) / 300, 3),
    }
    plain = Candidate("catboost", params)
    return on_target_means(problem, plain) or plain


def with_pairs(problem: Problem, plain: Candidate) -> Candidate | None:
    """Return the booster with pair features, if the table has two or more numeric features."""
    if not has_lightgbm() or problem.task is Task.MULTILABEL:
        return None
    branches = branches_of(problem, plain)
    if len(branches.numbers) < 2 or branches.sparse:
        return None
    return replace(plain, params={PAIRS: _PAIRS_ADDED} | plain.params)


def _has_many_levels(problem: Problem) -> bool:
    return max(problem.level_counts.values(), default=0) >= _MANY_LEVELS


def has_lightgbm() -> bool:
    return MODELS["lightgbm"].load_failure() is None
