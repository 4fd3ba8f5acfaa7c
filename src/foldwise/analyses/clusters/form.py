"""The Model form for a clustering, which shows the defaults that the features lead to."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from foldwise.analyses.clusters.methods import METHODS
from foldwise.analyses.fields import Field, parameter_field
from foldwise.analyses.form import SpecForm


@dataclass(frozen=True)
class ClustersForm(SpecForm):
    def common_options(self) -> tuple[str, ...]:
        return ("features", "label", "model", "params", "k", "distance")

    def parameter_fields(self) -> Iterator[tuple[Field, bool]]:
        for parameter in METHODS[self.spec.model or self._usual_model].parameters:
            yield parameter_field(parameter, self.spec), parameter.common

    def refinements(self, name: str) -> dict[str, Any]:
        usual = {
            "model": self._usual_model,
            "k": "2..10",
            "distance": self.problem.distance if self.problem else "euclidean",
            "scale": "minmax" if self.problem and self.problem.distance == "gower" else "standard",
            "impute": "median",
        }
        return super().refinements(name) | ({"usual": usual[name]} if name in usual else {})

    @property
    def _usual_model(self) -> str:
        if self.problem is None:
            return "k-means"
        from foldwise.analyses.clusters.problem import usual_model

        return usual_model(self.problem)
