"""A fitted linear model as weights on named columns, with selection and PCA folded back in."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse

from foldwise.engine.fitting.by_level import by_level
from foldwise.engine.fitting.pipelines import bare_pipeline
from foldwise.engine.inspection.collinear import Sketch
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.feature_origins import FeatureOrigin, origins
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Task

Link: TypeAlias = Literal["identity", "logit", "softmax", "ordinal"]


@dataclass(frozen=True, kw_only=True, eq=False)
class LinearForm:
    """One weighted sum of the prepared columns for each of `labels`."""

    link: Link
    labels: list[str]
    """The classes or labels, or the target's name for regression and ordinal models."""
    terms: list[FeatureOrigin]
    weights: Array
    """One row for each label and one column for each term."""
    constants: Array
    references: dict[str, str]
    """The reference level of each categorical column."""
    unselected: int
    """How many columns a selection left out."""
    model: Any
    """The last step."""
    steps: list[Any]
    """The fitted preprocessing steps. The terms are their output columns at `positions`."""
    positions: Array
    merged: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Each term that was merged because others determine it, mapped to those others."""
    redundant: frozenset[str] = frozenset()
    """The zero-weight terms that others determine, such as a category's last level."""

    @property
    def has_constant(self) -> bool:
        model = getattr(self.model, "estimators_", [self.model])[0]
        model = getattr(model, "regressor_", model)
        return getattr(model, "fit_intercept", True) or bool(self.references)

    @property
    def scales(self) -> Array:
        return np.array([term.scale for term in self.terms])

    @property
    def offsets(self) -> Array:
        return np.array([term.offset for term in self.terms])

    def matrix(self, X: Any) -> Any:
        """Return the terms' prepared values for typed features; sparse if the steps make it so."""
        for step in self.steps:
            X = by_level(step).transform(X)
        return (sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X))[:, self.positions]

    def against_first_class(self) -> "LinearForm":
        """Return a multinomial model as each class's log odds against the first."""
        return replace(
            self,
            labels=self.labels[1:],
            weights=self.weights[1:] - self.weights[0],
            constants=self.constants[1:] - self.constants[0],
        )


def linear_form(problem: Problem, pipeline: Any, *, with_references: bool) -> LinearForm:
    """Return the model as weights that reproduce its predictions for known levels.

    `with_references` moves the weight of each category's first level into the constant.
    """
    pipeline = bare_pipeline(pipeline)
    steps = pipeline.named_steps
    link, labels, weights, constants = _sums(problem, pipeline[-1])
    if "pca" in steps:
        weights = weights @ steps["pca"].components_
        constants = constants - weights @ steps["pca"].mean_
    making = [step for step in pipeline.steps[:-1] if step[0] not in ("resample", "select", "pca")]
    terms = origins(type(pipeline)([*making, pipeline.steps[-1]]))
    kept = np.ones(len(terms), dtype=bool)
    if "select" in steps:
        kept &= steps["select"].get_support()  # not the step's own array, as it changes below
    every = np.zeros((len(labels), len(terms)))
    every[:, kept] = weights
    unselected = int(np.count_nonzero(~kept))

    references = {}
    for column, levels in _levels_by_column(terms).items():
        if with_references and kept[levels].all():
            references[column] = str(terms[levels[0]].level)
            constants = constants + every[:, levels[0]]
            every[:, levels] -= every[:, levels[:1]]
            kept[levels[0]] = False
    if not with_references:
        # Coordinate descent leaves a rounding-size weight on one of two complementary levels.
        negligible = abs(every) < 1e-12 * abs(every).max(axis=1, keepdims=True)
        every[negligible & np.array([term.role == "level" for term in terms])] = 0
    positions = np.flatnonzero(kept)
    form = LinearForm(
        link=link,
        labels=labels,
        terms=[terms[position] for position in positions],
        weights=every[:, positions],
        constants=constants,
        references=references,
        unselected=unselected,
        model=pipeline[-1],
        steps=[step for _, step in making],
        positions=positions,
    )
    return _without_repeats(problem, form, keep_zeros=not with_references)


def _without_repeats(problem: Problem, form: LinearForm, *, keep_zeros: bool) -> LinearForm:
    """Return the form with each collinear term merged into the terms that determine it.

    A fit splits an effect among such terms arbitrarily. With `keep_zeros` only collinear pairs are
    merged, since merging into several terms would change zero weights.
    """
    if len(form.terms) < 2:
        return form
    sketch = Sketch.of(
        lambda rows: form.matrix(problem.X.iloc[rows]),
        problem.fitted,
        len(form.terms),
        centred=form.has_constant,
    )
    names, size = [term.name for term in form.terms], abs(form.weights).sum(axis=0)
    parts: dict[int, dict[int, float]] = {}
    for twins in sketch.twins():
        # Of a level and its opposite, the one that an L1 penalty kept names the term.
        kept = twins[np.argmax(size[twins])] if keep_zeros else twins[0]
        first = next(each for each in twins.tolist() if sketch.factor(each, kept) > 0)
        parts |= {each: {first: sketch.factor(each, first)} for each in twins if each != first}
    weights, constants = form.weights.copy(), form.constants.copy()

    def merge(found: dict[int, dict[int, float]]) -> None:
        for position, factors in found.items():
            others, shares = list(factors), np.array(list(factors.values()))
            weights[:, others] += weights[:, [position]] * shares
            shift = sketch.means[position] - sketch.means[others] @ shares
            constants[:] += weights[:, position] * shift

    merge(parts)
    rest, redundant = np.setdiff1d(np.arange(len(names)), list(parts)), []
    if keep_zeros:
        idle = np.asarray(~weights.any(axis=0))
        sums = sketch.sums(rest[np.argsort(idle[rest], kind="stable")])
        redundant = [names[position] for position in sums if idle[position]]
    else:
        sums = sketch.sums(rest)
        if totals := _totals(sums, form.terms):
            sums = sketch.sums(rest[np.argsort(np.isin(rest, totals), kind="stable")])
        merge(sums)
        parts |= sums
        rest = np.setdiff1d(rest, list(sums))
    return replace(
        form,
        terms=[form.terms[position] for position in rest],
        weights=weights[:, rest],
        constants=constants,
        positions=form.positions[rest],
        merged={names[at]: tuple(names[other] for other in parts[at]) for at in sorted(parts)},
        redundant=frozenset(redundant),
    )


def _totals(sums: dict[int, dict[int, float]], terms: list[FeatureOrigin]) -> list[int]:
    """Return the numeric terms that are totals of others, and yet were kept in place of a part.

    With all parts but one held fixed, a total's coefficient would be only that part's effect.
    """
    found = []
    for shares in sums.values():
        added = [position for position, share in shares.items() if share > 0]
        if len(added) == 1 < len(shares) and terms[added[0]].role == "number":
            found += added
    return found


def spreads(matrix: Any) -> Array:
    """Return the standard deviation of each column of a dense or sparse matrix."""
    if not sparse.issparse(matrix):
        return np.asarray(matrix.std(axis=0))
    variance = np.ravel(sparse.csr_array(matrix).power(2).mean(0)) - np.ravel(matrix.mean(0)) ** 2
    return np.asarray(np.sqrt(np.maximum(variance, 0)))


def _levels_by_column(terms: list[FeatureOrigin]) -> dict[str, list[int]]:
    levels = defaultdict(list)
    for position, term in enumerate(terms):
        if term.role == "level":
            levels[term.columns[0]].append(position)
    return levels


def _sums(problem: Problem, model: Any) -> tuple[Link, list[str], Array, Array]:
    """Return the link, and the labels, weights and constants of the model's sums."""
    target = list(problem.spec.target)
    if problem.task is Task.REGRESSION:
        scale, mean = 1.0, 0.0
        while hasattr(model, "regressor_"):
            if type(scaler := model.transformer_).__name__ == "StandardScaler":
                scale, mean = scaler.scale_[0], scaler.mean_[0]
            model = model.regressor_
        weights, constants = np.atleast_2d(model.coef_), np.atleast_1d(model.intercept_)
        return "identity", target, weights * scale, constants * scale + mean
    if hasattr(model, "thresholds_"):
        return "ordinal", target, np.atleast_2d(model.coef_), np.zeros(1)
    labels = target if problem.task is Task.MULTILABEL else class_names(problem, model.classes_)
    if problem.task is Task.MULTICLASS and len(labels) == 2:
        model = getattr(model, "estimators_", [model])[0]  # one against the rest is one model
    if hasattr(model, "estimators_"):
        # A label that never varies in the training rows gets a constant, which has no weights.
        pairs = zip(labels, model.estimators_, strict=True)
        fits = {label: each for label, each in pairs if hasattr(each, "coef_")}
        weights = np.concatenate([each.coef_ for each in fits.values()])
        return "logit", list(fits), weights, np.concatenate([m.intercept_ for m in fits.values()])
    if len(labels) > 2:
        # SGD fits each class against the rest, inside one estimator.
        link: Link = "logit" if type(model).__name__ == "SGDClassifier" else "softmax"
        return link, labels, model.coef_, model.intercept_
    positive = labels[1] if problem.positive is None else (problem.classes or ())[problem.positive]
    sign = 1 if positive == labels[1] else -1
    return "logit", [positive], sign * model.coef_, sign * model.intercept_


def class_names(problem: Problem, labels: Array) -> list[str]:
    """Return the file's spelling of the labels that a model holds."""
    spelled = dict(zip(problem.target.labels.tolist(), problem.classes or (), strict=True))
    return [spelled[label] for label in labels.tolist()]
