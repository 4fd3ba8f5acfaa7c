"""The gradient boosters that auto tries, in four sizes.

Noisy tables need few small trees and clean ones many large trees, and no other choice matters as
much. So auto finds the best size first, and tries other styles only at that size.
"""

from dataclasses import dataclass, replace

from foldwise.engine.auto.variations import BAGGED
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


def can_stop_early(problem: Problem) -> bool:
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
    rate = round(max((0.05 if _has_lightgbm() else 0.1) * speed_up, min(steps / 600, 0.15)), 3)
    # The parameters that vary most come first, so that a narrow screen shows them.
    if _has_lightgbm():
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
        "early_stopping": can_stop_early(problem),
    }
    return Candidate("gradient-boosting", style | params)


def styles(problem: Problem, size: BoosterSize, pairs: dict[str, Value]) -> list[Candidate]:
    """Return boosters of about that size whose errors differ, which helps the blend."""
    long = replace(size, leaves=max(size.leaves // 3, 3), steps=2.5 * size.steps)
    if not _has_lightgbm():
        return [booster(problem, replace(size, leaf=3, share=0.2)), booster(problem, long)]
    by_node = replace(size, leaf=3, share=1.0, steps=1.4 * size.steps)
    at_random = replace(size, leaf=4, share=0.7, steps=2.5 * size.steps)
    return [
        booster(problem, by_node, feature_fraction_bynode=0.3, path_smooth=5, **BAGGED, **pairs),
        booster(problem, at_random, extra_trees=True, **pairs),
        booster(problem, long, **BAGGED),
    ]


def with_pairs(problem: Problem, plain: Candidate) -> Candidate | None:
    """Return the booster with pair features, if the table has two or more numeric features."""
    if not _has_lightgbm() or problem.task is Task.MULTILABEL:
        return None
    branches = branches_of(problem, plain)
    if len(branches.numbers) < 2 or branches.sparse:
        return None
    return replace(plain, params={PAIRS: _PAIRS_ADDED} | plain.params)


def _has_lightgbm() -> bool:
    return MODELS["lightgbm"].load_failure() is None
