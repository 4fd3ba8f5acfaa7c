"""Every entry, on every task that it claims, against the library call that a notebook makes."""

import numpy as np
import pytest
from sklearn import dummy, ensemble, linear_model, neighbors, neural_network, svm, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score, train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

from foldwise.codegen.call import build
from foldwise.engine.estimators.bayes_net import TreeAugmentedNB
from foldwise.engine.estimators.c45 import C45Classifier
from foldwise.engine.estimators.chaid import CHAIDClassifier
from foldwise.engine.estimators.id3 import ID3Classifier
from foldwise.engine.estimators.mars import MARSRegressor
from foldwise.engine.estimators.naive_bayes import MixedNB
from foldwise.engine.estimators.ordinal import OrdinalLogisticRegression
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.models.entry import Setting
from foldwise.engine.training.plan import plan_search
from foldwise.errors import InputError

NUMBERS, CATEGORIES = ["w [kg]", "count", "0"], ["prediction", "a[/]"]
SWEEP = pytest.mark.sweep
SEED = {"random_state": 42}
CODES = {"categorical_features": [0, 1]}
QUIET = {"learning_rate": 0.06, "verbose": False, "allow_writing_files": False, "thread_count": 1}
STEADY = {"loss": "log_loss", "learning_rate": "adaptive"}
PENALTIES = {"lasso": {"alpha": 2}, "elastic-net": {"alpha": 0.1}}
ENTRIES = [(name, task) for name, model in MODELS.items() for task in model.tasks]
ONE_QUICK_EACH = [
    pytest.param(name, task, marks=[] if task == model.tasks[at % len(model.tasks)] else [SWEEP])
    for at, (name, model) in enumerate(MODELS.items())
    for task in model.tasks
]


def library_model(name, regression, given):
    def either(module, stem, **params):
        made = getattr(module, stem + ("Regressor" if regression else "Classifier"))
        return made(**params, **given)

    def on_scaled_target(model):
        if not regression:
            return model
        return TransformedTargetRegressor(model, transformer=StandardScaler())

    calibrated = CalibratedClassifierCV(svm.SVC(), ensemble=False)
    return {
        "baseline": lambda: either(dummy, "Dummy"),
        "linear": linear_model.LinearRegression,
        "ridge": linear_model.Ridge,
        "lasso": lambda: linear_model.Lasso(alpha=2),
        "elastic-net": lambda: linear_model.ElasticNet(alpha=0.1),
        "logistic": linear_model.LogisticRegression,
        "ordinal-logistic": OrdinalLogisticRegression,
        "naive-bayes": lambda: MixedNB(**CODES),
        "bayesian-ridge": lambda: on_scaled_target(linear_model.BayesianRidge()),
        "mars": MARSRegressor,
        "sgd": lambda: on_scaled_target(
            either(linear_model, "SGD", **({} if regression else STEADY), **SEED)
        ),
        "lda": LinearDiscriminantAnalysis,
        "qda": lambda: QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.001, tol=0),
        "bayes-net": lambda: TreeAugmentedNB(**CODES),
        "knn": lambda: either(neighbors, "KNeighbors"),
        "svm": lambda: on_scaled_target(svm.SVR()) if regression else calibrated,
        "tree": lambda: either(tree, "DecisionTree", **SEED),
        "id3": lambda: ID3Classifier(**CODES),
        "c45": lambda: C45Classifier(**CODES),
        "chaid": lambda: CHAIDClassifier(**CODES),
        "random-forest": lambda: either(ensemble, "RandomForest", **SEED),
        "extra-trees": lambda: either(ensemble, "ExtraTrees", **SEED),
        "adaboost": lambda: either(ensemble, "AdaBoost", **SEED),
        "gradient-boosting": lambda: either(ensemble, "HistGradientBoosting", **CODES, **SEED),
        "lightgbm": lambda: either(pytest.importorskip("lightgbm"), "LGBM", verbose=-1, **SEED),
        "xgboost": lambda: either(pytest.importorskip("xgboost"), "XGB", **SEED),
        "catboost": lambda: either(pytest.importorskip("catboost"), "CatBoost", **QUIET, **SEED),
        "mlp": lambda: on_scaled_target(either(neural_network, "MLP", **SEED)),
    }[name]()


def library_preparation(name):
    numbers = SimpleImputer(strategy="median")
    if name in ("id3", "c45", "chaid", "gradient-boosting", "lightgbm", "xgboost", "catboost"):
        numbers = "passthrough"
    elif "logistic" in name or name in (
        "linear",
        "ridge",
        "lasso",
        "elastic-net",
        "knn",
        "svm",
        "mlp",
        "bayesian-ridge",
        "sgd",
        "lda",
        "qda",
        "naive-bayes",
    ):
        numbers = make_pipeline(numbers, StandardScaler())
    if name in ("id3", "c45", "chaid", "gradient-boosting", "naive-bayes", "bayes-net"):
        codes = OrdinalEncoder(encoded_missing_value=np.nan if name == "c45" else 3)
        return ColumnTransformer([("c", codes, CATEGORIES), ("n", numbers, NUMBERS)])
    onehot = OneHotEncoder(sparse_output=False)
    return ColumnTransformer([("n", numbers, NUMBERS), ("c", onehot, CATEGORIES)])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "task"), ONE_QUICK_EACH)
def test_entry_scores_as_the_plain_library_call_does(run_training, mixed, few_steps, name, task):
    frame, targets = mixed(task), ["y", "z"] if task == "multilabel" else "y"
    given = (few_steps | PENALTIES).get(name, {})
    model = library_model(name, task == "regression", given)
    order = {"order": "ant,bee,cat"} if task == "multiclass" else {}
    metric = "rmse" if task == "regression" else "log_loss" if task != "multilabel" else "f1"
    run = run_training(
        frame, target=targets, model=name, params=given, folds=2, metric=metric, **order
    )

    y = frame[targets].to_numpy()
    one_class = task in ("binary", "multiclass")
    y = np.unique(y, return_inverse=True)[1] if one_class else y
    X, _, y, _ = train_test_split(
        frame, y, test_size=0.2, stratify=y if one_class else None, **SEED
    )
    folds = (StratifiedKFold if one_class else KFold)(2, shuffle=True, **SEED)
    scoring = {"rmse": "neg_root_mean_squared_error", "log_loss": "neg_log_loss", "f1": "f1_macro"}
    model = OneVsRestClassifier(model) if task == "multilabel" else model
    pipeline = make_pipeline(library_preparation(name), model)
    expected = cross_val_score(
        pipeline, X, y, cv=folds, scoring=scoring[metric], error_score="raise"
    )

    assert run.result.task == task
    assert run.fold_scores == pytest.approx(np.abs(expected), rel=1e-5)
    assert run.opened().metrics[metric] is not None
    if one_class:
        assert set(run.trained.pipeline.predict(frame)) <= {"ant", "bee", "cat"}


@pytest.mark.parametrize(
    ("name", "task"), [e for e in ONE_QUICK_EACH if e.values[1] != "multilabel"]
)
def test_default_search_starts_from_the_defaults(problem_for, mixed, name, task):
    if MODELS[name].install_command:
        pytest.skip(f"{name} is not installed")
    frame = mixed(task, rows=60)
    order = {"order": "ant,bee,cat"} if task == "multiclass" else {}
    defaults = MODELS[name].defaults(task) | {"poly": 1}
    for search in ("grid", "random"):
        plan = plan_search(
            problem_for(frame, target="y", model=name, search=search, trials=2, **order)
        )
        assert any(each.params.items() <= defaults.items() for each in plan.candidates())


@pytest.mark.parametrize(
    ("name", "task"), [e for e in ENTRIES if e[1] in ("multiclass", "regression")]
)
def test_stated_defaults_are_what_the_estimator_gets(name, task):
    model = MODELS[name]
    if model.install_command:
        pytest.skip(f"{name} is not installed")
    made = build(model.estimator(Setting(task=task, params={}, seed=0, rows=99, rarest=9)))
    actual = {key.rpartition("__")[2]: value for key, value in made.get_params().items()}
    # These are our own words for a library's value, or a value that it leaves to its core.
    ours = {"penalty", "solver", "early_stopping", "hidden_layer_sizes", "l1_ratio"}
    for key, default in model.defaults(task).items():
        if key not in ours and actual.get(key) is not None:
            assert actual[key] == (np.inf if default == "inf" else default), key


def test_install_command_is_that_of_the_tool_that_installed_us(tmp_path, monkeypatch):
    monkeypatch.setattr("foldwise.engine.models.entry.find_spec", lambda name: None)
    monkeypatch.setattr("sys.prefix", str(tmp_path))
    (tmp_path / "uv-receipt.toml").touch()
    assert MODELS["xgboost"].install_command == 'uv tool install --force ".[xgboost]"'


def test_missing_extra_shows_its_install_command(problem_for, mixed, monkeypatch):
    monkeypatch.setattr("foldwise.engine.models.entry.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[xgboost\]"'):
        problem_for(mixed(), target="y", model="xgboost")


@pytest.mark.parametrize(
    ("params", "library"),
    [
        ({"penalty": "none"}, {"C": np.inf}),
        ({"C": "inf"}, {"C": np.inf}),
        ({"penalty": "l1", "C": 0.1}, {"l1_ratio": 1, "C": 0.1, "solver": "saga"}),
        ({"l1_ratio": 0.3}, {"l1_ratio": 0.3, "solver": "saga"}),
        ({"penalty": "l2", "l1_ratio": 0.9}, {}),
        ({"penalty": "elasticnet"}, {"l1_ratio": 0.5, "solver": "saga"}),
        ({"multi_class": "ovr"}, {}),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_logistic_takes_each_penalty(run_training, mixed, params, library):
    frame = mixed("multiclass")
    run = run_training(frame, target="y", params=params, test_size=0, folds=2)
    model = linear_model.LogisticRegression(max_iter=5000, **library, **SEED)
    model = OneVsRestClassifier(model) if "multi_class" in params else model
    plain = make_pipeline(library_preparation("logistic"), model).fit(frame, frame.y)
    assert run.trained.pipeline.predict_proba(frame) == pytest.approx(plain.predict_proba(frame))
    if library.get("l1_ratio"):
        assert run.result.params["penalty"] in ("l1", "elasticnet")


@pytest.mark.parametrize(
    ("name", "params", "library"),
    [
        ("knn", {"metric": "cosine"}, neighbors.KNeighborsRegressor()),
        (
            "tree",
            {"min_samples_leaf": 0.1, "splitter": "random"},
            tree.DecisionTreeRegressor(**SEED),
        ),
        (
            "random-forest",
            {"max_samples": 0.5, "n_estimators": 3},
            ensemble.RandomForestRegressor(**SEED),
        ),
    ],
)
def test_parameters_mean_what_they_do_in_the_library(run_training, mixed, name, params, library):
    frame = mixed("regression")
    run = run_training(frame, target="y", model=name, params=params, test_size=0, folds=2)
    plain = make_pipeline(library_preparation(name), library.set_params(**params))
    expected = plain.fit(frame, frame.y).predict(frame)
    assert run.trained.pipeline.predict(frame) == pytest.approx(expected)
