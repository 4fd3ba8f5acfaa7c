"""Standard errors, intervals, p-values and variance inflation, where they are valid."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.coefficients import form_of, has_inference, is_penalised
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.inspection.linear_form import LinearForm

MOST_PARAMETERS = 500
MOST_CELLS = 40_000_000
MOST_ORDINAL_WORK = 300_000_000
"""The limit on rows times squared terms, since an ordinal model's Hessian is numerical."""


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A coefficient's uncertainty, in its own units. The interval is at 95%."""

    std_error: float
    low: float
    high: float
    p_value: float


@dataclass(frozen=True, kw_only=True)
class Tested:
    """The estimates of one equation. A term that is not identifiable has None."""

    intercept: Estimate | None
    terms: tuple[Estimate | None, ...]
    summary: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Inference:
    equations: dict[str, Tested]
    """By label, with their terms in the order of the coefficients."""
    vif: tuple[float | None, ...]
    aliased: tuple[str, ...]
    """The terms that are constant, or an exact sum of others."""
    rows: int


@explanation("inference", follows_test=False)
def inference(context: Context) -> Inference:
    problem, form = context.problem, form_of(context)
    if reason := _invalid(context, form) or _too_large(context, form):
        raise InputError(f"No standard errors or p-values: {reason}.")
    from foldwise.engine.inspection.design import Design  # statsmodels is slow to import

    design = Design.of(problem, form)
    equations = {}
    for label, fit in zip(form.labels, design.fits(), strict=True):
        intercept, *terms = (
            Estimate(std_error=error, low=low, high=high, p_value=p)
            if np.isfinite([error, p]).all()
            else None
            for error, low, high, p in fit.table.tolist()
        )
        summary = {name: value for name, value in fit.summary.items() if np.isfinite(value)}
        equations[label] = Tested(intercept=intercept, terms=tuple(terms), summary=summary)
    return Inference(
        equations=equations,
        vif=tuple(vif if np.isfinite(vif) else None for vif in design.vif().tolist()),
        aliased=tuple(form.terms[position].name for position in np.flatnonzero(design.aliased)),
        rows=len(problem.fitted),
    )


def _invalid(context: Context, form: LinearForm) -> str | None:
    from foldwise.engine.preprocessing.pipeline import preparation_of
    from foldwise.engine.training.build_result import winner_of

    problem = context.problem
    steps = preparation_of(problem, winner_of(context.result))
    if not has_inference(context.result):
        return "these coefficients come from the classes' means and covariance, not a regression"
    if is_penalised(context.result):
        return "a penalty shrinks these coefficients, so the usual formulas do not hold"
    if steps.class_weight or steps.resample not in (None, "none"):
        return "the classes were balanced, so the model saw other rows than were sampled"
    if problem.spec.self_train:
        return "self-training adds rows whose labels are the model's own guesses"
    if form.unselected or steps.subset_search:
        return "the features were selected by their fit to the target, which flatters them"
    if steps.pca:
        return "the model was fitted to principal components, not to these features"
    if any(term.role == "mean" for term in form.terms):
        return "target encoding puts the target into the features. Use --encode onehot"
    if column := problem.split.group or problem.split.time:
        return f'they need independent rows, and these are tied together by "{column}"'
    if problem.weight is not None and form.link != "identity":
        return "they depend on whether the weights count rows or correct a sample"
    return None


def _too_large(context: Context, form: LinearForm) -> str | None:
    rows, terms = len(context.problem.fitted), len(form.terms)
    together = len(form.labels) if form.link == "softmax" else 1
    if not terms or rows <= terms + 1:
        return f"{rows:,} rows are too few for {terms:,} terms. Use fewer --features"
    slow = form.link == "ordinal" and rows * terms**2 > MOST_ORDINAL_WORK
    if slow or terms * together > MOST_PARAMETERS or rows * terms * together**2 > MOST_CELLS:
        return f"{terms:,} terms on {rows:,} rows are too many. Use fewer --features, or --sample"
    return None
