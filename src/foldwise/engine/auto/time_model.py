"""Predicts a candidate's fit time from the catalogue's estimate and earlier fits."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

from foldwise.datasets.reading import Kind
from foldwise.engine.preprocessing.pair_features import PAIRS, pairing_seconds
from foldwise.engine.preprocessing.pipeline import branches_of
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Value
from foldwise.engine.training.cost import fit_cost, prepared_columns
from foldwise.engine.units import Candidate

_SECONDS_A_CELL = 3e-8
"""The time to preprocess and predict one validation cell."""
_SECONDS_A_ZERO = 5e-9
"""The time that LightGBM takes to read a one-hot cell."""
_SECONDS_A_STRING = 3e-7
"""The time to encode one category or word."""
_STRINGS = {Kind.CATEGORY: 1, Kind.BOOLEAN: 1, Kind.TEXT: 20}
_STYLES = {"subsample": 1.15, "path_smooth": 1.8, "extra_trees": 1.2}
"""The factor by which each of these booster parameters changes the fit time."""
_FIRST_FACTORS: dict[tuple[str, Value], float] = {
    ("mlp", "lbfgs"): 0.3,
    ("extra-trees", None): 0.7,
    ("ramp-network", None): 0.6,
}
"""Starting time factors for models whose fits here differ from the catalogue's estimate."""
_HANDLING = 1.1
"""The overhead factor for sending a fitted model back and recording it."""


class TimeModel:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        kinds = [problem.table.columns[name].kind for name in problem.features]
        self._strings = sum(_STRINGS.get(kind, 0) for kind in kinds)
        self._of_kind = dict(_FIRST_FACTORS)
        self._paired: set[tuple[str, int | None]] = set()

    def seconds(self, candidate: Candidate) -> float:
        """Return the expected time of one fold."""
        factor = self._of_kind.get(_kind(candidate), 1)
        return factor * self._nominal(candidate) + self._choosing_pairs(candidate)

    def learn(self, candidate: Candidate, fold_seconds: Sequence[float]) -> None:
        """Update the estimate with the measured times of a candidate's folds."""
        if not self._choosing_pairs(candidate):
            # A process's first fit includes its imports, so use the median.
            usual = sorted(fold_seconds)[(len(fold_seconds) - 1) // 2]
            self._of_kind[_kind(candidate)] = _HANDLING * usual / self._nominal(candidate)
        elif len(fold_seconds) == len(self._problem.folds):
            self._paired.add((candidate.model, candidate.rows))

    def _nominal(self, candidate: Candidate) -> float:
        cost = fit_cost(self._problem, candidate)
        scored = len(self._problem.folds[0].scored)
        rows = candidate.rows or self._problem.fewest_rows
        # Learning a column's levels reads it twice.
        strings = self._strings * (scored + 2 * rows)
        fitting, reading = cost.seconds, 0.0
        if candidate.model == "lightgbm" and "encode" not in candidate.params:
            # It bundles a category's one-hot columns, so its trees cost as if they were one.
            bundled = replace(candidate, params=candidate.params | {"encode": "ordinal"})
            fitting = fit_cost(self._problem, bundled).seconds
            reading = rows * cost.columns * _SECONDS_A_ZERO
        fitting *= prod(_STYLES.get(name, 1) for name in candidate.params)
        if isinstance(share := candidate.params.get("colsample_bytree"), float):
            fitting *= 0.5 + share
        reading += scored * cost.columns * _SECONDS_A_CELL + strings * _SECONDS_A_STRING
        return fitting + reading

    def _choosing_pairs(self, candidate: Candidate) -> float:
        """Return the time to choose pair features, which is paid once since folds are cached."""
        if PAIRS not in candidate.params or (candidate.model, candidate.rows) in self._paired:
            return 0.0
        branches = branches_of(self._problem, candidate)
        return pairing_seconds(branches, prepared_columns(branches))


def _kind(candidate: Candidate) -> tuple[str, Value]:
    """Return the key under which candidates share a time factor."""
    return candidate.model, candidate.params.get("solver")
