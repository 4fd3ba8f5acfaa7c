"""Checks that set a run's scores against the baseline's, and against each other."""

import math
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev

from foldwise.engine.alert import Fix, Severity
from foldwise.engine.catalogue import MODELS
from foldwise.engine.metrics import METRICS
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.engine.training.significance import corrected_p
from foldwise.engine.verdict.check import Case, Finding, check, figure

SIGNIFICANCE = 0.05
WIDE_GAIN = 3
"""In standard errors of a share of the rarest class's rows."""
# These four are shares of the way from the baseline's score to a perfect one.
OVERFIT_GAP = 0.15
UNDERFIT_SKILL = 0.25
UNSTABLE_SPREAD = 0.15
TEST_DROP = 0.1
NEAR_PERFECT = {"r2": 0.999, "roc_auc": 0.9995, "accuracy": 0.998, "f1": 0.998}
MEMORISERS = ("random-forest", "extra-trees")


def fold_gains(result: Result, metric: str) -> list[float]:
    """Return by how much the model beats the baseline in each fold that scores both."""
    pairs = zip(result.cv.folds, result.baseline.folds, strict=False)
    scores = [(own.get(metric), base.get(metric)) for own, base in pairs]
    loss = METRICS[metric].loss
    return [loss(base) - loss(own) for own, base in scores if own is not None and base is not None]


@dataclass(frozen=True)
class Yardstick:
    """A metric on which 1 is perfect and guessing gains nothing, whichever one ranks the run."""

    name: str
    score: float
    baseline: float

    @staticmethod
    def of(result: Result) -> "Yardstick | None":
        names = {
            Task.BINARY: ("roc_auc", "accuracy"),
            Task.MULTICLASS: ("accuracy",),
            Task.MULTILABEL: ("f1",),
            Task.REGRESSION: ("r2",),
        }
        for name in names[result.task] if result.model != "baseline" else ():
            score, baseline = result.cv.metrics.get(name), result.baseline.metrics.get(name)
            if score is not None and baseline is not None and baseline < 1:
                return Yardstick(name, score, max(baseline, 0.0))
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
    help="The model does not clearly beat always predicting the commonest class, or the mean: it "
    "neither wins on every fold (by a wide margin, if there are under five) nor passes a "
    "corrected t-test over them, or it loses on the test set. Classifiers must also pass on ROC "
    "AUC, because guessing beats the baseline's F1 and recall.",
)
def no_better_than_baseline(case: Case) -> Finding | None:
    result = case.result
    if result.model == "baseline":
        return None
    chance_proof = "roc_auc" if result.cv.metrics.get("roc_auc") is not None else "mcc"
    for name in (result.metric, chance_proof):
        score, baseline = result.cv.metrics.get(name), result.baseline.metrics.get(name)
        if score is None or baseline is None:
            continue
        gain = METRICS[name].loss(baseline) - METRICS[name].loss(score)
        scores = f"{METRICS[name].label} {figure(score)} against {figure(baseline)}"
        if gain <= 0:
            return Finding(f"No better than the baseline: {scores}.")
        if _could_be_chance(case, name, gain):
            message = f"Not clearly better than the baseline: {scores} could be chance."
            return Finding(message, severity=Severity.WARNING)
    if test := result.test:
        metric = METRICS[result.metric]
        score, baseline = test.scores.metrics[metric.name], test.baseline.metrics[metric.name]
        if (
            score is not None
            and baseline is not None
            and metric.loss(score) >= metric.loss(baseline)
        ):
            scores = f"{metric.label} {figure(score)} against {figure(baseline)}"
            return Finding(f"No better than the baseline on the test set: {scores}.")
    return None


def _could_be_chance(case: Case, name: str, gain: float) -> bool:
    """Return whether a gain over the baseline fails both a sign test and a t-test, one-sided."""
    result, rows = case.result, len(case.out_of_fold)
    scored = rows / max(len(result.cv.folds), 1)
    gains = fold_gains(result, name)
    is_share = not METRICS[name].regression and METRICS[name].higher_is_better
    if all(each > 0 for each in gains):
        if 0.5 ** len(gains) < SIGNIFICANCE:
            return False  # the sign test, which folds of very different difficulty do not blunt
        # A few folds prove little by their spread, so a wide gain may stand on its rows instead.
        if is_share and gain > WIDE_GAIN * 0.5 / math.sqrt(max(case.problem.rarest, 1)):
            return False
    two_sided = corrected_p(gains, scored / max(result.rows.train - scored, 1))
    if two_sided is not None:
        return two_sided / 2 > SIGNIFICANCE
    # No spread to go by, but a share of n rows has a standard error of 0.5 / sqrt(n) at most.
    return is_share and NormalDist(0, 0.5 / math.sqrt(rows)).cdf(-gain) > SIGNIFICANCE


@check(
    "too-good",
    Severity.WARNING,
    help="The held-out score is perfect or nearly so. Real problems seldom allow that: more often "
    "a feature is known only after the target is, or restates it. Look at which features matter.",
)
def too_good(case: Case) -> Finding | None:
    stick = Yardstick.of(case.result)
    if (
        stick is None
        or stick.score < NEAR_PERFECT[stick.name]
        or stick.share(1 - stick.score) > 0.02
    ):
        return None
    return Finding(
        f"Suspiciously good: {stick.label} is {figure(stick.score)}. Check that no feature gives "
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
def overfit(case: Case) -> Finding | None:
    result, stick = case.result, Yardstick.of(case.result)
    if stick is None or (fitted := result.fitted.get(stick.name)) is None:
        return None
    if stick.share(fitted - stick.score) < OVERFIT_GAP:
        return None
    scores = f"{stick.label} is {figure(fitted)} on fitted rows and {figure(stick.score)} held out"
    if result.model in MEMORISERS and stick.share(stick.score - stick.baseline) > UNDERFIT_SKILL:
        return Finding(f"As is usual for a forest, {scores}.", severity=Severity.INFO)
    if case.problem.split.time:
        return Finding(f"Overfits, or things change over time: {scores}.")
    return Finding(f"Overfits: {scores}. Try a simpler model.", _tuning(case))


@check(
    "underfit",
    Severity.WARNING,
    help="The model does little better than the baseline even on the rows that it was fitted to. "
    "Either it is too simple or too strongly penalised, or the features say little of the target.",
)
def underfit(case: Case) -> Finding | None:
    stick = Yardstick.of(case.result)
    if stick is None or (fitted := case.result.fitted.get(stick.name)) is None:
        return None
    if stick.share(fitted - stick.baseline) >= UNDERFIT_SKILL or overfit.find(case):
        return None
    return Finding(
        f"Underfits: {stick.label} is only {figure(fitted)} even on fitted rows. Try a more "
        "flexible model, or better features."
    )


def _tuning(case: Case) -> Fix | None:
    result = case.result
    if result.search or result.model not in MODELS or case.problem.spec.params:
        return None
    if not MODELS[result.model].space(result.task, 1.0):
        return None
    return Fix("Search the stock values", {"search": "grid"})


@check(
    "unstable-folds",
    Severity.WARNING,
    help="The score depends much on which rows are held out, so its mean is a rough guide, and "
    "small differences between runs mean nothing. Few rows, rare classes and outliers cause this.",
)
def unstable_folds(case: Case) -> Finding | None:
    stick = Yardstick.of(case.result)
    if stick is None:
        return None
    scores = [score for fold in case.result.cv.folds if (score := fold.get(stick.name)) is not None]
    if len(scores) < 2 or stick.share(stdev(scores)) < UNSTABLE_SPREAD:
        return None
    repeat = Fix("Repeat the folds", {"cv": "repeated"})
    spec, split = case.problem.spec, case.problem.split
    return Finding(
        f"The folds disagree: {stick.label} runs from {figure(min(scores))} to "
        f"{figure(max(scores))}, so {figure(fmean(scores))} is only a rough guide.",
        repeat if spec.cv == "kfold" and not (split.group or split.time) else None,
    )


@check(
    "misleading-accuracy",
    Severity.WARNING,
    help="Accuracy is high only because one class is common: always naming that class scores "
    "nearly as much, and the rare classes are mostly missed. Read recall and balanced accuracy "
    "instead, and consider class weights or a lower threshold.",
)
def misleading_accuracy(case: Case) -> Finding | None:
    result = case.result
    accuracy, balanced = (result.cv.metrics.get(name) for name in ("accuracy", "balanced_accuracy"))
    baseline = result.baseline.metrics.get("accuracy")
    if result.task is Task.MULTILABEL or accuracy is None or balanced is None or baseline is None:
        return None
    if baseline < 0.7 or accuracy - balanced < 0.15 or accuracy - baseline > (1 - baseline) / 3:
        return None
    can_weigh = result.model in MODELS and MODELS[result.model].class_weight
    weigh = can_weigh and not case.problem.spec.preparation.class_weight
    return Finding(
        f"Accuracy {figure(accuracy)} mostly reflects imbalance: the commonest class alone scores "
        f"{figure(baseline)}, and balanced accuracy is {figure(balanced)}.",
        Fix("Weight the classes", {"class_weight": True}) if weigh else None,
    )


@check(
    "test-drop",
    Severity.WARNING,
    help="The test score is further below the folds' than their spread explains. The test rows "
    "may differ from the training rows, or a wide search may have fitted the folds themselves.",
)
def drop_on_test(case: Case) -> Finding | None:
    result, stick = case.result, Yardstick.of(case.result)
    if stick is None or result.test is None:
        return None
    score, spread = result.test.scores.metrics.get(stick.name), result.cv.spread.get(stick.name)
    if score is None or spread is None:
        return None
    if stick.score - score < 3 * spread or stick.share(stick.score - score) < TEST_DROP:
        return None
    return Finding(
        f"The test set scores well below the folds: {stick.label} {figure(score)} against "
        f"{figure(stick.score)}. Expect the lower figure on new rows."
    )
