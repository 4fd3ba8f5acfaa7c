"""Learning and validation curves: training and validation scores as something varies."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.result import Result
from foldwise.engine.spec import Range, Value
from foldwise.engine.units import Candidate
from foldwise.errors import InputError, suggest

SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
FEWEST_ROWS = 4
MOST_VALUES = 10
DEGREES = (1, 2, 3, 4, 5)
MOST_COLUMNS = 1000
"""A polynomial that the run did not try is left out past this many columns."""


@dataclass(frozen=True)
class Point:
    """Mean scores over the folds. A fit that failed leaves both None."""

    at: Value
    fitted: float | None
    held_out: float | None


@dataclass(frozen=True, kw_only=True)
class ScoreCurve:
    points: tuple[Point, ...]
    folds: int
    sampled: int | None
    """The training rows in each fit, if the folds were sampled to save time."""


def parameters_of(result: Result) -> list[str]:
    """Return what a validation curve can vary: searched parameters, then the default grid's."""
    if result.blend:
        return []
    names = dict.fromkeys(name for trial in result.search for name in trial.params)
    searched = [name for name in names if len(_tried(result, name)) > 1]
    default_grid = MODELS[result.model].space(result.task, 1.0)
    return list(
        dict.fromkeys([*searched, *(n for n in default_grid if n in (*result.params, "poly"))])
    )


@explanation("learning-curve", costly=True, follows_test=False)
def learning_curve(context: Context) -> ScoreCurve:
    from foldwise.engine.inspection.refits import affordable_rows, few_folds, fold_scores, shrunk
    from foldwise.engine.training.build_result import winner_of

    problem, result = context.problem, context.result
    folds, winner = few_folds(problem), winner_of(result)
    whole = max(len(problem.to_fit(fold.train)) for fold in folds)
    most = min(whole, affordable_rows(problem, [winner], len(folds) * sum(SHARES)))
    points = []
    for size in sorted({min(max(round(most * share), FEWEST_ROWS), most) for share in SHARES}):
        parts = [shrunk(problem, fold, size) for fold in folds]
        points.append(Point(size, *fold_scores(problem, result, [winner], parts)[0]))
    return _curve(points, len(folds), most if most < whole else None)


@explanation("validation-curve", costly=True, follows_test=False)
def validation_curve(context: Context, parameter: str) -> ScoreCurve:
    """Vary one parameter, keeping the others at the best candidate's values."""
    from foldwise.engine.inspection.refits import affordable_rows, few_folds, fold_scores, shrunk

    problem, result = context.problem, context.result
    if parameter not in (known := parameters_of(result)):
        raise InputError(f'"{parameter}" cannot be varied. {suggest(parameter, known)}', "view")
    values = _values(context, parameter)
    candidates = [Candidate(result.model, result.chosen | {parameter: v}) for v in values]
    folds = few_folds(problem)
    most = affordable_rows(problem, candidates, len(folds))
    parts = [shrunk(problem, fold, most) for fold in folds]
    scores = fold_scores(problem, result, candidates, parts)
    points = [Point(value, *pair) for value, pair in zip(values, scores, strict=True)]
    return _curve(
        points,
        len(folds),
        most if any(len(problem.to_fit(f.train)) > most for f in folds) else None,
    )


def _curve(points: list[Point], folds: int, sampled: int | None) -> ScoreCurve:
    if all(point.held_out is None for point in points):
        raise InputError("None of the fits for this curve could be scored: there are too few rows.")
    return ScoreCurve(points=tuple(points), folds=folds, sampled=sampled)


def _tried(result: Result, name: str) -> list[Value]:
    return list(dict.fromkeys(t.params[name] for t in result.search if name in t.params))


def _values(context: Context, name: str) -> list[Value]:
    """Return the searched values, or else the default grid's, with the run's own value."""
    from foldwise.engine.training.cost import fit_cost
    from foldwise.engine.training.plan import default_space

    problem, result = context.problem, context.result
    own = result.params.get(name, problem.spec.preparation.poly or 1)
    if len(values := _tried(result, name)) < 2:
        shape = result.chosen.get("target_transform", problem.spec.preparation.target_transform)
        default_grid = default_space(problem, MODELS[result.model], [shape])[name]
        values = (
            [default_grid.low, default_grid.high]
            if isinstance(default_grid, Range)
            else list(default_grid)
        )
        if name == "poly":
            costs = {d: fit_cost(problem, Candidate(result.model, {name: d})) for d in DEGREES}
            values = [degree for degree, cost in costs.items() if cost.columns <= MOST_COLUMNS]
    values.sort(key=_rising)
    kept = np.linspace(0, len(values) - 1, min(len(values), MOST_VALUES)).round().astype(int)
    return sorted(dict.fromkeys([*(values[at] for at in kept), own]), key=_rising)


def _rising(value: Value) -> tuple[bool, float]:
    """Sort numbers first. Other values, such as None, keep their order after them."""
    return (False, value) if isinstance(value, int | float) else (True, 0)
