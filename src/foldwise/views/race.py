"""A race's rounds in words."""

from collections.abc import Sequence

from foldwise.engine.spec import Round
from foldwise.text.numbers import count


def round_words(this: Round) -> str:
    """Return a round's folds, and any lighter form of the model.

    >>> round_words(Round(folds=(4, 3), keep=6, lighter="without calibration"))
    'on folds 4 and 5 without calibration'
    """
    numbers = " and ".join(str(fold + 1) for fold in sorted(this.folds))
    folds = {1: f"fold {numbers}", 2: f"folds {numbers}"}
    where = folds.get(len(this.folds), count(len(this.folds), "fold"))
    return " ".join(filter(None, ("on", where, this.lighter)))


def race_words(rounds: Sequence[Round], entrants: Sequence[int]) -> str:
    """Return a sentence on a race, given the entrants of each round and then of the final.

    >>> race_words([Round(folds=(0,), keep=2)], [8, 2])
    'Raced 8 on fold 1, then 2 on every fold.'
    """
    places = (*map(round_words, rounds), "on every fold")
    stages = (f"{count(many)} {where}" for many, where in zip(entrants, places, strict=True))
    return f"Raced {', then '.join(stages)}."
