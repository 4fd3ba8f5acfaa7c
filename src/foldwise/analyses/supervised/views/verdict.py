"""The verdict in a few sentences, and every alert in full."""

from collections.abc import Iterator

from foldwise.analyses.supervised.views import Group, is_balanced
from foldwise.analyses.supervised.views.blend import blend_note
from foldwise.analyses.supervised.views.scope import baseline_note, row_account, trimming_notes
from foldwise.analyses.supervised.views.search import tuning_note
from foldwise.charts.text_layout import wrap
from foldwise.engine.alert import Alert, Severity, gravest_first
from foldwise.engine.metrics import METRICS
from foldwise.engine.notices import DRIFT
from foldwise.engine.result import BaselineRule, Result
from foldwise.engine.score_checks import CHECKS
from foldwise.engine.score_checks.scores import BaselineMargin, against, fold_gains, loses
from foldwise.engine.threshold_rule import describe_rule
from foldwise.text.numbers import count, score
from foldwise.views.blocks import Line, View
from foldwise.views.result_view import RunContext, result_view
from foldwise.views.summary import ALERTS_HELP, alerts_view, fixes_of, is_left_out

# What an 80x24 screen has left under the overview's table and chart.
ROOM_LINES = 7
LINE_WIDTH = 74
MOST_SENTENCES = 3

_ROUTINE = ("identifier", "constant")


def verdict_lines(run: RunContext[Result], room: int = ROOM_LINES, taken: int = 0) -> list[Line]:
    """Return the verdict and the gravest alerts about the data, as far as `room` lines hold.

    A run with a danger alert gets at least `ROOM_LINES`, even if the charts must shrink. `taken`
    is the number of lines that other text already uses.
    """
    result = run.result
    if any(alert.severity is Severity.DANGER for alert in result.alerts):
        room = max(room, ROOM_LINES)
    room -= taken
    opening = _opening(run)
    notes = (tuning_note(run), blend_note(result), _threshold_note(run))
    closing = [note for note in notes if note]
    waiting = _lines_by_priority(result)
    lines: list[Line] = []
    while waiting:
        lines_for_count = len(waiting) > 1
        if _height([*opening, *lines, waiting[0][0], *closing]) + lines_for_count > room:
            left = sum(alerts for _, alerts in waiting)
            closing.append(Line(f"{count(left, 'more alert')} in the alerts view.", "muted"))
            break
        lines.append(waiting.pop(0)[0])
    return [*opening, *lines, *closing]


def _lines_by_priority(result: Result) -> list[tuple[Line, int]]:
    """Return short lines, most important first, each with the number of alerts it covers."""
    alerts = _gravest_first(result)
    routine = [a for a in alerts if a.code in _ROUTINE and is_left_out(a, result)]
    telling = [a for a in alerts if a.code in CHECKS and a.severity is not Severity.INFO]
    grave = [a for a in alerts if a.code not in CHECKS and a.severity is Severity.DANGER]
    grave += [a for a in alerts if a.code == DRIFT.code]
    first = [*telling[:1], *grave[:1], *telling[1:MOST_SENTENCES], *grave[1:]]
    rest = [a for a in alerts if a not in first and a not in routine]
    left_out = [(_left_out_line(routine), len(routine))] if routine else []
    return [*map(_brief, first), *left_out, *map(_brief, rest)]


def _brief(alert: Alert) -> tuple[Line, int]:
    """Return an alert's message, shortened to two lines."""
    lines = wrap(alert.message, LINE_WIDTH - 1)
    return Line(" ".join(lines[:2]) + "…" if lines[2:] else alert.message, alert.severity.value), 1


def _left_out_line(alerts: list[Alert]) -> Line:
    names = [name for alert in alerts for name in alert.columns]
    reasons = ", ".join(dict.fromkeys(alert.code for alert in alerts))
    listed = ", ".join(names)
    if len(listed) + len(reasons) > LINE_WIDTH - 15:
        listed = count(len(names), "column")
    return Line(f"Left out {listed} ({reasons}).", "info")


def _threshold_note(run: RunContext[Result]) -> Line | None:
    if not run.spec.threshold:
        return None
    rule = describe_rule(run.spec.threshold)
    return Line(f"The threshold is {score(run.result.threshold)} ({rule}).", "muted")


def _height(lines: list[Line]) -> int:
    return sum(len(wrap(line.text, LINE_WIDTH)) for line in lines)


def _gravest_first(result: Result) -> list[Alert]:
    """Return the alerts by severity. Within one, score alerts come before data alerts."""
    return gravest_first(sorted(result.alerts, key=lambda alert: alert.code not in CHECKS))


def _opening(run: RunContext[Result]) -> list[Line]:
    """Return how the run compares with the baseline, and notes on reading its scores."""
    result, standing = run.result, list(_against_baseline(run))
    named = any(line.tone == "good" for line in standing)
    note = None if named else baseline_note(result)
    return [*standing, *filter(None, [note]), *trimming_notes(result)]


def _against_baseline(run: RunContext[Result]) -> Iterator[Line]:
    """Yield whether the run beats the baseline, unless an alert already says that it does not."""
    result = run.result
    raised = {alert.code for alert in result.alerts}
    if result.model == "baseline":
        text = "This is the baseline, which any useful model must beat."
        if result.baseline_rule.latest:
            text = f"This model predicts {BaselineRule().name(result.task)}, whatever the time."
        yield Line(text, "info")
        return
    if not (result.fitted or result.blend or run.stored.state().awaits_model):
        yield Line("Stopped early: this is the best of the candidates that finished.", "warning")
    if "no-better-than-baseline" in raised or result.cv.metrics.get(result.metric) is None:
        return
    if "test-drop" in raised:
        yield Line("Ahead of the baseline on the folds, but much less so on the test set.", "info")
        return
    # Balancing the classes or moving the threshold gives up accuracy on purpose.
    traded = (is_balanced(run) or run.spec.threshold) and loses(
        "accuracy", result.cv, result.baseline
    )
    if (test := result.test) and not traded and loses("accuracy", test.scores, test.baseline):
        scores = against("accuracy", test.scores, test.baseline)
        label = METRICS[result.metric].label
        yield Line(f"Ahead of the baseline on {label}, but not on test {scores}.", "warning")
        return
    gains = fold_gains(result, result.metric)
    wins = sum(gain > 0 for gain in gains)
    every = "both" if len(gains) == 2 else f"all {len(gains)}"
    where = every if wins == len(gains) else f"{wins} of {len(gains)}"
    rule = result.baseline_rule
    sentence = "Beats the baseline" + ("" if rule.is_usual else f" ({rule.name(result.task)})")
    sentence += f" on {where} folds" if len(gains) > 1 else ""
    margin = BaselineMargin.of(result)
    if margin and result.fitted.get(margin.name) is not None and "overfit" not in raised:
        sentence += "; no sign of overfitting"
    yield Line(f"{sentence}.", "good")


@result_view(
    "alerts",
    "Alerts",
    Group.OVERVIEW,
    order=1,
    fixes=lambda run: fixes_of(_gravest_first(run.result), run.result),
    help=ALERTS_HELP,
)
def alerts(run: RunContext[Result]) -> View:
    result = run.result
    return alerts_view(run, _gravest_first(result), row_account(result), _opening(run))
