"""Treating new labelled rows as a run's test set, so that its scores and views apply."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.datasets.names import fold
from foldwise.datasets.table import Table
from foldwise.engine.alert import Alert
from foldwise.engine.notices import UNFAMILIAR_ROWS, UNSCORED_ROWS
from foldwise.engine.predictions import Array
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.rows import weights, with_test_rows
from foldwise.engine.problem.splits.splitter import TrainTestSplit
from foldwise.engine.problem.target import Target, binned
from foldwise.engine.spec import Spec, Task
from foldwise.errors import InputError
from foldwise.recipe.filter import passing
from foldwise.recipe.shaped import needed_for
from foldwise.text.numbers import count
from foldwise.text.wording import listed, quoted


def with_new_rows(
    problem: Problem, new: Table, weight: str | None, kept: Array
) -> tuple[Problem, list[Alert]]:
    """Return the problem with another table's rows as its test set, and alerts about them.

    Of the rows that `kept` marks, those with a target that can be scored are in it.
    """
    spec, start = problem.spec, len(problem.table.frame)
    check_columns(problem.table, new, (*problem.features, *spec.target), spec.target)
    alerts = list(_unfamiliar(spec, new, weight, kept))
    new = binned(new, spec) if spec.bin_target else new
    labelled = new.frame[list(spec.target)].notna().all(axis=1).to_numpy()
    if not (kept & labelled).any():
        raise InputError(f"{new.name} has no row with a {listed(spec.target)} to score.", "file")
    if blank := int(np.count_nonzero(kept & ~labelled)):
        alerts.append(UNSCORED_ROWS.alert(f"Left out {count(blank, 'row')} with no actual value."))
    target, scored, remarks = _target(problem, new, kept & labelled)
    table = with_test_rows(problem.table, new, Spec(target=spec.target))
    counts = None
    if weight and weight in new.columns:
        counts = np.append(np.ones(start), np.nan_to_num(weights(new, weight)))
        if idle := int(np.count_nonzero(scored & (counts[start:] == 0))):
            remarks.append(UNSCORED_ROWS.alert(f"Left out {count(idle, 'row')} with no weight."))
        if not (scored := scored & (counts[start:] > 0)).any():
            raise InputError(f'No row of {new.name} has a "{weight}" above 0.', "file")
    if problem.weight is not None:  # the baseline is fitted to the weighted training rows
        counts = np.append(
            problem.weight, np.ones(len(scored)) if counts is None else counts[start:]
        )
    extended = replace(
        problem,
        table=table,
        spec=replace(spec, test_file=new.name, weight=weight if weight in new.columns else None),
        own_rows=start,
        target=target,
        weight=counts,
        fittable=None,
        division=TrainTestSplit(train=problem.train, test=start + np.flatnonzero(scored)),
    )
    return extended, [*alerts, *remarks]


def check_columns(own: Table, new: Table, needed: Sequence[str], targets: Sequence[str]) -> None:
    """Raise an InputError unless `new` has these columns of a run's table."""
    absent = [name for name in needed if name not in new.columns]
    if inputs := [name for name in needed_for(own, absent)[1] if name not in new.columns]:
        advice = "Add or rename what is missing."
        if set(absent) <= set(targets):
            advice = (
                "Rows without their actual values can still be predicted, or checked for drift."
            )
        raise InputError(f"{new.name} lacks {listed(map(quoted, inputs), 12)}. {advice}", "file")


def notes_on(table: Table, used: Collection[str]) -> list[str]:
    """Return the reader's guesses that are neither routine nor about an unused column."""
    return [n.message for n in table.notes if not n.routine and n.column in (None, *used)]


def codes_in(new: Table, name: str, classes: Sequence[str]) -> tuple[Array, list[str]]:
    """Return each row's class code, and any unknown labels, whose codes follow the classes'.

    A label matches whatever its case, spacing or way of writing a number. Missing is -1.
    """
    labels = new.labels(name)
    exact = {label: at for at, label in enumerate(classes)}
    loose = {_plain(label): at for at, label in reversed(list(enumerate(classes)))}
    others: list[str] = []
    places = []
    for label in labels.cat.categories:
        if label not in exact and _plain(label) not in loose:
            loose[_plain(label)] = len(classes) + len(others)
            others.append(label)
        places.append(exact.get(label, loose[_plain(label)]))
    return np.array([*places, -1])[labels.cat.codes], others


def _plain(label: str) -> str | float:
    try:
        return float(label) if label[-1:].isdigit() else fold(label)
    except ValueError:
        return fold(label)


def _target(problem: Problem, new: Table, rows: Array) -> tuple[Target, Array, list[Alert]]:
    """Return the target with the new rows' values added, and which of `rows` can be scored."""
    target, names = problem.target, problem.spec.target
    if problem.task is Task.REGRESSION:
        y = new.frame[names[0]].to_numpy(dtype=float)
        return replace(target, y=np.append(target.y, y)), rows, []
    if problem.task is Task.MULTILABEL:
        parts = [_label(problem, new, *pair) for pair in zip(names, target.present, strict=True)]
        return replace(target, y=np.vstack([target.y, np.column_stack(parts)])), rows, []
    classes, name = target.classes or (), names[0]
    codes, others = codes_in(new, name, classes)
    unknown = rows & (codes >= len(classes))
    if not unknown.any():
        return replace(target, y=np.append(target.y, codes)), rows, []
    found = np.unique(codes[unknown]) - len(classes)
    labels = listed((quoted(others[at]) for at in found), 3)
    if unknown.sum() == rows.sum() or len(found) > 2 * len(classes):
        raise InputError(
            f'"{name}" holds {labels} in {new.name}, but the model predicts '
            f"{listed(map(quoted, classes))}. Write the classes as they were in training.",
            "file",
        )
    some = f"{count(int(unknown.sum()), 'row')} of a class that the model never saw ({labels})"
    if problem.task is Task.BINARY:
        alert = UNSCORED_ROWS.alert(f"Left out {some}.", names)
        return replace(target, y=np.append(target.y, codes)), rows & ~unknown, [alert]
    added = [others[at] for at in found]
    codes[unknown] = len(classes) + np.searchsorted(found, codes[unknown] - len(classes))
    is_number = target.labels.dtype.kind == "i"
    own = target.labels.max() + 1 + np.arange(len(added)) if is_number else np.array(added)
    wider = replace(
        target,
        y=np.append(target.y, codes),
        classes=(*classes, *added),
        labels=np.append(target.labels, own),
    )
    return wider, rows, [UNFAMILIAR_ROWS.alert(f"Counted as mistakes: {some}.", names)]


def _label(problem: Problem, new: Table, name: str, present: str) -> Array:
    """Return whether each new row has one of several labels."""
    spelled: pd.Series[str] = problem.table.labels(name).iloc[problem.train]
    known = list(dict.fromkeys([present, *spelled.dropna().unique()]))
    codes, others = codes_in(new, name, known)
    if others:
        raise InputError(
            f'"{name}" holds {listed(map(quoted, others), 3)} in {new.name}, but '
            f"{listed(map(quoted, known))} in training. Write its values as they were.",
            "file",
        )
    return np.asarray(codes == 0, dtype=np.int8)


def _unfamiliar(spec: Spec, new: Table, weight: str | None, kept: Array) -> Iterator[Alert]:
    if weight and weight not in new.columns:
        yield UNFAMILIAR_ROWS.alert(f'{new.name} has no "{weight}", so all rows count equally.')
    for text in spec.where:
        try:
            passed = passing(new, (text,), "where")
        except InputError:  # the new rows lack its columns
            continue
        if outside := int(np.count_nonzero(kept & ~passed)):
            yield UNFAMILIAR_ROWS.alert(
                f"The run kept only rows with {text}, which {outside:,} of these fail. "
                "To leave them out here too, give the same --where."
            )
