from functools import cache

import pandas as pd
import pytest

from foldwise.datasets.read import read_like, read_table
from foldwise.datasets.reading import Kind

SHAPES = {
    "breast-cancer-data.csv": (569, 32),
    "titanic-train.csv": (891, 12),
    "titanic-test.csv": (418, 11),
    "Advertising.csv": (200, 5),
    "Hitters.csv": (322, 21),
    "housing.csv": (20_640, 10),
    "baseball.csv": (1232, 15),
    "play-tennis.csv": (14, 5),
    "pima-indians-diabetes.csv": (768, 9),
    "auto-mpg.csv": (398, 9),
    "auto-mpg.data": (398, 9),
    "bank.csv": (4521, 17),
    "winequality-red.csv": (1599, 12),
    "emotions.arff": (593, 78),
    "Telco-Customer-Churn.csv": (7043, 21),
    "ames-train.csv": (1460, 81),
    "ames-test.csv": (1459, 80),
    "AirQualityUCI.csv": (9357, 15),
    "hypothyroid.arff": (3772, 30),
    "bike-day.csv": (730, 16),
}


@pytest.fixture(scope="module")
def table(data):
    return cache(lambda name: read_table(data / name))


@pytest.mark.parametrize("name", SHAPES)
def test_each_file_has_its_shape_and_a_script_reads_it_alike(name, table, data, scripted):
    assert table(name).frame.shape == SHAPES[name]
    pd.testing.assert_frame_equal(scripted(table(name), data / name), table(name).frame)


@pytest.mark.parametrize("name", ["housing.csv", "ames-train.csv", "baseball.csv", "bike-day.csv"])
def test_numbers_are_exactly_those_that_pandas_parses(name, table, data):
    theirs = pd.read_csv(data / name).select_dtypes("number")
    ours = table(name).frame.select_dtypes("number")
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


@pytest.mark.parametrize(
    ("name", "column", "kind", "missing"),
    [
        ("titanic-train.csv", "Age", Kind.NUMERIC, 177),
        ("titanic-train.csv", "Cabin", Kind.TEXT, 687),
        ("titanic-train.csv", "Embarked", Kind.CATEGORY, 2),
        ("titanic-train.csv", "Fare", Kind.NUMERIC, 0),
        ("titanic-train.csv", "Survived", Kind.NUMERIC, 0),
        ("titanic-train.csv", "Ticket", Kind.TEXT, 0),
        ("titanic-test.csv", "Fare", Kind.NUMERIC, 1),
        ("Hitters.csv", "Salary", Kind.NUMERIC, 59),
        ("Hitters.csv", "column_1", Kind.TEXT, 0),
        ("housing.csv", "total_bedrooms", Kind.NUMERIC, 207),
        ("auto-mpg.csv", "horsepower", Kind.NUMERIC, 6),
        ("auto-mpg.data", "column_4", Kind.NUMERIC, 6),
        ("Telco-Customer-Churn.csv", "TotalCharges", Kind.NUMERIC, 11),
        ("ames-train.csv", "LotFrontage", Kind.NUMERIC, 259),
        ("ames-train.csv", "MasVnrType", Kind.CATEGORY, 8),
        ("hypothyroid.arff", "TBG", Kind.EMPTY, 3772),
        ("bike-day.csv", "dteday", Kind.DATE, 0),
    ],
)
def test_columns_have_their_kinds_and_gaps(name, column, kind, missing, table):
    assert table(name).columns[column].kind is kind
    assert table(name).frame[column].isna().sum() == missing


@pytest.mark.parametrize(
    ("name", "column", "level", "rows"),
    [
        ("breast-cancer-data.csv", "diagnosis", "M", 212),
        ("housing.csv", "ocean_proximity", "ISLAND", 5),
        ("play-tennis.csv", "PlayTennis", "No", 5),
        ("bank.csv", "y", "yes", 521),
        ("ames-train.csv", "MasVnrType", "None", 864),
        ("hypothyroid.arff", "Class", "secondary_hypothyroid", 2),
    ],
)
def test_levels_have_their_counts(name, column, level, rows, table):
    assert (table(name).labels(column) == level).sum() == rows


def test_a_trailing_comma_in_the_header_shifts_no_column(table):
    first = table("breast-cancer-data.csv").frame.iloc[0]
    assert (first["id"], first["diagnosis"], first["radius_mean"]) == (842302, "M", 17.99)


def test_the_mean_age_on_the_titanic(table):
    assert table("titanic-train.csv").frame["Age"].mean() == pytest.approx(29.699, abs=5e-4)


def test_an_unnamed_row_number_is_column_1(table):
    assert table("Advertising.csv").frame["column_1"].tolist() == list(range(1, 201))


def test_a_byte_order_mark_is_no_part_of_the_first_name(table):
    assert next(iter(table("play-tennis.csv").columns)) == "Outlook"


def test_a_file_without_a_header_keeps_its_first_row(table):
    first = table("pima-indians-diabetes.csv").frame.iloc[0]
    assert (first["column_2"], first["column_9"]) == (148, 1)


def test_aligned_text_reads_as_its_csv_copy_does(table):
    aligned, plain = table("auto-mpg.data").frame, table("auto-mpg.csv").frame
    pd.testing.assert_frame_equal(aligned.set_axis(plain.columns, axis=1), plain, check_dtype=False)


def test_wine_has_its_duplicate_rows(table):
    assert table("winequality-red.csv").frame.duplicated().sum() == 240


def test_the_six_emotions_are_zeros_and_ones(table):
    assert table("emotions.arff").frame.iloc[:, -6:].isin([0, 1]).all(axis=None)


def test_air_quality_has_decimal_commas_and_days_first(table):
    frame = table("AirQualityUCI.csv").frame
    assert frame["CO(GT)"].max() == 11.9
    assert frame["Date"].min() == pd.Timestamp("2004-03-10")
    assert frame["Date"].max() == pd.Timestamp("2005-04-04")


@pytest.mark.parametrize(
    ("stem", "target", "rows"), [("titanic", "Survived", 418), ("ames", "SalePrice", 1459)]
)
def test_a_test_file_reads_like_its_training_file(stem, target, rows, table, data):
    columns = dict(table(f"{stem}-train.csv").columns)
    del columns[target]
    (chunk,) = read_like(data / f"{stem}-test.csv", columns)
    assert chunk.frame.shape == (rows, len(columns))
