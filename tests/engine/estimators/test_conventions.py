import pytest
from sklearn.utils.estimator_checks import check_estimator

from foldwise.engine.estimators.bayes_net import TreeAugmentedNB
from foldwise.engine.estimators.c45 import C45Classifier
from foldwise.engine.estimators.chaid import CHAIDClassifier
from foldwise.engine.estimators.id3 import ID3Classifier
from foldwise.engine.estimators.mars import MARSRegressor
from foldwise.engine.estimators.naive_bayes import MixedNB
from foldwise.engine.estimators.ordinal import OrdinalLogisticRegression
from foldwise.engine.estimators.pruning import CorrelationPruner


@pytest.mark.parametrize(
    "estimator",
    [
        ID3Classifier,
        C45Classifier,
        CHAIDClassifier,
        OrdinalLogisticRegression,
        MixedNB,
        CorrelationPruner,
        MARSRegressor,
        TreeAugmentedNB,
    ],
)
def test_passes_every_scikit_learn_check(estimator):
    checks = check_estimator(estimator(), on_fail=None, on_skip=None)
    failed = {c["check_name"]: c["exception"] for c in checks if c["status"] == "failed"}
    assert checks
    assert failed == {}


@pytest.mark.parametrize(
    ("estimator", "name", "value"),
    [
        (C45Classifier, "max_depth", 0),
        (C45Classifier, "confidence", 0),
        (C45Classifier, "min_samples_leaf", 1.5),
        (CHAIDClassifier, "alpha_merge", float("nan")),
        (CHAIDClassifier, "categorical_features", "all"),
        (ID3Classifier, "bins", 1),
        (MixedNB, "alpha", 0),
        (MixedNB, "count_features", [0]),
        (OrdinalLogisticRegression, "C", -1),
        (OrdinalLogisticRegression, "order", "ab"),
        (CorrelationPruner, "threshold", 1.1),
    ],
)
def test_a_bad_parameter_is_refused_by_name(estimator, name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        estimator(**{name: value}).fit([[0], [1], [2], [3]], list("aabb"))


@pytest.mark.parametrize("weight", [[1, 1, 1], [1, -1, 1, 1], [0, 0, 0, 0]])
def test_bad_weights_are_refused(weight):
    with pytest.raises(ValueError, match="weight"):
        ID3Classifier().fit([[0], [1], [2], [3]], list("aabb"), weight)
