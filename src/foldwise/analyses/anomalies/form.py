"""The Model form for anomalies, which shows the defaults."""

from dataclasses import dataclass
from typing import ClassVar

from foldwise.analyses.form import SpecForm


@dataclass(frozen=True)
class AnomaliesForm(SpecForm):
    usual_values: ClassVar = {"positive": "the rarest", "scale": "standard", "impute": "median"}

    def common_options(self) -> tuple[str, ...]:
        return ("features", "label", "positive", "model", "params")
