import pandas as pd
import pytest

from foldwise.datasets import new_rows
from foldwise.datasets.formats.delimited import reader
from foldwise.datasets.read import read_like, read_row, read_table
from foldwise.errors import InputError

TRAINING = (
    "Land;Zip;Price;Paid;Sold on;y\n"
    "NA;01234;1.234,5 €;Yes;31/01/2024;1\n"
    "US;50667;-200;No;01/02/2024;0\n"
)
ROW = {
    "Land": ["NA"],
    "Zip": ["01234"],
    "Price": [1500],
    "Paid": ["No"],
    "Sold on": [pd.Timestamp("2024-04-03")],
}


@pytest.fixture
def training(read):
    return read(TRAINING, na=("Price=-200",))


@pytest.fixture
def again(training, write):
    def again(new):
        source = write(new, "new.csv") if isinstance(new, str) else new
        columns = {name: training.columns[name] for name in ROW}
        return list(read_like(source, columns, all_columns=list(training.columns), targets=["y"]))

    return again


@pytest.mark.parametrize(
    "new",
    [
        "Land;Zip;Price;Paid;Sold on\nNA;01234;1.500;No;03/04/2024\n",
        "sold_on,extra,PAID,price,zip,land\n2024-04-03,x,false,1500.0,1234,NA\n",
        "New orders\n\nLand\tZip\tPrice\tPaid\tSold on\nNA\t01234\t1,500.00 €\t0\t3 Apr 2024\n",
        "NA;01234;1500;No;03/04/2024\n",
        "NA;01234;1500;No;03/04/2024;1\n",
        pd.DataFrame(ROW | {"Zip": [1234.0], "Paid": [False]}, index=[9]),
        pd.DataFrame([["NA", "01234", 1500, "no", 45385]]),
    ],
)
def test_new_rows_are_read_as_the_training_rows_were(new, again, cells):
    (chunk,) = again(new)
    assert cells(chunk.frame) == ROW


def test_the_input_passes_through_untouched(again, cells):
    (chunk,) = again("Land,Zip,Price,Paid,Sold on,id\nMars,007,-200, no,?,0.10\n")
    assert [own for (own,) in cells(chunk.cells).values()] == [
        "Mars", "007", "-200", " no", "?", "0.10",
    ]  # fmt: skip
    assert [own for (own,) in cells(chunk.frame).values()] == ["Mars", "007", None, "No", None]


def test_a_row_of_gaps_is_a_row_but_a_blank_line_is_not(again):
    (chunk,) = again("Land,Zip,Price,Paid,Sold on\n,,,,\n\nUS,,,,\n")
    assert len(chunk.frame) == len(chunk.cells) == 2


def test_every_missing_column_is_named(again):
    with pytest.raises(InputError, match='lacks the columns "Price" and "Sold on"'):
        again("Land,Zip,Paid\nUS,1,No\n")


def test_nameless_columns_of_another_number_are_not_guessed_at(again):
    with pytest.raises(InputError, match="Add a header"):
        again("1,2,3\n4,5,6\n")


def test_a_column_of_words_in_place_of_numbers_is_refused(again):
    with pytest.raises(InputError, match='"Price" was numeric before'):
        again("Land,Zip,Price,Paid,Sold on\n" + "US,1,cheap,No,\n" * 9)


@pytest.fixture
def in_chunks(monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_BYTES", 1)
    monkeypatch.setattr(new_rows, "CHUNK_CELLS", 2000)
    return "Land,Zip,Price,Paid,Sold on\n" + "".join(
        f"US,1,{n or 'ask'},No,03/04/2024\n" for n in range(2000)
    )


def test_a_long_file_comes_in_chunks_with_its_notes_last(again, in_chunks):
    *first, last = chunks = again(in_chunks)
    assert first and not any(chunk.notes for chunk in first)
    assert pd.concat(chunk.frame for chunk in chunks)["Price"][1:].tolist() == list(range(1, 2000))
    assert any('"ask" is not a number' in note.message for note in last.notes)


def test_chunks_never_differ_on_the_order_of_day_and_month(again, in_chunks):
    with pytest.raises(InputError, match="--monthfirst"):
        again(in_chunks + "US,1,1,No,12/31/2024\n")


def test_a_test_table_takes_over_the_guesses(training, write, cells, scripted):
    path = write("land,Zip,Price,Paid,Sold on,more\nNA,1234,1.500,no ,03/04/2024,7\n", "test.csv")
    table = read_table(path, like=training)
    assert cells(table) == cells(scripted(table, path)) == ROW | {"more": [7]}


def test_typed_cells_make_a_row(training, cells):
    typed = {"Land": "NA", "Zip": "01234", "Price": "1500 €", "Paid": "n", "Sold on": "3/4/2024"}
    assert cells(read_row(typed, training.columns)) == ROW | {"y": [None]}


@pytest.mark.parametrize("name", ["Price", "Sold on"])
def test_a_typed_cell_that_does_not_fit_names_its_column(name, training):
    with pytest.raises(InputError, match='not "soon"') as refusal:
        read_row({name: "soon"}, training.columns)
    assert refusal.value.option == name


@pytest.mark.parametrize(("earlier", "number"), [("2,5", 1.125), ("1.000,5", 1125)])
def test_a_new_point_groups_thousands_only_if_one_did_before(read, write, earlier, number):
    columns = read(f"x;y\n{earlier};a\n3,5;b\n").columns
    (chunk,) = read_like(write("x,y\n1.125,a\n"), columns)
    assert chunk.frame["x"].tolist() == [number]
    assert read_row({"x": "1.125"}, columns)["x"].tolist() == [number]


@pytest.mark.parametrize(
    ("earlier", "new", "advice"),
    [("0.5%", "0.12", "multiply"), ("12%", "12", None)],
)
def test_percentages_that_may_be_100_times_off_are_pointed_out(read, write, earlier, new, advice):
    columns = read(f"x,y\n{earlier},a\n{earlier},b\n").columns
    (chunk,) = read_like(write(f"x,y\n{new},a\n"), columns)
    notes = [note.message for note in chunk.notes if "by 100" in note.message]
    assert [advice in note for note in notes] == ([True] if advice else [])


def test_dates_that_pandas_saved_as_milliseconds_are_read(read, write):
    columns = read("day,y\n2024-01-31,a\n2024-02-01,b\n").columns
    (chunk,) = read_like(write('{"day": 1706918400000, "y": "a"}'), columns)
    assert chunk.frame["day"].tolist() == [pd.Timestamp("2024-02-03")]
