from itertools import combinations

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import CategoricalNB

from foldwise.engine.estimators.bayes_net import TreeAugmentedNB


@pytest.fixture
def chain():
    random = np.random.default_rng(0)
    columns = [y := random.integers(0, 2, 300)]
    for _ in range(5):
        columns.append(np.where(random.random(300) < 0.6, columns[-1], random.integers(0, 3, 300)))
    return np.column_stack(columns[1:])[:, [2, 0, 4, 1, 3]], y


def test_links_are_the_spanning_tree_of_conditional_information(chain):
    X, y = chain
    bits = np.zeros((5, 5))
    for a, b in combinations(range(5), 2):
        parts = (np.mean(y == c) * mutual_info_score(X[y == c, a], X[y == c, b]) for c in (0, 1))
        bits[a, b] = sum(parts) / np.log(2)
    tree = minimum_spanning_tree(-bits).todok()
    model = TreeAugmentedNB(range(5)).fit(X, y)
    links = {tuple(sorted((at, model.parents_[at]))): model.information_[at] for at in range(1, 5)}
    assert links == pytest.approx({link: -value for link, value in tree.items()})


def test_probabilities_are_the_product_of_smoothed_counts(chain):
    X, y = chain
    model, row, joint = TreeAugmentedNB(range(5)).fit(X, y), X[7], []
    for label in (0, 1):
        product = np.mean(y == label)
        for at, parent in enumerate(model.parents_):
            like = X[(y == label) & ((X[:, parent] == row[parent]) | (parent < 0))]
            product *= (np.sum(like[:, at] == row[at]) + 1) / (len(like) + 3)
        joint.append(product)
    assert model.predict_proba([row])[0] == pytest.approx(np.array(joint) / sum(joint))


def test_a_feature_whose_parent_is_unseen_counts_as_in_naive_bayes(chain):
    X, y = chain
    naive = CategoricalNB().fit(X[:, [1]], y).predict_proba([[2]])
    assert TreeAugmentedNB([0, 1]).fit(X[:, :2], y).predict_proba([[-1, 2]]) == pytest.approx(naive)
