import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.datasets.read import read_table
from foldwise.datasets.reading import ReadOptions
from foldwise.engine.options import make_spec
from foldwise.errors import InputError
from foldwise.recipe.join_keys import suggest_keys
from foldwise.recipe.read import shape
from foldwise.recipe.shaped import made_with
from foldwise.recipe.spec import Join

ROWS = st.lists(
    st.tuples(st.none() | st.integers(0, 3), st.sampled_from(["p", "q", None]), st.integers(0, 9)),
    max_size=12,
)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(ROWS, ROWS, st.booleans())
def test_a_join_is_a_left_merge_that_summarises_repeated_keys(shaped, ours, theirs, unique):
    left = pd.DataFrame([(1, "p", 0), *ours], columns=["k", "s", "x"])
    right = pd.DataFrame([(1, "p", 5), *theirs], columns=["k", "s", "v"])
    right = right.drop_duplicates(["k", "s"]) if unique else right
    found = shaped(left, {"other": right}, join="other:k,s").frame
    right = right.dropna()
    if right.duplicated(["k", "s"]).any():
        right = right.groupby(["k", "s"])["v"].agg(["size", "mean", "sum", "min", "max"])
        right = right.add_prefix("v_").rename(columns={"v_size": "other_count"}).reset_index()
    expected = left.merge(right, how="left", on=["k", "s"]).fillna({"other_count": 0})
    assert list(found) == list(expected)
    np.testing.assert_allclose(found.iloc[:, 2:].astype(float), expected.iloc[:, 2:].astype(float))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([7, 8, 9], ["007", "8", "A1"]),
        (["07", "08", "x"], [7.0, 8.0, 9.5]),
        ([2**60, 2**60 + 1, 2**60 + 2], [str(2**60), str(2**60 + 1), "x"]),
        (["true", "false", None], [1, 0, None]),
        (pd.to_datetime(["2024-01-13", "2024-01-14", None]), ["13/01/2024", "14/01/2024", None]),
    ],
)
def test_keys_match_across_spellings_of_type(shaped, ours, theirs):
    other = pd.DataFrame({"code": theirs, "v": [1.5, 2.5, 3.5]})
    table = shaped(pd.DataFrame({"k": ours}), {"other": other}, join="other:K=code")
    np.testing.assert_array_equal(table.frame["v"], [1.5, 2.5, np.nan])
    assert "2 of 3 rows (66.6%) have a match" in table.notes[-1].message


def test_a_shared_name_gets_the_other_files_and_can_be_renamed(shaped, tmp_path):
    planes = tmp_path / "planes.csv"
    planes.write_text("tail,year,seats\nN1,1999,50\nN2,2004,-1\n")
    flights = pd.DataFrame({"tail": ["n2", "n1"], "year": [2013, 2013]})
    options = {"join": f"{planes}:tail", "derive": ["tail=upper(tail)", "age=year - year_planes"]}
    table = shaped(flights, **options, rename="seats=size", na="size=-1")
    assert list(table.frame) == ["tail", "year", "year_planes", "size", "age"]
    np.testing.assert_array_equal(table.frame[["age", "size"]], [[9, np.nan], [14, 50]])
    planes.unlink()
    again = shape(table, ReadOptions(), make_spec(options | {"derive": "tail=upper(tail)"}).recipe)
    assert again.frame["year_planes"].tolist() == [2004, 1999]


def test_the_keys_that_identify_a_row_are_suggested_first(shaped):
    hours = pd.date_range("2024-01-01", periods=30, freq="h")
    weather = pd.DataFrame({"origin": np.repeat(["EWR", "JFK"], 30), "when": [*hours, *hours]})
    weather = weather.assign(year=2024, wind=np.arange(60) / 2)
    flights = weather.drop(columns="wind").sample(90, replace=True, random_state=0)
    best = suggest_keys(read_table(flights), read_table(weather))[0]
    assert (best.keys, best.matched, best.unique) == ((("origin",) * 2, ("when",) * 2), 1, True)
    airports = pd.DataFrame({"faa": ["JFK", "LGA", "EWR"], "alt": [13, 22, 18]})
    for join in ("airports", "airports:origin", "airports:year=alt"):
        with pytest.raises(InputError, match="Try --join airports:origin=faa, by which 100%"):
            shaped(flights, {"airports": airports}, join=join)


def test_a_summary_that_holds_a_rows_own_target_is_a_leak(shaped):
    sales = pd.DataFrame({"shop": ["a", "a", "b", "b"], "y": [1.5, 3, 5, 9], "x": [1, 2, 3, 4]})
    itself = shaped(sales, {"all": sales}, join="all:shop")
    assert made_with(itself, ["y"]) == ["y_all_mean", "y_all_sum", "y_all_min", "y_all_max"]
    earlier = shaped(sales, {"all": sales.assign(y=sales["y"] / 10)}, join="all:shop")
    assert made_with(earlier, ["y"]) == []
    labels = shaped(sales, {"l": pd.DataFrame({"x": [1, 2], "a": 3, "b": 4})}, join="l:x")
    assert (made_with(labels, ["a"]), made_with(labels, ["x"])) == ([], ["a", "b"])


@pytest.mark.parametrize("file", ["a.csv", r"C:\data\a.csv", "at 10:30.csv"])
@pytest.mark.parametrize("keys", [(("a", "a"),), (("a b", "c"), ('x,"y"=:', "z"))])
def test_a_join_is_read_back_as_it_is_written(file, keys):
    assert Join.parse(str(Join(file, keys))) == Join(file, keys)
