"""Each model's main parameters, and the values that a view steps them through."""

from math import comb

from foldwise.engine.option_types import write_value
from foldwise.engine.result import Result
from foldwise.engine.spec import Value

MOST_COLUMNS = 1000
"""A polynomial of more columns than this is not offered."""

_DECADES = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
_ROUNDS = (1, 3, 10, 30, 100, 300)
_VALUES: dict[str, tuple[Value, ...]] = {
    "poly": (1, 2, 3, 4, 5, 7, 9),
    "degree": (1, 2, 3, 4, 5),
    "n_neighbors": (1, 3, 5, 9, 15, 25, 45, 75),
    "max_depth": (1, 2, 3, 4, 6, 8, 12, None),
    "C": _DECADES[:-1],
    "gamma": _DECADES[:-1],
    "alpha": _DECADES,
    "max_terms": (3, 5, 7, 11, 15, 21),
    "bins": (2, 3, 5, 8, 12, 20),
    "shrinkage": (0.001, 0.01, 0.1, 0.3, 0.6, 0.9),
    "max_iter": _ROUNDS,
    "n_estimators": _ROUNDS,
}
_KNOBS = {
    "linear": ("poly",),
    "knn": ("n_neighbors",),
    "svm": ("degree", "gamma", "C"),
    "mars": ("max_terms",),
    "bayes-net": ("bins",),
    **dict.fromkeys(("lda", "qda"), ("shrinkage",)),
    "gradient-boosting": ("max_iter",),
    **dict.fromkeys(("ridge", "lasso", "elastic-net", "sgd", "mlp"), ("alpha",)),
    **dict.fromkeys(("logistic", "ordinal-logistic"), ("C",)),
    **dict.fromkeys(("tree", "id3", "c45", "chaid"), ("max_depth",)),
    **dict.fromkeys(("random-forest", "extra-trees"), ("max_depth",)),
    **dict.fromkeys(("adaboost", "lightgbm", "xgboost", "catboost"), ("n_estimators",)),
}


def knobs_of(result: Result) -> list[str]:
    """Return the parameters that set how flexible the run's model is, the main one first."""
    return [name for name in _KNOBS.get(result.model, ()) if name in (*result.params, "poly")]


def knob_values(result: Result, name: str) -> list[Value]:
    """Return the values of a knob that suit the size of the run, in rising order."""
    values = _VALUES[name]
    if name == "poly":
        width = len(result.features)
        return [d for d in values if d == 1 or comb(width + int(d or 0), width) <= MOST_COLUMNS]
    if name == "n_neighbors":
        return [k for k in values if int(k or 0) <= result.rows.train / 2]
    return list(values)


def spell_knob(name: str, value: Value) -> str:
    """Return a setting as it is typed.

    >>> spell_knob("C", 10.0), spell_knob("max_depth", None)
    ('C=10', 'max_depth=none')
    """
    return f"{name}={value:g}" if isinstance(value, float) else f"{name}={write_value(value)}"
