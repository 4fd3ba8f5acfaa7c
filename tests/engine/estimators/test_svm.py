import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from foldwise.engine.estimators.svm import PlainSVC


def test_the_likeliest_class_is_the_plain_prediction_even_when_votes_tie():
    random = np.random.default_rng(0)
    X, y, new = random.normal(size=(80, 2)), random.integers(0, 5, 80), random.normal(size=(500, 2))
    plain = SVC().fit(X, y)
    assert (plain.decision_function(new).argmax(axis=1) != plain.predict(new)).any()
    assert (PlainSVC().fit(X, y).predict_proba(new).argmax(axis=1) == plain.predict(new)).all()


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc"])
def test_a_search_without_calibration_scores_as_the_plain_svc(run_training, metric):
    cancer = load_breast_cancer(as_frame=True)
    X, y = cancer.data.iloc[:, :3], cancer.target
    options = {"params": {"calibrated": False, "kernel": "poly"}, "grid": {"C": [0.1, 1]}}
    run = run_training(
        X.assign(y=y), target="y", model="svm", test_size=0, shuffle=True, metric=metric, **options
    )
    plain = make_pipeline(StandardScaler(), SVC(kernel="poly", C=run.result.chosen["C"]))
    folds = StratifiedKFold(5, shuffle=True, random_state=42)
    assert run.fold_scores == pytest.approx(cross_val_score(plain, X, y, cv=folds, scoring=metric))
