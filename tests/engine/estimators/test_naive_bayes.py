import numpy as np
import pytest
from scipy import sparse
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB

from foldwise.engine.estimators.naive_bayes import MixedNB


@pytest.fixture
def parts():
    random = np.random.default_rng(0)
    y = random.choice(3, 120, p=[0.6, 0.3, 0.1])
    numbers = random.normal(y[:, None], 1, (120, 2))
    codes = (random.integers(3, size=120) + (y == 1))[:, None]
    return numbers, codes, random.poisson(1 + np.eye(3)[y]), y, random.uniform(0.5, 2, 120)


@pytest.mark.parametrize("matrix", [np.asarray, sparse.csr_array])
def test_multiplies_the_three_likelihoods_and_one_prior(parts, matrix):
    numbers, codes, words, y, weight = parts
    pieces = [(GaussianNB(), numbers), (CategoricalNB(), codes), (MultinomialNB(), words)]
    product = np.prod([nb.fit(X, y, weight).predict_proba(X) for nb, X in pieces], axis=0)
    product /= np.bincount(y, weight) ** 2
    X = matrix(np.c_[numbers, codes, words])
    model = MixedNB([2], slice(3, None)).fit(X, y, weight)
    np.testing.assert_allclose(model.predict_proba(X), product / product.sum(1, keepdims=True))


def test_an_unseen_level_and_a_constant_number_are_no_evidence(parts):
    numbers, codes, _, y, _ = parts
    model = MixedNB([2]).fit(np.c_[numbers, codes, np.ones(120)], y)
    found = model.predict_proba(np.c_[numbers, np.full(120, -1), np.full(120, 9e9)])
    np.testing.assert_allclose(found, GaussianNB().fit(numbers, y).predict_proba(numbers))


def test_codes_that_never_occur_take_no_share_of_the_smoothing(parts):
    _, codes, _, y, _ = parts
    sparse_codes = np.where(codes == 3, 100, codes)
    found = MixedNB([0]).fit(sparse_codes, y).predict_proba(sparse_codes)
    np.testing.assert_allclose(found, CategoricalNB().fit(codes, y).predict_proba(codes))
