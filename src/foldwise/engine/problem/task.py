"""Chooses between classification and regression, and gives the reason."""

import re
from collections.abc import Iterator

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.metrics import METRICS
from foldwise.engine.models.boosting import quantile_of
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.predictions import Array
from foldwise.engine.problem.ordered_target import follows_order
from foldwise.engine.spec import Spec, Task
from foldwise.errors import InputError

MAX_CLASSES = 1000
_MOST_CODES = 30
_CLASS_WORDS = re.compile(
    "category|class|cluster|code|digit|genre|group|id|kind|label|segment|species|type"
)
_COUNT_WORDS = re.compile(
    "age|amount|children|claims|cnt|count|counts|days|goals|hours|kids|n|nb|num|number|orders"
    "|qty|quantity|rooms|total|visits|years"
)


def choose_task(table: Table, spec: Spec, rows: Array) -> tuple[Task, str]:
    """Return the task for the target's values on `rows`, and the reason for it."""
    if len(spec.target) > 1:
        if spec.task not in (None, Task.MULTILABEL):
            raise InputError(f"Several targets make a multilabel task, not {spec.task}.", "task")
        return Task.MULTILABEL, "there are several targets"
    name = spec.target[0]
    kind = table.columns[name].kind
    if spec.task is Task.MULTILABEL:
        raise InputError("A multilabel task needs several targets, each yes or no.", "target")
    if kind is Kind.DATE:
        raise InputError(f'"{name}" holds dates. Choose a target of classes or numbers.', "target")
    counts = table.frame[name].iloc[rows].value_counts(sort=False)
    counts = counts[counts > 0]
    if len(counts) < 2:
        raise InputError(
            f'"{name}" has only one value, {counts.index[0]}, so there is nothing to learn. '
            "Choose another target, or keep more rows.",
            "target",
        )
    regression, reason = _asked(spec) or (None, "")
    if kind is not Kind.NUMERIC:
        if regression:
            raise InputError(
                f'"{name}" holds classes, but {reason}, which needs numbers. Choose a model and '
                "a metric for classes, such as logistic, or a numeric target.",
                "task" if spec.task else "model",
            )
        regression, reason = False, f"it holds {len(counts):,} labels"
    elif regression is None:
        counts = counts.sort_index()
        regression, reason = _guess(table, name, rows, counts.index.to_numpy(), counts.to_numpy())
    if regression:
        return Task.REGRESSION, reason
    _check_classes(spec, kind, len(counts), len(rows))
    return Task.BINARY if len(counts) == 2 else Task.MULTICLASS, reason


def _asked(spec: Spec) -> tuple[bool, str] | None:
    """Return whether the options imply regression and why, or None if they do not say."""
    if spec.task:
        return spec.task is Task.REGRESSION, f"the task is set to {spec.task}"
    if model := MODELS.get(spec.model or ""):
        if model.tasks == (Task.REGRESSION,):
            return True, f"{model.name} predicts numeric values"
        if Task.REGRESSION not in model.tasks:
            return False, f"{model.name} predicts classes"
    if quantile_of(spec):
        return True, "a quantile is predicted"
    if spec.metric:
        regression = METRICS[spec.metric].regression
        return regression, f"{spec.metric} scores {'numeric values' if regression else 'classes'}"
    if spec.positive or spec.order:
        return False, "its classes are named"
    return None


def _guess(table: Table, name: str, rows: Array, values: Array, counts: Array) -> tuple[bool, str]:
    """Return whether a numeric target is a quantity, not class codes, and the reason."""
    if len(values) == 2:
        return False, "it has two values"
    if len(values) > _MOST_CODES or np.any(values % 1):
        return True, f"it holds {len(values):,} different numbers"
    if counts.sum() < 3 * len(values):
        return True, "few of its numbers repeat"
    # Each sign has a weight: above 0 for a quantity, and below 0 for class codes.
    evidence = [*_shape_evidence(values, counts), *_name_evidence(name, len(values))]
    ordered = follows_order(table, name, rows)
    if ordered is False:
        evidence.append((-2, "the other columns do not follow the order of its numbers"))
    elif ordered and len(values) >= 5:
        evidence.append((1 if len(values) < 8 else 2, "the other columns rise or fall with it"))
    if sum(weight for weight, _ in evidence) > 0:
        return True, max(evidence, key=lambda sign: sign[0])[1]
    if evidence and min(evidence)[0] < 0:
        return False, min(evidence)[1]
    return False, f"its {len(values)} whole numbers look like class codes"


def _shape_evidence(values: Array, counts: Array) -> Iterator[tuple[float, str]]:
    """Yield weighted evidence from the target's values and their counts."""
    steps = np.diff(values)
    if (_tapers(counts) or (len(values) > 4 and _tapers(counts[::-1]))) and np.median(steps) == 1:
        # Class codes can also taper, by chance or because they were assigned by frequency.
        weight = 4 if len(values) > 10 else 2.25 if len(values) > 6 and counts.argmax() else 1
        yield weight, "its whole numbers thin out like counts or scores"
    elif len(values) > 10 and counts.min() < counts.mean() / 4:
        yield 2.25, f"it holds {len(values)} different numbers, some of them rare"
    if len(values) >= 5 and np.median(steps) > 1:
        yield 2.25 if len(values) > 10 else 1.5, "its numbers are spaced like measurements"
    if len(values) >= 5 and values[1] < 0:
        yield 2.5, "several of its numbers are negative"


def _name_evidence(name: str, distinct: int) -> Iterator[tuple[float, str]]:
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if any(map(_COUNT_WORDS.fullmatch, words)):
        yield 2.5, "its name says that it is a count"
    elif any(map(_CLASS_WORDS.fullmatch, words)):
        yield -2.5, f"its name says that its {distinct} numbers are codes"


def _tapers(counts: Array) -> bool:
    """Return whether the counts fall from a single peak to a thin tail, allowing for noise."""
    peak = int(counts.argmax())
    for side in (counts[peak:], counts[peak::-1]):
        lowest = np.minimum.accumulate(side)
        if np.any(side - lowest > 3 * np.sqrt(side + lowest)):
            return False
    return bool(len(counts) > 3 and counts[-1] < counts[peak] / (4 if len(counts) > 4 else 15))


def _check_classes(spec: Spec, kind: Kind, classes: int, rows: int) -> None:
    name = spec.target[0]
    if spec.task is Task.BINARY and classes > 2:
        way = "--bin-target" if kind is Kind.NUMERIC else "--where"
        raise InputError(
            f'"{name}" has {classes:,} values, and a binary task needs two. '
            f"Use --task multiclass, or {way}.",
            "task",
        )
    repeats = 2 if spec.task or kind is not Kind.NUMERIC else 8
    if classes > MAX_CLASSES or classes > max(20, rows / repeats):
        way = "Choose a target with fewer values."
        if kind is Kind.NUMERIC:
            way = "Choose a regression model such as linear, or cut it up with --bin-target."
        raise InputError(
            f'"{name}" has {classes:,} values in {rows:,} rows: too many for classes. {way}',
            "target",
        )
