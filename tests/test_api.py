import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import foldwise


@pytest.fixture
def frame():
    return load_diabetes(as_frame=True).frame[["age", "bmi", "bp", "target"]]


def test_a_dataframe_and_keywords_give_the_notebooks_numbers(frame):
    before = frame.copy()
    run = foldwise.train(
        frame, target="target", model="ridge", grid={"alpha": [1, 300]}, test=True, jobs=1
    )
    train, test = train_test_split(frame, test_size=0.2, random_state=42)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), Ridge()),
        {"ridge__alpha": [1, 300]},
        scoring="neg_root_mean_squared_error",
        cv=KFold(5, shuffle=True, random_state=42),
    ).fit(train.drop(columns="target"), train["target"])
    found = run.to_dict()
    assert found["cv"]["metrics"]["rmse"] == pytest.approx(-search.best_score_)
    expected = -search.score(test.drop(columns="target"), test["target"])
    assert found["test"]["metrics"]["rmse"] == pytest.approx(expected)
    assert foldwise.load(run.id).to_dict() == found
    assert frame.equals(before)


def test_labels_come_back_in_the_targets_own_type(frame):
    frame["target"] = (frame["target"] > 140).astype(int)
    run = foldwise.train(frame[:300], target="target", test_file=frame[300:], jobs=1)
    found = run.predict(frame[300:])
    accuracy = run.open_test().to_dict()["test"]["metrics"]["accuracy"]
    assert (found["prediction"] == found["target"]).mean() == pytest.approx(accuracy)


def test_a_frame_with_numbers_for_names_trains_and_predicts(frame):
    table = pd.DataFrame(frame.to_numpy())
    found = foldwise.train(table, target=3, jobs=1).predict(table)
    assert list(found)[:5] == [0, 1, 2, 3, "prediction"]


def test_what_is_returned_prints_as_the_commands_do(frame):
    assert "bmi" in repr(foldwise.describe(frame))
    assert "baseline" in repr(foldwise.train(frame, target="target", jobs=1))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("iris", {"targte": "species"}, 'Did you mean "target"'),
        ([[1, 2]], {"target": "a"}, "not list"),
        (None, {"target": "a"}, "Give the data"),
    ],
)
def test_bad_input_is_an_input_error(data, options, message):
    with pytest.raises(foldwise.InputError, match=message):
        foldwise.train(data, **options)
