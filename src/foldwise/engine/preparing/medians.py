"""Median imputation for the folds. The library's sorts every column in a masked array."""

from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer

from foldwise.engine.predictions import Array


class MedianImputer(SimpleImputer):  # type: ignore[misc]
    """Finds the medians by selection, several times sooner, and fits on that one row."""

    def fit(self, X: Array, y: Any = None) -> Any:
        known = (column[~np.isnan(column)] for column in X.T)
        return super().fit([[np.median(each) if len(each) else np.nan for each in known]])
