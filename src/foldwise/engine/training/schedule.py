"""Divides candidates and folds into units of work."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from foldwise.engine.fitting.prepared_folds import CACHE_BYTES
from foldwise.engine.models.catalogue import MEMBERS, MODELS
from foldwise.engine.preprocessing.pipeline import STEPS
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Task
from foldwise.engine.training.cost import fit_cost
from foldwise.engine.units import Candidate, Unit

UNIT_SECONDS = 0.25
"""Quick fits are batched up to about this long, to keep the recording overhead low."""
SLOW_SECONDS = 3.0
SHARED_PREDICTIONS = 20_000_000
"""The most numbers that the outcomes of one shared fit may hold."""


def schedule(
    problem: Problem, paths: Sequence[tuple[int, ...]], candidates: Sequence[Candidate]
) -> list[Unit]:
    """Return units that score each candidate on each fold.

    They are ordered by candidate, so that a stopped search has complete candidates. If the
    preprocessed folds are too large to cache, they are ordered by fold instead.
    """
    by_preparation = defaultdict(list)
    for candidate in candidates:
        steps = [(name, value) for name, value in candidate.params.items() if name in STEPS]
        by_preparation[repr(sorted(steps))].append(candidate)
    units = []
    for alike in by_preparation.values():
        groups = _groups(problem, alike)
        if 8 * len(problem.train) * fit_cost(problem, alike[0]).columns * len(paths) < CACHE_BYTES:
            units += [Unit(path, group) for group in groups for path in paths]
        else:
            units += [Unit(path, group) for path in paths for group in groups]
    return units


def _groups(problem: Problem, candidates: list[Candidate]) -> list[tuple[Candidate, ...]]:
    model = candidates[0].model
    along = _along(model)
    sharing = defaultdict(list)
    for candidate in candidates:
        sharing[shared_key(candidate)].append(candidate)
    if problem.task is Task.MULTILABEL or len(sharing) == len(candidates):
        return _batches(problem, candidates)
    usual = MODELS[model].defaults(problem.task)[along[0]]
    most = max(2, SHARED_PREDICTIONS // (len(problem.train) * len(problem.classes or "-")))
    groups: list[tuple[Candidate, ...]] = []
    for group in sharing.values():
        group.sort(key=lambda each: -float(each.params.get(along[0], usual) or 0))
        groups += reversed(list(_pieces(problem, group, most)))
    return groups


def _pieces(problem: Problem, group: list[Candidate], most: int) -> Iterator[tuple[Candidate, ...]]:
    """Split a group, slowest first, so that no quick candidate waits for a far slower one."""
    while group:
        size, slowest = min(most, len(group)), fit_cost(problem, group[0]).seconds
        if slowest > SLOW_SECONDS:
            size = sum(fit_cost(problem, each).seconds > slowest / 10 for each in group[:size])
        yield tuple(group[:size])
        group = group[size:]


def shared_key(candidate: Candidate) -> str:
    """Return a key that is equal for candidates that one shared fit can score together."""
    along = _along(candidate.model)
    return repr(sorted(item for item in candidate.params.items() if item[0] not in along))


def _along(model: str) -> tuple[str, ...]:
    return shared.along if (shared := MEMBERS[model].shared_fit) else ()


def _batches(problem: Problem, candidates: list[Candidate]) -> list[tuple[Candidate, ...]]:
    batches: list[list[Candidate]] = []
    room = 0.0
    for candidate in candidates:
        seconds = fit_cost(problem, candidate).seconds
        if seconds > room:
            batches.append([])
            room = UNIT_SECONDS
        batches[-1].append(candidate)
        room -= seconds
    return [tuple(batch) for batch in batches]
