"""Nothing is learned outside a fold."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from foldwise.engine.training.fit_unit import UnitFitter
from foldwise.engine.units import Candidate, Unit

PREPARATIONS = [
    {},
    {"impute": "knn", "scale": "robust", "encode": "target", "missing_indicator": True},
    {"transform": "yeo-johnson", "poly": 2, "select": 6, "pca": 3, "prune_correlated": 0.9},
    {"resample": "smote", "impute": "mode", "splines": 3},
]


def scrambled(frame, rows):
    """Return the frame with outlying features in some rows. The target stays, and so the splits."""
    changed = frame.copy()
    changed.loc[rows, ["w [kg]", "count", "0"]] = np.random.default_rng(0).normal(
        500, 99, (len(rows), 3)
    )
    changed.loc[rows, "prediction"] = "violet"
    return changed


@pytest.mark.parametrize("options", PREPARATIONS)
def test_changing_validation_rows_changes_nothing_fitted_without_them(problem_for, mixed, options):
    frame = mixed()

    def first_fold_model(source):
        unit = Unit((0,), (Candidate("logistic"),), keep_model=True)
        return UnitFitter(problem_for(source, target="y", **options)).perform(unit)[0].pipeline

    fold = problem_for(frame, target="y").folds[0]
    before = first_fold_model(frame).predict_proba(frame)
    assert np.array_equal(
        first_fold_model(scrambled(frame, fold.valid)).predict_proba(frame), before
    )
    assert not np.allclose(
        first_fold_model(scrambled(frame, fold.train[:5])).predict_proba(frame), before
    )


@pytest.mark.parametrize("options", PREPARATIONS)
@pytest.mark.parametrize(
    "candidates",
    [
        (Candidate("logistic"),),
        (Candidate("knn", {"n_neighbors": 9}), Candidate("knn", {"n_neighbors": 5})),
    ],
    ids=["plain fit", "shared fit"],
)
def test_a_scored_prediction_depends_on_no_other_validation_row(
    problem_for, mixed, options, candidates
):
    """Reported scores come from folds whose model is not kept, which are prepared another way."""
    frame = mixed()

    def probabilities(source):
        outcomes = UnitFitter(problem_for(source, target="y", **options)).perform(
            Unit((0,), candidates)
        )
        return np.array([outcome.predictions.probability for outcome in outcomes])

    fold = problem_for(frame, target="y").folds[0]
    before, after = probabilities(frame), probabilities(scrambled(frame, fold.valid[10:]))
    assert after[:, :10] == pytest.approx(before[:, :10], abs=1e-12)
    assert not np.allclose(after[:, 10:], before[:, 10:])
    assert not np.allclose(probabilities(scrambled(frame, fold.train[:5])), before)


@pytest.mark.parametrize("options", PREPARATIONS)
def test_changing_test_rows_changes_no_score_choice_or_model(run_training, mixed, options):
    frame = mixed()
    options = options | {"target": "y", "grid": "C=0.1,10", "threshold": "youden", "folds": 2}
    run = run_training(frame, **options)
    other = run_training(scrambled(frame, run.problem.test), **options)
    for part in ("cv", "search", "params", "threshold", "features"):
        assert getattr(other.result, part) == getattr(run.result, part)
    assert np.array_equal(*(r.trained.pipeline.predict_proba(frame) for r in (run, other)))
    assert other.opened() != run.opened()


def noise(rows, columns, positives=0.5, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    return frame, (random.random(rows) < positives).astype(int)


def leaky_score(model, X, y):
    folds = StratifiedKFold(5, shuffle=True, random_state=42)
    return cross_val_score(model, X, y, cv=folds, scoring="roc_auc").mean()


AT_CHANCE = pytest.approx(0.5, abs=0.1)


def test_selection_among_2000_noise_columns_scores_at_chance(run_training):
    X, y = noise(200, 2000)
    assert leaky_score(LogisticRegression(), SelectKBest(k=30).fit_transform(X, y), y) > 0.8
    assert run_training(X.assign(y=y), target="y", select=30, test_size=0).score == AT_CHANCE


def test_smote_on_noise_scores_at_chance(run_training):
    X, y = noise(800, 10, positives=0.12)
    assert leaky_score(KNeighborsClassifier(), *SMOTE(random_state=0).fit_resample(X, y)) > 0.85
    run = run_training(X.assign(y=y), target="y", model="knn", resample="smote", test_size=0)
    assert run.score == AT_CHANCE
    assert np.sum(run.result.cv.confusion) == 800


def test_target_encoding_of_200_noise_levels_scores_at_chance(run_training):
    _, y = noise(800, 1)
    levels = np.random.default_rng(1).permutation(np.arange(800) % 200)
    frame = pd.DataFrame({"level": [f"L{level}" for level in levels], "y": y})
    means = frame.groupby("level").y.transform("mean").to_frame()
    assert leaky_score(LogisticRegression(), means, y) > 0.7
    assert run_training(frame, target="y", encode="target", test_size=0).score == AT_CHANCE


@pytest.mark.sweep
def test_nested_search_on_noise_scores_at_chance(run_training):
    grid = {"n_neighbors": "1..12", "p": [1, 2], "pca": [1, 2, 4, 8]}
    runs = []
    for seed in range(4):
        X, y = noise(40, 8, seed=seed)
        options = {"model": "knn", "grid": grid, "nested": True, "folds": 3, "test_size": 0}
        runs.append(run_training(X.assign(y=y), target="y", **options))
    assert np.mean([max(trial.mean for trial in run.result.search) for run in runs]) > 0.65
    assert np.mean([run.score for run in runs]) == AT_CHANCE


def test_grouped_split_of_repeated_subjects_scores_at_chance(run_training):
    X, y = noise(200, 6)
    subject = np.repeat(np.arange(200), 4)
    X, y = X.iloc[subject] + noise(800, 6, seed=1)[0].to_numpy() * 0.05, y[subject]
    assert leaky_score(ExtraTreesClassifier(10, random_state=0), X, y) > 0.95
    frame = X.assign(subject=subject, y=y)
    run = run_training(
        frame, target="y", model="extra-trees", params="n_estimators=10", group="subject"
    )
    assert run.score == AT_CHANCE
    assert "subject" not in run.result.features
