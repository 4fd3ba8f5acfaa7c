"""The check for leaks: columns that are the target in another form."""

from collections.abc import Callable, Iterator, Sequence
from math import lgamma

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Severity
from foldwise.engine.data_checks.bands import by_mean, cut_from
from foldwise.engine.data_checks.check import DataCheck, Exclusion, drop, listed, subject
from foldwise.engine.data_checks.checked_rows import CheckedRows, log_arrangements
from foldwise.engine.data_checks.formulas import find_sum
from foldwise.engine.data_checks.suspected_leaks import find_suspects
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import Floats, as_codes, count_values, ranks
from foldwise.recipe.shaped import made_with

CURVES: tuple[Callable[[Floats], Floats], ...] = (
    np.positive,
    np.log,
    np.log1p,
    np.sqrt,
    np.reciprocal,
)


def _find(data: CheckedRows, names: Sequence[str]) -> Iterator[Exclusion]:
    for target in data.target:
        if made := [name for name in made_with(data.table, [target]) if name in names]:
            has = subject(made, "shares its", "share their")
            message = f"{has} origin with {target} in the recipe, which gives the target away."
            reason = f"leak: made from the same values as {target}"
            yield Exclusion(message, tuple(made), drop(made), reason=reason, last_resort=True)
            names = [name for name in names if name not in made]
        alone = [found for name in names if (found := _alone(data, name, target))]
        yield from alone
        taken = {found.columns[0] for found in alone}
        names = [name for name in names if name not in taken]
        if data.task is Task.MULTICLASS:
            yield from _indicators(data, names, target)
        if data.kind(target) is Kind.NUMERIC:
            yield from _sums(data, data.of_kind(names, Kind.NUMERIC), target)


def _leak(names: Sequence[str], what: str, reason: str) -> Exclusion:
    message = f"{what}, so a model would only copy the target from it."
    return Exclusion(message, tuple(names), drop(names), reason=f"leak: {reason}", last_resort=True)


def _alone(data: CheckedRows, name: str, target: str) -> Exclusion | None:
    # One value plus missing values is a yes/no flag, which may really cause a zero target.
    flag = data.task is Task.REGRESSION and len(count_values(data.sample.values(name))[0]) == 1
    if not flag and (when := _filled_when(data, name, target)):
        return _leak([name], f"{name} is {when}", when)
    if _recodes(data, name, target):
        return _leak([name], f"{name} is {target} recoded", f"{target} recoded")
    if data.task is Task.REGRESSION and _transforms(data, name, target):
        return _leak([name], f"{name} is {target} transformed", f"{target} transformed")
    return None


def _filled_when(data: CheckedRows, name: str, target: str) -> str | None:
    """Return a phrase if a column is missing, or present, exactly for one target value."""
    for state, is_missing in (("filled", False), ("missing", True)):

        def marks(x: Floats, y: Floats, is_missing: bool = is_missing) -> bool:
            marked = np.isnan(x) == is_missing
            return not marked.any() or bool((marked == (y == y[marked.argmax()])).all())

        if np.isnan(data.sample.values(name)).any() and data.confirms(marks, name, target):
            marked = np.isnan(data.values(name)) == is_missing
            # One or two rows can match a numeric target's value by chance.
            if marked.sum() > 2 and data.beyond_chance(-log_arrangements(np.bincount(marked))):
                value = data.spell(target, data.values(target)[marked.argmax()])
                return f"{state} exactly when {target} is {value}"
    return None


def _filled(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    both = ~(np.isnan(x) | np.isnan(y))
    return (x, y) if both.all() else (x[both], y[both])


def _one_to_one(x: Floats, y: Floats) -> bool:
    x, y = _filled(x, y)
    # Codes follow the order of first appearance, so matching columns get equal codes.
    return np.array_equal(x == x[:1], y == y[:1]) and np.array_equal(as_codes(x), as_codes(y))


def _recodes(data: CheckedRows, name: str, target: str) -> bool:
    # Two measurements of one subject also match one to one, over the subject's repeated rows.
    if data.task is Task.REGRESSION and data.kind(name) is Kind.NUMERIC:
        return False
    if not data.confirms(_one_to_one, name, target):
        return False
    x, y = _filled(data.values(name), data.values(target))
    _, counts = count_values(y)
    swaps = sum(lgamma(equal + 1) for equal in count_values(counts)[1])
    plain = len(x) >= len(data.rows) / 4 and len(counts) > 1
    return plain and data.beyond_chance(swaps - log_arrangements(counts))


def _is_monotonic(x: Floats, y: Floats) -> bool:
    """Return whether x only ever rises, or only ever falls, as y rises."""
    x, y = _filled(x, y)
    for rows in (slice(16), slice(None)):
        if not any(
            (np.diff(side[np.lexsort((side, y[rows]))]) >= 0).all() for side in (x[rows], -x[rows])
        ):
            return False
    return True


def _transforms(data: CheckedRows, name: str, target: str) -> bool:
    """Return whether a column is a monotonic transform or a binning of a numeric target."""
    ordered = data.kind(name) in (Kind.NUMERIC, Kind.DATE)
    test = _is_monotonic if ordered else lambda x, y: _is_monotonic(by_mean(x, y), y)
    if not data.confirms(test, name, target):
        return False
    x, y = _filled(data.values(name), data.values(target))
    (levels, counts), (values, ties) = count_values(x), count_values(y)
    if len(levels) < 2 or len(values) < 2 or len(x) < len(data.rows) / 4:
        return False
    cells = np.bincount(as_codes(as_codes(x) * float(len(x)) + as_codes(y)))
    chance = log_arrangements(cells) - log_arrangements(counts) - log_arrangements(ties)
    if not data.beyond_chance(chance + (0 if ordered else lgamma(len(levels) + 1))):
        return False
    if ordered and len(levels) > 2 and _on_a_curve(x, y):
        return True
    steps = np.diff(y)
    if (steps >= 0).all() or (steps <= 0).all():
        return False  # any two columns with a trend are monotonic in each other
    if len(levels) < len(values) / 2:
        return len(x) >= 50 and cut_from(x, y)
    # A few distinct values can be monotonic by nature. Many, or a one-to-one match, cannot.
    recoded = len(cells) == len(levels) == len(values) and 5 <= len(values) <= len(x) / 10
    ranked = len(values) >= 30 and abs(np.corrcoef(x, ranks(y))[0, 1]) > 0.999
    return ordered and (len(values) >= 60 or recoded or bool(ranked))


def _on_a_curve(x: Floats, y: Floats) -> bool:
    with np.errstate(all="ignore"):
        fits = (abs(np.corrcoef(f(x), g(y))[0, 1]) for f in CURVES for g in CURVES)
        return any(fit > 0.99999 for fit in fits)


def _indicators(data: CheckedRows, names: Sequence[str], target: str) -> Iterator[Exclusion]:
    """Find a one-hot encoding of the target."""
    marked = {name: _class_marked(data.sample, name, target) for name in names}
    marked = {name: _class_marked(data, name, target) for name in names if marked[name] is not None}
    found = [name for name, value in marked.items() if value is not None]
    _, counts = count_values(data.values(target))
    complete = len({marked[name] for name in found}) >= max(2, len(counts) - 1)
    if complete and data.beyond_chance(-log_arrangements(counts) / len(found)):
        yield _leak(found, f"{listed(found)} spell out {target}", f"{target} recoded")


def _class_marked(data: CheckedRows, name: str, target: str) -> float | None:
    x, y = data.values(name), data.values(target)
    first = x == x[0]
    if first.all() or not (first | (x == x[first.argmin()])).all():
        return None
    values = (y[side.argmax()] for side in (first, ~first))
    return next((v for v in values if _one_to_one(x, (y == v).astype(float))), None)


def _sums(data: CheckedRows, names: Sequence[str], target: str) -> Iterator[Exclusion]:
    while weights := find_sum(data, names, target):
        parts = sorted(weights, key=lambda name: weights[name] < 0)
        terms = " ".join(f"{'+' if weights[name] > 0 else '-'} {name}" for name in parts[:6])
        terms = terms.removeprefix("+ ") + (" ..." if len(parts) > 6 else "")
        yield _leak(parts, f"{target} follows from {terms}", f"adds up to {target}")
        names = [name for name in names if name not in weights]


LEAK = DataCheck(
    code="leak",
    severity=Severity.DANGER,
    help="A column that gives the target away makes scores look perfect and the model useless.",
    screen=_find,
    advise=find_suspects,
    uses_target=True,
)
