"""Guesses the fair split: by subject, by time, or with copies kept together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from foldwise.datasets.table import Table
from foldwise.engine.alert import Alert, Fix, Severity
from foldwise.engine.data_checks.duplicates import DUPLICATES
from foldwise.engine.notices import FOLDS_CHANGED, GROUPED, TIME_ORDERED
from foldwise.engine.predictions import Array
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Split
from foldwise.engine.setup.fair_split.subjects import Subjects, find_subjects
from foldwise.engine.setup.fair_split.time_order import find_time, is_forecast
from foldwise.engine.spec import Spec, Task
from foldwise.engine.stats.arrays import Ints, as_floats
from foldwise.engine.stats.copies import Copies
from foldwise.errors import InputError

LEAST_COPIED = 0.02
"""The smallest share of duplicate rows for which duplicates are kept together."""
FEWEST_COPIED = 5
LARGEST_SET = 0.2
"""One row repeated in more than this share of the table is a default, not a duplicate."""


@dataclass(frozen=True)
class Structure:
    """The dependence between a table's rows: subjects, time order and duplicates."""

    subjects: Subjects | None = None
    time: str | None = None
    repeats: int = 0
    """The number of duplicate rows, or 0 if there are too few to matter."""


def find_structure(
    table: Table, spec: Spec, task: Task, y: Array, rows: Ints, copies: Copies
) -> Structure:
    """Return the subjects, time and copies among `rows`. `y` is the target of the whole table."""
    repeats = copies.repeats(rows) if _are_many(copies, rows) else rows[:0]
    # Duplicates would make any high-cardinality column look like a subject ID.
    rows = np.setdiff1d(rows, repeats, assume_unique=True) if len(repeats) else rows
    names = [name for name in table.columns if name not in (*spec.target, spec.weight)]
    wanted = {*spec.features, *spec.preparation.encode.columns}
    subjects = find_subjects(table, rows, y[rows], task, names, wanted)
    time = find_time(table, rows, y[rows], task, names, subjects.column if subjects else None)
    if subjects and time:
        moments = as_floats(table.frame[time], rows)
        subjects = None if is_forecast(table, rows, subjects.column, moments) else subjects
    return Structure(subjects, time, len(repeats))


def _overlooked(found: Structure, spec: Spec) -> Iterator[Alert]:
    """Yield a warning for any subjects or time order that the user's split ignores."""
    ignored = {
        "group": Structure(subjects=None if spec.group else found.subjects),
        "time": Structure(time=None if spec.time else found.time),
    }
    for option, lost in ignored.items():
        column = lost.subjects.column if lost.subjects else lost.time
        if column and column not in (spec.group, spec.time):
            goal = f"a new {column}" if lost.subjects else "later dates"
            alert = FOLDS_CHANGED.alert(
                f"Scores may be too good for {goal}: {next(_reasons(lost, spec))}, "
                f"and the split ignores that without --{option}.",
                (column,),
            )
            possible = lost.subjects or spec.cv not in ("repeated", "loo")
            fix = Fix(f"Split by {column} too", {option: column})
            yield replace(alert, fix=fix) if possible else alert


def _are_many(copies: Copies, rows: Ints) -> bool:
    sizes = np.unique_counts(copies.among(rows)[1]).counts
    if len(sizes) < FEWEST_COPIED or sizes.max() > LARGEST_SET * len(rows):
        return False
    beside_largest = (sizes - 1).sum() - (sizes.max() - 1)
    return bool(beside_largest >= LEAST_COPIED * len(rows)) and copies.beyond_chance


def split_fairly(
    structure: Structure, plain: Split, spec: Spec, build_with: Callable[[Split], Problem]
) -> Problem:
    """Return the problem under the strictest split that its rows and options allow.

    A guess never fails a run: if a split is impossible, a weaker one is used, with a warning.
    """
    if spec.group or spec.time:
        problem = build_with(plain)
        return replace(problem, remarks=(*problem.remarks, *_overlooked(structure, spec)))
    obstacle = ""
    for kept in _fairest_first(structure):
        try:
            problem = build_with(_split(kept, plain, spec))
            if kept != Structure():
                _check_folds(problem)
        except InputError as error:
            if kept == Structure():
                raise
            obstacle = obstacle or str(error)
        else:
            break
    alerts = (*_announced(kept, spec), *_given_up(structure, kept, spec, obstacle))
    return replace(problem, remarks=(*alerts, *problem.remarks))


def _fairest_first(found: Structure) -> list[Structure]:
    """Return the structures to try, strictest first and ending with a plain shuffle."""
    subjects, time = found.subjects, found.time
    ties = (Structure(subjects, time), Structure(subjects), Structure(time=time))
    choices = dict.fromkeys((*ties, Structure(repeats=found.repeats)))
    return [*(each for each in choices if each != Structure()), Structure()]


def _check_folds(problem: Problem) -> None:
    problem.fold_paths()  # Draws a nested search's inner folds, which may fail too.
    if len(problem.folds) < 2 and problem.spec.cv != "holdout":
        raise InputError("Only one fold would be left to score.")


def _split(kept: Structure, plain: Split, spec: Spec) -> Split:
    if kept == Structure():
        return plain
    return replace(
        plain,
        group=kept.subjects.column if kept.subjects else None,
        time=kept.time,
        copies=bool(kept.repeats),
        reason=", and ".join(_reasons(kept, spec)),
    )


def _reasons(found: Structure, spec: Spec) -> Iterator[str]:
    target = spec.target[0] if len(spec.target) == 1 else "labels"
    if found.subjects:
        yield f"rows with the same {found.subjects.column} have similar {target}"
    if found.time:
        yield f"rows close in {found.time} have similar {target}"
    if found.repeats:
        yield f"{found.repeats:,} rows are copies of others"


def _announced(kept: Structure, spec: Spec) -> Iterator[Alert]:
    reasons = map(_sentence, _reasons(kept, spec))
    undo = "--shuffle turns this off."
    if subjects := kept.subjects:
        how = f"Each of the {subjects.count:,} groups stays on one side of every split."
        yield GROUPED.alert(f"{next(reasons)} {how} {undo}", (subjects.column,))
    if kept.time:
        how = "Models are fitted on earlier rows and scored on later ones."
        yield TIME_ORDERED.alert(f"{next(reasons)} {how} {undo}", (kept.time,))
    if kept.repeats:
        yield DUPLICATES.alert(
            f"{next(reasons)} A row's copies stay on one side of every split. {undo}",
            fix=Fix("Keep the first of each", {"drop_duplicates": True}),
            severity=Severity.INFO,
        )


def _given_up(found: Structure, kept: Structure, spec: Spec, obstacle: str) -> Iterator[Alert]:
    lost = Structure(
        subjects=None if kept.subjects else found.subjects,
        time=None if kept.time else found.time,
        repeats=found.repeats if kept == Structure() else 0,
    )
    for reason in _reasons(lost, spec):
        yield FOLDS_CHANGED.alert(
            f"Scores may be too good: {reason}, but the split cannot allow for it. {obstacle}"
        )


def _sentence(reason: str) -> str:
    return f"{reason[0].upper()}{reason[1:]}."
