"""Whether a regression's held-out errors behave as a linear model assumes."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.predictions import Array, Predictions
from foldwise.errors import InputError

LEAST_ROWS = 20
SIGNIFICANCE = 0.01
# On a large table any departure is significant, so it must also be large enough to matter.
CURVE_SHARE = 0.02
SPREAD_RATIO = 1.5
SKEW = 0.5
KURTOSIS = 1.0
AUTOCORRELATION = 0.2


@dataclass(frozen=True)
class Departure:
    """A test of one assumption: the effect size, the p-value, and whether it holds."""

    size: float
    p_value: float
    holds: bool


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    rows: int
    linearity: Departure | None
    """The share of the residual variance that a curve in the predictions explains (F test)."""
    equal_variance: Departure | None
    """The ratio of residual spread in the top and bottom thirds (Breusch-Pagan test)."""
    normality: Departure
    """The errors' skew (Jarque-Bera)."""
    kurtosis: float
    independence: Departure
    """The correlation of each error with the one before (Ljung-Box)."""
    durbin_watson: float

    @property
    def shape(self) -> str:
        """How the errors most differ from normal ones."""
        if abs(self.normality.size) > SKEW:
            return f"have a long tail of {'under' if self.normality.size > 0 else 'over'}estimates"
        return "have heavy tails" if self.kurtosis > 0 else "are flatter than a bell curve"


@explanation("assumptions")
def assumptions(context: Context) -> Assumptions:
    """Test each row's first held-out error, in the order of the time column or else the file."""
    from statsmodels.stats.diagnostic import acorr_ljungbox
    from statsmodels.stats.stattools import durbin_watson, jarque_bera

    problem, rows = context.problem, context.held_out.once_each()
    if problem.split.time:
        moments = problem.table.frame[problem.split.time].iloc[rows.row]
        rows = rows.take(moments.argsort(kind="stable").to_numpy())
    rows = _as_fitted(context, rows)
    residual = (rows.actual - rows.predicted).astype(float)
    if len(rows) < LEAST_ROWS:
        raise InputError(f"These tests need {LEAST_ROWS} held-out rows, and there are {len(rows)}.")
    if residual.std() <= 1e-9 * np.abs(rows.actual).max():
        raise InputError("The errors are almost all equal, so there is nothing to test.")
    residual = (residual - residual.mean()) / residual.std()
    # The baseline's predictions differ between folds only, which says nothing of the rows.
    varies = context.result.model != "baseline" and len(np.unique(rows.predicted)) > 3
    _, p_normal, skew, kurtosis = map(float, jarque_bera(residual))
    lag = float(residual[1:] @ residual[:-1] / len(residual))
    p_lag = float(acorr_ljungbox(residual, lags=1)["lb_pvalue"].iloc[0])
    return Assumptions(
        rows=len(rows),
        linearity=_linearity(rows.predicted, residual) if varies else None,
        equal_variance=_equal_variance(rows.predicted, residual) if varies else None,
        normality=_departure(skew, p_normal, abs(skew) > SKEW or abs(kurtosis - 3) > KURTOSIS),
        kurtosis=kurtosis - 3,
        independence=_departure(lag, p_lag, abs(lag) > AUTOCORRELATION),
        durbin_watson=float(durbin_watson(residual)),
    )


def _as_fitted(context: Context, rows: Predictions) -> Predictions:
    """Return the predictions on the transformed target's scale, where the assumptions apply."""
    from foldwise.codegen.call import build
    from foldwise.engine.preprocessing.pipeline import preparation_of
    from foldwise.engine.preprocessing.transforms import resolve_transform, yeo_johnson
    from foldwise.engine.training.build_result import winner_of

    problem = context.problem
    asked = preparation_of(problem, winner_of(context.result)).target_transform
    if asked is None or asked == "none":
        return rows
    if asked == "yeo-johnson":
        forward = build(yeo_johnson(problem)).fit(problem.y[problem.fitted, None]).transform
    else:
        forward = getattr(np, resolve_transform(problem, problem.spec.target[0], asked))
    with np.errstate(all="ignore"):  # A test row may hold a value that has no log.
        both = (own.astype(float)[:, None] for own in (rows.actual, rows.predicted))
        actual, predicted = (forward(own).ravel() for own in both)
    shaped = replace(rows, actual=actual, predicted=predicted)
    return shaped.take(np.flatnonzero(np.isfinite(actual) & np.isfinite(predicted)))


def _departure(size: float, p_value: float, large: bool) -> Departure:
    return Departure(float(size), float(p_value), holds=not (large and p_value < SIGNIFICANCE))


def _powers(predicted: Array, degree: int) -> Array:
    return np.vander((predicted - predicted.mean()) / predicted.std(), degree + 1)


def _linearity(predicted: Array, residual: Array) -> Departure:
    """Return Ramsey's RESET: whether squares and cubes of the predictions explain the errors."""
    from statsmodels.regression.linear_model import OLS

    straight, bent = (OLS(residual, _powers(predicted, degree)).fit() for degree in (1, 3))
    share = (straight.ssr - bent.ssr) / len(residual)
    return _departure(share, bent.compare_f_test(straight)[1], share > CURVE_SHARE)


def _equal_variance(predicted: Array, residual: Array) -> Departure | None:
    from statsmodels.stats.diagnostic import het_breuschpagan

    low, _, high = (part.std() for part in np.array_split(residual[np.argsort(predicted)], 3))
    if not low or not high:
        return None
    p_value = het_breuschpagan(residual, _powers(predicted, 1))[1]
    return _departure(high / low, p_value, max(high / low, low / high) > SPREAD_RATIO)
