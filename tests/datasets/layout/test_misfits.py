"""Rows that do not fit their columns' kinds, in the layouts that tools and offices write."""

import csv
import io
import random
from contextlib import suppress

import openpyxl
import pytest

from foldwise.datasets.formats.delimited import reader
from foldwise.datasets.read import read_like, read_table
from foldwise.errors import InputError

NAMES = "day,depth,temp,fire\n"
ROWS = [
    f"2024-01-{n + 1:02},{3 * n},{20 + n % 7}.5,{'yes' if n % 3 else 'no'}\n" for n in range(24)
]
BODY, FIRST, SECOND = "".join(ROWS), "".join(ROWS[:12]), "".join(ROWS[12:])
CLEAN = NAMES + BODY
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(4)) + "\n"

LAYOUTS = {
    "questions and keys": f"{NAMES}Day,How deep?,How warm?,Any fire?\n{IMPORT_IDS}{BODY}",
    "a row of responses": f"{NAMES},,,Response\n{BODY}",
    "a logger": f"TOA5,Site,CR300,1,Std,CPU:x,1,Daily\n{NAMES}TS,m,Deg C,\n,Min,Avg,Smp\n{BODY}",
    "a logger with as many details": f"TOA5,Site,4521,Daily\n{NAMES}TS,m,Deg C,\n{BODY}",
    "types and roles": f"{NAMES}time,c,c,d\nmeta,,,class\n{BODY}",
    "widths of fields": f"{NAMES}20d,14n,14n,3s\n{BODY}",
    "a decoy header": f"site,height,latitude,zone\nDenver,1800,39.7,MST\n{CLEAN}",
    "a small table above": f",Width,Length\n,(mm),(mm)\n1,10.0,2.0\n\n{CLEAN}",
    "a long line above": f"DESIGN,{','.join('0123456789')}\nCOMMENTS,none\n{CLEAN}",
    "details of every column": "".join(f"!k{n},a{n},b{n},c{n}\n" for n in range(8)) + CLEAN,
    "rows of stars": f"Bank,,,\n***,***,***,***\n{NAMES}***,***,***,***\n{BODY}",
    "section titles": f"North,,,\n{NAMES}{FIRST},,,\nSouth,,,\n{NAMES}{SECOND}",
    "a title alone": f"{NAMES}{FIRST}Second survey,,,\n{SECOND}",
    "a title among levels": f"{NAMES}{FIRST},,,Second survey\n{SECOND}",
    "pages": f"Report,,,Page 1\n{NAMES}{FIRST}Printed today,,,\nReport,,,Page 2\n{NAMES}{SECOND}",
    "files joined": f"{NAMES},(m),(C),\n{FIRST}\ufeff{NAMES},(m),(C),\n{SECOND}",
    "a note spread over columns": f"{CLEAN}Checked,,,\n,by the office,,\n,,on,Monday\n",
    "dozens of notes": CLEAN + '"Figures are provisional, and may change.",,,\n' * 70,
    "numbered notes": f"{CLEAN},,,\n" + "".join(f"{n},May yet be revised,,\n" for n in range(30)),
    "notes with many commas": f"{CLEAN}\nSource: us, them, you, all of us, and others, too\n",
    "a key to flags": f"{CLEAN},,,\nFlags,,,\n:,not available,,\nb,break in series,,\n",
    "a Russian total": f"{CLEAN}Итого,828,,\n",
    "a Japanese total": f"{CLEAN}合計,828,,\n",
    "Chinese notes": f"{CLEAN}注：初步核算数,,,\n",
    "a total of distinct visitors": f"{CLEAN},800,,\n",
    "notes between dashes": f"{CLEAN}Total,828,,\n---\nDataset: fires\n---\n",
    "a summary below": f"{CLEAN},,,\nSUMMARY,,,\nOpening,Debits,Credits,\n100.5,300,400.1,\n",
}  # fmt: skip
COMMENTED = {
    "a commented header": "# remark, of a kind\n" * 500 + f"# {CLEAN}",
    "a commented header and units": f"#{NAMES}#,m,degC,\n{BODY}",
    "a comment below the header": f"# remark\n# {NAMES}#\n{BODY}",
}


@pytest.mark.parametrize("name", LAYOUTS | COMMENTED)
def test_only_the_data_is_read(name, read, write, cells, scripted):
    text = (LAYOUTS | COMMENTED)[name]
    table = read(text)
    assert cells(table) == cells(read(CLEAN)) == cells(scripted(table, write(text)))
    assert any("Set aside" in note.message for note in table.notes)


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_only_the_data_of_a_workbook_is_read(text, read, tmp_path, cells, scripted):
    book = openpyxl.Workbook()
    for row in csv.reader(io.StringIO(text.replace("\ufeff", ""))):
        book.active.append([int(cell) if cell.isdecimal() else cell or None for cell in row])
    book.save(path := tmp_path / "book.xlsx")
    table = read_table(path)
    assert cells(table) == cells(read(CLEAN)) == cells(scripted(table, path))


@pytest.mark.parametrize(
    ("name", "option", "value", "named"),
    [
        ("a row of responses", "header", True, '"Response"'),
        ("a title alone", "keep_subtotals", True, '(row 14), such as "Second survey"'),
    ],
)
def test_a_misfit_is_noted_and_can_be_kept(name, option, value, named, read, said):
    assert named in said(read(LAYOUTS[name]), option)
    assert len(read(LAYOUTS[name], **{option: value}).frame) == 25


def test_a_footer_of_misfits_can_be_kept(read):
    assert len(read(LAYOUTS["a note spread over columns"], skip_footer=0).frame) == 27


@pytest.mark.parametrize(
    "above",
    [
        "id,Cycles?,Why?\n,Response,Open-Ended Response",
        "id,Cycles?,Why?\nstring,d,string\nmeta,class,meta",
    ],
)
def test_a_second_header_over_free_text_is_no_class(above, read):
    rows = "".join(f"{900 + n},{'Yes' if n % 2 else 'No'},reason {n} of mine\n" for n in range(20))
    assert read(f"{above}\n{rows}").columns["Cycles?"].categories == ("No", "Yes")


def test_the_labels_of_tick_boxes_join_their_question(read):
    rows = "".join(
        f"{n},{'Bus' * (n % 2)},{'Train' * (n % 3 > 0)},{'ab'[n % 2]}\n" for n in range(20)
    )
    table = read(f"id,Travel,,Group\n,Bus,Train,Response\n{rows}")
    assert list(table.columns) == ["id", "Travel Bus", "Travel Train", "Group Response"]
    assert len(table.frame) == 20


@pytest.mark.parametrize(
    ("title", "kept"),
    [("NASA,,,\n", 1), (",,,\nAsia,,,\n", 0), ("Asia:,,,\n", 0), ("Aruba,,,\n", 1)],
)
def test_a_title_among_names_must_stand_out(title, kept, read):
    lands = [f"{name}land,{n},{n}.5,{'ab'[n % 2]}\n" for n, name in enumerate("ABCDEFGHIJKL")]
    assert len(read("".join(["land,x,y,z\n", *lands[:6], title, *lands[6:]])).frame) == 12 + kept


@pytest.mark.parametrize("at", [0, 9, 24])
@pytest.mark.parametrize(
    "record",
    [
        "Zed,solo,DNF,",
        "Zed,,,",
        "Zed,red,absent,sick",
        "Zed,,<0.5,<0.1",
        "South Georgia and the South Sandwich Islands,,,",
    ],
)
def test_a_record_with_no_usual_figure_is_kept(record, at, read):
    rows = [f"N{chr(97 + n)},{['red', 'blue'][n % 2]},{n}.5,{n}\n" for n in range(24)]
    rows.insert(at, f"{record}\n")
    assert len(read("name,team,x,y\n" + "".join(rows)).frame) == 25


def test_rows_that_await_their_target_are_no_footer(read):
    rows = [f"N{chr(97 + n)},T{chr(97 + n)},J{chr(97 + n)}," for n in range(24)]
    known = "".join(f"{row}{n}\n" for n, row in enumerate(rows[:20]))
    assert len(read(f"name,town,job,y\n{known}\n" + "\n".join(rows[20:])).frame) == 24


def test_keys_may_gain_a_letter_and_a_code_may_fill_a_row(read):
    rows = [f"{n},{n}.5\n" for n in range(500)]
    assert len(read("".join(["id,v\n", *rows, "off,off\n", "C7,\n", *rows])).frame) == 1002


def test_a_title_far_down_is_set_aside_but_a_new_level_is_not(read, monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_BYTES", 1)
    early, late = "north,1,2\nsouth,3,4\n" * 600, "east,5,6\n" * 600
    table = read(f"site,x,y\n{early}Second survey,,\n{late}east,absent,\neast,,\n{late}")
    assert table.frame["site"].value_counts().to_dict() == {
        "east": 1202,
        "north": 600,
        "south": 600,
    }


def test_a_row_of_data_with_too_many_fields_is_still_refused(read):
    with pytest.raises(InputError, match=r"Line 26 .* too many"):
        read(f"{CLEAN}2024-02-01,1,2,yes,more\n")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('"x" "c"\n"1" -1.5 "red"\n"2" 2 "dark blue"\n"3" 1 "red"\n', [1, 2, 3]),
        ('"x"\t"c"\n"71"\t-1.5\t"red"\n"9"\t2\t"blue"\n"30"\t1\t"red"\n', [71, 9, 30]),
        ('"x" "c"\n"Fiat X" "u" "v"\n"VW" "u" "w"\n"MG" "t" "w"\n', ["Fiat X", "VW", "MG"]),
        ("x c\n1 0.5 u\n2 1.5 v\n3 2.5 u\n", [1, 2, 3]),
    ],
)  # fmt: skip
def test_what_r_writes_has_row_names(text, names, read, write, cells, scripted):
    table = read(text)
    assert (list(table.columns), cells(table)["column_1"]) == (["column_1", "x", "c"], names)
    assert cells(scripted(table, write(text))) == cells(table)


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y\n#place,#sick,#well\n{}",
        "name,x,y\nArea,Estimate!!Total,Margin of Error\n{}",
        "name,x,y\n{}1) These leave out the census.,,\n",
        "name x y\n{}\n(12 rows affected)\n",
    ],
)
def test_tags_and_notes_beside_a_column_of_names_are_not_rows(text, read):
    rows = "".join(f"{name}land,{n},{n}.5\n" for n, name in enumerate("ABCDEFGHIJKL"))
    assert len(read(text.format(rows if "," in text else rows.replace(",", " "))).frame) == 12


@pytest.mark.parametrize("name", ["# of rooms", "#", "#id"])
def test_a_name_may_start_with_a_hash(name, read):
    assert next(iter(read(f"{name},b\n1,2\n3,4\n").columns)) == name


def test_a_run_that_kept_the_comment_mark_still_finds_its_column(read, write):
    columns = {"# x": read("x\n1\n2\n").columns["x"]}
    (chunk,) = read_like(write("# x,y\n1,2\n3,4\n"), columns)
    assert chunk.frame["# x"].tolist() == [1, 3]


@pytest.mark.parametrize("trained_on", ["Total", "Esso"])
@pytest.mark.parametrize(
    "last", ["Total,-9.5,800", "Mean,2.125,3", "Tesla,,", "BP,,", "ask,ask,ask"]
)
def test_each_new_row_comes_out(trained_on, last, read, write):
    rows = "BP,-1,2\nShell,2,3\nBP,3,-4\nShell,4,5\n" * 3
    columns = read(f"brand,a,b\n{trained_on},7,1\n{rows}").columns
    (chunk,) = read_like(write(f"brand,a,b\n{rows}{last}\n"), columns)
    assert len(chunk.frame) == 13


def test_no_jumble_of_rows_crashes_the_reader(read):
    draw = random.Random(0)
    lines = sorted({line for text in LAYOUTS.values() for line in text.splitlines()})
    for _ in range(60):
        with suppress(InputError):
            read("\n".join(draw.choices([*lines, "", '"', "#"], k=draw.randint(1, 14))))
