"""What sets each cluster apart, in the table's own units, and a short rule that picks it out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.predictions import Array
from foldwise.text.numbers import number

if TYPE_CHECKING:
    from foldwise.engine.problem.base import BaseProblem

MOST_CLUSTERS = 30
"""Only the largest are described."""
_MOST_FEATURES = 30
_MOST_LEVELS = 20
_MOST_CONDITIONS = 3
_LEAST_GAIN = 0.03
"""What a further condition must add to a rule's F1 score."""
_SEARCHED_ROWS = 2000
_MISSING = "(missing)"


@dataclass(frozen=True)
class Trait:
    """A numeric feature's mean in a cluster, or the share of a category's level."""

    feature: str
    level: str | None
    value: float | None
    overall: float
    effect: float
    """The difference from all rows, in standard deviations."""


@dataclass(frozen=True)
class Profile:
    traits: tuple[Trait, ...]
    """In the same order of features for every cluster."""
    rule: str
    coverage: float | None
    """The share of the cluster's rows that pass the rule."""
    precision: float | None
    """The share of the rows that pass it which are in the cluster."""


@dataclass(frozen=True)
class Profiles:
    clusters: tuple[Profile, ...]
    side_by_side: tuple[tuple[Trait, ...], ...]
    """For each number and each telling level, its trait in every cluster."""


@dataclass(frozen=True, eq=False)
class _Feature:
    name: str
    values: Array
    """Numbers, or the codes of `levels`."""
    levels: Sequence[str] | None


@dataclass(frozen=True, eq=False)
class _Condition:
    feature: _Feature
    sign: str
    value: float

    def passes(self, rows: Array | slice) -> Array:
        test = {"≤": np.less_equal, ">": np.greater, "=": np.equal, "≠": np.not_equal}[self.sign]
        passed: Array = test(self.feature.values[rows], self.value)
        return passed

    def __str__(self) -> str:
        levels = self.feature.levels
        value = levels[int(self.value)] if levels else number(self.value, 12)
        return f"{self.feature.name} {self.sign} {value}"


def describe(problem: BaseProblem, labels: Mapping[int, Array]) -> dict[int, Profiles]:
    """Return the profiles for each k, given labels that count from 0."""
    traits: dict[int, dict[_Feature, list[list[Trait]]]] = {k: {} for k in labels}
    for name in problem.features:
        if feature := _feature(problem, name):
            for k, own in _traits(feature, labels).items():
                traits[k][feature] = own
    rows = np.arange(len(problem.train))
    if len(rows) > _SEARCHED_ROWS:
        rows = np.random.RandomState(0).choice(len(rows), _SEARCHED_ROWS, replace=False)
    found = {}
    known: dict[_Feature, list[_Condition]] = {}
    for k, own_labels in labels.items():
        telling = {feature: _most_telling(own) for feature, own in traits[k].items()}
        strength = {f: max((abs(t.effect) for t in own), default=0) for f, own in telling.items()}
        features = sorted(strength, key=lambda own: -strength[own])[:_MOST_FEATURES]
        known |= {own: _conditions(own, rows) for own in features if own not in known}
        conditions = [condition for own in features for condition in known[own]]
        passed = np.array([each.passes(rows) for each in conditions], dtype=np.float32)
        clusters = []
        for label in range(min(k, MOST_CLUSTERS)):
            members = own_labels == label
            rule = (
                [conditions[at] for at in _best_rule(passed, members[rows])] if conditions else []
            )
            own_traits = tuple(telling[feature][label] for feature in features)
            clusters.append(_profile(own_traits, rule, members))
        found[k] = Profiles(
            tuple(clusters), tuple(tuple(r) for f in features for r in traits[k][f])
        )
    return found


def _feature(problem: BaseProblem, name: str) -> _Feature | None:
    kind, values = problem.table.columns[name].kind, problem.X[name].iloc[problem.train]
    if kind is Kind.NUMERIC and values.count():
        return _Feature(name, values.to_numpy(dtype=float, na_value=np.nan), None)
    if kind not in (Kind.CATEGORY, Kind.BOOLEAN):
        return None
    codes, levels = values.factorize()
    codes[codes < 0] = len(levels)
    return _Feature(name, codes, [*map(str, levels), _MISSING])


def _traits(feature: _Feature, labels: Mapping[int, Array]) -> dict[int, list[list[Trait]]]:
    """Return for each k a number's trait in every cluster, or those of a category's levels."""
    if feature.levels is not None:
        return {k: _shares(feature, feature.levels, own, k) for k, own in labels.items()}
    known = ~np.isnan(feature.values)
    rows = slice(None) if known.all() else known
    values, found = feature.values[rows], {}
    overall, spread = float(values.mean()), float(values.std()) or 1.0
    for k, own in labels.items():
        places = own[rows].astype(np.intp) + 1  # noise comes first
        sizes, sums = (np.bincount(places, w, minlength=k + 1)[1:] for w in (None, values))
        means = [
            Trait(feature.name, None, total / size, overall, (total / size - overall) / spread)
            if size
            else Trait(feature.name, None, None, overall, 0.0)
            for size, total in zip(sizes.tolist(), sums[:MOST_CLUSTERS].tolist(), strict=False)
        ]
        found[k] = [means]
    return found


def _shares(feature: _Feature, levels: Sequence[str], labels: Array, k: int) -> list[list[Trait]]:
    """Return the traits of each level that is the most over-represented in some cluster."""
    cells = (labels.astype(np.intp) + 1) * len(levels) + feature.values
    counts = np.bincount(cells, minlength=(k + 1) * len(levels)).reshape(k + 1, -1)
    overall, counts = counts.sum(axis=0) / len(labels), counts[1 : MOST_CLUSTERS + 1]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    def trait(cluster: int, at: int) -> Trait:
        share, usual = float(shares[cluster, at]), float(overall[at])
        if not counts[cluster].any():
            return Trait(feature.name, levels[at], None, usual, 0.0)
        effect = (share - usual) / ((usual * (1 - usual)) ** 0.5 or 1)
        return Trait(feature.name, levels[at], share, usual, effect)

    telling = np.unique((shares - overall).argmax(axis=1)).tolist()
    return [[trait(cluster, at) for cluster in range(len(counts))] for at in telling]


def _most_telling(rows: Sequence[Sequence[Trait]]) -> list[Trait]:
    """Return for each cluster the one of a feature's traits that most exceeds its overall value."""
    columns = zip(*rows, strict=True)
    return [max(own, key=lambda trait: (trait.value or 0) - trait.overall) for own in columns]


def _conditions(feature: _Feature, rows: Array) -> list[_Condition]:
    values = feature.values[rows]
    if feature.levels is not None:
        counts = np.bincount(values)
        codes = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_LEVELS)]
        signs = "=≠" if len(codes) > 2 else "="
        return [_Condition(feature, sign, code) for sign in signs for code in codes.tolist()]
    if not len(values := values[~np.isnan(values)]):
        return []
    # Rounded to about a hundredth of the spread, so that the rule is exactly as it reads.
    decimals = 1 - int(np.floor(np.log10(values.std() or 1)))
    cuts = np.quantile(values, np.linspace(0, 1, 41), method="lower").tolist()
    rounded = sorted({round(cut, decimals) for cut in cuts})
    return [_Condition(feature, sign, cut) for sign in "≤>" for cut in rounded]


def _best_rule(passed: Array, members: Array) -> list[int]:
    """Return the conditions that together pick out the members best, by F1, chosen greedily."""
    chosen: list[int] = []
    kept, best = np.ones(len(members), dtype=np.float32), 0.0
    while members.any() and len(chosen) < _MOST_CONDITIONS:
        scores = 2 * (passed @ (kept * members)) / (passed @ kept + members.sum())
        if scores[at := int(scores.argmax())] < best + _LEAST_GAIN:
            break
        chosen.append(at)
        kept, best = kept * passed[at], scores[at]
    return chosen


def _profile(traits: tuple[Trait, ...], rule: Sequence[_Condition], members: Array) -> Profile:
    if not rule:
        return Profile(traits, "", None, None)
    passed = np.logical_and.reduce([each.passes(slice(None)) for each in rule])
    both = np.count_nonzero(passed & members)
    coverage, precision = (float(both / np.count_nonzero(own)) for own in (members, passed))
    return Profile(traits, " and ".join(map(str, rule)), coverage, precision)
