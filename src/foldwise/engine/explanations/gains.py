"""Gains and lift: how many of the positives are among the rows with the highest probabilities."""

from dataclasses import dataclass

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.stats.scored_rows import Sweep
from foldwise.errors import InputError

DECILES = 10
_STEPS = 5
"""The curve's points in each decile."""


@dataclass(frozen=True, kw_only=True)
class Decile:
    """A tenth of the rows. Counts are weighted, and rows that tie are shared out evenly."""

    lowest: float
    """The least probability in it."""
    positives: float
    rate: float
    lift: float
    gain: float
    """The share of all positives that are in this decile or an earlier one."""


@dataclass(frozen=True, kw_only=True)
class Gains:
    rows: float
    rate: float
    """The share of all rows that are positive."""
    depth: tuple[float, ...]
    """With `gain` and `lift`: the curves, by the share of the rows that is taken."""
    gain: tuple[float, ...]
    lift: tuple[float, ...]
    deciles: tuple[Decile, ...]


@explanation("gains")
def gains(context: Context) -> Gains:
    result, rows = context.result, context.held_out
    if rows.probability is None or result.classes is None or result.positive is None:
        raise InputError("Gains need probabilities for a target with two classes.")
    positive = result.classes.index(result.positive)
    sweep = Sweep.of(rows.actual == positive, rows.probability[:, positive], rows.weight)
    if not sweep.has_both_classes:
        raise InputError("These rows are all of one class, so they have no gains.")
    total, positives = sweep.tp[-1] + sweep.fp[-1], sweep.tp[-1]
    taken, repeats = (sweep.tp + sweep.fp) / total, len(rows) / len(np.unique(rows.row))
    depth = np.linspace(0, 1, DECILES * _STEPS + 1)
    gain = np.interp(depth, taken, sweep.tpr)
    reached = gain[::_STEPS]
    lowest = sweep.threshold[np.searchsorted(taken, depth[_STEPS::_STEPS] - 1e-12)]
    deciles = (
        Decile(
            lowest=float(least),
            positives=float(share * positives / repeats),
            rate=float(share * DECILES * positives / total),
            lift=float(share * DECILES),
            gain=float(so_far),
        )
        for least, share, so_far in zip(lowest, np.diff(reached), reached[1:], strict=True)
    )
    return Gains(
        rows=float(total / repeats),
        rate=float(positives / total),
        depth=tuple(depth[1:].tolist()),
        gain=tuple(gain[1:].tolist()),
        lift=tuple((gain[1:] / depth[1:]).tolist()),
        deciles=tuple(deciles),
    )
