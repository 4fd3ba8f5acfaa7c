"""What the final fit chose: MARS's hinges, a Bayesian network's links, and a subset's path."""

from dataclasses import dataclass

import numpy as np

from foldwise.engine.explanations import Context, explanation


@dataclass(frozen=True)
class Hinge:
    """`max(0, sign * (feature - knot))` in the feature's own units, or with a sign of 0, itself."""

    feature: str
    knot: float
    sign: int


@dataclass(frozen=True)
class Hinges:
    intercept: float
    terms: tuple[tuple[float, tuple[Hinge, ...]], ...]
    """Each coefficient, with the hinges that it multiplies."""
    target_transform: str | None


@explanation("hinges", follows_test=False)
def hinges(context: Context) -> Hinges:
    from foldwise.engine.preprocessing.feature_origins import origins
    from foldwise.engine.preprocessing.transforms import target_transform_of

    last, columns = context.pipeline[-1], origins(context.pipeline)
    model, terms = getattr(last, "regressor_", last), []
    for slope, term in zip(model.slopes_, model.terms_, strict=True):
        own = [(columns[hinge.feature], hinge) for hinge in term]
        factors = (Hinge(one.name, one.unscaled(hinge.knot), hinge.sign) for one, hinge in own)
        terms.append((float(slope / np.prod([one.scale for one, _ in own])), tuple(factors)))
    return Hinges(model.intercept_, tuple(terms), target_transform_of(last))


@dataclass(frozen=True)
class Network:
    features: tuple[str, ...]
    parents: tuple[int, ...]
    """The position of the feature that each one depends on, or -1 for the root."""
    bits: tuple[float, ...]
    """Each feature's mutual information with its parent, given the class."""


@explanation("network", follows_test=False)
def network(context: Context) -> Network:
    from foldwise.engine.fitting.pipelines import bare_pipeline
    from foldwise.engine.preprocessing.feature_origins import origins

    pipeline = bare_pipeline(context.pipeline)
    model, names = pipeline[-1], tuple(origin.name for origin in origins(pipeline))
    return Network(names, tuple(model.parents_.tolist()), tuple(model.information_.tolist()))


@dataclass(frozen=True)
class SubsetPath:
    features: tuple[str, ...]
    """The prepared columns that the search chose among."""
    subsets: tuple[tuple[int, ...], ...]
    errors: tuple[float | None, ...]
    """Each subset's RMSE, Brier score or pinball loss on the search's own folds."""
    kept: int
    """The position in the path of the subset that was kept."""
    fixed: int = 0
    """How many of the first columns are in every subset, being categories."""


@explanation("subset-path", follows_test=False)
def subset_path(context: Context) -> SubsetPath:
    from foldwise.engine.fitting.pipelines import bare_pipeline
    from foldwise.engine.preprocessing.feature_origins import steps_with_inputs

    steps = steps_with_inputs(bare_pipeline(context.pipeline))
    search, columns = next(pair for pair in steps if type(pair[0]).__name__ == "SubsetSearch")
    subsets, errors = zip(*search.path_, strict=True)
    power = 1 if context.result.classes or context.result.quantile else 0.5
    return SubsetPath(
        features=tuple(origin.name for origin in columns),
        subsets=subsets,
        errors=tuple(max(error, 0) ** power if error < np.inf else None for error in errors),
        kept=subsets.index(tuple(search.get_support(indices=True).tolist())),
        fixed=search.fixed,
    )
