import pytest

from foldwise.datasets.formats.delimited import reader
from foldwise.errors import InputError

PEOPLE = {"name": ["Ann Lee", "Bob", "Cy"], "age": [31, 40, 22], "score": [1.5, 2.25, 3.0]}
HEADER = "name,age,score\n"
BODY = "Ann Lee,31,1.5\nBob,40,2.25\nCy,22,3\n"
CLEAN = HEADER + BODY

SAVED_AS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "double colons": CLEAN.replace(",", "::"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "a sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": HEADER + BODY.replace("\n", "\r", 1),
    "no last line end": CLEAN.rstrip(),
    "padding": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",31", ', "31"'),
    "single quotes": "'name','age','score'\n'Ann Lee',31,1.5\n'Bob',40,2.25\n'Cy',22,3\n",
    "whole lines in quotes": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "a title over lines in quotes": "".join(f'"{n}"\n' for n in ["Staff", *CLEAN.splitlines()]),
    "some lines in quotes": CLEAN.replace("Ann Lee,31,1.5", '"""Ann Lee"",31,1.5"'),
    "lines in quotes, padded": "".join(f'"{line}";;\n' for line in CLEAN.splitlines()),
    "lines padded with another separator": CLEAN.replace("\n", ";;\n"),
    "one row with trailing separators": CLEAN.replace("2.25", "2.25,,"),
    "a comment among the rows": CLEAN.replace("Bob", "# paused\nBob"),
    "drawn by a database": (
        "+---------+\n| name | age | score |\n+---------+\n| Ann Lee | 31 | 1.5 |\n"
        "| Bob | 40 | 2.25 |\n| Cy | 22 | 3 |\n+---------+\n3 rows in set (0.01 sec)\n"
    ),
    "names in a comment": '# name age score\n"Ann Lee" 31 1.5\nBob 40 2.25\nCy 22 3\n',
    "a total on top": HEADER + "Total,93,6.75\n" + BODY,
    "a total in more words": CLEAN + "Total of all staff,93,\n",
    "a summary": CLEAN + "Mean,31,2.25\nSD,9,0.75\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in rows": HEADER + BODY.replace("\n", ",\n"),
    "a trailing separator in the header": "name,age,score,\n" + BODY,
    "a title": "Staff\n\n" + CLEAN,
    "a title from a spreadsheet": "Staff,,\n,,\n" + CLEAN,
    "export details": "Exported,2024-01-05\nRows,3\n\n" + CLEAN,
    "comments": "# made by hand\n# name, age, score\n" + CLEAN,
    "group names": "who,what,\n" + CLEAN,
    "units": HEADER + ",years,(points)\n" + BODY,
    "empty rows": CLEAN.replace("Bob", "\n,,\n  \nBob") + ",,\n\n",
    "a total": CLEAN + "Total,93,6.75\n",
    "notes": CLEAN + "\nSource: payroll\n* estimated,,\n",
    "a repeated header": CLEAN.replace("Cy", HEADER + "Cy"),
    "aligned": "name    age  score\nAnn Lee  31  1.5\nBob      40  2.25\nCy       22  3\n",
    "aligned with quotes": 'name age score\n"Ann Lee" 31 1.5\n Bob  40\t2.25 \nCy 22 3\n',
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_reads_alike_however_it_is_saved(text, read, cells):
    assert cells(read(text)) == PEOPLE


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_a_script_reads_it_alike_too(text, read, write, cells, scripted):
    assert cells(scripted(read(text), write(text))) == PEOPLE


@pytest.mark.parametrize(
    ("saved_as", "option", "named"),
    [
        ("semicolons", "sep", "semicolons"),
        ("whole lines in quotes", "sep", "Whole lines"),
        ("a title", "skip_rows", '"Staff"'),
        ("units", "header", '"years"'),
        ("a total", "skip_footer", '"Total"'),
        ("empty rows", None, "5 rows"),
        ("a repeated header", None, "row 4"),
        ("trailing separators", "kind", "number 4"),
    ],
)
def test_each_guess_is_noted_with_its_option(saved_as, option, named, read, said):
    assert named in said(read(SAVED_AS[saved_as]), option)


def test_a_clean_file_has_only_routine_notes(read):
    assert {(note.option, note.routine) for note in read(CLEAN).notes} == {
        ("encoding", True), ("sep", True), ("header", True),
    }  # fmt: skip


@pytest.mark.parametrize(
    ("text", "options", "shape"),
    [
        (CLEAN, {"header": False}, (4, 3)),
        (BODY, {"header": True}, (2, 3)),
        (CLEAN, {"sep": "tab"}, (3, 1)),
        (CLEAN, {"skip_rows": 2}, (2, 3)),
        (CLEAN, {"skip_footer": 1}, (2, 3)),
        (SAVED_AS["a total"], {"skip_footer": 0}, (4, 3)),
        (SAVED_AS["units"], {"header": True}, (4, 3)),
    ],
)
def test_options_overrule_the_guesses(text, options, shape, read):
    assert read(text, **options).frame.shape == shape


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        "1,5;2,5\n3,5;4,25\n7;8\n",
        "p,x,s\ne,x,s\np,b,s\n",
        "Ann,unknown\nBob,3\nCy,4\n",
        "1,,\n2,3,4\n5,6,7\n",
        '101 ,"January 31, 2024 "\n102 ,"January 01, 2000 "\n103 , \n',
        "Yearly report\n\n101,7\n102,0\n103,0\n",
        "Yearly report\n\n101\t7\n102\t0\n103\t0\n\nSource: us\n",
        "north,yes\nnorth,yes\nnorth,yes\n",
    ],
)
def test_a_first_row_of_data_is_not_taken_for_a_header(text, read):
    table = read(text)
    assert len(table.frame) == 3
    assert next(iter(table.columns)) == "column_1"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("country,1990,2000\nA,1.5,2\nB,3,4\n", ["country", "1990", "2000"]),
        ("shop,2024-01,2024-02\nA,5,2\nB,3,4\n", ["shop", "2024-01", "2024-02"]),
        ("0,1,2\n1.5,2.5,3\n2.5,1,7\n", ["0", "1", "2"]),
        (",born,died\nAnn,1900,1980\nBob,1910,1990\n", ["column_1", "born", "died"]),
        (",a\n0,1.5\n1,2.5\n", ["column_1", "a"]),
        ('"a","b"\n"1",5,6\n"2",7,8\n', ["column_1", "a", "b"]),
        ('a,a,,a_2,"x\ny"\n1,2,3,4,5\n6,7,8,9,0\n', ["a", "a_3", "column_3", "a_2", "x y"]),
        ("a[/],\x1b[31mb\n1,2\n3,4\n", ["a[/]", "\x1b[31mb"]),
        ("name\nAnn Lee\nBob Ray\n", ["name"]),
        ("x\n1,5\n2,25\n", ["x"]),
    ],
)
def test_odd_headers_are_found_and_named(text, names, read):
    table = read(text)
    assert (list(table.columns), len(table.frame)) == (names, 2)


def test_a_second_table_below_the_first_is_set_aside(read, said):
    table = read("a,b\n" + "1,2\n3,4\n" * 3 + "\nSummary,\nleast,most\n1,4\n")
    assert (len(table.frame), '"Summary"' in said(table, "skip_footer")) == (6, True)


@pytest.mark.parametrize("last", ["Di,,", "Max,UK,3", "SD,US,2", "Total,France,3", ",7,"])
def test_a_sparse_or_oddly_named_last_row_is_still_data(last, read):
    assert len(read(f"firm,land,x\nA,UK,1\nB,US,2\nC,UK,4\n{last}\n").frame) == 4


def test_a_row_of_sums_is_set_aside_whatever_its_label(read):
    assert len(read("n,x,y\na,1,2.5\nb,2,1\nc,3,1\nd,4,1\nYhteensä,10,5.5\n").frame) == 4


def test_a_blank_line_in_a_single_column_is_a_gap(read, cells):
    assert cells(read("x\n1\n\n3\n\n")) == {"x": [1, None, 3]}


def test_a_short_row_is_kept_and_noted(read, cells, said):
    table = read("a,b\n1,x\n2\n3,y\n")
    assert cells(table) == {"a": [1, 2, 3], "b": ["x", None, "y"]}
    assert "too few fields (row 3)" in said(table, "sep")


def test_line_ends_inside_cells_are_alike_in_a_script(read, write, cells, scripted):
    text = 'n,note\r\n1,"two\r\nlines"\r\n2,one\r\n'
    expected = {"n": [1, 2], "note": ["two\nlines", "one"]}
    assert cells(read(text)) == cells(scripted(read(text), write(text))) == expected


def test_quotes_inside_cells_survive(read, cells):
    assert cells(read('a,b\n5" pipe,"say ""hi"", then\ngo"\n6" pipe,x\n')) == {
        "a": ['5" pipe', '6" pipe'],
        "b": ['say "hi", then\ngo', "x"],
    }
    assert cells(read('a,b\n"say \\"hi\\", ok",1\nz,2\n'))["a"] == ['say "hi", ok', "z"]


@pytest.mark.parametrize("block", [2**21, 1])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("7,8,9\n", "Line 904 of table.csv has 3 fields"),
        ('7,"open, and more\n', "quote on line 904 "),
        ('7,"open\nmore\n9,"shut"\n', "quote on line 904 "),
    ],
)
def test_a_broken_row_is_named_by_its_line(fault, message, block, read, monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_BYTES", block)
    with pytest.raises(InputError, match=message):
        read('a,b\n1,"two\nlines"\n' + "1234,word\n" * 900 + fault + "5,y\n" * 900)


def test_a_quote_left_open_on_the_last_line_is_named(read):
    with pytest.raises(InputError, match="quote on line 3 "):
        read('a,b\n1,x\n2,"y, z\n')


def test_a_gap_in_aligned_text_is_not_guessed_at(read):
    with pytest.raises(InputError, match=r"Line 3 .* too few"):
        read("a b c\n1 2 3\n4 5\n6 7 8\n7 8 9\n")


def test_cells_that_span_lines_are_whole_across_blocks(read, cells, monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_BYTES", 1)
    notes = [f"note {n}\n{n},looks like a row" if n % 400 < 200 else f"n{n}" for n in range(1500)]
    text = "id,note\n" + "".join(f'{n},"{note}"\n' for n, note in enumerate(notes))
    assert cells(read(text + "\nSource: us\n")) == {"id": list(range(1500)), "note": notes}


@pytest.mark.parametrize(("last", "rows"), [("average,3", 5), ("Average,2.75", 4), ("Mean,", 4)])
def test_a_rating_called_average_is_no_footer(read, last, rows):
    assert len(read(f"rating,n\ngood,1\npoor,5\ngood,2\npoor,3\n{last}\n").frame) == rows


def test_dashes_below_the_header_are_units_unless_the_data_has_them_too(read, cells):
    assert cells(read("a,b,c\n-,,-\n1,2,3\n4,5,6\n"))["a"] == [1, 4]
    assert cells(read("a,b,c\n-,,-\n1,2,3\n4,-,6\n"))["a"] == [None, 1, 4]


def test_the_end_mark_of_an_old_dos_file_is_no_row(read, cells):
    assert cells(read("a,b\r\n1,2\r\n3,4\r\n\x1a")) == {"a": [1, 3], "b": [2, 4]}


@pytest.mark.parametrize(
    "text",
    [
        'name\n"Lee, Ann"\n"Ray, Bob"\n',
        'tags\n"a,b,c"\n"d,e,f"\n',
        '"Lee, Ann"\n"Ray, Bob"\n"Li, Cy"\n',
        '"1,5"\n"2,25"\n',
        'sales\n"1,234,567"\n"2,345,678"\n"3,456,789"\n',
        'address\n"12 High St, Leeds, 12345"\n"3 Low Rd, York, 54321"\n',
    ],
)
def test_one_quoted_column_is_not_split(text, read):
    assert len(read(text).columns) == 1
