"""The target, encoded once: its classes, their order, and the positive one."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Column, Table
from foldwise.engine.predictions import Array
from foldwise.engine.spec import Spec, Task
from foldwise.errors import InputError
from foldwise.recipe.filter import find_label

_TRUE = ("true", "yes", "y", "t", "1")


@dataclass(frozen=True, kw_only=True, eq=False)
class Target:
    y: Array
    """For each row of the table: a numeric value, a class index, or a 0/1 for each label."""
    classes: tuple[str, ...] | None = None
    labels: Array = field(default_factory=lambda: np.empty(0))
    """What a model is given for each class: an integer if the file has one, else its text."""
    order: tuple[int, ...] = ()
    """The classes from low to high, where that is known."""
    positive: int | None = None
    positive_reason: str = ""
    present: tuple[str, ...] = ()
    """For multilabel: the value of each target that means yes."""


def bin_labels(edges: tuple[float, ...]) -> list[str]:
    """Return the names of the classes that edges cut. An edge belongs to the class below it.

    >>> bin_labels((5, 7))
    ['<= 5', '(5, 7]', '> 7']
    """
    cuts = [str(edge).removesuffix(".0") for edge in edges]
    return [f"<= {cuts[0]}", *(f"({low}, {high}]" for low, high in pairwise(cuts)), f"> {cuts[-1]}"]


def binned(table: Table, spec: Spec) -> Table:
    """Return the table with its target cut into classes."""
    name = spec.target[0]
    if len(spec.target) > 1 or table.columns[name].kind is not Kind.NUMERIC:
        raise InputError("Only one numeric target can be cut into classes.", "bin_target")
    frame = table.frame.copy(deep=False)
    edges = [-np.inf, *spec.bin_target, np.inf]
    frame[name] = pd.cut(frame[name], edges, labels=bin_labels(spec.bin_target))
    columns = table.columns | {name: Column(name=name, kind=Kind.CATEGORY)}
    return replace(table, frame=frame, columns=columns)


def encode_target(table: Table, spec: Spec, task: Task, rows: Array) -> Target:
    """Return the encoded target. Its values are only meaningful at `rows`."""
    if spec.positive and task is not Task.BINARY:
        raise InputError(
            f"Only a binary task has a positive class, and this is {task}.", "positive"
        )
    if task is Task.REGRESSION:
        return Target(y=table.frame[spec.target[0]].to_numpy(dtype=float))
    if task is not Task.MULTILABEL:
        return _classes(table, spec, spec.target[0], rows)
    parts = [_classes(table, spec, name, rows) for name in spec.target]
    present = []
    for name, part in zip(spec.target, parts, strict=True):
        if part.positive is None or part.classes is None:
            raise InputError(
                f'Each of several targets needs two values, and "{name}" has {len(part.labels):,}. '
                "Train on one target at a time.",
                "target",
            )
        present.append(part.classes[part.positive])
    y = np.column_stack([part.y == part.positive for part in parts]).astype(np.int8)
    return Target(y=y, classes=spec.target, present=tuple(present))


def _classes(table: Table, spec: Spec, name: str, rows: Array) -> Target:
    spelled = table.labels(name)
    codes = spelled.cat.codes.to_numpy()
    levels, counts = list(spelled.cat.categories), np.bincount(codes[rows])
    numeric = table.columns[name].kind is Kind.NUMERIC
    kept = np.flatnonzero(counts).tolist()
    if numeric:
        values = dict(zip(codes[rows].tolist(), table.frame[name].iloc[rows], strict=True))
        kept.sort(key=values.__getitem__)
    elif not spec.bin_target:
        kept.sort(key=levels.__getitem__)
    classes = [levels[code] for code in kept]
    positions = np.full(len(levels) + 1, -1, dtype=np.int16)
    positions[kept] = np.arange(len(kept))
    labels = np.array(classes)
    if numeric and all(values[code] % 1 == 0 and abs(values[code]) < 2**53 for code in kept):
        labels = np.array([values[code] for code in kept], dtype=np.int64)

    order = tuple(range(len(classes))) if numeric or spec.bin_target or len(kept) == 2 else ()
    if spec.order:
        order = _order(spec, classes, levels)
    target = Target(y=positions[codes], classes=tuple(classes), labels=labels, order=order)
    if len(classes) != 2:
        return target
    positive, reason = _positive(spec, table.columns[name], classes, counts[kept])
    return replace(target, positive=positive, positive_reason=reason)


def _order(spec: Spec, classes: list[str], levels: list[str]) -> tuple[int, ...]:
    named = [find_label(label, levels, spec.target[0], "order") for label in spec.order]
    if absent := [label for label in classes if label not in named]:
        raise InputError(f"--order must name every class. Add: {', '.join(absent)}.", "order")
    return tuple(classes.index(label) for label in dict.fromkeys(named) if label in classes)


def _positive(spec: Spec, column: Column, classes: list[str], counts: Array) -> tuple[int, str]:
    if spec.positive:
        label = find_label(spec.positive, classes, column.name, "positive")
        return classes.index(label), "you chose it"
    if column.true_label in classes:
        return classes.index(column.true_label), "it means yes"
    plain = [label.casefold().removesuffix(".0") for label in classes]
    for position, label in enumerate(plain):
        if label in _TRUE and plain[1 - position] in ("false", "no", "n", "f", "0", "-1"):
            return position, "it means yes"
    if counts[0] == counts[1]:
        return 1, "it sorts last, and both are equally common"
    return int(counts.argmin()), "it is the rarer class"
