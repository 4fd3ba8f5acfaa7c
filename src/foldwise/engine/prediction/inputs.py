"""Summarises each feature's training values, and counts new values outside them."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from foldwise.datasets.reading import Kind

if TYPE_CHECKING:
    import pandas as pd

    from foldwise.datasets.table import Table
    from foldwise.engine.predictions import Array

_EXAMPLES = 3


@dataclass(frozen=True, kw_only=True)
class Input:
    """A summary of one feature over the training rows."""

    name: str
    kind: Kind
    typical: str = ""
    """The median or most common level as text, or blank if most values are missing."""
    levels: tuple[str, ...] | None = None
    """For a category or a boolean, its levels with the most common first."""
    span: tuple[float, float] | tuple[str, str] | None = None
    """The least and the greatest number, or date in ISO form."""
    has_gaps: bool = False

    @property
    def range(self) -> str:
        """The span in words."""
        ends = (_shortened(end) if isinstance(end, float) else end for end in self.span or ())
        return " to ".join(map(spelled, ends))

    def stepped(self, text: str, by: int) -> str:
        """Return the next or previous level, or the number moved by a round step.

        >>> Input(name="age", kind=Kind.NUMERIC, span=(18.0, 80.0)).stepped("30", -1)
        '29'
        """
        if self.levels:
            at = self.levels.index(text) + by if text in self.levels else 0
            return self.levels[at % len(self.levels)]
        if self.kind is not Kind.NUMERIC or not self.span:
            return text
        low, high = map(float, self.span)
        step = 10.0 ** math.floor(math.log10((high - low) / 5 or 1) - 0.5)
        if low.is_integer() and high.is_integer():
            step = max(step, 1)
        try:
            return spelled(round(float(text) + by * step, 12))
        except ValueError:
            return self.typical


def input_of(table: Table, name: str, rows: Array) -> Input:
    """Return the summary of a feature over `rows`."""
    kind, values = table.columns[name].kind, table.frame[name].iloc[rows].dropna()
    missing = len(rows) - len(values)
    known: dict[str, Any] = {}
    if kind in (Kind.CATEGORY, Kind.BOOLEAN):
        counts = values.value_counts()
        levels = tuple(counts.index[counts > 0])
        known = {"levels": levels, "typical": levels[0] if levels else ""}
    elif kind in (Kind.NUMERIC, Kind.DATE) and len(values):
        plain = float if kind is Kind.NUMERIC else str
        middle = plain(values.quantile(0.5, interpolation="lower"))
        known = {"span": (plain(values.min()), plain(values.max())), "typical": spelled(middle)}
    if missing > len(values):
        known["typical"] = ""
    return Input(name=name, kind=kind, has_gaps=missing > 0, **known)


def _shortened(value: float) -> float:
    """A derived column's values have many more digits than are worth reading."""
    return float(f"{value:.7g}") if abs(value) < 1e6 else round(value, 2)


def spelled(value: object) -> str:
    """Return a value as it would be typed."""
    return f"{value:.12g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


class Novelty:
    """Counts unseen levels, out-of-range values and new missing values, by feature."""

    def __init__(self, inputs: Mapping[str, Input]) -> None:
        self._inputs = inputs
        self._examples: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self.unseen: Counter[str] = Counter()
        self.out_of_range: Counter[str] = Counter()
        self.new_gaps: Counter[str] = Counter()
        """Missing cells, in features that had none."""

    def add(self, frame: pd.DataFrame) -> None:
        """Add a batch of rows to the counts."""
        for name, known in self._inputs.items():
            values = frame[name].dropna()
            if not known.has_gaps:
                self.new_gaps += Counter({name: len(frame) - len(values)})
            if known.span:
                self.out_of_range += Counter({name: int((~values.between(*known.span)).sum())})
            if known.levels is not None:
                new = values[~values.isin(known.levels)]
                self.unseen += Counter({name: len(new)})
                if len(self._examples[name]) < _EXAMPLES:
                    self._examples[name] |= dict.fromkeys(new.unique()[:_EXAMPLES])

    def notes(self) -> list[str]:
        """Return one sentence for each kind of count that is above zero."""
        examples = {
            name: ", ".join(f'"{level}"' for level in list(levels)[:_EXAMPLES])
            for name, levels in self._examples.items()
        }
        ranges = {name: known.range for name, known in self._inputs.items()}
        kinds: tuple[tuple[str, Counter[str], Mapping[str, str]], ...] = (
            ("Levels unseen in training", self.unseen, examples),
            ("Values outside the training range", self.out_of_range, ranges),
            ("Missing values, where training had none", self.new_gaps, {}),
        )
        return [f"{what}: {_listed(counts, more)}." for what, counts, more in kinds if counts]


class OutOfRange:
    """Counts the predictions that lie far outside the target's training range."""

    def __init__(self, target: Input | None) -> None:
        """`target` is None for classification, where nothing is counted."""
        self._target = target
        self.count = 0

    def add(self, predicted: pd.Series[Any]) -> None:
        """Count the predictions that are outside the range by more than half its width."""
        if self._target and self._target.span:
            low, high = map(float, self._target.span)
            margin = (high - low) / 2
            self.count += int(((predicted < low - margin) | (predicted > high + margin)).sum())

    def notes(self) -> list[str]:
        """Return a warning sentence if the count is above zero."""
        if not (self._target and self.count):
            return []
        some = "1 prediction lies" if self.count == 1 else f"{self.count:,} predictions lie"
        seen = f"{self._target.name} in training ({self._target.range})"
        return [f"{some} far outside the range of {seen}, where the model is not to be trusted."]


def _listed(counts: Counter[str], details: Mapping[str, str], most: int = 6) -> str:
    parts = [
        f"{count:,} in {name}" + (f" ({details[name]})" if name in details else "")
        for name, count in counts.most_common(most)
    ]
    if rest := [count for _, count in counts.most_common()[most:]]:
        parts.append(f"{sum(rest):,} elsewhere")
    return ", ".join(parts)
