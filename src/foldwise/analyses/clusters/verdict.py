"""Whether clusters are real: beside structureless data, over resamples, and by what they follow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from foldwise.analyses.clusters.problem import ClusterProblem, categories_of
from foldwise.analyses.clusters.result import STABLE, UNSTABLE, Solution
from foldwise.analyses.clusters.scores import cross_counts, mean_of
from foldwise.analyses.clusters.solutions import SCORED_ROWS, Found
from foldwise.engine import notices
from foldwise.engine.alert import Alert, Fix, Severity
from foldwise.engine.estimators.clustering import sample_rows
from foldwise.engine.predictions import Array
from foldwise.text.numbers import count, percent, score
from foldwise.text.wording import listed

_DEVIATIONS = 3
_MARGIN, _RELATIVE_MARGIN = 0.03, 0.15
"""A silhouette must beat the baseline by those deviations, and by the smaller of these."""
_MOST_CROSSING = 0.03
_SMALL_SHARE, _MOST_NOISE = 0.03, 0.3
_FOLLOWING = 0.95
_MOST_FOLLOWED_LEVELS = 20


@dataclass(frozen=True)
class Draw:
    """The scores of one structureless table, by k."""

    shape: str
    silhouettes: dict[int, float | None]
    crossings: dict[int, float]


def judged(
    problem: ClusterProblem, found: Found, draws: Sequence[Draw], stability: Mapping[int, Array]
) -> dict[int, Solution]:
    """Return the solutions with their baselines, stabilities and alerts."""
    baselines, solutions = _baselines(problem, draws, list(found.solutions)), {}
    for k, solution in found.solutions.items():
        means = map(mean_of, stability[k].T)
        pairs = zip(solution.clusters, means, strict=True)
        solution = replace(solution, clusters=tuple(replace(c, stability=s) for c, s in pairs))
        by_chance = min(draw.crossings.get(k, 1.0) for draw in draws)
        is_separated = (
            found.crossings[k] < min(_MOST_CROSSING, by_chance / 3)
            and _count_stable(solution, UNSTABLE) >= 2
            and _noise_share(solution) < _MOST_NOISE
        )
        baseline, needed = baselines[k]
        solutions[k] = replace(
            solution, baseline=baseline, needed=needed, is_separated=bool(is_separated)
        )
    real = [own.k for own in solutions.values() if _has_structure(problem, found, own)]
    rows = sample_rows(len(problem.train), SCORED_ROWS, problem.spec.seed)
    columns = {name: problem.X[name].iloc[problem.train[rows]] for name in categories_of(problem)}
    levels = {name: own.factorize(use_na_sentinel=False)[0] for name, own in columns.items()}
    for k, solution in solutions.items():
        labels = found.arrays["labels"][str(solution.k)][rows]
        doubts = dict(_doubts(problem, found, solution, real, _followed(labels, levels)))
        alerts = (*doubts.values(), *([] if doubts else _cautions(solution)))
        solutions[k] = replace(solution, doubt=next(iter(doubts), None), alerts=alerts)
    return solutions


def _baselines(
    problem: ClusterProblem, draws: Sequence[Draw], ks: list[int]
) -> dict[int, tuple[float, float]]:
    """Return for each k the harder shape's mean silhouette, and the silhouette that beats it."""
    means, needed = [], []
    for shape in dict.fromkeys(draw.shape for draw in draws):
        own = [draw.silhouettes for draw in draws if draw.shape == shape]
        scores = np.array([[each.get(k) or 0.0 for k in ks] for each in own])
        mean, variance = scores.mean(axis=0), scores.var(axis=0, ddof=1)
        least = np.minimum(_MARGIN, _RELATIVE_MARGIN * np.abs(mean))
        # Few draws give a rough variance, so it is averaged with that of the other values of k.
        deviation = np.sqrt((variance + variance.mean()) / 2)
        bar = mean + np.maximum(_DEVIATIONS * deviation, least)
        if problem.method.by_density:  # its scores jump between 0 and those of chance clusters
            bar = np.minimum(bar, scores.max(axis=0) + _MARGIN)
        means.append(mean)
        needed.append(bar)
    pairs = zip(np.max(means, axis=0).tolist(), np.max(needed, axis=0).tolist(), strict=True)
    return dict(zip(ks, pairs, strict=True))


def _count_stable(solution: Solution, least: float) -> int:
    rows = sum(cluster.size for cluster in solution.clusters)
    large = (each for each in solution.clusters if each.size >= _SMALL_SHARE * rows)
    return sum((cluster.stability or 0) >= least for cluster in large)


def _noise_share(solution: Solution) -> float:
    return solution.noise / (solution.noise + sum(each.size for each in solution.clusters))


def _prefers_one(found: Found, solution: Solution) -> bool:
    one = found.one_cluster_bic
    return one is not None and solution.bic is not None and one <= solution.bic


def _has_structure(problem: ClusterProblem, found: Found, solution: Solution) -> bool:
    if solution.silhouette is None or _prefers_one(found, solution):
        return False
    recurs = any((each.stability or 0) >= UNSTABLE for each in solution.clusters)
    if problem.method.by_density:  # it may find nothing in the baseline, which is then 0
        recurs = _count_stable(solution, STABLE) >= 2
    return solution.is_separated or (recurs and solution.silhouette > (solution.needed or 0))


def _followed(labels: Array, levels: Mapping[str, Array]) -> dict[str, float]:
    """Return the categories that alone tell a row's cluster, with the share that each places."""
    k, followed = int(labels.max()) + 1, {}
    for name, codes in levels.items():
        if k >= 2 and codes.max() < min(_MOST_FOLLOWED_LEVELS, len(codes) // 4):
            counts = cross_counts(codes, labels, (int(codes.max()) + 1, k))
            placed, by_chance = counts.max(axis=1).sum(), counts.sum(axis=0).max()
            if placed - by_chance > _FOLLOWING * (counts.sum() - by_chance):
                followed[name] = float(placed / counts.sum())
    return followed


def _doubts(
    problem: ClusterProblem,
    found: Found,
    solution: Solution,
    real: Sequence[int],
    followed: Mapping[str, float],
) -> Iterator[tuple[str, Alert]]:
    """Yield each reason not to trust the clusters, in a few words and as an alert."""
    sizes = [cluster.size for cluster in solution.clusters]
    if sizes[1:] and sizes[1] <= max(_SMALL_SHARE * sum(sizes), 3) and sizes[0] > 0.85 * sum(sizes):
        yield (
            "only outliers",
            notices.OUTLIER_CLUSTERS.alert(
                f"The clusters only split off {count(sum(sizes[1:]), 'outlier')}: the other "
                f"{sizes[0]:,} rows are one cluster. Filter them with --where, or use --transform."
            ),
        )
    if followed:
        names = tuple(sorted(followed, key=lambda name: -followed[name]))
        is_all = len(names) == len(problem.features)
        fix = None if is_all else Fix(f"Drop {listed(names, 3)}", {"drop": list(names)})
        also = f" The same goes for {listed(names[1:], 2)}." if names[1:] else ""
        message = (
            f"The clusters merely follow {names[0]}, which alone places "
            f"{percent(followed[names[0]])} of the rows.{also}"
        )
        yield f"follows {names[0]}", notices.FOLLOWS_CATEGORY.alert(message, names, fix)
    if solution.k not in real:
        advice = f" Try k = {listed(real, 3).replace(' and ', ' or ')}." if real else ""
        reason = _why_none(problem, found, solution)
        yield "no structure", notices.NO_STRUCTURE.alert(f"No structure: {reason}.{advice}")
    elif (share := _noise_share(solution)) >= _MOST_NOISE:
        message = (
            f"{percent(share)} of the rows are in no cluster, and the silhouette ignores them. "
            "Use a smaller min_samples, or another method."
        )
        yield "much noise", notices.OUTLIER_CLUSTERS.alert(message)


def _why_none(problem: ClusterProblem, found: Found, solution: Solution) -> str:
    if solution.silhouette is None:
        return f"{problem.model} finds {'only one cluster' if solution.k else 'no dense region'}"
    if _prefers_one(found, solution):
        return "by BIC, one Gaussian fits these rows better"
    if solution.silhouette > (solution.needed or 0):
        return "these clusters do not recur when the rows are resampled"
    return (
        f"a silhouette of {score(solution.silhouette)} does not clearly beat the "
        f"{score(solution.baseline)} of structureless data with the same spread"
    )


def _cautions(solution: Solution) -> Iterator[Alert]:
    """Yield what is wrong with some clusters, where the clustering as a whole is sound."""
    rows = sum(cluster.size for cluster in solution.clusters)
    tiny = [c.number for c in solution.clusters if c.size <= max(rows / 200, min(3, rows / 20))]
    if tiny:
        message = f"Only a few outliers are in {_clusters(tiny)}."
        yield notices.OUTLIER_CLUSTERS.alert(message, severity=Severity.INFO)
    weak = [
        cluster.number
        for cluster in solution.clusters
        if cluster.stability is not None and cluster.stability < UNSTABLE
    ]
    if weak := [number for number in weak if number not in tiny]:
        message = f"Resampling the rows breaks up {_clusters(weak)}: stability is below {UNSTABLE}."
        yield notices.UNSTABLE_CLUSTERS.alert(message)


def _clusters(numbers: Sequence[int]) -> str:
    return f"cluster{'s' if numbers[1:] else ''} {listed(numbers)}"
