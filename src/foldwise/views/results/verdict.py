"""The verdict in a few sentences, and every alert in full."""

import math
from collections.abc import Iterator
from textwrap import shorten

from foldwise.charts.numbers import count, score
from foldwise.engine.alert import Alert, Severity
from foldwise.engine.result import Result
from foldwise.engine.threshold_rule import describe_rule
from foldwise.engine.verdict import CHECKS
from foldwise.engine.verdict_scores import Yardstick, fold_gains
from foldwise.views.blocks import Block, Grid, Line, Tone, View
from foldwise.views.results import Group, Shown, result_view
from foldwise.views.results.search import tuning_note

# What an 80x24 screen has left under the overview's table and chart.
ROOM_LINES = 7
LINE_WIDTH = 72
MOST_SENTENCES = 3

_TONES: dict[Severity, Tone] = {
    Severity.DANGER: "danger",
    Severity.WARNING: "warning",
    Severity.INFO: "info",
}


def verdict_lines(run: Shown) -> list[Line]:
    """Return the verdict and the gravest alerts about the data, as far as a small screen holds."""
    result = run.result
    alerts = _gravest_first(result)
    telling = [a for a in alerts if a.code in CHECKS and a.severity is not Severity.INFO]
    others = [a for a in alerts if a not in telling]
    lines = [*_standing(result), *filter(None, [tuning_note(run), _threshold_note(run)])]
    shown = 0
    grave = [a for a in others if a.severity is Severity.DANGER]
    rest = [a for a in others if a not in grave]
    found: list[Line] = []
    for alert in [*telling[:1], *grave[:1], *telling[1:MOST_SENTENCES], *grave[1:], *rest]:
        line = Line(shorten(alert.message, 2 * LINE_WIDTH, placeholder="…"), _TONES[alert.severity])
        is_last = shown + 1 == len(alerts)
        if _height([*lines, *found, line]) > ROOM_LINES - (not is_last):
            break
        found.append(line)
        shown += 1
    good = [line for line in lines if line.tone == "good"]
    lines = [*good, *found, *(line for line in lines if line not in good)]
    if left := alerts[shown:]:
        lines.append(Line(f"{count(len(left), 'more alert')} in the alerts view.", "muted"))
    return lines


def _threshold_note(run: Shown) -> Line | None:
    if not run.spec.threshold:
        return None
    rule = describe_rule(run.spec.threshold)
    return Line(f"The threshold is {score(run.result.threshold)} ({rule}).", "muted")


def _height(lines: list[Line]) -> int:
    return sum(math.ceil(len(line.text) / LINE_WIDTH) for line in lines)


def _gravest_first(result: Result) -> list[Alert]:
    """Return the alerts by severity; of equals, the verdict's and then the data's, in order."""
    order = list(_TONES)
    return sorted(result.alerts, key=lambda a: (order.index(a.severity), a.code not in CHECKS))


def _standing(result: Result) -> Iterator[Line]:
    """Yield what can be said in the run's favour."""
    raised = {alert.code for alert in result.alerts}
    if result.model == "baseline":
        yield Line("This is the baseline, which any useful model must beat.", "info")
        return
    if not result.fitted:
        yield Line("Stopped early: this is the best of the candidates that finished.", "warning")
    if "no-better-than-baseline" in raised or result.cv.metrics.get(result.metric) is None:
        return
    gains = fold_gains(result, result.metric)
    wins = sum(gain > 0 for gain in gains)
    where = f"all {len(gains)}" if wins == len(gains) else f"{wins} of {len(gains)}"
    sentence = f"Beats the baseline on {where} folds" if len(gains) > 1 else "Beats the baseline"
    stick = Yardstick.of(result)
    if stick and result.fitted.get(stick.name) is not None and "overfit" not in raised:
        sentence += "; no sign of overfitting"
    yield Line(f"{sentence}.", "good")


@result_view(
    "alerts",
    "Alerts",
    Group.OVERVIEW,
    order=1,
    help="Everything that was noticed about this run and its data, the gravest first, and an "
    "account of the rows and columns that were left out. A fix changes the form, never the file, "
    "and takes effect when you run again.",
)
def alerts(run: Shown) -> View:
    result = run.result
    blocks: list[Block] = [*_standing(result)]
    for alert in _gravest_first(result):
        fix = f" Fix: {alert.fix.label}." if alert.fix else ""
        blocks.append(Line(alert.message + fix, _TONES[alert.severity]))
    if not result.alerts:
        blocks.append(Line("No alerts.", "muted"))
    rows = result.rows
    account = [("training", count(rows.train)), ("test", count(rows.test))]
    account += [(f"left out: {reason}", count(number)) for reason, number in rows.reasons.items()]
    blocks.append(Grid(("rows", ""), account))
    if result.left_out:
        blocks.append(_columns_left_out(result))
    blocks.append(Line(f"{count(len(result.features), 'feature')} used.", "muted"))
    return View("Alerts", tuple(blocks))


def _columns_left_out(result: Result) -> Grid:
    by_reason: dict[str, list[str]] = {}
    for name, reason in result.left_out.items():
        by_reason.setdefault(reason, []).append(name)
    rows = [(", ".join(names), reason) for reason, names in by_reason.items()]
    return Grid(("columns left out", "why"), rows, text_columns=(0, 1), wrap=True)
