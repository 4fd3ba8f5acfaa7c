"""The verdict in a few sentences, and every alert in full."""

from collections.abc import Iterator

from foldwise.analyses.supervised.views.blend import blend_note
from foldwise.analyses.supervised.views.scope import baseline_note, row_account, trimming_notes
from foldwise.analyses.supervised.views.search import tuning_note
from foldwise.charts.canvas import wrap
from foldwise.engine.alert import Alert, Fix, Severity
from foldwise.engine.metrics import METRICS
from foldwise.engine.result import BaselineRule, Result
from foldwise.engine.score_checks import CHECKS
from foldwise.engine.score_checks.scores import BaselineMargin, against, fold_gains, loses
from foldwise.engine.threshold_rule import describe_rule
from foldwise.text.numbers import count, score
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.views.result_view import Group, RunContext, result_view

# What an 80x24 screen has left under the overview's table and chart.
ROOM_LINES = 7
LINE_WIDTH = 74
MOST_SENTENCES = 3

_ROUTINE = ("identifier", "constant")


def verdict_lines(run: RunContext, room: int = ROOM_LINES, taken: int = 0) -> list[Line]:
    """Return the verdict and the gravest alerts about the data, as far as `room` lines hold.

    A danger is worth the usual room, whatever it takes from the charts. Other text has `taken`
    some of the room.
    """
    result = run.result
    if any(alert.severity is Severity.DANGER for alert in result.alerts):
        room = max(room, ROOM_LINES)
    room -= taken
    opening = _opening(run)
    notes = (tuning_note(run), blend_note(result), _threshold_note(run))
    closing = [note for note in notes if note]
    waiting = _in_turn(result)
    lines: list[Line] = []
    while waiting:
        lines_for_count = len(waiting) > 1
        if _height([*opening, *lines, waiting[0][0], *closing]) + lines_for_count > room:
            left = sum(alerts for _, alerts in waiting)
            closing.append(Line(f"{count(left, 'more alert')} in the alerts view.", "muted"))
            break
        lines.append(waiting.pop(0)[0])
    return [*opening, *lines, *closing]


def _in_turn(result: Result) -> list[tuple[Line, int]]:
    """Return short lines by their claim to room, each with the number of alerts that it covers."""
    alerts = _gravest_first(result)
    routine = [a for a in alerts if a.code in _ROUTINE and _is_left_out(a, result)]
    telling = [a for a in alerts if a.code in CHECKS and a.severity is not Severity.INFO]
    grave = [a for a in alerts if a.code not in CHECKS and a.severity is Severity.DANGER]
    first = [*telling[:1], *grave[:1], *telling[1:MOST_SENTENCES], *grave[1:]]
    rest = [a for a in alerts if a not in first and a not in routine]
    left_out = [(_left_out_line(routine), len(routine))] if routine else []
    return [*map(_brief, first), *left_out, *map(_brief, rest)]


def _brief(alert: Alert) -> tuple[Line, int]:
    """Return as many of an alert's words as two lines hold."""
    lines = wrap(alert.message, LINE_WIDTH - 1)
    return Line(" ".join(lines[:2]) + "…" if lines[2:] else alert.message, alert.severity.value), 1


def _left_out_line(alerts: list[Alert]) -> Line:
    names = [name for alert in alerts for name in alert.columns]
    reasons = ", ".join(dict.fromkeys(alert.code for alert in alerts))
    listed = ", ".join(names)
    if len(listed) + len(reasons) > LINE_WIDTH - 15:
        listed = count(len(names), "column")
    return Line(f"Left out {listed} ({reasons}).", "info")


def _threshold_note(run: RunContext) -> Line | None:
    if not run.spec.threshold:
        return None
    rule = describe_rule(run.spec.threshold)
    return Line(f"The threshold is {score(run.result.threshold)} ({rule}).", "muted")


def _height(lines: list[Line]) -> int:
    return sum(len(wrap(line.text, LINE_WIDTH)) for line in lines)


def _gravest_first(result: Result) -> list[Alert]:
    """Return the alerts by severity; of equals, the verdict's and then the data's, in order."""
    order = (Severity.DANGER, Severity.WARNING, Severity.INFO)
    return sorted(result.alerts, key=lambda a: (order.index(a.severity), a.code not in CHECKS))


def _opening(run: RunContext) -> list[Line]:
    """Return the run's standing, and what must be known to read its scores."""
    result, standing = run.result, list(_standing(run))
    named = any(line.tone == "good" for line in standing)
    note = None if named else baseline_note(result)
    return [*standing, *filter(None, [note]), *trimming_notes(result)]


def _standing(run: RunContext) -> Iterator[Line]:
    """Yield what can be said in the run's favour."""
    result = run.result
    raised = {alert.code for alert in result.alerts}
    if result.model == "baseline":
        text = "This is the baseline, which any useful model must beat."
        if result.baseline_rule.latest:
            text = f"This model predicts {BaselineRule().name(result.task)}, whatever the time."
        yield Line(text, "info")
        return
    if not (result.fitted or result.blend):
        yield Line("Stopped early: this is the best of the candidates that finished.", "warning")
    if "no-better-than-baseline" in raised or result.cv.metrics.get(result.metric) is None:
        return
    if "test-drop" in raised:
        yield Line("Ahead of the baseline on the folds, but much less so on the test set.", "info")
        return
    # Balancing the classes or moving the threshold gives up accuracy on purpose.
    traded = (run.balanced or run.spec.threshold) and loses("accuracy", result.cv, result.baseline)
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
    sentence = "Beats the baseline" + (f" ({rule.name(result.task)})" if rule.latest else "")
    sentence += f" on {where} folds" if len(gains) > 1 else ""
    stick = BaselineMargin.of(result)
    if stick and result.fitted.get(stick.name) is not None and "overfit" not in raised:
        sentence += "; no sign of overfitting"
    yield Line(f"{sentence}.", "good")


def open_fixes(result: Result) -> dict[str, Fix]:
    """Return the alerts' fixes by label, but for those of columns that are left out anyway."""
    return {
        alert.fix.label: alert.fix
        for alert in _gravest_first(result)
        if alert.fix and not ("drop" in alert.fix.options and _is_left_out(alert, result))
    }


def _is_left_out(alert: Alert, result: Result) -> bool:
    return set(alert.columns) <= result.left_out.keys()


@result_view(
    "alerts",
    "Alerts",
    Group.OVERVIEW,
    order=1,
    fixes=lambda run: open_fixes(run.result),
    help="Everything that was noticed about this run and its data, the gravest first, and an "
    "account of the rows and columns that were left out. A fix changes the form, never the file, "
    "and takes effect when you run again.",
)
def alerts(run: RunContext) -> View:
    result, fixes = run.result, open_fixes(run.result)
    blocks: list[Block] = [*_opening(run)]
    for alert in _gravest_first(result):
        fix = f" Fix: {alert.fix.label}." if alert.fix and alert.fix.label in fixes else ""
        blocks.append(Line(alert.message + fix, alert.severity.value))
    if not result.alerts:
        blocks.append(Line("No alerts.", "muted"))
    blocks.append(Grid(("rows", ""), row_account(result)))
    blocks.append(Line(f"{count(len(result.features), 'column')} used as features.", "muted"))
    if result.left_out:
        blocks.append(_columns_left_out(result))
    return View("Alerts", tuple(blocks))


def _columns_left_out(result: Result) -> Grid:
    by_reason: dict[str, list[str]] = {}
    for name, reason in result.left_out.items():
        by_reason.setdefault(reason, []).append(name)
    rows = [(", ".join(names), reason) for reason, names in by_reason.items()]
    return Grid(("columns left out", "why"), rows, text_columns=(0, 1), wrap=True)
