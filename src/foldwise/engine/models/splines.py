"""Multivariate adaptive regression splines."""

from typing import Any

from foldwise.codegen.call import call
from foldwise.engine.models.entry import REGRESSION, Model, count, non_negative


def _seconds(rows: int, width: int, params: dict[str, Any]) -> float:
    terms = params["max_terms"]
    parents = 1 if params["max_degree"] == 1 else terms / 3
    return float(terms / 2 * parents * width * (2e-4 + rows * terms * 2e-8))


MARS = Model(
    name="mars",
    title="MARS",
    help="Adaptive regression splines: straight lines that bend at knots, which it finds itself.",
    tasks=REGRESSION,
    parameters=(
        count("max_terms", 21, "The most terms before pruning, with the constant.", low=3),
        count("max_degree", 1, "The most hinges multiplied in a term; 2 finds interactions."),
        non_negative(
            "penalty",
            None,
            "What pruning charges for a knot; none is 2, or 3 with interactions.",
            words=(None,),
            common=False,
        ),
        non_negative(
            "threshold", 0.001, "Stop adding terms when R² gains less.", high=1, common=False
        ),
    ),
    estimator=lambda s: call("foldwise.engine.estimators.mars:MARSRegressor", **s.params),
    space=lambda task, spread: {"max_degree": (1, 2), "max_terms": (11, 21, 41)},
    seconds=_seconds,
    sparse=False,
    only_by_name=True,
)
