import numpy as np


def test_constant_and_empty_columns_are_left_out_with_their_reasons(check):
    found = check({"one": [7.5] * 20, "word": ["a"] * 20, "none": [np.nan] * 20})
    assert found.left_out == {"one": "constant", "word": "constant", "none": "empty"}
    assert found.columns("constant") == {"one", "word", "none"}


def test_a_tick_or_a_blank_is_no_constant(check):
    assert check({"member": ["x", None] * 10}).left_out == {}


def test_one_other_value_outside_the_sample_is_seen(check):
    for row in (0, 1234, 4999):
        assert check({"x": (np.arange(5000) == row) * 2.5}).left_out == {}


def test_only_the_given_rows_count(check):
    assert check({"x": [1.5] * 19 + [2.5]}, rows=np.arange(15)).left_out == {"x": "constant"}
