"""JSON documents, XML, web pages and libsvm, and what is no table at all."""

import json

import pandas as pd
import pytest

from foldwise.datasets.read import read_like, read_table
from foldwise.datasets.source import limits
from foldwise.errors import InputError

COLUMNS = {"city": ["Köln", "Rome", None], "rooms": [1, 2, 3], "price": [1.25, None, 30.5]}
FRAME = pd.DataFrame(COLUMNS)
RECORDS = json.loads(FRAME.to_json(orient="records"))
VALUES = [list(row.values()) for row in RECORDS]
DOCUMENTS = {
    **{own: FRAME.to_json(orient=own) for own in ("columns", "index", "split")},
    "table": FRAME.to_json(orient="table", index=False),
    "indented": FRAME.to_json(indent=2),
    "one object after another": "\n".join(json.dumps(row, indent=2) for row in RECORDS),
    "under a key": json.dumps({"count": 3, "links": [{"to": "a"}, {"to": "b"}], "rows": RECORDS}),
    "deep": json.dumps({"data": {"homes": {"items": RECORDS}}, "ok": True}, indent=1),
    "after a description": json.dumps([{"page": 1}, RECORDS]),
    "in a list of one": json.dumps([{"page": 1, "results": RECORDS}]),
    "pages": json.dumps([{"results": RECORDS[:2]}, {"results": RECORDS[2:]}]),
    "lists": json.dumps({"units": {"rooms": "n", "price": "€"}, "daily": COLUMNS}),
    "names first": json.dumps([list(COLUMNS), *VALUES], indent=1),
    "named fields": json.dumps({"fields": [{"name": name} for name in COLUMNS], "rows": VALUES}),
    "features": json.dumps(
        {"features": [{"type": "Feature", "geometry": None, "properties": r} for r in RECORDS]}
    ),
    "xml": FRAME.to_xml(parser="etree", index=False),
    "xml attributes": FRAME.to_xml(parser="etree", index=False, attr_cols=list(COLUMNS)),
    "html": FRAME.to_html(index=False),
    "page": "<!DOCTYPE html><table><tr><td>Menu</table><p>Homes" + FRAME.to_html(index=False),
    "markdown": "| city | rooms | price |\n|:--|--:|---|\n"
    + "".join("| {} | {} | {} |\n".format(*(cell or "" for cell in row)) for row in VALUES),
    "excel 2003": '<?xml version="1.0"?><Workbook><Table>'
    + "".join(
        "<Row>"
        + "".join(
            f'<Cell ss:Index="{at}"><Data>{cell}</Data></Cell>'
            for at, cell in enumerate(row, start=1)
            if cell
        )
        + "</Row>"
        for row in [list(COLUMNS), *VALUES]
    )
    + "</Table></Workbook>",
}


@pytest.mark.parametrize("text", DOCUMENTS.values(), ids=DOCUMENTS)
def test_every_document_gives_the_same_table(text, write, cells, scripted):
    table = read_table(path := write(text))
    (chunk,) = read_like(path, table.columns)
    assert cells(table) == cells(scripted(table, path)) == cells(chunk.frame) == COLUMNS


def test_the_user_can_choose_other_rows(read, said):
    text = json.dumps({"train": RECORDS, "test": RECORDS[:2]})
    assert 'under "train". The file also has "test"' in said(read(text), "sheet")
    assert len(read(text, sheet="test").frame) == 2
    with pytest.raises(InputError, match='Did you mean "test"'):
        read(text, sheet="tests")


def test_points_and_keys_become_columns(read, cells):
    point = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [7, 51]}}
    table = read(json.dumps({"features": [point | {"properties": {"mag": 2}}] * 2}))
    assert cells(table) == {"longitude": [7, 7], "latitude": [51, 51], "mag": [2, 2]}
    for text in (FRAME.set_axis(list("abc")).to_json(orient=own) for own in ("index", "columns")):
        assert cells(read(text)) == {"key": ["a", "b", "c"]} | COLUMNS


def test_one_record_to_predict_is_one_row_whatever_it_holds(read, write, cells):
    record = RECORDS[0] | {"visits": [{"day": 1}, {"day": 2}]}
    (chunk,) = read_like(write(json.dumps(record), "new.json"), read(FRAME.to_json()).columns)
    assert cells(chunk.frame) == {name: own[:1] for name, own in COLUMNS.items()}


def test_a_merged_cell_of_a_page_fills_its_rows(read, cells):
    page = "<table><tr><th>a<th>b<tr><td rowspan=2>x &amp; y<td>1<tr><td><b>2</b></table>"
    assert cells(read(page)) == {"a": ["x & y", "x & y"], "b": [1, 2]}


def test_libsvm_leaves_out_zeros(write, cells, scripted):
    table = read_table(path := write("+1 2:0.5 10:1 \n-1\n-1 1:-2e1 # why\n"))
    expected = {"feature_1": [0, 0, -20], "feature_2": [0.5, 0, 0], "feature_10": [1, 0, 0]}
    assert cells(table) == cells(scripted(table, path)) == {"label": [1, -1, -1]} | expected
    (chunk,) = read_like(write("1 2:3\n", "new.txt"), table.columns)
    assert chunk.frame.iloc[0].tolist() == [1, 0, 3, 0]


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("1 10:30\n2 11:45\n3 09:15\n", (3, 2)),
        ("<DATE>\t<OPEN>\n2024.01.02\t1.5\n2024.01.03\t2.5\n", (2, 2)),
        ("<b>x</b>,y\n<td>,1\n<td>,2\n", (2, 2)),
        ("<i>x</i>\ty\n1\t2\n3\t4\n", (2, 2)),
        ("Site: A\nUnit: m\nBy: me\n\nx,y\n1,2\n3,4\n", (2, 2)),
        ("query,n\ninsert into t values (1),1\ndrop table t,2\n", (2, 2)),
    ],
)
def test_tables_that_resemble_other_formats_are_tables(text, shape, read):
    assert read(text).frame.shape == shape


@pytest.mark.parametrize(
    ("content", "what"),
    [
        ("- x: 1\n  c: red\n- x: 2\n  c: blue\n", "YAML"),
        ("rows:\n  - x: [1, 2]\n    c: red, dark\n  - x: [3, 4]\n    c: a, b\n", "YAML"),
        (json.dumps({"value": [1, 2], "dimension": {"a": RECORDS}}), "no rows in it"),
        ("-- dump\nSET NAMES utf8;\nCREATE TABLE t (a, b);\nINSERT INTO t VALUES (1,2);", "SQL"),
        ('[[row]]\nx = 1\nc = "red"\n[[row]]\nx = 2\n', "TOML"),
        ("\\begin{tabular}{rr}\n1 & 2 \\\\\n\\end{tabular}\n", "LaTeX"),
        ('["a", 1]\n["b", 2]\n', "lists of JSON values"),
        (str(RECORDS), "single quotes"),
        ("<config><port>80</port></config>", "XML with no element repeated"),
        ("<rows><row><a>1</a></row><row>", "XML, but cannot be parsed"),
        ("<html><body><p>Not found</p></body></html>", "web page with no table"),
        ("   +-----+\n   | a b |\n   |-----|\n1. | 1 2 |\n   +-----+\n", "Stata"),
        ("# A tibble: 1 × 2\n  a b\n  <int> <int>\n1 5 6\n", "tibble"),
        (b"%PDF-1.7\n1 0 obj\n", "PDF"),
        (b"\x93NUMPY" + bytes(100), "NumPy"),
    ],
)
def test_other_structured_files_are_named(content, what, read):
    with pytest.raises(InputError, match=what):
        read(content)


def test_json_lines_obey_the_line_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW_CHARACTERS", 100)
    with pytest.raises(InputError, match="line of over 100 characters"):
        read('{"a": 1}\n' + json.dumps({"a": "x" * 200}))


def test_arff_dates_and_weights(read, write, cells, scripted, said):
    text = (
        "@relation r\n@attribute d date \"dd/MM/yyyy'T'HH\"\n@attribute y date yyyy\n"
        "@attribute c {x,y}\n@data\n01/02/2020T05,1999,x,{5}\n01/03/2020T06,2000,y\n"
        "{0 01/04/2020T07, 1 2001, 2 y}, {0.5}\n"
    )
    table = read(text)
    assert cells(table) == cells(scripted(table, write(text)))
    assert table.frame["d"].dt.month.tolist() == [2, 3, 4]
    assert table.frame["y"].dt.year.tolist() == [1999, 2000, 2001]
    assert table.frame["instance_weight"].tolist() == [5, 1, 0.5]
    assert "--weight" in said(table, None)
