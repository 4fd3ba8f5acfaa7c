"""Reshaping a skewed feature or target."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from foldwise.datasets.reading import Kind
from foldwise.engine.call import Call, Name, call
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.posing.problem import Problem

_INVERSES: dict[str, Name | Call] = {
    "log": Name("numpy:exp"),
    "log1p": Name("numpy:expm1"),
    "sqrt": Name("numpy:square"),
    "cbrt": call("functools:partial", Name("builtins:pow"), exp=3),
}


def function_step(function: str, **arguments: Any) -> Call:
    """Return a step that applies a library function, and keeps the columns' names."""
    more = {"kw_args": arguments} if arguments else {}
    step = "sklearn.preprocessing:FunctionTransformer"
    return call(step, Name(function), **more, feature_names_out="one-to-one")


def settle_transform(problem: Problem, column: str, asked: str) -> str:
    """Return the transform that the column's training rows allow: with zeros, log is log1p."""
    if asked not in ("log", "sqrt"):
        return asked
    least = problem.table.frame[column].iloc[problem.train].min()
    if least < 0:
        raise InputError(
            f'"{column}" goes down to {least:g}, and a negative number has no {asked}. '
            "Use cbrt or yeo-johnson.",
            "target_transform" if column in problem.spec.target else "transform",
        )
    return "log1p" if asked == "log" and least == 0 else asked


def shifted_logs(problem: Problem) -> list[str]:
    """Return the columns whose log is log1p."""
    steps = problem.spec.preparation
    numbers = [n for n in problem.features if problem.table.columns[n].kind is Kind.NUMERIC]
    asked = {name: steps.transform.of(name, "none") for name in numbers}
    asked[problem.spec.target[0]] = steps.target_transform or "none"
    return [name for name, how in asked.items() if settle_transform(problem, name, how) == "log1p"]


def transform_steps(transform: str) -> list[tuple[str, Call]]:
    """Return the steps of a settled transform of features."""
    if transform == "none":
        return []
    if transform == "yeo-johnson":
        return [("transform", call("sklearn.preprocessing:PowerTransformer", standardize=False))]
    steps = [("transform", function_step(f"numpy:{transform}"))]
    if transform.startswith("log"):
        # A new row may hold a zero, whose log is infinite: it counts as missing.
        gap = Name("numpy:nan")
        steps.append(("finite", function_step("numpy:nan_to_num", nan=gap, neginf=gap)))
    return steps


def on_target(model: Call, transform: str) -> Call:
    """Return the model fitted on a transformed target, and predicting in the original units."""
    wrapper = "sklearn.compose:TransformedTargetRegressor"
    if transform in _INVERSES:
        forward, inverse = Name(f"numpy:{transform}"), _INVERSES[transform]
        return call(wrapper, model, func=forward, inverse_func=inverse, check_inverse=False)
    scaler = "StandardScaler" if transform == "standard" else "PowerTransformer"
    transformer = call(f"sklearn.preprocessing:{scaler}")
    return call(wrapper, model, transformer=transformer, check_inverse=False)
