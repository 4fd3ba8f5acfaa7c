"""What a job works on, for a screen that has no result yet: the columns, rows and charts."""

from dataclasses import dataclass, replace

from foldwise.charts.chart import Chart
from foldwise.datasets.table import Table
from foldwise.engine.problem.base import BaseProblem
from foldwise.text.numbers import count
from foldwise.text.safe import shorten
from foldwise.views.blocks import Grid, View
from foldwise.views.explore.data_charts import MOST_CHARTS
from foldwise.views.explore.formatting import alert_line
from foldwise.views.explore.setup import columns_view, table_view
from foldwise.views.runs import choices_of

_LONGEST_VALUE = 40


@dataclass(frozen=True)
class Setup:
    columns: View
    settings: View | None
    """The rows, the options that were given and any alerts. None for a table with no problem."""
    charts: tuple[View, ...]
    """Each holds one chart, the most telling first."""
    column_count: int


def setup_of(subject: BaseProblem | Table, method: str = "") -> Setup:
    """Return the views of a problem that `method` works on, or of a table that has no target."""
    if isinstance(subject, Table):
        columns, settings = table_view(subject), None
    else:
        columns, settings = columns_view(subject), _settings_view(subject, method)
    charts = [chart for chart in columns.filler() if isinstance(chart, Chart)]
    # The settings are much shorter than a long list of columns beside them.
    settings = settings and replace(settings, filler=lambda: charts[MOST_CHARTS - 1 :])
    views = tuple(View(chart.title, (replace(chart, title=""),)) for chart in charts)
    table = subject if isinstance(subject, Table) else subject.table
    return Setup(replace(columns, filler=tuple), settings, views, len(table.columns))


def _settings_view(problem: BaseProblem, method: str) -> View:
    sizes = {"rows": problem.rows.train, "sealed": problem.rows.test}
    sizes["left out"] = problem.rows.left_out
    rows = [("method", method)] if method else []
    rows += [(name, count(size)) for name, size in sizes.items() if size]
    rows += [
        (name, shorten(", ".join(values), _LONGEST_VALUE) or "yes")
        for name, values in choices_of(problem.spec).items()
    ]
    grid = Grid((), rows, text_columns=(0, 1))
    return View("Settings", (grid, *map(alert_line, problem.alerts)))
