"""Panes about the model under the leaderboard's cursor."""

from foldwise.analyses.comparison.leaderboard import Leaderboard, Row
from foldwise.analyses.comparison.view import label_of, metric_names
from foldwise.charts.chart import Axis, Plot, Series
from foldwise.engine.comparison_options import BASELINE
from foldwise.text.numbers import score
from foldwise.views.blocks import Grid, View
from foldwise.widgets.dashboard import Card

_WIDE = 150


def detail_cards(board: Leaderboard, row: Row, width: int) -> list[Card]:
    """Return the row's scores beside the best's and the baseline's, and what its time buys."""
    if board.best is None:
        return []
    baseline = (other for other in board.rows if other.model == BASELINE)
    scored = (own for own in (row, board.best, *baseline) if own.mean is not None)
    shown = list({own.model: own for own in scored}.values())
    cells = [
        (label_of(board, name), *(score(own.metrics.get(name)) for own in shown))
        for name in metric_names(board)
    ]
    grid = Grid(("", *(own.model for own in shown)), cells, marked=(0,))
    cards = [Card(View("Every metric", (grid,))), Card(_against_time(board, row))]
    if width >= _WIDE and len(board.best.folds) > 1:
        cards.append(Card(_by_fold(board, [own for own in shown if own.model != BASELINE])))
    return cards


def _against_time(board: Leaderboard, row: Row) -> View:
    def points(rows: list[Row]) -> tuple[list[float], list[float]]:
        known = [(own.seconds, own.mean) for own in rows if own.seconds and own.mean is not None]
        return [seconds for seconds, _ in known], [mean for _, mean in known]

    others = [own for own in board.rows if own is not row and own.model != BASELINE]
    series = (
        Series(*points(others), "others", "marker"),
        Series(*points([row]), row.model, "marker", colour=1),
    )
    plot = Plot("", series, Axis("seconds", log=True))
    return View(f"{label_of(board, board.plan.metric)} against time", (plot,))


def _by_fold(board: Leaderboard, rows: list[Row]) -> View:
    series = []
    for at, row in enumerate(rows):
        known = {fold: value for fold, value in enumerate(row.folds, 1) if value is not None}
        colour = len(rows) - 1 - at
        series.append(Series(list(known), list(known.values()), row.model, colour=colour))
    plot = Plot("", tuple(series), Axis("fold", whole=True))
    return View(f"{label_of(board, board.plan.metric)} by fold", (plot,))
