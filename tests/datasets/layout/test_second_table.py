"""Another table below the first is set aside, and rows that only look odd are kept."""

import pytest

from foldwise.datasets.formats.delimited import reader


def people(rows):
    return "name,team,height\n" + "".join(f"P{n}x,{'ab'[n % 2]},{150 + n}\n" for n in range(rows))


def towns(rows):
    return "town,coast,people\n" + "".join(f"T{n}x,{'yn'[n % 2]},{n}000\n" for n in range(1, rows))


@pytest.mark.parametrize("between", ["\n", ",,\n", "\nTowns\n", "\nTowns,,\n\n"])
@pytest.mark.parametrize(("first", "second"), [(12, 4), (12, 40), (30, 900), (900, 900)])
def test_a_table_under_other_names_is_set_aside(
    between, first, second, read, write, cells, scripted, said, monkeypatch
):
    monkeypatch.setattr(reader, "BLOCK_BYTES", 1)
    table = read(text := people(first) + between + towns(second))
    assert cells(table) == cells(read(people(first))) == cells(scripted(table, write(text)))
    assert "another table" in said(table, "skip_footer")


def test_the_second_table_can_be_kept(read):
    assert len(read(f"{people(12)}\n{towns(41)}", skip_footer=0).frame) == 53


@pytest.mark.parametrize("below", [f"\n{people(30)}", people(30), towns(31)])
def test_rows_kept_under_a_later_header_get_a_note_that_drops_them(below, read, said):
    table = read(people(40) + below)
    assert len(table.frame) >= 70
    assert "--skip-footer 31." in said(table, "skip_footer")
    assert len(read(people(40) + below, skip_footer=31).frame) == 40


@pytest.mark.parametrize("record", ["Zed,a,absent", "Zed,c,<150", "Zed,,"])
def test_a_record_after_a_blank_row_starts_no_table(record, read):
    rest = people(30).partition("\n")[2]
    assert len(read(f"{people(12)}\n{record}\n{rest}").frame) >= 42


@pytest.mark.parametrize("at", [0, 1, 10, 20])
@pytest.mark.parametrize("record", ["NASA,,,", ",,12:30,", ",,,1:05:00"])
def test_a_lone_acronym_or_time_is_a_record(record, at, read):
    rows = [f"Firm {chr(97 + n)},{'ab'[n % 2]},{n}.5,{n}\n" for n in range(20)]
    rows.insert(at, f"{record}\n")
    assert len(read("name,team,x,y\n" + "".join(rows)).frame) == 21


@pytest.mark.parametrize("text", ["x,y\n12:30,\n", "x\n12:30\n", "x,y\n,12:30\n"])
def test_a_lone_time_may_be_the_first_row(text, read):
    rows = "".join(f"{n}.5{f',{n}' * (',' in text)}\n" for n in range(20))
    assert len(read(text + rows).frame) == 21


def test_a_title_in_capitals_does_not_become_a_class(read):
    rows = [f"kind {chr(97 + n // 2)},{n},{n}.5,{n}\n" for n in range(24)]
    rows.insert(10, "BIRDS,,,\n")
    assert len(read("species,x,y,z\n" + "".join(rows)).frame) == 24
