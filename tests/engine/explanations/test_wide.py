"""Views of runs with many columns or classes, whose cost must not grow with their square."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from foldwise.datasets.read import read_table
from foldwise.engine.contributions.coalitions import Orders
from foldwise.engine.explanations import importance
from foldwise.engine.explanations.contributions import MOST_APART, contributions
from foldwise.engine.profiling.profile import profile
from foldwise.views.explore.pages import Choices
from foldwise.views.explore.printed import tabs_view
from foldwise.views.result_view import find_view
from foldwise.views.stored import run_context


@pytest.fixture
def wide():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, MOST_APART + 1)))
    frame = frame.add_prefix("x")
    return frame.assign(y=3 * frame.x150 + frame.x7)


def test_the_sums_along_an_order_are_those_of_its_coalitions():
    random = np.random.default_rng(0)
    orders = Orders(np.arange(3), np.array([random.permutation(6) for _ in range(3)]))
    terms = random.normal(size=(3, 6, 4))
    np.testing.assert_allclose(orders.sums(terms), orders.masks() @ terms, atol=1e-12)


@pytest.mark.sweep
@pytest.mark.parametrize(("model", "screened"), [("lasso", False), ("tree", True), ("knn", True)])
def test_a_wide_tables_contributions_lead_with_the_column_that_matters(
    explained, wide, model, screened
):
    found = explained(wide, model=model).explain(contributions, label="")
    assert (found.features[0].feature, found.screened) == ("x150", screened)


def test_of_many_classes_the_most_confused_are_drawn_unless_all_are_asked_for(explained):
    classes = np.repeat(np.arange(40), 12)
    # The first ten lie apart, and the rest overlap.
    x = np.where(classes < 10, 100.0 * (classes + 1), 0) + np.random.default_rng(0).normal(size=480)
    frame = pd.DataFrame({"x": x, "y": [f"c{at:02}" for at in classes]})
    stored = explained(frame, model="tree", shuffle=True).stored
    view, run = find_view("confusion", stored.result()), run_context(stored)
    held = stored.arrays("predictions")
    expected = confusion_matrix(held["actual"], held["predicted"])

    drawn = view.draw(run).blocks[0]
    assert "30 most confused of 40" in drawn.title
    assert list(drawn.rows) == [f"c{at}" for at in range(10, 40)]
    np.testing.assert_array_equal(drawn.values, expected[10:, 10:])
    np.testing.assert_array_equal(view.draw(run, {"cells": "all"}).blocks[0].values, expected)


@pytest.mark.parametrize("model", ["ridge", "tree", "knn"])
def test_only_a_wide_tables_leading_columns_are_shuffled(explained, wide, model, monkeypatch):
    monkeypatch.setattr(importance, "MOST_SHUFFLED", 3)
    monkeypatch.setattr(importance, "SHUFFLED_IF_SLOW", 2)
    narrow = wide[[*(f"x{at}" for at in range(10)), "x150", "y"]]
    found = explained(narrow, model=model).explain(importance.importance)
    assert [each.feature for each in found.features[:2]] == ["x150", "x7"]
    assert (len(found.features), found.skipped) == ((2, 9) if model == "knn" else (3, 8))


def test_a_wide_table_prints_its_most_related_columns_and_a_few_charts(wide):
    found = profile(read_table(wide))
    heatmap = tabs_view(found, ["heatmap"], Choices(), ["x3"]).blocks[-1]
    assert len(heatmap.rows) == 60 and {"x150", "y", "x3"} <= set(heatmap.rows)
    np.testing.assert_allclose(heatmap.values, wide[list(heatmap.rows)].corr(), atol=1e-9)
    assert tabs_view(found, ["columns"], Choices()).blocks[-2].title == "152 more columns"
