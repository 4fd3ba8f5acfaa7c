"""What workbooks and Parquet files store beside their values, and what reading them may cost."""

import io
import zipfile
from dataclasses import replace

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow

from foldwise.datasets import read as reading
from foldwise.datasets.formats import columnar
from foldwise.datasets.read import read_like, read_table
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.sources import open_source
from foldwise.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")


@pytest.fixture
def book(tmp_path):
    """Save rows as a workbook, with a number format for its second column and further cells."""

    def book(rows, shown="General", **more):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        for cell in workbook.active["B"]:
            cell.number_format = shown
        for place, value in more.items():
            workbook.active[place] = value
        workbook.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return book


RATES = [("n", "rate"), (1, 0.5), (2, 0.07), (3, None), (4, 1)]


@pytest.mark.parametrize(
    ("shown", "rates"),
    [("0%", [50, 7, None, 100]), ("0.0%", [50, 7, None, 100]), ('0.0"%"', [0.5, 0.07, None, 1])],
)
def test_a_percentage_is_read_as_the_sheet_shows_it(shown, rates, book, cells, scripted):
    table = read_table(path := book(RATES, shown))
    assert cells(table)["rate"] == cells(scripted(table, path))["rate"] == rates


@pytest.mark.parametrize(("earlier", "rate"), [("52%", 50), ("52", 50), ("0.52", 0.5)])
def test_a_sheets_percentage_follows_the_earlier_file(earlier, rate, book, read, scripted):
    table, path = read(f"n,rate\n1,{earlier}\n2,{earlier}\n"), book(RATES[:2], "0%")
    (chunk,) = read_like(path, table.columns)
    assert chunk.frame["rate"][0] == scripted(read_table(path, like=table), path)["rate"][0] == rate


def test_an_opendocument_percentage_is_read_as_it_is_shown(tmp_path, cells, scripted):
    document, sheet = OpenDocumentSpreadsheet(), Table(name="Rates")
    for values in (["a", "b", "rate"], [1, 1, 0.5], [2, 2, 1.25]):
        sheet.addElement(row := TableRow())
        if values[0] == "a":
            for name in values:
                row.addElement(TableCell(valuetype="string", stringvalue=name))
        else:
            row.addElement(TableCell(valuetype="float", value=values[0], numbercolumnsrepeated=2))
            row.addElement(TableCell(valuetype="percentage", value=values[2]))
    document.spreadsheet.addElement(sheet)
    document.save(path := tmp_path / "rates.ods")
    table = read_table(path)
    assert cells(table) == cells(scripted(table, path))
    assert cells(table) == {"a": [1, 2], "b": [1, 2], "rate": [50, 125]}


def test_a_written_percentage_follows_an_earlier_sheet(book, write):
    (chunk,) = read_like(write("n,rate\n1,50%\n"), read_table(book(RATES, "0%")).columns)
    assert chunk.frame["rate"].tolist() == [50]


def test_a_run_that_learned_a_sheets_stored_shares_still_gets_them(book):
    column = replace(read_table(book(RATES)).columns["rate"], shares=None)
    (chunk,) = read_like(book(RATES[:2], "0%"), {"rate": column})
    assert chunk.frame["rate"].tolist() == [0.5]


def test_formulas_with_no_saved_values_are_pointed_out(book, said):
    table = read_table(book([("a", "total"), (1, "=A2*2"), (2, "=A3*2")]))
    assert "formulas in total have no saved values" in said(table, None)


def test_a_stray_cell_does_not_stretch_the_sheet(book, said):
    table = read_table(book(RATES, XFD1048576="x"))
    assert table.frame.shape == (4, 2)
    assert "XFD1048576" in said(table, None)


@pytest.mark.parametrize("folder", ["", "book/"])
def test_a_workbook_may_keep_its_parts_anywhere(folder, book, read, write, cells, scripted):
    source, content = zipfile.ZipFile(book(RATES, "0%")), io.BytesIO()
    with zipfile.ZipFile(content, "w") as moved:
        for name in source.namelist():
            part = source.read(name)
            part = part.replace(b"xl/", folder.encode()) if "_rels" in name else part
            moved.writestr(name.replace("xl/", folder), part)
    table = read_table(path := write(content.getvalue()))
    assert cells(table)["rate"] == cells(scripted(table, path))["rate"] == [50, 7, None, 100]


@pytest.fixture(params=[pq.write_table, pyarrow.feather.write_feather])
def repeated_text(request, tmp_path, monkeypatch):
    """Return a small file that holds 5 MB of text."""
    monkeypatch.setattr(columnar, "_BATCH_BYTES", 100_000)
    texts = pa.DictionaryArray.from_arrays([0] * 5000, ["word " * 200])
    plain = request.param is pq.write_table
    request.param(pa.table({"t": texts.cast(pa.string()) if plain else texts}), tmp_path / "t")
    return tmp_path / "t"


def test_long_text_comes_in_small_batches(repeated_text):
    with open_source(repeated_text, ReadOptions(), whole=False) as raw:
        sizes = [batch.cells.nbytes for batch in raw.batches]
    assert max(sizes) < 300_000 < 5_000_000 < sum(sizes)


def test_long_text_past_free_memory_is_refused_but_can_be_sampled(repeated_text, monkeypatch):
    monkeypatch.setattr(reading, "free_memory", lambda: 2_000_000)
    with pytest.raises(InputError, match=r"too large.*--sample"):
        read_table(repeated_text)
    assert len(read_table(repeated_text, ReadOptions(sample=7)).frame) == 7


def test_running_out_of_memory_is_not_called_damage(repeated_text, monkeypatch):
    def fail(cells):
        raise pa.ArrowMemoryError("malloc failed")

    monkeypatch.setattr(columnar, "simplest", fail)
    with pytest.raises(InputError, match=r"Memory ran out.*--sample"):
        read_table(repeated_text)


def test_a_nested_time_past_the_year_9999_is_read(tmp_path, cells, scripted):
    times = pa.array([0, 3 * 10**17], pa.timestamp("us"))
    pq.write_table(pa.table({"s": pa.StructArray.from_arrays([times], ["t"])}), tmp_path / "t")
    table = read_table(tmp_path / "t")
    assert "11476" in table.frame["s"][1]
    assert cells(scripted(table, tmp_path / "t")) == cells(table)


@pytest.mark.parametrize("save", [pd.DataFrame.to_parquet, pd.DataFrame.to_feather])
def test_a_script_spells_lists_as_the_reader_does(save, tmp_path, cells, scripted):
    save(pd.DataFrame({"tags": [[1, 2], None, [3]], "x": [1, 2, 3]}), path := tmp_path / "t")
    expected = {"tags": ["[1, 2]", None, "[3]"], "x": [1, 2, 3]}
    assert cells(read_table(path)) == cells(scripted(read_table(path), path)) == expected


def test_a_sheet_of_contents_is_not_the_table(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as writer:
        for name in ("Contents", "Table 1"):
            pd.DataFrame({"a": range(12), "b": "x"}).to_excel(writer, sheet_name=name, index=False)
    assert read_table(path).layout.sheet == "Table 1"
