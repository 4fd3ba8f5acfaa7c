"""The fields of the Model form. Each shows one part of a spec as text, and can write it back."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from foldwise.engine import option_types
from foldwise.engine.models.entry import Parameter
from foldwise.engine.options import OPTIONS, Option, change, options_for
from foldwise.engine.spec import ByColumn, Spec, Value
from foldwise.registry import SUPERVISED, analysis_names, find_analysis
from foldwise.text.numbers import count

COLUMN_STEPS = ("impute", "encode", "scale", "transform")
"""The preparation steps that can be set for one column."""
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
    "select_by": "select by",
    "self_train": "self-train",
    "pca": "PCA components",
    "metric": "rank by",
    "name": "run name",
    "jobs": "cores",
}
_BETWEEN_GRIDS = re.compile(r"[\s;]+(?=[\w-]+\s*=)")


@dataclass(frozen=True, kw_only=True)
class Field:
    """One field of the form. Its value is text, and empty text means the default."""

    key: str
    label: str
    help: str
    text: str = ""
    usual: str = ""
    """The default, shown while the text is empty."""
    remark: str = ""
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The values to pick from or step through, each with a description."""
    typed: bool = False
    example: str = ""
    apply: Callable[[Spec, str], Spec]
    """Returns the spec with this text in it, or raises an InputError."""

    @property
    def shown(self) -> str:
        return self.text or self.usual

    def stepped(self, by: int) -> str:
        """Return the choice `by` positions from the current one, wrapping around at the ends."""
        names = list(self.choices)
        at = names.index(self.shown) + by if self.shown in names else min(by, 0)
        return names[at % len(names)]


def option_field(name: str, spec: Spec) -> Field:
    """Return an option's field, derived from its type."""
    option = options_for(spec.analysis)[name]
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
        typed=bool(parameter.number or parameter.pattern or parameter.columns),
        apply=apply,
    )


def unknown_parameter_field(name: str, spec: Spec) -> Field:
    """Return the field of a parameter that the catalogue lacks, so that it can be corrected."""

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


def goal_field(spec: Spec) -> Field:
    """Return the field that chooses the analysis."""
    goals = {each.title: each for each in map(find_analysis, analysis_names())}
    current = find_analysis(spec.analysis)
    return Field(
        key="analysis",
        label="goal",
        help=current.help,
        text="" if spec.analysis == SUPERVISED else current.title,
        usual=find_analysis(SUPERVISED).title,
        choices={title: (each.help,) for title, each in goals.items()},
        apply=lambda spec, text: change(spec, {"analysis": text and goals[text].name}),
    )


def target_field(spec: Spec, *, several: bool = False) -> Field:
    """Return the target's field, or with `several` the field that chooses multiple targets."""
    if several:
        help = "Predict several yes/no columns at once, which is a multilabel task."
        text = count(len(spec.target), "target") if spec.target[1:] else ""
        return Field(
            key="targets",
            label="several targets",
            help=help,
            text=text,
            usual="no",
            apply=lambda spec, _: retargeted(spec, spec.target[:1]),
        )
    return Field(
        key="target",
        label="target",
        help="The column to predict.",
        text=", ".join(spec.target),
        usual="none yet",
        remark="" if spec.target else "choose the column to predict",
        apply=lambda spec, _: retargeted(spec, ()),
    )


def features_field(spec: Spec, problem: Any | None) -> Field:
    used, remark = "all usable", ""
    if problem:
        features = len(problem.features)
        used = f"{count(features)} of {count(features + len(problem.left_out))}"
        remark = ", ".join(f"{name} ({why})" for name, why in list(problem.left_out.items())[:20])
    return Field(
        key="features",
        label="features",
        help="The columns to learn from. The list says why any column is left out.",
        text=used if spec.features or spec.drop else "",
        usual=used,
        remark=remark and f"not {remark}",
        apply=lambda spec, _: replace(spec, features=(), drop=()),
    )


def by_column_field(spec: Spec) -> Field:
    names = dict.fromkeys(name for step in COLUMN_STEPS for name in _by_column(spec, step).columns)
    return Field(
        key="by_column",
        label="column by column",
        help="Give one column its own imputation, encoding, scaling or transform.",
        text=count(len(names), "column") if names else "",
        usual="all alike",
        remark="; ".join(f"{name}: {own_steps(spec, name)}" for name in names),
        apply=lambda spec, _: without_own_steps(spec, set(names)),
    )


def _by_column(spec: Spec, step: str) -> ByColumn:
    choice: ByColumn = OPTIONS[step].of(spec)
    return choice


def own_steps(spec: Spec, name: str) -> str:
    """Return the steps that are set for one column, such as "scale robust"."""
    own = {step: _by_column(spec, step).columns.get(name) for step in COLUMN_STEPS}
    return ", ".join(f"{step} {how}" for step, how in own.items() if how)


def without_own_steps(spec: Spec, names: set[str]) -> Spec:
    """Return the spec with these columns prepared as all the others are."""

    def cleared(step: str) -> ByColumn:
        choice = _by_column(spec, step)
        return replace(
            choice, columns={n: how for n, how in choice.columns.items() if n not in names}
        )

    steps = replace(
        spec.preparation,
        impute=cleared("impute"),
        encode=cleared("encode"),
        scale=cleared("scale"),
        transform=cleared("transform"),
    )
    return replace(spec, preparation=steps)


def retargeted(spec: Spec, target: tuple[str, ...]) -> Spec:
    """Return the spec with a new target, clearing the options that depend on the old one."""
    if "target" not in options_for(spec.analysis):
        spec = change(spec, {"analysis": SUPERVISED})
    features = tuple(name for name in spec.features if name not in target)
    if not spec.target or spec.target == target:
        return replace(spec, target=target, features=features)
    return replace(
        spec,
        target=target,
        features=features,
        task=None,
        positive=None,
        order=(),
        bin_target=(),
        metric=None,
        threshold=None,
        preparation=replace(spec.preparation, target_transform=None),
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
