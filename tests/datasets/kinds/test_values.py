"""Values that people write with marks, units and clocks."""

from dataclasses import replace

import pandas as pd
import pytest

from foldwise.datasets.read import read_like, read_row, read_table
from foldwise.datasets.reading import Kind
from foldwise.errors import InputError


def as_csv(written, name="x"):
    return f"n,{name}\n" + "".join(f'{n},"{cell}"\n' for n, cell in enumerate(written))


def days(*written):
    return list(map(pd.Timestamp, written))


PADDED = [400 + 7 * n % 60 for n in range(80)]
VALUES = {
    "limits": (["3.1", "<1.0", ">100", "≤ 2", "5"], [3.1, 1, 100, 2, 5], "Limits"),
    "at least": (["100+", "1,000+", "500,000+"] * 4, [100, 1000, 500_000] * 4, "Limits"),
    "multiples": (["19M", "45k", "1.5B", "700"], [19e6, 45e3, 1.5e9, 700], "millions"),
    "money": (["€110.5M", "€565K", "€0", "€2m"], [110.5e6, 565e3, 0, 2e6], "millions"),
    "in words": (["$1.5 million", "$2 billion", "$7 million"], [1.5e6, 2e9, 7e6], "millions"),
    "myriads": (["120万", "1.5亿", "3000"], [1.2e6, 1.5e8, 3000], "Suffixes"),
    "yen": (["1,200円", "980円"], [1200, 980], "円"),
    "flags": (["1.5", "2.5 p", "3*", "4[1]", "5", "6"], [1.5, 2.5, 3, 4, 5, 6], "Flags"),
    "debits": (["12.50 Dr", "1,000.00 Cr", "3.25 Dr"], [-12.5, 1000, -3.25], "Debits"),
    "job times": (["1-02:00:00", "00:10:00"], [93_600, 600], "seconds"),
    "kanji dates": (["2023年1月3日", "2023年12月31日"], days("2023-01-03", "2023-12-31"), ""),
    "plurals": (["2 years", "1 year", "30 years"], [2, 1, 30], "years"),
    "clock": (["21:30", "00:00", "9:15", "?"], [21.5, 0, 9.25, None], "hours"),
    "half days": (["12:30 AM", "12:30 PM", "6:00:36 pm", "7am"], [0.5, 12.5, 18.01, 7], "hours"),
    "durations": (["7h 59m", "2h", "45m", "1 day 2 hrs"], [28_740, 7200, 2700, 93_600], "seconds"),
    "races": (["23:10", "1:02:10", "9:05"], [1390, 3730, 545], "seconds"),
    "laps": (["1:23.5", "59:00"], [83.5, 3540], "seconds"),
    "as pandas writes": (["1 days 00:00:05", "0 days 01:00:00"], [86_405, 3600], "seconds"),
    "ISO durations": (["PT1H30M", "PT45S"], [5400, 45], "seconds"),
    "zero-padded": ([f"{n:05}" for n in PADDED], PADDED, "Zero-padded"),
    "quarters": (["2020Q1", "2020-Q2", "Q4 2021"], days("2020-01", "2020-04", "2021-10"), "Quart"),
    "weeks": (["2020-W01", "2021-W10"], days("2019-12-30", "2021-03-08"), "weeks"),
    "stamps": (["20200101:0730", "20200102:0000"], days("2020-01-01 07:30", "2020-01-02"), ""),
    "ISO stamps": (["20200101T073005Z"], days("2020-01-01 07:30:05"), ""),
    "digits": (
        [f"202001{day:02}0730" for day in range(1, 15)],
        days(*(f"2020-01-{day} 07:30" for day in range(1, 15))),
        "20240131",
    ),
    "serials": (
        ["2019-01-01", "43501", "43502"],
        days("2019-01-01", "2019-02-05", "2019-02-06"),
        "spreadsheet",
    ),
}


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
@pytest.mark.parametrize(("written", "values", "note"), VALUES.values(), ids=VALUES)
def test_a_value_is_the_same_wherever_it_is_read(
    written, values, note, write, read, cells, scripted, said
):
    path = write(as_csv(written))
    table = read_table(path)
    (chunk,) = read_like(path, table.columns)
    typed = pd.concat(read_row({"x": cell}, table.columns) for cell in written[:5])
    for found in (table, scripted(table, path), chunk.frame, read_table(path, like=table)):
        assert cells(found)["x"] == values
    assert cells(typed)["x"] == values[:5]
    assert note in said(table, "kind")
    assert read(as_csv(written), kind={"x": Kind.CATEGORY}).frame["x"][0] == written[0]

    frame = pd.DataFrame({"n": range(len(written)), "x": written})
    for save, name in ((frame.to_parquet, "t.parquet"), (frame.to_excel, "t.xlsx")):
        save(path := path.with_name(name), index=False)
        table = read_table(path)
        assert cells(table)["x"] == cells(scripted(table, path))["x"] == values


LABELS = {
    "income": ["<=50K", ">50K"] * 5,
    "readmitted": ["<30", ">30", "NO"] * 5,
    "ages": ["<18", "18-25", "26-64", "65+"],
    "seat": [f"{row}{letter}" for row in range(1, 9) for letter in "ABCK"],
    "base": ["1B", "2B", "3B"] * 4,
    "hour": [f"{hour:02}:00" for hour in range(24)] * 3,
    "home": [f"{2100 + n % 40:05}" for n in range(100)],
    "shop": [f"{1 + n % 60:03}" for n in range(100)],
    "flat_no": [f"{n}{'BKM'[n % 3]}" for n in range(1, 30)],
    "version": [f"{n}.10.{10 + n}" for n in range(1, 12)],
    "stars": ["3*", "4*", "5*"] * 4,
    "serial": [f"{3 * n:05}" for n in range(40)],
    "areaCode": [f"{n:03}" for n in range(20, 140, 2)] * 2,
}


@pytest.mark.parametrize("name", LABELS)
def test_labels_and_codes_stay_as_written(name, read, cells):
    assert cells(read(as_csv(LABELS[name], name)))[name] == LABELS[name]


def test_at_least_a_thousand_is_no_fraction_beside_decimal_commas(read, cells):
    assert cells(read("a;b\n10,000+;1,5\n1.000+;2,5\n100+;3\n"))["a"] == [10_000, 1000, 100]


def test_numbers_that_are_not_all_dates_stay_numbers(read):
    assert read(as_csv(range(20200101, 20200140))).columns["x"].kind is Kind.NUMERIC
    assert read(as_csv([*range(15_000, 15_010), "2024-01-31"])).columns["x"].kind is Kind.NUMERIC


@pytest.mark.parametrize(("name", "kind"), [("order_id", Kind.NUMERIC), ("DateKey", Kind.DATE)])
def test_the_name_tells_keys_from_compact_dates(name, kind, read):
    assert read(as_csv(range(20230101, 20230125), name)).columns[name].kind is kind


def test_whole_numbers_with_gaps_are_dates_in_any_format(tmp_path, cells, scripted):
    pd.DataFrame({"date": [20240131, None]}).to_parquet(path := tmp_path / "t.parquet")
    table = read_table(path)
    assert cells(table) == cells(scripted(table, path)) == {"date": [*days("2024-01-31"), None]}


@pytest.mark.parametrize(
    ("earlier", "new"),
    [("5 kg", ["10 lb"]), ("5 kg", ["1 kg", "2 kg", "9lb"]), ("$5", ["€5"]), ("9 min", ["1h 5m"])],
)
def test_another_unit_is_refused(earlier, new, read, write):
    table, path = read(as_csv([earlier] * 2)), write(as_csv(new), "new.csv")
    with pytest.raises(InputError, match=f'"x" was in .* new.csv has "{new[-1]}"'):
        list(read_like(path, table.columns))
    with pytest.raises(InputError, match='"x" was in'):
        read_table(path, like=table)
    with pytest.raises(InputError, match="x takes a number in"):
        read_row({"x": new[-1]}, table.columns)


@pytest.mark.parametrize(
    ("earlier", "new", "number"),
    [
        ("5 lb", "7 lbs", 7),
        ("$5", "7 USD", 7),
        ("0.25", "50%", 0.5),
        ("25", "50%", 50),
        ("25%", "50", 50),
        ("2.5", "<1.0", 1),
        ("21:30", "9.5", 9.5),
        ("21:30:00", "26:15:00", 26.25),
    ],
)
def test_another_spelling_of_the_same_unit_is_read(earlier, new, number, read, write, scripted):
    table, path = read(as_csv([earlier] * 2)), write(as_csv([new]), "new.csv")
    test = read_table(path, like=table)
    assert test.frame["x"].tolist() == scripted(test, path)["x"].tolist() == [number]


def test_shares_after_percentages_are_refused(read, write):
    with pytest.raises(InputError, match=r"could mean 50% or 0\.5%"):
        list(read_like(write(as_csv([0.5]), "new.csv"), read(as_csv(["25%", "9%"])).columns))


def test_stored_lengths_of_time_follow_an_earlier_clock(read, tmp_path, scripted):
    table = read(as_csv(["01:30:00", "02:00:00"]))
    new = pd.DataFrame({"n": [1], "x": pd.to_timedelta(["45min"])})
    new.to_parquet(path := tmp_path / "new.parquet")
    test = read_table(path, like=table)
    assert next(read_like(new, table.columns)).frame["x"].tolist() == [0.75]
    assert test.frame["x"].tolist() == scripted(test, path)["x"].tolist() == [0.75]


def test_a_run_that_learned_limits_as_missing_still_gets_them_so(read, write, cells):
    column = replace(read(as_csv([1.5, 2.5])).columns["x"], strays=3, shares=None)
    (chunk,) = read_like(write(as_csv(["<1.0", "50%"])), {"x": column})
    assert cells(chunk.frame) == {"x": [None, 50]}
