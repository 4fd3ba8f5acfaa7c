"""The sigmoid of a logistic model, a least squares ANOVA table, and a map of predictions."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.coefficients import form_of
from foldwise.engine.explanations.dependence import (
    CURVE_STEPS,
    Boundary,
    FittedCurve,
    Points,
    held_out_values,
    over_plane,
    varied_values,
)
from foldwise.engine.explanations.inference import inference
from foldwise.engine.explanations.mechanisms.knob import model_at
from foldwise.engine.explanations.residuals import SCATTER_POINTS, sample_of

BANDS = 5
MAPPED_POINTS = 60
FARTHEST_LOG_ODDS = 12


@dataclass(frozen=True, kw_only=True)
class Anova:
    """Sums of squares on the training rows, with their degrees of freedom."""

    explained: float
    residual: float
    terms: int
    freedom: int
    f: float | None
    p_value: float | None
    centred: bool
    """Whether the squares are taken around the mean, and not around zero."""


@dataclass(frozen=True, kw_only=True)
class Surface:
    edges: tuple[float, ...]
    """The target values between the bands."""
    bands: Boundary
    """The band of each cell's prediction, and of each point's actual value."""


@explanation("sigmoid")
def sigmoid(context: Context, feature: str = "") -> FittedCurve:
    """Return the positive class's probability along a feature, or else along the log odds."""
    from scipy.special import expit, logit

    from foldwise.engine.inspection.probing import probe, typical_rows, with_values

    problem, positive = context.problem, context.problem.positive
    if feature:
        values = varied_values(problem, feature, (Kind.NUMERIC,))
        x = np.linspace(values.min(), values.max(), CURVE_STEPS)
        X = with_values(typical_rows(problem, len(x)), feature, x)
        probability = probe(problem, context.pipeline, X).probability
        assert probability is not None
        curve, (rows, (across,)) = probability[:, positive], held_out_values(context, feature)
    else:
        rows = context.held_out.once_each()
        rows = rows.take(sample_of(len(rows), SCATTER_POINTS))
        assert rows.probability is not None
        across = logit(rows.probability[:, positive]).clip(-FARTHEST_LOG_ODDS, FARTHEST_LOG_ODDS)
        x = np.linspace(min(across.min(), -4), max(across.max(), 4), CURVE_STEPS)
        curve = expit(x)
    actual = (rows.actual == positive).astype(float)
    points = Points(x=tuple(across.tolist()), y=tuple(actual.tolist()))
    return FittedCurve(x=tuple(x.tolist()), predicted=tuple(curve.tolist()), points=points)


@explanation("anova", follows_test=False)
def anova(context: Context) -> Anova:
    from foldwise.engine.inspection.design import Design
    from foldwise.quiet import ignoring_warnings

    inference.compute(context)  # It raises wherever the F test would not be valid.
    design = Design.of(context.problem, form_of(context))
    with ignoring_warnings():
        found = design.least_squares()
        f, p_value = float(found.fvalue), float(found.f_pvalue)
    return Anova(
        explained=float(found.ess),
        residual=float(found.ssr),
        terms=round(found.df_model),
        freedom=round(found.df_resid),
        f=f if np.isfinite(f) else None,
        p_value=p_value if np.isfinite(p_value) else None,
        centred=design.constant,
    )


@explanation("surface")
def surface(context: Context, across: str, up: str, knob: str = "") -> Surface:
    """Predict over two features, in bands that each hold about a fifth of the training rows."""
    problem = context.problem
    predicted, limits = over_plane(problem, model_at(context, knob), across, up)
    edges = np.unique(np.quantile(problem.y[problem.train], np.arange(1, BANDS) / BANDS))
    rows, (x, y) = held_out_values(context, across, up)
    few = sample_of(len(x), MAPPED_POINTS)  # More would hide the bands.
    x, y, actual = x[few], y[few], np.searchsorted(edges, rows.actual[few])
    bands = Boundary(
        cells=tuple(map(tuple, np.searchsorted(edges, predicted).tolist())),
        across=limits[0],
        up=limits[1],
        points=Points(x=tuple(x.tolist()), y=tuple(y.tolist()), classes=tuple(actual.tolist())),
    )
    return Surface(edges=tuple(edges.tolist()), bands=bands)
