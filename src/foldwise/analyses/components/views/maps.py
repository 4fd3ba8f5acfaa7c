"""The rows on a plane: two components, or t-SNE."""

from collections.abc import Sequence
from itertools import combinations

from foldwise.analyses.components.explanations import MOST_AXES, colours, places, t_sne
from foldwise.analyses.components.result import ComponentsResult
from foldwise.charts.chart import Axis, Plot
from foldwise.text.numbers import count
from foldwise.views.blocks import Line, View
from foldwise.views.maps import coloured_points, component_axis
from foldwise.views.result_view import Choice, RunContext, result_view

Run = RunContext[ComponentsResult]
PLAIN = "(none)"


class _Colour(Choice):
    def default_value(self, run: RunContext) -> str:
        return run.result.colour or PLAIN


def _planes(run: Run) -> list[str]:
    """Return pairs such as `1,2`, those of the earliest components first."""
    pairs = combinations(range(1, min(run.result.kept, MOST_AXES) + 1), 2)
    return [f"{x},{y}" for x, y in sorted(pairs, key=lambda pair: pair[::-1])] or ["1"]


COLUMN = _Colour("column", lambda run: [PLAIN, *run.result.colours], shared=True)
AXES = Choice("axes", _planes, arrows=True)


def _plot(run: Run, column: str, x: Sequence[float], y: Sequence[float], *axes: Axis) -> Plot:
    labels: Sequence[str] = [""]
    codes: Sequence[int] = [0] * len(x)
    total = run.result.rows.train
    title = "Map of " + f"{count(len(x))} of " * (len(x) < total) + count(total, "row")
    if column != PLAIN:
        is_usual = column == run.result.colour
        groups = run.explain(colours) if is_usual else run.explain(colours, column=column)
        labels, codes, title = groups.labels, groups.codes, f"{title}, by {column}"
    return Plot(title, coloured_points(x, y, codes, labels), axes[0], axes[1])


@result_view(
    "map",
    "Map",
    "Map",
    help="The rows on two components, coloured by any column. Rows that are far apart here differ, "
    "but close ones may still differ in other components. A numeric column is cut into quarters.",
    choices=(COLUMN, AXES),
)
def map_view(run: Run, column: str, axes: str) -> View:
    found, shares = run.explain(places), run.result.explained_variance_ratio
    numbers = [int(number) for number in axes.split(",")]
    values = [*(found.axes[n - 1] for n in numbers), [row + 1 for row in found.rows]]
    names = [*(component_axis(n, shares[n - 1]) for n in numbers), Axis("row", whole=True)]
    return View("Map", (_plot(run, column, values[0], values[1], *names),))


@result_view(
    "t-sne",
    "t-SNE",
    "Map",
    order=1,
    help="The same rows, placed so that neighbours in the first 50 components stay neighbours. It "
    "can show groups that no two components do. Its axes have no meaning, nor do the sizes of "
    "groups or the distances between them, and noise can look clumpy. It cannot place new rows.",
    applies=lambda result: result.kept > 1,
    choices=(COLUMN,),
)
def t_sne_view(run: Run, column: str) -> View:
    x, y = run.explain(t_sne).axes
    note = Line("Neighbours are alike. Sizes and longer distances mean nothing.", "muted")
    return View("t-SNE", (_plot(run, column, x, y, Axis(), Axis()), note))
