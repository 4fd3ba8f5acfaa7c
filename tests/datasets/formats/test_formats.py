import bz2
import gzip
import io
import lzma
import random
import struct
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pytest
import xlwt

from foldwise.datasets.read import read_table
from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.errors import InputError

FRAME = pd.DataFrame(
    {
        "city": ["Zürich", "Köln", None],
        "zip": ["08001", "50667", "75001"],
        "rooms": [1, 2, 3],
        "price": [1.25, None, 1e6],
        "sold": pd.to_datetime(["2024-01-31", None, "2023-12-01"]),
    }
)
TEXT = FRAME.to_csv(index=False)
WRITERS = {
    "xlsx": lambda path: FRAME.to_excel(path, index=False),
    "ods": lambda path: FRAME.to_excel(path, index=False, engine="odf"),
    "parquet": FRAME.set_axis([7, 3, 5]).to_parquet,
    "feather": FRAME.to_feather,
    "v1": lambda path: pyarrow.feather.write_feather(FRAME, path, version=1),
    "jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True, date_format="iso"),
    "jsonl.gz": lambda path: FRAME.to_json(path, orient="records", lines=True, date_format="iso"),
    "json": lambda path: FRAME.to_json(path, orient="records", indent=2, date_format="iso"),
    "md": lambda path: path.write_text(
        f"```json\n{FRAME.to_json(orient='records', indent=2, date_format='iso')}\n```\n"
    ),
    "csv.gz": lambda path: FRAME.to_csv(path, index=False),
    "csv.zip": lambda path: FRAME.to_csv(path, index=False),
    "arff": lambda path: path.write_text(
        "% homes\n@RELATION homes\n@attribute city {Zürich, Köln}\n@attribute zip string\n"
        "@attribute rooms integer [1, 3]\n@attribute price real\n"
        '@attribute sold date "yyyy-MM-dd"\n@data\n'
        "Zürich,'08001',1,1.25,2024-01-31\nKöln,50667,2,?,?\n?,75001,3,1e6,2023-12-01\n",
        encoding="utf-8",
    ),
}


def zipped(**files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.filterwarnings("ignore:The default load_merged_cells", "ignore:Feather V1")
@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_table_whatever_its_name(suffix, tmp_path, cells, scripted):
    WRITERS[suffix](tmp_path / f"homes.{suffix}")
    path = (tmp_path / f"homes.{suffix}").rename(tmp_path / "download")
    table = read_table(path)
    assert cells(table) == cells(scripted(table, path)) == cells(FRAME)


@pytest.mark.parametrize(
    "pack",
    [gzip.compress, bz2.compress, lzma.compress, lambda b: pa.compress(b, "zstd", asbytes=True)],
)
def test_standard_input_is_read_even_when_compressed(pack, monkeypatch, cells):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(TEXT.encode()))))
    assert cells(read_table("-")) == cells(FRAME)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_usual_encodings_need_no_option(encoding, read, cells):
    assert cells(read(TEXT.encode(encoding))) == cells(FRAME)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_decides_the_encoding(encoding, read):
    text = "name,n\n" + "plain words,1\n" * 20_000 + "café,2\n"
    assert read(text.encode(encoding)).frame["name"].iloc[-1] == "café"


def test_other_encodings_are_named_by_the_user(read, cells):
    content = "город,n\nМосква,1\n".encode("cp1251")
    assert cells(read(content, encoding="cp1251")) == {"город": ["Москва"], "n": [1]}
    with pytest.raises(InputError, match="--encoding"):
        read(content, encoding="utf-8")


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Cover"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Sales")
    for row in (
        [None, "Sales by region"],
        [],
        [None, "region", "amount", "paid"],
        [None, "north", 1.5, True],
        [None, None, "2.5", False],
        [],
        [None, "south", "#DIV/0!", True],
        [None, "Total", 4],
    ):
        sheet.append(row)
    sheet.merge_cells("B4:B5")
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_a_table_is_found_in_a_workbook_made_by_hand(workbook, cells, said, scripted):
    table = read_table(workbook)
    assert cells(table) == {
        "region": ["north", "north", "south"],
        "amount": [1.5, 2.5, None],
        "paid": ["TRUE", "FALSE", "TRUE"],
    }
    assert cells(scripted(table, workbook)) == cells(table)
    assert '"Cover"' in said(table, "sheet")


def test_a_sheet_is_chosen_by_name_or_number(workbook):
    for sheet in ("sales", "2"):
        assert read_table(workbook, ReadOptions(sheet=sheet)).layout.sheet == "Sales"
    with pytest.raises(InputError, match='Did you mean "Sales"'):
        read_table(workbook, ReadOptions(sheet="Sale"))


def test_json_keys_may_be_nested_absent_or_late(read, cells):
    table = read('{"a": 1, "b": {"c": NaN}}\n\n{"a": "2", "b": {"c": 3}, "tags": [1, "x"]}\n')
    assert cells(table) == {"a": [1, 2], "b.c": [None, 3], "tags": [None, "[1, 'x']"]}


def test_half_an_emoji_spoils_one_character_only(read, cells):
    assert cells(read('{"a": "hi \\ud83d"}\n{"a": "b"}\n')) == {"a": ["hi ?", "b"]}


def test_sparse_arff_and_its_nominal_numbers(read, cells):
    table = read("@relation r\n@attribute n real\n@attribute c {1,2}\n@data\n{0 1.5}\n{1 2}\n")
    assert cells(table) == {"n": [1.5, 0], "c": ["1", "2"]}


def test_arff_may_have_tabs_and_comments_anywhere(read, write, cells, scripted):
    text = (
        "@relation\tr % made by hand\n@attribute\t'a b'\treal\t% cm\n"
        "@attribute\tcut\t{10%,\t'5 % off'} % why\n@attribute note string\n@data % rows\n"
        "1\t10%\t'x\ty' % it's first\n2,\t'5 % off'\t?\n"
    )
    expected = {"a b": [1, 2], "cut": ["10%", "5 % off"], "note": ["x\ty", None]}
    assert cells(read(text)) == cells(scripted(read(text), write(text))) == expected


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_a_binary_workbook_is_read(read, write, cells, scripted):
    """No library writes .xlsb, so this is put together from the records of [MS-XLSB]."""

    def record(kind, content=b""):
        number = [kind] if kind < 128 else [kind % 128 + 128, kind // 128]
        return bytes([*number, len(content)]) + content

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 0, 2, 0, 1)) + record(145)
    for number, row in enumerate([("city", "price"), ("Köln", 1.5), ("Rome", 2)]):
        sheet += record(0, struct.pack("<I", number) + bytes(13))
        for at, value in enumerate(row):
            kind, own = (
                (6, wide(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
            )
            sheet += record(kind, struct.pack("<2I", at, 0) + own)
    link = '<Relationships><Relationship Id="rId1" Type="{}" Target="{}"/></Relationships>'
    types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    sheets = record(156, bytes(8) + wide("rId1") + wide("Homes")) + record(144)
    parts = {
        "_rels/.rels": link.format(f"{types}/officeDocument", "xl/workbook.bin"),
        "xl/workbook.bin": record(131) + record(143) + sheets + record(132),
        "xl/_rels/workbook.bin.rels": link.format(f"{types}/worksheet", "worksheets/sheet1.bin"),
        "xl/worksheets/sheet1.bin": sheet + record(146) + record(130),
    }
    table = read(content := zipped(**parts))
    assert cells(table) == {"city": ["Köln", "Rome"], "price": [1.5, 2]}
    assert cells(scripted(table, write(content))) == cells(table)


def test_a_dataframe_of_any_types_is_read_and_left_alone(cells):
    typed = {
        "nullable": (pd.array([1, None], "Int8"), Kind.NUMERIC, [1, None]),
        "single": (np.array([0.5, np.inf], "float32"), Kind.NUMERIC, [0.5, None]),
        "unsigned": (np.array([1, 2], "uint64"), Kind.NUMERIC, [1, 2]),
        "sparse": (pd.arrays.SparseArray([0, 3]), Kind.NUMERIC, [0, 3]),
        "objects": (np.array([1, "2.5"], object), Kind.NUMERIC, [1, 2.5]),
        "waits": (pd.to_timedelta(["1min", None]), Kind.NUMERIC, [60, None]),
        "bool": ([True, False], Kind.BOOLEAN, ["True", "False"]),
        "maybe": (pd.array([True, None], "boolean"), Kind.BOOLEAN, ["True", None]),
        "codes": (pd.Categorical([3, None], [3, 9]), Kind.CATEGORY, ["3", None]),
        "bins": (pd.cut([1, 9], [0, 5, 10]), Kind.CATEGORY, ["(0, 5]", "(5, 10]"]),
        "lists": ([[1], "x"], Kind.CATEGORY, ["[1]", "x"]),
        "zoned": (pd.to_datetime(["2024-01-01 09:00+01:00", None]), Kind.DATE,
                  [pd.Timestamp("2024-01-01 08:00"), None]),
        "month": (pd.PeriodIndex(["2024-02", None], freq="M"), Kind.DATE,
                  [pd.Timestamp("2024-02-01"), None]),
        "nothing": ([None, None], Kind.EMPTY, [None, None]),
    }  # fmt: skip
    frame = pd.DataFrame({name: own[0] for name, own in typed.items()}).set_axis(["z", "z"])
    before = frame.copy(deep=True)
    table = read_table(frame)
    assert cells(table) == {name: own[2] for name, own in typed.items()}
    assert [column.kind for column in table.columns.values()] == [own[1] for own in typed.values()]
    assert table.frame.index.tolist() == [0, 1]
    pd.testing.assert_frame_equal(frame, before)


def test_a_dataframe_keeps_every_row_and_gets_unique_names():
    frame = pd.DataFrame([[1, 2, 3], [None] * 3], columns=[0, 0, ("a", "b")])
    table = read_table(frame)
    assert (list(table.columns), len(table.frame)) == (["0", "0_2", "a b"], 2)


BAD = {
    "nothing": (b"", "is empty"),
    "blank lines": (b"\n \n", "is empty"),
    "only separators": (b",,\n,,\n", "is empty"),
    "only a header": (b"a,b\n", "no rows"),
    "binary": (random.Random(0).randbytes(4000), "binary file"),
    "zeros": (bytes(4000), "binary file"),
    "a web page": (b"<!DOCTYPE html><html>", "web page"),
    "cut gzip": (gzip.compress(TEXT.encode())[:-20], "cut short"),
    "cut zip": (zipped(a=TEXT)[:-20], "cut short"),
    "cut parquet": (FRAME.to_parquet()[:-20], "cut short"),
    "two tables": (zipped(a=TEXT, b=TEXT), "holds a and b"),
    "a broken workbook": (zipped(**{"xl/workbook.xml": "<"}), "workbook"),
    "broken json": (b'{"a": 1}\n{"a": \n', "Line 2 .* not valid JSON"),
    "json with no rows": (b'{"error": {"code": 404}, "ok": false}', "single JSON object"),
    "broken arff": (b"@relation r\n@attribute n real\n@data\n1\n1,2\n", "Line 5 .* too many"),
}


@pytest.mark.parametrize(("content", "cause"), BAD.values(), ids=BAD)
def test_a_file_that_is_no_table_is_refused_with_its_cause(content, cause, read):
    with pytest.raises(InputError, match=cause) as refusal:
        read(content)
    assert "table.csv" in str(refusal.value)


def test_a_missing_file_gets_the_nearest_name(write):
    with pytest.raises(InputError, match=r'not found\. Did you mean "sales\.csv"'):
        read_table(write(TEXT, "sales.csv").with_name("sale.csv"))


def test_a_folder_gets_a_list_of_its_files(write):
    with pytest.raises(InputError, match=r"is a folder.*sales\.csv"):
        read_table(write(TEXT, "sales.csv").parent)


@pytest.mark.parametrize("source", [pd.DataFrame(), pd.DataFrame({"a": []}), [[1, 2]]])
def test_an_empty_frame_or_another_object_is_refused(source):
    with pytest.raises(InputError, match=r"no rows|not list"):
        read_table(source)


@pytest.mark.parametrize("decimal", [None, ","])
@pytest.mark.parametrize("name", ["sheet.xlsx", "rows.json"])
def test_stored_fractions_are_not_regrouped_by_text_with_commas(
    name, decimal, tmp_path, cells, scripted
):
    path = tmp_path / name
    typed = {"stored": [1.125, 2.375], "text": ["1,5", "2,25"], "both": [1.125, "2,5"]}
    frame = pd.DataFrame(typed | {"grouped": ["1.125", "2.375"]})
    if path.suffix == ".json":
        frame.to_json(path, orient="records")
    else:
        frame.to_excel(path, index=False)
    table = read_table(path, ReadOptions(decimal=decimal))
    assert cells(table) == {
        "stored": [1.125, 2.375],
        "text": [1.5, 2.25],
        "both": [1.125, 2.5],
        "grouped": [1125, 2375],
    }
    assert cells(scripted(table, path)) == cells(table)


def test_an_old_excel_file_is_read_like_a_new_one(tmp_path, cells, scripted):
    book, path = xlwt.Workbook(), tmp_path / "homes.xls"
    sheet = book.add_sheet("Homes")
    sheet.write_merge(0, 0, 0, 4, "Homes sold")
    for row, values in enumerate([FRAME.columns, *FRAME.itertuples(index=False)], start=2):
        for position, value in enumerate(values):
            shape = "DD/MM/YYYY" if isinstance(value, pd.Timestamp) else "General"
            if not pd.isna(value):
                sheet.write(row, position, value, xlwt.easyxf(num_format_str=shape))
    book.save(path)
    table = read_table(path)
    assert cells(table) == cells(scripted(table, path)) == cells(FRAME)


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_lengths_of_time_are_seconds_in_a_script_too(tmp_path, cells, said, scripted):
    laps = pd.DataFrame({"n": [1, 2], "lap": pd.to_timedelta([90, 90_000], unit="s")})
    laps.to_parquet(tmp_path / "laps.parquet")
    book = openpyxl.Workbook()
    for row in [("n", "lap"), *zip(laps["n"], laps["lap"], strict=True)]:
        book.active.append(row)
    book.save(tmp_path / "laps.xlsx")
    for path in tmp_path.glob("laps.*"):
        table = read_table(path)
        assert cells(table)["lap"] == cells(scripted(table, path))["lap"] == [90, 90_000]
        assert "seconds in lap" in said(table, None)


def test_text_that_is_stored_as_bytes_is_text(tmp_path, cells):
    pd.DataFrame({"city": ["Köln".encode(), b"Rome"]}).to_parquet(tmp_path / "t.parquet")
    assert cells(read_table(tmp_path / "t.parquet")) == {"city": ["Köln", "Rome"]}


def test_a_level_that_the_format_declares_is_a_value(read, cells):
    table = read("@relation r\n@attribute gene {NA,PB1}\n@data\nNA\nPB1\n?\n")
    assert cells(table) == {"gene": ["NA", "PB1", None]}


def test_a_sheet_of_unsplit_lines_says_what_to_do(tmp_path, said):
    pd.DataFrame({"a,b,c": ["1,x,3", "4,y,6"]}).to_excel(tmp_path / "t.xlsx", index=False)
    assert "Save the sheet as CSV" in said(read_table(tmp_path / "t.xlsx"), None)


def test_levels_of_any_type_are_read(tmp_path):
    bands = pa.DictionaryArray.from_arrays([0, None, 0], pa.array([{"left": 1, "right": 2}]))
    pyarrow.feather.write_feather(pa.table({"band": bands}), tmp_path / "t.feather")
    assert read_table(tmp_path / "t.feather").frame["band"].value_counts().tolist() == [2]
