"""Whether any row stands out, and how well the ranking finds known anomalies."""

import math
from collections import Counter
from collections.abc import Sequence

from foldwise.analyses.anomalies.result import AnomaliesResult, OddRow
from foldwise.analyses.anomalies.views.opening import Run, records, scored_rows
from foldwise.charts.chart import Axis, Bars, Histogram, Plot, Rule, Series
from foldwise.engine.notices import NO_STRUCTURE
from foldwise.text.numbers import count, percent, score
from foldwise.views.blocks import Beside, Grid, Line, View
from foldwise.views.links import Link, Rows
from foldwise.views.result_view import result_view

_MOST_COLUMNS = 30
_FEWEST_ROWS = 10


def verdict(result: AnomaliesResult) -> list[Line]:
    """Return what was found, beside chance."""
    lines = [Line(a.message, "warning") for a in result.alerts if a.code == NO_STRUCTURE.code]
    if (known := result.agreement) and known.beats_chance:
        found = f"{known.label} = {known.positive}: ROC AUC {score(known.roc_auc)}"
        lines.append(Line(f"Finds {found}, against 0.5 by chance.", "good"))
    if known:
        top = f"{percent(known.precision[known.known])} of the top {count(known.known)} are known"
        lines.append(Line(f"{top}, against {percent(known.chance, 1)} by chance.", "muted"))
    limit = f"{score(result.limit)}, the limit for structureless data"
    if result.standing_out:
        rows = count(result.standing_out, "row scores", "rows score")
        lines.append(Line(f"{rows} above {limit}.", "muted" if known else "good"))
    elif result.extreme and not known:
        rows = count(result.extreme, "row has", "rows have")
        lines.append(Line(f"{rows} a value too far out for normal data.", "good"))
        lines.append(Line(f"No score is above {limit}.", "muted"))
    return lines


def histogram(result: AnomaliesResult) -> Histogram:
    rules = (Rule(result.limit, "limit"),) * (result.edges[0] < result.limit < result.edges[-1])
    return Histogram("", result.edges, [result.counts], x=Axis("anomaly score"), rules=rules)


def _oddest(result: AnomaliesResult) -> Sequence[OddRow]:
    return result.top[: max(result.standing_out, _FEWEST_ROWS)]


def common_reasons(result: AnomaliesResult) -> Bars:
    rows = _oddest(result)
    counts = Counter(reason.column for odd in rows for reason in odd.reasons)
    names, values = zip(*counts.most_common(_MOST_COLUMNS), strict=True)
    return Bars(f"Reasons, top {count(len(rows))}", names, values)


def roc_plot(result: AnomaliesResult) -> Plot:
    assert result.agreement is not None
    chance = Series((0, 1), (0, 1), style="guide")
    x, y = Axis("false positive rate", (0, 1)), Axis("true positive rate", (0, 1))
    title = f"ROC AUC {score(result.roc_auc)}"
    return Plot(title, (chance, Series(*result.agreement.curve)), x, y)


@result_view(
    "scores",
    "Scores",
    "Scores",
    help="The scores of all the rows. A forest's run from 0 to 1, and a local outlier factor is "
    "about 1 for an ordinary row. The limit is what the same model rarely exceeds on as many rows "
    "of normal data with the same correlations. Long tails pass it too, so odd need not be wrong.",
)
def scores(run: Run) -> View:
    chart, edges = histogram(run.result), run.result.edges

    def opens(at: int) -> Rows | None:
        title = f"Scores from {score(edges[at])} to {score(edges[at + 1])}"
        high = edges[at + 1] if at + 2 < len(edges) else math.inf
        return scored_rows(run, title, edges[at], high) if run.result.counts[at] else None

    return View("Scores", (*verdict(run.result), chart), (Link(chart, opens),))


@result_view(
    "columns",
    "Columns",
    "Scores",
    order=1,
    help="How often each column is a reason for the oddest rows. If one column explains nearly all "
    "of them, it may just have a long tail, which --transform evens out.",
)
def columns(run: Run) -> View:
    bars = common_reasons(run.result)

    def opens(at: int) -> Rows:
        name = bars.labels[at]
        rows = [odd for odd in _oddest(run.result) if any(r.column == name for r in odd.reasons)]
        return records(run, f"Odd in {name}", rows, [name])

    return View("Columns", (bars,), (Link(bars, opens),))


@result_view(
    "label",
    "Known anomalies",
    "Scores",
    order=2,
    help="How well the ranking finds the rows that --label marks. ROC AUC is the chance that a "
    "known anomaly scores above another row. Precision is the share of known anomalies among the "
    "top rows, and recall is the share of all known anomalies that those rows hold.",
    applies=lambda result: result.agreement is not None,
)
def label(run: Run) -> View:
    known = run.result.agreement
    assert known is not None
    rows = [
        (count(top), percent(share), percent(known.chance, 1), percent(share * top / known.known))
        for top, share in known.precision.items()
    ]
    grid = Grid(("top", "precision", "chance", "recall"), rows, text_columns=())
    marked = f"{count(known.known)} of {count(known.rows, 'row')}"
    about = Line(f"{known.label} = {known.positive} in {marked}.")
    tops = list(known.precision)
    link = Link(grid, lambda at: scored_rows(run, f"The top {tops[at]:,}", most=tops[at]))
    return View("Known anomalies", (about, Beside(((roc_plot(run.result),), (grid,)))), (link,))
