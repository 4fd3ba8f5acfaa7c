"""The score with the rows put back that --where trimmed by their target.

Nobody knows a new row's target, so a model in use meets such rows too.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from foldwise.engine.fitting.pipelines import predict
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.rows import usable_rows
from foldwise.engine.problem.where import parse_condition, passing
from foldwise.engine.result import Metrics
from foldwise.engine.scoring.scores import score
from foldwise.engine.spec import Task
from foldwise.quiet import ignoring_warnings


def target_conditions(problem: Problem) -> tuple[str, ...]:
    """Return the comparisons of --where that trim a numeric target."""
    if problem.task is not Task.REGRESSION:
        return ()
    spec, table = problem.spec, problem.table
    return tuple(text for text in spec.where if parse_condition(table, text).column in spec.target)


def score_all_rows(problem: Problem, pipeline: Any, held_out: Predictions) -> Metrics | None:
    """Return the scores of held-out and trimmed rows together. None if no row was trimmed.

    The final model, which saw no trimmed row, predicts those. They are weighted to make up the
    same share as in the table, or by time in the period that was scored.
    """
    if pipeline is None or not (trimming := target_conditions(problem)):
        return None
    spec, table = problem.spec, problem.table
    others = tuple(text for text in spec.where if text not in trimming)
    rows = _beside(problem, usable_rows(table, replace(spec, where=others))[0], held_out.row)
    passed = passing(table, trimming, "where")[rows]
    if passed.all():
        return None
    try:
        with ignoring_warnings():
            trimmed = predict(problem, pipeline, rows[~passed])
    except ValueError:  # such as a value outside the range of a feature's transform
        return None
    both = Predictions.join([held_out, trimmed])
    weight = np.ones(len(both)) if both.weight is None else both.weight.copy()
    weight[len(held_out) :] *= len(held_out) / np.count_nonzero(passed)
    return score(problem.task, replace(both, weight=weight))


def _beside(problem: Problem, rows: Array, scored: Array) -> Array:
    """Return those of the rows that come from the scored rows' file and period."""
    beside = (rows < problem.own_rows) == (scored[0] < problem.own_rows)
    if (times := problem.splitter.times) is not None:
        beside &= (times[rows] >= times[scored].min()) & (times[rows] <= times[scored].max())
    chosen: Array = rows[beside]
    return chosen
