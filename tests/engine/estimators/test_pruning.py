import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from foldwise.engine.estimators.pruning import CorrelationPruner


def kept_by_pandas(X, threshold):
    close = (pd.DataFrame(X).corr().abs() > threshold).to_numpy()
    kept = []
    for feature in range(X.shape[1]):
        if not close[feature, kept].any():
            kept.append(feature)
    return kept


@given(st.integers(0, 999), st.floats(0.2, 0.95), st.sampled_from([0, 0.2]))
def test_keeps_what_pairwise_pandas_correlations_keep(seed, threshold, gaps):
    random = np.random.default_rng(seed)
    X = random.normal(size=(40, 3)) @ random.normal(size=(3, 8)) + 1e6
    X[:, 2] = 0.1
    X[random.random(X.shape) < gaps] = np.nan
    kept = CorrelationPruner(threshold).fit(X).get_support(indices=True)
    assert kept.tolist() == kept_by_pandas(X, threshold)


@pytest.mark.parametrize("matrix", [np.asarray, sparse.csr_array])
def test_finds_copies_far_apart_in_a_wide_matrix(matrix):
    X = np.random.default_rng(0).poisson(0.5, size=(100, 300)).astype(float)
    kept = CorrelationPruner(0.9).fit(matrix(np.c_[X, -2 * X])).get_support(indices=True)
    assert kept.tolist() == list(range(300))
