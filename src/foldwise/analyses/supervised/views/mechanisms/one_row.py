"""One row's prediction, worked by hand: the neighbours' vote, and naive Bayes multiplied out."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import numpy as np

from foldwise.analyses.supervised.views import Group, target_transform
from foldwise.charts.chart import Axis, Bars, Plot, Series
from foldwise.engine.explanations.mechanisms.one_row import (
    Cell,
    Neighbour,
    Surroundings,
    bayes_product,
    neighbours,
    row_numbers,
)
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import as_floats
from foldwise.errors import InputError
from foldwise.text.numbers import count, fixed, number, percent
from foldwise.text.safe import shorten
from foldwise.text.wording import class_noun
from foldwise.views.blocks import BarColumn, Block, Grid, Line, View
from foldwise.views.links import Link, Rows, RowSet
from foldwise.views.result_view import Choice, RunContext, result_view

MOST_FACTORS = 10
MOST_CLASSES = 4
CELL_WIDTH = 20


def _number(typed: str) -> int:
    digits = typed.strip().replace(",", "")
    if not (digits.isdecimal() and len(digits) < 16):
        raise InputError(f'"{typed}" is not a row number. Rows count from 1.', "view")
    return int(digits)


def _step(run: RunContext[Result], row: str, steps: int) -> str:
    numbers, now = run.explain(row_numbers).numbers, _number(row)
    at = (bisect_right(numbers, now) - 1 if steps > 0 else bisect_left(numbers, now)) + steps
    return str(numbers[at]) if 0 <= at < len(numbers) else row


ROW = Choice(
    "row",
    lambda run: [str(row) for row in run.explain(row_numbers).numbers],
    free=True,
    help="The number of a training row, counted from 1.",
    check=_number,
    arrows=True,
    step=_step,
)


@result_view(
    "neighbours",
    "Neighbours",
    Group.FEATURES,
    order=7,
    applies=lambda result: result.model == "knn" and result.task is not Task.MULTILABEL,
    lists_rows=True,
    choices=(ROW,),
    help="The training rows nearest to one row, and their vote, or for a number their mean. The "
    "row itself has no say. Distance is measured over all the features, after scaling and "
    "encoding, and the most telling few are shown. Left and right go from row to row. A close "
    "vote or distant neighbours mean an unsure prediction.",
)
def neighbours_view(run: RunContext[Result], row: str) -> View:
    found, target = run.explain(neighbours, row=_number(row)), run.result.target[0]

    def cells(one: Neighbour) -> tuple[str, ...]:
        if one.row is None:
            return (_spell(one.target), *[""] * len(one.cells))
        label = _spell(one.target) + (" (guessed)" if one.guessed else "")
        return (label, *map(_spell, one.cells))

    rows = [(f"{_number(row):,}", "", "", *cells(found.own))]
    rows += [
        (count(n.row) if n.row else "synthetic", fixed(n.distance, 3), percent(n.say), *cells(n))
        for n in found.nearest
    ]
    values = (found.own.target, *found.own.cells)
    words = tuple(at for at, value in enumerate(values, 3) if isinstance(value, str))
    header = ("row", "distance", "say", target, *found.columns)
    title = f"Row {_number(row):,} and its {count(len(found.nearest), 'nearest neighbour')}"
    if found.vote:
        shares = (
            f"{class_noun(name, after=' has')} {percent(s)}" for name, s in found.vote.items()
        )
        verdict = f"The vote: {', '.join(shares)}"
    else:
        transform = target_transform(run)
        scale = f", on the {transform} scale," if transform else ""
        verdict = f"Their mean{scale} is {number(found.mean)}"
    summary = Line(f"{verdict}. The row's own {target} is {_spell(found.own.target)}.")
    bars = BarColumn([None, *(one.distance for one in found.nearest)], after=1)
    grid = Grid(header, rows, title, text_columns=words, marked=(0,), charts=(bars,))
    picture: list[Block] = _shares("Share of the vote", found.vote)
    around = _surroundings(run, found.surroundings) if found.surroundings else []
    if around and run.room != "small":
        picture = around

    def opens(at: int) -> Rows | None:
        if (own := found.nearest[at - 1].row if at else _number(row)) is None:
            return None
        return Rows(f"Row {own:,}", lambda: RowSet(run.stored.problem().table, np.array([own - 1])))

    blocks = (summary, grid, *picture, *_calibration_note(run))
    return View("Neighbours", blocks, (Link(grid, opens),), lambda: around[:1])


def _shares(title: str, shares: dict[str, float]) -> list[Block]:
    names, values = [class_noun(name) for name in shares], list(shares.values())
    return [Bars(title, names, values, [percent(value) for value in values])] if shares else []


def _surroundings(run: RunContext[Result], found: Surroundings) -> list[Block]:
    classes, others = run.result.classes or (), found.others
    clouds = [Series(others.x, others.y, "other rows", "points")]
    if 0 < len(classes) <= MOST_CLASSES:
        own = ([n for n, c in enumerate(others.classes) if c == at] for at in range(len(classes)))
        clouds = [
            Series([others.x[n] for n in rows], [others.y[n] for n in rows], name, "points", at)
            for at, (name, rows) in enumerate(zip(map(class_noun, classes), own, strict=True))
        ]
    series = (
        *clouds,
        Series(found.nearest.x, found.nearest.y, "neighbours", "points", len(clouds)),
        Series(found.own.x, found.own.y, "this row", "marker"),
    )
    plot = Plot("Among the training rows", series, Axis(found.across), Axis(found.up))
    note = Line("Distance counts the other features too, so neighbours may look far.", "muted")
    return [plot, note] if run.result.features[2:] else [plot]


@result_view(
    "likelihoods",
    "Likelihoods",
    Group.FEATURES,
    order=7,
    applies=lambda result: result.model == "naive-bayes" and result.task is not Task.MULTILABEL,
    lists_rows=True,
    choices=(ROW,),
    help="Naive Bayes multiplied out for one row. Each class starts from its prior, its share of "
    "the training rows. That is multiplied by how likely each of the row's values is in the "
    "class: a smoothed share for a level, and the height of a bell curve for a number, which can "
    "exceed 1. The products are then scaled to add up to 100%. Each bar is how far its line "
    "favours one of the two likeliest classes. The arrow keys go from row to row. Enter on a "
    "value lists the training rows that share it, or for a number the nearest first.",
)
def likelihoods_view(run: RunContext[Result], row: str) -> View:
    found = run.explain(bayes_product, row=_number(row))
    likeliest = sorted(range(len(found.classes)), key=lambda at: -found.logs[at])[:MOST_CLASSES]
    shown = sorted(likeliest)

    def spelled(logs: Iterable[float]) -> list[str]:
        return [_from_log(log) for at, log in enumerate(logs) if at in shown]

    factors = sorted(
        found.factors,
        key=lambda one: min(one.logs[at] for at in shown) - max(one.logs[at] for at in shown),
    )
    rows = [("prior", *spelled(map(math.log, found.priors)))]
    rows += [
        (f"× {one.feature} = {_spell(one.value)}", *spelled(one.logs))
        for one in factors[:MOST_FACTORS]
    ]
    if rest := factors[MOST_FACTORS:]:
        together = map(sum, zip(*(one.logs for one in rest), strict=True))
        rows.append((f"× {count(len(rest), 'other feature')}", *spelled(together)))
    rows.append(("= product", *spelled(found.logs)))
    rows.append(("probability", *(percent(found.posteriors[at], 1) for at in shown)))
    names = [class_noun(name) for name in found.classes]
    best, *rivals = likeliest
    every = [[math.log(prior) for prior in found.priors], *(one.logs for one in factors)]
    leads = [logs[best] - logs[rival] for rival in rivals[:1] for logs in every]
    leads[MOST_FACTORS + 1 :] = [sum(leads[MOST_FACTORS + 1 :])] * bool(rest)
    favours = (
        BarColumn([*leads, None, None], len(shown), f"← {names[rival]}, {names[best]} →")
        for rival in rivals[:1]
    )
    header = ("", *(names[at] for at in shown))
    grid = Grid(header, rows, marked=(len(rows) - 1,), charts=tuple(favours))
    summary = f"Row {_number(row):,} is likeliest to be {names[best]}."
    summary += f" Its own {run.result.target[0]} is {found.actual}."
    if len(shown) < len(found.classes):
        summary += f" The {len(shown)} likeliest classes are shown."

    def opens(at: int) -> Rows:
        position = _number(row) - 1
        one = factors[at - 1] if 0 < at <= min(len(factors), MOST_FACTORS) else None
        if one is None or one.feature not in run.result.features:
            title = f"Row {position + 1:,}"
            return Rows(title, lambda: RowSet(run.stored.problem().table, np.array([position])))
        nearest = isinstance(one.value, int | float)
        title = f"Training rows {'nearest to' if nearest else 'with'} {rows[at][0][2:]}"
        return Rows(title, lambda: _alike(run.stored.problem(), one.feature, position, nearest))

    blocks: tuple[Block, ...] = (Line(summary), grid, *_calibration_note(run))
    return View("Naive Bayes", blocks, (Link(grid, opens),))


def _alike(problem: Problem, feature: str, position: int, nearest: bool) -> RowSet:
    """Return the training rows with one row's value of a feature, or all, the nearest first."""
    values, rows = as_floats(problem.table.frame[feature]), np.sort(problem.fitted)
    own, theirs = values[position], values[rows]
    if nearest:
        rows = rows[np.argsort(np.abs(theirs - own), kind="stable")]
    else:
        rows = rows[np.isnan(theirs) if np.isnan(own) else theirs == own]
    return RowSet(problem.table, rows, first_columns=(*problem.spec.target, feature))


def _calibration_note(run: RunContext[Result]) -> list[Line]:
    return [Line("This is before calibration.", "muted")] if run.spec.calibrate else []


def _spell(cell: Cell) -> str:
    if isinstance(cell, str):
        return shorten(cell, CELL_WIDTH)
    return "(missing)" if cell is None else number(cell)


def _from_log(log: float) -> str:
    """Return the number with this natural logarithm, even one that no float can hold.

    >>> _from_log(math.log(0.25)), _from_log(-2000)
    ('0.25', '2.58e-869')
    """
    if abs(log) < 700:
        return number(math.exp(log), 3)
    exponent, rest = divmod(log / math.log(10), 1)
    return f"{10**rest:.2f}e{exponent:.0f}"
