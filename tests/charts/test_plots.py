import math

import numpy as np
import pytest
from rich.console import Console

from foldwise.charts.chart import Axis, Band, Box, Histogram, Plot, Regions, Rule, Series
from foldwise.charts.draw import draw
from foldwise.charts.look import PLAIN, Look
from foldwise.charts.scale import Scale

UNIT = Axis(limits=(0, 1))


def lines(chart, width=44, height=12, look=PLAIN):
    return [line.plain for line in draw(chart, width, height, look)]


def canvas(chart, **room):
    """Return the rows inside the frame."""
    drawn = lines(chart, **room)
    bottom = next(row for row, line in enumerate(drawn) if "└" in line)
    edge = drawn[bottom].index("└")
    return [line[edge + 1 :] for line in drawn[:bottom] if line[edge : edge + 1] in ("│", "┤")]


def inked(row):
    return [column for column, sign in enumerate(row) if sign != " "]


def test_a_plot_has_its_title_labels_and_legend():
    series = Series([0, 1], [0, 1], "a[/]"), Series([0, 1], [1, 0], "w [kg]", colour=1)
    text = "\n".join(lines(Plot("Title", series, Axis("across"), Axis("up"))))
    for part in ("Title", "across", "↑ up", "● a[/]", "▲ w [kg]"):
        assert part in text


def test_a_point_stands_at_the_ticks_of_its_values():
    plot = Plot("", (Series([0.5], [0.5], style="marker"),), UNIT, UNIT)
    *_, row = (line for line in lines(plot, width=30) if "●" in line)
    assert row.startswith("0.5┤")
    assert lines(plot, width=30)[-1].index("0.5") + 1 == row.index("●")


def test_a_line_breaks_at_a_missing_value():
    x, y = [0, 0.25, 0.5, 0.75, 1], [0.5, 0.5, math.nan, 0.5, 0.5]
    (row,) = filter(inked, canvas(Plot("", (Series(x, y),), UNIT, UNIT)))
    assert inked(row) == [*range(11), *range(30, 40)]


def test_a_line_that_leaves_the_axes_is_clipped_and_not_bent():
    rows = canvas(Plot("", (Series([-1e6, 1e6], [-2e6, 2e6]),), UNIT, UNIT))
    assert inked(rows[-1])[0] == 0
    assert inked(rows[0])[-1] in (19, 20)


def test_one_spike_in_a_long_line_survives_thinning():
    y = np.zeros(200_000)
    y[150_001] = 1
    rows = canvas(Plot("", (Series(np.linspace(0, 1, len(y)), y),), UNIT, UNIT))
    assert 30 in inked(rows[0])
    assert len(inked(rows[0])) <= 2


@pytest.mark.parametrize("style", ["line", "points"])
def test_series_differ_without_colour(style):
    x = np.linspace(0, 1, 30)
    series = tuple(Series(x, x * 0 + n, str(n), style, n) for n in range(3))
    rows = [row for row in canvas(Plot("", series)) if inked(row)]
    assert [set(row) & set("●▲■") for row in rows] == [{"■"}, {"▲"}, {"●"}]


def test_a_rare_class_shows_among_a_common_one():
    x, y = np.random.default_rng(0).random((2, 20_000))
    series = Series([0.5], [0.5], "rare", "points", 1), Series(x, y, "common", "points", 0)
    assert "".join(canvas(Plot("", series))).count("▲") == 1


def test_a_legend_of_many_classes_counts_those_that_it_leaves_out():
    series = tuple(Series([0, 1], [n, n], f"class number {n}", colour=n) for n in range(26))
    text = "\n".join(lines(Plot("", series)))
    assert f"+{26 - text.count('…')} more" in text


def test_regions_have_their_first_row_at_the_bottom_and_differ_without_colour():
    rows = canvas(Regions("", [[0], [1]], ["low", "high"], UNIT, UNIT))
    assert (set(rows[-1]), set(rows[0])) == ({"·", " "}, {"/", " "})


def test_histogram_bars_are_in_proportion_and_a_single_row_shows():
    rows = canvas(Histogram("", [0, 1, 2, 3, 4], [[10_000, 5000, 0, 1]]))
    step = len(rows[0]) // 4
    bars = ["".join(row[bar * step] for row in rows).strip() for bar in range(4)]
    assert bars == ["█" * 10, "█" * 5, "", "▁"]


def test_more_bins_than_columns_lose_no_rows():
    counts = [0] * 500
    counts[251] = 7
    assert inked(canvas(Histogram("", list(range(501)), [counts]))[0])


def test_stacked_groups_differ_in_ascii():
    histogram = Histogram("", [0, 1], [[5], [5]], ["no", "yes"])
    drawn = lines(histogram, look=Look(colours="none", ascii=True))
    assert drawn[-1] == "# no  = yes"
    assert (drawn[0][-1], drawn[-4][-1]) == ("=", "#")


def test_a_box_shares_the_axis_of_its_histogram():
    *_, labels, box = lines(
        Histogram("", [0, 50, 100], [[1, 1]], boxes=(Box("", 0, 20, 40, 60, 100),))
    )
    assert box.index("█") == labels.index("40")


def test_whole_numbers_get_whole_ticks():
    plot = Plot("", (Series([1, 2, 3], [0.1, 0.5, 0.2], style="points"),))
    assert lines(plot)[-1].split() == ["1", "2", "3"]


def test_each_groups_box_has_its_sign_and_shares_the_axis():
    boxes = (Box("a", 0, 10, 20, 30, 50), Box("b", 50, 70, 80, 90, 100))
    drawn = lines(Histogram("", [0, 50, 100], [[1, 0], [0, 1]], ("a", "b"), boxes=boxes))
    labels, first, second = drawn[-4:-1]
    assert drawn[-1].split() == [first[0], "a", second[0], "b"]
    assert (first.rindex("█"), second.rindex("█")) == (labels.index("20"), labels.index("80"))


def dots_of(sign):
    return ord(sign) - 0x2800 if "⠀" <= sign <= "⣿" else 0


def test_a_trend_line_keeps_every_dot_under_it():
    cloud = Series(*np.random.default_rng(0).random((2, 600)), style="points")
    trend = Series([0, 1], [0.4, 0.6], colour=1)
    alone, both = (
        "".join(canvas(Plot("", series, UNIT, UNIT), look=Look()))
        for series in ((cloud,), (cloud, trend))
    )
    assert alone != both
    assert all(dots_of(a) & ~dots_of(b) == 0 for a, b in zip(alone, both, strict=True))


@pytest.mark.parametrize(("ascii", "crossing"), [(False, "•"), (True, "*")])
def test_without_colour_a_line_shows_among_dense_points(ascii, crossing):
    cloud = Series(*np.random.default_rng(0).random((2, 20_000)), style="points")
    plot = Plot("", (cloud, Series([0, 1], [0.55, 0.55], colour=1)), UNIT, UNIT)
    assert crossing * 40 in "".join(lines(plot, look=Look(colours="none", ascii=ascii)))


def test_a_few_points_are_drawn_over_a_line():
    series = Series([0.2, 0.8], [0.5, 0.5], style="points"), Series([0, 1], [0.5, 0.5], colour=1)
    assert "".join(canvas(Plot("", series, UNIT, UNIT))).count("•") == 2


@pytest.mark.parametrize(
    ("points", "width", "height", "large"),
    [(50, 100, 35, True), (50, 76, 18, False), (900, 100, 35, False)],
)
def test_points_are_larger_only_in_a_large_sparse_plot(points, width, height, large):
    cloud = Series(*np.random.default_rng(0).random((2, points)), style="points")
    drawn = "".join(canvas(Plot("", (cloud,), UNIT, UNIT), width=width, height=height))
    assert ("●" in drawn) == large


def test_a_band_covers_its_interval():
    plot = Plot("", (), UNIT, UNIT, bands=(Band([0.51, 1], [0.21, 0.21], [0.59, 0.59]),))
    shaded = [inked(row) for row in reversed(canvas(plot))]
    assert shaded == [[]] * 2 + [list(range(20, 40))] * 4 + [[]] * 4


def test_in_true_colour_a_band_is_a_background_under_the_line():
    band = Band([0, 1], [0.3, 0.3], [0.7, 0.7])
    drawn = draw(Plot("", (Series([0, 1], [0.5, 0.5]),), UNIT, UNIT, (band,)), 44, 12, Look())
    (line,) = (line for line in drawn if dots_of(line.plain[-1]))
    style = line.get_style_at_offset(Console(), 20)
    assert style.color
    assert style.bgcolor


def test_a_rule_stands_at_its_value_and_is_named_in_the_legend():
    *_, labels, legend = drawn = lines(Plot("", (), UNIT, UNIT, rules=(Rule(0.4, "cut"),)))
    assert {line.index("┊") for line in drawn[:-3]} == {labels.index("0.4") + 1}
    assert legend == "┊ cut"


@pytest.mark.parametrize(
    ("first", "last", "labels"),
    [
        ("1949-01-01", "1960-12-01", "1950 1952 1954 1956 1958 1960"),
        ("2011-10-20", "2012-03-10", "Nov 2011 Dec Jan 2012 Feb Mar"),
        ("2024-02-27", "2024-03-01", "27 Feb 2024 28 Feb 29 Feb 1 Mar"),
        (
            "2024-02-27T13:00",
            "2024-02-28T06:00",
            "27 Feb 15:00 18:00 21:00 28 Feb 00:00 03:00 06:00",
        ),
    ],
)
def test_a_date_axis_has_ticks_at_round_dates(first, last, labels):
    seconds = np.array([first, last], dtype="datetime64[s]").astype(float)
    ticks = Scale.fit(Axis(dates=True), seconds).ticks(6)
    assert " ".join(label for _, label in ticks) == labels


def test_overlaid_groups_both_start_at_zero():
    drawn = lines(Histogram("", [0, 1, 2], [[10, 4], [4, 10]], ["old", "new"], overlaid=True))
    assert drawn[0].startswith("10┤")
    assert drawn[-1].split() == ["●", "old", "▲", "new"]


@pytest.mark.parametrize("selected", range(4))
def test_the_cursor_stands_over_the_selected_bar_even_an_empty_one(selected):
    rows = canvas(Histogram("", [0, 1, 2, 3, 4], [[10, 5, 0, 1]], selected=selected))
    (row,) = (row for row in rows if "▼" in row)
    assert row.index("▼") // (len(row) // 4) == selected


def test_wide_and_combining_characters_in_ticks_keep_the_axes_straight():
    ticks = Axis(limits=(0, 1), ticks=((0, "体重"), (0.5, "q\u0301😀"), (1, "a[/]")))
    drawn = draw(Plot("", (Series([0, 1], [0, 1]),), ticks, ticks), 44, 12, PLAIN)
    assert {line.cell_len for line in drawn} == {44}
    assert drawn[-1].plain.split() == ["体重", "q\u0301😀", "a[/]"]


def test_the_markers_of_short_lines_stand_at_their_points_and_take_turns_where_they_meet():
    x, y = [0, 0.25, 0.5, 0.75, 1], [0.5] * 5
    (row,) = filter(inked, canvas(Plot("", (Series(x, y), Series(x, y, colour=1)), UNIT, UNIT)))
    marks = {column: sign for column, sign in enumerate(row) if sign in "●▲"}
    assert marks == {0: "●", 10: "▲", 20: "●", 30: "▲", 39: "●"}
