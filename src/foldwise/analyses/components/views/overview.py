"""How much of the variance each component holds, and how many beat shuffled data."""

from itertools import accumulate

from foldwise.analyses.components.problem import A_CATEGORY
from foldwise.analyses.components.result import ComponentsResult
from foldwise.analyses.components.views.loadings import loading_bars
from foldwise.charts.chart import Axis, Plot, Series
from foldwise.engine.notices import NO_STRUCTURE
from foldwise.registry import find_analysis
from foldwise.text.numbers import count, percent
from foldwise.text.wording import listed
from foldwise.views.blocks import Grid, Line, View
from foldwise.views.links import Link, OtherView
from foldwise.views.result_view import RunContext, Tile, result_view

Run = RunContext[ComponentsResult]
_LISTED = 10
_MOST_IN_SCREE = 30


def verdict(result: ComponentsResult) -> Line:
    """Return how many components beat shuffled data."""
    for alert in result.alerts:
        if alert.code == NO_STRUCTURE.code:
            return Line(alert.message, "warning")
    real = len(result.real)
    is_cut = real == len(result.checks) < len(result.terms)
    many = "At least " * is_cut + count(real, "component beats", "components beat")
    return Line(f"{many} shuffled data, with {percent(result.variance)} of the variance.", "good")


def _mostly(result: ComponentsResult, at: int) -> str:
    strongest = result.strongest(at)[:4]
    large = (pair for pair in strongest if abs(pair[1]) >= abs(strongest[0][1]) / 2)
    return ", ".join(f"{'+' if value > 0 else '-'}{name}" for name, value in large)


def _grid(result: ComponentsResult, most: int) -> Grid:
    shares = result.explained_variance_ratio
    rows = [
        (
            *(str(at + 1), percent(shares[at], 1), percent(check.shuffled, 1)),
            *("yes" if check.is_real else "no", percent(min(round(total, 9), 1))),
            _mostly(result, at),
        )
        for at, check, total in zip(range(most), result.checks, accumulate(shares), strict=False)
    ]
    header = ("", "variance", "shuffled", "real", "total", "mostly")
    title = f"The first {len(rows)} of {result.kept} components" * (len(rows) < result.kept)
    return Grid(header, rows, title, text_columns=(3, 5), asides=(5,))


def _scree(result: ComponentsResult) -> Plot:
    checks = result.checks[:_MOST_IN_SCREE]
    numbers = range(1, len(checks) + 1)
    shares = [100 * check.share for check in checks]
    real = [at for at, check in enumerate(checks) if check.is_real]
    series = [
        Series(numbers, [100 * check.shuffled for check in checks], "shuffled", "guide"),
        Series(numbers, shares, "this table"),
        Series([at + 1 for at in real], [shares[at] for at in real], "real", "marker", 1),
    ]
    y = Axis("% of variance", (0, 1.05 * max(shares[0], series[0].y[0])))
    return Plot("", tuple(series[: 3 if real else 2]), Axis("component", whole=True), y)


def _panes(run: Run) -> list[list[Tile]]:
    result = run.result
    table = Tile("Components", "loadings", lambda: (verdict(result), _grid(result, 5)))
    scree = Tile("Scree", "scree", lambda: (_scree(result),), 2)
    first = Tile("Loadings", "loadings", lambda: (loading_bars(result, 0),), 2)
    rows = Tile("Map", "map", width=3)
    return [[table], [scree, first], [rows]] if run.room == "large" else [[table], [scree, rows]]


@result_view(
    "overview",
    "Overview",
    "Overview",
    help="A component is a weighted sum of the features. The first holds as much of their variance "
    "as any can, and each later one as much of what is left. Even unrelated columns give a first "
    "component that is above average, so each is set beside the same one of shuffled columns.",
    panes=_panes,
)
def overview(run: Run) -> View:
    result = run.result
    grid = _grid(result, _LISTED)
    aside = [name for name, reason in result.left_out.items() if reason == A_CATEGORY]
    note = f"Categories are left out: {listed(aside, 3)}. --encode onehot uses them."
    return View(
        find_analysis(result.analysis).headline(result),
        (verdict(result), grid, *[Line(note, "muted")] * bool(aside)),
        (Link(grid, lambda at: OtherView("loadings", {"component": str(at + 1)})),),
    )


@result_view(
    "scree",
    "Scree",
    "Scree",
    help="Each component's share of the variance, beside its share when every feature is shuffled. "
    "Components that are clearly above that line reflect correlation between the features. Those "
    "below it hold less than they would by chance, though a model may still find them useful.",
)
def scree(run: Run) -> View:
    totals = list(accumulate(run.result.explained_variance_ratio))
    counts = {
        goal: next((at + 1 for at, total in enumerate(totals) if total >= goal), None)
        for goal in (0.8, 0.9, 0.95)
    }
    reached = ", ".join(f"{n} for {percent(goal)}" for goal, n in counts.items() if n)
    enough = [Line(f"Components needed: {reached}.", "muted")] * bool(reached)
    return View("Scree", (verdict(run.result), _scree(run.result), *enough))
