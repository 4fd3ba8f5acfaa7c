import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.base import BaseEstimator

from foldwise.engine.estimators.pairs import Pairs

OPERATIONS = {"sum": np.add, "difference": np.subtract, "product": np.multiply, "ratio": np.divide}


class ByRanks(BaseEstimator):
    def fit(self, X, y):
        self.feature_importances_ = np.abs(spearmanr(X, y).statistic[-1, :-1])
        return self


def pairs(count, columns=12):
    return Pairs(ByRanks(), count, columns, rows=250)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.sampled_from(list(OPERATIONS)), st.permutations(range(6)), st.sampled_from([3, 12]))
def test_the_added_column_orders_the_rows_as_the_hidden_arithmetic_does(name, order, columns):
    X = np.random.default_rng(0).uniform(1, 9, (300, 6))
    hidden = OPERATIONS[name](X[:, order[0]], X[:, order[1]])
    ranks = hidden.argsort().argsort()
    made = pairs(1, columns).fit_transform(X, ranks)
    assert made[:, :6].tolist() == X.tolist()
    assert made[:, 6].argsort().argsort().tolist() in (ranks.tolist(), (299 - ranks).tolist())


@pytest.mark.filterwarnings("error")
def test_a_gap_or_a_zero_spoils_no_other_column():
    X = np.random.default_rng(0).uniform(1, 9, (300, 3))
    fitted = pairs(1).fit(X, X[:, 0] / X[:, 1])
    made = fitted.transform(np.array([[1, 0, np.nan], [0, 0, 1], [np.nan, 1, 1]]))
    assert np.isfinite(made[:, 3]).tolist() == [True, True, False]


def test_columns_of_few_values_are_not_paired():
    X = np.random.default_rng(0).integers(0, 3, (300, 4)).astype(float)
    assert pairs(8).fit_transform(X, X[:, 0] - X[:, 1]).tolist() == X.tolist()
