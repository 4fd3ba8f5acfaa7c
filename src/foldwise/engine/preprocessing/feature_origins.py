"""Traces each preprocessed column back to the table's columns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

Role: TypeAlias = Literal[
    "number", "date", "missing", "level", "code", "mean", "word", "product", "spline", "component"
]
MISSING_LEVEL = "(missing)"
RARE_LEVELS = "(rare levels)"
_INVERSES: dict[str, Callable[[float], float]] = {
    "log": np.exp,
    "log1p": np.expm1,
    "sqrt": np.square,
    "cbrt": lambda root: root**3,
}


@dataclass(frozen=True, kw_only=True)
class FeatureOrigin:
    """One preprocessed column. It holds `(value - offset) / scale` of the value in `name`."""

    name: str
    """Such as `Age`, `log(Fare)`, `Sex=male`, `Age missing`, `sold month` or `TV^2`."""
    columns: tuple[str, ...]
    """The table's columns that it comes from."""
    role: Role = "number"
    transform: str | None = None
    """For a numeric column: log, log1p, sqrt, cbrt or yeo-johnson."""
    power: float = 1.0
    """The lambda of a Yeo-Johnson transform."""
    level: str | None = None
    """For a one-hot column, its level."""
    other: str | None = None
    """For a one-hot column of a two-level category, the other level."""
    levels: dict[str, float] = field(default_factory=dict)
    """For an ordinal or target encoding, the value of each level."""
    offset: float = 0.0
    scale: float = 1.0

    def unscaled(self, prepared: float) -> float:
        """Return the value that `name` describes, given the prepared one."""
        return prepared * self.scale + self.offset

    def untransformed(self, value: float) -> float:
        """Return the number in the table whose transform is `value`."""
        if self.transform != "yeo-johnson":
            return float(_INVERSES[self.transform](value)) if self.transform else value
        power = self.power if value >= 0 else 2 - self.power
        logarithm = np.log1p(abs(value) * power) / power if power else abs(value)
        return float(np.sign(value) * np.expm1(logarithm))


def origins(pipeline: Any) -> list[FeatureOrigin]:
    """Return the origin of each column that a fitted pipeline's last step receives."""
    found = _table_columns(pipeline)
    for _, step in pipeline.steps[:-1]:
        found = _through(step, found)
    return found


def steps_with_inputs(
    step: Any, given: list[FeatureOrigin] | None = None
) -> Iterator[tuple[Any, list[FeatureOrigin]]]:
    """Yield each step of a fitted pipeline, at any depth, with the columns that it receives."""
    given = _table_columns(step) if given is None else given
    yield step, given
    for _, part, at in getattr(step, "transformers_", ()):
        yield from steps_with_inputs(part, _picked(given, at))
    for _, part in getattr(step, "steps", ()):
        yield from steps_with_inputs(part, given)
        given = _through(part, given)


def _table_columns(pipeline: Any) -> list[FeatureOrigin]:
    return [FeatureOrigin(name=name, columns=(name,)) for name in pipeline[0].feature_names_in_]


def _through(step: Any, given: list[FeatureOrigin]) -> list[FeatureOrigin]:
    match type(step).__name__:
        case "Pipeline":
            for _, part in step.steps:
                given = _through(part, given)
            return given
        case "ColumnTransformer":
            branches = [(part, _picked(given, at)) for _, part, at in step.transformers_]
            return [o for part, some in branches if part != "drop" for o in _through(part, some)]
        case "CodedColumns":
            return [
                o for _, one, at in step.transformers for o in _through(one, _picked(given, at))
            ]
        case "FeatureUnion":
            parts = [part for part, _ in step.transformer_list]
            return [replace(o, name=f"{o.name} {p}", role="date") for p in parts for o in given]
        case "SimpleImputer" | "KNNImputer" if step.indicator_ is not None:
            missing = [given[position].columns for position in step.indicator_.features_]
            return given + [
                FeatureOrigin(name=f"{c[0]} missing", columns=c, role="missing") for c in missing
            ]
        case "StandardScaler":
            return _scaled(given, step.mean_ * step.with_mean, step.scale_)
        case "RobustScaler" if step.with_centering:
            return _scaled(given, step.center_, step.scale_)
        case "RobustScaler" | "MaxAbsScaler":
            return _scaled(given, np.zeros(len(given)), step.scale_)
        case "MinMaxScaler":
            return _scaled(given, -step.min_ / step.scale_, 1 / step.scale_)
        case "PowerTransformer":
            shaped = zip(_transformed(given, "yeo-johnson"), step.lambdas_.tolist(), strict=True)
            return [replace(origin, power=power) for origin, power in shaped]
        case "FunctionTransformer" if isinstance(step.func, np.ufunc):
            return _transformed(given, step.func.__name__)
        case "OrdinalEncoder":
            return [_coded(o, step, position) for position, o in enumerate(given)]
        case "OneHotEncoder":
            return [level for at, o in enumerate(given) for level in _one_hot(o, step, at)]
        case "TargetEncoder":
            return _means(given, step)
        case "TfidfVectorizer":
            [text] = given
            words = step.get_feature_names_out()
            return [replace(text, name=f"{text.name}: {word}", role="word") for word in words]
        case "PolynomialFeatures":
            return [_product(given, powers) for powers in step.powers_]
        case "SplineTransformer":
            return [
                FeatureOrigin(
                    name=f"{o.name} spline {number + 1}", columns=o.columns, role="spline"
                )
                for o in given
                for number in range(step.n_features_out_ // len(given))
            ]
        case "SelectKBest" | "SubsetSearch" | "CorrelationPruner":
            return [given[position] for position in step.get_support(indices=True)]
        case "PCA":
            columns = tuple(dict.fromkeys(name for o in given for name in o.columns))
            names = (f"component {number + 1}" for number in range(step.n_components_))
            return [FeatureOrigin(name=name, columns=columns, role="component") for name in names]
    return given


def _picked(given: list[FeatureOrigin], at: str | Sequence[str | int]) -> list[FeatureOrigin]:
    named = {origin.name: origin for origin in given}
    keys = [at] if isinstance(at, str) else at
    return [named[key] if isinstance(key, str) else given[key] for key in keys]


def _scaled(given: list[FeatureOrigin], offsets: Any, scales: Any) -> list[FeatureOrigin]:
    return [
        replace(o, offset=o.offset + o.scale * float(offset), scale=o.scale * float(scale))
        for o, offset, scale in zip(given, offsets, scales, strict=True)
    ]


def _transformed(given: list[FeatureOrigin], transform: str) -> list[FeatureOrigin]:
    return [replace(o, name=f"{transform}({o.name})", transform=transform) for o in given]


def _levels(origin: FeatureOrigin, encoder: Any, position: int) -> list[str]:
    """Return an encoder's levels for one input, in the order of its outputs."""
    rare = encoder.infrequent_categories_[position] if encoder.max_categories else None
    pooled = set() if rare is None else set(map(repr, rare))  # tells NaN from the text "nan"
    levels = [level for level in encoder.categories_[position] if repr(level) not in pooled]
    names = [_spelled(origin, level) for level in levels]
    return [*names, RARE_LEVELS] if pooled else names


def _spelled(origin: FeatureOrigin, level: Any) -> str:
    """Return the name of a level that an encoder saw, as text or as an earlier encoder's code."""
    if origin.role == "code":
        return next(name for name, code in origin.levels.items() if code == level)
    return level if isinstance(level, str) else MISSING_LEVEL


def _one_hot(origin: FeatureOrigin, encoder: Any, position: int) -> list[FeatureOrigin]:
    levels = _levels(origin, encoder, position)
    others = levels[::-1] if len(levels) == 2 else [None] * len(levels)
    return [
        FeatureOrigin(
            name=f"{origin.name}={a}", columns=origin.columns, role="level", level=a, other=b
        )
        for a, b in zip(levels, others, strict=True)
    ]


def _coded(origin: FeatureOrigin, encoder: Any, position: int) -> FeatureOrigin:
    levels = _levels(origin, encoder, position)
    missing = origin.role != "code" and not isinstance(encoder.categories_[position][-1], str)
    known = [level for level in levels if not (missing and level == MISSING_LEVEL)]
    codes = {level: float(code) for code, level in enumerate(known)}
    if missing:
        codes[MISSING_LEVEL] = float(encoder.encoded_missing_value)
    return replace(origin, role="code", levels=codes)


def _means(given: list[FeatureOrigin], encoder: Any) -> list[FeatureOrigin]:
    many = encoder.target_type_ == "multiclass"
    of = [f"share of {label}" for label in encoder.classes_] if many else ["target mean"]
    means = iter(encoder.encodings_)
    return [
        FeatureOrigin(
            name=f"{origin.name} ({what})",
            columns=origin.columns,
            role="mean",
            levels=dict(zip(map(partial(_spelled, origin), seen), next(means), strict=True)),
        )
        for origin, seen in zip(given, encoder.categories_, strict=True)
        for what in of
    ]


def _product(given: list[FeatureOrigin], powers: Any) -> FeatureOrigin:
    factors = [(given[position], powers[position]) for position in np.flatnonzero(powers)]
    if powers.sum() == 1:
        return factors[0][0]
    # A product of scaled factors is not in the table's units, so its name says so.
    names = [
        (o.name if (o.offset, o.scale) == (0, 1) else f"scaled {o.name}", p) for o, p in factors
    ]
    return FeatureOrigin(
        name=" × ".join(name if power == 1 else f"{name}^{power}" for name, power in names),
        columns=tuple(dict.fromkeys(name for o, _ in factors for name in o.columns)),
        role="product",
    )
