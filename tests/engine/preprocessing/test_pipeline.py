from itertools import cycle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, StandardScaler

from foldwise.engine.fitting.prepared_folds import PreparedFolds
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.units import Candidate

OPTIONS = [
    {},
    {"impute": ["mode", "count=knn"], "missing_indicator": True, "scale": ["robust", "0=minmax"]},
    {"encode": ["target", "a[/]=ordinal"], "transform": ["w [kg]=log", "0=cbrt"], "poly": 2},
    {"select": 3, "pca": 2, "prune_correlated": 0.9, "transform": "yeo-johnson"},
    {"resample": "smote", "splines": 3},
    {"class_weight": True, "impute": "constant"},
]


def rich(frame):
    """Add a date, prose, a flag, and columns that all but vanish in some fold."""
    random, rows = np.random.default_rng(5), len(frame)
    words = ["good", "bad", "slow", "quick", "the", "parcel", "came", "late", "and", "broken"]
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(900, size=rows), "D")
    return frame.assign(
        day=pd.Series(day).mask(random.random(rows) < 0.05),
        note=[" ".join(random.choice(words, 12)) if i % 9 else None for i in range(rows)],
        flag=random.random(rows) < 0.5,
        scarce=[1.5, 2.5] + [None] * (rows - 2),
        level=["once"] + ["usual", "other"] * ((rows - 1) // 2) + ["usual"],
    )


def trains(run_training, frame, model, options):
    if MODELS[model].install_command:
        pytest.skip(f"{model} is not installed")
    sizes = {"n_estimators": 4, "max_iter": 4}
    params = {k: v for k, v in sizes.items() if k in MODELS[model].defaults("binary")}
    if model == "naive-bayes" and options.keys() & {"prune_correlated", "missing_indicator"}:
        frame = frame.drop(columns="note")
    features = [name for name in frame if name != "y"]
    options = options | {"model": model, "params": params, "features": features}
    run = run_training(frame, target="y", folds=2, **options)
    assert "library-warning" not in run.codes
    return run.opened().metrics[run.result.metric] is not None


@pytest.mark.parametrize(
    ("options", "model"),
    list(zip(OPTIONS, cycle(["logistic", "gradient-boosting", "naive-bayes"]))),
)
def test_options_work_on_every_kind_of_column(run_training, mixed, model, options):
    assert trains(run_training, rich(mixed()), model, options)


@pytest.mark.sweep
@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("model", MODELS)
def test_options_work_with_every_model(run_training, mixed, model, options):
    task = "binary" if "binary" in MODELS[model].tasks else "regression"
    if task == "regression":
        options = {k: v for k, v in options.items() if k not in ("resample", "class_weight")}
    assert trains(run_training, rich(mixed(task)), model, options)


def first_fold(problem):
    return PreparedFolds(problem).get((0,), Candidate(problem.model))


def test_words_stay_sparse(problem_for, mixed):
    fold = first_fold(problem_for(rich(mixed()), target="y", features="note,count,prediction"))
    assert fold.X.nnz < fold.X.shape[0] * fold.X.shape[1]


def test_dates_become_calendar_numbers(problem_for, mixed):
    frame = mixed().assign(day=pd.date_range("2021-03-04", periods=150))
    problem = problem_for(frame, target="y", features="day", model="tree")
    days = frame.day[problem.folds[0].valid]
    expected = [[day.year, day.month, day.day, day.weekday()] for day in days]
    assert first_fold(problem).scored.tolist() == expected


def test_smote_balances_training_rows_and_keeps_levels_whole(problem_for, mixed):
    problem = problem_for(mixed(), target="y", resample="smote")
    fold = first_fold(problem)
    assert len(set(np.unique_counts(fold.y).counts)) == 1
    assert len(fold.scored) == len(problem.folds[0].valid)
    onehot = fold.X[:, :6]
    assert set(np.unique(onehot)) == {0, 1}
    assert (onehot.sum(axis=1) == 2).all()


def test_rarest_levels_are_pooled(problem_for, mixed):
    frame = mixed(rows=900).assign(town=[f"town {i % 150}" for i in range(900)])
    assert first_fold(problem_for(frame, target="y", features="town")).X.shape[1] == 100


def test_naive_bayes_counts_categories(run_training, mixed):
    frame = mixed().dropna().reset_index(drop=True)[["prediction", "a[/]", "y"]]
    run = run_training(frame, target="y", model="naive-bayes", test_size=0)
    codes = OrdinalEncoder().fit_transform(frame.iloc[:, :2])
    expected = CategoricalNB().fit(codes, frame.y).predict_proba(codes)
    assert run.trained.pipeline.predict_proba(frame) == pytest.approx(expected)


def test_class_weight_is_the_librarys_balanced(run_training, mixed):
    frame = mixed()
    run = run_training(
        frame, target="y", features="0", scale="none", class_weight=True, test_size=0
    )
    expected = LogisticRegression(class_weight="balanced").fit(frame[["0"]], frame.y)
    assert run.trained.pipeline[-1].intercept_ == pytest.approx(expected.intercept_)


@pytest.mark.parametrize(
    ("options", "shape", "unshape"),
    [
        ({"poly": 3}, lambda x, y: np.polyval(np.polyfit(x, y, 3), x), None),
        (
            {"transform": "x=log"},
            lambda x, y: np.polyval(np.polyfit(np.log(x), y, 1), np.log(x)),
            None,
        ),
        (
            {"target_transform": "log"},
            lambda x, y: np.polyval(np.polyfit(x, np.log(y), 1), x),
            np.exp,
        ),
        (
            {"target_transform": "cbrt"},
            lambda x, y: np.polyval(np.polyfit(x, np.cbrt(y), 1), x) ** 3,
            None,
        ),
    ],
)
def test_curves_are_fitted_and_scored_in_the_targets_units(run_training, options, shape, unshape):
    random = np.random.default_rng(0)
    x = random.uniform(1, 5, 60)
    y = np.exp(x + random.normal(scale=0.3, size=60))
    run = run_training(pd.DataFrame({"x": x, "y": y}), target="y", test_size=0, **options)
    expected = (unshape or np.asarray)(shape(x, y))
    assert run.result.fitted["mae"] == pytest.approx(np.abs(expected - y).mean())


def test_new_row_outside_a_logs_range_is_still_predicted(run_training, mixed):
    frame = mixed()
    run = run_training(frame, target="y", transform="w [kg]=log")
    with np.errstate(all="ignore"):
        odd = run.trained.pipeline.predict_proba(frame.head(3).assign(**{"w [kg]": [0, -1, None]}))
    blank = run.trained.pipeline.predict_proba(frame.head(3).assign(**{"w [kg]": np.nan}))
    assert odd == pytest.approx(blank)


def test_pca_keeps_a_share_of_the_variance(run_training):
    frame = load_wine(as_frame=True).frame
    run = run_training(frame, target="target", pca=0.8, test_size=0, folds=2)
    plain = PCA(0.8).fit(StandardScaler().fit_transform(frame.drop(columns="target")))
    assert run.trained.pipeline["pca"].n_components_ == plain.n_components_


@pytest.fixture
def notes(mixed):
    frame, random = mixed(), np.random.default_rng(0)
    words = ["red", "green", "blue", "tall", "short", "wide", "slim"]
    return frame.assign(note=[" ".join([*random.choice(words, 6), y]) for y in frame.y])


def test_naive_bayes_selects_among_words(run_training, notes):
    options = {"features": "note", "kind": "note=text", "test_size": 0, "folds": 2}
    run = run_training(notes, target="y", model="naive-bayes", select=3, **options)
    plain = make_pipeline(TfidfVectorizer(), SelectKBest(k=3), MultinomialNB())
    expected = plain.fit(notes.note, notes.y).predict_proba(notes.note)
    assert run.trained.pipeline.predict_proba(notes) == pytest.approx(expected)


@pytest.mark.parametrize("option", ["select", "pca"])
def test_naive_bayes_tells_words_from_reduced_numbers(run_training, notes, option):
    options = {"features": "note,0,count,w [kg]", "kind": "note=text", "folds": 2, option: 2}
    model = run_training(notes, target="y", model="naive-bayes", **options).trained.pipeline[-1]
    assert (model.gaussian_.n_features_in_, model.multinomial_.n_features_in_) == (2, 9)
