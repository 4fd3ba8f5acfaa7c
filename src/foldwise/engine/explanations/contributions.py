"""The contributions of each feature to many held-out predictions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.importance import leading_features, models_and_rows
from foldwise.engine.predictions import Array
from foldwise.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

ROWS = 200
MOST_FEATURES = 40
MOST_LEVELS = 10
MOST_APART = 200
"""With more features, only an additive model can afford to explain each of them in many rows."""
SCREENED = 20
ROWS_IF_WIDE, ROWS_IF_SLOW_TOO = 100, 20


@dataclass(frozen=True, kw_only=True)
class FeatureContributions:
    feature: str
    size: float
    """The mean absolute contribution."""
    x: tuple[float, ...] = ()
    """The values of a numeric feature, or the seconds since 1970 of a date."""
    y: tuple[float, ...] = ()
    """The contribution of each of those."""
    is_date: bool = False
    groups: dict[str, tuple[float, ...]]
    """The contributions of the other rows: by level, or of all text, and of missing values."""


@dataclass(frozen=True, kw_only=True)
class ContributionSummary:
    features: tuple[FeatureContributions, ...]
    """The largest first."""
    base: float
    rows: int
    exact: bool
    screened: bool = False
    """Whether only the leading features were explained one by one."""


@explanation("contributions", costly=True)
def contributions(context: Context, label: str = "") -> ContributionSummary:
    """Explain a sample of held-out rows. A classifier's `label` names the class."""
    from foldwise.engine.contributions.explainer import Explainer, class_position
    from foldwise.engine.inspection.probing import predicts_slowly

    problem = context.problem
    position = class_position(problem, label or None)
    is_wide, screened, explained = len(problem.features) > MOST_APART, False, []
    fewer = ROWS_IF_SLOW_TOO if predicts_slowly(problem) else ROWS_IF_WIDE
    for model, rows in models_and_rows(context, fewer if is_wide else ROWS):
        explainer = Explainer(problem, model, problem.fitted)
        if screened := is_wide and not explainer.is_additive:
            explainer.keep_apart(leading_features(context, model, rows, SCREENED))
        explained.append((rows, explainer.explain(problem.X.iloc[rows], position)))
    values = np.vstack([found.values for _, found in explained])
    if not (finite := np.isfinite(values).all(axis=1)).any():
        raise InputError("The model's predictions of the held-out rows are not finite.")
    X = problem.X.iloc[np.concatenate([rows for rows, _ in explained])[finite]]
    values = values[finite]
    largest = np.argsort(-abs(values).mean(axis=0), kind="stable")
    largest = largest[: SCREENED if screened else MOST_FEATURES]
    return ContributionSummary(
        features=tuple(_against_values(X.iloc[:, at], values[:, at]) for at in largest.tolist()),
        base=float(np.concatenate([found.base for _, found in explained])[finite].mean()),
        rows=len(values),
        exact=all(found.exact for _, found in explained),
        screened=screened,
    )


def _against_values(column: pd.Series[Any], values: Array) -> FeatureContributions:
    from foldwise.engine.contributions.reasons import MISSING_VALUE
    from foldwise.engine.stats.arrays import as_floats

    known = column.notna().to_numpy()
    points: dict[str, Any] = {}
    masks: dict[str, Array] = {}
    if column.dtype.kind in "iufM":
        points = {"x": tuple(as_floats(column)[known].tolist()), "y": tuple(values[known].tolist())}
    elif column.dtype == "category":
        levels = sorted(column.value_counts().index[:MOST_LEVELS])
        masks = {str(level): (column == level).to_numpy() for level in levels}
        masks["(other levels)"] = known & ~column.isin(levels).to_numpy()
    else:
        masks = {"(any text)": known}
    masks[MISSING_VALUE] = ~known
    return FeatureContributions(
        feature=str(column.name),
        size=float(abs(values).mean()),
        is_date=column.dtype.kind == "M",
        groups={name: tuple(values[mask].tolist()) for name, mask in masks.items() if mask.any()},
        **points,
    )
