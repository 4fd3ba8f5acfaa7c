"""The lean fits give the library's own answers, to the last bit."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import ensemble
from sklearn.base import clone, is_regressor
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from foldwise.engine.preparing.quick_steps import MedianImputer, OneHot, Ordinal
from foldwise.engine.shortcuts import lean
from foldwise.engine.shortcuts.shortcut import Matrices

FEW = {"n_estimators": 6, "random_state": 7}
STOPPING = {"early_stopping": True, "n_iter_no_change": 2, "learning_rate": 0.5, "random_state": 7}
MODELS = [
    ensemble.RandomForestClassifier(**FEW),
    ensemble.RandomForestClassifier(class_weight="balanced", **FEW),
    ensemble.RandomForestRegressor(max_features=0.5, ccp_alpha=0.01, **FEW),
    ensemble.RandomForestRegressor(max_samples=0.5, **FEW),
    ensemble.ExtraTreesClassifier(bootstrap=True, min_samples_leaf=0.05, **FEW),
    ensemble.ExtraTreesRegressor(max_leaf_nodes=9, **FEW),
    ensemble.ExtraTreesClassifier(criterion="entropy", min_samples_split=9, max_depth=4, **FEW),
    ensemble.RandomForestRegressor(min_samples_leaf=3, min_impurity_decrease=0.02, **FEW),
    ensemble.AdaBoostClassifier(**FEW),
    ensemble.AdaBoostClassifier(DecisionTreeClassifier(max_depth=3), **FEW),
    ensemble.AdaBoostRegressor(**FEW),
    ensemble.AdaBoostRegressor(DecisionTreeRegressor(max_depth=5), **FEW),
    ensemble.HistGradientBoostingClassifier(**STOPPING),
    ensemble.HistGradientBoostingRegressor(**STOPPING),
    ensemble.HistGradientBoostingRegressor(monotonic_cst=[1, 1, 0, 0, 0], max_iter=5),
]


def fold_for(model, weighted=False):
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 5)).round(1)
    y = X[:, 0] - X[:, 1] + random.normal(size=200)
    if not is_regressor(model):
        y = np.array(["cat", "ant", "bee"])[np.digitize(y, [-0.8, 0.8])]
    weight = random.uniform(0, 3, 150) if weighted else None
    return Matrices(X[:150], y[:150], weight, X[150:])


def answers(model, X):
    finer = model.predict_proba if hasattr(model, "classes_") else model.predict
    return model.predict(X).tolist(), finer(X).tolist()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_a_lean_fit_answers_as_the_plain_one(model, weighted):
    fold = fold_for(model, weighted)
    expected = answers(fold.fit(clone(model)), fold.scored)
    assert answers(lean.fit(fold, clone(model), keep=False), fold.scored) == expected


@pytest.mark.parametrize("model", MODELS[::2], ids=lambda model: type(model).__name__)
def test_a_model_that_is_kept_is_the_librarys_own(model):
    fold = fold_for(model)
    kept, plain = lean.fit(fold, clone(model), keep=True), fold.fit(clone(model))
    assert b"foldwise" not in pickle.dumps(kept)
    assert repr(kept) == repr(plain)
    assert answers(kept, fold.scored) == answers(plain, fold.scored)
    assert repr(getattr(kept, "estimators_", None)) == repr(getattr(plain, "estimators_", None))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    kind=st.sampled_from(["Classifier", "Regressor"]),
    rows=st.sampled_from([12, 150]),
    gaps=st.booleans(),
    weighted=st.booleans(),
    params=st.fixed_dictionaries(
        {"max_iter": st.just(4), "random_state": st.integers(0, 9)},
        optional={
            "max_leaf_nodes": st.sampled_from([2, 5, None]),
            "max_depth": st.integers(1, 4),
            "min_samples_leaf": st.sampled_from([1, 4, 80]),
            "l2_regularization": st.just(2.0),
            "max_features": st.just(0.4),
            "max_bins": st.just(8),
            "categorical_features": st.just([1, 4]),
            "interaction_cst": st.just("pairwise"),
            "loss": st.just("absolute_error"),
        },
    ),
)
def test_a_lean_booster_has_the_librarys_very_nodes(kind, rows, gaps, weighted, params):
    if kind == "Classifier":
        params.pop("loss", None)
    model = getattr(ensemble, f"HistGradientBoosting{kind}")(**params)
    whole = fold_for(model, weighted)
    X = whole.X[:rows].copy()
    X[:, [1, 4]] = np.floor(np.abs(X[:, [1, 4]]) * 2)
    if gaps:
        X[::3, :2] = np.nan
    fold = Matrices(X, whole.y[:rows], whole.weight[:rows] if weighted else None, X)

    def nodes(fitted):
        trees = [tree for each_round in fitted._predictors for tree in each_round]
        return [[part.tolist() for part in vars(tree).values()] for tree in trees]

    kept = lean.fit(fold, clone(model), keep=True)
    assert nodes(kept) == nodes(fold.fit(clone(model)))
    assert b"foldwise" not in pickle.dumps(kept)


def test_a_boosters_bad_parameter_is_still_refused():
    model = ensemble.HistGradientBoostingRegressor(max_leaf_nodes=1)
    with pytest.raises(ValueError, match="max_leaf_nodes"):
        lean.fit(fold_for(model), model, keep=False)


def test_a_forest_with_gaps_is_left_to_the_library():
    fold = fold_for(MODELS[0])
    fold = replace(fold, X=np.where(fold.X > 1, np.nan, fold.X))
    expected = answers(fold.fit(clone(MODELS[0])), fold.scored)
    assert answers(lean.fit(fold, clone(MODELS[0]), keep=False), fold.scored) == expected


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_number_too_large_for_a_tree_is_still_refused():
    fold = fold_for(MODELS[8])
    fold.X[0, 0] = 1e300
    with pytest.raises(ValueError, match="too large"):
        lean.fit(fold, clone(MODELS[8]), keep=False)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(arrays(float, (7, 3), elements=st.floats(-1e9, 1e9) | st.just(np.nan)))
def test_our_medians_fill_gaps_as_the_librarys_do(X):
    how = {"strategy": "median", "keep_empty_features": True}
    assert (MedianImputer().fit_transform(X) == SimpleImputer(**how).fit_transform(X)).all()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(arrays(float, (12, 3), elements=st.sampled_from([-1.0, 0.0, 1.0, 2.0, 7.0, np.nan])))
def test_our_one_hot_columns_are_the_librarys(X):
    plain = OneHotEncoder(handle_unknown="infrequent_if_exist", sparse_output=False)
    assert OneHot().fit(X[:5]).transform(X).tolist() == plain.fit(X[:5]).transform(X).tolist()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    arrays(float, (12, 3), elements=st.sampled_from([0.0, 1.0, 2.0, 7.0, np.nan])),
    st.sampled_from([-1, np.nan]),
)
def test_our_level_numbers_are_the_librarys(X, missing):
    unseen = {"handle_unknown": "use_encoded_value", "unknown_value": -1}
    plain = OrdinalEncoder(encoded_missing_value=missing, **unseen).fit(X[:5])
    np.testing.assert_array_equal(Ordinal(missing).fit(X[:5]).transform(X), plain.transform(X))
