from foldwise.charts.chart import Bars, Box, Boxes, Dots
from foldwise.charts.draw import draw
from foldwise.charts.look import PLAIN


def lines(chart, width=51):
    return [line.plain for line in draw(chart, width, 0, PLAIN)]


def test_bars_are_in_proportion_and_only_zero_has_none():
    drawn = lines(Bars("", list("abcde"), [4000, 2000, 1, 0, None]), width=49)
    assert [line.split()[1:] for line in drawn] == [
        ["4,000", "▇" * 40],
        ["2,000", "▇" * 20],
        ["1", "▏"],
        ["0"],
        ["–"],
    ]


def test_negative_bars_go_left_from_a_shared_zero():
    up, down = lines(Bars("", ["up", "down"], [3, -1]), width=50)
    assert up.endswith("│" + "▇" * 30)
    assert down.endswith(" " + "▇" * 10 + "│")
    assert up.index("│") == down.index("│")


def test_a_box_stands_over_its_values():
    box, _, labels = lines(Boxes("", (Box("", 0, 20, 40, 60, 80, [100]),)))
    assert [box.index("├"), box.index("▒"), box.index("█"), box.rindex("▒")] == [0, 10, 20, 30]
    assert [box.index("┤"), box.index("•")] == [40, 50]
    assert labels.index("40") == 20


def test_dots_share_one_axis_and_a_row_without_scores_says_so():
    model, baseline, failed, *_ = lines(
        Dots("", ["model", "baseline", "failed"], [[0.8, 0.9], [0.5, 0.5], [None]])
    )
    assert baseline.index("●") < model.index("•") < model.rindex("•")
    assert "–" in failed


def test_notes_of_two_numbers_line_up():
    first, second = lines(Bars("", "ab", [577, 9], ["577 98%", "9 2%"]))
    assert (first[:10], second[:10]) == ("a  577 98%", "b    9  2%")


def test_a_tiny_positive_bar_has_room_beside_long_negative_ones():
    tiny, _ = lines(Bars("", "ab", [0.001, -1]), width=40)
    assert tiny.endswith("│▏")
    assert len(tiny) == 40


def test_a_long_label_stays_whole_while_a_short_bar_fits():
    name = "a_very_long_name_of_a_column_in_a_table"
    assert lines(Bars("", [name], [1]), width=53) == [f"{name}  1 {'▇' * 10}"]
