"""Scripts repeat the steps that keep a fit's numbers right."""

import pytest


@pytest.mark.parametrize(
    "options",
    [
        {"target": "price", "target_transform": "yeo-johnson"},
        {"target": "price", "target_transform": "sqrt", "params": {"fit_intercept": False}},
        {"target": "left", "model": "svm", "class_weight": True, "grid": "C=1,10"},
        pytest.param(
            {"target": "grade", "model": "svm", "class_weight": True, "weight": "share"},
            marks=pytest.mark.sweep,
        ),
        pytest.param(
            {"target": "left,old", "model": "svm", "class_weight": True}, marks=pytest.mark.sweep
        ),
    ],
)
def test_the_script_gives_the_runs_scores(train, reproduces, options):
    reproduces(train(**options), tolerance=1e-4)


def test_a_tree_on_tiny_units_is_scripted_and_shown_in_them(train, reproduces, make_shop):
    table = make_shop().dropna(subset="price")
    table = table.assign(price=table.price * 1e-12, age=table.age * 1e-12)
    run = train(table, target="price", model="tree", params={"max_depth": 2}, test_size=0)
    reproduces(run)
    assert "e-10" in run.view("tree")


def test_the_script_reads_a_huge_number_as_missing(train, reproduces, make_shop):
    table = make_shop()
    table.loc[3, "noise"], table.loc[4, "price"] = 1e300, -3.4e38
    reproduces(train(table, target="price"))
