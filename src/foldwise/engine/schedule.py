"""Cuts candidates and folds into units of work."""

from collections.abc import Sequence

from foldwise.engine.problem import Problem
from foldwise.engine.units import Candidate, Unit


def schedule(
    problem: Problem, paths: Sequence[tuple[int, ...]], candidates: Sequence[Candidate]
) -> list[Unit]:
    """Return units that score each candidate on each fold."""
    return [Unit(path, (candidate,)) for candidate in candidates for path in paths]
