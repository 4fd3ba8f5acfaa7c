"""A spec's shaping steps as a list that can be edited, switched off and undone."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from foldwise.engine.options import OPTIONS, change, options_for
from foldwise.engine.spec import ByColumn, Spec
from foldwise.recipe.expression import QUOTED, spelled
from foldwise.recipe.spec import Derive, Join

STEP_OPTIONS = ("names", "rename", "append", "join", "derive", "where", "fit_where")
"""In the order that they run."""


@dataclass(frozen=True)
class Step:
    """One value of an option, as the command line takes it."""

    option: str
    text: str


def steps_in(spec: Spec) -> list[Step]:
    return [
        Step(name, text)
        for name in STEP_OPTIONS
        if (value := OPTIONS[name].of(spec))
        for text in OPTIONS[name].shape.words(value)
    ]


class StepList:
    """Each method returns the spec to put in the form. A step that is off is not in the spec."""

    def __init__(self) -> None:
        self._file: str | None = None
        self._order: list[Step] = []
        self._off: set[Step] = set()
        self._history: list[tuple[dict[Step, bool], Mapping[str, str]]] = []
        """The steps before each change, and the names that it takes to go back."""

    def listed(self, spec: Spec) -> dict[Step, bool]:
        """Return the steps in order, each with whether it is on."""
        if spec.file != self._file:
            self._file, self._order, self._off, self._history = spec.file, [], set(), []
        steps = on = steps_in(spec)
        for at, step in enumerate(self._order):
            if step in self._off and step not in on:
                steps = [*steps[:at], step, *steps[at:]]
        return {step: step in on for step in sorted(steps, key=_stage)}

    def can_undo(self, spec: Spec) -> bool:
        now = self.listed(spec)
        return any(before != now for before, _ in self._history)

    def put(self, spec: Spec, new: Step | None, old: Step | None = None) -> Spec:
        """Add a step, put it in the place of `old`, or with None remove `old`."""
        before = self.listed(spec)
        steps = [new if step == old else step for step in before] + [new]
        after = {step: step == new or before[step] for step in steps if step}
        renames = {}
        if old and new and old.option == "derive":
            was, now = (Derive.parse(step.text).name for step in (old, new))
            renames = {} if _mentions(Derive.parse(old.text).expression, was) else {was: now}
        return self._change(spec, after, renames, keep=new)

    def switch(self, spec: Spec, step: Step) -> Spec:
        before = self.listed(spec)
        return self._change(spec, before | {step: not before[step]}, {})

    def rename(self, spec: Spec, name: str, new: str, *, derived: bool) -> Spec:
        """Rename a column. A `derived` one has its name from its step, and needs no other."""
        if derived:
            return self._change(spec, self.listed(spec), {name: new})
        first = next((old for old, now in spec.recipe.rename.items() if now == name), None)
        earlier = Step("rename", f"{first}={name}") if first else None
        return self.put(
            spec, None if new == first else Step("rename", f"{first or name}={new}"), earlier
        )

    def undo(self, spec: Spec) -> Spec:
        now, (before, renames) = self.listed(spec), self._history.pop()
        while before == now:  # That change failed, and so never took effect.
            before, renames = self._history.pop()
        return self._apply(spec, before, renames)

    def _change(
        self,
        spec: Spec,
        steps: dict[Step, bool],
        renames: Mapping[str, str],
        keep: Step | None = None,
    ) -> Spec:
        before = self.listed(spec)
        changed = self._apply(spec, steps, renames, keep)
        self._history.append((before, {new: old for old, new in renames.items()}))
        return changed

    def _apply(
        self,
        spec: Spec,
        steps: dict[Step, bool],
        renames: Mapping[str, str],
        keep: Step | None = None,
    ) -> Spec:
        """Return the spec with these steps, and with every option following a change of name."""
        was, now = spec.recipe.rename, _with_steps(spec, steps).recipe.rename
        moved = {was.get(first, first): now.get(first, first) for first in was.keys() | now.keys()}
        names = {old: new for old, new in {**moved, **renames}.items() if old != new}
        steps = {
            step if step == keep else _renamed_step(step, names): on for step, on in steps.items()
        }
        changed = _with_steps(_renamed_options(spec, names), steps)
        self._order = sorted(steps, key=_stage)
        # A step stays known while it is switched on, in case that fails and the spec goes back.
        self._off = {step for step, on in steps.items() if not on or step in self._off}
        return changed


def _stage(step: Step) -> int:
    return STEP_OPTIONS.index(step.option)


def _with_steps(spec: Spec, steps: Mapping[Step, bool]) -> Spec:
    on = [step for step in steps if steps[step]]
    return change(spec, {n: [s.text for s in on if s.option == n] or None for n in STEP_OPTIONS})


def _mentions(text: str, name: str) -> bool:
    return _renamed_text(text, {name: name + "_"}) != text


def _renamed_text(text: str, names: Mapping[str, str]) -> str:
    """Return an expression with other names for columns. Text in single quotes stays as it is."""
    if not names:
        return text
    folded = {old.casefold(): new for old, new in names.items()}
    bare = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))

    def swap(found: re.Match[str]) -> str:
        word = found[0]
        new = folded.get((word[1:-1].replace('""', '"') if word[0] in '"`' else word).casefold())
        return word if new is None else spelled(new)

    return re.sub(rf"(?i){QUOTED}|(?<![\w.])(?:{bare})(?![\w(])", swap, text)


def _renamed_step(step: Step, names: Mapping[str, str]) -> Step:
    if step.option == "derive":
        own = Derive.parse(step.text)
        text = str(Derive(names.get(own.name, own.name), _renamed_text(own.expression, names)))
    elif step.option == "join":
        join = Join.parse(step.text)
        text = str(replace(join, keys=tuple((names.get(our, our), its) for our, its in join.keys)))
    else:
        text = _renamed_text(step.text, names) if "where" in step.option else step.text
    return Step(step.option, text)


def _renamed_options(spec: Spec, names: Mapping[str, str]) -> Spec:
    """Return the spec with other names in each option that names columns."""
    folded = {old.casefold(): new for old, new in names.items()}

    def one(name: str) -> str:
        return folded.get(name.casefold(), name)

    def of_column(token: str) -> str:
        column, sign, value = token.partition("=")
        return one(column) + sign + value if sign else token

    changes: dict[str, object] = {}
    for option in options_for(spec.analysis).values() if names else ():
        value, metavar = option.of(spec), option.shape.metavar
        if not value or option.name in (*STEP_OPTIONS, "order"):
            continue
        if isinstance(value, ByColumn):
            value = replace(value, columns={one(n): how for n, how in value.columns.items()})
        elif option.name in ("na", "not_na"):
            value = tuple(map(of_column, value))
        elif option.name == "kind":
            value = {one(name): kind for name, kind in value.items()}
        elif metavar in ("COL", "A,B"):
            value = one(value) if isinstance(value, str) else tuple(map(one, value))
        if value != option.of(spec):
            changes[option.name] = option.shape.plain(value)
    return change(spec, changes)
