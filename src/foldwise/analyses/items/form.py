"""The form of an analysis that guesses some options from the table."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from foldwise.analyses.form import SpecForm
from foldwise.engine.options import change
from foldwise.engine.spec import Spec


@dataclass(frozen=True)
class GuessingForm(SpecForm):
    """Shows each guess in its field. Choosing none in place of a guessed column drops it."""

    def refinements(self, name: str) -> dict[str, Any]:
        option, refined = self.analysis.options[name], super().refinements(name)
        is_own = self.problem is not None and option in self.analysis.own_options
        used = option.of(self.problem.spec) if self.problem and is_own else None

        def apply(spec: Spec, text: str) -> Spec:
            chosen = text if text in self.table.columns else None
            refused = (used,) if used and text and not chosen else ()
            drop = tuple(dict.fromkeys(own for own in (*spec.drop, *refused) if own != chosen))
            return replace(change(spec, {name: chosen}), drop=drop)

        if option.shape.metavar == "COL":
            refined["apply"] = apply
        if used is not None and option.of(self.spec) is None:
            refined |= {"usual": str(used).removesuffix(".0"), "remark": "chosen from the table"}
        return refined
