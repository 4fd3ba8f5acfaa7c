"""Numeric columns' distributions by class, overlaid."""

import math

from foldwise.charts.chart import Histogram
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.profiling.relations import Groups, is_continuous, split
from foldwise.engine.stats.arrays import as_floats
from foldwise.views.blocks import Beside, Block, Line, View
from foldwise.views.explore.formatting import axis_of, rows_used
from foldwise.views.explore.target import MOST_STACKED

MOST_MULTIPLES = 40
CHART_WIDTH = 23


def classes_of(profile: Profile) -> Groups | None:
    """Return the target's classes, if there is one target and few enough to colour."""
    classes = profile.outcomes[0].values if len(profile.outcomes) == 1 else None
    return classes if isinstance(classes, Groups) and len(classes.labels) <= MOST_STACKED else None


def overlaid(profile: Profile, name: str, *, legend: bool) -> Block:
    """Return each class's histogram in percent of its own rows, or else that of all rows."""
    classes = classes_of(profile)
    groups = classes or Groups(("",), profile.rows * 0)
    if not (found := split(as_floats(profile.table.frame[name], profile.rows), groups)):
        return Line(f"{name} is empty in these rows.", "muted")
    shares = [[100 * n / (sum(counts) or 1) for n in counts] for counts in found.counts]
    labels = classes.labels if classes and legend else ()
    axis = axis_of(profile.summary.columns[name], name)
    return Histogram("", found.edges, shares, labels, axis, overlaid=classes is not None)


def multiples(profile: Profile) -> list[str]:
    """Return the numeric columns that can be drawn by class, strongest first."""
    names = (each.column for each in profile.strengths if each.value is not None)
    return [name for name in names if classes_of(profile) and is_continuous(profile.table, name)]


def multiples_view(profile: Profile, width: int = 80) -> View:
    """Return a small chart of each numeric column by class. Only the first has a legend."""
    names = multiples(profile)
    charts = [(overlaid(profile, n, legend=n == names[0]),) for n in names[:MOST_MULTIPLES]]
    cut = f"; the {MOST_MULTIPLES} strongest columns" if names[MOST_MULTIPLES:] else ""
    note = Line(f"% of each class, on {rows_used(profile)}{cut}", "muted")
    across = max(min(width // CHART_WIDTH, math.ceil(math.sqrt(len(charts)))), 1)
    grid = (Beside(tuple(charts[at : at + across])) for at in range(0, len(charts), across))
    return View(f"Numeric columns by {profile.outcomes[0].name}", (note, *grid))
