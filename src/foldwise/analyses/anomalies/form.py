"""The Model form for anomalies, which shows the defaults."""

from dataclasses import dataclass
from typing import Any

from foldwise.analyses.form import SpecForm

_USUAL = {"positive": "the rarest", "scale": "standard", "impute": "median"}


@dataclass(frozen=True)
class AnomaliesForm(SpecForm):
    def common_options(self) -> tuple[str, ...]:
        return ("features", "label", "positive", "model", "params")

    def refinements(self, name: str) -> dict[str, Any]:
        return super().refinements(name) | ({"usual": _USUAL[name]} if name in _USUAL else {})
