"""A raced comparison's scores by round, which each run keeps in its folder."""

from collections.abc import Collection

from foldwise.analyses.comparison.comparer import comparer_of
from foldwise.engine.search.race import survivors
from foldwise.runs.store.comparisons import Comparison
from foldwise.runs.store.files import read_json, write_json
from foldwise.runs.store.run import StoredRun

ROUNDS = "rounds.json"


def round_scores(run: StoredRun) -> list[float | None]:
    """Return the run's score in each round that it has been through."""
    path = run.folder / ROUNDS
    return read_json(path, list[float | None]) if path.exists() else []


def record_rounds(run: StoredRun, scores: list[float | None]) -> None:
    write_json(run.folder / ROUNDS, scores)


def losers(comparison: Comparison, number: int) -> Collection[str]:
    """Return the ids of the runs that were scored in a round, and do not go on from it."""
    from foldwise.engine.scoring.scores import mean_score

    plan, losses = comparison.plan, {}
    loss = comparer_of(plan.analysis).analysis.loss
    for run in comparison.runs().values():
        if len(scores := round_scores(run)) > number:
            mean = mean_score(plan.metric, scores[: number + 1])
            losses[run.id] = None if mean is None else loss(plan.metric, mean)
    return losses.keys() - survivors(losses, plan.rounds[number].keep)
