"""The step that selects features: by a score of each one, or by a search among subsets."""

from collections.abc import Callable

from foldwise.codegen.call import Call, Name, call
from foldwise.datasets.reading import Kind
from foldwise.engine.preprocessing.branches import ModelBranches, Step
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
    if problem.fewest_rows < 2 * SEARCH_FOLDS:
        raise InputError("There are too few rows to search subsets. Use --select K.", "select_by")
    search = call(
        "foldwise.engine.estimators.subsets:SubsetSearch",
        judge(),
        method=steps.subset_search,
        k=steps.select,
        cv=_folds(branches),
        random_state=problem.spec.seed,
    )
    return [("select", search)]


def _folds(branches: ModelBranches) -> Call:
    problem = branches.problem
    if problem.split.time and branches.steps.resample in (None, "none"):
        return call("sklearn.model_selection:TimeSeriesSplit", SEARCH_FOLDS)
    kind = "StratifiedKFold" if problem.rarest >= SEARCH_FOLDS else "KFold"
    path = f"sklearn.model_selection:{kind}"
    return call(path, SEARCH_FOLDS, shuffle=True, random_state=problem.spec.seed)


def subset_fits(steps: Preparation, columns: int) -> int:
    """Return about how many fits a search among subsets of the columns makes."""
    dropped = max(columns - (steps.select or 1), 0)
    added = min(steps.select or _USUAL_STEPS, columns)
    rounds = {"forward": added, "backward": dropped / 2, "best-first": added + 5, "annealing": 15}
    return int(SEARCH_FOLDS * columns * rounds.get(steps.subset_search or "", 0))
