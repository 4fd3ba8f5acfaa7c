"""Panes about the model under the leaderboard's cursor."""

from textual.geometry import Size

from foldwise.analyses.comparison.leaderboard import Leaderboard, Row
from foldwise.analyses.comparison.view import label_of, metric_names
from foldwise.charts.chart import Axis, Plot, Series
from foldwise.engine.comparison_options import BASELINE
from foldwise.text.numbers import score
from foldwise.text.repeatable import REPEATABLE
from foldwise.views.blocks import Grid, View
from foldwise.views.runs import fold_lines
from foldwise.widgets.dashboard import Card, Cards

_TWO_PANES, _THREE_PANES = 100, 160
_TWO_ROWS = 24
_MOST_NAMED = 5
_WAITING = Plot("Waiting for the first model…", (), Axis("fold", (1, 2), ticks=((1, "1"),)))


def detail_cards(board: Leaderboard, row: Row | None, room: Size) -> Cards:
    """Return the row's scores beside the best's, fold by fold and by metric, as `room` allows."""
    scored = [own for own in board.rows if own.mean is not None]
    if not (scored or board.status.active):
        return []
    pair = [scored[0], row] if row and row in scored[1:] else scored[:2]
    label, cards, plots = label_of(board, board.plan.metric), [], []
    if len(scored[0].folds) > 1 if scored else board.plan.scored_to_fitted:
        plot = fold_lines([(own.model, own.folds) for own in pair]) if scored else _WAITING
        plots.append(Card(View(f"{label} by fold", (plot,))))
    tall = room.height >= _TWO_ROWS and room.width >= _TWO_PANES
    if plots and tall and room.width >= _THREE_PANES:  # So wide a list has the metrics itself.
        return [plots if REPEATABLE.get() else [*plots, _time_card(board, scored, row)]]
    if room.width >= _TWO_PANES or not plots:
        shown = [*pair, *(own for own in scored if own.model == BASELINE and own not in pair)]
        cards.append(Card(View("Every metric", (_metrics(board, shown),))))
    if (tall or room.width >= _THREE_PANES) and not REPEATABLE.get():
        cards.append(_time_card(board, scored, row))
    return [cards, plots] if tall else [cards + plots]


def _metrics(board: Leaderboard, rows: list[Row]) -> Grid:
    scores = [{board.plan.metric: row.mean} | row.metrics for row in rows]
    cells = [
        (label_of(board, name), *(score(own.get(name)) for own in scores))
        for name in metric_names(board)
    ]
    return Grid(("", *(row.model for row in rows)), cells, marked=(0,))


def _time_card(board: Leaderboard, scored: list[Row], chosen: Row | None) -> Card:
    """Return a point for each model but the baseline, with the chosen one marked.

    The leaders are named once the ranking has stopped moving.
    """
    points = {
        row.model: (row.seconds, row.mean)
        for row in scored
        if row.seconds and row.mean is not None and row.model != BASELINE
    }
    marked = chosen.model if chosen and chosen.model in points else None
    named = [] if board.status.active else list(points)[:_MOST_NAMED]
    rest = [point for model, point in points.items() if model not in named]
    series = [
        Series(points[model][:1], points[model][1:], model, "points", colour)
        for colour, model in enumerate(named)
        if model != marked
    ]
    if rest:
        times, means = zip(*rest, strict=True)
        series.append(Series(times, means, "others" if named else "", "points", len(named)))
    if marked:
        series.append(Series(points[marked][:1], points[marked][1:], marked, "marker"))
    plot = Plot("", tuple(series), Axis("seconds", log=True))
    title = f"{label_of(board, board.plan.metric)} against time taken"
    return Card(View(title, (plot,)))
