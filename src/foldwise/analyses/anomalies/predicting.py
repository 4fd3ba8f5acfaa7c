"""Scoring a whole source, with the reasons that `--reasons` asks for."""

from dataclasses import replace
from functools import cached_property

import pandas as pd

from foldwise.analyses.anomalies.reasons import Reasons
from foldwise.runs.results.predicting import BatchPrediction
from foldwise.runs.results.selection import Selection


class AnomalyPrediction(BatchPrediction):
    @cached_property
    def _finder(self) -> Reasons:
        return Reasons(self._run.problem(), self._run.model())

    def _check(self, selection: Selection) -> None:
        super()._check(replace(selection, reasons=None))

    def _reasons(self, frame: pd.DataFrame, count: int, label: str | None) -> pd.DataFrame:
        features = list(self._run.problem().features)
        found = self._finder.of(frame[features], count)
        words = [[each.words for each in own] + [""] * (count - len(own)) for own in found]
        return pd.DataFrame(words, frame.index, [f"reason_{at + 1}" for at in range(count)])
