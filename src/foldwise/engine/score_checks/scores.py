"""Checks that compare a run's scores with the baseline's and with each other."""

import math
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np

from foldwise.engine.alert import Finding, Fix, Severity
from foldwise.engine.metrics import METRICS
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.result import Result, Scores
from foldwise.engine.score_checks.check import ScoredRun, check
from foldwise.engine.spec import Task
from foldwise.text import numbers

SIGNIFICANCE = 0.03
"""The p-value is approximate, and this keeps noise from passing in more than 5% of runs."""
_FIRST_SAMPLE = 10_000
"""Skill that is beyond doubt in a sample of this size is not tested on all the rows."""
SEPARATE_CHANCES = 0.75
"""Candidates on the same rows are correlated, so n of them count as n ** this many tests."""
# These four are shares of the way from the baseline's score to a perfect one.
OVERFIT_GAP = 0.15
UNDERFIT_SKILL = 0.25
UNSTABLE_SPREAD = 0.15
TEST_DROP = 0.1
DROP_LEVEL, HALVED_LEVEL = 0.005, 0.025
"""The significance levels for a drop on the test set, and for one that halves the gain."""
NEAR_PERFECT = {"r2": 0.999, "d2_pinball": 0.98, "roc_auc": 0.9995, "accuracy": 0.998, "f1": 0.998}


def fold_gains(result: Result, metric: str) -> list[float]:
    """Return by how much the model beats the baseline in each fold that scores both."""
    pairs = zip(result.cv.folds, result.baseline.folds, strict=False)
    scores = [(own.get(metric), base.get(metric)) for own, base in pairs]
    loss = METRICS[metric].loss
    return [loss(base) - loss(own) for own, base in scores if own is not None and base is not None]


@dataclass(frozen=True)
class BaselineMargin:
    """The model's and the baseline's score on a metric where 1 is perfect, such as ROC AUC."""

    name: str
    score: float
    baseline: float

    @staticmethod
    def of(result: Result) -> "BaselineMargin | None":
        names = {
            Task.BINARY: ("roc_auc", "accuracy"),
            Task.MULTICLASS: ("accuracy",),
            Task.MULTILABEL: ("f1",),
            Task.REGRESSION: ("d2_pinball" if result.quantile else "r2",),
        }
        for name in names[result.task] if result.model != "baseline" else ():
            score, baseline = result.cv.metrics.get(name), result.baseline.metrics.get(name)
            if score is not None and baseline is not None and baseline < 1:
                return BaselineMargin(name, score, max(baseline, 0.0))
        return None

    @property
    def label(self) -> str:
        return METRICS[self.name].label

    def share(self, difference: float) -> float:
        """Return a difference in score as a share of the way from the baseline to perfect."""
        return difference / (1 - self.baseline)


@check(
    "no-better-than-baseline",
    Severity.DANGER,
    help="The model does not clearly beat the baseline: its mean score is no better, it wins on "
    "half the folds or fewer, its predictions follow the target no more than noise would in one "
    "run of twenty, or it loses on the test set. The more candidates were tried, the more is "
    "asked of the best. Classifiers must also win on ROC AUC, because guessing beats the "
    "baseline's F1 and recall.",
)
def no_better_than_baseline(run: ScoredRun) -> Finding | None:
    result = run.result
    if result.model == "baseline":
        return None
    chance_proof = "roc_auc" if result.cv.metrics.get("roc_auc") is not None else "mcc"
    names = (result.metric, chance_proof)
    for name in names:
        if loses(name, result.cv, result.baseline):
            return Finding(
                f"No better than the baseline: {against(name, result.cv, result.baseline)}."
            )
    for name in names:
        if (test := result.test) and loses(name, test.scores, test.baseline):
            scores = against(name, test.scores, test.baseline)
            return Finding(f"No better than the baseline on the test set: {scores}.")
    if result.cv.metrics.get(result.metric) is None or not _could_be_chance(run):
        return None
    scores, tried = against(result.metric, result.cv, result.baseline), _tried(run)
    among = f", with {tried:,} candidates tried" if tried > 1 else ""
    message = f"Not clearly better than the baseline: {scores} could be chance{among}."
    return Finding(message, severity=Severity.WARNING)


def loses(name: str, own: Scores, baseline: Scores) -> bool:
    """Return whether both have the metric, and the model's is no better than the baseline's."""
    first, second = own.metrics.get(name), baseline.metrics.get(name)
    loss = METRICS[name].loss
    return first is not None and second is not None and loss(first) >= loss(second)


def against(name: str, own: Scores, baseline: Scores) -> str:
    """Return two scores for a sentence, such as `accuracy 0.810 against 0.616`."""
    first, second = own.metrics.get(name), baseline.metrics.get(name)
    beside = "" if second is None else f" against {numbers.score(second)}"
    return f"{METRICS[name].label} {numbers.score(first or 0.0)}{beside}"


def _tried(run: ScoredRun) -> int:
    """Return how many candidates were scored on the folds that gave the run's score."""
    result = run.result
    scored = (trial.mean is not None or trial.eliminated for trial in result.search)
    searched = 1 if result.nested else sum(scored)
    return max(searched, 1) * run.problem.rivals


def _could_be_chance(run: ScoredRun) -> bool:
    from foldwise.engine.score_checks.association import skill_p_value

    gains = fold_gains(run.result, run.result.metric)
    if gains and 2 * sum(gain > 0 for gain in gains) <= len(gains):
        return True
    chances: float = _tried(run) ** SEPARATE_CHANCES
    rows, rule = run.out_of_fold, run.result.baseline_rule
    if len(rows) > 5 * _FIRST_SAMPLE:
        some = rows.take(np.arange(0, len(rows), len(rows) // _FIRST_SAMPLE))
        if skill_p_value(run.problem, rule, some) * chances < SIGNIFICANCE / 10_000:
            return False
    return skill_p_value(run.problem, rule, rows) * chances > SIGNIFICANCE


@check(
    "too-good",
    Severity.WARNING,
    help="The held-out score is perfect or nearly so. Real problems seldom allow that: more often "
    "a feature is known only after the target is, or restates it. Look at which features matter.",
)
def too_good(run: ScoredRun) -> Finding | None:
    margin = BaselineMargin.of(run.result)
    if (
        margin is None
        or margin.score < NEAR_PERFECT[margin.name]
        or margin.share(1 - margin.score) > 0.02
    ):
        return None
    return Finding(
        f"Suspiciously good: {margin.label} is {numbers.score(margin.score)}. Check that no "
        "feature gives "
        "the target away."
    )


@check(
    "overfit",
    Severity.WARNING,
    help="The model scores far better on the rows that it was fitted to than on held-out rows, so "
    "much of what it learned is noise. The held-out score still stands, but a simpler model, a "
    "stronger penalty or more rows may raise it. Forests fit their rows closely by design, so for "
    "one that scores well held out this is only a note.",
)
def overfit(run: ScoredRun) -> Finding | None:
    result, margin = run.result, BaselineMargin.of(run.result)
    if margin is None or (fitted := result.fitted.get(margin.name)) is None:
        return None
    if margin.share(fitted - margin.score) < OVERFIT_GAP:
        return None
    own, held_out = numbers.score(fitted), numbers.score(margin.score)
    scores = f"{margin.label} is {own} on fitted rows and {held_out} held out"
    memorises = result.model in MODELS and MODELS[result.model].memorises
    if memorises and margin.share(margin.score - margin.baseline) > UNDERFIT_SKILL:
        return Finding(f"As is usual for a forest, {scores}.", severity=Severity.INFO)
    if run.problem.split.time:
        return Finding(f"Overfits, or things change over time: {scores}.")
    return Finding(f"Overfits: {scores}. Try a simpler model.", fix=_tuning(run))


@check(
    "underfit",
    Severity.WARNING,
    help="The model does little better than the baseline even on the rows that it was fitted to. "
    "Either it is too simple or too strongly penalised, or the features say little of the target.",
)
def underfit(run: ScoredRun) -> Finding | None:
    margin = BaselineMargin.of(run.result)
    if margin is None or (fitted := run.result.fitted.get(margin.name)) is None:
        return None
    if margin.share(fitted - margin.baseline) >= UNDERFIT_SKILL or overfit.find(run):
        return None
    return Finding(
        f"Underfits: {margin.label} is only {numbers.score(fitted)} even on fitted rows. Try a "
        "more "
        "flexible model, or better features."
    )


def _tuning(run: ScoredRun) -> Fix | None:
    result = run.result
    if result.search or result.model not in MODELS or run.problem.spec.params:
        return None
    if not MODELS[result.model].space(result.task, 1.0):
        return None
    return Fix("Search the default grid", {"search": "grid"})


@check(
    "unstable-folds",
    Severity.WARNING,
    help="The score depends much on which rows are held out, so its mean is a rough guide, and "
    "small differences between runs mean nothing. Few rows, rare classes and outliers cause this.",
)
def unstable_folds(run: ScoredRun) -> Finding | None:
    margin = BaselineMargin.of(run.result)
    if margin is None:
        return None
    scores = [score for fold in run.result.cv.folds if (score := fold.get(margin.name)) is not None]
    if len(scores) < 2 or margin.share(stdev(scores)) < UNSTABLE_SPREAD:
        return None
    repeat = Fix("Repeat the folds", {"cv": "repeated"})
    spec, split = run.problem.spec, run.problem.split
    return Finding(
        f"The folds disagree: {margin.label} runs from {numbers.score(min(scores))} to "
        f"{numbers.score(max(scores))}, so {numbers.score(fmean(scores))} is only a rough guide.",
        fix=repeat if spec.cv == "kfold" and not (split.group or split.time) else None,
    )


@check(
    "misleading-accuracy",
    Severity.WARNING,
    help="Accuracy is high only because one class is common: always predicting that class scores "
    "nearly as much, and the rare classes are mostly missed. Read recall and balanced accuracy "
    "instead, and consider class weights or a lower threshold.",
)
def misleading_accuracy(run: ScoredRun) -> Finding | None:
    result = run.result
    accuracy, balanced = (result.cv.metrics.get(name) for name in ("accuracy", "balanced_accuracy"))
    baseline = result.baseline.metrics.get("accuracy")
    if result.task is Task.MULTILABEL or accuracy is None or balanced is None or baseline is None:
        return None
    if baseline < 0.7 or accuracy - balanced < 0.15 or accuracy - baseline > (1 - baseline) / 3:
        return None
    can_weigh = result.model in MODELS and MODELS[result.model].class_weight
    weigh = can_weigh and not run.problem.spec.preparation.class_weight
    return Finding(
        f"Accuracy {numbers.score(accuracy)} mostly reflects imbalance: the commonest class "
        "alone scores "
        f"{numbers.score(baseline)}, and balanced accuracy is {numbers.score(balanced)}.",
        fix=Fix("Weight the classes", {"class_weight": True}) if weigh else None,
    )


@check(
    "test-drop",
    Severity.WARNING,
    help="The test score is further below the folds' than their spread explains. The test rows "
    "may differ from the training rows, or a wide search may have fitted the folds themselves.",
)
def drop_on_test(run: ScoredRun) -> Finding | None:
    from scipy.special import stdtrit

    result, margin = run.result, BaselineMargin.of(run.result)
    if margin is None or result.test is None:
        return None
    score, spread = result.test.scores.metrics.get(margin.name), result.cv.spread.get(margin.name)
    if score is None or spread is None:
        return None
    drop = margin.score - score
    # A mean of more folds is steadier, and so is a test set that is larger than a fold.
    folds = len(result.cv.folds)
    error = spread * math.sqrt(1 / folds + len(run.out_of_fold) / folds / result.rows.test)
    level = HALVED_LEVEL if drop > (margin.score - margin.baseline) / 2 else DROP_LEVEL
    # Student's t, because a few folds can agree by luck. Their spread was divided by n, not n - 1.
    errors = stdtrit(folds - 1, 1 - level) * math.sqrt(folds / (folds - 1))
    if drop < errors * error or margin.share(drop) < TEST_DROP:
        return None
    return Finding(
        f"The test set scores well below the folds: {margin.label} {numbers.score(score)} against "
        f"{numbers.score(margin.score)}. Expect the lower figure on new rows."
    )
