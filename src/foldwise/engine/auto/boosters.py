"""The boosters that auto tries, on a ladder of sizes.

Noisy tables want few small trees and clean ones want many large trees, and no other choice
matters as much. So auto climbs to the best rung first, and tries other styles only there.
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

_ENOUGH_TO_HOLD_BACK = 1000
"""With fewer rows, a tenth is too few to tell when to stop."""


@dataclass(frozen=True)
class Rung:
    leaves: int
    leaf: int
    """The fewest rows in a leaf."""
    share: float
    """Of the columns, for each tree."""
    steps: float
    """The rounds times the rate, on a small table."""
    bagged: bool = True
    """Whether each tree gets only some of the rows. That takes longer, so not on a large table."""


LADDER = (
    Rung(leaves=5, leaf=15, share=0.4, steps=4),
    Rung(leaves=10, leaf=10, share=0.5, steps=8),
    Rung(leaves=24, leaf=6, share=0.6, steps=14),
    Rung(leaves=56, leaf=4, share=0.75, steps=22, bagged=False),
)
FIRST_RUNG = 1
_PAIRS_ADDED = 8


def can_hold_back(problem: Problem) -> bool:
    """Return whether a fit can spare a tenth of its rows to stop by."""
    enough = len(problem.train) >= _ENOUGH_TO_HOLD_BACK
    return enough and (problem.task is Task.REGRESSION or problem.rarest >= 10)


def booster(problem: Problem, rung: Rung, **style: Value) -> Candidate:
    """Return a booster of that size, with more rounds on more rows.

    LightGBM grows a tree several times sooner than scikit-learn, so it is used wherever it loads.
    """
    rows = len(problem.train)
    steps = rung.steps * min(max(rows / 3000, 1), 9) ** 0.5
    # Where a round is costly, longer steps give up a little accuracy for much time.
    haste = min(max(rows * trees_a_round(problem) / 3000, 1), 4) ** 0.5
    rate = round(max((0.05 if _has_lightgbm() else 0.1) * haste, min(steps / 600, 0.15)), 3)
    # What tells boosters apart comes first, where a narrow table has room for it.
    if _has_lightgbm():
        params: dict[str, Value] = {
            "num_leaves": rung.leaves,
            "n_estimators": round(steps / rate),
            "learning_rate": rate,
            "min_child_samples": rung.leaf,
            "colsample_bytree": rung.share,
            "reg_lambda": 1.0,
        }
        bagging = BAGGED if rung.bagged and rows <= LARGE else {}
        return Candidate("lightgbm", style | params | bagging)
    params = {
        "max_leaf_nodes": rung.leaves,
        "max_iter": round(steps / rate),
        "learning_rate": rate,
        "min_samples_leaf": rung.leaf,
        "max_features": rung.share,
        "l2_regularization": 1.0,
        "early_stopping": can_hold_back(problem),
    }
    return Candidate("gradient-boosting", style | params)


def styles(problem: Problem, rung: Rung, pairs: dict[str, Value]) -> list[Candidate]:
    """Return boosters about as large as the rung's that make other mistakes than it does."""
    long = replace(rung, leaves=max(rung.leaves // 3, 3), steps=2.5 * rung.steps)
    if not _has_lightgbm():
        return [booster(problem, replace(rung, leaf=3, share=0.2)), booster(problem, long)]
    by_node = replace(rung, leaf=3, share=1.0, steps=1.4 * rung.steps)
    at_random = replace(rung, leaf=4, share=0.7, steps=2.5 * rung.steps)
    return [
        booster(problem, by_node, feature_fraction_bynode=0.3, path_smooth=5, **BAGGED, **pairs),
        booster(problem, at_random, extra_trees=True, **pairs),
        booster(problem, long, **BAGGED),
    ]


def with_pairs(problem: Problem, plain: Candidate) -> Candidate | None:
    """Return the booster with arithmetic on pairs of numbers, if the table has such pairs."""
    if not _has_lightgbm() or problem.task is Task.MULTILABEL:
        return None
    branches = branches_of(problem, plain)
    if len(branches.numbers) < 2 or branches.sparse:
        return None
    return replace(plain, params={PAIRS: _PAIRS_ADDED} | plain.params)


def _has_lightgbm() -> bool:
    return MODELS["lightgbm"].load_failure() is None
