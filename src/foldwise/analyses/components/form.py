"""The Model form for components, which shows the defaults."""

from dataclasses import dataclass
from typing import ClassVar

from foldwise.analyses.form import SpecForm


@dataclass(frozen=True)
class ComponentsForm(SpecForm):
    usual_values: ClassVar = {"components": "all", "scale": "standard", "impute": "median"}

    def common_options(self) -> tuple[str, ...]:
        return ("features", "label", "components")
