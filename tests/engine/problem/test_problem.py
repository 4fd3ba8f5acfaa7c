import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import RepeatedStratifiedKFold, TimeSeriesSplit, train_test_split

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.setup.build_problem import build_problem
from foldwise.engine.trainers import check_cost, estimate
from foldwise.errors import CostlyError, InputError

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "values", "task"),
    [
        ("y", RANDOM.poisson(1.5, 600), "regression"),
        ("y", RANDOM.poisson(0.8, 600), "regression"),
        ("y", RANDOM.poisson(6, 600), "regression"),
        ("y", RANDOM.normal(size=600), "regression"),
        ("numVisits", RANDOM.integers(0, 4, 600), "regression"),
        ("y", RANDOM.integers(0, 3, 600), "multiclass"),
        ("y", RANDOM.integers(0, 10, 600), "multiclass"),
        ("y", RANDOM.choice([101, 205, 340, 999], 600), "multiclass"),
        ("y", RANDOM.choice(7, 600, p=[0.3, 0.35, 0.08, 0.01, 0.06, 0.04, 0.16]), "multiclass"),
        ("Cover_Type", RANDOM.poisson(1.5, 600), "multiclass"),
        ("y", RANDOM.choice([2.5, 4.0], 600), "binary"),
    ],
)
def test_counts_are_amounts_and_codes_are_classes(problem_for, name, values, task):
    frame = pd.DataFrame({"x": np.random.default_rng(1).normal(size=600), name: values})
    assert problem_for(frame, target=name).task == task


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [
        (1, 0, "1"),
        ("YES", "no", "YES"),
        (True, False, "True"),
        ("benign", "ill", "ill"),
        (1, 2, "2"),
    ],
)
def test_positive_is_the_yes_or_else_the_rarer_class(problem_for, mixed, common, rare, positive):
    problem = problem_for(mixed().assign(y=[common, common, rare] * 50), target="y")
    assert problem.classes[problem.positive] == positive


def test_numeric_classes_sort_as_numbers(problem_for, mixed):
    problem = problem_for(mixed().assign(y=[10, 9, 100] * 50), target="y", task="multiclass")
    assert problem.classes == ("9", "10", "100")


def test_every_row_and_column_is_accounted_for(problem_for, mixed):
    frame = mixed().assign(same=1, row=range(150))
    frame.loc[:9, "y"] = None
    problem = problem_for(frame, target="Y", where="W [kg] > 60", drop="0")
    light = int((frame["w [kg]"] <= 60).sum())
    assert problem.rows.reasons["not W [kg] > 60"] == light
    assert problem.rows.train + problem.rows.test + problem.rows.left_out == 150
    assert frame.y[problem.train].notna().all()
    assert {*problem.features, *problem.left_out, "y"} == set(frame)
    assert problem.left_out.keys() == {"0", "same", "row"}


def test_named_feature_is_used_even_if_it_is_an_identifier(problem_for, mixed):
    frame = mixed().assign(**{"row, from 0": range(150)})
    assert problem_for(frame, target="y", features="row, from 0,count").features == (
        "row, from 0",
        "count",
    )


def test_binned_target_keeps_an_edge_in_the_class_below(problem_for, mixed):
    problem = problem_for(mixed().assign(y=[1, 5, 6, 7, 8] * 30), target="y", bin_target="5,7")
    assert problem.classes == ("<= 5", "(5, 7]", "> 7")
    assert problem.y[:5].tolist() == [0, 0, 1, 1, 2]


def test_repeated_folds_and_the_holdout_are_scikit_learns(problem_for, mixed):
    frame = mixed()
    repeated = problem_for(frame, target="y", cv="repeated", repeats=2, test_size=0)
    expected = RepeatedStratifiedKFold(n_repeats=2, random_state=42).split(frame, frame.y)
    assert [f.valid.tolist() for f in repeated.folds] == [held.tolist() for _, held in expected]
    [fold] = problem_for(frame, target="y", cv="holdout", test_size=0).folds
    _, held = train_test_split(range(150), test_size=0.2, random_state=42, stratify=frame.y)
    assert fold.valid.tolist() == held


def test_time_split_is_scikit_learns_on_the_sorted_rows(problem_for, mixed):
    problem = problem_for(mixed().assign(t=np.arange(150)[::-1]), target="y", time="t")
    assert problem.test.tolist() == list(range(29, -1, -1))
    expected = [(149 - held).tolist() for _, held in TimeSeriesSplit(5).split(range(120))]
    assert [fold.valid.tolist() for fold in problem.folds] == expected


@given(
    st.integers(0, 999),
    st.sampled_from(["kfold", "holdout", "repeated", "loo"]),
    st.sampled_from(["group", "time", None]),
    st.integers(4, 60),
    st.integers(1, 5),
)
def test_splits_keep_rows_groups_and_times_apart(seed, cv, by, rows, classes):
    random = np.random.default_rng(seed)
    y = random.normal(size=rows) if classes == 1 else random.choice(list("abcde"[:classes]), rows)
    frame = pd.DataFrame(
        {"x": random.normal(size=rows), "k": random.integers(15, size=rows), "y": y}
    )
    options = {"target": "y", "features": "x", "cv": cv, "seed": seed} | ({by: "k"} if by else {})
    try:
        problem = build_problem(read_table(frame), make_spec(options))
    except InputError:
        assert rows < 15 or (by == "time" and cv in ("repeated", "loo"))
        return
    assert sorted([*problem.train, *problem.test]) == list(range(rows))
    for fitted, scored in [
        (problem.train, problem.test),
        *((f.train, f.valid) for f in problem.folds),
    ]:
        assert set(fitted) <= set(problem.train) - set(scored)
        assert by != "group" or not set(frame.k[fitted]) & set(frame.k[scored])
        assert by != "time" or frame.k[fitted].max() < frame.k[scored].min()


def test_test_file_is_the_test_set(run_training, mixed):
    train, test = mixed(), mixed(seed=1, rows=40).iloc[:, ::-1].rename(columns=str.upper)
    run = run_training(train, target="y", test_table=read_table(test))
    assert (run.result.rows.train, run.result.rows.test) == (150, 40)
    right = run.trained.pipeline.predict(test.rename(columns=str.lower)) == test.Y
    assert run.opened().metrics["accuracy"] == pytest.approx(right.mean())
    with pytest.raises(InputError, match="use predict"):
        run_training(train, target="y", test_table=read_table(test.drop(columns="Y")))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "cuont"}, 'Did you mean "count"'),
        ({"where": "y=ant"}, "only one value"),
        ({"where": "__import__('os')"}, "not among the functions that are allowed"),
        ({"where": "count>abc"}, "holds numbers"),
        ({"where": "prediction=teal"}, 'no value "teal"'),
        ({"where": "count>99"}, "has 0 to use"),
        ({"where": "prediction!="}, "Give a value"),
        ({"params": "random_state=1"}, "Use --seed"),
        ({"folds": 150, "test_size": 0, "stratify": False, "nested": True}, "22,500 nested folds"),
        ({"model": "ridge"}, "holds classes"),
        ({"target": "0", "model": "logistic"}, "--bin-target"),
        ({"target": "prediction", "model": "ordinal-logistic"}, "--order blue,green,red"),
        ({"params": "c=-1"}, "C takes a number above 0"),
        ({"grid": "gamma=1,2"}, 'no parameter "gamma"'),
        ({"grid": "scale=standard,huge"}, '"huge" is not a choice'),
        ({"grid": ["C=1..9:900", "tol=1..9:900"]}, "810,000 candidates"),
        ({"metric": "rmse"}, "holds classes"),
        ({"features": "y,count"}, "is the target"),
        ({"transform": "count=log"}, "negative number has no log"),
        ({"weight": "count"}, "numbers from 0 up"),
        ({"weight": "w [kg]", "model": "knn"}, "cannot weight"),
        ({"positive": "cat"}, 'no value "cat"'),
        ({"time": "prediction"}, "no dates or numbers"),
    ],
)
def test_bad_choice_names_its_cause(problem_for, mixed, options, message):
    with pytest.raises(InputError, match=message) as raised:
        problem_for(mixed(), **{"target": "y"} | options)
    assert raised.value.option


def test_ruinous_jobs_are_estimated_first(problem_for):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 501))).add_prefix("x")
    with pytest.raises(CostlyError, match="125,750 columns"):
        check_cost(problem_for(wide, target="x0", poly=2))
    with pytest.raises(InputError, match="GB"):
        check_cost(problem_for(wide, target="x0", poly=5, yes=True))
    long = pd.DataFrame(np.random.default_rng(0).normal(size=(300_000, 3))).add_prefix("x")
    with pytest.raises(CostlyError, match="gradient-boosting"):
        check_cost(problem_for(long, target="x0", model="svm"))
    with pytest.raises(InputError, match="--cv kfold"):
        problem_for(long, target="x0", cv="loo")
    confirmed = problem_for(long, target="x0", model="svm", grid="C=1,2", yes=True)
    check_cost(confirmed)
    assert estimate(confirmed).fits == 11


@pytest.mark.parametrize(
    ("options", "spoil", "message"),
    [
        ({"group": "0"}, lambda test: test.drop(columns="0"), 'no "0" column'),
        ({"where": "0>0", "drop": "0"}, lambda test: test.drop(columns="0"), 'no "0" column'),
        ({}, lambda test: test.assign(y=np.nan), "no row left to score"),
        ({}, lambda test: test.assign(count=pd.Timestamp("2020")), "numeric in .* but date"),
    ],
)
def test_test_file_that_cannot_be_scored_is_refused(problem_for, mixed, options, spoil, message):
    with pytest.raises(InputError, match=message):
        problem_for(mixed(), read_table(spoil(mixed(seed=1))), target="y", **options)


def test_unused_column_may_be_of_another_kind_in_the_test_file(problem_for, mixed):
    test = read_table(mixed(seed=1).assign(note=["a", "b"] * 75))
    problem = problem_for(mixed().assign(note=np.nan), test, target="y")
    assert (problem.rows.test, list(problem.left_out)) == (150, ["note"])


@pytest.mark.parametrize("role", ["group", "time"])
def test_test_file_that_overlaps_training_is_flagged(problem_for, mixed, role):
    def said(start):
        test = read_table(mixed(seed=1).assign(k=np.arange(150) + start))
        problem = problem_for(mixed().assign(k=np.arange(150)), test, target="y", **{role: "k"})
        return [alert.message for alert in problem.remarks if alert.code == "test-overlaps"]

    assert "30 of 150 test rows" in said(120)[0]
    assert said(150) == []


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"features": "prediction", "poly": 2}, ["--poly has no effect: no feature is a number."]),
        ({"cv": "holdout", "folds": 3}, ["--folds has no effect: --cv is holdout."]),
        ({"model": "svm", "grid": "degree=2,3"}, ["degree has no effect with kernel=rbf."]),
        ({"model": "svm", "grid": ["degree=2,3", "kernel=rbf,poly"]}, []),
        ({"params": "l1_ratio=0.3"}, []),
    ],
)
def test_choice_that_changes_nothing_is_pointed_out(problem_for, mixed, options, said):
    remarks = problem_for(mixed(), target="y", **options).remarks
    assert [alert.message for alert in remarks if alert.code == "no-effect"] == said


def test_fewer_folds_name_the_class_that_limits_them(problem_for, mixed):
    problem = problem_for(mixed().assign(y=["ill"] * 3 + ["well"] * 147), target="y", test_size=0)
    assert 'the class "ill" has only 3' in problem.validation.alerts[0].message


@pytest.mark.parametrize("options", [{"cv": "loo"}, {"time": "0"}, {"nested": True}])
def test_smallest_fit_and_class_are_those_of_the_folds(problem_for, mixed, options):
    problem = problem_for(mixed("multiclass", rows=60), target="y", **options)
    fits = [pd.Series(problem.y[problem.fitted_rows(path)]) for path in problem.fold_paths()]
    assert problem.fewest_rows == min(map(len, fits))
    assert problem.rarest == min(y.value_counts().min() for y in fits)
