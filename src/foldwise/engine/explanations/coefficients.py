"""A linear model's coefficients, in the columns' own units."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.models.linear import RANKING_LOSSES
from foldwise.engine.result import Result
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.inspection.linear_form import LinearForm

SHRUNKEN = ("ridge", "lasso", "elastic-net")
LOGISTIC = ("logistic", "ordinal-logistic")
SPREAD_CELLS = 2_000_000
_ITERATED = ("bayesian-ridge", "sgd")
"""Penalised linear models that have no path of alphas."""
_OVERFLOWS = 700
_READABLE = (0.01, 5)
"""The range of coefficients whose exponential is easy to read."""
_MEASURED = ("number", "date", "product", "mean")


@dataclass(frozen=True, kw_only=True)
class Coefficient:
    feature: str
    value: float
    """The effect of one unit of the feature."""
    standardised: float
    """The effect of one standard deviation of the feature."""
    ratio: float | None
    """The odds ratio for one unit, or the factor on a target that is fitted as a log."""
    unit: float
    """A power of ten of the feature's units, for which that ratio is easy to read."""
    includes: tuple[str, ...]
    """The terms that were merged into this one."""
    redundant: bool
    """Whether it is zero only because other terms determine it."""


@dataclass(frozen=True, kw_only=True)
class Equation:
    label: str
    """The class or label, or the target's name for regression and ordinal models."""
    intercept: float | None
    """None for an ordinal model, which has `cuts` instead."""
    coefficients: tuple[Coefficient, ...]


@dataclass(frozen=True, kw_only=True)
class Coefficients:
    link: Literal["identity", "logit", "softmax", "ordinal"]
    equations: tuple[Equation, ...]
    references: dict[str, str]
    """The reference level of each categorical column."""
    against: str | None
    """The reference class of a multinomial model."""
    merged: dict[str, tuple[str, ...]]
    """Each term that was merged because others determine it, mapped to those others."""
    cuts: dict[str, float]
    """An ordinal model's thresholds: the log odds of a class or lower are cut - equation."""
    target_transform: str | None
    unselected: int
    components: int
    """How many principal components the coefficients were read back from, if any."""


def is_linear(result: Result) -> bool:
    if result.model in _ITERATED:
        return result.params.get("loss") not in ("modified_huber", *RANKING_LOSSES)  # no log odds
    return result.model in ("linear", "lda", *SHRUNKEN, *LOGISTIC)


def has_inference(result: Result) -> bool:
    """Return whether the model, or its unpenalised twin, has the usual standard errors."""
    return is_linear(result) and result.model != "lda"


def is_penalised(result: Result) -> bool:
    params = result.params
    if result.model in LOGISTIC:
        return params.get("penalty", "l2") is not None and params["C"] not in ("inf", math.inf)
    return result.model in _ITERATED or (result.model in SHRUNKEN and params["alpha"] != 0)


def sets_zeros(result: Result) -> bool:
    """Return whether the model has an L1 penalty, whose zeros a reference level would hide."""
    params = result.params
    lasso = result.model == "lasso" or params.get("penalty") == "l1" or params.get("l1_ratio")
    return is_penalised(result) and bool(lasso or params.get("penalty") == "elasticnet")


def form_of(context: Context) -> LinearForm:
    """Return the run's model as its coefficients are reported."""
    from foldwise.engine.inspection.linear_form import linear_form

    result = context.result
    if not is_linear(result):
        raise InputError(f"{result.model} has no coefficients. See its importances instead.")
    form = linear_form(context.problem, context.pipeline, with_references=not sets_zeros(result))
    if form.link == "softmax" and not is_penalised(result):
        return form.against_first_class()
    return form


@explanation("coefficients", follows_test=False)
def coefficients(context: Context) -> Coefficients:
    from foldwise.engine.fitting.pipelines import bare_pipeline
    from foldwise.engine.inspection.linear_form import class_names, spreads
    from foldwise.engine.preprocessing.transforms import target_transform_of
    from foldwise.engine.stats.arrays import subsample

    problem, form = context.problem, form_of(context)
    rows = subsample(problem.fitted, max(SPREAD_CELLS // max(len(form.terms), 1), 1000))
    standardised = form.weights * spreads(form.matrix(problem.X.iloc[rows]))
    values = form.weights / form.scales
    intercepts = form.constants - values @ form.offsets
    transform = target_transform_of(form.model)
    if transform == "yeo-johnson":
        transform = "standardised yeo-johnson"
    against, cuts = None, {}
    if form.link == "softmax" and not is_penalised(context.result):
        against = class_names(problem, form.model.classes_)[0]
    if form.link == "ordinal":
        thresholds = (form.model.thresholds_ - intercepts[0]).tolist()
        cuts = dict(zip(class_names(problem, form.model.order_[:-1]), thresholds, strict=True))
    multiplies = form.link in ("logit", "ordinal") or against is not None or transform == "log"
    includes = defaultdict(list)
    for name, others in form.merged.items():
        for other in others:
            includes[other].append(name)
    equations = tuple(
        Equation(
            label=label,
            intercept=None if cuts else float(intercepts[row]),
            coefficients=tuple(
                Coefficient(
                    feature=term.name,
                    value=value + 0.0,  # avoids negative zero
                    standardised=scaled + 0.0,
                    ratio=math.exp(value) if multiplies and value < _OVERFLOWS else None,
                    unit=_unit(value, scaled) if term.role in _MEASURED else 1.0,
                    includes=tuple(includes[term.name]),
                    redundant=term.name in form.redundant,
                )
                for term, value, scaled in zip(
                    form.terms, values[row].tolist(), standardised[row].tolist(), strict=True
                )
            ),
        )
        for row, label in enumerate(form.labels)
    )
    rotation = bare_pipeline(context.pipeline).named_steps.get("pca")
    return Coefficients(
        link=form.link,
        equations=equations,
        references=form.references,
        against=against,
        merged=form.merged,
        cuts=cuts,
        target_transform=transform,
        unselected=form.unselected,
        components=int(rotation.n_components_) if rotation else 0,
    )


def _unit(value: float, standardised: float) -> float:
    """Return 1 or, if that makes a ratio hard to read, the power of ten below the term's spread.

    >>> _unit(0.00002, 0.5), _unit(0.04, 0.5), _unit(900, 2)
    (10000.0, 1.0, 0.001)
    """
    if not standardised or _READABLE[0] <= abs(value) <= _READABLE[1]:
        return 1.0
    unit = 10.0 ** math.floor(math.log10(abs(standardised / value)))
    return max(unit, 1.0) if abs(value) < 1 else min(unit, 1.0)
