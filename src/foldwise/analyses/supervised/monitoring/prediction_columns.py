"""Scoring a column of predictions, from any source, against a column of actual values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.analyses.supervised.monitoring.new_rows import codes_in, notes_on
from foldwise.analyses.supervised.monitoring.scores import ScoredModel, Scoring, score_models
from foldwise.datasets.names import fold
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.fitting.pipelines import ModelOutput, predictions_of
from foldwise.engine.metrics import DEFAULT_METRIC
from foldwise.engine.notices import UNSCORED_ROWS
from foldwise.engine.predictions import Array
from foldwise.engine.problem.features import with_own_names
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.rows import weights
from foldwise.engine.problem.splits.splitter import TrainTestSplit, Validation
from foldwise.engine.problem.target import Target, encode_target
from foldwise.engine.result import Result, Scores, Split
from foldwise.engine.scoring.threshold import DEFAULT_THRESHOLD, apply_threshold
from foldwise.engine.spec import Spec, Task
from foldwise.errors import InputError
from foldwise.recipe.filter import passing
from foldwise.text.numbers import count
from foldwise.text.wording import listed, quoted

_FEW_CLASSES = 20
_MOST_CLASSES = 1000


def score_given(table: Table, spec: Spec) -> Scoring:
    """Return the scores of `spec.features`, the predictions, against `spec.target`.

    One column holds labels, numeric values, or the positive class's probability. Several hold a
    probability for each class.
    """
    spec = with_own_names(table, spec)
    [actual], predicted = spec.target, spec.features
    if actual in predicted:
        raise InputError("The actual and the predicted column are the same.", "predicted")
    kept = passing(table, spec.where, "where") if spec.where else np.ones(len(table.frame), bool)
    weight = np.nan_to_num(weights(table, spec.weight)) if spec.weight else None
    whole = table.frame[[actual, *predicted]].notna().all(axis=1).to_numpy()
    whole = whole if weight is None else whole & (weight > 0)
    if not len(rows := np.flatnonzero(kept & whole)):
        raise InputError(f"No row of {table.name} has both an actual value and a prediction.")
    if _is_regression(table, spec, rows):
        target = encode_target(table, spec, Task.REGRESSION, rows)
        output = ModelOutput(table.frame[predicted[0]].to_numpy(dtype=float)[rows])
        reading = "numeric values. If they are classes, give --task multiclass"
    else:
        target, output, reading = _classes(table, spec, rows)
    problem = _problem(table, spec, target, rows, weight)
    predictions, threshold = predictions_of(problem, rows, output), None
    if problem.task is Task.BINARY and output.probability is not None:
        rule = spec.threshold or str(DEFAULT_THRESHOLD)
        predictions, threshold = apply_threshold(problem, predictions, rule)
        positive = quoted((target.classes or ())[target.positive or 0])
        reading += f". A row is {positive} from a probability of {threshold:.4g}"
    elif spec.threshold:
        raise InputError("A threshold needs probabilities of two classes.", "threshold")
    alerts = []
    if blank := int(np.count_nonzero(kept & ~whole)):
        alerts = [UNSCORED_ROWS.alert(f"Left out {count(blank, 'row')} with a missing value.")]
    model = ScoredModel(
        run=None,
        problem=problem,
        original=_result(problem, threshold),
        predictions=predictions,
        known=rows,
        was_fitted=np.zeros(len(rows), dtype=bool),
        alerts=tuple(alerts),
    )
    notes = notes_on(table, (actual, *predicted))
    notes.append(f"Read {listed(map(quoted, predicted))} as {reading}.")
    return score_models(table.name, [model], spec.metric, tuple(notes))


def _is_regression(table: Table, spec: Spec, rows: Array) -> bool:
    names = [*spec.target, *spec.features]
    numeric = len(names) == 2 and all(table.columns[n].kind is Kind.NUMERIC for n in names)
    if spec.task is Task.REGRESSION and not numeric:
        raise InputError("Regression needs one numeric column on each side.", "task")
    if spec.task or spec.positive or not numeric:
        return spec.task is Task.REGRESSION
    actual, predicted = table.frame[names].iloc[rows].to_numpy(dtype=float).T
    classes = np.unique(actual)
    if (classes % 1).any():
        return True
    if len(classes) <= 2 and (np.isin(predicted, classes).all() or _are_shares(predicted)):
        return False
    few = len(np.union1d(classes, predicted)) <= min(_FEW_CLASSES, 2 * len(rows) / 3)
    return not few or bool((predicted % 1).any())


def _are_shares(values: Array) -> bool:
    return bool(((values >= 0) & (values <= 1)).all())


def _classes(table: Table, spec: Spec, rows: Array) -> tuple[Target, ModelOutput, str]:
    """Return the target, the predictions of `rows`, and how those were read."""
    [actual], first = spec.target, spec.features[0]
    if table.frame[actual].iloc[rows].nunique() > _MOST_CLASSES:
        raise InputError(f'"{actual}" has over {_MOST_CLASSES:,} classes. Check the column.')
    own = encode_target(table, replace(spec, positive=None), Task.MULTICLASS, rows).classes or ()
    codes, others = codes_in(table, first, own)
    unknown = np.unique(codes[rows][codes[rows] >= len(own)]) - len(own)
    shares = _probabilities(table, spec.features, rows)
    if shares is not None and (len(spec.features) > 1 or (len(unknown) and len(own) <= 2)):
        return _from_probabilities(table, spec, rows, shares)
    disjoint = (codes[rows] >= len(own)).all() and len(own) > 1
    if spec.features[1:] or disjoint or len(unknown) > max(len(own), _FEW_CLASSES):
        raise InputError(
            f'"{actual}" holds {listed(map(quoted, own), 3)}, so {listed(spec.features)} '
            "must hold the same labels, or probabilities from 0 to 1: one column for two classes, "
            "and one for each of more.",
            "predicted",
        )
    target = _with_labels(table, spec, rows, [others[at] for at in unknown])
    labels = codes_in(table, first, target.classes or ())[0][rows]
    could_be_numbers = table.columns[actual].kind is Kind.NUMERIC and target.positive is None
    hint = ". If they are numeric values, give --task regression" * could_be_numbers
    return target, ModelOutput(labels), f"classes{hint}"


def _with_labels(table: Table, spec: Spec, rows: Array, added: Sequence[str]) -> Target:
    """Return the target, with extra classes that are predicted but never occur."""
    [actual] = spec.target
    if added:
        labels = pd.concat([table.labels(actual).astype("str"), pd.Series(added, dtype="str")])
        column = replace(table.columns[actual], kind=Kind.CATEGORY)
        frame = labels.astype("category").reset_index(drop=True).to_frame(actual)
        rows = np.append(rows, np.arange(len(table.frame), len(frame)))
        table = Table(name=table.name, frame=frame, columns={actual: column})
    two = table.frame[actual].iloc[rows].nunique() == 2
    return encode_target(table, spec, Task.BINARY if two else Task.MULTICLASS, rows)


def _probabilities(table: Table, names: Sequence[str], rows: Array) -> Array | None:
    if any(table.columns[name].kind is not Kind.NUMERIC for name in names):
        return None
    units = [100 if table.columns[name].symbol == "%" else 1 for name in names]
    shares = table.frame[list(names)].iloc[rows].to_numpy(dtype=float) / units
    return shares if _are_shares(shares) else None


def _from_probabilities(
    table: Table, spec: Spec, rows: Array, shares: Array
) -> tuple[Target, ModelOutput, str]:
    target = _with_labels(table, spec, rows, ())
    classes = target.classes or ()
    named = [_class_named(name, classes) for name in spec.features]
    probability = np.zeros((len(rows), len(classes)))
    if len(named) == 1 and target.positive is not None:
        # A name such as model_1 may number a model, so only predict's own names say the class.
        is_ours = fold(spec.features[0]).startswith("probability_")
        at = named[0] if is_ours and named[0] is not None else target.positive
        probability[:, at], probability[:, 1 - at] = shares[:, 0], 1 - shares[:, 0]
        reading = f"the probability of {quoted(classes[at])}"
    elif set(named) == set(range(len(classes))) and len(named) == len(classes) > 1:
        if abs(shares.sum(axis=1) - 1).max() > 0.01 * len(classes):
            raise InputError("The classes' probabilities do not add up to 1.", "predicted")
        probability[:, [at for at in named if at is not None]] = shares
        reading = "each class's probability"
    else:
        raise InputError(
            f'"{spec.target[0]}" holds {listed(map(quoted, classes))}. Probabilities need two '
            "classes or more, and for more than two a column whose name ends in each class.",
            "predicted",
        )
    return target, ModelOutput(probability.argmax(axis=1), probability), reading


def _class_named(column: str, classes: Sequence[str]) -> int | None:
    """Return the class with the longest name that a column's name ends in."""
    ending = [at for at, label in enumerate(classes) if fold(column).endswith(fold(label))]
    return max(ending, key=lambda at: len(classes[at]), default=None)


def _problem(
    table: Table, spec: Spec, target: Target, rows: Array, weight: Array | None
) -> Problem:
    task = Task.MULTICLASS if target.positive is None else Task.BINARY
    task = task if target.classes else Task.REGRESSION
    return Problem(
        table=table,
        spec=spec,
        weight=weight,
        own_rows=len(table.frame),
        spellings={},
        model=spec.features[0] if len(spec.features) == 1 else "predicted",
        metric=DEFAULT_METRIC[task],
        task=task,
        task_reason="",
        target=target,
        features=spec.features,
        left_out={},
        rows_left_out={},
        remarks=(),
        split=Split(),
        division=TrainTestSplit(train=rows, test=rows),
        validation=Validation(folds=(), splitters=(), words=""),
    )


def _result(problem: Problem, threshold: float | None) -> Result:
    """Return a minimal `Result`, so that views can draw predictions that have no run."""
    return Result(
        task=problem.task,
        task_reason="",
        target=problem.spec.target,
        model=problem.model,
        rows=problem.rows,
        features=problem.features,
        left_out={},
        classes=problem.classes,
        positive=None,
        validation="",
        metric=problem.metric,
        params={},
        chosen={},
        threshold=threshold,
        search=(),
        nested=False,
        cv=Scores(metrics={}),
        baseline=Scores(metrics={}),
        fitted={},
    )
