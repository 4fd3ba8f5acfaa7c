import string

import numpy as np
import pytest

from foldwise.charts.chart import Matrix
from foldwise.charts.draw import draw
from foldwise.charts.look import PLAIN, Look
from foldwise.charts.matrix import Cells


def lines(matrix, width=80):
    drawn = draw(matrix, width, 0, PLAIN)
    assert max(line.cell_len for line in drawn) <= width
    return [line.plain for line in drawn]


def read_counts(drawn, names):
    """Read each row back as a person would: the numbers after its name, block after block."""
    after = (
        [line.split(f"{name} ", 1)[1] for line in drawn if f"{name} " in line] for name in names
    )
    return [[int(n.replace("·", "0")) for n in " ".join(parts).split()] for parts in after]


def confusion(diagonal, most):
    return np.random.default_rng(0).integers(0, most, (26, 26)) + np.eye(26, dtype=int) * diagonal


def test_26_letters_fit_80_columns_in_one_block_with_every_count():
    counts, letters = confusion(600, 30), list(string.ascii_uppercase)
    header, *rows = lines(Matrix("", letters, letters, counts, "counts"))
    assert header.split() == letters
    assert read_counts(rows, letters) == counts.tolist()


@pytest.mark.parametrize(("diagonal", "most"), [(40, 5), (600, 200), (30_000, 1000)])
def test_26_named_classes_keep_every_name_and_count(diagonal, most):
    counts, names = confusion(diagonal, most), [f"species_{c}" for c in string.ascii_lowercase]
    assert read_counts(lines(Matrix("", names, names, counts, "counts")), names) == counts.tolist()


def test_headings_that_do_not_fit_become_the_numbers_of_their_rows():
    names = [f"measurement_{n}" for n in range(10, 22)]
    header, *rows = lines(Matrix("", names, names, np.full((12, 12), -0.456), "correlation"))
    assert header.split() == [str(n) for n in range(1, 13)]
    assert rows[11].split() == ["12", "measurement_21", *["-.46"] * 12]


def test_with_room_names_and_numbers_are_whole():
    names = ["age", "passenger class"]
    header, *rows = lines(Matrix("", names, names, [[1, -0.37], [-0.37, None]], "correlation"))
    assert header.split() == ["age", "passenger", "class"]
    assert [row.split()[-2:] for row in rows] == [["1.00", "-0.37"], ["-0.37", "–"]]


@pytest.mark.parametrize(("scale", "best"), [("scores", 1), ("errors", 0)])
def test_the_best_score_is_shaded_most(scale, best):
    cells = Cells(Matrix("", ["a"], ["b", "c"], [[0.2, 0.9]], scale))
    assert cells.strength(0, best) > cells.strength(0, 1 - best)


def test_a_small_matrix_grows_into_the_height_that_it_is_given():
    matrix = Matrix("", ["no", "yes"], ["no", "yes"], [[375, 64], [80, 193]], "counts")
    drawn = [line.plain.split() for line in draw(matrix, 60, 8, Look())]
    assert drawn == [["no", "yes"], [], ["no", "375", "64"], [], [], ["yes", "80", "193"], []]


@pytest.mark.parametrize("size", [3, 20])
def test_the_selected_cell_has_the_cursor(size):
    names, counts = string.ascii_uppercase[:size], np.ones((size, size), dtype=int)
    counts[1, 2] = 7
    drawn = draw(Matrix("", names, names, counts, "counts", selected=(1, 2)), 80, 0, PLAIN)
    cursor = PLAIN.cell_cursor(focused=True)
    under = [line.plain[a:b].strip() for line in drawn for a, b, s in line.spans if s == cursor]
    assert under == ["7"]


def test_row_names_stay_whole_while_the_numbers_fit():
    names = [f"a_rather_long_measurement_name_number_{n}" for n in range(10, 22)]
    _, *rows = lines(Matrix("", names, names, np.full((12, 12), -0.456), "correlation"), 110)
    assert [row.split()[1] for row in rows] == names


def test_long_headings_alternate_between_two_lines_before_any_is_cut():
    names = ["SeniorCitizen", "Partner", "PhoneService", "TotalCharges", "Dependents"]
    matrix = Matrix("", names, names, [[0.5] * 5] * 5, "correlation")
    upper, lower, *_ = (line.plain for line in draw(matrix, 60, 0, PLAIN))
    assert (upper.split(), lower.split()) == (names[::2], names[1::2])
