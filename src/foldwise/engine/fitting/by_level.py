"""Makes a fitted model encode each level of a category once, and not once for every row.

scikit-learn's encoders look up each cell in Python, which for a linear model is most of the time
that a prediction takes.
"""

from collections import Counter
from copy import copy
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from foldwise.engine.fitting.pipelines import without_threshold
from foldwise.engine.preprocessing.feature_origins import origins

_FEWEST_ROWS = 500
"""With fewer rows, listing the levels takes longer than it saves."""


@dataclass(frozen=True, eq=False)
class _ByLevel:
    """A fitted branch that gives each of its columns a block of outputs, from that column alone."""

    branch: Any

    def transform(self, frame: Any) -> Any:
        from scipy import sparse

        # The step after SMOTE is given a matrix of codes, which are quick to look up.
        if not isinstance(frame, pd.DataFrame) or len(frame) < _FEWEST_ROWS:
            return self.branch.transform(frame)
        coded = {
            name: cells.array.factorize(use_na_sentinel=False) for name, cells in frame.items()
        }
        rows = np.arange(max(len(levels) for _, levels in coded.values()))
        cycled = {name: levels.take(rows % len(levels)) for name, (_, levels) in coded.items()}
        table = self.branch.transform(pd.DataFrame(cycled, copy=False))
        blocks = zip(self._blocks(list(coded)), coded.values(), strict=True)
        if sparse.issparse(table):
            return sparse.hstack([table[:, block][codes] for block, (codes, _) in blocks], "csr")
        encoded = np.zeros((len(frame), table.shape[1]), table.dtype)
        for block, (codes, _) in blocks:
            # Only nonzero cells are written, and a one-hot row has one.
            cells = sparse.csr_array(table[:, block])[codes].tocoo()
            encoded[cells.row, block.start + cells.col] = cells.data
        return encoded

    def _blocks(self, names: list[Any]) -> list[slice]:
        from sklearn.pipeline import Pipeline

        found = origins(Pipeline([("branch", self.branch), ("end", "passthrough")]))
        widths = Counter(origin.columns[0] for origin in found)
        return [slice(*ends) for ends in pairwise(np.cumsum([0, *map(widths.get, names)]))]


def by_level(model: Any) -> Any:
    """Return a stand-in for a fitted model, which gives the same output for many rows sooner.

    It is only for predicting and transforming, and never to be stored.
    """
    quick = copy(model)
    if (inner := without_threshold(model)) is not model:
        quick.estimator = by_level(inner)
    elif hasattr(model, "steps"):
        (name, first), *others = model.steps
        quick.steps = [(name, by_level(first)), *others]
    elif hasattr(model, "transformers_"):
        quick.transformers_ = [
            (name, _ByLevel(branch) if name.startswith("categories") else branch, columns)
            for name, branch, columns in model.transformers_
        ]
    return quick
