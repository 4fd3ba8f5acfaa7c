"""Which columns make a row odd: those where a usual value would lower its score the most."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from foldwise.analyses.anomalies.problem import AnomalyProblem
from foldwise.analyses.anomalies.result import Reason
from foldwise.analyses.matrix import columns_by_feature
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.feature_origins import origins
from foldwise.engine.profiling.relations import is_continuous
from foldwise.engine.stats.arrays import subsample
from foldwise.text.numbers import number
from foldwise.text.safe import shorten

MOST_TRIED = 20
"""Of a wider table's features, only those furthest from their means are tried."""
MOST_REASONS = 3
_SURVEYED_ROWS = 5000
_QUANTILES = (0.5, 0.3, 0.7, 0.1, 0.9)
_CELLS_AT_ONCE = 10_000_000


@dataclass(frozen=True)
class _Usual:
    """A feature's usual values."""

    words: str
    donors: list[int]
    """Surveyed rows that hold some of them."""
    bounds: tuple[Any, Any] | None = None
    levels: tuple[str, ...] = ()

    def excludes(self, value: Any) -> bool:
        if self.bounds is None:
            return _spelled(value) not in self.levels
        return bool(pd.isna(value)) or not self.bounds[0] <= value <= self.bounds[1]


class Reasons:
    """Finds the reasons for the scores that a fitted pipeline gives."""

    def __init__(self, problem: AnomalyProblem, pipeline: Any) -> None:
        self._table, self._preparation, self._model = problem.table, pipeline[:-1], pipeline[-1]
        self._survey = problem.X.iloc[subsample(problem.sample, _SURVEYED_ROWS)]
        self._prepared = np.asarray(self._preparation.transform(self._survey), dtype=float)
        self._mean = self._prepared.mean(axis=0)
        self._spread = np.maximum(self._prepared.std(axis=0), 1e-12)
        self._columns = columns_by_feature(origins(pipeline))
        self._owners = {at: name for name, own in self._columns.items() for at in own}
        self._usuals: dict[str, _Usual] = {}

    def of(self, rows: pd.DataFrame, most: int = MOST_REASONS) -> list[tuple[Reason, ...]]:
        """Return each row's reasons, the strongest first. Much weaker ones are left out."""
        size = max(_CELLS_AT_ONCE // (len(self._mean) * MOST_TRIED * len(_QUANTILES)), 1)
        parts = (rows.iloc[start : start + size] for start in range(0, len(rows), size))
        return [reasons for part in parts for reasons in self._of(part, most)]

    def _of(self, rows: pd.DataFrame, most: int) -> list[tuple[Reason, ...]]:
        X = np.asarray(self._preparation.transform(rows), dtype=float)
        trials = [
            (at, name, donor)
            for at, row in enumerate(X)
            for name in self._furthest(row)
            for donor in self._usual(name).donors
        ]
        changed = X[[at for at, _, _ in trials]]
        for row, (_, name, donor) in zip(changed, trials, strict=True):
            row[self._columns[name]] = self._prepared[donor, self._columns[name]]
        scores = -self._model.score_samples(np.vstack([X, changed]))
        best: list[dict[str, tuple[float, int]]] = [{} for _ in X]
        for (at, name, donor), score in zip(trials, scores[len(X) :].tolist(), strict=True):
            if name not in best[at] or score < best[at][name][0]:
                best[at][name] = (score, donor)
        found = []
        for at, own in enumerate(best):
            ranked = sorted(own.items(), key=lambda item: item[1][0])[:most]
            enough = scores[at] - (scores[at] - ranked[0][1][0]) / 3
            kept = [ranked[0], *(item for item in ranked[1:] if item[1][0] < enough)]
            found.append(tuple(self._reason(n, rows[n].iloc[at], *tried) for n, tried in kept))
        return found

    def _furthest(self, row: Array) -> list[str]:
        names: dict[str, None] = {}
        for column in np.argsort(-np.abs(row - self._mean) / self._spread, kind="stable"):
            names[self._owners[column]] = None
            if len(names) == MOST_TRIED:
                break
        return list(names)

    def _reason(self, name: str, value: Any, score: float, donor: int) -> Reason:
        usual, fitting = self._usual(name), self._survey[name].iloc[donor]
        return Reason(
            column=name,
            value=_spelled(value),
            usual=usual.words,
            is_unusual=usual.excludes(value),
            fitting=_spelled(fitting),
            score=score,
        )

    def _usual(self, name: str) -> _Usual:
        if name not in self._usuals:
            values = self._survey[name].reset_index(drop=True)
            by_order = is_continuous(self._table, name) and values.notna().any()
            self._usuals[name] = _usual_range(values) if by_order else _usual_levels(values)
        return self._usuals[name]


def _usual_range(values: "pd.Series[Any]") -> _Usual:
    ordered = values.dropna().sort_values(kind="stable")
    low, high, *places = (round(q * (len(ordered) - 1)) for q in (0.05, 0.95, *_QUANTILES))
    bounds = ordered.iloc[low], ordered.iloc[high]
    words = " to ".join(dict.fromkeys(map(_spelled, bounds)))
    return _Usual(words, ordered.iloc[places].drop_duplicates().index.tolist(), bounds)


def _usual_levels(values: "pd.Series[Any]") -> _Usual:
    """The usual levels are the commonest ones that make up 90% of the rows."""
    codes, levels = values.factorize(use_na_sentinel=False)
    counts = np.bincount(codes)
    order = np.argsort(-counts, kind="stable")
    order = order[: np.searchsorted(counts[order].cumsum(), 0.9 * len(values)) + 1]
    names = tuple(_spelled(levels[code]) for code in order)
    words = ", ".join(shorten(name, 20) for name in names[:3]) + ", …" * (len(names) > 3)
    donors = [int(np.argmax(codes == code)) for code in order[: len(_QUANTILES)]]
    return _Usual(words, donors, levels=names)


def _spelled(value: Any) -> str:
    if pd.isna(value):
        return "missing"
    if isinstance(value, float | np.number):
        written = number(float(value))
        return written.replace(",", "") if abs(float(value)) < 10_000 else written  # such as a year
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return shorten(str(value), 60)
