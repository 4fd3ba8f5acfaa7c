"""The user's own estimators: one given in Python, or those that installed packages offer.

A spec holds only a model's name, so no spec file can make foldwise import anything else.
"""

import inspect
import math
import sys
from dataclasses import replace
from functools import cache, partial
from typing import Any

from foldwise.codegen.call import Call, Name, build, call
from foldwise.engine.models.entry import ONE_CLASS_A_ROW, REGRESSION, Model, Setting
from foldwise.engine.spec import Task
from foldwise.errors import InputError

_GROUPS = {"foldwise.classifiers": ONE_CLASS_A_ROW, "foldwise.regressors": REGRESSION}
_CALIBRATED = "sklearn.calibration:CalibratedClassifierCV"


def _entry(name: str, tasks: tuple[Task, ...], help: str, estimator: Any) -> Model:
    return Model(
        name=name,
        title=name,
        help=help,
        tasks=tasks,
        estimator=estimator,
        space=lambda task, spread: {},
        seconds=lambda rows, width, params: rows * width * 1e-6,
        scales=True,
        sparse=False,
        only_by_name=True,
        any_parameter=True,
    )


def _given(setting: Setting) -> Call:
    if (given := setting.given) is None:
        raise InputError(
            "This model was given as an estimator in Python. Pass it to foldwise.train as model= "
            "again, or choose another model.",
            "model",
        )
    if given.args:  # only the calibrator that `described` adds has a positional argument
        return replace(given, args=(_given(replace(setting, given=given.args[0])),))
    if not any("__" in name for name in setting.params):
        return replace(given, keywords=given.keywords | setting.params)
    try:  # only the estimator itself knows the names of its parts
        changed: Call = _described(build(given).set_params(**setting.params), setting.seed)
    except ValueError as error:
        raise InputError(str(error), "params") from None
    return changed


GIVEN = {
    name: _entry(name, tasks, "An estimator that was given in Python.", _given)
    for name, tasks in (("own-classifier", ONE_CLASS_A_ROW), ("own-regressor", REGRESSION))
}


@cache
def installed() -> dict[str, Model]:
    """Return the models of other packages' entry points, without importing those packages."""
    from importlib.metadata import entry_points

    points = entry_points()
    paths: dict[str, dict[Task, str]] = {}
    for group, tasks in _GROUPS.items():
        for point in points.select(group=group):
            path = f"{point.module}:{point.attr}"
            paths.setdefault(point.name.lower(), {}).update(dict.fromkeys(tasks, path))
    return {
        name: _entry(
            name,
            tuple(own),
            f"From an installed package: {' and '.join(dict.fromkeys(own.values()))}.",
            partial(_from_package, own),
        )
        for name, own in paths.items()
    }


def _from_package(paths: dict[Task, str], setting: Setting) -> Call:
    make = Name(paths[setting.task])
    return call("foldwise.engine.estimators.seeding:seeded", make, setting.seed, **setting.params)


def described(estimator: Any, seed: int) -> tuple[str, Call]:
    """Return the name of an estimator's entry, and the call that makes it anew, unfitted.

    A `random_state` of None becomes `seed`, so that the run can be repeated.
    """
    from sklearn.base import is_classifier, is_regressor

    if inspect.isclass(estimator):
        raise InputError(f"Give an instance, such as model={estimator.__name__}().", "model")
    known = hasattr(estimator, "__sklearn_tags__")
    if not (known and (is_classifier(estimator) or is_regressor(estimator))):
        kind = type(estimator).__name__
        raise InputError(f"A {kind} is not a scikit-learn classifier or regressor.", "model")
    made = _described(estimator, seed)
    if is_regressor(estimator):
        return "own-regressor", made
    if not hasattr(estimator, "predict_proba"):
        if not hasattr(estimator, "decision_function"):
            advice = ' Give it voting="soft".' * hasattr(estimator, "voting")
            kind = type(estimator).__name__
            raise InputError(f"This {kind} gives no probabilities or scores.{advice}", "model")
        made = call(_CALIBRATED, made, ensemble=False)
    return "own-classifier", made


def _described(value: Any, seed: int) -> Any:
    """Return a value as calls, lists and literals, which a run can store as JSON."""
    again = partial(_described, seed=seed)
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return call("numpy:array", again(value.tolist())) if value.ndim else again(value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return call("builtins:float", str(value))
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, list):
        return [again(each) for each in value]
    if isinstance(value, tuple):
        return call("builtins:tuple", again(list(value)))
    if isinstance(value, dict):
        return call("builtins:dict", [again(list(item)) for item in value.items()])
    if isinstance(value, slice):
        return call("builtins:slice", *again([value.start, value.stop, value.step]))
    if callable(value) and hasattr(value, "__name__"):
        return call("pkgutil:resolve_name", _path(value))
    params = _changed_parameters(value, seed)
    return call(_path(type(value)), **{name: again(each) for name, each in params.items()})


def _changed_parameters(value: Any, seed: int) -> dict[str, Any]:
    try:
        usual = inspect.signature(type(value)).parameters
        has_params = hasattr(value, "get_params")
        own = value.get_params(deep=False) if has_params else {n: getattr(value, n) for n in usual}
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            f"The estimator holds a {type(value).__name__}, which cannot be stored with the run. "
            "Use plain values, estimators and functions; for a random_state, use a number.",
            "model",
        ) from None
    if own.get("random_state", 0) is None and own.get("shuffle") is not False:
        own["random_state"] = seed

    def is_default(name: str) -> bool:
        default = usual[name].default if name in usual else None
        return type(own[name]) is type(default) and repr(own[name]) == repr(default)

    return {name: each for name, each in own.items() if not is_default(name)}


def _path(named: Any) -> str:
    """Return the shortest `module:name` under which another process can import something."""
    parts, name = getattr(named, "__module__", "numpy").split("."), named.__name__
    for module in (".".join(parts[:length]) for length in range(1, len(parts) + 1)):
        if module != "__main__" and getattr(sys.modules.get(module), name, None) is named:
            return f"{module}:{name}"
    raise InputError(
        f"Other processes could not import {name} to fit or reopen the run. "
        "Define it at the top level of a module, and import it from there.",
        "model",
    )
