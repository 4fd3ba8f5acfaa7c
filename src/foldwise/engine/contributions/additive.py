"""Models whose raw score is a sum of one term for each feature.

A linear model is one. LightGBM and XGBoost split their scores that way themselves, by TreeSHAP.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.ensemble import VotingClassifier

from foldwise.engine.contributions.coalitions import Coalitions, Payoff
from foldwise.engine.contributions.lightgbm import lightgbm_contributions
from foldwise.engine.contributions.parts import Part
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.transforms import target_transform_of
from foldwise.engine.spec import Task


@dataclass(frozen=True, eq=False)
class Additive:
    terms: Callable[[Any], Array]
    """Takes prepared rows. Returns their terms by score, row and feature, then the intercept."""
    link: Callable[[Array], Array]
    """Turns scores into outputs. Both are on the first axis."""
    is_straight: bool
    """Whether the link only shifts and scales."""
    is_centred: bool
    """Whether each feature's terms already average zero over the training rows."""

    def payoff(self, terms: Array, background: Array) -> Payoff:
        """Return the predictions of rows with these terms, in which others are the background's."""
        outputs, rows, _ = terms.shape
        own = np.ascontiguousarray(np.moveaxis(terms[:, :, :-1], 2, 0))
        others = np.moveaxis(background[:, :, :-1], 0, 2)[..., None]
        starts = background.sum(axis=2).T[:, None, :, None]

        def payoff(coalitions: Coalitions) -> Array:
            changes = own - others[coalitions.references]
            scores = coalitions.sums(changes.reshape(*changes.shape[:2], -1))
            scores = scores.reshape(len(changes), -1, outputs, rows)
            scores += starts[coalitions.references]
            return np.moveaxis(self.link(np.moveaxis(scores, 2, 0)), 0, 2)

        return payoff


def additive_form(part: Part, background: Any) -> Additive | None:
    """Return the model as terms and a link, if that gives its predictions of the background."""
    model, wrappers = part.rest, []
    while hasattr(model, "regressor_"):
        wrappers.append(model)
        model = model.regressor_
    if isinstance(model, VotingClassifier) and len(model.estimators_) == 1:
        model = model.estimators_[0]  # XGBoost, with its labels encoded
    if part.owners is None or (link := _link(part, wrappers)) is None:
        return None
    width, features = len(part.owners), len(part.problem.features)
    owned = (np.ones(width + 1), (np.arange(width + 1), np.append(part.owners, features)))
    by_feature = sparse.csr_array(owned, shape=(width + 1, features + 1))
    library = type(model).__module__.partition(".")[0]
    is_booster = library in ("lightgbm", "xgboost") and not sparse.issparse(background)
    terms = _booster_terms(model, by_feature) if is_booster else _linear_terms(model, by_feature)
    if terms is None:
        return None
    scores, real = terms(background).sum(axis=2), part.predict(background)
    tolerance = 1e-4 * np.ptp(real) + 1e-12 * abs(real).max()
    if len(scores) != len(real) or not np.allclose(link(scores), real, rtol=0, atol=tolerance):
        return None
    is_straight = part.problem.task is Task.REGRESSION and not any(
        map(target_transform_of, wrappers)
    )
    return Additive(terms, link, is_straight, is_centred=is_booster)


def _linear_terms(model: Any, by_feature: Any) -> Callable[[Any], Array] | None:
    if not (hasattr(model, "coef_") and hasattr(model, "intercept_")):
        return None
    slopes = np.atleast_2d(model.coef_.toarray() if sparse.issparse(model.coef_) else model.coef_)
    if np.size(model.intercept_) not in (1, len(slopes)):
        return None
    weights = [by_feature[:-1] * each[:, None] for each in slopes]

    def terms(prepared: Any) -> Array:
        products = (prepared @ each for each in weights)
        found = np.stack([one.toarray() if sparse.issparse(one) else one for one in products])
        found[:, :, -1] = np.reshape(model.intercept_, (-1, 1))
        return found

    return terms


def _booster_terms(model: Any, by_feature: Any) -> Callable[[Any], Array]:
    def terms(prepared: Any) -> Array:
        if hasattr(model, "get_booster"):
            from xgboost import DMatrix

            found = model.get_booster().predict(DMatrix(prepared), pred_contribs=True)
        else:
            found = lightgbm_contributions(model.booster_, prepared)
        by_score = found.reshape(len(prepared), -1, by_feature.shape[0]).swapaxes(0, 1)
        return np.stack([each @ by_feature for each in by_score])

    return terms


def _link(part: Part, wrappers: list[Any]) -> Callable[[Array], Array] | None:
    problem = part.problem

    def untransformed(scores: Array) -> Array:
        values = scores.reshape(-1, 1)
        for wrapper in reversed(wrappers):
            values = wrapper.transformer_.inverse_transform(values)
        return values.reshape(scores.shape)

    if problem.task is Task.REGRESSION:
        return untransformed
    labels, known = problem.target.labels.tolist(), list(getattr(part.rest, "classes_", ()))
    if problem.task is Task.MULTILABEL or set(labels) != set(known):
        return None
    if problem.positive is None:
        order = [known.index(label) for label in labels]
        return lambda scores: softmax(scores, axis=0)[order]
    sign = -1 if labels[problem.positive] == known[1] else 1

    def sigmoid(scores: Array) -> Array:
        found = sign * scores
        np.exp(found, out=found)
        found += 1
        return np.asarray(np.reciprocal(found, out=found))

    return sigmoid
