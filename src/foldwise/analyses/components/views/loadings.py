"""What each component is made of."""

from foldwise.analyses.components.result import ComponentsResult
from foldwise.charts.chart import Bars, Matrix
from foldwise.text.numbers import count, fixed, percent
from foldwise.views.blocks import Block, Line, View
from foldwise.views.links import Link, OtherView
from foldwise.views.lists import first_bars
from foldwise.views.result_view import Choice, RunContext, result_view

Run = RunContext[ComponentsResult]
_MOST_TERMS = 60
_MOST_SIDE_BY_SIDE = 8
COMPONENT = Choice(
    "component", lambda run: [str(at + 1) for at in range(len(run.result.loadings))], arrows=True
)


def loading_bars(result: ComponentsResult, at: int, most: int | None = _MOST_TERMS) -> Bars:
    names, values = zip(*result.strongest(at)[:most], strict=True)
    title = f"Component {at + 1}: {percent(result.explained_variance_ratio[at], 1)} of the variance"
    return Bars(title, names, values, [fixed(value, 3) for value in values])


def _others(result: ComponentsResult) -> list[Block]:
    more = len(result.terms) - _MOST_TERMS
    return [Line(f"{count(more, 'column')} with smaller loadings.", "muted")] if more > 0 else []


@result_view(
    "loadings",
    "Loadings",
    "Loadings",
    help="The weight of each prepared column in one component. Their squares add up to 1. Columns "
    "of the same sign rise together along it. The sign of a whole component is arbitrary.",
    choices=(COMPONENT,),
)
def loadings(run: Run, component: str) -> View:
    result, at = run.result, int(component) - 1
    is_real = at < len(result.checks) and result.checks[at].is_real
    doubt = [] if is_real else [Line("This component does not beat shuffled data.", "muted")]
    bars = loading_bars(result, at, None)

    def opens(row: int) -> OtherView:
        """Return the map, coloured by the column that a term comes from."""
        term = bars.labels[row]
        own = (name for name in result.colours if name == term or term.startswith(f"{name}="))
        column = max(own, key=len, default=None)
        return OtherView("map", {"column": column} if column else {})

    blocks, links = first_bars(bars, _MOST_TERMS, opens)
    return View("Loadings", (*doubt, *blocks), links)


@result_view(
    "all-loadings",
    "Side by side",
    "Loadings",
    order=1,
    help="The loadings of the first components. Each column of the table is listed with the "
    "component in which it weighs most, so that related columns are together.",
    applies=lambda result: result.kept > 1,
)
def all_loadings(run: Run) -> View:
    result = run.result
    shown = result.loadings[:_MOST_SIDE_BY_SIDE]
    rows = list(zip(*shown, strict=True))
    sizes = [[abs(value) for value in row[: max(len(result.real), 1)]] for row in rows]
    order = sorted(range(len(rows)), key=lambda at: -max(sizes[at]))[:_MOST_TERMS]
    order.sort(key=lambda at: sizes[at].index(max(sizes[at])))
    names, numbers = [result.terms[at] for at in order], [str(n + 1) for n in range(len(shown))]
    matrix = Matrix("", names, numbers, [rows[at] for at in order], "correlation", "component")
    link = Link(matrix, lambda _, column: OtherView("loadings", {"component": numbers[column]}))
    return View("Side by side", (matrix, *_others(result)), (link,))
