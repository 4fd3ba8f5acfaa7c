"""A linear model's coefficients, in the columns' own units."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.result import Result
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.inspecting.linear_form import LinearForm

SHRUNKEN = ("ridge", "lasso", "elastic-net")
LOGISTIC = ("logistic", "ordinal-logistic")
SPREAD_CELLS = 2_000_000
_OVERFLOWS = 700


@dataclass(frozen=True, kw_only=True)
class Coefficient:
    feature: str
    value: float
    """For one unit of the feature."""
    standardised: float
    """For one standard deviation of it."""
    ratio: float | None
    """What one unit multiplies the odds by, or a target whose logarithm is fitted."""


@dataclass(frozen=True, kw_only=True)
class Equation:
    label: str
    """The class or label; for amounts and ordered classes, the target."""
    intercept: float | None
    """Ordered classes have cuts in its place."""
    coefficients: tuple[Coefficient, ...]


@dataclass(frozen=True, kw_only=True)
class Coefficients:
    link: Literal["identity", "logit", "softmax", "ordinal"]
    equations: tuple[Equation, ...]
    references: dict[str, str]
    """By column: the level that its other levels are measured against."""
    against: str | None
    """The class that a multinomial model's other classes are measured against."""
    cuts: dict[str, float]
    """The log odds of each ordered class or a lower one are its cut, less the equation."""
    target_transform: str | None
    unselected: int
    components: int
    """How many principal components the coefficients were read back from, if any."""


def is_linear(result: Result) -> bool:
    return result.model in ("linear", *SHRUNKEN, *LOGISTIC)


def is_penalised(result: Result) -> bool:
    params = result.params
    if result.model in LOGISTIC:
        return params.get("penalty", "l2") is not None and params["C"] not in ("inf", math.inf)
    return result.model in SHRUNKEN and params["alpha"] != 0


def sets_zeros(result: Result) -> bool:
    """Return whether the penalty drops terms, which measuring against a level would undo."""
    params = result.params
    lasso = result.model == "lasso" or params.get("penalty") == "l1" or params.get("l1_ratio")
    return is_penalised(result) and bool(lasso or params.get("penalty") == "elasticnet")


def form_of(context: Context) -> LinearForm:
    """Return the run's model as its coefficients are reported."""
    from foldwise.engine.inspecting.linear_form import linear_form

    result = context.result
    if not is_linear(result):
        raise InputError(f"{result.model} has no coefficients. See its importances instead.")
    form = linear_form(context.problem, context.pipeline, with_references=not sets_zeros(result))
    if form.link == "softmax" and not is_penalised(result):
        return form.against_first_class()
    return form


@explanation("coefficients", follows_test=False)
def coefficients(context: Context) -> Coefficients:
    from foldwise.engine.arrays import thin
    from foldwise.engine.inspecting.linear_form import class_names, spreads
    from foldwise.engine.training.fitting import without_threshold

    problem, form = context.problem, form_of(context)
    rows = thin(problem.train, max(SPREAD_CELLS // max(len(form.terms), 1), 1000))
    standardised = form.weights * spreads(form.matrix(problem.X.iloc[rows]))
    values = form.weights / form.scales
    intercepts = form.constants - values @ form.offsets
    transform = _target_transform(form.model)
    against, cuts = None, {}
    if form.link == "softmax" and not is_penalised(context.result):
        against = class_names(problem, form.model.classes_)[0]
    if form.link == "ordinal":
        thresholds = (form.model.thresholds_ - intercepts[0]).tolist()
        cuts = dict(zip(class_names(problem, form.model.order_[:-1]), thresholds, strict=True))
    multiplies = form.link in ("logit", "ordinal") or against is not None or transform == "log"
    equations = tuple(
        Equation(
            label=label,
            intercept=None if cuts else float(intercepts[row]),
            coefficients=tuple(
                Coefficient(
                    feature=term.name,
                    value=value + 0.0,  # which is never negative zero
                    standardised=scaled + 0.0,
                    ratio=math.exp(value) if multiplies and value < _OVERFLOWS else None,
                )
                for term, value, scaled in zip(
                    form.terms, values[row].tolist(), standardised[row].tolist(), strict=True
                )
            ),
        )
        for row, label in enumerate(form.labels)
    )
    rotation = without_threshold(context.pipeline).named_steps.get("pca")
    return Coefficients(
        link=form.link,
        equations=equations,
        references=form.references,
        against=against,
        cuts=cuts,
        target_transform=transform,
        unselected=form.unselected,
        components=int(rotation.n_components_) if rotation else 0,
    )


def _target_transform(model: Any) -> str | None:
    if not hasattr(model, "regressor_"):
        return None
    return str(model.func.__name__) if model.func else "standardised yeo-johnson"
