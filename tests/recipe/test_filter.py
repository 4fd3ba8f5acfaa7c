import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.datasets.read import read_table
from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.engine.options import make_spec
from foldwise.errors import InputError
from foldwise.recipe.filter import passing

FRAME = pd.DataFrame(
    {
        "age": [40, 5, np.nan, 66, 18, 30],
        "CO(GT)": [1, 2, 3, 4, 5, 6],
        "land": ["Trinidad and Tobago", "OR", "Peru", None, "yes or no", "Peru"],
        "not paid": ["yes", "no", "no", "yes", "no", "no"],
        "note": ["O'Brien", "Tom and Jerry", "a=1 or b=2", "x", "y", None],
    }
)
TABLE = read_table(FRAME, ReadOptions(kind={"note": Kind.TEXT}))
AGE, CO, LAND, PAID, NOTE = (FRAME[name] for name in FRAME)
LEAVES = {
    "age>=18": AGE >= 18,
    "age != 40": AGE != 40,
    "CO(GT)<3": CO < 3,
    "land=Trinidad and Tobago": LAND == "Trinidad and Tobago",
    "land=OR": LAND == "OR",
    "land = 'peru'": LAND == "Peru",
    "land!=yes or no": LAND != "yes or no",
    "not paid=yes": PAID == "yes",
    "not paid": PAID == "yes",
    "note=O'Brien": NOTE == "O'Brien",
    "note=nobody": NOTE == "nobody",
    "note='a=1 or b=2'": NOTE == "a=1 or b=2",
    "age between 5 and 30": AGE.between(5, 30),
    "age is null": AGE.isna(),
    "age / CO(GT) > 4": AGE / CO > 4,
    "age > 6 * CO(GT)": AGE > 6 * CO,
    "age + 1 <> 41": AGE != 40,
    "land in ('Peru', 'OR')": LAND.isin(["Peru", "OR"]),
    "note like '%and%'": NOTE.str.contains("and"),
}


def rows(text):
    return passing(TABLE, make_spec({"where": text}).where, "where").tolist()


def combined(parts):
    pairs = st.tuples(parts, parts)
    return st.one_of(
        parts.map(lambda a: (f"not ({a[0]})", ~a[1])),
        pairs.map(lambda p: (f"({p[0][0]} or {p[1][0]})", p[0][1] | p[1][1])),
        pairs.map(lambda p: (f"{p[0][0]} AND {p[1][0]}", p[0][1] & p[1][1])),
    )


@pytest.mark.parametrize("text", LEAVES)
def test_a_condition_keeps_the_rows_that_pandas_keeps(text):
    assert rows(text) == LEAVES[text].tolist()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.recursive(st.sampled_from(list(LEAVES.items())), combined, max_leaves=4))
def test_conditions_combine_as_in_pandas(condition):
    assert rows(condition[0]) == condition[1].tolist()


def test_not_binds_before_and_and_that_before_or():
    expected = (~(AGE > 20) & (CO > 2)) | (LAND == "OR")
    assert rows("not age>20 and CO(GT)>2 or land=OR") == expected.tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("land=Pero or age>3", 'Did you mean "Peru"'),
        ("land='Pero'", 'Did you mean "Peru"'),
        ("agee>3", 'Did you mean "age"'),
        ("note=x or agee>3", 'Did you mean "age"'),
        ("age>old", "holds numbers"),
        ("age + 1", "not a comparison"),
        ("age > avg(age)", "other rows"),
        ("age>3 or random() < 0.5", "random"),
        ("(age>3", "brackets"),
    ],
)
def test_a_wrong_condition_says_why(text, message):
    with pytest.raises(InputError, match=message):
        rows(text)
