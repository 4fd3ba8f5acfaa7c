import csv
import io

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from foldwise.runs.results.csv_text import as_csv

FORMULAS = [
    *('=HYPERLINK("http://example.org","x")', "=1+1", "=A1", " =1", "\t=1", "\r=1", "=\n1"),
    *("+A1", "-2+3", "+1+1", "-$B$2", "+SUM(A1:A9)", "-1\n+f(2)", "-2+3+cmd|' /C x'!A0"),
    *("@SUM(A1)", "@a|b!c", "+1 (555) 010-0199+f(1)"),
]
PLAIN = [
    *("-5", "+5", "-1.5e-07", "-1,234.50", "-5%", "-$5", "-5 kg", "-3 m/s", "-inf", "-", "--"),
    *("+44 20 7946 0958", "+1-555-0100", "+1 (555) 010-0199", "+49 (0)30/123456", "+1.555.0100 x2"),
    *("@name", "@first.last_1", "@a-b thanks!", "-ve", "=", "a=b", "'=1"),
]


def written(cell, dtype):
    told = []
    rows = pd.DataFrame({cell: pd.Series([cell, None], dtype=dtype), "n": [-1.5, 2]})
    text = as_csv(rows, header=True, on_formula=lambda: told.append(True))
    assert rows.columns[0] == rows.iloc[0, 0] == cell
    return [row[0] for row in csv.reader(io.StringIO(text, newline=""))], bool(told)


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_a_formula_stays_text_in_cells_and_in_the_header(dtype):
    for cell in FORMULAS:
        assert written(cell, dtype) == ([f"'{cell}", f"'{cell}", ""], True)


def test_numbers_phone_numbers_and_handles_stay_as_they_are():
    for cell in PLAIN:
        assert written(cell, "str") == ([cell, cell, ""], False)


@given(st.lists(st.floats(), min_size=1))
@example([0.0, -0.0, 1e-4, 9.9e-5, 1e10, 9_999_999_999.0, 1e16, 0.1 + 0.2, 5e-324, float("nan")])
def test_numbers_are_written_as_pandas_writes_them(numbers):
    rows = pd.DataFrame({"x": numbers})
    assert as_csv(rows, header=True) == rows.to_csv(index=False, lineterminator="\n")


@pytest.mark.parametrize("rows", [slice(None), slice(1, None), slice(0)])
def test_every_kind_of_column_is_written_as_pandas_writes_it(rows):
    words = ['a "b", c', None, "two\nlines"]
    table = pd.DataFrame(
        {
            "text, quoted": words,
            "chunks": pd.arrays.ArrowExtensionArray(pa.chunked_array([words[:1], words[1:]])),
            "level": pd.Categorical(words),
            "rank": pd.Categorical([2.0, 1.5, None]),
            "none": pd.Categorical([None] * 3),
            "mixed": [1, "a", None],
            "id": pd.array([2**60 + 1, None, -3], "Int64"),
            "single": pd.Series([0.1, None, 3], dtype="float32"),
            "nullable": pd.array([0.1, None, 3], "Float64"),
            "flag": [True, False, True],
            "day": pd.to_datetime(["2024-01-31", None, "2024-02-01"]),
            7: pd.to_datetime(["2024-01-31 10:00", "2024-01-31 11:30", None], utc=True),
        }
    )[rows]
    assert as_csv(table, header=True) == table.to_csv(index=False, lineterminator="\n")
