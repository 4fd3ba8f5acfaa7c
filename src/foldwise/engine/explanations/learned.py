"""The coefficients, importances and tree in a run's JSON. Slow parts are left as None."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.coefficients import coefficients, is_linear, is_penalised
from foldwise.engine.explanations.importance import Importance, importance
from foldwise.engine.explanations.inference import inference
from foldwise.engine.explanations.tree import Node, is_tree, tree
from foldwise.engine.spec import Task
from foldwise.errors import InputError

MOST_CELLS = 1_000_000
MOST_FEATURES = 200
MOST_FIT_SECONDS = 10


@dataclass(frozen=True, kw_only=True)
class Learned:
    coefficients: tuple[dict[str, Any], ...] | None
    intercept: float | dict[str, float | None] | None
    """A dict by class if there are several equations, or an ordinal model's cuts."""
    reference_levels: dict[str, str] | None
    importances: tuple[Importance, ...] | None
    tree: Node | None


@explanation("learned")
def learned(context: Context) -> Learned:
    result = context.result
    small = result.rows.train * len(result.features) <= MOST_CELLS
    terms, intercept, references = _linear(context, small) if is_linear(result) else (None,) * 3
    one_tree = is_tree(result) and result.task is not Task.MULTILABEL
    return Learned(
        coefficients=terms,
        intercept=intercept,
        reference_levels=references,
        importances=_importances(context) if small else None,
        tree=tree.compute(context).root if one_tree else None,
    )


def _linear(context: Context, small: bool) -> tuple[Any, Any, Any]:
    """Return the coefficients, the intercept and the reference levels."""
    found, tested = coefficients.compute(context), None
    if small and not is_penalised(context.result):
        with suppress(InputError):
            tested = inference.compute(context)
    several = context.result.task in (Task.MULTICLASS, Task.MULTILABEL) and not found.cuts
    terms = []
    for equation in found.equations:
        for at, term in enumerate(equation.coefficients):
            estimate = tested.equations[equation.label].terms[at] if tested else None
            terms.append(
                {
                    "feature": term.feature,
                    "class": equation.label if several else None,
                    "value": term.value,
                    "standardised": term.standardised,
                    "odds_ratio": None if found.link == "identity" else term.ratio,
                    "includes": term.includes,
                    "std_error": estimate and estimate.std_error,
                    "interval": estimate and [estimate.low, estimate.high],
                    "p_value": estimate and estimate.p_value,
                    "vif": tested and tested.vif[at],
                }
            )
    by_class = {equation.label: equation.intercept for equation in found.equations}
    intercept = found.cuts or (by_class if several else found.equations[0].intercept)
    return tuple(terms), intercept, found.references


def _importances(context: Context) -> tuple[Importance, ...] | None:
    from foldwise.engine.training.build_result import winner_of
    from foldwise.engine.training.cost import fit_cost

    problem, result = context.problem, context.result
    # A blend's run must keep to its budget, which leaves no time for this.
    if result.blend or len(result.features) > MOST_FEATURES:
        return None
    if context.test is None and fit_cost(problem, winner_of(result)).seconds > MOST_FIT_SECONDS:
        return None
    with suppress(InputError):
        return importance.compute(context).features
    return None
