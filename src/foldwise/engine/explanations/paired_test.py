"""A paired test of two runs that were scored on the same folds."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.metrics import Metric
from foldwise.engine.scoring.significance import corrected_p


@dataclass(frozen=True, kw_only=True)
class Pairing:
    folds: str
    """Equal for runs whose folds hold the same rows with the same target and weights."""
    scored_to_fitted: float


@dataclass(frozen=True, kw_only=True)
class Paired:
    """The differences between two runs' scores, fold by fold."""

    differences: tuple[float | None, ...]
    mean: float | None
    wins: int
    losses: int
    p_value: float | None


@explanation("pairing", follows_test=False)
def pairing(context: Context) -> Pairing:
    problem, digest = context.problem, hashlib.sha256()
    rows = context.out_of_fold
    for part in (rows.row, rows.fold, rows.actual, rows.weight):
        digest.update(b"" if part is None else part.astype("<f8").tobytes())
    digest.update(repr((problem.classes, problem.positive)).encode())
    scored = len(rows) / len(problem.folds)
    middle = problem.folds[len(problem.folds) // 2]
    return Pairing(folds=digest.hexdigest()[:24], scored_to_fitted=scored / len(middle.train))


def pair(
    metric: Metric,
    own: Sequence[float | None],
    other: Sequence[float | None],
    scored_to_fitted: float,
) -> Paired:
    """Compare two runs' scores on the same folds."""
    pairs = zip(own, other, strict=True)
    differences = tuple(None if a is None or b is None else a - b for a, b in pairs)
    known = [difference for difference in differences if difference is not None]
    return Paired(
        differences=differences,
        mean=fmean(known) if known else None,
        wins=sum(metric.loss(difference) < 0 for difference in known),
        losses=sum(metric.loss(difference) > 0 for difference in known),
        p_value=corrected_p(known, scored_to_fitted),
    )
