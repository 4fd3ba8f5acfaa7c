import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from foldwise.charts.chart import Axis, Bars, Matrix, Plot, Series
from foldwise.charts.look import PLAIN, Look
from foldwise.views.blocks import BarColumn, Beside, Branch, Grid, Line, SparkColumn, View
from foldwise.views.grid import GridLayout, charts_as_text
from foldwise.views.layout import lay_out
from foldwise.views.lazy_list import lazy
from foldwise.views.text import plain, render

METRICS = Grid(
    ("", "model", "±sd", "baseline"),
    [(name, "0.856", "0.021", "0.500") for name in ("ROC AUC", "accuracy", "recall", "F1")],
)
CONFUSION = Matrix("", "01", "01", [[375, 64], [80, 193]], "counts", "actual \\ predicted")
ROC = Plot("ROC, out of fold", (Series([0, 0.1, 1], [0, 0.7, 1]),), Axis("false positive rate"))
OVERVIEW = View(
    "Overview",
    (
        Beside(((METRICS, CONFUSION), (ROC,))),
        Line("Beats the baseline on all 5 folds.", "good"),
        Line("Left out PassengerId (identifier).", "warning"),
    ),
)


def lines(view, width=80, height=None, look=PLAIN):
    return render(view, width, height, look).plain.split("\n")


def alone(block, width=80):
    return plain(View("", (block,)), width).split("\n")


@pytest.mark.parametrize(("width", "height"), [(80, 12), (80, 20), (120, 36), (200, 56)])
def test_a_plot_takes_the_room_that_the_rest_leave_and_nothing_is_clipped(width, height):
    drawn = lines(OVERVIEW, width, height)
    assert (max(map(len, drawn)), len(drawn)) == (width, height)
    assert drawn[0].split() == ["model", "±sd", "baseline", "ROC,", "out", "of", "fold"]
    assert drawn[-2:] == [
        "✓ Beats the baseline on all 5 folds.",
        "! Left out PassengerId (identifier).",
    ]
    for part in ("193", "F1", "actual \\ predicted", "false positive rate"):
        assert part in "\n".join(drawn)


def test_stacks_go_one_under_another_in_a_narrow_terminal():
    drawn = lines(OVERVIEW, 50, 20)
    assert drawn.index("ROC, out of fold") > next(n for n, own in enumerate(drawn) if "193" in own)


def test_a_plot_leaves_room_for_a_prompt_when_there_is_no_height():
    assert 12 <= len(lines(OVERVIEW)) <= 22


def test_a_plot_beside_a_long_table_fits_the_screen():
    classes = Grid(("class", "AUC"), [(str(n), "0.900") for n in range(40)])
    drawn = lines(View("", (Beside(((classes,), (ROC,))),)), 80, 19)
    assert "false positive rate" in drawn[18]


def test_tones_differ_without_colour_and_in_ascii():
    view = View("", tuple(Line("x", tone) for tone in ("good", "info", "warning", "danger")))
    assert len(set(lines(view, look=Look(colours="none", ascii=True)))) == 4


def test_a_sentence_wraps_under_its_own_start():
    assert alone(Line("one two three four", "warning"), 12) == ["! one two", "  three four"]


def test_text_gives_way_before_numbers():
    grid = Grid(("feature", "value"), [("a_very_long_name_indeed_worst", "-1,234,567.891")])
    assert alone(grid, 30)[1] == "a_very_…_worst  -1,234,567.891"


def test_long_headings_take_two_lines_before_anything_is_cut():
    grid = Grid(("class", "false positives", "false negatives"), [("versicolor", "3", "4")])
    assert [line.split() for line in alone(grid, 34)] == [
        ["false", "false"],
        ["class", "positives", "negatives"],
        ["versicolor", "3", "4"],
    ]


def test_columns_that_do_not_fit_follow_with_the_first_repeated():
    cells = [f"{n}00,000" for n in range(1, 21)]
    drawn = alone(Grid(["name", *map(str, range(20))], [["row", *cells]]))
    rows = [line.split() for line in drawn if line.startswith("row")]
    assert [cell for row in rows for cell in row[1:]] == cells


def test_a_wrapping_grid_loses_no_word():
    reason = "nearly every row has a value of its own, so it cannot help to predict others"
    assert (
        " ".join(alone(Grid((), [("id", reason)], "", (0, 1), wrap=True), 30)).split()[1:]
        == reason.split()
    )


def test_wide_characters_keep_columns_in_line():
    drawn = render(View("", (Grid((), [("体重", "1"), ("cafe\u0301", "2")]),)), 80, None, PLAIN)
    assert [line.cell_len for line in drawn.split()] == [7, 7]


def test_an_outline_shows_which_branch_holds_which():
    tree = Branch("root", (Branch("a", (Branch("x"), Branch("y"))), Branch("b")))
    assert alone(tree) == ["root", "├ a", "│ ├ x", "│ └ y", "└ b"]


texts = st.text(max_size=40) | st.sampled_from(["a[/]", "\x1b[2J", "体重" * 30, "so long " * 20])
cells = st.lists(texts, max_size=5)
numbers = st.lists(st.floats() | st.none(), max_size=3)
chart_columns = st.builds(BarColumn, numbers, st.integers(0, 5), texts, st.floats()) | st.builds(
    SparkColumn, st.lists(numbers, max_size=3), st.integers(0, 5), texts
)
plain_blocks = st.one_of(
    st.builds(Line, texts, st.sampled_from(["plain", "muted", "danger"])),
    st.builds(
        Grid, cells, st.lists(cells, max_size=3), texts, marked=st.just((0,)), wrap=st.booleans()
    ),
    st.builds(Grid, cells, st.lists(cells, max_size=3), charts=st.tuples(chart_columns)),
    st.builds(Branch, texts, st.tuples(st.builds(Branch, texts))),
    st.sampled_from([ROC, CONFUSION]),
)
blocks = st.recursive(
    plain_blocks,
    lambda inner: st.builds(
        Beside, st.lists(st.lists(inner, max_size=2).map(tuple), max_size=3).map(tuple)
    ),
    max_leaves=5,
)


@given(
    st.lists(blocks, max_size=3), st.integers(1, 130), st.none() | st.integers(0, 40), st.booleans()
)
def test_any_view_stays_within_its_width_as_text(blocks, width, height, ascii):
    drawn = render(View("", tuple(blocks)), width, height, Look(ascii=ascii))
    assert all(line.cell_len <= width for line in drawn.split())
    assert "\x1b" not in drawn.plain
    assert drawn.plain.isascii() or not ascii


def test_tables_are_drawn_without_numpy_plotext_or_matplotlib():
    code = (
        "import sys, foldwise.views.text;"
        "print(*{'numpy', 'plotext', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_a_page_that_nearly_fits_keeps_its_plot_small():
    view = View("", (ROC, *(Line(f"Alert {number}.") for number in range(5))))
    lines = render(view, 80, 11, PLAIN).plain.splitlines()
    assert lines[7:] == [f"Alert {number}." for number in range(5)]


def test_tables_that_must_scroll_keep_the_blank_lines_between_them():
    assert render(View("", (METRICS, METRICS)), 80, 9, PLAIN).plain.splitlines()[5] == ""


def test_numbers_line_up_on_the_decimal_point_if_there_is_room():
    grid = Grid((), [("a", "49,782"), ("b", "0.856"), ("c", "-12.5"), ("d", "1.79 ms")])
    assert alone(grid) == ["a  49,782", "b       0.856", "c     -12.5", "d       1.79 ms"]
    assert alone(grid, 10) == ["a   49,782", "b    0.856", "c    -12.5", "d  1.79 ms"]


def test_numbers_beside_billions_line_up_on_the_point():
    grid = Grid((), [("a", "49,782"), ("b", "3.58 bn"), ("c", "12.3 M")])
    assert alone(grid) == ["a  49,782", "b       3.58 bn", "c      12.3 M"]


def test_a_bar_column_goes_both_ways_from_its_baseline():
    bars = BarColumn([0.875, 0.375, None], after=0, baseline=0.5)
    grid = Grid((), [("a", "1"), ("b", "2"), ("c", "3")], charts=(bars,))
    assert alone(grid, 15) == ["a    │▇▇▇▇▇▇  1", "b  ▇▇│        2", "c    │        3"]


def test_bars_shrink_before_a_name_is_cut():
    grid = Grid((), [("a_name_of_22_letters__",)], charts=(BarColumn([0.5], 0, full=1),))
    assert alone(grid, 32) == ["a_name_of_22_letters__  ▇▇▇▇"]


def test_a_sparkline_column_is_drawn_on_screen_and_in_reports():
    grid = Grid(("name",), [("a",)], charts=(SparkColumn([[1, 0, 4, 7]], 0, "shape"),))
    assert alone(grid) == ["name  shape", "a     ▁ ▄▇"]
    written, columns = charts_as_text(grid)
    assert (written.header, written.rows, columns) == (["name", "shape"], [["a", "▁ ▄▇ "]], [1])


def test_a_lazy_grid_is_drawn_like_the_same_rows_in_full():
    def row(at):
        return f"n{at % 7}", "-1,234.5" if at == 700 else str(at % 9 / 4).removesuffix(".0")

    made = []
    rows = lazy(10**9, lambda at: made.append(at) or row(at), [row(700)])
    few, whole = (
        GridLayout(Grid(("", "value"), own), 40, PLAIN) for own in (rows, [*map(row, range(900))])
    )
    for at in (0, 350, 351, 352, 700):
        assert few.row(at, [0, 1])[0].plain == whole.row(at, [0, 1])[0].plain
    assert len(made) < 1_000


def test_a_filler_is_drawn_only_in_room_that_is_left():
    plot = Plot("Further", (Series([0, 1], [0, 1]),))

    def page(lines, height):
        drawn = lay_out([Line("a")] * lines, 60, height, PLAIN, filler=lambda: [plot]).lines
        return len(drawn), any("Further" in line.plain for line in drawn)

    assert [page(3, 20), page(14, 20), page(3, None)] == [(20, True), (14, False), (3, False)]


def test_few_bars_thicken_to_fill_a_pane_but_not_in_print():
    bars = Bars("", ["体重", "b"], [4, 2])
    lines = [line.plain.replace("█", "▇") for line in lay_out([bars], 30, 9, PLAIN).lines]
    long, short = (line.plain.count("▇") for line in lay_out([bars], 30, None, PLAIN).lines)
    assert [line.count("▇") for line in lines] == [long] * 3 + [0] + [short] * 3
    assert len({cell_len(line.partition("▇")[0]) for line in lines if line}) == 1
