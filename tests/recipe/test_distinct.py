import numpy as np
import pandas as pd
import pytest

from foldwise.datasets.read import read_table
from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.recipe.distinct import distinct_rows
from foldwise.recipe.read import shape
from foldwise.recipe.spec import Derive, Recipe


@pytest.fixture(scope="module")
def long():
    random, rows = np.random.default_rng(0), 60_000
    days = pd.Series(random.choice(pd.date_range("2020-01-01", periods=400), rows))
    cells = {
        "sold": days.mask(random.random(rows) < 0.1),
        "shop": random.choice(["a", "bb", None], rows),
        "size": random.choice([1.5, 2.5, np.nan], rows),
    }
    return read_table(pd.DataFrame(cells))


@pytest.mark.parametrize(
    ("expression", "plain", "kind"),
    [
        ("dayname(sold)", lambda f: f["sold"].dt.day_name(), Kind.CATEGORY),
        ("sold::date::text", lambda f: f["sold"].dt.strftime("%Y-%m-%d"), Kind.CATEGORY),
        ("coalesce(shop, 'no')", lambda f: f["shop"].astype("str").fillna("no"), Kind.CATEGORY),
        ("length(shop) * size", lambda f: f["shop"].str.len() * f["size"], Kind.NUMERIC),
    ],
)
def test_rows_that_repeat_get_the_values_of_pandas(long, expression, plain, kind):
    table = shape(long, ReadOptions(), Recipe(derive=(Derive("x", expression),)))
    assert distinct_rows(long.frame, table.steps[0].inputs) is not None
    expected = plain(long.frame)
    found = table.frame["x"].astype(expected.dtype)
    pd.testing.assert_series_equal(found, expected, check_names=False)
    assert table.columns["x"].kind is kind
    assert table.steps[0].missed == 0


def test_failures_are_counted_by_row(long):
    recipe = Recipe(derive=(Derive("x", "replace(shop, 'a', '1')::int"),))
    assert shape(long, ReadOptions(), recipe).steps[0].missed == (long.frame["shop"] == "bb").sum()
