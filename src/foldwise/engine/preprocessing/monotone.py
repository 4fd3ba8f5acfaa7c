"""Monotone constraints, which name the table's columns but bind the prepared ones by position."""

from collections.abc import Mapping
from dataclasses import replace

from foldwise.datasets.reading import Kind
from foldwise.engine.option_types import Names
from foldwise.engine.options import OPTIONS
from foldwise.engine.preprocessing.branches import ModelBranches
from foldwise.engine.spec import Value
from foldwise.errors import InputError, suggest

DIRECTIONS = {"increasing": 1, "decreasing": -1}
_MOVING_COLUMNS = (
    *("poly", "splines", "prune_correlated", "missing_indicator", "select", "select_by", "pca"),
)


def with_fixed_columns(branches: ModelBranches, params: Mapping[str, Value]) -> ModelBranches:
    """Return the branches with one column for each category, if any feature is constrained.

    One-hot columns differ in number from fold to fold.
    """
    encode = branches.steps.encode
    if not _named(params) or branches.coded or encode.default:
        return branches
    steps = replace(branches.steps, encode=replace(encode, default="ordinal"))
    return replace(branches, steps=steps)


def monotone_signs(branches: ModelBranches, params: Mapping[str, Value]) -> list[int]:
    """Return 1, -1 or 0 for each prepared column, or nothing if none is constrained."""
    if not (named := _named(params)):
        return []
    _check(branches, named)
    problem, signs = branches.problem, dict(named)
    if problem.positive is not None:
        # The libraries constrain the probability of the class that sorts last.
        labels = problem.target.labels.tolist()
        flip = 1 if labels[problem.positive] == max(labels) else -1
        signs = {name: sign * flip for name, sign in named}
    numbers = [signs.get(name, 0) for _, _, names in branches.for_numbers() for name in names]
    dates = [0] * len(branches.of_kind(Kind.DATE)) * len(branches.calendar())
    categories = [0] * len(branches.categories)
    return [*categories, *numbers, *dates] if branches.coded else [*numbers, *dates, *categories]


def _named(params: Mapping[str, Value]) -> list[tuple[str, int]]:
    given = ((params.get(direction), sign) for direction, sign in DIRECTIONS.items())
    return [(name, sign) for text, sign in given if text is not None for name in Names().read(text)]


def _check(branches: ModelBranches, named: list[tuple[str, int]]) -> None:
    steps = branches.steps
    for name, sign in named:
        if name not in branches.numbers:
            hint = suggest(name, branches.numbers)
            raise InputError(f'"{name}" is not a numeric feature to constrain. {hint}', "params")
        if (name, -sign) in named:
            raise InputError(f'"{name}" cannot be both increasing and decreasing.', "params")
    causes = [OPTIONS[name].flag for name in _MOVING_COLUMNS if getattr(steps, name)]
    causes += ["--encode onehot"] * any(branches.levels(name) > 1 for name in branches.categories)
    causes += [f'the text "{name}"' for name in branches.of_kind(Kind.TEXT)]
    if causes:
        raise InputError(
            f"A monotone constraint needs each feature to stay one column. Leave out {causes[0]}.",
            "params",
        )
