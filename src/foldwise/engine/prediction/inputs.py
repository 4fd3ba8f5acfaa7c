"""What a model saw of each feature, and how far new rows stray from that."""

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
    """A feature, over the rows that the model was fitted on."""

    name: str
    kind: Kind
    typical: str = ""
    """The middle value or the commonest level, as one would type it; blank if most are."""
    levels: tuple[str, ...] | None = None
    """Of a category or a boolean, the commonest first."""
    span: tuple[float, float] | tuple[str, str] | None = None
    """The least and the greatest number, or date in ISO form."""
    has_gaps: bool = False

    @property
    def range(self) -> str:
        """The span in words."""
        return " to ".join(map(_spelled, self.span or ()))

    def stepped(self, text: str, by: int) -> str:
        """Return the next or last level, or a number moved by a round share of the span.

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
            return _spelled(round(float(text) + by * step, 12))
        except ValueError:
            return self.typical


def input_of(table: Table, name: str, rows: Array) -> Input:
    """Return what the rows hold of a feature."""
    kind, values = table.columns[name].kind, table.frame[name].iloc[rows].dropna()
    gaps = len(rows) - len(values)
    known: dict[str, Any] = {}
    if kind in (Kind.CATEGORY, Kind.BOOLEAN):
        counts = values.value_counts()
        levels = tuple(counts.index[counts > 0])
        known = {"levels": levels, "typical": levels[0] if levels else ""}
    elif kind in (Kind.NUMERIC, Kind.DATE) and len(values):
        plain = float if kind is Kind.NUMERIC else str
        middle = plain(values.quantile(0.5, interpolation="lower"))
        known = {"span": (plain(values.min()), plain(values.max())), "typical": _spelled(middle)}
    if gaps > len(values):
        known["typical"] = ""
    return Input(name=name, kind=kind, has_gaps=gaps > 0, **known)


def _spelled(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


class Novelty:
    """Counts, by feature, the cells of new rows that are unlike any that the model saw."""

    def __init__(self, inputs: Mapping[str, Input]) -> None:
        self._inputs = inputs
        self._examples: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self.unseen: Counter[str] = Counter()
        self.out_of_range: Counter[str] = Counter()
        self.new_gaps: Counter[str] = Counter()
        """Missing cells, in features that had none."""

    def add(self, frame: pd.DataFrame) -> None:
        """Count some more rows of typed features."""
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
        """Return a sentence for each kind of novelty that was met."""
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
    """Counts the predicted amounts that lie far outside what the target held in training."""

    def __init__(self, target: Input | None) -> None:
        """A target of classes is None, and has no strays."""
        self._target = target
        self.count = 0

    def add(self, amounts: pd.Series[Any]) -> None:
        """Count some more. Far is over half the range's width, since a line may well overshoot."""
        if self._target and self._target.span:
            low, high = map(float, self._target.span)
            margin = (high - low) / 2
            self.count += int(((amounts < low - margin) | (amounts > high + margin)).sum())

    def notes(self) -> list[str]:
        """Return a sentence if there were any."""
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
