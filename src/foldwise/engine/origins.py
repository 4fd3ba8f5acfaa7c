"""What each column that reaches a model was made from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from foldwise.engine.branches import MAX_LEVELS

Role: TypeAlias = Literal[
    "number", "date", "missing", "level", "code", "mean", "word", "product", "component"
]
MISSING_LEVEL = "(missing)"
RARE_LEVELS = "(rare levels)"


@dataclass(frozen=True, kw_only=True)
class Origin:
    """A prepared column holds `(value - offset) / scale`, of the value that `name` describes."""

    name: str
    """Such as `Age`, `log(Fare)`, `Sex=male`, `Age missing`, `sold month` or `TV^2`."""
    columns: tuple[str, ...]
    """The table's columns that it comes from."""
    role: Role = "number"
    transform: str | None = None
    """Of a number: log, log1p, sqrt, cbrt or yeo-johnson."""
    level: str | None = None
    """Of a level: which one."""
    levels: dict[int, str] = field(default_factory=dict)
    """Of a code: the level that each value stands for."""
    offset: float = 0.0
    scale: float = 1.0


def origins(pipeline: Any) -> list[Origin]:
    """Return the origin of each column that a fitted pipeline's last step receives."""
    found = [Origin(name=name, columns=(name,)) for name in pipeline[0].feature_names_in_]
    for _, step in pipeline.steps[:-1]:
        found = _through(step, found)
    return found


def _through(step: Any, given: list[Origin]) -> list[Origin]:
    match type(step).__name__:
        case "Pipeline":
            for _, part in step.steps:
                given = _through(part, given)
            return given
        case "ColumnTransformer":
            branches = [(part, _picked(given, at)) for _, part, at in step.transformers_]
            return [o for part, some in branches if part != "drop" for o in _through(part, some)]
        case "FeatureUnion":
            parts = [part for part, _ in step.transformer_list]
            return [replace(o, name=f"{o.name} {p}", role="date") for p in parts for o in given]
        case "SimpleImputer" | "KNNImputer" if step.indicator_ is not None:
            gaps = [given[position].columns for position in step.indicator_.features_]
            return given + [Origin(name=f"{c[0]} missing", columns=c, role="missing") for c in gaps]
        case "StandardScaler":
            return _scaled(given, step.mean_, step.scale_)
        case "RobustScaler":
            return _scaled(given, step.center_, step.scale_)
        case "MinMaxScaler":
            return _scaled(given, -step.min_ / step.scale_, 1 / step.scale_)
        case "PowerTransformer":
            return _transformed(given, "yeo-johnson")
        case "FunctionTransformer" if isinstance(step.func, np.ufunc):
            return _transformed(given, step.func.__name__)
        case "OrdinalEncoder":
            return [_coded(o, step, position) for position, o in enumerate(given)]
        case "OneHotEncoder":
            return [
                Origin(name=f"{o.name}={level}", columns=o.columns, role="level", level=level)
                for position, o in enumerate(given)
                for level in _levels(o, step, position)
            ]
        case "TargetEncoder":
            many = step.target_type_ == "multiclass"
            of = [f"share of {label}" for label in step.classes_] if many else ["target mean"]
            return [
                Origin(name=f"{o.name} ({what})", columns=o.columns, role="mean")
                for o in given
                for what in of
            ]
        case "TfidfVectorizer":
            [text] = given
            words = step.get_feature_names_out()
            return [replace(text, name=f"{text.name}: {word}", role="word") for word in words]
        case "PolynomialFeatures":
            return [_product(given, powers) for powers in step.powers_]
        case "SelectKBest" | "CorrelationPruner":
            return [given[position] for position in step.get_support(indices=True)]
        case "PCA":
            columns = tuple(dict.fromkeys(name for o in given for name in o.columns))
            names = (f"component {number + 1}" for number in range(step.n_components_))
            return [Origin(name=name, columns=columns, role="component") for name in names]
    return given


def _picked(given: list[Origin], at: str | Sequence[str | int]) -> list[Origin]:
    named = {origin.name: origin for origin in given}
    keys = [at] if isinstance(at, str) else at
    return [named[key] if isinstance(key, str) else given[key] for key in keys]


def _scaled(given: list[Origin], offsets: Any, scales: Any) -> list[Origin]:
    return [
        replace(o, offset=o.offset + o.scale * float(offset), scale=o.scale * float(scale))
        for o, offset, scale in zip(given, offsets, scales, strict=True)
    ]


def _transformed(given: list[Origin], transform: str) -> list[Origin]:
    return [replace(o, name=f"{transform}({o.name})", transform=transform) for o in given]


def _levels(origin: Origin, encoder: Any, position: int) -> list[str]:
    """Return an encoder's levels for one input, in the order of its outputs."""
    rare = encoder.infrequent_categories_[position]
    pooled = set() if rare is None else set(map(str, rare))
    levels = [level for level in encoder.categories_[position] if str(level) not in pooled]
    names = [
        origin.levels[int(level)] if origin.role == "code" else _spelled(level) for level in levels
    ]
    return [*names, RARE_LEVELS] if pooled else names


def _spelled(level: Any) -> str:
    return level if isinstance(level, str) else MISSING_LEVEL


def _coded(origin: Origin, encoder: Any, position: int) -> Origin:
    known = [level for level in _levels(origin, encoder, position) if level != MISSING_LEVEL]
    return replace(origin, role="code", levels=dict(enumerate(known)) | {MAX_LEVELS: MISSING_LEVEL})


def _product(given: list[Origin], powers: Any) -> Origin:
    factors = [(given[position], powers[position]) for position in np.flatnonzero(powers)]
    if powers.sum() == 1:
        return factors[0][0]
    # A factor that was scaled first makes a product in no unit of the table's.
    names = [
        (o.name if (o.offset, o.scale) == (0, 1) else f"scaled {o.name}", p) for o, p in factors
    ]
    return Origin(
        name=" × ".join(name if power == 1 else f"{name}^{power}" for name, power in names),
        columns=tuple(dict.fromkeys(name for o, _ in factors for name in o.columns)),
        role="product",
    )
