"""The Model form for components, which shows the defaults."""

from dataclasses import dataclass
from typing import Any

from foldwise.analyses.form import SpecForm

_USUAL = {"components": "all", "scale": "standard", "impute": "median"}


@dataclass(frozen=True)
class ComponentsForm(SpecForm):
    def common_options(self) -> tuple[str, ...]:
        return ("features", "label", "components")

    def refinements(self, name: str) -> dict[str, Any]:
        return super().refinements(name) | ({"usual": _USUAL[name]} if name in _USUAL else {})
