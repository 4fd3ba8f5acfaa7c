"""The exported script gives the run's scores, whatever the model and the options."""

import pandas as pd
import pytest

from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.options import OPTIONS
from foldwise.engine.spec import Task

pytestmark = pytest.mark.sweep

BINARY = {"target": "left"}
MULTICLASS = {"target": "grade", "task": "multiclass"}
MULTILABEL = {"target": ["left", "old"]}
REGRESSION = {"target": "price"}
TASKS = dict(zip(Task, (BINARY, MULTICLASS, MULTILABEL, REGRESSION), strict=True))
SMALL = {"n_estimators": 8, "max_iter": 30}
RARE = ("balanced_accuracy", "specificity", "mcc", "average_precision", "log_loss")
FEW = {"where": "age<34"}
GRID = {"model": "tree", "grid": {"max_depth": [1, 2, 4]}}


def each_choice(name, on=BINARY):
    return [on | {name: choice} for choice in OPTIONS[name].shape.choices]


PREPARATIONS = [
    *each_choice("impute"),
    *each_choice("encode"),
    *each_choice("scale"),
    *each_choice("resample"),
    *each_choice("target_transform", REGRESSION),
    *(BINARY | {"transform": {"age": how}} for how in OPTIONS["transform"].shape.choices),
    BINARY | {"missing_indicator": True},
    BINARY | {"impute": ["mean", "colour=mode"], "scale": ["age=robust"]},
    REGRESSION | {"poly": 2},
    REGRESSION | {"splines": 4},
    REGRESSION | {"prune_correlated": 0.05},
    REGRESSION | {"encode": "target"},
    BINARY | {"select": 3},
    *each_choice("select_by", REGRESSION | {"select": 2}),
    *(
        BINARY | {"select_by": "forward", "select": 1} | how
        for how in (
            {"model": "naive-bayes", "group": "shop", "resample": "smote"},
            {"model": "id3", "time": "day", "group": "shop"},
            {"model": "lda", "time": "day", "resample": "smote"},
            {"model": "naive-bayes", "weight": "share", "group": "shop", "calibrate": True},
            {"model": "lda", "group": "shop", "grid": {"select_by": ["score", "forward"]}},
        )
    ),
    MULTICLASS | {"pca": 2},
    BINARY | {"pca": 0.8},
    BINARY | {"class_weight": True},
    BINARY | {"class_weight": True, "model": "knn"},
    REGRESSION | {"features": ["age", "day"]},
]
VALIDATIONS = [
    *(task | FEW | how for task in TASKS.values() for how in each_choice("cv", {"repeats": 2})),
    BINARY | {"seed": 7, "stratify": False, "test_size": 0.3, "folds": 4},
    BINARY | {"test_size": 0},
    *(
        BINARY | {"test_size": 31, "holdout_size": 25} | how
        for how in ({}, {"group": "shop"}, {"time": "day"}, {"group": "shop", "time": "day"})
    ),
    *(BINARY | how for how in each_choice("cv", {"group": "shop", "repeats": 2})),
    *(task | {"time": "day", "cv": cv} for task in TASKS.values() for cv in ("kfold", "holdout")),
    MULTICLASS | FEW | {"time": "day", "folds": 12},
    MULTILABEL | FEW | {"folds": 10},
    *(task | {"weight": "share"} for task in TASKS.values()),
    REGRESSION | {"weight": "share", "cv": "loo"} | FEW,
    BINARY | {"where": ["colour!=red", "day>=2024-01-10"], "positive": "stayed"},
    BINARY | {"drop_duplicates": True},
    MULTICLASS | {"model": "ordinal-logistic", "order": [30, 10, 2]},
    *(REGRESSION | how | {"bin_target": [200, 300]} for how in ({}, {"cv": "holdout"})),
    REGRESSION | {"bin_target": 250, "group": "shop"},
    BINARY | {"shuffle": True},
    *(
        task | {"group": "shop", "time": "day", "cv": cv}
        for task in (BINARY, REGRESSION)
        for cv in ("kfold", "holdout")
    ),
    *(task | {"fit_where": ["age<60", "colour!=red"]} for task in TASKS.values()),
    *(REGRESSION | FEW | {"fit_where": "price<400"} | cv for cv in each_choice("cv", {})),
    REGRESSION | {"fit_where": "price<300", "bin_target": 200, "weight": "share"},
    REGRESSION | {"fit_where": "day>2024-01-20", "time": "day"},
    BINARY | GRID | {"fit_where": "age<60", "nested": True, "group": "shop"},
    BINARY | GRID | {"fit_where": "age<60"},
    *(
        REGRESSION | {"where": ["price<300", "age>20"]} | how
        for how in ({}, {"time": "day"}, {"weight": "share"}, {"cv": "repeated"}, {"test_size": 0})
    ),
]
SEARCHES = [
    *(t | {"model": "sgd", "param": "loss=perceptron"} for t in (BINARY, MULTICLASS, MULTILABEL)),
    *(task | {"model": "svm", "param": "calibrated=false"} for task in (BINARY, MULTICLASS)),
    *(t | {"model": "mlp", "param": ["dropout=0.3", "max_iter=9"]} for t in (BINARY, REGRESSION)),
    BINARY | {"model": "lightgbm", "param": ["decreasing=age", "n_estimators=9"]},
    *(
        REGRESSION | {"model": "lightgbm", "param": ["quantile=0.8", "n_estimators=9"]} | how
        for how in (
            {},
            {"weight": "share"},
            {"time": "day"},
            {"metric": "mae", "model": "gradient-boosting", "param": ["quantile=.8", "max_iter=9"]},
            {"grid": {"num_leaves": [2, 4]}, "nested": True, "metric": "d2_pinball"},
        )
    ),
    *(task | GRID | {"nested": nested} for task in TASKS.values() for nested in (False, True)),
    *(BINARY | GRID | {"nested": True} | how for how in ({"group": "shop"}, {"time": "day"})),
    BINARY | GRID | {"nested": True, "weight": "share"},
    BINARY | GRID | {"nested": True, "threshold": "f1"},
    BINARY | GRID | {"group": "shop", "weight": "share"},
    *(
        BINARY | {"model": "tree", "trials": 4, "nested": nested} | how
        for how in each_choice("search", {})[1:]
        for nested in (False, True)
    ),
    BINARY | {"grid": {"pca": ["none", 2], "scale": ["standard", "minmax"]}, "nested": True},
    BINARY | {"grid": {"resample": ["none", "under"]}, "nested": True},
    *(
        BINARY | {"threshold": rule, "model": "tree", "param": "max_depth=3"}
        for rule in ("0.3", "youden", "closest", "f1", "cost:1,5")
    ),
    BINARY | {"threshold": "cost:2,1", "weight": "share"},
    *(BINARY | FEW | {"threshold": "youden"} | how for how in each_choice("cv", {"repeats": 2})),
    *(task | {"metric": name} for task in (BINARY, MULTICLASS, MULTILABEL) for name in RARE),
]


def named(options):
    return ",".join(f"{name}={value}" for name, value in options.items())


@pytest.mark.parametrize(
    ("model", "task"), [(name, task) for name, model in MODELS.items() for task in model.tasks]
)
def test_every_model_on_every_task(train, reproduces, model, task):
    if MODELS[model].install_command:
        pytest.skip(f"{model} is not installed")
    params = {name: size for name, size in SMALL.items() if name in MODELS[model].defaults(task)}
    reproduces(train(model=model, params=params, **TASKS[task]))


@pytest.mark.parametrize("options", [*PREPARATIONS, *VALIDATIONS, *SEARCHES], ids=named)
def test_every_option(train, reproduces, options):
    reproduces(train(**options))


def test_no_option_of_splits_or_preparation_is_left_untried():
    tried = {name for options in (*PREPARATIONS, *VALIDATIONS, *SEARCHES) for name in options}
    groups = ("Problem", "Splits", "Preparation")
    wanted = {name for name, option in OPTIONS.items() if option.group in groups}
    assert wanted - tried == {"test_file", "drop"}  # test_script.py has those two


@pytest.mark.parametrize("metric", ["specificity", "average_precision", "log_loss"])
def test_classes_of_one_and_two_rows(train, reproduces, make_shop, metric):
    table = make_shop()
    table.loc[:2, "grade"] = [1, 99, 99]
    reproduces(train(table, metric=metric, **MULTICLASS))


def test_prose_and_classes_that_are_fractions(train, reproduces, make_shop):
    table = make_shop()
    words = table["left"] + " after " + table["age"].astype(str) + " long years at the "
    table = table.assign(story=words + table["shop"], grade=table["grade"] / 4)
    reproduces(train(table, features=["story", "age"], kind={"story": "text"}, **MULTICLASS))


@pytest.mark.parametrize("task", list(Task))
def test_the_blend_of_auto(train, reproduces, task):
    reproduces(train(model="auto", budget=2, **TASKS[task]))


def test_the_blend_of_auto_on_some_rows(train, reproduces):
    reproduces(train(model="auto", budget=2, fit_where="price<300", **REGRESSION))


@pytest.mark.parametrize(
    ("file", "target"),
    [
        ("breast-cancer-data.csv", "diagnosis"),
        ("titanic-train.csv", "Survived"),
        ("Advertising.csv", "Sales"),
        ("Hitters.csv", "Salary"),
        ("housing.csv", "median_house_value"),
        ("baseball.csv", "Playoffs"),
        ("play-tennis.csv", "PlayTennis"),
        ("pima-indians-diabetes.csv", "column_9"),
        ("auto-mpg.csv", "mpg"),
        ("auto-mpg.data", "column_1"),
        ("bank.csv", "y"),
        ("winequality-red.csv", "quality"),
        ("Telco-Customer-Churn.csv", "Churn"),
        ("ames-train.csv", "SalePrice"),
        ("AirQualityUCI.csv", "C6H6(GT)"),
        ("hypothyroid.arff", "Class"),
        ("bike-day.csv", "cnt"),
    ],
)
def test_real_files_are_read_again_by_the_script(train, reproduces, data, file, target):
    found = reproduces(train(data / file, target=target, model="tree", params={"max_depth": 6}))
    assert found["data_file"] == str(data / file)


def test_a_real_multilabel_file(train, reproduces, data):
    names = [line.split()[1] for line in (data / "emotions.arff").open() if "{0,1}" in line]
    found = reproduces(train(data / "emotions.arff", target=names))
    assert isinstance(found["y_train"], pd.DataFrame)
