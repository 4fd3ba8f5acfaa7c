"""The report's first screen, for a reader who is no analyst."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from foldwise.analyses.supervised.views import is_balanced
from foldwise.analyses.supervised.views.gains import gains_sentence
from foldwise.analyses.supervised.views.threshold import costs_of
from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Severity, gravest_first
from foldwise.engine.explanations.confusion import by_class
from foldwise.engine.explanations.errors import GroupScore, by_group
from foldwise.engine.explanations.features import features
from foldwise.engine.explanations.gains import gains
from foldwise.engine.explanations.importance import importance
from foldwise.engine.result import Metrics, Result
from foldwise.engine.spec import Task
from foldwise.errors import InputError
from foldwise.exports.report.sections import NotComputedError, Part
from foldwise.text.numbers import count, number, percent
from foldwise.text.wording import listed, quoted
from foldwise.views.blocks import BarColumn, Block, Grid, Line
from foldwise.views.result_view import RunContext
from foldwise.views.summary import is_left_out

_DRIVERS = 5
_SEARCHED_COLUMNS = 4
_WEAK_GROUPS = 2
_CAVEATS = 3
_PLAINLY = {
    "no-better-than-baseline": "What it has found could be chance.",
    "too-good": "It is suspiciously good. A column may be giving the answer away.",
    "overfit": "It does much better on the rows that it learned from, so some of that is noise.",
    "underfit": "It finds little in these columns, even in the rows that it learned from.",
    "unstable-folds": "Its score depends much on which rows are checked, so it is a rough guide.",
    "misleading-accuracy": "It is often right mainly because one answer is so common.",
    "test-drop": "It did clearly worse in the final check than in the earlier ones.",
    "many-looks": "The final check was made several times, so its figures may be too hopeful.",
}
"""Score alerts without their jargon. The Alerts section has them in full."""


def opening(run: RunContext[Result]) -> tuple[Part, ...]:
    """Return what is predicted, how well, from what, where it fails, and the caveats."""
    return (
        Part("What it predicts", (Line(_subject(run.result)),)),
        Part("How well it does", tuple(_quality(run))),
        Part("What drives it", tuple(_drivers(run))),
        Part("Where it fails", tuple(_failures(run))),
        Part("Caveats", tuple(_caveats(run.result))),
    )


def _subject(result: Result) -> str:
    name = result.target[0]
    what = {
        Task.BINARY: f"whether {name} is {quoted(result.positive or '')}",
        Task.MULTICLASS: f"which of {len(result.classes or ())} classes {name} is",
        Task.MULTILABEL: f"which of {listed(result.target)} apply",
        Task.REGRESSION: f"the value of {name}",
    }[result.task]
    if result.quantile:
        what = f"a value that {name} stays under {result.quantile * 100:g}% of the time"
    return (
        f"This model predicts {what}, from {count(len(result.features), 'other column')}. "
        f"It learned from {count(result.rows.train - result.not_fitted, 'row')}, and every figure "
        "here comes from rows that it had not seen."
    )


def _held_out(result: Result) -> tuple[Metrics, Metrics]:
    """Return the model's and the baseline's scores on the rows that the views show."""
    if test := result.test:
        return test.scores.metrics, test.baseline.metrics
    return result.cv.metrics, result.baseline.metrics


def _quality(run: RunContext[Result]) -> Iterator[Block]:
    result = run.result
    doubts = [a.severity for a in result.alerts if a.code == "no-better-than-baseline"]
    if doubts:
        how = "no" if Severity.DANGER in doubts else "not clearly"
        yield Line(f"It is {how} better than a simple guess. Do not rely on it.", "danger")
    name = "mae" if result.task is Task.REGRESSION else "accuracy"
    name = "pinball" if result.quantile else name
    own, naive = (metrics.get(name) for metrics in _held_out(result))
    guess = f"Always guessing {result.baseline_rule.name(result.task)}"
    if level := result.quantile:
        yield Line(
            f"If each unit too low costs {level:g} and each unit too high {1 - level:g}, its "
            f"predictions cost {_about(own)} on average. {guess} costs {_about(naive)}."
        )
        return
    if name == "mae":
        yield Line(
            f"Its predictions are off by {_about(own)} on average. {guess} is off by "
            f"{_about(naive)}."
        )
        if own is not None and naive and own < naive:
            yield Line(f"So it removes {percent(1 - own / naive)} of the error of guessing.")
        return
    right = "gets every label right" if result.task is Task.MULTILABEL else "is right"
    accuracy = f"It {right} for {percent(own)} of rows. {guess} is right for {percent(naive)}"
    if (run.spec.threshold or is_balanced(run)) and (own or 0) < (naive or 0):
        accuracy += ", but the model accepts more mistakes to find the rarer rows"
    if result.task is Task.BINARY:
        with suppress(InputError):
            yield Line(gains_sentence(run, run.explain(gains)))
    yield Line(f"{accuracy}.")
    if costs := costs_of(run):
        tally = run.explain(by_class).tallies[result.positive or ""]
        negatives = tally.fp + tally.tn
        rows = negatives + tally.support
        blind = min(costs.false_positive * negatives, costs.false_negative * tally.support)
        yield Line(
            f"If a false alarm costs {costs.false_positive:g} and a miss {costs.false_negative:g}, "
            f"its mistakes cost {_about(100 * tally.cost(costs) / rows)} in 100 rows. Treating "
            f"all rows alike costs at least {_about(100 * blind / rows)}."
        )


def _drivers(run: RunContext[Result]) -> Iterator[Block]:
    try:
        found = [one for one in run.explain(importance).features if (one.value or 0) > 0]
    except (NotComputedError, InputError):
        related = list(run.explain(features).kinds)[:_DRIVERS]
        yield Line(f"The columns most closely related to the target are {listed(related)}.")
        return
    if not found:
        yield Line("No single column makes a difference to it.")
        return
    total = sum(one.value or 0 for one in found)
    shares = {one.feature: (one.value or 0) / total for one in found[:_DRIVERS]}
    yield Grid(
        (),
        [(name, percent(share)) for name, share in shares.items()],
        charts=(BarColumn(list(shares.values()), after=1),),
    )
    yield Line("Each column's share of what the model relies on.", "muted")


def _failures(run: RunContext[Result]) -> Iterator[Line]:
    result = run.result
    if result.task is Task.BINARY:
        tally = run.explain(by_class).tallies[result.positive or ""]
        if tally.fnr is not None:
            text = f"It misses {percent(tally.fnr)} of the {quoted(result.positive or '')} rows"
            if tally.precision is not None:
                text += f", and {percent(1 - tally.precision)} of those it flags are false alarms"
            yield Line(f"{text}.")
    elif result.classes:
        recalls = {n: t.recall for n, t in run.explain(by_class).tallies.items() if t.support}
        if recalls and (recalls[weakest := min(recalls, key=lambda n: recalls[n] or 0)] or 0) < 1:
            found = percent(recalls[weakest])
            yield Line(f"The hardest to spot is {quoted(weakest)}: it finds {found} of those rows.")
    yield from _weak_groups(run)


def _weak_groups(run: RunContext[Result]) -> Iterator[Line]:
    """Yield the groups with the most errors, among those of the most telling features."""
    metric = "mae" if run.result.task is Task.REGRESSION else "accuracy"

    def error(group: GroupScore) -> float:
        value = group.metrics[metric] or 0.0
        return value if metric == "mae" else 1 - value

    kinds = run.explain(features).kinds
    names = [name for name, kind in kinds.items() if kind not in (Kind.TEXT, Kind.EMPTY)]
    weak = []
    for name in names[:_SEARCHED_COLUMNS]:
        found = run.explain(by_group, column=name, metric=metric)
        if worse := [group for group in found.groups if group.is_worse]:
            weak.append((name, max(worse, key=error), found.overall))
    for name, group, overall in sorted(weak, key=lambda one: -error(one[1]))[:_WEAK_GROUPS]:
        how = f"wrong for {percent(error(group))} of them, against {percent(error(overall))}"
        if metric == "mae":
            how = f"off by {_about(error(group))}, against {_about(error(overall))}"
        rows = count(group.rows, "row")
        yield Line(f"Where {name} is {group.label} ({rows}), it is {how} overall.")
    if names and not weak:
        yield Line(f"No group by {listed(names[:_SEARCHED_COLUMNS])} is clearly served worse.")


def _caveats(result: Result) -> Iterator[Line]:
    grave = [
        alert
        for alert in gravest_first(result.alerts)
        # A column that was left out has done the model no harm.
        if alert.severity is not Severity.INFO
        and not (alert.columns and is_left_out(alert, result))
    ]
    for alert in grave[:_CAVEATS]:
        yield Line(_PLAINLY.get(alert.code, alert.message), alert.severity.value)
    if rest := len(grave[_CAVEATS:]):
        yield Line(f"{count(rest, 'more warning')} below, under Alerts.", "muted")
    if result.test is None and result.rows.test:
        rows = count(result.rows.test, "row")
        yield Line(f"A final check on {rows}, which were set aside, has not been made.", "info")
    yield Line(
        "These figures hold while new rows are like the old. What drives a prediction is not "
        "always a cause.",
        "info",
    )


def _about(value: float | None) -> str:
    """Return a number to three digits, however large it is."""
    return number(value and float(f"{value:.3g}"))
