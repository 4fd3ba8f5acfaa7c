"""The views that every analysis has: a plain overview, and the alerts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields

from foldwise.engine.alert import Alert, Fix, gravest_first
from foldwise.engine.option_types import write_value
from foldwise.engine.result import RunResult
from foldwise.engine.spec import Value
from foldwise.registry import find_analysis
from foldwise.text.numbers import count, number
from foldwise.text.safe import shorten
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.views.result_view import RunContext, find_view, result_view

ALERTS_HELP = (
    "Everything that was noticed about this run and its data, the gravest first, and an "
    "account of the rows and columns that were left out. A fix changes the form, never the file, "
    "and takes effect when you run again."
)


def spell_value(value: Value) -> str:
    """Return a parameter's value, short enough for a cell."""
    return number(value, 3) if isinstance(value, float) else write_value(value)


def spell_params(params: Mapping[str, Value]) -> str:
    """Return parameters as `C=0.1, kernel=rbf`."""
    return ", ".join(f"{name}={spell_value(value)}" for name, value in params.items())


def headline(result: RunResult, width: int) -> str:
    """Return the analysis, and the number of rows and features that it used."""
    sizes = f"{count(result.rows.train, 'row')}, {count(len(result.features), 'feature')}"
    return shorten(f"{result.analysis} · {sizes}", width)


def row_uses(result: RunResult) -> list[tuple[str, str]]:
    """Return the number of used, test and left-out rows, each with its label."""
    rows = result.rows
    uses = {"used": rows.train} | ({"test": rows.test} if rows.test else {})
    uses |= {f"left out: {why}": many for why, many in rows.reasons.items()}
    return [(use, count(many)) for use, many in uses.items()]


def is_left_out(alert: Alert, result: RunResult) -> bool:
    return set(alert.columns) <= result.left_out.keys()


def fixes_of(alerts: Iterable[Alert], result: RunResult) -> dict[str, Fix]:
    """Return the alerts' fixes by label, but for those of columns that are left out anyway."""
    return {
        alert.fix.label: alert.fix
        for alert in alerts
        if alert.fix and not ("drop" in alert.fix.options and is_left_out(alert, result))
    }


def alert_blocks(
    result: RunResult, alerts: Sequence[Alert], rows: Sequence[tuple[str, str]]
) -> tuple[Block, ...]:
    """Return each alert in full, and then the rows and columns that were used."""
    blocks: list[Block] = []
    fixes = fixes_of(alerts, result)
    for alert in alerts:
        fix = f" Fix: {alert.fix.label}." if alert.fix and alert.fix.label in fixes else ""
        blocks.append(Line(alert.message + fix, alert.severity.value))
    if not alerts:
        blocks.append(Line("No alerts.", "muted"))
    blocks.append(Grid(("rows", ""), rows))
    if result.features:
        blocks.append(Line(f"{count(len(result.features), 'column')} used as features.", "muted"))
    by_reason: dict[str, list[str]] = {}
    for name, reason in result.left_out.items():
        by_reason.setdefault(reason, []).append(name)
    if unused := [(", ".join(names), reason) for reason, names in by_reason.items()]:
        blocks.append(Grid(("columns left out", "why"), unused, text_columns=(0, 1), wrap=True))
    return tuple(blocks)


@result_view("overview", "Overview", "Overview", help="The run's main figures.")
def overview(run: RunContext) -> View:
    shared = {each.name for each in fields(RunResult)}
    figures = [
        (name.replace("_", " "), spell_value(value))
        for name, value in vars(run.result).items()
        if name not in shared and isinstance(value, int | float | str)
    ]
    title = find_analysis(run.result.analysis).headline(run.result)
    return View(
        title, (Grid((), figures) if figures else Grid(("rows", ""), row_uses(run.result)),)
    )


@result_view(
    "alerts",
    "Alerts",
    "Overview",
    order=1,
    help=ALERTS_HELP,
    fixes=lambda run: fixes_of(gravest_first(run.result.alerts), run.result),
)
def alerts(run: RunContext) -> View:
    result = run.result
    return View("Alerts", alert_blocks(result, gravest_first(result.alerts), row_uses(result)))


def printed(run: RunContext) -> tuple[Block, ...]:
    """Return the run's overview under its title, and then every alert in full."""
    first, second = (find_view(name, run.result).draw(run) for name in ("overview", "alerts"))
    return in_turn(first, second)


def in_turn(
    first: View, second: View, notes: Iterable[Line] = (), *, keep_lines: bool = True
) -> tuple[Block, ...]:
    """Return an overview, under its title and any `notes`, and then the lines of the alerts.

    An overview that shortens its alerts to fit a screen passes `keep_lines=False`.
    """
    figures = [block for block in first.blocks if keep_lines or not isinstance(block, Line)]
    lines = (block for block in second.blocks if isinstance(block, Line) and block not in figures)
    return (Line(first.title), *notes, *figures, *lines)
