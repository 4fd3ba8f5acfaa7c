"""The step that selects features: by a score of each one, or by a search among subsets."""

from collections.abc import Callable
from typing import Any

from foldwise.codegen.call import Call, Name, call
from foldwise.datasets.reading import Kind
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.branches import ModelBranches, Step
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Preparation, Task
from foldwise.errors import InputError

SEARCH_FOLDS = 3
_USUAL_STEPS = 10
"""About how many features a search adds before no more of them help."""


def selection_steps(branches: ModelBranches, judge: Callable[[], Call]) -> list[Step]:
    """Return the step `select`, if there is one. `judge` gives the model that scores subsets."""
    problem, steps = branches.problem, branches.steps
    if steps.select_by == "score" and not steps.select:
        raise InputError("--select-by score needs the number to keep, as --select K.", "select_by")
    if not steps.selects:
        return []
    if not steps.subset_search:
        test = "f_regression" if problem.task is Task.REGRESSION else "f_classif"
        score = Name(f"sklearn.feature_selection:{test}")
        return [("select", call("sklearn.feature_selection:SelectKBest", score, k=steps.select))]
    if texts := branches.of_kind(Kind.TEXT):
        raise InputError(
            f'The text "{texts[0]}" has too many words to search subsets of. Use --select K alone.',
            "select_by",
        )
    if problem.spec.self_train:
        raise InputError(
            "With --self-train, subsets would be judged on guessed classes. Use --select K alone.",
            "select_by",
        )
    fixed = len(branches.categories) if branches.coded else 0
    if fixed and steps.pca:
        raise InputError(
            f"With categories, {branches.model.name} takes --select-by or --pca, but not both.",
            "select_by",
        )
    if problem.fewest_rows < 2 * SEARCH_FOLDS:
        raise InputError("There are too few rows to search subsets. Use --select K.", "select_by")
    search = call(
        "foldwise.engine.estimators.subsets:SubsetSearch",
        judge(),
        method=steps.subset_search,
        k=steps.select,
        cv=_folds(problem),
        random_state=problem.spec.seed,
        **{name: n for name, n in (("fixed", fixed), ("quantile", problem.quantile)) if n},
    )
    return [("select", search)]


def search_keywords(problem: Problem, step: Any, rows: Array) -> dict[str, Array]:
    """Return what a step's `fit` needs, if it searches subsets, to split rows as the folds do."""
    if type(step).__name__ != "SubsetSearch":
        return {}
    splitter = problem.splitter
    given = {"sample_weight": problem.weight, "groups": splitter.groups, "times": splitter.times}
    return {name: values[rows] for name, values in given.items() if values is not None}


def _folds(problem: Problem) -> Call | int:
    if problem.split.time or problem.splitter.groups is not None:
        return SEARCH_FOLDS
    kind = "StratifiedKFold" if problem.rarest >= SEARCH_FOLDS else "KFold"
    path = f"sklearn.model_selection:{kind}"
    return call(path, SEARCH_FOLDS, shuffle=True, random_state=problem.spec.seed)


def subset_fits(steps: Preparation, columns: int) -> int:
    """Return about how many fits a search among subsets of the columns makes."""
    dropped = max(columns - (steps.select or 1), 0)
    added = min(steps.select or _USUAL_STEPS, columns)
    rounds = {"forward": added, "backward": dropped / 2, "best-first": added + 5, "annealing": 15}
    return int(SEARCH_FOLDS * columns * rounds.get(steps.subset_search or "", 0))
