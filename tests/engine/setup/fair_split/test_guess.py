import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.profiling.profile import profile
from foldwise.engine.result import Split
from foldwise.engine.setup.build_problem import build_problem
from foldwise.engine.stats.copies import find_copies


def patients(count=200):
    """Two nearly equal rows a patient, and a label that is noise."""
    random, own = np.random.default_rng(0), np.repeat(np.arange(count), 2)
    values = random.normal(size=(count, 4))[own] + 0.05 * random.normal(size=(len(own), 4))
    frame = pd.DataFrame(values.round(2), columns=list("abcd"))
    return frame.assign(patient_id=1000 + own, y=random.integers(2, size=count)[own])


def walk():
    random = np.random.default_rng(1)
    dates, price = pd.date_range("2020-01-01", periods=300), random.normal(size=300).cumsum()
    frame = pd.DataFrame({"date": dates, "x": random.normal(size=300), "y": price})
    return frame.sample(frac=1, random_state=0).reset_index(drop=True)


def copied():
    frame = patients().drop(columns="patient_id").iloc[::2]
    return pd.concat([frame, frame], ignore_index=True).assign(id=np.arange(400) + 1)


def problem_for(frame, test=None, **options):
    spec = make_spec({"target": "y", **options})
    return build_problem(read_table(frame), spec, None if test is None else read_table(test))


def sides(problem):
    return [(problem.train, problem.test), *((fold.train, fold.valid) for fold in problem.folds)]


def messages(problem, code):
    return [alert.message for alert in problem.alerts if alert.code == code]


@pytest.mark.parametrize("make", [patients, copied])
def test_noise_scores_at_chance_by_default_and_high_when_shuffled(make):
    def auc(problem):
        X, y = problem.X[list("abcd")].to_numpy(), problem.y
        forest = RandomForestClassifier(20, random_state=0).fit(X[problem.train], y[problem.train])
        return roc_auc_score(y[problem.test], forest.predict_proba(X[problem.test])[:, 1])

    assert auc(problem_for(make())) < 0.65 < 0.75 < auc(problem_for(make(), shuffle=True))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"cv": "loo"},
        {"cv": "repeated"},
        {"cv": "holdout"},
        {"drop": "patient_id"},
        {"features": "a,b"},
        {"nested": True, "grid": "C=1,2"},
    ],
)
def test_a_patient_stays_on_one_side_and_is_no_feature(options):
    frame = patients()
    problem = problem_for(frame, **options)
    assert problem.split.group == "patient_id" and "patient_id" in problem.split.reason
    assert "patient_id" not in problem.features
    assert messages(problem, "grouped")
    for fitted, scored in sides(problem):
        assert not set(frame.patient_id[fitted]) & set(frame.patient_id[scored])


def test_a_walk_is_scored_on_later_dates_in_whatever_order_its_rows_are():
    frame = walk()
    problem = problem_for(frame)
    assert problem.split.time == "date" and messages(problem, "time-ordered")
    for fitted, scored in sides(problem):
        assert frame.date[fitted].max() < frame.date[scored].min()


@pytest.mark.parametrize(
    ("name", "clock"),
    [
        ("year", lambda step: {"year": 1700 + step}),
        ("year", lambda step: {"month": 1 + step % 12, "year": 1990 + step // 12}),
        ("time", lambda step: {"time": (1990 + step / 12).round(3)}),
        ("Week", lambda step: {"Week": step}),
        ("created_at", lambda step: {"created_at": 1_600_000_000 + 977 * step + step**2}),
    ],
)
def test_numbers_that_tell_the_time_split_a_walk_but_not_noise(name, clock):
    frame = walk()
    frame = frame.assign(**clock(frame.pop("date").rank().astype(int) - 1))
    problem = problem_for(frame)
    assert problem.split.time == name
    for fitted, scored in sides(problem):
        assert frame[name][fitted].max() < frame[name][scored].min()
    assert problem_for(frame.assign(y=np.random.default_rng(5).normal(size=300))).split == Split()


def test_a_quarterly_series_is_split_by_time():
    step, noise = np.arange(100), np.random.default_rng(0).normal(size=100)
    y = step * (1 + np.array([0.3, -0.3, 0.2, -0.2])[step % 4]) + noise
    assert problem_for(pd.DataFrame({"time": 1990 + step / 4, "y": y})).split.time == "time"


def test_a_curve_in_the_year_and_a_duration_are_ordinary_regressions():
    random, year = np.random.default_rng(0), np.arange(1900, 2020)
    curve = pd.DataFrame({"year": year, "y": (year - 1960) ** 3 / 1e3 + random.normal(size=120)})
    time = random.exponential(30, 200).round(2)
    timed = pd.DataFrame({"time": time, "y": np.sin(time / 5) + random.normal(size=200) / 9})
    assert problem_for(curve).split == problem_for(timed).split == Split()


@pytest.mark.parametrize(
    ("key", "days", "group"),
    [("store_id", 60, None), ("store_id", 10, "store_id"), ("patient", 60, "patient")],
)
def test_shops_with_long_histories_are_forecast_and_patients_are_met_anew(key, days, group):
    random = np.random.default_rng(0)
    y = 9 * random.normal(size=(30, 1)) + random.normal(size=(30, days)).cumsum(axis=1)
    y += np.linspace(0, 20, days)
    cells = [range(30), pd.date_range("2024-01-01", periods=days)]
    frame = pd.DataFrame({"y": y.ravel()}, pd.MultiIndex.from_product(cells, names=[key, "date"]))
    problem = problem_for(frame.reset_index())
    assert (problem.split.group, problem.split.time) == (group, "date")
    assert group or (key in problem.features and not problem.rows.left_out)


@pytest.mark.parametrize(("name", "count"), [("group_id", 150), ("group", 150), ("site_id", 12)])
def test_a_key_with_a_doubtful_name_or_few_values_groups_rows_that_give_it_away(name, count):
    frame = pd.concat([patients(count)] * (150 // count), ignore_index=True)
    frame["a"] += np.random.default_rng(0).normal(size=len(frame)) / 20
    assert problem_for(frame.rename(columns={"patient_id": name})).split.group == name


def test_a_number_called_school_is_a_key_unless_it_counts_years():
    random = np.random.default_rng(0)
    school = np.repeat(np.arange(40), random.integers(10, 60, 40))
    frame = pd.DataFrame(random.normal(size=(len(school), 2)), columns=["x", "y"])
    pupils = frame.assign(school=school, y=frame.y + random.normal(size=40)[school])
    assert problem_for(pupils).split.group == "school"
    assert problem_for(frame.assign(school=school, y=frame.y + school / 10)).split == Split()


def test_a_date_of_birth_is_an_age_and_not_a_time():
    assert problem_for(walk().rename(columns={"date": "birth_date"})).split == Split()


@pytest.mark.parametrize(("make", "name"), [(patients, "patient_id"), (walk, "date")])
def test_rows_without_the_guessed_column_are_kept(make, name):
    frame = make()
    frame[name] = frame[name].mask(frame.index % 17 == 0)
    problem = problem_for(frame)
    assert name in (problem.split.group, problem.split.time)
    assert len(problem.train) + len(problem.test) == len(frame)


@pytest.mark.parametrize("cv", ["loo", "repeated"])
def test_a_guess_that_the_options_rule_out_is_given_up_with_a_warning(cv):
    problem = problem_for(walk(), cv=cv)
    assert problem.split.time is None
    assert "rows close in date" in messages(problem, "folds-changed")[0]


def test_the_only_feature_is_not_taken_for_the_groups():
    problem = problem_for(patients().rename(columns={"patient_id": "v"})[["v", "y"]])
    assert problem.features == ("v",) and problem.split.group is None


def test_a_chosen_split_is_not_added_to():
    frame = walk().assign(batch=np.arange(300) % 30)
    by_group, by_time = problem_for(frame, group="batch"), problem_for(patients(), time="a")
    assert by_group.split.time is None and by_time.split.group is None
    fixes = [
        a.fix.options for p in (by_group, by_time) for a in p.alerts if "too good" in a.message
    ]
    assert fixes == [{"time": "date"}, {"group": "patient_id"}]
    assert not messages(problem_for(frame, time="date"), "folds-changed")
    assert problem_for(patients(), shuffle=True).split.group is None


def test_a_column_of_no_telling_name_stays_a_feature_if_it_is_asked_for():
    frame = patients().rename(columns={"patient_id": "v"})
    assert problem_for(frame).split.group == "v"
    assert problem_for(frame, features="a,v").split.group is None


@pytest.mark.parametrize(("make", "name"), [(patients, "patient_id"), (walk, "x"), (copied, "id")])
def test_a_test_file_leaves_the_guess_to_the_training_file(make, name):
    frame = make()
    test = frame.iloc[:40]
    alone = problem_for(frame).split
    assert problem_for(frame, test).split == alone
    assert problem_for(frame, test.drop(columns=name), drop=name).split == alone


def test_copies_with_new_ids_are_the_same_to_the_split_the_alert_and_dropping():
    frame = copied()
    problem = problem_for(frame)
    assert problem.split.copies
    for fitted, scored in sides(problem):
        assert not set(fitted % 200) & set(scored % 200)
    assert messages(problem, "duplicates")[0].startswith("200 rows")
    assert "in all but id" in messages(problem_for(frame, shuffle=True), "duplicates")[0]
    dropped = problem_for(frame, drop_duplicates=True)
    assert dropped.rows_left_out == {"duplicate": 200} and not dropped.split.copies
    assert not messages(dropped, "duplicates")


def test_records_that_agree_by_chance_are_not_copies():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(3, size=(600, 5)), columns=list("abcdy"))
    # Many columns that say the same thing make the rows look more detailed than they are.
    level = random.integers(40, size=600)
    echoes = frame[["a", "b", "y"]].assign(**{f"v{k}": level * k for k in range(1, 7)})
    for each in (frame, echoes):
        assert not problem_for(each).split.copies
        assert not len(find_copies(read_table(each.assign(id=np.arange(600)))).rows)


def test_exploring_sees_the_training_rows_of_the_guessed_split():
    seen = profile(read_table(walk()), make_spec({"target": "y"})).rows
    assert set(seen) == set(walk().date.nsmallest(240).index)


@pytest.mark.parametrize(
    ("sample", "target"),
    [("iris", "species"), ("churn", "churned"), ("houses", "price"), ("digits", "digit")],
)
def test_the_samples_keep_their_plain_split(sample, target):
    assert build_problem(read_table(sample), make_spec({"target": target})).split == Split()


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("file", "target", "expected"),
    [
        ("titanic-train.csv", "Survived", (None, None, False)),
        ("Telco-Customer-Churn.csv", "Churn", (None, None, False)),
        ("housing.csv", "median_house_value", (None, None, False)),
        ("baseball.csv", "W", (None, None, False)),
        ("pima-indians-diabetes.csv", "column_9", (None, None, False)),
        ("ames-train.csv", "SalePrice", (None, None, False)),
        ("auto-mpg.csv", "mpg", (None, None, False)),
        ("bike-day.csv", "cnt", (None, "dteday", False)),
        ("winequality-red.csv", "quality", (None, None, True)),
    ],
)
def test_public_tables(data, file, target, expected):
    split = build_problem(read_table(data / file), make_spec({"target": target})).split
    assert (split.group, split.time, split.copies) == expected
