import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from foldwise.datasets.read import read_table
from foldwise.engine.profiling import browsing
from foldwise.engine.profiling.browsing import Arrangement, arrange, cells, find

ROWS = st.lists(
    st.tuples(st.sampled_from([0.5, 2.0, 7.0, None]), st.sampled_from(["ant", "Bee", "cow"])),
    max_size=25,
).map(lambda rows: [(7.0, "cow"), (0.5, "Bee"), (2.0, "ant"), *rows])


def table_of(rows):
    frame = pd.DataFrame(rows, columns=["n", "word"])
    return read_table(frame.astype({"word": "category"}))


@given(ROWS, st.booleans())
def test_sorting_keeps_ties_in_order_and_gaps_last(rows, descending):
    sign = -1 if descending else 1
    expected = sorted(range(len(rows)), key=lambda at: sign * (rows[at][0] or sign * 99))
    assert list(arrange(table_of(rows), Arrangement(sort="n", descending=descending))) == expected


@given(ROWS)
def test_words_sort_whatever_their_case(rows):
    expected = sorted(range(len(rows)), key=lambda at: rows[at][1].lower())
    assert list(arrange(table_of(rows), Arrangement(sort="word"))) == expected


@given(ROWS)
def test_duplicates_are_the_rows_with_a_copy_side_by_side(rows):
    copied = [at for at, row in enumerate(rows) if rows.count(row) > 1]
    expected = sorted(copied, key=lambda at: rows.index(rows[at]))
    assert list(arrange(table_of(rows), Arrangement(duplicates=True))) == expected


@given(ROWS)
def test_a_filter_is_comparisons_or_words(rows):
    table = table_of(rows)
    compared = [at for at, (n, word) in enumerate(rows) if n and n > 1 and word != "cow"]
    assert list(arrange(table, Arrangement(filter="n > 1 and word!=cow"))) == compared
    holding = [at for at, (_, word) in enumerate(rows) if word == "Bee"]
    assert list(arrange(table, Arrangement(filter="be"))) == holding


@given(ROWS)
def test_finding_again_and_again_visits_every_match_and_comes_round(rows):
    table, listed = table_of(rows), np.arange(len(rows))
    matches = [(at, 0) for at, (n, _) in enumerate(rows) if n == 2]
    place, visited = (0, 0), []
    for _ in range(len(matches) + 1):
        visited.append(place := find(table, listed, "2", place))
    assert visited == [*matches, matches[0]]
    assert find(table, listed, "zebra", (0, 0)) is None


def test_a_far_match_is_found_past_the_first_stretch():
    rows = [(1.5, "ant")] * (2 * browsing._FIRST_STRETCH) + [(1.5, "cow")]
    assert find(table_of(rows), np.arange(len(rows)), "cow", (5, 0)) == (len(rows) - 1, 1)


def test_numbers_line_up_and_lose_no_digits_to_it():
    table = read_table(pd.DataFrame({"n": [3.0, 0.25, None] * 200 + [0.125, 1e30]}))
    assert cells(table, np.array([0, 1, 2, 600, 601]), 0) == [
        "3.00",
        "0.25",
        None,
        "0.125",
        "1e+30",
    ]


def test_one_long_decimal_does_not_move_the_others_off_the_point():
    table = read_table(pd.DataFrame({"x": [9.9, 9.95, 10.0, 29 / 3, *[11.8] * 20]}))
    assert cells(table, np.arange(4), 0) == ["9.90", "9.95", "10.00", "9.6666667"]
