"""The script's choice of a threshold on out-of-fold rows."""

from __future__ import annotations

import numpy as np

from foldwise.codegen.call import call
from foldwise.codegen.literals import literal
from foldwise.codegen.source import Code, Source
from foldwise.engine.problem.problem import Problem
from foldwise.engine.scoring.threshold import HOLDOUT_PARTS, top_count
from foldwise.engine.threshold_rule import Costs, Top

_RELABEL = """\
# No row is labelled by a threshold that it helped to choose.
rows = pd.concat(
    pd.DataFrame({{"fold": fold, "y": y, "probability": probability}})
    for fold, (y, _, probability) in enumerate(held_out)
)
parts = {parts}
thresholds = {{
    part: choose_threshold(rows.drop(own.index)) for part, own in rows.groupby(parts)
}}
is_positive = rows["probability"] >= [thresholds[part] for part in parts]
rows["predicted"] = np.where(is_positive, positive, negative)
held_out = [
    (own["y"], own["predicted"], own["probability"]) for _, own in rows.groupby("fold")
]
threshold = choose_threshold(rows)"""
_TOP = """\
# The threshold is the probability that the likeliest validation rows reach.
threshold = np.sort(np.concatenate([probability for *_, probability in held_out]))[-{count}]
held_out = [
    (y, np.where(probability >= threshold, positive, negative), probability)
    for y, _, probability in held_out
]"""


def relabel(source: Source, problem: Problem, rule: str | Costs | Top) -> list[str]:
    """Return the statements that label `held_out` by the rule, and set the final `threshold`."""
    if isinstance(rule, Top):
        scored = np.concatenate([fold.valid for fold in problem.folds])
        return [_TOP.format(count=top_count(rule, scored))]
    lone = len(problem.folds) == 1
    parts = f"np.arange(len(rows)) % {HOLDOUT_PARTS}" if lone else 'rows["fold"].to_numpy()'
    return [f"\n\n{_chooser(source, problem, rule)}\n\n", _RELABEL.format(parts=parts)]


def _chooser(source: Source, problem: Problem, rule: str | Costs) -> str:
    lines = ["def choose_threshold(rows):", 'actual = rows["y"] == positive']
    weights, totals = {}, "sum(actual), sum(~actual)"
    if weight := problem.spec.weight:
        lines.append(f"weight = data.loc[rows.index, {literal(weight)}]")
        weights, totals = {"sample_weight": Code("weight")}, "weight @ actual, weight @ ~actual"
    arguments = Code("actual"), Code('rows["probability"]')
    curve = call("sklearn.metrics:roc_curve", *arguments, **weights, drop_intermediate=False)
    lines += [
        source.assign("fpr, tpr, thresholds", curve, depth=1).lstrip(),
        f"thresholds[0] = {source.name('numpy:nextafter')}(thresholds[1], 2)  # above them all",
    ]
    if rule == "f1" or isinstance(rule, Costs):
        lines.append(f"positives, negatives = {totals}")
        lines.append("tp, fp, fn = tpr * positives, fpr * negatives, (1 - tpr) * positives")
    return "\n    ".join([*lines, f"return thresholds[{_best(rule)}]"])


def _best(rule: str | Costs) -> str:
    # Rounding lets equal losses tie, as they do when counted in whole rows.
    if isinstance(rule, Costs):
        return f"np.round({rule.false_positive} * fp + {rule.false_negative} * fn, 9).argmin()"
    return {
        "f1": "np.round(2 * tp / (2 * tp + fp + fn), 12).argmax()",
        "closest": "np.hypot(fpr, 1 - tpr).argmin()",
        "youden": "(tpr - fpr).argmax()",
    }[rule]
