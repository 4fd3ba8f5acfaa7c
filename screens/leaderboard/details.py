"""Panes about the model under the leaderboard's cursor."""

from textual.geometry import Size

from foldwise.analyses.comparison.leaderboard import Leaderboard, Row
from foldwise.analyses.comparison.view import label_of, metric_names
from foldwise.charts.chart import Bars
from foldwise.engine.comparison_options import BASELINE
from foldwise.text.numbers import duration, score
from foldwise.views.blocks import Grid, View
from foldwise.views.runs import fold_lines
from foldwise.widgets.dashboard import Card, Cards

_TWO_PANES, _THREE_PANES = 100, 160
_TWO_ROWS = 24


def detail_cards(board: Leaderboard, row: Row, room: Size) -> Cards:
    """Return the row's scores beside the best's, fold by fold and by metric, as `room` allows."""
    scored = [own for own in board.rows if own.mean is not None]
    if not scored:
        return []
    pair = [scored[0], row] if row in scored[1:] else scored[:2]
    cards, plots = [], []
    if len(scored[0].folds) > 1:
        plot = fold_lines([(own.model, own.folds) for own in pair])
        plots.append(Card(View(f"{label_of(board, board.plan.metric)} by fold", (plot,))))
    if room.width >= _TWO_PANES or not plots:
        shown = [*pair, *(own for own in scored if own.model == BASELINE and own not in pair)]
        cells = [
            (
                label_of(board, name),
                *(score(({board.plan.metric: own.mean} | own.metrics).get(name)) for own in shown),
            )
            for name in metric_names(board)
        ]
        grid = Grid(("", *(own.model for own in shown)), cells, marked=(0,))
        cards.append(Card(View("Every metric", (grid,))))
    tall = room.height >= _TWO_ROWS and room.width >= _TWO_PANES
    if tall or room.width >= _THREE_PANES:
        quickest = sorted(scored, key=lambda own: own.seconds or 0)
        seconds = [own.seconds for own in quickest]
        bars = Bars("", [own.model for own in quickest], seconds, [*map(duration, seconds)])
        cards.append(Card(View("Time taken, the quickest first", (bars,))))
    return [cards, plots] if tall else [cards + plots]
