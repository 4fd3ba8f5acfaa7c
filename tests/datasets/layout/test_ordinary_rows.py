"""Rows of data that look a little like titles, names, totals or notes, and must stay."""

import pandas as pd
import pytest

REST = "".join(f"p{n},{1500 + 7 * n},{1700 + 9 * n}\n" for n in range(12))


@pytest.mark.parametrize("header", ["name,a,b", ",a,b"])
@pytest.mark.parametrize(
    "start",
    [
        "Ann,absent,absent",
        "Ann,1950,2000",
        "Ann,5,6\nBob,absent,absent",
        "Ann,5,6\n\nBob,absent,absent",
        "Ann,,",
    ],
)
def test_early_rows_with_slips_are_no_header(header, start, read):
    table = read(f"{header}\n{start}\n{REST}")
    assert (list(table.columns)[1:], len(table.frame)) == (["a", "b"], 12 + len(start.split()))


@pytest.mark.parametrize(
    "text",
    [
        f"app,size,price\nMaps,Varies,Free\n{REST}",
        "size,sex,n\nM,m,TBD\nS,f,1\nL,f,2\nS,f,3\n",
        "grade,note\n-,-\nA,good\nB,fair\n",
        "name,,job\nAnn,Rome,\nBob,Oslo,vet\nCy,Bern,cook\n",
        "order,n,note\n# 1001,5,\n# 1002,6,x\n# 1003,7,y\n# 1004,8,\n",
        "hex,n\n#ff0000,1\n#00ff00,2\n#0000ff,3\n",
        "status,n,note\nOpen,1,a\nShut,0,b\nOpen,1,c\nExported to SAP,1,\n",
        "firm,sales,staff\nShell,380,90\nBP,240,67\nExxon,410,62\nTotal,260,101\n",
        "rating,n\nBest,10\nGood,30\nPoor,7\nAverage,22\n",
        "function,calls\nlen,10\nprint,30\nabs,7\nmin,22\nmax,12\nsum,9\n",
        "figure,a\nmean,5.8\nmedian,5\nsd,0.8\nmin,4.3\nmax,7.9\n",
        f"name,a,b\n{REST}\nYo,3,4\nZed,absent,sick\nAl,5,6\n",
    ],
)
def test_every_row_below_the_header_is_kept(text, read):
    table = read(text)
    assert table.layout.first_row == 1
    assert len(table.frame) == len(list(filter(None, text.splitlines()))) - 1


@pytest.mark.parametrize(
    "footer", ["Total,18462,20994\nSD,1,1", "Min,1500,1700\nMax,1577,1799", "Total,1540,1745"]
)
def test_a_summary_of_a_short_table_is_still_set_aside(footer, read):
    assert len(read(f"name,a,b\n{REST}{footer}\n").frame) == 12


@pytest.mark.parametrize("first", ["A,,", ",Rome,", ",,3.5"])
def test_a_first_record_with_gaps_is_no_title(first, read):
    assert len(read(f"{first}\nA,Rome,1\nB,Oslo,2\nA,Rome,3\nB,Bern,4\n").frame) == 5


def test_a_title_may_be_one_of_the_levels(read):
    for body in ("North,1\nNorth,2\nNorth,3\n", "North,a\nNorth,b\nNorth,c\n"):
        assert list(read(f"North,\nregion,x\n{body}").columns) == ["region", "x"]


@pytest.mark.parametrize("towns", [["Rome", "Oslo", "Bern"], ["Rome", "Oslo"] * 9])
def test_a_table_of_words_that_pandas_wrote_has_its_header(towns, read):
    table = read(pd.DataFrame({"town": towns, "land": "EU"}).to_csv())
    assert (list(table.columns), len(table.frame)) == (["column_1", "town", "land"], len(towns))


def test_a_run_of_rows_with_no_figure_is_no_header(read):
    table = read("sleep,group\n" + "<6,control\n" * 35 + "6-8,control\n" * 60)
    assert (list(table.columns), len(table.frame)) == (["sleep", "group"], 95)


@pytest.mark.parametrize("at", [0, 9, 24])
@pytest.mark.parametrize(("usual", "odd"), [(",1.5", ","), ("", "")])
def test_a_row_of_rare_levels_is_kept(usual, odd, at, read):
    rows = [f"sunny,hot,yes{usual}\n", f"rain,mild,no{usual}\n"] * 12
    rows.insert(at, f"foggy,cold,maybe{odd}\n")
    assert len(read(f"sky,temp,play{',x' * bool(usual)}\n" + "".join(rows)).frame) == 25


def test_a_last_row_with_a_rare_level_and_a_word_for_its_number_is_kept(read):
    assert len(read("pet,kg\n" + "cat,4.5\ndog,20\n" * 12 + "bird,pending\n").frame) == 25


def test_suppressed_values_in_the_first_row_are_not_units(read):
    assert len(read(f"name,a,b\nAnn,[c],[x]\n{REST}Bob,[c],7\nCy,8,9\n").frame) == 15
