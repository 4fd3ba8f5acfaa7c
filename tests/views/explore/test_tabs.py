import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.charts.chart import Plot
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.profiling.profile import profile
from foldwise.engine.stats.correlations import METHODS
from foldwise.views.blocks import View, charts_in
from foldwise.views.explore import describe_view
from foldwise.views.explore.column_preview import preview_column
from foldwise.views.explore.columns import column_view
from foldwise.views.explore.missing import missing_view
from foldwise.views.explore.pages import Choices, Listing, PairGrid
from foldwise.views.explore.printed import tabs_view
from foldwise.views.explore.tabs import TABS, tabs_for
from foldwise.views.explore.target import target_view
from foldwise.views.text import plain

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CELLS = [
    st.sampled_from([0.0, 1.5, -2.0, 1e300, -1e300, 1e-300, None]),
    st.floats(-1e9, 1e9) | st.none(),
    st.integers(0, 2**62),
    st.sampled_from(["a[/]", "A[/]", "\x1b[31m", "(missing)", None]),
    st.booleans(),
    st.dates().map(lambda day: pd.Timestamp(day)),
    st.just(7),
    st.none(),
]
TARGETS = {
    "none": lambda n: {},
    "classes": lambda n: {"y": np.array(list("abc"))[np.arange(n) % 3]},
    "amounts": lambda n: {"y": np.arange(n) ** 2 / 7},
    "labels": lambda n: {"y": np.arange(n) % 2, "z": np.arange(n) // 2 % 2},
}


def views_of(found, choices):
    yield describe_view(found)
    yield from (
        preview_column(found.table, name, found.targets).view for name in found.table.columns
    )
    for tab in TABS:
        page = tab.page(found, choices)
        if isinstance(page, Listing):
            yield View("", (page.grid,))
            yield from (entry.draw() for entry in page.entries[:6])
        else:
            yield View("", (page.matrix,)) if isinstance(page, PairGrid) else page


@settings(max_examples=20)
@given(st.data(), st.sampled_from(list(TARGETS)), st.sampled_from(list(METHODS)))
def test_any_table_can_be_shown_in_full(data, kind, method):
    n = data.draw(st.integers(1 if kind == "none" else 12, 40))
    kinds = data.draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4))
    columns = {
        f"w [{at}]": data.draw(st.lists(k, min_size=n, max_size=n)) for at, k in enumerate(kinds)
    }
    targets = TARGETS[kind](n)
    frame = pd.DataFrame({**columns, "x": np.sin(np.arange(n)), **targets})
    found = profile(read_table(frame), make_spec({"target": list(targets)}))
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["rows"] == n
    for view in views_of(found, Choices(method, "log")):
        assert "\x1b" not in plain(view)


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "size": rng.lognormal(0, 1.5, 200),
            "colour": rng.choice(["red", "green"], 200),
            "sold": rng.choice(["no", "yes"], 200),
            "price": rng.normal(50, 5, 200),
        }
    )


def charts_against(frame, target, column):
    found = profile(read_table(frame), make_spec({"target": target}))
    strength = next(each for each in found.strengths if each.column == column)
    return charts_in(target_view(found, strength)), frame.iloc[found.problem.train]


def test_an_amount_against_classes_is_a_histogram_and_boxes_of_the_training_rows(frame):
    (histogram,), train = charts_against(frame, "sold", "size")
    by_class = train.groupby("sold")["size"]
    assert [sum(counts) for counts in histogram.counts] == by_class.size().tolist()
    assert [box.median for box in histogram.boxes] == pytest.approx(by_class.median().tolist())


def test_levels_that_are_numbers_stand_in_their_order(frame):
    frame["rooms"] = np.resize([10, 10, 10, 2, 2, None, None, None, None, 1.5], 200).astype(float)
    (boxes,), train = charts_against(frame, "price", "rooms")
    medians = train.groupby("rooms", dropna=False)["price"].median()
    assert [box.label for box in boxes.boxes] == ["1.5", "2.0", "10.0", "(missing)"]
    assert [box.median for box in boxes.boxes] == pytest.approx(medians.tolist())


def test_a_category_against_classes_is_its_shares(frame):
    (matrix,), train = charts_against(frame, "sold", "colour")
    expected = pd.crosstab(train.colour, train.sold, normalize="index")
    for label, shares in zip(matrix.rows, matrix.values, strict=True):
        assert shares == pytest.approx(expected.loc[label.split()[0]].tolist())


def test_against_amounts_a_number_is_a_scatter_and_a_category_is_boxes(frame):
    (plot,), train = charts_against(frame, "price", "size")
    assert isinstance(plot, Plot)
    assert (plot.series[0].x, plot.series[0].y) == (train["size"].tolist(), train.price.tolist())
    (boxes,), _ = charts_against(frame, "price", "colour")
    medians = {box.label: box.median for box in boxes.boxes}
    assert medians == pytest.approx(train.groupby("colour").price.median().to_dict())


def test_a_preview_shows_the_transformed_column(frame):
    (histogram,) = charts_in(column_view(profile(read_table(frame)), "size", "log"))
    assert histogram.boxes[0].median == pytest.approx(np.log(frame["size"]).median())


def test_describe_prints_statistics_missing_values_pairs_and_alerts_with_their_flags(frame):
    frame.loc[:19, "price"] = np.nan
    text = plain(describe_view(profile(read_table(frame), make_spec({"target": "sold"}))))
    assert text.startswith("200 rows, 4 columns, 20 missing cells, 0 duplicate rows")
    for words in ("Missing by column", "Pearson r, on 200 rows", "on 160 training rows"):
        assert words in text
    assert text.rstrip().endswith("--transform size=log")


def test_stand_ins_keep_the_missing_tab_from_saying_that_all_is_well():
    table = read_table(pd.DataFrame({"x": [-200, *range(10, 29)] * 3, "z": [1, 2, 3] * 20}))
    (line,) = missing_view(profile(table, make_spec({}))).blocks
    assert "may stand for missing" in line.text


def test_years_have_no_comma_but_amounts_do():
    frame = pd.DataFrame({"built": range(1951, 1992), "price": range(5000, 5041)})
    found = profile(read_table(frame))
    built = plain(column_view(found, "built"))
    assert "1971" in built
    assert "1,9" not in built + plain(describe_view(found))
    assert "5,020" in plain(column_view(found, "price"))


@pytest.mark.parametrize("transform", [None, "log", "sqrt"])
def test_a_bar_of_a_histogram_opens_the_rows_that_it_counts(frame, transform):
    view = column_view(profile(read_table(frame)), "size", transform)
    ((histogram,), (link,)) = charts_in(view), view.links
    opened = [link.opens(at).find().positions for at in range(len(histogram.edges) - 1)]
    assert [len(rows) for rows in opened] == list(histogram.counts[0])
    assert frame["size"].idxmax() in opened[-1]


def test_a_cell_against_the_target_opens_training_rows_only(frame):
    found = profile(read_table(frame), make_spec({"target": "sold"}))
    strength = next(each for each in found.strengths if each.column == "colour")
    (link,) = target_view(found, strength).links
    train = frame.iloc[np.sort(found.problem.train)]
    wanted = (train.colour == link.block.rows[0].split()[0]) & (train.sold == link.block.columns[1])
    assert link.opens(0, 1).find().positions.tolist() == train.index[wanted].tolist()


def test_no_list_opens_on_an_identifier_or_stops_at_a_hundred(frame):
    frame.insert(0, "id", range(200))
    frame["town"] = [f"town {n % 150}" for n in range(200)]
    found = profile(read_table(frame, make_spec({"kind": ["town=category"]}).reading))
    for tab in TABS[:2]:
        page = tab.page(found, Choices())
        assert page.entries[page.start].name == "size"
    first, rest = column_view(found, "town").links
    assert (len(first.block.rows), rest.block.rows) == (100, [("and 50 more",)])
    whole = rest.opens(0).find()
    assert sorted(row[0] for row in whole.block.rows) == sorted(set(frame.town))
    assert whole.opens(149).find().positions.tolist() == [149]


def test_every_tab_can_be_printed(frame):
    frame.loc[:19, "price"] = np.nan
    found = profile(read_table(frame), make_spec({"target": "sold"}))
    text = plain(tabs_view(found, ["all"], Choices("spearman")))
    for words in ("Overview", "Missing together", "against sold", "Spearman", "Scatter matrix"):
        assert words in text
    assert "--transform size=log" in text


def test_a_dated_table_has_its_means_over_time(frame):
    assert "Time" not in [tab.title for tab in tabs_for(read_table(frame))]
    frame["day"] = pd.Timestamp("2021-03-01") + pd.to_timedelta(np.arange(200) % 25, "D")
    found = profile(read_table(frame))
    (tab,) = (tab for tab in tabs_for(found.table) if tab.title == "Time")
    entry = next(own for own in tab.page(found, Choices()).entries if own.name == "price")
    (plot,) = charts_in(entry.draw())
    assert plot.series[0].y == pytest.approx(frame.groupby("day").price.mean().tolist())


def test_the_pairs_go_on_to_the_weakest():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 60))).add_prefix("x")
    page = next(tab for tab in TABS if tab.title == "Pairs").page(
        profile(read_table(frame)), Choices()
    )
    sizes = frame.corr().abs()
    listed = [sizes.at[first, second] for first, second, _ in page.grid.rows]
    assert listed == pytest.approx(sorted(sizes.to_numpy()[np.triu_indices(60, 1)], reverse=True))
    assert page.entries[-1].columns == page.grid.rows[-1][:2]


def test_a_pair_with_few_values_is_drawn_by_level():
    frame = pd.DataFrame({"size": np.arange(90.0), "grade": np.arange(90) // 30})
    page = next(tab for tab in TABS if tab.title == "Pairs").page(
        profile(read_table(frame)), Choices()
    )
    (link,) = page.entries[0].draw().links
    assert list(link.block.groups) == ["0", "1", "2"]
    assert [box.median for box in link.block.boxes] == [14.5, 44.5, 74.5]
