"""Whether two models' scores on the same folds really differ."""

import math
from collections.abc import Sequence
from statistics import fmean, variance


def corrected_p(differences: Sequence[float], scored_to_fitted: float) -> float | None:
    """Return the two-sided p-value of Nadeau and Bengio's test that the mean difference is 0.

    Folds share their training rows, so the variance is widened by the ratio of scored to fitted
    rows. One fold allows no test.

    >>> round(corrected_p([0.02, 0.01, 0.03, 0.00, 0.04], 1 / 4), 3)
    0.132
    """
    from scipy.special import stdtr

    if (folds := len(differences)) < 2:
        return None
    error = math.sqrt(variance(differences) * (1 / folds + scored_to_fitted))
    if error == 0:
        return 0.0 if differences[0] else 1.0
    return float(2 * stdtr(folds - 1, -abs(fmean(differences)) / error))
