import pandas as pd
import pytest

from foldwise.datasets.reading import Kind
from foldwise.errors import InputError


@pytest.fixture
def column(read, write, cells, scripted):
    """Read cells as the column x, check that a script reads them alike, and return the table."""

    def column(*written, **options):
        text = "n,x\n" + "".join(f'{n},"{cell}"\n' for n, cell in enumerate(written))
        table = read(text, **options)
        assert cells(scripted(table, write(text))) == cells(table)
        return table

    return column


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["1", "?", "n/a", "...", "#DIV/0!", "None", "-", " "], [1] + [None] * 7),
        (["1.5", "inf", "-Inf", "NaN"], [1.5, None, None, None]),
        (["1e3", "-.5", "+2."], [1000, -0.5, 2]),
        (["1,5", "-2,25", "3"], [1.5, -2.25, 3]),
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1\u202f234,5", "7"], [1234.5, 7]),
        (["1'234.5", "7"], [1234.5, 7]),
        (["12,34,567", "7"], [1234567, 7]),
        (["$1,200.00", "-$5", "($3.50)"], [1200, -5, -3.5]),
        (["1,5 €", "20 €"], [1.5, 20]),
        (["12%", "3.5 %"], [12, 3.5]),
        (["12 kg", "3.5 kg"], [12, 3.5]),
        (["−４", "–2"], [-4, -2]),
        (["12.50-", "3.00"], [-12.5, 3]),
        ([" $1,200.00 ", " $-   "], [1200, 0]),
        (["1,5", "#NV", "#¡DIV/0!", ":", "1.#INF"], [1.5, None, None, None, None]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["0", "1", "1"], [0, 1, 1]),
    ],
)
def test_numbers_are_read_however_they_are_written(written, numbers, column, cells):
    table = column(*written)
    assert table.columns["x"].kind is Kind.NUMERIC
    assert cells(table)["x"] == numbers


@pytest.mark.parametrize(
    "written",
    [
        ["00123", "10001"],
        ["12345678901234567890123", "12345678901234567890124"],
        ["0x10", "0x11"],
        ["None", "Brick"],
        ["NA", "US", "DE"],
        ["EMEA", "APAC", "NA"],
        ["NA", "LATAM", "Japan", "Other"],
        ["NA", "EU", "ASIA", "Other"],
        ["-", "+"],
        ["yes", "no", "unknown"],
        ["N", "T"],
        ["1.2.10", "1.3.11"],
        ["10:30", "11:45"] * 3,
        ["$5", "€4", "£3"],
        ["5 kg", "9 lb"],
        ["0", "1", "2"] * 40 + ["3+"] * 2,
    ],
)
def test_codes_and_words_stay_as_they_are_written(written, column, cells):
    table = column(*written)
    assert table.columns["x"].kind is Kind.CATEGORY
    assert cells(table)["x"] == written


def test_na_among_words_is_missing_unless_the_user_says_not(column, cells, said):
    assert '"NA" is read as missing in x (1 cell)' in said(column("NA", "Pave"), "not_na")
    assert cells(column("NA", "Pave", not_na=("x=NA",)))["x"] == ["NA", "Pave"]
    assert cells(column("NA", "US", na=("NA",)))["x"] == [None, "US"]


@pytest.mark.parametrize("others", [("MALE", "FEMALE"), ("GLQ", "ALQ"), ("Asia", "North America")])
def test_na_is_missing_where_it_can_be_no_region(others, column, cells):
    assert cells(column("NA", *others))["x"] == [None, *others]


def test_a_number_that_the_user_calls_missing_counts_however_it_is_written(column, cells):
    assert cells(column("-200", "-200,0", "1,5", na=("X=-200",)))["x"] == [None, None, 1.5]


def test_a_token_for_one_column_spares_the_others(column, cells):
    assert cells(column("0", "5", na=("x=0",))) == {"n": [0, 1], "x": [None, 5]}


def test_stray_words_among_numbers_are_counted_and_named(column, said):
    table = column(*range(100), "ask Bob", "ask Bob", "12..5")
    assert table.frame["x"].isna().sum() == 3
    assert '"ask Bob" and "12..5" are not numbers' in said(table, "kind")
    assert "(3 cells)" in said(table, "kind")


def test_the_kind_is_decided_over_all_rows(column):
    assert column(*range(1, 1000), "007", *range(1, 1000)).frame["x"].iloc[999] == "007"
    assert column(*range(1000), "2.5", *range(1000)).frame["x"].iloc[1000] == 2.5


def test_an_ambiguous_comma_is_pointed_out_and_can_be_changed(column, cells, said):
    table = column("1,234", "2,345")
    assert cells(table)["x"] == [1234, 2345]
    assert "can be read two ways" in said(table, "decimal")
    assert cells(column("1,234", "2,345", decimal=","))["x"] == [1.234, 2.345]


def test_other_columns_settle_an_ambiguous_mark(read, cells):
    assert cells(read("a;b\n1.234;1,5\n2.345;2,25\n"))["a"] == [1234, 2345]
    assert cells(read("a;b\n1.234;1.5\n2.345;2.25\n"))["a"] == [1.234, 2.345]


@pytest.mark.parametrize(
    "pair", [("true", "false"), ("YES", "NO"), ("Y", "N"), ("t", "f"), ("Ja", "Nein")]
)
def test_booleans_keep_their_spelling_and_know_which_is_true(pair, column, cells):
    table = column(*pair, "")
    assert (table.columns["x"].kind, table.columns["x"].true_label) == (Kind.BOOLEAN, pair[0])
    assert cells(table)["x"] == [*pair, None]


def test_spellings_of_one_truth_become_its_commonest(column, cells):
    assert cells(column("yes", "Yes", "Yes", "N"))["x"] == ["Yes", "Yes", "Yes", "N"]


def test_levels_merge_by_case_and_spacing_only_when_asked(column, cells):
    written = ["new  york", "New York", "New York", "Rome"]
    assert cells(column(*written))["x"] == written
    assert cells(column(*written, merge_levels=("x",)))["x"] == ["New York"] * 3 + ["Rome"]


def test_levels_that_look_the_same_are_the_same(column):
    table = column("São Paulo", "Sa\u0303o Paulo", " São\xa0Paulo ")
    assert table.columns["x"].categories == ("São Paulo",)


def test_mostly_distinct_words_and_sentences_are_text(column):
    assert column(*(f"name {n}x" for n in range(60))).columns["x"].kind is Kind.TEXT
    assert (
        column(*(f"this is the {n}th thing I said" for n in range(9))).columns["x"].kind == "text"
    )


def test_a_named_column_of_gaps_is_kept_as_empty(column):
    assert column("", "?").columns["x"].kind is Kind.EMPTY


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2024-01-31", "2024-01-31"),
        ("2024/1/31", "2024-01-31"),
        ("31/01/2024", "2024-01-31"),
        ("1/31/24", "2024-01-31"),
        ("31.01.2024 18:05", "2024-01-31 18:05"),
        ("1/31/2024 6:05:09 PM", "2024-01-31 18:05:09"),
        ("31 Jan 2024", "2024-01-31"),
        ("31-JAN-24", "2024-01-31"),
        ("January 31, 2024", "2024-01-31"),
        ("Sept 5, 2024", "2024-09-05"),
        ("2024-01", "2024-01-01"),
        ("2024 Feb", "2024-02-01"),
        ("2024M02", "2024-02-01"),
        ("Wed Jan 31 18:05:09 +0100 2024", "2024-01-31 17:05:09"),
        ("31JAN2024:18:05:09", "2024-01-31 18:05:09"),
        ("2024-01-31 18:05:09,25", "2024-01-31 18:05:09.25"),
        ("2024/01/31 6:05:09 PM GMT+1", "2024-01-31 18:05:09"),
        ("2024-01-31T10:00:00.25+02:00", "2024-01-31 08:00:00.25"),
    ],
)
def test_dates_are_read_however_they_are_written(written, moment, column, cells):
    assert cells(column(written, "n/a"))["x"] == [pd.Timestamp(moment), None]


def test_one_date_settles_the_order_for_its_whole_column(column, said):
    table = column(*["01/02/2024"] * 500, "13/02/2024")
    assert set(table.frame["x"].dt.month) == {2}
    assert said(table, "dayfirst") == "Dates are read day first in x."


def test_an_order_that_the_data_cannot_tell_is_left_to_the_user(column, said):
    assert "ambiguous" in said(column("01/02/2024", "03/04/2024"), "dayfirst")
    assert column("01/02/2024", dayfirst=True).frame["x"][0].month == 2
    assert column("01/02/2024", dayfirst=False).frame["x"][0].month == 1


def test_the_example_of_an_ambiguous_date_is_one(column, said):
    assert '"01/02/2024"' in said(column("?", "03/03/2024", "01/02/2024"), "dayfirst")
    assert "ambiguous" not in said(column("?", "03/03/2024", "04/04/2024"), "dayfirst")


def test_an_order_that_cannot_be_right_is_not_followed_in_silence(column, said):
    assert 'does not fit "13/02/2024"' in said(column("13/02/2024", dayfirst=False), "dayfirst")


def test_an_impossible_date_is_named(column, said):
    assert '"2024-02-30" is not a date' in said(column(*["2024-01-01"] * 9, "2024-02-30"), "kind")


@pytest.mark.parametrize("number", ["45322", "20240131", "1706659200"])
def test_numbers_are_dates_on_request(number, column, read, said):
    assert " dates" in said(read(f"date,n\n{number},1\n"), "kind")
    assert column(number, kind={"x": Kind.DATE}).frame["x"][0] == pd.Timestamp("2024-01-31")


def test_the_user_can_choose_the_kind(column, cells):
    assert cells(column("1", "2.50", kind={"X": Kind.CATEGORY}))["x"] == ["1", "2.50"]
    assert cells(column("007", "x", kind={"x": Kind.NUMERIC}))["x"] == [7, None]
    assert column("0", "1", kind={"x": Kind.BOOLEAN}).columns["x"].true_label == "1"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": {"x": Kind.NUMERIC}}, 'Column "x" cannot be numeric'),
        ({"kind": {"x": Kind.DATE}}, 'Column "x" cannot be a date'),
        ({"kind": {"x": Kind.BOOLEAN}}, 'Column "x" cannot be a boolean'),
        ({"kind": {"xx": Kind.TEXT}}, 'Did you mean "x"'),
        ({"na": ("xx=0",)}, 'Did you mean "x"'),
        ({"decimal": ";"}, "decimal mark"),
        ({"encoding": "klingon"}, "is not an encoding"),
    ],
)
def test_an_option_that_cannot_hold_is_refused_by_name(options, message, column):
    with pytest.raises(InputError, match=message) as refusal:
        column("a", "b", "c", **options)
    assert refusal.value.option == next(iter(options))


@pytest.mark.parametrize("written", [["0", "1"], ["0.0", "1.0"], ["-1", "+1"], ["1,5", "2,0"]])
def test_labels_are_spelled_as_in_the_file(written, column):
    assert column(*written, "").labels("x").dropna().tolist() == written


def test_a_column_is_found_whatever_its_case(read):
    assert read("TV,Sales\n1,2\n").find("sales") == "Sales"


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["1,5", "2.5", "3,25", "1.125"], [1.5, 2.5, 3.25, 1.125]),
        (["1.234,5", "2.5", "7"], [1234.5, 2.5, 7]),
        (["1,234", "2.5", "5,678", "1,23", "9"], [1234, 2.5, 5678, None, 9]),
        (["1.125", "2,5"], [1125, 2.5]),
    ],
)
def test_both_decimal_marks_are_read_where_neither_can_group(column, cells, written, numbers):
    assert cells(column(*written))["x"] == numbers


def test_a_share_among_percentages_is_pointed_out(column, said):
    assert "have no %" in said(column("5%", "0.07", "12%"), "kind")
    assert "have no %" not in said(column("0.5%", "0", "12%"), "kind")


@pytest.mark.parametrize(
    ("written", "days"),
    [
        (["25/11/63", "1/2/49", "1/2/50"], ["1963-11-25", "2049-02-01", "1950-02-01"]),
        (["Dec-11", "Jan-65"], ["2011-12-01", "1965-01-01"]),
        (["31st January 2024", "2nd March 2024"], ["2024-01-31", "2024-03-02"]),
        (["Jan. 6, 2024", "March 3rd, 2024"], ["2024-01-06", "2024-03-03"]),
        (["1/2024", "12/2023"], ["2024-01-01", "2023-12-01"]),
    ],
)
def test_short_years_months_and_ordinals_are_dates(column, cells, written, days):
    assert cells(column(*written))["x"] == list(map(pd.Timestamp, days))


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        (["02134", "90210", "?"], "kept as codes"),
        (["€5", "$6", "£7", "$8"], "numbers are not written in one way"),
        (
            ["13/01/2024", "01/13/2024", "14/01/2024", "01/15/2024"],
            "dates are not written in one way",
        ),
        (["1.5", "2.5", "3.5", "A/5", "PC 7"], 'such as "A/5" are not numbers'),
    ],
)
def test_figures_that_stay_words_get_a_note(column, said, written, reason):
    assert reason in said(column(*written), "kind")
    assert said(column("red", "green", "7"), "kind") == ""
