import pytest

from foldwise.datasets.formats.delimited import reader
from foldwise.datasets.read import read_like

HEADER = "region,item,price,sales\n"
NORTH, SOUTH = "North,a,5,10\nNorth,b,6,20\n", "South,a,5,7\nSouth,b,6,8\nSouth,c,9,1\n"
SUBTOTALS = {
    "bare": ("Total,,,30", "Total,,,16"),
    "named": ("North Total,,,30", "South Total,,,16\nGrand Total,,,46"),
    "in a later column": ("North,Total,5.5,30", "South,Total,6.7,16"),
    "set apart": ("Total North,,,30\n", "Total South,,,16\n\nSource: us"),
    "with no label": (",,,30", ",,,16"),
    "declared, with other sums": ("Subtotal,,,99", "Subtotal,,,99"),
    "of two levels": ("a and b total,,,30\nNorth total,,,30", "Total,,,16\nSouth total,,,16"),
}


def report(name):
    north, south = SUBTOTALS[name]
    return f"{HEADER}{NORTH}{north}\n{SOUTH}{south}\n"


@pytest.mark.parametrize("name", SUBTOTALS)
def test_subtotals_are_set_aside_everywhere(name, read, write, cells, said, scripted):
    clean = cells(read(HEADER + NORTH + SOUTH))
    table, path = read(report(name)), write(report(name))
    assert cells(table) == clean
    assert " 4" in said(table, "keep_subtotals")
    assert cells(scripted(table, path)) == clean
    assert cells(next(read_like(path, table.columns)).frame) == clean


def test_sums_are_checked_in_the_file_s_own_number_style(read, cells):
    text = "n;x\na;1.000,50 €\nb;2,25 €\nSumme;1.002,75 €\nc;3 €\nd;4 €\nSumme;7 €\n"
    assert cells(read(text)) == {"n": list("abcd"), "x": [1000.5, 2.25, 3, 4]}


@pytest.mark.parametrize(
    "rows",
    [
        "Shell,4 BP,9 Total,5 Shell,3 BP,2 Total,8",
        "Shell,1 BP,2 Total,3 Shell,4 BP,2",
        "Shell,1 BP,2 Total,3 BP,1 BP,1 Total,2 BP,5 Total,1 BP,3 Total,9 BP,4",
        "Shell,0 BP,0 Total,0 Shell,0 BP,0 Total,0 BP,1",
        "Shell,4 BP,9 Shell,3 BP,2 Total,5",
        "item,4 tax,1 subtotal,9 item,3 tax,2 subtotal,7 item,1",
        "Shell,4 BP,9 ,5 Shell,3 ,2 BP,8",
    ],
)
def test_a_level_called_total_keeps_its_rows(rows, read):
    assert len(read("firm,n\n" + rows.replace(" ", "\n")).frame) == len(rows.split())


def test_a_record_with_one_gap_is_no_subtotal(read):
    assert len(read("x,n\n1.5,1\n2.5,1\n3.1,1\n2.2,1\n,4\n1.2,2\n3.3,5\n").frame) == 7
    cases = "1,biopsy,50,2\n2,partial,61,3\n3,subtotal,70,\n4,biopsy,44,4\n5,partial,39,1\n"
    assert len(read(f"id,resection,age,size\n{cases}").frame) == 5


def test_kept_subtotals_are_data_in_new_rows_too(read, write):
    table = read(report("in a later column"), keep_subtotals=True)
    assert len(table.frame) == 7
    assert len(next(read_like(write(report("in a later column")), table.columns)).frame) == 7


def test_groups_run_on_across_blocks(read, monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_BYTES", 1)
    lines = ["shop,n"]
    for group in range(1, 300):
        sales = range(group, group + 2 + group % 4)
        lines += [*(f"s,{n}" for n in sales), *[f"Total,{sum(sales)}"] * (1 + group % 2)]
    table = read("\n".join(lines))
    assert table.frame["shop"].tolist() == ["s"] * sum(line[:2] == "s," for line in lines)
