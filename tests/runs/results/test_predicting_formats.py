import csv
import io

import pandas as pd
import pytest

from foldwise.runs.results.prediction_files import as_csv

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
