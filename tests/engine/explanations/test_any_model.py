"""Importance, dependence and the curves that need refits, against scikit-learn's own."""

import numpy as np
import pandas as pd
import pytest
from sklearn import inspection, model_selection
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

from foldwise.engine.explanations.dependence import boundary, dependence, fitted_curve
from foldwise.engine.explanations.features import features
from foldwise.engine.explanations.importance import importance
from foldwise.engine.explanations.learning import learning_curve, validation_curve
from foldwise.engine.inspection import refits
from foldwise.errors import InputError

FOLDS = model_selection.KFold(2, shuffle=True, random_state=42)
RMSE = "neg_root_mean_squared_error"


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(400, 3)), columns=["noise", "weak", "strong"])
    frame["kind"] = random.choice(["p", "q", "r"], 400)
    y = frame.weak + 3 * frame.strong + 4 * (frame.kind == "q") + random.normal(size=400)
    return frame.assign(y=y)


def test_features_are_offered_with_the_most_telling_first(explained, frame):
    assert list(explained(frame).explain(features).kinds) == ["strong", "kind", "weak", "noise"]


def test_importance_on_the_test_set_agrees_with_scikit_learn(explained, frame):
    run = explained(frame, test_size=0.5, test=True)
    X, y = run.problem.X.iloc[run.problem.test], frame.y.iloc[run.problem.test]
    oracle = inspection.permutation_importance(run.pipeline, X, y, scoring=RMSE, random_state=0)
    found = {one.feature: one.value for one in run.explain(importance).features}
    assert [found[name] for name in X] == pytest.approx(oracle.importances_mean, rel=0.1, abs=0.02)


@pytest.mark.parametrize("cv", ["kfold", "loo"])
def test_a_column_learned_by_heart_has_no_importance(explained, frame, cv):
    frame = frame.assign(y=frame.noise.to_numpy()[::-1] + 3 * (frame.kind == "q")).iloc[:60]
    run = explained(frame, model="tree", features="kind,weak", cv=cv)
    kind, weak = run.explain(importance).features
    assert (kind.feature, weak.feature) == ("kind", "weak")
    assert abs(weak.value) < 0.3 < 0.7 < kind.value


@pytest.mark.parametrize(
    ("explanation", "arguments"),
    [
        (importance, {}),
        (features, {}),
        (learning_curve, {}),
        (dependence, {"feature": "weak"}),
        (fitted_curve, {"feature": "weak"}),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_sealed_rows_change_no_explanation(explained, frame, explanation, arguments):
    run = explained(frame)
    frame.loc[run.problem.test, ["weak", "strong", "y"]] *= -50
    assert explained(frame).explain(explanation, **arguments) == run.explain(
        explanation, **arguments
    )


@pytest.mark.parametrize("feature", ["strong", "kind"])
def test_dependence_agrees_with_scikit_learn(explained, frame, feature):
    frame["y"] = np.where(frame.y > 3, "high", "low")
    run = explained(frame, model="knn", test_size=0)
    found = run.explain(dependence, feature=feature)
    grid = {feature: np.array(found.levels or found.numbers)}
    oracle = inspection.partial_dependence(
        run.pipeline, run.problem.X, [feature], custom_values=grid
    )
    assert found.means["high"] == pytest.approx(1 - oracle["average"][0])


def test_dependence_on_a_date_follows_the_calendar(explained):
    days = pd.date_range("2001-01-01", periods=120, freq="30D")
    frame = pd.DataFrame({"day": days, "y": days.year + np.arange(120) % 3 / 10})
    found = explained(frame, features="day", task="regression").explain(dependence, feature="day")
    years = pd.to_datetime(found.numbers, unit="D").year
    assert found.means["y"] == pytest.approx(years + 0.1, abs=0.1)


def test_the_fitted_curve_is_the_least_squares_polynomial(explained, frame):
    run = explained(frame, features="strong", poly=3, test_size=0)
    found = run.explain(fitted_curve, feature="strong")
    assert found.predicted == pytest.approx(
        np.polyval(np.polyfit(frame.strong, frame.y, 3), found.x)
    )
    assert sorted(zip(found.points.x, found.points.y, strict=True)) == sorted(
        zip(frame.strong, frame.y, strict=True)
    )


def test_the_boundary_has_its_first_row_at_the_bottom(explained, frame):
    frame["y"] = np.where((frame.weak > 0) & (frame.strong > 0), "in", "out")
    found = explained(frame, model="tree").explain(boundary, across="weak", up="strong")
    corners = [found.cells[row][column] for row in (0, -1) for column in (0, -1)]
    assert corners == [1, 1, 1, 0]


def test_a_category_has_no_fitted_curve(explained, frame):
    with pytest.raises(InputError, match='"kind" cannot be shown here'):
        explained(frame).explain(fitted_curve, feature="kind")


def test_made_up_rows_that_the_model_cannot_predict_are_refused_plainly(explained, frame):
    # The twins cancel out in every real row, and overflow once one of them moves alone.
    frame = frame.assign(twin=frame.strong + frame.weak / 1e4, y=np.exp(frame.weak))
    run = explained(frame, features="strong,twin", target_transform="log")
    with pytest.raises(InputError, match="cannot predict the rows"):
        run.explain(dependence, feature="twin")
    assert run.document()["importances"] is None


def test_the_learning_curve_ends_at_the_cross_validated_scores(explained, frame):
    run = explained(frame, features="weak,strong", test_size=0)
    first, *_, last = run.explain(learning_curve).points
    X, model = frame[["weak", "strong"]], LinearRegression()
    _, fitted, held = model_selection.learning_curve(
        model, X, frame.y, train_sizes=[1.0], cv=FOLDS, scoring=RMSE
    )
    assert (first.at, last.at) == (20, 200)
    assert (last.fitted, last.held_out) == pytest.approx((-fitted.mean(), -held.mean()))


def test_the_validation_curve_agrees_with_scikit_learn(explained, frame):
    run = explained(
        frame, features="strong", model="tree", test_size=0, grid={"max_depth": [4, None, 1]}
    )
    points = run.explain(validation_curve, parameter="max_depth").points
    fitted, held = model_selection.validation_curve(
        DecisionTreeRegressor(random_state=42),
        *(frame[["strong"]], frame.y),
        param_name="max_depth",
        param_range=[1, 4, None],
        cv=FOLDS,
        scoring=RMSE,
    )
    assert [point.at for point in points] == [1, 4, None]
    assert [point.fitted for point in points] == pytest.approx(-fitted.mean(axis=1))
    assert [point.held_out for point in points] == pytest.approx(-held.mean(axis=1))


def test_a_size_too_small_to_fit_is_a_gap_in_the_curve(explained, frame):
    run = explained(frame, model="knn", params={"n_neighbors": 25})
    scored = [point.held_out is not None for point in run.explain(learning_curve).points]
    assert scored == [False, True, True, True, True, True]


def test_a_costly_curve_is_cut_down_and_says_so(explained, frame, monkeypatch):
    monkeypatch.setattr(refits, "CURVE_ROWS", (50, 50))
    found = explained(frame).explain(learning_curve)
    assert (found.sampled, found.points[-1].at) == (50, 50)
