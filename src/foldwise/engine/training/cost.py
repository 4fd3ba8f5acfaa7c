"""What a job will cost, estimated before it starts."""

import math
from dataclasses import dataclass, replace

from foldwise.datasets.reading import Kind
from foldwise.datasets.source.memory import total_memory
from foldwise.engine.preprocessing.branches import MAX_DENSE_WORDS, ModelBranches
from foldwise.engine.preprocessing.pipeline import branches_of
from foldwise.engine.preprocessing.selection import subset_fits
from foldwise.engine.problem.problem import CALIBRATION_FOLDS, Problem
from foldwise.engine.search.race import RACE
from foldwise.engine.spec import Task
from foldwise.engine.training.plan import count_fits, count_work, plan_search
from foldwise.engine.units import Candidate
from foldwise.errors import CostlyError, InputError

CONFIRM_SECONDS = 3 * 3600
CONFIRM_COLUMNS = 20_000
"""Polynomial features past this many columns need --yes, however few the rows."""
CONFIRM_FITS = 100_000
_SELF_TRAINING_ROUNDS = 8
_COPIES = 3
"""About how many copies of the prepared matrix a fit holds at once."""


@dataclass(frozen=True, kw_only=True)
class CostEstimate:
    """Rough figures, good to an order of magnitude, for one core."""

    fits: int
    seconds: float
    columns: int
    memory: int


def prepared_columns(branches: ModelBranches) -> int:
    """Return about how many columns preprocessing makes. Sparse text counts as a few."""
    words = 30 if branches.sparse else MAX_DENSE_WORDS
    levels = (1 if branches.sparse else branches.levels(name) for name in branches.categories)
    return (
        branches.numeric_terms
        + branches.pairs
        + sum(levels)
        + 5 * len(branches.of_kind(Kind.DATE))
        + words * len(branches.of_kind(Kind.TEXT))
    )


def fit_cost(problem: Problem, candidate: Candidate) -> CostEstimate:
    """Return the cost of fitting one candidate on the training rows."""
    if candidate.blend:
        costs = [fit_cost(problem, member) for member, _ in candidate.blend]
        largest = max(costs, key=lambda cost: cost.memory)
        return replace(largest, seconds=sum(cost.seconds for cost in costs))
    branches = branches_of(problem, candidate)
    model, steps = branches.model, branches.steps
    rows = candidate.rows or len(problem.train)
    columns = prepared_columns(branches)
    width = min(columns, steps.select or columns, int(steps.pca or 0) or columns)
    if problem.unlabelled is not None:
        rows += len(problem.unlabelled)
    params = model.defaults(problem.task) | candidate.params
    seconds = model.seconds(rows, width, params)
    if fits := subset_fits(steps, columns):
        seconds += fits * (0.002 + model.seconds(rows, width // 2 + 1, params))
    if problem.task is Task.MULTILABEL or (problem.task is Task.MULTICLASS and model.per_class):
        seconds *= len(problem.classes or ())
    seconds += 0.005 + rows * columns * 5e-8
    if steps.impute.uses("knn"):
        missing = int(problem.X.isna().any(axis=1).sum())
        seconds += missing * rows * 3e-8
    if problem.spec.calibrate:
        seconds *= CALIBRATION_FOLDS
    if problem.spec.self_train:
        seconds *= _SELF_TRAINING_ROUNDS
    return CostEstimate(
        fits=1, seconds=seconds, columns=columns, memory=_COPIES * 8 * rows * columns
    )


def search_cost(problem: Problem) -> CostEstimate:
    """Return the cost of the whole search and the final fit."""
    search = plan_search(problem)
    costs = [fit_cost(problem, candidate) for candidate in search.probes()]
    work, limit = count_work(problem, search), problem.spec.fit_timeout or math.inf
    return CostEstimate(
        fits=count_fits(problem, search),
        seconds=work * sum(min(cost.seconds, limit) for cost in costs) / len(costs),
        columns=max(cost.columns for cost in costs),
        memory=max(cost.memory for cost in costs),
    )


def check_search_cost(problem: Problem) -> None:
    """Raise an InputError if memory is too small, or a CostlyError if the run needs --yes."""
    cost, spec = search_cost(problem), problem.spec
    expands = bool(spec.preparation.poly) or "poly" in spec.grid or problem.model == "linear"
    wide = expands and cost.columns > max(CONFIRM_COLUMNS, 100 * len(problem.features))
    if cost.memory > (total := total_memory()) and not spec.cluster:
        way = "a lower --poly or fewer --features" if wide else "--sample N or fewer --features"
        raise InputError(
            f"{cost.columns:,} prepared columns of {len(problem.train):,} rows need about "
            f"{cost.memory / 2**30:,.0f} GB, and this process may use {total / 2**30:,.1f}. "
            f"Use {way}.",
            "poly" if wide else "features",
        )
    if spec.yes:
        return
    if wide:
        raise CostlyError(
            f"Those polynomials make {cost.columns:,} columns. Use fewer --features, or a model "
            "that finds products itself, such as svm or gradient-boosting.",
            "poly",
        )
    if cost.seconds > CONFIRM_SECONDS or cost.fits > CONFIRM_FITS:
        option, way = _better_way(problem, cost)
        raise CostlyError(
            f"{cost.fits:,} fits of {problem.model} on {len(problem.train):,} rows may take "
            f"{cost.seconds / 3600:,.1f} hours of one core. Use {way}.",
            option,
        )


def _better_way(problem: Problem, cost: CostEstimate) -> tuple[str, str]:
    if problem.spec.preparation.subset_search:
        return "select_by", "--select K without --select-by, or fewer --features"
    if problem.spec.cv == "loo":
        return "cv", "--cv kfold"
    if cost.fits > 40 * len(problem.folds):
        racing = "" if problem.spec.search == RACE else ", or --search race"
        return "grid", f"--search random or bayes with a few --trials{racing}"
    if problem.model == "gradient-boosting":
        return "sample", "--sample N, or --cv holdout"
    return "model", "gradient-boosting, which suits many rows, or --sample N"
