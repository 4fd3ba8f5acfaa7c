import pytest
from sklearn.utils.estimator_checks import check_estimator

from foldwise.engine.estimators.c45 import C45Classifier
from foldwise.engine.estimators.chaid import CHAIDClassifier
from foldwise.engine.estimators.id3 import ID3Classifier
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
    ],
)
def test_passes_every_scikit_learn_check(estimator):
    checks = check_estimator(estimator(), on_fail=None, on_skip=None)
    failed = {c["check_name"]: c["exception"] for c in checks if c["status"] == "failed"}
    assert checks
    assert failed == {}
