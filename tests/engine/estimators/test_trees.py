from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, entropy
from sklearn.datasets import load_iris
from sklearn.preprocessing import OrdinalEncoder

from foldwise.engine.estimators.c45 import C45Classifier
from foldwise.engine.estimators.chaid import CHAIDClassifier
from foldwise.engine.estimators.id3 import ID3Classifier

TREES = [ID3Classifier, C45Classifier, CHAIDClassifier]


@pytest.fixture
def tennis(data):
    frame = pd.read_csv(data / "play-tennis.csv", encoding="utf-8-sig")
    X = frame[["Outlook", "Temperature", "Humidity", "Wind"]]
    return OrdinalEncoder().fit_transform(X), frame["PlayTennis"].to_numpy()


def rows_of(table):
    """Return one coded feature and the classes, from counts of levels by classes."""
    cells = np.repeat(np.arange(np.size(table)), np.ravel(table))
    level, y = np.divmod(cells, len(table[0]))
    return level[:, None].astype(float), y


def mixed(seed, rows=80):
    random = np.random.default_rng(seed)
    X = np.c_[random.normal(size=rows).round(1), random.integers(4, size=(rows, 2))]
    y = (X[:, 0] + (X[:, 1] == 2) + random.normal(0, 0.5, rows) > 0.3) + (X[:, 2] == 0) * 1
    X[random.random(X.shape) < 0.1] = np.nan
    return X, y, random.integers(4, size=rows)


def test_id3_grows_the_textbook_tennis_tree(tennis):
    tree = ID3Classifier(categorical_features=range(4)).fit(*tennis)
    root = tree.nodes_[0]
    overcast, rain, sunny = (tree.nodes_[child] for child in root.children)
    assert (root.split.feature, rain.split.feature, sunny.split.feature) == (0, 3, 2)
    assert overcast.split is None
    assert tree.get_n_leaves() == 5
    assert tree.score(*tennis) == 1


@pytest.mark.parametrize(("feature", "gain"), [(0, 0.247), (1, 0.029), (2, 0.152), (3, 0.048)])
def test_id3_finds_the_textbook_gains(tennis, feature, gain):
    X, y = tennis
    tree = ID3Classifier(categorical_features=[0]).fit(X[:, [feature]], y)
    assert tree.nodes_[0].split.gain == pytest.approx(gain, abs=5e-4)


def test_id3_bins_numbers_at_quantiles_and_gives_gaps_a_branch():
    X = np.r_[np.arange(1.0, 101), [np.nan] * 5][:, None]
    y = np.r_[np.arange(100) // 25, [4] * 5]
    tree = ID3Classifier(bins=4).fit(X, y)
    assert tree.nodes_[0].split.edges.tolist() == [25, 50, 75]
    assert tree.predict([[-9], [25], [25.5], [999], [np.nan]]).tolist() == [0, 0, 1, 3, 4]


def test_id3_learns_a_rule_in_which_no_feature_helps_alone():
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert ID3Classifier().fit(X, [0, 1, 1, 0]).predict(X).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("tree", TREES)
@pytest.mark.parametrize("code", [-1, 2, 7])
def test_an_unseen_level_gets_the_shares_of_the_node(tree, code):
    fitted = tree(categorical_features=[0]).fit(*rows_of([[30, 0], [0, 10]]))
    assert fitted.get_n_leaves() == 2
    assert fitted.predict_proba([[code]])[0] == pytest.approx([0.75, 0.25])


def test_c45_finds_the_textbook_gain_ratio(tennis):
    tree = C45Classifier(categorical_features=range(4)).fit(*tennis)
    assert tree.nodes_[0].split.statistics["gain ratio"] == pytest.approx(0.156, abs=5e-4)
    assert tree.get_n_leaves() == 5


def test_c45_grows_the_well_known_iris_tree():
    tree = C45Classifier().fit(*load_iris(return_X_y=True))
    splits = [(n.split.feature, n.split.edges[0]) for n in tree.nodes_ if n.split]
    leaves = [n.counts.tolist() for n in tree.nodes_ if n.split is None]
    assert splits[1:] == [(3, 1.7), (2, 4.9), (3, 1.5)]
    assert leaves == [[50, 0, 0], [0, 1, 45], [0, 47, 1], [0, 0, 3], [0, 2, 1]]


def test_c45_shares_a_row_with_a_gap_among_the_branches():
    known = np.array([[2, 3], [3, 0], [3, 2]])
    X, y = rows_of(known)
    tree = C45Classifier(confidence=1, categorical_features=[0])
    root, *children = tree.fit(np.r_[X, [[np.nan]]], np.r_[y, 0]).nodes_
    # Quinlan's worked example: a gain of 0.199 over a split information of 1.809.
    assert root.split.gain == pytest.approx(0.199, abs=1e-3)
    assert root.split.statistics["gain ratio"] == pytest.approx(0.110, abs=1e-3)
    assert [c.counts[0] for c in children] == pytest.approx([2 + 5 / 13, 3 + 3 / 13, 3 + 5 / 13])


def test_c45_prunes_a_split_whose_feared_errors_exceed_a_leafs():
    # Quinlan's worked example: leaves of 6, 9 and 1 rows give way to one leaf with one error.
    X, y = rows_of([[6, 0], [9, 0], [0, 1]])
    tree = C45Classifier(min_samples_leaf=1, categorical_features=[0])
    assert tree.fit(X, y).get_n_leaves() == 1
    assert tree.set_params(confidence=1).fit(X, y).get_n_leaves() == 3


def test_chaid_merges_alike_levels_and_adjusts_for_the_merging():
    tree = CHAIDClassifier(categorical_features=[0], max_depth=1)
    split = tree.fit(*rows_of([[40, 10], [12, 38], [38, 12], [10, 40]])).nodes_[0].split
    test = chi2_contingency([[78, 22], [22, 78]], correction=False)
    assert split.branches[:4].tolist() == [0, 1, 0, 1]
    assert split.statistics["chi²"] == pytest.approx(test.statistic)
    assert split.statistics["p"] / test.pvalue == pytest.approx(7)  # ways to part 4 levels in 2
    assert split.gain == pytest.approx(1 - entropy([78, 22], base=2))


def test_chaid_merges_only_neighbouring_numbers_but_gaps_with_any():
    X, y = rows_of([[40, 10], [41, 9], [10, 40], [40, 10], [11, 39]])
    X[X == 4] = np.nan
    split = CHAIDClassifier(max_depth=1).fit(X, y).nodes_[0].split
    test = chi2_contingency([[81, 19], [21, 79], [40, 10]])
    assert split.branches.tolist() == [0, 0, 1, 2, 1]
    assert split.statistics["p"] / test.pvalue == pytest.approx(3 + 3 * 3)


def test_chaid_does_not_split_on_an_insignificant_difference():
    assert CHAIDClassifier().fit(*rows_of([[27, 23], [23, 27]])).get_n_leaves() == 1


def test_chaid_tells_features_apart_when_both_p_values_underflow():
    y = np.arange(10_000) % 2
    noisy = np.where(np.arange(10_000) < 500, 1 - y, y)
    assert CHAIDClassifier().fit(np.c_[noisy, y], y).nodes_[0].split.feature == 1


@pytest.mark.parametrize("tree", TREES)
@given(seed=st.integers(0, 999))
def test_a_weight_counts_as_that_many_rows(tree, seed):
    X, y, weight = mixed(seed)
    weighted = tree(categorical_features=[1, 2]).fit(X, y, weight)
    repeated = tree(categorical_features=[1, 2]).fit(X.repeat(weight, 0), y.repeat(weight))
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("tree", TREES)
def test_weights_that_sum_to_one_still_grow_the_tree(tree):
    X, y, _ = mixed(0, rows=256)
    plain, light = tree().fit(X, y), tree().fit(X, y, np.full(256, 1 / 256))
    assert light.get_n_leaves() == plain.get_n_leaves() > 1


@pytest.mark.parametrize("tree", TREES)
def test_max_depth_bounds_the_tree(tree):
    X, y, _ = mixed(0, rows=300)
    root, *others = tree(max_depth=1).fit(X, y).nodes_
    assert len(root.children) == len(others) > 1


def merged_by_the_book(table, ordered):
    """Return Kass's groups of levels, by testing every allowed pair anew at each step."""
    groups = [[level] for level in range(len(table))]
    while len(groups) > 2:
        pairs = [
            (a, b) for a, b in combinations(range(len(groups)), 2) if not ordered or b == a + 1
        ]
        counts = [table[group].sum(axis=0) for group in groups]
        p = [chi2_contingency([counts[a], counts[b]], correction=False).pvalue for a, b in pairs]
        if max(p) <= 0.05:
            break
        a, b = pairs[np.argmax(p)]
        groups[a] += groups.pop(b)
    return sorted(map(sorted, groups))


@given(seed=st.integers(0, 999), ordered=st.booleans())
def test_chaid_merges_as_the_plain_procedure_does(seed, ordered):
    table = np.random.default_rng(seed).integers(1, 40, size=(6, 3))
    X, y = rows_of(table)
    tree = CHAIDClassifier(1, alpha_split=1, categorical_features=[] if ordered else [1])
    branches = tree.fit(np.c_[np.zeros(len(X)), X], y).nodes_[0].split.branches[:-1]
    groups = [np.flatnonzero(branches == branch).tolist() for branch in np.unique(branches)]
    assert groups == merged_by_the_book(table, ordered)
