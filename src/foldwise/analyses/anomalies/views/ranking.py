"""The oddest rows, and what makes each of them odd."""

from foldwise.analyses.anomalies.result import AnomaliesResult
from foldwise.analyses.anomalies.views.opening import Run, record, scored_rows, why
from foldwise.analyses.anomalies.views.scores import common_reasons, histogram, roc_plot, verdict
from foldwise.registry import find_analysis
from foldwise.text.numbers import count, score
from foldwise.views.blocks import Grid, Line, View
from foldwise.views.links import Link, Listing
from foldwise.views.result_view import Choice, Tile, result_view

_IN_OVERVIEW = 10
_KNOWN = {True: "yes", False: "no", None: ""}
_REASONS = (
    "A reason is a column where a usual value would lower the row's score a lot. Usual values are "
    "the middle 90% of a numeric column, or the commonest levels. A value that is usual by itself "
    "may still not fit the rest of its row. Row numbers count from 1, as on the Data screen."
)
RANK = Choice("rank", lambda run: [str(at + 1) for at in range(len(run.result.top))], arrows=True)


def _grid(result: AnomaliesResult, most: int | None = None) -> Grid:
    labelled = result.agreement is not None
    rows = [
        (count(odd.row + 1), score(odd.score), *[_KNOWN[odd.is_known]] * labelled, why(odd))
        for odd in result.top[:most]
    ]
    header = ("row", "score", *["known"] * labelled, "why")
    return Grid(header, rows, text_columns=tuple(range(2, len(header))), asides=(len(header) - 1,))


def _opening_records(run: Run, grid: Grid) -> tuple[Link]:
    return (Link(grid, lambda at: record(run, run.result.top[at])),)


def _panes(run: Run) -> list[list[Tile]]:
    result, most = run.result, _IN_OVERVIEW * (2 if run.room == "large" else 1)
    rows = Tile("The oddest rows", "ranked", lambda: (*verdict(result), _grid(result, most)))
    scores = Tile("Scores", "scores", lambda: (histogram(result),))
    reasons = Tile("Reasons", "columns", lambda: (common_reasons(result),))
    known = [Tile("ROC", "label", lambda: (roc_plot(result),))] * (result.agreement is not None)
    return [[rows], [scores, reasons, *known]]


@result_view(
    "overview",
    "Overview",
    "Overview",
    help="The oddest rows. Some rows rank first in any table, so the scores are set beside those "
    f"of structureless data. {_REASONS}",
    panes=_panes,
    lists_rows=True,
)
def overview(run: Run) -> View:
    title, grid = (
        find_analysis(run.result.analysis).headline(run.result),
        _grid(run.result, _IN_OVERVIEW),
    )
    return View(title, (*verdict(run.result), grid), _opening_records(run, grid))


@result_view(
    "ranked",
    "Ranked",
    "Rows",
    help=f"The 100 oddest rows, with reasons. {_REASONS}",
    lists_rows=True,
)
def ranked(run: Run) -> View:
    grid = _grid(run.result)
    return View("Ranked", (grid,), _opening_records(run, grid))


@result_view(
    "why",
    "Why",
    "Rows",
    order=1,
    help="One odd row's reasons in full, each with the usual value that fits the row best, and the "
    "score that the row would then have.",
    choices=(RANK,),
    lists_rows=True,
)
def why_view(run: Run, rank: str) -> View:
    odd, limit = run.result.top[int(rank) - 1], run.result.limit
    beside = f", above the limit of {score(limit)}" if odd.score > limit else ""
    rows = [(r.column, r.value, r.usual, r.fitting, score(r.score)) for r in odd.reasons]
    header = ("column", "value", "usually", "would fit", "score then")
    grid = Grid(header, rows, text_columns=(0, 1, 2, 3), wrap=True)
    about = Line(f"Row {count(odd.row + 1)} scores {score(odd.score)}{beside}.")
    return View("Why", (about, grid), (Link(grid, lambda _: record(run, odd)),))


@result_view(
    "all-rows",
    "All rows",
    "Rows",
    order=2,
    help="Every row with its score and its columns, the oddest first. Outside the app it lists the "
    "first 100, and `predict` writes them all.",
    lists_rows=True,
)
def all_rows(run: Run) -> View:
    grid = _grid(run.result)
    title = f"{count(run.result.rows.train, 'row')}, the oddest first"
    return View("All rows", (grid,), (Listing(grid, scored_rows(run, title)),))
