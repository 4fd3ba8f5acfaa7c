"""Warns about options that were given but have no effect."""

from collections.abc import Iterator

from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Alert
from foldwise.engine.notices import NO_EFFECT
from foldwise.engine.option_types import Switch
from foldwise.engine.options import OPTIONS, Option
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.rows import opposite

_NUMBERS = {Kind.NUMERIC, Kind.EMPTY}
_CATEGORIES = {Kind.CATEGORY, Kind.BOOLEAN}
_SUITED_KINDS = {
    "impute": _NUMBERS | _CATEGORIES,
    "encode": _CATEGORIES,
    "scale": _NUMBERS,
    "transform": _NUMBERS,
}
_FOR_THE_TARGET = {
    "impute": ", and rows without one are left out",
    "transform": ". Use --target-transform",
}


def idle_options(problem: Problem, unused: dict[str, str]) -> Iterator[Alert]:
    """Yield an alert for each option, or column in one, that was set and changes nothing."""
    spec = problem.spec
    reasons = _of_features(problem) | _of_splits(problem) | _of_rows(problem)
    reasons |= {name: reason for name, reason in unused.items() if name not in reasons}
    for name, reason in reasons.items():
        if (option := OPTIONS[name]).of(spec) != option.default:
            yield NO_EFFECT.alert(f"{_as_given(option)} has no effect: {reason}.")
    for name in _SUITED_KINDS:
        for column in () if name in reasons else OPTIONS[name].of(spec).columns:
            if why := _of_column(problem, name, column):
                yield NO_EFFECT.alert(f'--{name} has no effect on "{column}": {why}.')
    for column in spec.target:
        if column in spec.drop:
            yield NO_EFFECT.alert(f'--drop has no effect on "{column}": it is the target.')


def _of_features(problem: Problem) -> dict[str, str]:
    kinds = {problem.table.columns[name].kind for name in problem.features}
    reasons: dict[str, str] = {}
    if not kinds & _NUMBERS:
        names = ["transform", "poly", "splines", "prune_correlated"]
        if Kind.DATE not in kinds:
            names.append("missing_indicator")
            if not any(_is_encoded_as_number(problem, name) for name in problem.features):
                names.append("scale")
        reasons |= dict.fromkeys(names, "no feature is a number")
    if not kinds & _CATEGORIES:
        reasons["encode"] = "no feature is a category"
    return reasons


def _of_splits(problem: Problem) -> dict[str, str]:
    spec = problem.spec
    reasons: dict[str, str] = {}
    if spec.cv in ("loo", "holdout"):
        reasons |= dict.fromkeys(("folds", "repeats"), f"--cv is {spec.cv}")
    if spec.cv != "holdout":
        reasons["holdout_size"] = f"--cv is {spec.cv}"
    if spec.test_file:
        reasons["test_size"] = "the test file is the test set"
    if spec.group or spec.time:
        reasons["shuffle"] = f"--{'time' if spec.time else 'group'} decides the split"
    if problem.split.time:
        reasons["stratify"] = "a split by time is never stratified"
    elif not len(problem.target.labels):
        reasons["stratify"] = f"{problem.task} is never stratified"
    if spec.group and problem.table.frame[spec.group].iloc[problem.all_rows].is_unique:
        reasons["group"] = f'no two rows have the same "{spec.group}"'
    return reasons


def _of_rows(problem: Problem) -> dict[str, str]:
    reasons: dict[str, str] = {}
    if not any(map(problem.rows_left_out.get, map(opposite, problem.spec.where))):
        reasons["where"] = "every row passes"
    if problem.fittable is not None and problem.fittable[problem.all_rows].all():
        reasons["fit_where"] = "every row passes"
    return reasons


def _of_column(problem: Problem, option: str, name: str) -> str | None:
    """Return why a choice for one column does nothing, or None if it does something."""
    if name in problem.spec.target:
        return "it is the target" + _FOR_THE_TARGET.get(option, "")
    if option == "impute" and name in problem.spec.complete:
        return None
    if name not in problem.features:
        return f"it is not a feature ({problem.left_out[name]})"
    kind = problem.table.columns[name].kind
    scaled = option == "scale" and _is_encoded_as_number(problem, name)
    return None if scaled or kind in _SUITED_KINDS[option] else f"its kind is {kind}"


def _is_encoded_as_number(problem: Problem, name: str) -> bool:
    spec, is_category = problem.spec, problem.table.columns[name].kind in _CATEGORIES
    searched = "encode" in spec.grid
    return is_category and (searched or spec.preparation.encode.of(name, "onehot") != "onehot")


def _as_given(option: Option) -> str:
    is_switch = isinstance(option.shape, Switch)
    return option.arguments(not option.default)[0] if is_switch else option.flag
