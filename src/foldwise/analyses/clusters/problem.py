"""What a clustering is to do: its method, distance and values of k, and how rows are prepared."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from foldwise.analyses.clusters.methods import AUTO, DISTANCE, LABEL, METHODS, Clusterer, K
from foldwise.analyses.matrix import TEXT_AND_DATES, without_kinds
from foldwise.codegen.call import Call
from foldwise.datasets.reading import Kind
from foldwise.engine.models.entry import MAX_LEVELS, InputNeeds
from foldwise.engine.options import change
from foldwise.engine.preprocessing.steps import preprocessing_call
from foldwise.engine.problem.base import BaseProblem, UnsupervisedProblem
from foldwise.engine.spec import Value
from foldwise.errors import InputError
from foldwise.runs.store.decisions import decisions_of
from foldwise.text.wording import listed

USUAL_KS = range(2, 11)
MOST_CELLS = 250_000_000
VARIANT_ROWS = 1500
MOST_MODE_VALUES = 20
"""k-modes takes a numeric column as a category if it has at most this many values."""


@dataclass(frozen=True, kw_only=True, eq=False)
class ClusterProblem(UnsupervisedProblem):
    model: str
    params: dict[str, Value]
    """Every parameter's value. Only DBSCAN's radius may be left to the fit."""
    distance: str
    metric: str
    """What gives that distance between prepared rows: euclidean, cityblock or hamming."""
    ks: tuple[int, ...]
    """The values of k to fit. A method that finds k by itself has only 0."""
    choosable: tuple[int, ...]
    """Those that may be chosen. A tree is also cut at the usual ones, since that is cheap."""

    @property
    def method(self) -> Clusterer:
        return METHODS[self.model]

    @property
    def label(self) -> str | None:
        name: str | None = LABEL.of(self.spec)
        return name


def categories_of(problem: BaseProblem) -> list[str]:
    kinds = (Kind.CATEGORY, Kind.BOOLEAN)
    return [name for name in problem.features if problem.table.columns[name].kind in kinds]


def usual_model(problem: BaseProblem) -> str:
    """Return the method that suits the features' kinds. Each suits any number of rows."""
    categories, distance = categories_of(problem), DISTANCE.of(problem.spec)
    if distance == "euclidean" or not (categories or distance):
        return "k-means"
    only_categories = len(categories) == len(problem.features)
    return "k-modes" if only_categories and distance != "manhattan" else "k-medoids"


def usual_distance(problem: BaseProblem) -> str:
    return "gower" if categories_of(problem) else "euclidean"


def cluster_problem(base: UnsupervisedProblem) -> ClusterProblem:
    """Return the problem, with every guess made, or raise an `InputError`."""
    base = without_kinds(base, TEXT_AND_DATES)
    spec = base.spec
    method = METHODS[spec.model or usual_model(base)]
    params = method.values(spec.params)
    uses_means = method.uses_means or params.get("linkage") == "ward"
    by_modes = method.name == "k-modes"
    usual = "gower" if by_modes else "euclidean" if uses_means else usual_distance(base)
    distance = DISTANCE.of(spec) or usual
    only_categories = len(categories_of(base)) == len(base.features)
    metric = "euclidean" if distance == "euclidean" else "cityblock"
    if by_modes or (distance == "gower" and only_categories and not uses_means):
        metric = "hamming"
    if by_modes:
        _check_modes(base, distance)
    if spec.preparation.pca and (distance == "gower" or categories_of(base)):
        raise InputError("--pca needs numeric features only, and no Gower distance.", "pca")
    _check_size(base, metric)
    choosable, ks = _values_of_k(base, method)
    problem = ClusterProblem(
        table=base.table,
        spec=spec,
        **decisions_of(base),
        model=method.name,
        params=_resolved(method, params, distance, min(len(base.train), method.most_rows)),
        distance=distance,
        metric=metric,
        ks=ks,
        choosable=choosable,
    )
    preparation_call(problem)  # raises if an option does not suit a column
    return problem


def variant(problem: ClusterProblem, without: Collection[str], model: str | None) -> ClusterProblem:
    """Return the problem of a sample, with fewer features or by another method's defaults."""
    from foldwise.engine.estimators.clustering import sample_rows

    spec = problem.spec
    base = UnsupervisedProblem(
        table=problem.table,
        spec=change(replace(spec, model=model, params={}), {"k": None}) if model else spec,
        features=tuple(name for name in problem.features if name not in without),
        left_out=problem.left_out,
        rows_left_out=problem.rows_left_out,
        remarks=(),
        used=problem.used[sample_rows(len(problem.used), VARIANT_ROWS, spec.seed)],
    )
    return cluster_problem(base)


def preparation_call(problem: ClusterProblem) -> Call:
    """Return the pipeline that makes the matrix on which `problem.metric` is the distance.

    Gower distance is the mean over the features of a number's difference as a share of its range,
    or 1 for a different level. So it is the cityblock distance of a weighted one-hot matrix.
    """
    needs = InputNeeds(name=problem.model, scales=True, sparse=False)
    if problem.metric == "hamming":
        return preprocessing_call(problem, replace(needs, scales=False, categories="codes"))
    if problem.distance != "gower":
        return preprocessing_call(problem, needs)
    steps = problem.spec.preparation
    steps = replace(steps, scale=replace(steps.scale, default=steps.scale.default or "minmax"))
    ranged = replace(problem, spec=replace(problem.spec, preparation=steps))
    pipeline = preprocessing_call(ranged, needs)
    [(name, columns)] = pipeline.args[0]
    weights = {
        branch: (0.5 if branch.startswith("categories") else 1) / len(problem.features)
        for branch, *_ in columns.args[0]
    }
    weighted = replace(columns, keywords=columns.keywords | {"transformer_weights": weights})
    return replace(pipeline, args=([(name, weighted)],))


def _check_modes(base: UnsupervisedProblem, distance: str) -> None:
    if distance != "gower":
        raise InputError("k-modes counts mismatches. Leave out --distance.", "distance")
    others = [
        name
        for name in base.features
        if name not in categories_of(base)
        and (
            base.table.columns[name].kind is not Kind.NUMERIC
            or base.X[name].iloc[base.train].nunique() > MOST_MODE_VALUES
        )
    ]
    if others:
        advice = "Use k-medoids for mixed columns, or --drop them."
        raise InputError(f"k-modes needs categories, unlike {listed(others, 3)}. {advice}", "model")


def _check_size(base: UnsupervisedProblem, metric: str) -> None:
    levels = base.level_counts if metric != "hamming" else {}
    width = sum(min(levels.get(name, 1), MAX_LEVELS) for name in base.features)
    if width * len(base.train) > MOST_CELLS:
        raise InputError(
            f"{len(base.train):,} rows of {width:,} prepared columns would take too much memory. "
            f"Use --sample {MOST_CELLS // width}, and predict the whole file afterwards.",
            "sample",
        )


def _values_of_k(
    base: UnsupervisedProblem, method: Clusterer
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return the values that may be chosen, and those to fit."""
    asked, rows = K.of(base.spec), len(base.train)
    distinct = _distinct_rows(base, asked[-1] + USUAL_KS[-1] if asked else USUAL_KS[-1])
    if distinct < 2:
        raise InputError("All the rows are the same, so there is nothing to cluster.", "features")
    if method.by_density:
        if asked:
            raise InputError(f"{method.name} finds the number of clusters. Leave out --k.", "k")
        return (0,), (0,)
    most = min(distinct, rows - 1)
    usual = [k for k in USUAL_KS if k <= min(most, max(rows // 3, 2))]
    choosable = [k for k in asked if k <= most] if asked else usual
    if not choosable:
        raise InputError(f"These rows make at most {most} clusters. Use a smaller --k.", "k")
    return tuple(choosable), tuple(sorted({*choosable, *(usual if method.is_tree else ())}))


def _distinct_rows(base: UnsupervisedProblem, enough: int) -> int:
    """Return the number of distinct rows. The first rows mostly show that there are enough."""
    found = len(base.X.iloc[base.train[:500]].drop_duplicates())
    return found if found >= enough else len(base.X.iloc[base.train].drop_duplicates())


def _resolved(
    method: Clusterer, params: dict[str, Any], distance: str, rows: int
) -> dict[str, Value]:
    """Return the parameters with values in place of `auto`, for a fit on so many rows."""
    usual: dict[str, Any] = {"linkage": "ward" if distance == "euclidean" else "average"}
    if method.name == "dbscan":
        by_size = max(min(round(2 * math.log(rows)), rows // 10), 2)
        usual["min_samples"] = by_size if params["eps"] == AUTO else min(5, rows)
    elif method.name == "hdbscan":
        size = usual["min_cluster_size"] = max(min(max(5, rows // 50), rows // 2), 2)
        given = params["min_cluster_size"]
        usual["min_samples"] = size if given == AUTO else given
    params = {name: usual.get(name, AUTO) if v == AUTO else v for name, v in params.items()}
    if params.get("min_samples", 0) > rows:
        raise InputError(f"{method.name} has only {rows:,} rows. Use a smaller count.", "params")
    return params
