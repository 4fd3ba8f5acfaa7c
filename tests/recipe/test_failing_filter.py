import pandas as pd
import pytest

import foldwise
from foldwise.errors import InputError

ROWS = pd.DataFrame({"name": ["ann", "bob", None, "cy"], "age": [1.0, 2.0, 3.0, 4.0]})


@pytest.mark.parametrize("where", ["name::int > 1", "name::int != 1", "age>1 and name::int > 1"])
def test_a_filter_that_fails_on_every_row_gives_the_cause(tmp_path, where):
    with pytest.raises(InputError, match="fails on every row: Could not convert"):
        foldwise.save(ROWS, tmp_path / "out.csv", where=where)
    assert not (tmp_path / "out.csv").exists()


def test_a_filter_that_no_row_passes_is_no_failure(tmp_path):
    foldwise.save(ROWS, tmp_path / "out.csv", where="age * 2 > 100")
    assert pd.read_csv(tmp_path / "out.csv").empty
