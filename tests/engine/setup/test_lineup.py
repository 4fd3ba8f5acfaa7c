import numpy as np
import pandas as pd
import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.comparison_options import read_models
from foldwise.engine.options import make_spec
from foldwise.engine.setup.build_problem import build_problem
from foldwise.engine.setup.lineup import advised_once, build_problem_for, line_up
from foldwise.errors import CostlyError, InputError


def lineup_of(source, *names, agreed=False, **options):
    problem = build_problem_for(names, read_table(source), make_spec(options), None)
    return line_up(problem, names, agreed=agreed)


def models(lineup):
    return [problem.model for problem in lineup.problems]


def numbers(rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "y"])
    return frame.assign(grade=random.integers(0, 3, rows), w=random.uniform(1, 2, rows))


def test_the_models_that_serve_the_task_are_entered_cheapest_first():
    lineup = lineup_of("diabetes", target="progression")
    order = models(lineup)
    assert order[0] == "baseline"
    assert order.index("ridge") < order.index("random-forest")
    assert {"linear", "lasso", "knn", "svm", "tree", "gradient-boosting", "mlp"} <= set(order)
    assert "logistic" not in [*order, *lineup.passed_over]


def test_a_model_too_slow_for_the_table_is_passed_over_unless_it_is_named():
    table = numbers(60_000)
    lineup = lineup_of(table, target="y")
    assert "svm" not in models(lineup)
    assert "48,000 rows" in lineup.passed_over["svm"]
    assert models(lineup_of(table, "svm", target="y")) == ["baseline", "svm"]


def test_a_named_model_that_would_take_hours_needs_a_yes():
    table, options = numbers(60_000), {"target": "y", "cv": "repeated", "repeats": 30}
    with pytest.raises(CostlyError):
        lineup_of(table, "svm", **options)
    assert models(lineup_of(table, "svm", agreed=True, **options)) == ["baseline", "svm"]


def test_a_model_that_cannot_take_an_option_is_left_with_the_reason():
    assert "weight" in lineup_of(numbers(100), target="y", weight="w").passed_over["knn"]
    named = lineup_of(numbers(100), "knn", "ridge", target="y", weight="w")
    assert models(named) == ["baseline", "ridge"]
    assert "weight" in named.refused["knn"]


def test_with_only_the_baseline_left_there_is_nothing_to_compare():
    with pytest.raises(InputError, match="no multiclass form"):
        lineup_of("iris", "ridge", target="species")


def test_named_models_of_one_kind_settle_a_task_that_the_target_leaves_open():
    table = numbers(100)
    assert lineup_of(table, "tree", target="grade").problems[0].task == "multiclass"
    for problem in lineup_of(table, "tree", "ridge", target="grade").problems:
        assert build_problem(read_table(table), problem.spec).task == "regression"


def test_each_problem_is_the_one_that_posing_its_spec_gives():
    table = read_table("churn")
    options = {"target": "churned", "class_weight": True, "model": "svm", "grid": "C=1,2"}
    lineup = line_up(build_problem(table, make_spec(options)), ["knn", "logistic"])
    for shared in advised_once(lineup.problems):
        alone = build_problem(table, shared.spec)
        assert not shared.spec.grid
        assert (shared.alerts, shared.features) == (alone.alerts, alone.features)
        for own, other in zip(shared.folds, alone.folds, strict=True):
            assert own.valid.tolist() == other.valid.tolist()


def test_a_mistyped_model_gets_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "ridge"'):
        read_models(["tree,rigde"])
