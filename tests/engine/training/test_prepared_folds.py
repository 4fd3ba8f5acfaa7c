import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from foldwise.codegen.call import build
from foldwise.engine.fitting.prepared_folds import PreparedFolds
from foldwise.engine.preprocessing.pipeline import pipeline_call
from foldwise.engine.units import Candidate


def shops(rows, levels=130):
    random = np.random.default_rng(0)
    shop = np.minimum(random.geometric(0.02, rows), levels)
    size = random.normal(size=rows)
    return pd.DataFrame(
        {
            "size": np.where(random.random(rows) < 0.1, np.nan, size),
            "visits": random.integers(1, 50, rows),
            "shop": pd.Series([f"shop {n}" for n in shop]).mask(random.random(rows) < 0.05),
            "tier": pd.Categorical(random.choice(["low", "high"], rows), ["low", "high"]),
            "y": (size + shop % 3 + random.normal(size=rows) > 1).astype(int),
        }
    )


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"model": "gradient-boosting"},
        {"model": "tree", "encode": ["tier=ordinal"]},
        {"encode": "target", "missing_indicator": True},
        {"encode": "ordinal", "impute": ["shop=mode"]},
        {"transform": ["visits=log"], "poly": 2, "features": "size,visits,shop,day"},
        {"features": "size,shop,note", "kind": ["note=text"]},
    ],
)
@pytest.mark.parametrize("keep", [False, True])
def test_codes_give_the_matrix_of_the_plain_pipeline(problem_for, options, keep):
    frame = shops(3300).assign(
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(3300) * 37 % 900, "D"),
        note=[f"word{n % 7} and word{n % 11} again" for n in range(3300)],
    )
    options = {"features": "size,visits,shop,tier"} | options
    problem = problem_for(frame, target="y", shuffle=True, **options)
    candidate, (train, valid) = Candidate(problem.model), (problem.folds[0].train, problem.test)
    fold = PreparedFolds(problem).get((0,), candidate, keep=keep)

    plain = build(pipeline_call(problem, candidate))[:-1]
    expected = plain.fit_transform(problem.X.iloc[train], problem.labelled(train))
    assert sparse.issparse(fold.X) == sparse.issparse(expected)
    np.testing.assert_allclose(dense(fold.X), dense(expected), atol=1e-10)
    scored = plain.transform(problem.X.iloc[fold.scored_rows])
    np.testing.assert_allclose(dense(fold.scored), dense(scored), atol=1e-10)
    if keep:
        kept, new = fold.steps[0][1], problem.X.iloc[valid].astype({"shop": object})
        new.iloc[0, new.columns.get_loc("shop")] = "never seen"
        assert b"foldwise" not in pickle.dumps(kept)
        np.testing.assert_allclose(dense(kept.transform(new)), dense(plain.transform(new)))


@pytest.mark.parametrize("levels", [30, 130])
def test_sparse_folds_treat_unseen_and_missing_levels_as_the_encoder_does(problem_for, levels):
    frame = shops(14_000, levels).assign(day=np.arange(14_000))
    frame.loc[:2500, "shop"] = frame["shop"].fillna("shop 1").replace("shop 2", "shop 3")
    problem = problem_for(frame, target="y", time="day", features="size,shop,tier")
    candidate, first = Candidate("logistic"), problem.folds[0]
    fold = PreparedFolds(problem).get((0,), candidate)
    plain = build(pipeline_call(problem, candidate))[:-1].fit(problem.X.iloc[first.train])
    for matrix, rows in ((fold.X, first.train), (fold.scored, first.valid)):
        assert abs(matrix - plain.transform(problem.X.iloc[rows])).max() < 1e-10


def test_a_column_that_is_empty_in_a_fold_is_filled_as_scikit_learn_does(problem_for):
    frame = shops(16_000).assign(day=np.arange(16_000))
    frame.loc[:9000, "size"] = np.nan
    problem = problem_for(frame, target="y", time="day", features="size,visits")
    fold = PreparedFolds(problem).get((0,), Candidate("logistic"))
    assert len(fold.X) > 2000
    assert not fold.X[:, 0].any()


def test_logistic_on_many_levels_is_sparse_and_scores_as_the_dense_one(run_training):
    frame = shops(13_000, levels=40)
    run = run_training(frame, target="y", shuffle=True, folds=2)
    problem, numbers = (
        run.problem,
        make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
    )
    assert sparse.issparse(run.trained.pipeline[0].transform(problem.X.head()))
    levels = OneHotEncoder(sparse_output=False)
    prepare = make_column_transformer((numbers, ["size", "visits"]), (levels, ["shop", "tier"]))
    folds = [(fold.train, fold.valid) for fold in problem.folds]
    plain = make_pipeline(prepare, LogisticRegression())
    expected = cross_val_score(plain, frame, frame.y, cv=folds, scoring="roc_auc").mean()
    assert run.trained.result.cv.metrics["roc_auc"] == pytest.approx(expected, abs=1e-6)
