from functools import partial

import openpyxl
import pandas as pd
import pytest

import foldwise

FRAME = pd.DataFrame(
    {
        "n": [3, None, 1, 2],
        "note": ["=1+1", "b", "http://example.com", None],
        "day": pd.to_datetime(["2024-01-03", "2024-01-04", "2024-01-05", None]),
    }
)


@pytest.mark.parametrize(
    ("name", "read"),
    [("out.parquet", pd.read_parquet), ("out.xlsx", partial(pd.read_excel, engine="openpyxl"))],
)
def test_the_shaped_rows_are_saved_in_order(tmp_path, name, read):
    options = {"derive": {"half": "n / 2"}, "where": "n is not null", "sort": "N"}
    found = read(foldwise.save(FRAME, tmp_path / name, **options))
    expected = FRAME.assign(half=FRAME["n"] / 2).dropna(subset="n").sort_values("n")
    assert list(found) == list(expected)
    for column in found:
        assert found[column].astype(object).fillna("").tolist() == (
            expected[column].astype(object).fillna("").tolist()
        )


def test_text_never_becomes_a_formula(tmp_path):
    with pytest.warns(UserWarning, match="apostrophe"):
        path = foldwise.save(FRAME, tmp_path / "out.csv", impute="drop")
    assert path.read_text() == "n,note,day\n3,'=1+1,2024-01-03\n1,http://example.com,2024-01-05\n"
    sheet = openpyxl.load_workbook(foldwise.save(FRAME, tmp_path / "out.xlsx")).active
    assert (sheet["B2"].value, sheet["B2"].data_type, sheet["B4"].hyperlink) == ("=1+1", "s", None)


@pytest.mark.parametrize("name", ["parts/a.csv", "more.csv", "other.csv"])
def test_no_source_is_written_over(tmp_path, name):
    (tmp_path / "parts").mkdir()
    for each in ("parts/a.csv", "more.csv", "other.csv"):
        (tmp_path / each).write_text("k,v\n1,5\n2,6\n")
    steps = {"append": tmp_path / "m*.csv", "join": f"{tmp_path / 'other.csv'}:k"}
    with pytest.raises(foldwise.InputError, match="is an input"):
        foldwise.save(tmp_path / "parts", tmp_path / name, force=True, **steps)
    assert (tmp_path / name).read_text() == "k,v\n1,5\n2,6\n"


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(foldwise.InputError, match=r"\.csv, \.parquet or \.xlsx"):
        foldwise.save(FRAME, tmp_path / "out.json")
