"""The fields of the Model form for any analysis, derived from its options and models."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

from foldwise.analyses.fields import (
    COLUMN_STEPS,
    Field,
    by_column_field,
    features_field,
    goal_field,
    option_field,
    parameter_field,
    target_field,
)
from foldwise.datasets.reading import Kind
from foldwise.engine.options import carried_over, change, options_of
from foldwise.engine.spec import Spec
from foldwise.errors import InputError
from foldwise.registry import analysis_names, find_analysis
from foldwise.text.numbers import count

if TYPE_CHECKING:
    from foldwise.analyses.base import Analysis
    from foldwise.datasets.table import Table

COMMON = ""
"""The title of the first section, which has no heading and never folds."""
PARAMETERS = "More parameters"
_EXAMPLES = {"where": "such as Age>=18 and Sex=male", "fit_where": "such as Price<500000"}


class GoalMemory:
    """The options that changing the goal drops, kept for when a later goal takes them again."""

    def __init__(self) -> None:
        self._left: dict[str, Spec] = {}
        """Each goal's spec when it was last left, the latest last."""

    def switch(self, spec: Spec, analysis: str) -> Spec:
        """Return the spec for another analysis, with each option as it was when last seen."""
        self._left = {n: own for n, own in self._left.items() if own.file == spec.file}
        self._left.pop(spec.analysis, None)
        self._left[spec.analysis] = spec
        new = find_analysis(analysis)
        values: dict[str, Any] = {}
        for name, earlier in self._left.items():
            chosen, shared = options_of(earlier), carried_over(name, analysis)
            values |= {n: chosen.get(n) for n in (new.options if name == analysis else shared)}
            if new.target_as and analysis not in self._left and len(earlier.target) == 1:
                is_feature = earlier.target[0] in spec.features
                values[new.target_as] = None if is_feature else earlier.target[0]
        changed = change(spec, {"analysis": analysis})
        for name in values.keys() - carried_over(spec.analysis, analysis):
            with suppress(InputError):  # another goal's value may not suit this one
                changed = change(changed, {name: values[name]})
        return changed


@dataclass(frozen=True)
class SpecForm:
    """The form for one spec and table. An analysis needs a subclass only to refine it.

    The first group of the analysis's own options is always shown. Every other group of options
    folds under a heading. An option whose value is a column (`COL`) is chosen from a list.
    """

    spec: Spec
    table: Table
    problem: Any | None
    """The last problem that was built for this analysis and target, if any."""
    blamed: str | None = None
    """The option that made building the problem fail. Its field is always shown."""

    headings: ClassVar[dict[str, str]] = {
        "Preparation": "Preparation",
        "Splits": "Validation",
        "Fitting": "Search",
        "Problem": "Rows",
        "Running": "Running",
    }
    """The heading of each shared group of options. Any other group is headed by its own name."""
    usual_values: ClassVar[dict[str, str]] = {}
    """What to show for an option that is not set, where its default does not say."""

    @property
    def analysis(self) -> Analysis:
        return find_analysis(self.spec.analysis)

    def sections(self) -> dict[str, list[Field]]:
        """Return the fields that apply, by heading."""
        options, common = self.analysis.options, self.common_options()
        goal = [goal_field(self.spec)] if analysis_names()[1:] else []
        sections: dict[str, list[Field]] = {COMMON: goal, PARAMETERS: []}
        for name in common:
            if name == "params" and name in options:
                for field, is_common in self.parameter_fields():
                    sections[COMMON if is_common else PARAMETERS].append(field)
            elif name in options:
                sections[COMMON] += self.fields_of(name)
        groups = [own.group for own in self.analysis.own_options] + list(self.headings)
        for group in dict.fromkeys(groups):
            fields = sections.setdefault(self.headings.get(group, group), [])
            for name, option in options.items():
                if option.group == group and name not in (*common, "drop", "yes"):
                    fields += self.fields_of(name)
        if options.keys() >= set(COLUMN_STEPS):
            sections["Preparation"].insert(0, by_column_field(self.spec))
        return {title: fields for title, fields in sections.items() if fields}

    def common_options(self) -> tuple[str, ...]:
        """Return the options of the first section, in order."""
        own = self.analysis.own_options
        first_group = (option.name for option in own if option.group == own[0].group)
        return ("target", *first_group, "features", "model", "params")

    def fields_of(self, name: str) -> list[Field]:
        """Return an option's field, or none if the option has its default and does not apply."""
        if name == "target":
            return [target_field(self.spec)]
        if name == "features":
            return [features_field(self.spec, self.problem)]
        field = option_field(name, self.spec)
        if field.text or name == self.blamed or self.applies(name):
            return [replace(field, **self.refinements(name))]
        return []

    def parameter_fields(self) -> Iterator[tuple[Field, bool]]:
        """Yield the field of each of the model's parameters, and whether it is a common one."""
        model = self.analysis.models.get(self.spec.model or self.analysis.default_model(self.spec))
        for parameter in model.parameters if model else ():
            yield parameter_field(parameter, self.spec), parameter.common

    def applies(self, name: str) -> bool:
        return self.analysis.applies(name, self.spec, self.problem)

    def refinements(self, name: str) -> dict[str, Any]:
        """Return the attributes of an option's `Field` that its type alone does not give."""
        analysis, shape = self.analysis, self.analysis.options[name].shape
        if name == "model":
            helps = {own: (model.help,) for own, model in analysis.models.items()}
            return {"usual": analysis.default_model(self.spec), "choices": helps}
        if shape.metavar == "COL" and not shape.repeats:
            return self.column_choices(name, tuple(Kind))
        if name in _EXAMPLES:
            return {"example": _EXAMPLES[name]}
        usual = {"jobs": "all", **self.usual_values}
        return {"usual": usual[name]} if name in usual else {}

    def column_choices(self, name: str, kinds: Collection[Kind]) -> dict[str, Any]:
        """Return the refinements of an option that names one column of these kinds."""
        columns = {
            own.name: (own.kind,)
            for own in self.table.columns.values()
            if own.kind in kinds and own.name not in self.targets
        }

        def apply(spec: Spec, text: str) -> Spec:
            return change(spec, {name: text if text in columns else None})

        return {"choices": {"none": ()} | columns, "typed": False, "apply": apply}

    @property
    def targets(self) -> tuple[str, ...]:
        spec: Spec = self.problem.spec if self.problem else self.spec
        return spec.target

    def cost(self) -> str:
        """Return a line on how much work the problem is. It is called in a thread."""
        if self.problem is None:
            return ""
        rows = self.problem.rows
        left_out = f" · {count(rows.left_out, 'row')} left out" if rows.left_out else ""
        return count(rows.train, "row") + left_out
