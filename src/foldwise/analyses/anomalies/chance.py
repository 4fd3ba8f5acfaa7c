"""What chance alone would give: the scores of structureless data, and a ranking of known rows."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import stats
from sklearn.metrics import auc, roc_curve

from foldwise.analyses.anomalies.problem import AnomalyProblem, model_call, spell_class
from foldwise.analyses.anomalies.result import Agreement
from foldwise.analyses.matrix import principal_axes, shuffled, stretched
from foldwise.codegen.call import build
from foldwise.engine.predictions import Array

DRAWS = 4
DRAWN_ROWS = 4096
RISK = 0.01
"""About how often structureless data passes each test."""
_TAIL = 5
"""The top scores of each draw, from which the limit is extrapolated."""
_FEW_VALUES = 12
_RARE = 0.02
_MOST_CORRELATED = 500


class Template:
    """What every draw needs to know of the prepared rows X, in which `numbers` are numeric."""

    def __init__(
        self, X: Array, features: Mapping[str, Sequence[int]], numbers: Sequence[int]
    ) -> None:
        self.X, self.features = X, features
        numeric, few = set(numbers), min(_FEW_VALUES, len(X) // 3)
        self.categories = [own for own in features.values() if own[0] not in numeric]
        self.smooth = [at for at in numbers if len(np.unique(X[:, at])) > max(few, 1)]
        self.spread = X[:, self.smooth].std(axis=0)
        self.axes: Array | None = None
        if 0 < len(self.smooth) <= _MOST_CORRELATED:
            ranks = stats.rankdata(X[:, self.smooth], axis=0)  # so that outliers do not shape them
            self.axes = principal_axes(stats.norm.ppf(ranks / (len(X) + 1)))


def structureless_scores(problem: AnomalyProblem, like: Template, draw: int) -> Array:
    """Return the scores of rows like the template's, from a model that is fitted to them.

    Their numbers are normal, with the same correlations. Features with few values are shuffled,
    and categories lose their rare levels.
    """
    random = np.random.default_rng([problem.spec.seed, draw])
    drawn = shuffled(like.X, like.features, random)
    for columns in like.categories:
        drawn[:, columns] = _without_rare_levels(drawn[:, columns], random)
    normal = random.standard_normal((len(drawn), len(like.smooth)))
    if like.axes is not None:
        normal = stretched(normal, like.axes)
    drawn[:, like.smooth] = normal * like.spread
    return np.asarray(-build(model_call(problem, len(drawn))).fit(drawn).score_samples(drawn))


def _without_rare_levels(encoded: Array, random: np.random.Generator) -> Array:
    """Give a common level to the rows whose own is far rarer than the average row's."""
    _, levels, counts = np.unique(encoded, axis=0, return_inverse=True, return_counts=True)
    sizes = counts[levels]
    is_rare = sizes < _RARE * sizes.mean()
    encoded[is_rare] = random.choice(encoded[~is_rare], int(is_rare.sum()))
    return encoded


def score_limit(draws: Sequence[Array], rows: int) -> float:
    """Return the score that the oddest of so many structureless rows rarely passes.

    The draws are too few to show it, so their top scores are taken to have an exponential tail.
    """
    scores = np.sort(np.concatenate(draws))
    tail = max(min(_TAIL * len(draws), len(scores) // 4), 1)
    start = scores[-tail - 1]
    expected = rows * tail / len(scores)
    # Features with few values give tied scores, which would make the tail seem to end.
    scale = max((scores[-tail:] - start).mean(), scores.std() / 5)
    return float(start + scale * np.log(expected / RISK))


def deviation_limit(cells: int) -> float:
    """Return how many standard deviations from the mean so many normal values rarely reach."""
    return float(stats.norm.isf(RISK / 2 / max(cells, 1)))


def agreement(problem: AnomalyProblem, scores: Array) -> Agreement | None:
    """Return how well the scores rank the known anomalies, if there is a label."""
    if problem.label is None:
        return None
    labels = problem.table.frame[problem.label].iloc[problem.train]
    scores = scores[labels.notna().to_numpy()]
    is_known = labels.dropna().isin([problem.positive]).to_numpy()
    known, rows = int(is_known.sum()), len(scores)
    false, true, _ = roc_curve(is_known, scores)
    # Interpolating counts a run of equal scores fairly, whatever the order of the file.
    listed = false * (rows - known) + true * known
    tops = sorted({known, *(top for top in (10, 100, 1000) if top < rows / 2)})
    test = stats.mannwhitneyu(scores[is_known], scores[~is_known], alternative="greater")
    shown = np.unique(np.searchsorted(false + true, np.linspace(0, 2, 201)).clip(max=len(true) - 1))
    return Agreement(
        label=problem.label,
        positive=spell_class(problem.positive),
        known=known,
        rows=rows,
        roc_auc=float(auc(false, true)),
        beats_chance=bool(test.pvalue < RISK),
        precision={
            top: round(float(np.interp(top, listed, true)) * known / top, 12) for top in tops
        },
        curve=(tuple(false[shown].tolist()), tuple(true[shown].tolist())),
    )
