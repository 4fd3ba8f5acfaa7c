"""The whole profile on one page."""

from collections import Counter

from foldwise.engine.alert import Alert
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.stats.correlations import METHODS, Method
from foldwise.text.numbers import count, fixed, percent
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.views.explore.columns import statistics_grids
from foldwise.views.explore.formatting import alert_line, as_flags, is_fixed
from foldwise.views.explore.missing import missing_view
from foldwise.views.explore.pairs import heatmap, pairs_title
from foldwise.views.explore.target import ranking_bars

WIDEST_HEATMAP = 12
LISTED_PAIRS = 5
RANKED = 15


def headline(profile: Profile) -> Line:
    summary = profile.summary
    cells = sum(column.missing for column in summary.columns.values())
    return Line(
        f"{count(summary.rows, 'row')}, {count(len(summary.columns), 'column')}, "
        f"{count(cells, 'missing cell')}, {count(summary.duplicates, 'duplicate row')}"
    )


def table_facts(profile: Profile) -> str:
    """Return the table's counts, in lines for a narrow pane."""
    summary = profile.summary
    cells = sum(column.missing for column in summary.columns.values())
    kinds = Counter(column.kind for column in summary.columns.values())
    lines = [count(summary.rows, "row"), count(len(summary.columns), "column"), ""]
    lines += [f"{many:,} {kind}" for kind, many in kinds.most_common()]
    lines += ["", f"{percent(cells / max(summary.rows * len(summary.columns), 1))} missing"]
    lines += [count(summary.duplicates, "duplicate"), count(len(profile.alerts), "alert")]
    if problem := profile.problem:
        lines += ["", f"→ {', '.join(problem.spec.target)}", f"{problem.rows.test:,} sealed"]
    return "\n".join(lines)


def describe_view(profile: Profile) -> View:
    """Return what `describe` prints. The alerts come last, where a terminal leaves them in view."""
    blocks: list[Block] = [headline(profile)]
    blocks += [Line(note.message, "muted") for note in profile.table.notes if not note.routine]
    blocks += statistics_grids(list(profile.summary.columns.values()), profile.summary.rows)
    if any(column.missing for column in profile.summary.columns.values()):
        blocks += missing_view(profile).blocks[1:]
    whole = Profile(profile.table, profile.summary)
    if 2 <= len(profile.summary.correlations.names) <= WIDEST_HEATMAP:
        blocks.append(heatmap(whole, "pearson"))
    grids = [_strongest(whole if method == "pearson" else profile, method) for method in METHODS]
    blocks += [grid for grid in grids if grid.rows]
    if profile.outcomes:
        blocks.append(ranking_bars(profile, RANKED))
    blocks += [line for alert in profile.alerts for line in _alert_lines(profile, alert)]
    if not profile.alerts:
        blocks.append(Line("No alerts.", "good"))
    if not profile.outcomes:
        blocks.append(Line("Name a --target to look for leaks and imbalance too.", "muted"))
    return View(profile.table.name, tuple(blocks))


def _strongest(profile: Profile, method: Method) -> Grid:
    pairs = profile.pairs(method).strongest(LISTED_PAIRS)
    rows = [(pair.first, pair.second, fixed(pair.value, 2)) for pair in pairs]
    return Grid((), rows, f"Strongest pairs by {pairs_title(profile, method)}", (0, 1))


def _alert_lines(profile: Profile, alert: Alert) -> list[Line]:
    lines = [alert_line(alert)]
    if alert.fix and not is_fixed(profile, alert):
        lines.append(Line(f"  {as_flags(alert.fix)}", "muted"))
    return lines
