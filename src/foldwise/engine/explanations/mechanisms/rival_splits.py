"""The best split that each feature offers at one node of a tree."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.tree import Rule, branch_rule, threshold_rules
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.feature_origins import FeatureOrigin, origins
from foldwise.engine.spec import Task

if TYPE_CHECKING:
    from foldwise.engine.inspection.fitted_parts import TrainingMatrix

MOST_ROWS = 50_000


@dataclass(frozen=True, kw_only=True)
class Rival:
    rules: tuple[Rule, ...]
    """One for each branch."""
    gain: float
    statistics: dict[str, float]
    chosen: bool


@dataclass(frozen=True, kw_only=True)
class Rivals:
    splits: tuple[Rival, ...]
    """By falling gain. A feature that offers no split is left out."""
    sampled: int | None


@explanation("rival-splits", follows_test=False)
def rival_splits(context: Context, path: str = "") -> Rivals:
    """Compare splits at the node that `path` leads to: the branches from the root, as `0 1`."""
    from foldwise.engine.fitting.pipelines import bare_pipeline
    from foldwise.engine.inspection.fitted_parts import estimator_of, final_rows, training_matrix
    from foldwise.engine.stats.arrays import subsample

    problem, branches = context.problem, [int(branch) for branch in path.split()]
    rows, y = final_rows(problem, context.result, context.pipeline)
    data = training_matrix(problem, context.pipeline, rows, y)
    weight = np.ones(len(data.y)) if problem.weight is None else problem.weight[data.rows]
    model, terms = estimator_of(context.pipeline)[0], origins(bare_pipeline(context.pipeline))
    kept = subsample(np.flatnonzero(weight > 0), MOST_ROWS)
    if hasattr(model, "tree_"):
        found = list(_binary(context, data, weight, kept, branches, terms))
    else:
        own, splits = model.rival_splits(data.X[kept], data.y[kept], weight[kept], branches)
        found = [
            Rival(
                rules=tuple(
                    branch_rule(terms[split.feature], split, branch)
                    for branch in range(split.branches.max() + 1)
                ),
                gain=split.gain,
                statistics=split.statistics,
                chosen=split.feature == own.feature,
            )
            for split in splits
        ]
    found.sort(key=lambda rival: (-round(rival.gain, 12), not rival.chosen))
    return Rivals(splits=tuple(found), sampled=MOST_ROWS if len(kept) == MOST_ROWS else None)


def _binary(
    context: Context,
    data: TrainingMatrix,
    weight: Array,
    kept: Array,
    branches: list[int],
    terms: list[FeatureOrigin],
) -> Iterator[Rival]:
    """Yield each feature's best split, as found by a one-question tree on the node's rows."""
    from sklearn.base import clone
    from sklearn.utils.class_weight import compute_sample_weight

    from foldwise.engine.inspection.fitted_parts import as_fitted, estimator_of

    (model, transformers), node, unit = estimator_of(context.pipeline), 0, 1.0
    for branch in branches:
        node = (model.tree_.children_left, model.tree_.children_right)[branch][node]
    rows = kept[model.decision_path(data.X[kept])[:, node].nonzero()[0]]
    leaf = model.min_samples_leaf
    settings: dict[str, Any] = {
        **dict.fromkeys(("max_features", "max_leaf_nodes")),
        **dict.fromkeys(("ccp_alpha", "min_impurity_decrease"), 0.0),
        "max_depth": 1,
        "splitter": "best",
        "min_samples_split": 2,
        "min_samples_leaf": math.ceil(leaf * len(kept)) if leaf < 1 else leaf,
    }
    if context.result.task is not Task.REGRESSION:
        weight = weight * compute_sample_weight(model.class_weight, data.y)
        settings["class_weight"] = None
    elif transformers and hasattr(transformers[-1], "scale_"):  # standardised for precision only
        unit = transformers[-1].scale_[0] ** (1 if model.criterion == "absolute_error" else 2)
    X, y, by_feature = data.X[rows], as_fitted(transformers, data.y[rows]), defaultdict(list)
    for position, term in enumerate(terms):
        by_feature[term.name if term.role == "component" else term.columns].append(position)
    for columns in by_feature.values() if len(rows) else ():
        stump = clone(model).set_params(**settings).fit(X[:, columns], y, weight[rows]).tree_
        if stump.node_count > 1:
            after = np.average(stump.impurity[1:], weights=stump.weighted_n_node_samples[1:])
            rules = threshold_rules(terms[columns[stump.feature[0]]], float(stump.threshold[0]))
            yield Rival(
                rules=tuple(rules),
                gain=max(float((stump.impurity[0] - after) * unit), 0.0),
                statistics={},
                chosen=model.tree_.feature[node] in columns,
            )
