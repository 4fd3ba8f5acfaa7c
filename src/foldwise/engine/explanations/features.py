"""The features that a view can offer, most related to the target first."""

from dataclasses import dataclass

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.explanations import Context, explanation

RANKED_ROWS = 5000
RANKED_LABELS = 10
FEW_VALUES = 12


@dataclass(frozen=True)
class Features:
    kinds: dict[str, Kind]
    """The features, ordered by their association with the target on the training rows."""
    others: dict[str, Kind]
    """The table's other columns, without the target."""
    stepped: tuple[str, ...]
    """The features with only a few distinct values."""
    strengths: dict[str, float | None]
    """Each feature's association with the target, from 0 to 1, in the order of `kinds`."""

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]


@explanation("features", follows_test=False)
def features(context: Context) -> Features:
    from foldwise.engine.profiling.relations import Groups, TargetSummary, rank_columns
    from foldwise.engine.stats.arrays import subsample

    problem = context.problem
    rows = subsample(problem.train, RANKED_ROWS)
    targets = zip(problem.spec.target, np.atleast_2d(problem.y[rows].T), strict=True)
    outcomes = [
        TargetSummary(name, Groups(problem.classes, y.astype(int)) if problem.classes else y)
        for name, y in targets
    ]
    ranked = rank_columns(problem.table, problem.features, rows, outcomes[:RANKED_LABELS])
    kinds = {name: column.kind for name, column in problem.table.columns.items()}
    used = {strength.column: kinds.pop(strength.column) for strength in ranked}
    others = {name: kind for name, kind in kinds.items() if name not in problem.spec.target}
    distinct = problem.X.iloc[rows].nunique()
    strengths = {one.column: None if one.value is None else abs(one.value) for one in ranked}
    return Features(used, others, tuple(distinct.index[distinct <= FEW_VALUES]), strengths)
