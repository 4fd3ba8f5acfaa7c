"""Confusion counts by class, and at every threshold."""

from dataclasses import dataclass

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.curves import is_classification
from foldwise.engine.predictions import Predictions
from foldwise.engine.result import Result
from foldwise.engine.scoring.threshold import DEFAULT_THRESHOLD, top_threshold
from foldwise.engine.spec import Task
from foldwise.engine.stats.scored_rows import Sweep
from foldwise.engine.threshold_rule import NAMED_RULES, Costs, Top, parse_rule
from foldwise.errors import InputError

THRESHOLD_STOPS = 100


@dataclass(frozen=True)
class ClassCounts:
    """Weighted true and false positives and negatives. An undefined rate is None."""

    tp: float
    fp: float
    fn: float
    tn: float

    @property
    def support(self) -> float:
        return self.tp + self.fn

    @property
    def accuracy(self) -> float | None:
        return _ratio(self.tp + self.tn, self.fp + self.fn)

    @property
    def precision(self) -> float | None:
        return _ratio(self.tp, self.fp)

    @property
    def recall(self) -> float | None:
        return _ratio(self.tp, self.fn)

    @property
    def specificity(self) -> float | None:
        return _ratio(self.tn, self.fp)

    @property
    def f1(self) -> float | None:
        return _ratio(2 * self.tp, self.fp + self.fn)

    @property
    def fpr(self) -> float | None:
        return _ratio(self.fp, self.tn)

    @property
    def fnr(self) -> float | None:
        return _ratio(self.fn, self.tp)

    def cost(self, costs: Costs) -> float:
        return costs.false_positive * self.fp + costs.false_negative * self.fn


def _ratio(part: float, rest: float) -> float | None:
    return part / (part + rest) if part + rest else None


@dataclass(frozen=True)
class ByClass:
    tallies: dict[str, ClassCounts]
    """Each class or label against the rest, with all folds' rows pooled."""


@explanation("by-class", eager=is_classification)
def by_class(context: Context) -> ByClass:
    rows = context.held_out
    tallies = {}
    for position, label in enumerate(context.result.classes or ()):
        actual, predicted = rows.one_against_rest(position)
        tn, fp, fn, tp = np.bincount(2 * actual + predicted, rows.weight, 4).astype(float).tolist()
        tallies[label] = ClassCounts(tp, fp, fn, tn)
    return ByClass(tallies)


@dataclass(frozen=True)
class ThresholdStep:
    """The confusion counts when rows at or above a threshold are predicted positive."""

    threshold: float
    tally: ClassCounts


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    stops: tuple[ThresholdStep, ...]
    """From the highest threshold down, evenly along the ROC curve."""
    saved: ThresholdStep
    """At the run's own threshold."""
    picks: dict[str, ThresholdStep]
    """The threshold that each rule chooses."""


def is_binary(result: Result) -> bool:
    return result.task is Task.BINARY


def least_positive(rows: Predictions, positive: int, saved: float) -> float:
    """Return the lowest probability that a run's saved threshold calls positive."""
    assert rows.probability is not None
    # A model without a threshold of its own gives an exact tie to the first class.
    tied = rows.predicted[rows.probability[:, positive] == saved]
    tie_is_negative = saved == DEFAULT_THRESHOLD and positive not in tied
    return float(np.nextafter(saved, 1)) if tie_is_negative else saved


@explanation("thresholds", eager=is_binary, follows_test=False)
def thresholds(context: Context, rule: str | None = None) -> Thresholds:
    """Return the counts at each threshold, from out-of-fold rows and never the test set."""
    result, rows = context.result, context.out_of_fold
    if rows.probability is None or result.classes is None or result.positive is None:
        raise InputError("A threshold needs a target with two classes.")
    positive = result.classes.index(result.positive)
    sweep = Sweep.of(rows.actual == positive, rows.probability[:, positive], rows.weight)
    if not sweep.has_both_classes:
        raise InputError("The validation rows are all of one class, so no threshold can be judged.")

    def stop(position: int) -> ThresholdStep:
        tp, fp = float(sweep.tp[position]), float(sweep.fp[position])
        tally = ClassCounts(tp, fp, float(sweep.tp[-1]) - tp, float(sweep.fp[-1]) - fp)
        return ThresholdStep(float(sweep.threshold[position]), tally)

    def pick(text: str) -> ThresholdStep:
        parsed = parse_rule(text)
        if isinstance(parsed, Top):
            parsed = top_threshold(rows, positive, parsed)
        found = stop(sweep.position(parsed))
        return ThresholdStep(parsed, found.tally) if isinstance(parsed, float) else found

    saved = DEFAULT_THRESHOLD if result.threshold is None else result.threshold
    position = sweep.position(least_positive(rows, positive, saved))
    return Thresholds(
        stops=tuple(stop(place) for place in sweep.places(THRESHOLD_STOPS)[1:]),
        saved=ThresholdStep(saved, stop(position).tally),
        picks={text: pick(text) for text in (*NAMED_RULES, *([rule] if rule else []))},
    )
