import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.semi_supervised import SelfTrainingClassifier

from foldwise.engine.problem.unlabelled import unlabelled_for
from foldwise.errors import InputError

OPTIONS = {"target": "y", "features": "a,b", "self_train": True}


def partly_labelled(rows=240, gap=2.0, seed=0):
    random = np.random.default_rng(seed)
    y = random.integers(0, 2, rows)
    frame = pd.DataFrame(random.normal(size=(rows, 2)) + gap * y[:, None], columns=["a", "b"])
    frame = frame.assign(site=random.integers(0, 30, rows), day=random.integers(0, 99, rows))
    return frame.assign(y=np.where(random.random(rows) < 0.4, y, np.nan))


def test_each_fold_scores_as_scikit_learns_self_training_beside_the_plain_model(run_training):
    frame = partly_labelled()
    options = {"scale": "none", "metric": "log_loss", "folds": 3, "shuffle": True}
    run = run_training(frame, **OPTIONS, **options)
    X, y = frame[["a", "b"]].to_numpy(), frame.y.fillna(-1).to_numpy(int)
    unlabelled, expected, plain = np.flatnonzero(y < 0), [], []
    for fold in run.problem.folds:
        rows = np.append(fold.train, unlabelled)
        both = SelfTrainingClassifier(LogisticRegression()).fit(X[rows], y[rows])
        alone = LogisticRegression().fit(X[fold.train], y[fold.train])
        expected.append(log_loss(y[fold.valid], both.predict_proba(X[fold.valid])))
        plain.append(log_loss(y[fold.valid], alone.predict_proba(X[fold.valid])))
    assert run.fold_scores == pytest.approx(expected, rel=1e-4)
    assert run.result.self_training.plain == pytest.approx(np.mean(plain))
    assert run.result.self_training.unlabelled == len(unlabelled)


def test_it_scores_at_chance_on_noise(run_training):
    options = {"model": "tree", "metric": "accuracy", "folds": 3, "test_size": 0, "shuffle": True}
    run = run_training(partly_labelled(1500, gap=0), **OPTIONS, **options)
    assert run.score == pytest.approx(0.5, abs=0.06)


def test_no_fit_learns_from_a_held_out_group_or_a_later_row(problem_for):
    frame = partly_labelled()
    problem = problem_for(frame, **OPTIONS, group="site")
    for fold in problem.folds:
        sites = set(frame.site[unlabelled_for(problem, fold.train)])
        assert sites and not sites & set(frame.site[[*fold.valid, *problem.test]])
    problem = problem_for(frame, **OPTIONS, time="day")
    for fold in problem.folds:
        assert frame.day[unlabelled_for(problem, fold.train)].max() < frame.day[fold.valid].min()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "y>=0"}, "there are none"),
        ({"task": "regression"}, "one class"),
        ({"calibrate": True}, "--calibrate"),
    ],
)
def test_what_cannot_be_self_trained_is_refused(problem_for, options, message):
    with pytest.raises(InputError, match=message):
        problem_for(partly_labelled(), **OPTIONS, **options)
