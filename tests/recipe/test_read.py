import tempfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.datasets.reading import Kind
from foldwise.errors import InputError
from foldwise.recipe.replay import Replay

ROW = st.fixed_dictionaries(
    {"k": st.integers(2, 99), "x": st.sampled_from([0.5, 2.0, None]), "s": st.sampled_from("pqr")}
)
PART = st.tuples(st.lists(ROW, min_size=1, max_size=4), st.permutations("xs"), st.integers(1, 2))


def written(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(text)
    return [folder / f"{name}.csv" for name in texts]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(PART, min_size=2, max_size=3))
def test_a_folder_is_stacked_as_pandas_concatenates(shaped, parts):
    frames = [pd.DataFrame(rows)[["k", *order[:width]]] for rows, order, width in parts]
    with tempfile.TemporaryDirectory() as folder:
        for number, frame in enumerate(frames, start=9):
            frame.to_csv(Path(folder, f"part{number}.csv"), index=False)
        Path(folder, "README.md").write_text("Not a table.")
        found = shaped(folder).frame
    expected = pd.concat(frames, ignore_index=True)
    assert found.astype(object).fillna("").equals(expected.astype(object).fillna(""))


def test_an_option_that_names_no_column_of_any_file_is_refused(shaped, tmp_path):
    written(tmp_path, a="k,x\n1,2\n", b="k,zip\n3,4\n")
    assert shaped(tmp_path, kind="zip=category").columns["zip"].kind is Kind.CATEGORY
    with pytest.raises(InputError, match='Did you mean "zip"'):
        shaped(tmp_path, kind="zipp=category")


def test_a_table_in_several_files_has_the_kinds_that_it_has_in_one(shaped, tmp_path):
    frame = pd.DataFrame(
        {
            "quarter": [*"1234" * 15, *["1", "2", "3", "OT1"] * 45],
            "country": [f"land {number % 60}" for number in range(240)],
            "name": [f"person {number // 2 if number < 60 else number}" for number in range(240)],
            "height": [*range(239), "tall"],
        }
    )
    for part in range(4):
        frame[60 * part : 60 * (part + 1)].to_csv(tmp_path / f"{part}.csv", index=False)
    table = shaped(tmp_path)
    kinds = [Kind.CATEGORY, Kind.CATEGORY, Kind.TEXT, Kind.NUMERIC]
    assert [column.kind for column in table.columns.values()] == kinds
    assert table.frame["quarter"].tolist() == frame["quarter"].tolist()
    assert shaped(tmp_path, kind="quarter=numeric").frame["quarter"].isna().sum() == 45


def test_yes_is_true_though_the_first_file_has_only_no(shaped, tmp_path):
    written(tmp_path, a="k,late\n1,no\n2,no\n", b="k,late\n3,yes\n4,no\n")
    assert shaped(tmp_path).columns["late"].true_label == "yes"


def test_later_files_are_read_like_the_first(shaped, tmp_path):
    first, _ = written(tmp_path, a="Zip Code,n\n007,1\n010,2\n", b="n,zip_code,new\n3,123,x\n")
    table = shaped(first, append=str(tmp_path / "b*.csv"), rename={"zip code": "zip", "new": "z"})
    assert table.frame["zip"].tolist() == ["007", "010", "123"]
    assert "The rows of a.csv have no z." in [note.message for note in table.notes]


@pytest.mark.parametrize(("text", "rows"), [("ann,red\nbob,blue\n", 2), ("a,b\n1,2\n3,4\n", 2)])
def test_names_lose_no_row_and_make_none_of_a_header(shaped, tmp_path, text, rows):
    [path] = written(tmp_path, a=text)
    table = shaped(path, names="who,what", kind="what=category")
    assert (list(table.frame), len(table.frame)) == (["who", "what"], rows)
    assert table.columns["what"].kind is Kind.CATEGORY
    assert len(next(Replay(table, ["who", "what"]).read(path)).frame) == rows


def test_new_rows_match_by_the_old_name_or_the_new(shaped, tmp_path):
    paths = written(tmp_path, a="a,b,c\n1,2,3\n", b="c,b,a\n3,2,1\n", c="a,b,z\n1,2,3\n")
    table = shaped(paths[0], rename={"a": "b", "b": "a", "c": "z"})
    for path in paths:
        [chunk] = Replay(table, ["a", "b", "z"]).read(path)
        assert chunk.frame.iloc[0].tolist() == [2, 1, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": "x"}, "1 name, and the table has 2 columns"),
        ({"names": "x,y,z"}, "3 names"),
        ({"rename": "a=b"}, 'Two columns would be called "b"'),
        ({"rename": "aa=c"}, 'Did you mean "a"'),
        ({"append": "iris"}, "none of the columns"),
        ({"append": "absent-*.csv"}, "No file matches"),
        ({"join": "absent.csv:a"}, "absent.csv"),
        ({"derive": "a>=3"}, "needs a name and an expression"),
    ],
)
def test_a_wrong_step_names_its_option(shaped, options, message):
    with pytest.raises(InputError, match=message) as caught:
        shaped(pd.DataFrame({"a": [1, 2], "b": [3, 4]}), **options)
    assert [caught.value.option] == list(options)


@pytest.mark.parametrize(("size", "shares"), [(100, [0, 10, 90]), (2000, [1, 100, 900])])
def test_a_sample_of_a_stack_is_shared_by_the_files_sizes(shaped, tmp_path, size, shares):
    for number, rows in enumerate((1, 100, 900)):
        frame = pd.DataFrame({"file": number, "k": range(rows)})
        frame.to_csv(tmp_path / f"{number}.csv", index=False)
    table = shaped(tmp_path, sample=size, kind="file=numeric")
    assert [(table.frame["file"] == number).sum() for number in range(3)] == shares
    assert not table.frame.duplicated().any()
    said = [note.message for note in table.notes if note.option == "sample"]
    assert said == ["Read a random sample of 100 of the 1,001 rows."] * (size == 100)


def test_a_column_of_words_may_be_empty_in_some_files_or_in_a_sample(shaped, tmp_path):
    written(tmp_path, a="k,s\n1,p\n" + "2,\n" * 50, b="k,s\n3,\n4,\n")
    for options in ({}, {"sample": 2}, {"kind": "k=category"}):
        assert shaped(tmp_path, **options).frame["s"].count() <= 1
