"""How candidates' pipelines differ, in the names that scikit-learn's `set_params` takes."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from inspect import signature
from typing import Any

from foldwise.codegen.call import Call, build

_MOST_LISTED = 50
"""Candidates that do not form a full grid are listed one by one, up to this many."""
_NAMED_PARTS = ("steps", "transformers")


def settings_of(pipeline: Call, others: Sequence[Call]) -> list[dict[str, Any]] | None:
    """Return the `set_params` arguments for each of `others`, or None if a class differs."""
    varied = _varied("", [pipeline, *others])
    if "" in varied:
        return None
    return [{name: values[i + 1] for name, values in varied.items()} for i in range(len(others))]


def grid_of(pipeline: Call, candidates: Sequence[Call]) -> object:
    """Return a grid that tries the candidates in their order, or None if none is short enough."""
    settings = settings_of(pipeline, candidates)
    if not settings or not settings[0] or "steps" in settings[0]:
        return None
    names = sorted(settings[0])
    grid = {name: list({repr(one[name]): one[name] for one in settings}.values()) for name in names}
    if math.prod(map(len, grid.values())) == len(settings):
        points = [
            dict(zip(names, point, strict=True)) for point in itertools.product(*grid.values())
        ]
        if points == settings:
            return grid
    if len(settings) > _MOST_LISTED:
        return None
    return [{name: [value] for name, value in one.items()} for one in settings]


def _varied(path: str, values: Sequence[Any]) -> dict[str, Sequence[Any]]:
    """Return the deepest parameters at which `values` differ, with each one's value there."""
    if len(set(map(repr, values))) == 1:
        return {}
    if not all(isinstance(value, Call) and value.path == values[0].path for value in values):
        return {path: values}
    estimators = [build(value) for value in values]
    if not hasattr(estimators[0], "get_params"):
        return {path: values}
    given = [
        dict(zip(signature(type(estimator)).parameters, value.args, strict=False)) | value.keywords
        for estimator, value in zip(estimators, values, strict=True)
    ]
    defaults = [estimator.get_params(deep=False) for estimator in estimators]
    varied: dict[str, Sequence[Any]] = {}
    for name in dict.fromkeys(itertools.chain(*given)):
        own = [one.get(name, usual.get(name)) for one, usual in zip(given, defaults, strict=True)]
        for part, settings in _parts(name, own).items():
            varied |= _varied(f"{path}__{part}" if path else part, settings)
    return varied


def _parts(name: str, values: Sequence[Any]) -> dict[str, Sequence[Any]]:
    """Return a pipeline's steps under their own names, where each pipeline has the same ones."""
    # The steps of a given pipeline are calls of `tuple`, which are compared whole.
    if name in _NAMED_PARTS and not any(isinstance(part, Call) for part in values[0]):
        outlines = {repr([(part[0], *part[2:]) for part in value]) for value in values}
        if len(outlines) == 1:
            return {parts[0][0]: [part[1] for part in parts] for parts in zip(*values, strict=True)}
    return {name: values}
