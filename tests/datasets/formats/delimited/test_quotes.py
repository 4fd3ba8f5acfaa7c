import csv
import io
import random

import pytest

from foldwise.datasets.formats.delimited import reader
from foldwise.datasets.read import read_like
from foldwise.errors import InputError

STRAYS = {
    "ditto marks": {3: '"', 12: '"'},
    "ditto marks in a run": {3: '"', 4: '"', 5: '"'},
    "an open quote": {3: '"open'},
    "an open quote in the first row": {0: '"open'},
    "an open quote in the last row": {-1: '"open'},
    "an open quote, then inches": {3: '"open', 9: 'pipe 5"'},
    "an open quote, then speech": {3: '"open', 9: 'said "hi" twice'},
    "inches": {3: '5" pipe', 9: '6"'},
}


def table_of(notes, rows, sep=","):
    values = [[n, "new" if n % 3 else "old", 3 * n] for n in range(rows)]
    for row, note in notes.items():
        values[row][1] = note
    text = "".join(sep.join(map(str, row)) + "\n" for row in [["id", "note", "price"], *values])
    return text, dict(
        zip(["id", "note", "price"], map(list, zip(*values, strict=True)), strict=True)
    )


@pytest.mark.parametrize("sep", ",\t")
@pytest.mark.parametrize("notes", STRAYS.values(), ids=STRAYS)
def test_a_lone_quote_is_text(notes, sep, read, write, cells, scripted):
    text, expected = table_of(notes, 20, sep)
    table = read(text)
    assert cells(table) == cells(scripted(table, write(text))) == expected
    assert cells(next(read_like(write(text), table.columns)).frame) == expected


@pytest.mark.parametrize("block", [2**21, 1])
def test_a_lone_quote_far_down_is_text_beside_real_quoting(
    block, read, write, cells, said, scripted, monkeypatch
):
    monkeypatch.setattr(reader, "BLOCK_BYTES", block)
    text, expected = table_of({1500: '"', 1600: '"a, b\nc"', 2500: '"', 2900: '"open'}, 3000)
    expected["note"][1600] = "a, b\nc"
    table = read(text)
    assert cells(table) == cells(scripted(table, write(text))) == expected
    assert "lines 1502, 2503 and 2903" in said(table, "quote")


def test_two_ditto_marks_on_a_line_are_two_cells(read, cells):
    assert cells(read('a,b,n\nx,y,1\n",",2\nz,w,3\n'))["b"] == ["y", '"', "w"]


@pytest.mark.parametrize("size", ['pipe 5"', '5"'])
def test_an_inch_mark_that_was_not_doubled_ends_no_cell(size, read, cells):
    text = f'"n","size"\n"1","a"\n"2","{size}"\n"3","b"\n"4","c"\n'
    assert cells(read(text)) == {"n": [1, 2, 3, 4], "size": ["a", size, "b", "c"]}


def test_an_open_quote_in_a_title_is_text(read, write, cells, scripted):
    text, expected = table_of({}, 9)
    text = f'"Pipes of 2024\n{text}'
    assert cells(read(text)) == cells(scripted(read(text), write(text))) == expected


def test_well_quoted_cells_of_several_lines_stay_whole(read, cells):
    draw = random.Random(0)
    parts = ["12 High St, Leeds", "fine", 'say "hi"', "one, two, three", "", "Lee, Ann"]
    for width in (2, 3):
        notes = [
            "x" + "\n".join(draw.choices(parts, k=draw.randint(1, 4))) + "x" for _ in range(300)
        ]
        text = io.StringIO()
        rows = [[n, note, 1][:width] for n, note in enumerate(notes)]
        csv.writer(text).writerows([["id", "note", "k"][:width], *rows])
        assert cells(read(text.getvalue()))["note"] == notes


def test_verses_with_a_comma_each_are_one_cell(read, cells):
    poem = "Roses are red,\nviolets are blue,\nand so are you"
    assert cells(read("poem,author\n" + f'"{poem}",Ann\n' * 5))["poem"] == [poem] * 5


@pytest.mark.parametrize(
    ("quote", "text", "column"),
    [
        ("none", 'a\tb\n"x"\t1\n"y" z\t2\n', ['"x"', '"y" z']),
        ("~", "a,b\n~x,y~,1\nz,2\n", ["x,y", "z"]),
        ('"', 'a,b\n",1\nx,2\n",3\nz,4\n', [",1\nx,2", "z"]),
    ],
)
def test_the_user_names_the_quote(quote, text, column, read, write, cells, scripted):
    table = read(text, quote=quote)
    assert cells(table)["a"] == cells(scripted(table, write(text)))["a"] == column


@pytest.mark.parametrize("quote", ["ab", ",", " "])
def test_a_quote_is_one_character(quote, read):
    with pytest.raises(InputError, match="one character"):
        read("a,b\n1,2\n", quote=quote)
