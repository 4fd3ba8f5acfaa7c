"""Scalers, and transforms for a skewed feature or target."""

from typing import Any

import numpy as np

from foldwise.codegen.call import Call, Name, call
from foldwise.datasets.reading import Kind
from foldwise.engine.preprocessing.magnitudes import loses_precision, sampled
from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.problem.problem import Problem
from foldwise.engine.stats.arrays import Floats, Mask
from foldwise.errors import InputError

_INVERSES: dict[str, Name | Call] = {
    "log": Name("numpy:exp"),
    "log1p": Name("numpy:expm1"),
    "sqrt": Name("numpy:square"),
    "cbrt": call("functools:partial", Name("builtins:pow"), exp=3),
}


_SCALERS = {"standard": "StandardScaler", "minmax": "MinMaxScaler", "robust": "RobustScaler"}
_SCALERS_ABOUT_ZERO = {
    "standard": call("sklearn.preprocessing:StandardScaler", with_mean=False),
    "minmax": call("sklearn.preprocessing:MaxAbsScaler"),
    "robust": call("sklearn.preprocessing:RobustScaler", with_centering=False),
}
_FUNCTION = "sklearn.preprocessing:FunctionTransformer"
_WRAPPER = "sklearn.compose:TransformedTargetRegressor"
_PIPELINE = "sklearn.pipeline:Pipeline"
_DOUBLE_ON_RETURN = (
    "double",
    call(_FUNCTION, inverse_func=Name("numpy:asarray"), inv_kw_args={"dtype": "float64"}),
)
_INSIDE = 1e-9
"""The margin by which predictions stay inside the fitted range, away from a pole."""


def scaler(how: str, *, centres: bool = True) -> Call:
    """Return a scaler. Without `centres`, zero stays zero."""
    return call(f"sklearn.preprocessing:{_SCALERS[how]}") if centres else _SCALERS_ABOUT_ZERO[how]


def function_step(function: str, **arguments: Any) -> Call:
    """Return a step that applies a library function, and keeps the columns' names."""
    more = {"kw_args": arguments} if arguments else {}
    return call(_FUNCTION, Name(function), **more, feature_names_out="one-to-one")


def resolve_transform(problem: BaseProblem, column: str, asked: str) -> str:
    """Return the transform that the column's training rows allow: with zeros, log is log1p."""
    if asked not in ("log", "sqrt"):
        return asked
    least = problem.table.frame[column].iloc[problem.fitted].min()
    if least < 0:
        raise InputError(
            f'"{column}" goes down to {least:g}, and a negative number has no {asked}. '
            "Use cbrt or yeo-johnson.",
            "target_transform" if column in problem.spec.target else "transform",
        )
    return "log1p" if asked == "log" and least == 0 else asked


def shifted_logs(problem: Problem) -> list[str]:
    """Return the columns whose log transform became log1p because they hold zeros."""
    steps = problem.spec.preparation
    numbers = [n for n in problem.features if problem.table.columns[n].kind is Kind.NUMERIC]
    asked = {name: steps.transform.of(name, "none") for name in numbers}
    asked[problem.spec.target[0]] = steps.target_transform or "none"
    return [name for name, how in asked.items() if resolve_transform(problem, name, how) == "log1p"]


def transform_steps(transform: str) -> list[tuple[str, Call]]:
    """Return the steps of a feature transform that `resolve_transform` returned."""
    if transform == "none":
        return []
    if transform == "yeo-johnson":
        return [("transform", call("sklearn.preprocessing:PowerTransformer", standardize=False))]
    steps = [("transform", function_step(f"numpy:{transform}"))]
    if transform.startswith("log"):
        # A new row may hold a zero, whose log is infinite: it counts as missing.
        nan = Name("numpy:nan")
        steps.append(("finite", function_step("numpy:nan_to_num", nan=nan, neginf=nan)))
    return steps


def on_standardised_target(model: Call, *, single_precision: bool = False) -> Call:
    """Return the model fitted on a standardised target, and predicting in the original units."""
    transformer = scaler("standard")
    if single_precision:
        transformer = call(_PIPELINE, [("scale", transformer), _DOUBLE_ON_RETURN])
    return call(_WRAPPER, model, transformer=transformer, check_inverse=False)


def on_target(problem: Problem, model: Call, asked: str, *, centres: bool = True) -> Call:
    """Return the model fitted on a transformed target, and predicting in the original units."""
    transform = resolve_transform(problem, problem.spec.target[0], asked)
    if transform == "yeo-johnson":
        transformer = yeo_johnson(problem, centres=centres)
    else:
        both = {"func": Name(f"numpy:{transform}"), "inverse_func": _INVERSES[transform]}
        if transform != "sqrt":
            return call(_WRAPPER, model, **both, check_inverse=False)
        # Clip at zero, or squaring would turn a negative prediction into a positive one.
        steps = [("sqrt", call(_FUNCTION, **both)), _clipped_on_return(0, None)]
        transformer = call(_PIPELINE, steps)
    return call(_WRAPPER, model, transformer=transformer, check_inverse=False)


def target_transform_of(model: Any) -> str | None:
    """Return the name of the transform of the target that a fitted last step applies."""
    if not hasattr(model, "regressor_"):
        return None
    if model.func:
        return str(model.func.__name__)
    steps = getattr(model.transformer, "named_steps", {"transform": model.transformer})
    if "sqrt" in steps:
        return "sqrt"
    return "yeo-johnson" if hasattr(steps.get("transform"), "method") else None


def target_as_fitted(problem: Problem, asked: str | None) -> Floats:
    """Return a sample of the training targets after the target transform."""
    column = problem.spec.target[0]
    values = sampled(problem, column)
    transform = resolve_transform(problem, column, asked or "none")
    if transform == "yeo-johnson":  # this transform ends by standardising
        return np.asarray((values - values.mean()) / (values.std() or 1))
    return values if transform == "none" else np.asarray(getattr(np, transform)(values))


def transformable(problem: Problem, asked: str | None) -> Mask:
    """Return a mask of the table's rows whose target is in the transform's domain."""
    transform = resolve_transform(problem, problem.spec.target[0], asked or "none")
    if transform in ("log", "log1p", "sqrt"):
        return problem.y > 0 if transform == "log" else problem.y >= 0
    return np.ones(len(problem.y), dtype=bool)


def yeo_johnson(problem: Problem, *, centres: bool = True) -> Call:
    """Return the target's Yeo-Johnson transform.

    With a negative power the inverse has a pole, and no value beyond it. So predictions are kept
    within the range of the targets that were fitted.
    """
    standardise = scaler("standard", centres=centres)
    values = sampled(problem, problem.spec.target[0])
    steps = [
        *([("rescale", standardise)] if _collapses(values) else []),
        *transform_steps("yeo-johnson"),
        ("range", scaler("minmax", centres=centres)),
        _clipped_on_return(_INSIDE if centres else _INSIDE - 1, 1 - _INSIDE),
        ("scale", standardise),
        _DOUBLE_ON_RETURN,
    ]
    return call(_PIPELINE, steps)


def _collapses(values: Floats) -> bool:
    """Return whether the best Yeo-Johnson power would round these values to one number."""
    if loses_precision(values):
        return True
    logs = np.log1p(abs(values))
    # Try the strongest power that keeps enough digits. If skew remains, the best is stronger.
    shaped = -np.exp(-15 * logs / (logs.max() or 1))
    return bool(((shaped - shaped.mean()) ** 3).mean() > 0)


def _clipped_on_return(low: float, high: float | None) -> tuple[str, Call]:
    bounds = {"a_min": low, "a_max": high}
    return "clip", call(_FUNCTION, inverse_func=Name("numpy:clip"), inv_kw_args=bounds)
