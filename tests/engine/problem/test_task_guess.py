import numpy as np
import pandas as pd
import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.setup.build_problem import build_problem
from foldwise.engine.spec import Spec


def task_of(name, y, means):
    """The guess for a target, beside one feature that has these means, row by row."""
    x = np.random.default_rng(1).normal(means)
    return build_problem(read_table(pd.DataFrame({"x": x, name: y})), Spec(target=(name,))).task


@pytest.mark.parametrize("name", ["class_rings", "group_size", "y"])
def test_many_numbers_that_thin_out_are_a_count_under_any_name(name):
    y = np.random.default_rng(0).poisson(9, 900)
    assert task_of(name, y, y / 3) == "regression"


@pytest.mark.parametrize("name", ["类别", "y"])
def test_the_features_tell_codes_from_scores_with_the_same_counts(name):
    y = np.repeat([1, 2, 3, 4, 5], [51, 44, 78, 24, 6])
    assert task_of(name, y, y % 3) == "multiclass"
    assert task_of(name, y, y) == "regression"


def test_a_rating_with_a_thin_lower_tail_is_a_quantity():
    y = np.repeat(np.arange(1, 10), [3, 5, 9, 20, 40, 70, 90, 80, 60])
    assert task_of("y", y, 0 * y) == "regression"


@pytest.mark.parametrize(("name", "task"), [("visits", "regression"), ("type", "multiclass")])
def test_the_name_decides_where_the_values_do_not(name, task):
    y = np.repeat([0, 1, 2, 3], [200, 80, 30, 8])
    assert task_of(name, y, 0 * y) == task
