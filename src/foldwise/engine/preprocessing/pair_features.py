"""The step that adds arithmetic on pairs of numeric columns. Only `auto` uses it."""

from foldwise.codegen.call import Call, call
from foldwise.engine.preprocessing.branches import ModelBranches
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Task

PAIRS = "pairs"
"""The name of the step, and of the candidate's parameter that says how many columns it adds."""
_COLUMNS = 12
_ROWS = 4000


def pairing(branches: ModelBranches) -> Call:
    """Return the step, which chooses its pairs on the rows that it is fitted to."""
    regression = branches.problem.task is Task.REGRESSION
    judge = call(
        "lightgbm:LGBMRegressor" if regression else "lightgbm:LGBMClassifier",
        n_estimators=_rounds(branches),
        learning_rate=0.2,
        num_leaves=10,
        colsample_bytree=0.3,
        reg_lambda=1.0,
        max_bin=63,
        importance_type="gain",
        random_state=branches.problem.spec.seed,
        n_jobs=1,
        verbose=-1,
    )
    sizes = {"count": branches.pairs, "columns": _COLUMNS, "rows": _ROWS}
    return call("foldwise.engine.estimators.pairs:Pairs", judge, **sizes)


def pairing_seconds(branches: ModelBranches, columns: int) -> float:
    """Return the rough time to choose the pairs, given the number of preprocessed columns."""
    numbers = min(len(branches.numbers), _COLUMNS)
    tried = 2 * columns + 2 * numbers * (numbers - 1)
    rows = min(branches.problem.fewest_rows, _ROWS)
    return 0.02 + tried * (rows + 1000) * _rounds(branches) * trees_a_round(branches.problem) * 3e-9


def trees_a_round(problem: Problem) -> int:
    """Return how many trees a booster grows in each round."""
    return len(problem.classes or ()) if problem.task is Task.MULTICLASS else 1


def _rounds(branches: ModelBranches) -> int:
    return min(max(100 // trees_a_round(branches.problem), 12), 60)
