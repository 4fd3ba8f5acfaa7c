"""Whether a target holds classes or amounts, and why we think so."""

import re

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.catalogue import MODELS
from foldwise.engine.metrics import METRICS
from foldwise.engine.predictions import Array
from foldwise.engine.spec import Spec, Task
from foldwise.errors import InputError

MAX_CLASSES = 1000
_MOST_CODES = 30
_CLASS_WORDS = frozenset(
    [
        "category",
        "class",
        "cluster",
        "code",
        "digit",
        "genre",
        "group",
        "id",
        "kind",
        "label",
        "segment",
        "species",
        "type",
    ]
)
_COUNT_WORDS = frozenset(
    [
        "age",
        "amount",
        "children",
        "claims",
        "cnt",
        "count",
        "counts",
        "days",
        "goals",
        "hours",
        "kids",
        "n",
        "nb",
        "num",
        "number",
        "orders",
        "qty",
        "quantity",
        "rooms",
        "total",
        "visits",
        "years",
    ]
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
    tally = table.frame[name].iloc[rows].value_counts(sort=False)
    tally = tally[tally > 0]
    if len(tally) < 2:
        raise InputError(
            f'"{name}" has only one value, {tally.index[0]}, so there is nothing to learn. '
            "Choose another target, or keep more rows.",
            "target",
        )
    amounts, reason = _asked(spec) or (None, "")
    if kind is not Kind.NUMERIC:
        if amounts:
            raise InputError(
                f'"{name}" holds classes, but {reason}, which needs numbers. Choose a model and '
                "a metric for classes, such as logistic, or a numeric target.",
                "task" if spec.task else "model",
            )
        amounts, reason = False, f"it holds {len(tally):,} labels"
    elif amounts is None:
        tally = tally.sort_index()
        amounts, reason = _guess(name, tally.index.to_numpy(), tally.to_numpy())
    if amounts:
        return Task.REGRESSION, reason
    _check_classes(spec, kind, len(tally), len(rows))
    return Task.BINARY if len(tally) == 2 else Task.MULTICLASS, reason


def _asked(spec: Spec) -> tuple[bool, str] | None:
    """Return whether the user's choices call for amounts, if they tell."""
    if spec.task:
        return spec.task is Task.REGRESSION, f"the task is set to {spec.task}"
    if model := MODELS.get(spec.model or ""):
        if model.tasks == (Task.REGRESSION,):
            return True, f"{model.name} predicts amounts"
        if Task.REGRESSION not in model.tasks:
            return False, f"{model.name} predicts classes"
    if spec.metric:
        amounts = METRICS[spec.metric].regression
        return amounts, f"{spec.metric} scores {'amounts' if amounts else 'classes'}"
    if spec.positive or spec.order:
        return False, "its classes are named"
    return None


def _guess(name: str, values: Array, counts: Array) -> tuple[bool, str]:
    """Return whether sorted numbers, seen so many times each, are amounts."""
    if len(values) == 2:
        return False, "it has two values"
    if len(values) > _MOST_CODES or np.any(values % 1):
        return True, f"it holds {len(values):,} different numbers"
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if _COUNT_WORDS.intersection(words):
        return True, "its name says that it is a count"
    if counts.sum() < 3 * len(values):
        return True, "few of its numbers repeat"
    if _CLASS_WORDS.intersection(words):
        return False, f"its name says that its {len(values)} numbers are codes"
    if _tapers(counts) and np.median(np.diff(values)) == 1:
        return True, "its whole numbers thin out like counts or scores"
    if len(values) > 10 and counts.min() < counts.mean() / 4:
        return True, f"it holds {len(values)} different numbers, some of them rare"
    return False, f"its {len(values)} whole numbers look like class codes"


def _tapers(counts: Array) -> bool:
    """Return whether counts fall away from one peak to a thin tail, give or take chance."""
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
