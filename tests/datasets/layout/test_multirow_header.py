import openpyxl
import pandas as pd
import pytest

from foldwise.datasets.read import read_like, read_table
from foldwise.errors import InputError

BODY = "a,1,2,3,4\nb,5,6,7,8\nc,9,1,2,3\n"
JOINED = "id|Sales Q1|Sales Q2|Costs Q1|Costs Q2"
HEADERS = {
    "id,Sales,,Costs,\n,Q1,Q2,Q1,Q2": JOINED,
    ",Sales,,Costs,\nid,Q1,Q2,Q1,Q2": JOINED,
    ",Sales,,Costs\nid,Q1,Q2,Q1,Q2": JOINED,
    "id,Sales,Sales,Costs,Costs\nid,Q1,Q2,Q1,Q2": JOINED,
    "Report,,,,\nid,Sales,,Costs,\n,Q1,Q2,Q1,Q2": JOINED,
    ",Sales,Sales,Costs,Costs\n,Q1,Q2,Q1,Q2\nid,,,,": JOINED,
    ",2023,,2024,\nid,lo,hi,lo,hi": "id|2023 lo|2023 hi|2024 lo|2024 hi",
    "id,A,,B,\n,2020,2021,2020,2021": "id|A 2020|A 2021|B 2020|B 2021",
    "id,Mark,,,age\n,art,law,maths,": "id|Mark art|Mark law|Mark maths|age",
    "A,,B,,\nx,y,x,y,label": "A x|A y|B x|B y|label",
    ",A,,B,\n,in,,in,\nid,x,y,x,y": "id|A in x|A in y|B in x|B in y",
    "Price,Open,High,Low,Close\nTicker,X,X,X,X\nDate,,,,": "Date|Open X|High X|Low X|Close X",
}


@pytest.mark.parametrize(("header", "names"), HEADERS.items())
def test_the_rows_of_a_header_are_joined(header, names, read, write, cells, said, scripted):
    text = f"{header}\n{BODY}"
    table = read(text)
    expected = dict(zip(names.split("|"), cells(read(BODY)).values(), strict=True))
    assert cells(table) == expected
    assert "are joined" in said(table, "header_rows")
    assert cells(scripted(table, write(text))) == expected
    assert cells(next(read_like(write(text), table.columns)).frame) == expected


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Who,Marks,,,\nid,w,x,y,z", "id|w|x|y|z"),
        ("Report,,,,\n,w,x,y,z", "column_1|w|x|y|z"),
        ("Exported,2024-01-05,,,\n,w,x,y,z", "column_1|w|x|y|z"),
        ("Author:,Ann,,,\n,w,x,y,z", "column_1|w|x|y|z"),
        (",w,x,y,z\n,kg,m,s,kg", "column_1|w|x|y|z"),
        ("id,Q1,Q2,Q3,Q4\nWho?,How old?,How tall?,How rich?,How glad?", "id|Q1|Q2|Q3|Q4"),
    ],
)
def test_a_row_that_names_every_column_stands_alone(header, names, read):
    table = read(f"{header}\n{BODY}")
    assert (list(table.columns), len(table.frame)) == (names.split("|"), 3)


def test_a_first_row_of_gaps_or_slips_is_still_data(read):
    assert len(read(f",w,x,y,z\nd,,,,\n{BODY}").frame) == 4
    assert len(read(f"id,w,x,y,z\nd,ill,ill,ill,ill\n{BODY}").frame) == 4


def test_groups_over_words_are_joined(read):
    table = read("name,Home,,Work,\n,town,land,town,land\nAnn,Rome,IT,Bern,CH\nBob,Oslo,NO,Rome,IT")
    assert list(table.columns) == ["name", "Home town", "Home land", "Work town", "Work land"]


def test_the_user_says_how_many_rows_are_joined(read, write):
    text = f"Who,Marks,,,\nid,w,x,y,z\n{BODY}"
    table = read(text, header_rows=2)
    assert list(table.columns) == ["Who id", "Marks w", "Marks x", "Marks y", "Marks z"]
    assert next(read_like(write(text), table.columns)).frame.equals(table.frame)
    assert list(read(f",A,,B,\nid,x,y,x,y\n{BODY}", header_rows=1).columns)[-1] == "y_2"
    assert len(read("a,b\nx,y\n", header_rows=1).frame) == 1
    with pytest.raises(InputError, match="cannot have 9 rows"):
        read(text, header_rows=9)


def test_new_rows_are_read_by_one_header_row_if_the_runs_were(read, write):
    text = f",A,,B,\nid,x,y,x,y\n{BODY}"
    table = read(text, header_rows=1)
    assert next(read_like(write(text), table.columns)).frame.equals(table.frame)


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_merged_cells_say_where_a_group_ends(tmp_path, cells, scripted):
    book = openpyxl.Workbook()
    rows = [["Marks"], ["id", "Exam", None, None], [None, "art", "law", "age"]]
    for row in [*rows, ["a", 1, 2, 20], ["b", 3, 4, 21]]:
        book.active.append(row)
    for merged in ("A1:D1", "A2:A3", "B2:C2"):
        book.active.merge_cells(merged)
    book.save(path := tmp_path / "marks.xlsx")
    table = read_table(path)
    assert list(table.columns) == ["id", "Exam art", "Exam law", "age"]
    assert cells(scripted(table, path)) == cells(table)


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_what_pandas_writes_of_grouped_columns_reads_back(name, tmp_path, cells):
    frame = pd.DataFrame({"g": list("aabb"), "x": [1, 2, 3, 4], "y": [5, 6, 7, 9]})
    summary = frame.groupby("g").agg(["min", "max"])
    (summary.to_csv if name == "t.csv" else summary.to_excel)(tmp_path / name)
    assert cells(read_table(tmp_path / name)) == {
        "g": ["a", "b"], "x min": [1, 3], "x max": [2, 4], "y min": [5, 7], "y max": [6, 9],
    }  # fmt: skip
