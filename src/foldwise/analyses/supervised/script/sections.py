"""A run as a script of plain pandas and scikit-learn, which prints the same scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foldwise.analyses.supervised.script.folds import Folds
from foldwise.analyses.supervised.script.groups import codes_column, needs_codes
from foldwise.analyses.supervised.script.rows import choose_rows, read_tables, split_rows
from foldwise.analyses.supervised.script.scores import Scorer
from foldwise.codegen.source import Source
from foldwise.engine.prediction.predictor import needs_floor
from foldwise.engine.predictions import Array
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.rows import usable_rows
from foldwise.engine.scoring.all_rows import target_conditions
from foldwise.exports.data_files import DataFile, DataUse
from foldwise.exports.script import Section
from foldwise.recipe.filter import all_of
from foldwise.runs.store.run import StoredRun

_FLOOR = "def predict(X):\n    return model.predict(X).clip(min=0)\n"


def sections(run: StoredRun, source: Source, origins: Sequence[DataFile]) -> list[Section]:
    """Return the code in the order that it runs."""
    problem, result = run.problem(), run.result()
    scorer = Scorer(source, problem, result, run.spec.threshold)
    folds = Folds(source, problem, result, scorer)
    pipeline = folds.models.definition
    floor = _FLOOR if needs_floor(problem) else ""
    return [
        Section("Read the table.", read_tables(source, problem, origins)),
        Section("Choose the columns and rows.", choose_rows(source, problem, origins[0])),
        Section("Set the test rows aside.", split_rows(source, problem, len(origins) > 1)),
        Section("Every step that learns is in a pipeline, so each fold fits its own.", pipeline),
        Section("Say how predictions are scored.", scorer.function(of_model=not folds.by_hand)),
        Section("Score on folds of the training rows.", folds.scores()),
        Section("A model must beat a guess that uses no feature.", folds.baseline()),
        Section("Make the final model.", folds.final_fit()),
        Section("The target is never negative, so predictions of new rows stop at zero.", floor),
        Section("Repeat the search that chose the pipeline's values.", folds.search()),
    ]


def data_used(run: StoredRun) -> DataUse:
    """Return the columns and rows that the code needs."""
    problem: Problem = run.problem()
    # Groups go into a copy as numbers, where they come from rows and columns that are not copied.
    groups = problem.splitter.groups if needs_codes(problem) else None
    return DataUse(
        columns=_columns(run, filtered=False),
        copied_columns=_columns(run, filtered=True),
        rows=_rows(problem),
        added={} if groups is None else {codes_column(problem): groups},
    )


def _columns(run: StoredRun, *, filtered: bool) -> list[str]:
    """Return the columns that the code needs: fewer, if its rows are `filtered` beforehand."""
    problem = run.problem()
    spec, table, split = problem.spec, problem.table, problem.split
    if not filtered and (spec.drop_duplicates or split.copies):
        return list(table.columns)
    conditions = (target_conditions(problem) if filtered else spec.where) + spec.fit_where
    rule = run.result().baseline_rule
    used = {
        *problem.features,
        *spec.target,
        *all_of(run.table() if spec.bin_target else table, conditions).columns,
        *(() if filtered else spec.complete),
        *(rule.series if rule else ()),
        *(split.group, split.time, spec.weight),
    }
    return [name for name in table.columns if name in used]


def _rows(problem: Problem) -> Array:
    """Return the rows that are split, and those that are unlabelled, or scored though trimmed."""
    if problem.unlabelled is not None:
        return np.union1d(problem.all_rows, problem.unlabelled)
    if not (trimming := target_conditions(problem)):
        return problem.all_rows
    others = tuple(text for text in problem.spec.where if text not in trimming)
    return np.union1d(
        problem.all_rows, usable_rows(problem.table, replace(problem.spec, where=others))[0]
    )
