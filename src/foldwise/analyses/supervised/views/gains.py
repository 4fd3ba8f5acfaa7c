"""Cumulative gains and lift, by decile."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from foldwise.analyses.supervised.views import held_out_words
from foldwise.analyses.supervised.views.curves import DIAGONAL, UNIT
from foldwise.analyses.supervised.views.held_rows import held_rows
from foldwise.analyses.supervised.views.threshold import threshold
from foldwise.charts.chart import Axis, Plot, Series
from foldwise.engine.explanations.confusion import is_binary
from foldwise.engine.explanations.errors import measures
from foldwise.engine.explanations.gains import DECILES, Gains, gains
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.result import Result
from foldwise.text.numbers import count, fixed, percent, score
from foldwise.views.blocks import Beside, Grid, Line, View
from foldwise.views.links import Link, Rows
from foldwise.views.result_view import Choice, RunContext, result_view

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

_QUARTERS = tuple((share, percent(share)) for share in (0.0, 0.25, 0.5, 0.75, 1.0))
_DEPTH = Axis("top rows taken", UNIT, ticks=_QUARTERS[::2])


@result_view(
    "gains",
    "Gains",
    threshold.group,
    order=1,
    applies=is_binary,
    choices=(Choice("curve", lambda run: ("gains", "lift")),),
    help="The rows are ranked by their probability, and cut into ten equal parts, or deciles. "
    "From is a decile's lowest probability, found its positive rows, and rate their share of it. "
    "Lift is that rate over the rate of all rows, so 3 means three times as many as a random "
    "choice finds. Gain is the share of all positives found so far, and its curve should rise "
    "far above the diagonal. If you can act on only some rows, read here how many to take.",
)
def gains_view(run: RunContext[Result], curve: str) -> View:
    found = run.explain(gains)
    rows = [
        (
            *(percent(number / DECILES), score(one.lowest), count(round(one.positives))),
            *(percent(one.rate), fixed(one.lift, 1), percent(one.gain)),
        )
        for number, one in enumerate(found.deciles, 1)
    ]
    size = "" if run.spec.weight else f" of {count(round(found.rows / DECILES), 'row')}"
    header = ("top", "from", "found", "rate", "lift", "gain")
    grid = Grid(header, rows, f"Deciles{size}", text_columns=())
    # A large window has room under the table for the other curve.
    other = [_plot(run, found, "gains" if curve == "lift" else "lift")] * (run.room != "small")
    figures = Beside(((grid, *other), (_plot(run, found, curve),)))

    def its_rows(at: int) -> Rows:
        def inside(held: Predictions, problem: Problem) -> Array:
            chance = measures(held, problem.positive)
            low = found.deciles[at].lowest
            high = found.deciles[at - 1].lowest if at else math.inf
            return np.asarray((chance == low) | ((chance > low) & (chance < high)))

        return held_rows(run, f"Decile {at + 1}", inside)

    blocks = figures, Line(gains_sentence(run, found))
    return View("Gains and lift", blocks, (Link(grid, its_rows),))


def gains_sentence(run: RunContext[Result], found: Gains) -> str:
    """Return what taking the top fifth of the rows achieves."""
    gain = found.deciles[1].gain
    return (
        f'The 20% of rows with the highest probability hold {percent(gain)} of all "'
        f'{run.result.positive}" rows, {fixed(gain * 5, 1)} times what a random choice would.'
    )


def _plot(run: RunContext[Result], found: Gains, curve: str) -> Plot:
    colour = (run.result.classes or ()).index(run.result.positive)
    if curve == "lift":
        series = (
            Series(UNIT, (1, 1), style="guide"),
            Series(found.depth, found.lift, colour=colour),
        )
        return Plot(f"Lift, {held_out_words(run)}", series, _DEPTH, Axis("lift so far"))
    line = Series((0, *found.depth), (0, *found.gain), colour=colour)
    reached = Axis("positives found", UNIT, ticks=_QUARTERS)
    return Plot(f"Gains, {held_out_words(run)}", (DIAGONAL, line), _DEPTH, reached)
