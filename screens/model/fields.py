"""The form's fields, made from the table of options and the catalogue."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from foldwise.engine import option_types
from foldwise.engine.models.entry import Parameter
from foldwise.engine.options import OPTIONS, Option, change
from foldwise.engine.spec import ByColumn, Spec, Value

_LABELS = {
    "positive": "positive class",
    "order": "class order",
    "where": "keep rows where",
    "fit_where": "fit only where",
    "bin_target": "cut target at",
    "weight": "weigh rows by",
    "cv": "validation",
    "group": "group by",
    "time": "order by time",
    "impute": "imputation",
    "encode": "encoding",
    "scale": "scaling",
    "poly": "polynomial degree",
    "select": "keep the best",
    "pca": "PCA components",
    "metric": "rank by",
    "name": "run name",
    "jobs": "cores",
}
_BETWEEN_GRIDS = re.compile(r"[\s;]+(?=[\w-]+\s*=)")


@dataclass(frozen=True, kw_only=True)
class Field:
    """One choice, as text. Empty text stands for the default."""

    key: str
    label: str
    help: str
    text: str = ""
    usual: str = ""
    """What holds while the text is empty."""
    remark: str = ""
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Texts to pick from or step through, with words on each."""
    typed: bool = False
    example: str = ""
    apply: Callable[[Spec, str], Spec]
    """Returns the spec with this text in it, or raises an InputError."""

    @property
    def shown(self) -> str:
        return self.text or self.usual

    def stepped(self, by: int) -> str:
        """Return the choice that lies `by` places on, round and round."""
        names = list(self.choices)
        at = names.index(self.shown) + by if self.shown in names else min(by, 0)
        return names[at % len(names)]


def option_field(name: str, spec: Spec) -> Field:
    """Return the field of an option, as far as its shape tells."""
    option = OPTIONS[name]
    shape, value = option.shape, option.of(spec)
    switch = isinstance(shape, option_types.Switch)
    choices = ("no", "yes") if switch else shape.choices

    def apply(spec: Spec, text: str) -> Spec:
        had, text = option.of(spec), text.strip()
        if isinstance(had, ByColumn):
            exceptions = shape.plain(replace(had, default=None))
            return change(spec, {name: [text, *exceptions] if text else exceptions})
        entries = _BETWEEN_GRIDS.split(text) if text and name == "grid" else text
        return change(spec, {name: entries})

    return Field(
        key=name,
        label=_LABELS.get(name, name.replace("_", " ")),
        help=option.help,
        text="" if value == option.default else _written(option, value),
        usual=_written(option, option.default) or "none",
        choices=dict.fromkeys(choices, ()),
        typed=not choices,
        apply=apply,
    )


def parameter_field(parameter: Parameter, spec: Spec) -> Field:
    """Return the field of a model's parameter."""
    name = parameter.name

    def apply(spec: Spec, text: str) -> Spec:
        given = {name: parameter.check(option_types.read_value(text))} if text.strip() else {}
        return replace(spec, params=_without(spec.params, name) | given)

    return Field(
        key=f"params {name}",
        label=name,
        help=f"{parameter.help} It takes {parameter.accepts}.",
        text=option_types.write_value(spec.params[name]) if name in spec.params else "",
        usual=option_types.write_value(parameter.default),
        remark="searched" if name in spec.grid else "",
        choices={option_types.write_value(word): () for word in parameter.words},
        typed=bool(parameter.number or parameter.pattern),
        apply=apply,
    )


def stray_field(name: str, spec: Spec) -> Field:
    """Return the field of a parameter that the model's entry does not list, to mend or clear."""

    def apply(spec: Spec, text: str) -> Spec:
        given = {name: option_types.read_value(text)} if text.strip() else {}
        return replace(spec, params=_without(spec.params, name) | given)

    return Field(
        key=f"params {name}",
        label=name,
        help=OPTIONS["params"].help,
        text=option_types.write_value(spec.params[name]),
        typed=True,
        apply=apply,
    )


def _without(params: Mapping[str, Value], name: str) -> dict[str, Value]:
    return {own: value for own, value in params.items() if own != name}


def _written(option: Option, value: Any) -> str:
    if isinstance(value, ByColumn):
        return value.default or ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None:
        return ""
    between = " and " if isinstance(option.shape, option_types.Comparisons) else " "
    return between.join(option.shape.words(value)).removesuffix(".0" * isinstance(value, float))
