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
from foldwise.views.blocks import Beside, Block, Grid, Line, View
from foldwise.views.links import Link, Rows, RowSet, WholeList
from foldwise.views.lists import in_full
from foldwise.views.result_view import RunContext, find_view, result_view

UNFITTED = "training, scored but not fitted"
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


def alert_lines(result: RunResult, alerts: Sequence[Alert]) -> list[Line]:
    """Return each alert in full, with its fix."""
    lines = []
    fixes = fixes_of(alerts, result)
    for alert in alerts:
        fix = f" Fix: {alert.fix.label}." if alert.fix and alert.fix.label in fixes else ""
        lines.append(Line(alert.message + fix, alert.severity.value))
    return lines


def alerts_view(
    run: RunContext,
    alerts: Sequence[Alert],
    rows: Sequence[tuple[str, str]],
    opening: Sequence[Line] = (),
) -> View:
    """Return each alert in full, and then the rows and columns that were used."""
    result, account = run.result, Grid(("rows", ""), rows)
    lines = alert_lines(result, alerts) or [Line("No alerts.", "muted")]
    stacks = [(account,)]
    links = [Link(account, lambda at: _rows_used_as(run, rows[at][0]))]
    by_reason: dict[str, list[str]] = {}
    for name, reason in result.left_out.items():
        by_reason.setdefault(reason, []).append(name)
    if unused := [(", ".join(names), reason) for reason, names in by_reason.items()]:
        grid = Grid(("columns left out", "why"), unused, text_columns=(0, 1), wrap=True)
        stacks.append((grid,))
        groups = list(by_reason.values())
        links.append(Link(grid, lambda at: _columns_first(run, groups[at])))
    if result.features:
        lines.append(Line(f"{count(len(result.features), 'column')} used as features.", "muted"))
    return View("Alerts", (*opening, *lines, Beside(tuple(stacks))), tuple(links))


def _rows_used_as(run: RunContext, use: str) -> Rows | WholeList:
    """Return what opens one line of the account of rows. Reasons are not kept row by row."""
    if use == "test" and run.stored.analysis.can_open_test(run.result):
        facts = [
            ("rows", count(run.result.rows.test)),
            ("why", "Rows that helped to choose a model cannot judge it."),
            ("next", "Choose the model first. Then open the test set, and they are listed here."),
        ]
        return in_full("The test set is sealed", facts)

    def find() -> RowSet:
        import numpy as np

        problem = run.stored.problem()
        if use.startswith("left out"):
            rows, taken = np.arange(len(problem.table.frame)), (problem.train, problem.test)
        elif use == UNFITTED:
            rows, taken = problem.train, (problem.fitted, problem.test)
        elif use == "test":
            start = problem.own_rows if run.spec.test_file else 0
            return RowSet(problem.table, np.sort(problem.test), start=start)
        else:
            return RowSet(problem.table, np.sort(problem.fitted))
        return RowSet(problem.table, np.setdiff1d(rows, np.concatenate(taken)))

    several = use.startswith("left out") and len(run.result.rows.reasons) > 1
    return Rows(f"Rows · {'left out, for any reason' if several else use}", find)


def _columns_first(run: RunContext, names: Sequence[str]) -> Rows:
    def find() -> RowSet:
        problem = run.stored.problem()
        first = tuple(name for name in names if name in problem.table.columns)
        return RowSet(problem.table, problem.train, first_columns=first)

    return Rows(f"Left out: {', '.join(names)}", find)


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
    return alerts_view(run, gravest_first(result.alerts), row_uses(result))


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
