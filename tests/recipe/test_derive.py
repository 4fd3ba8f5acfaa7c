import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.engine.options import make_spec
from foldwise.errors import InputError
from foldwise.recipe.editor import TEMPLATES, completions, preview
from foldwise.recipe.functions import FUNCTIONS
from foldwise.recipe.query import connection
from foldwise.recipe.read import shape
from foldwise.recipe.replay import Replay
from foldwise.recipe.shaped import made_with, source_of

PEOPLE = pd.DataFrame(
    {
        "name": ["Ames, Mr. Al", "Bell, Mrs. Bea", "Cole, Ms. Cy", None],
        "age": [40, 0, 17, 66],
        "fare": [8.0, 2.5, np.nan, -1.0],
        "born": pd.to_datetime(["1980-02-03", "2020-12-31", None, "1954-06-01"]),
        "seen": pd.to_datetime(["1980-02-13", "2021-01-01", "2003-01-01", "1954-06-01"]),
        "1st floor": [1, 2, 3, 4],
        "Sepal.Length": [5, 6, 7, 8],
        "order": [4, 3, 2, 1],
    }
)


def cells(values):
    return [None if pd.isna(cell) else cell for cell in values]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.integers(-50, 50), st.none() | st.floats(-9, 9), st.text("abC", min_size=1)),
        min_size=1,
        max_size=12,
    )
)
def test_expressions_give_what_pandas_gives(shaped, rows):
    frame = pd.DataFrame([(1, 0.5, "b"), *rows], columns=["a", "b", "s"])
    a, b, s = frame["a"], frame["b"], frame["s"]
    with np.errstate(all="ignore"):
        expected = {
            "a * b - 1": a * b - 1,
            "b / a": b / a,
            "ln(b)": np.log(b),
            "coalesce(b, a)": b.fillna(a),
            "length(s) + a": s.str.len() + a,
            "upper(left(s, 1)) || a": s.str[0].str.upper() + a.astype("str"),
            "case when b > 0 then 'up' else 'down' end": pd.Series(np.where(b > 0, "up", "down")),
        }
    table = shaped(frame, derive={f"new{n}": sql for n, sql in enumerate(expected)})
    for n, values in enumerate(expected.values()):
        values = values.replace([np.inf, -np.inf], np.nan)
        assert cells(table.frame[f"new{n}"]) == pytest.approx(cells(values))


@pytest.mark.parametrize(
    ("sql", "kind", "values"),
    [
        (r"regexp_extract(name, '(Mrs?)\.', 1)", Kind.CATEGORY, ["Mr", "Mrs", None, None]),
        ("age >= 18", Kind.BOOLEAN, ["true", "false", "false", "true"]),
        ("seen - born", Kind.NUMERIC, [10, 1, None, 0]),
        ("seen + to_days(order) - seen", Kind.NUMERIC, [4, 3, 2, 1]),
        ("floor(AGE / 10) -- decades", Kind.NUMERIC, [4, 0, 1, 6]),
        ("1st floor + Sepal.Length + order", Kind.NUMERIC, [10, 11, 12, 13]),
        ('left(name, "order")', Kind.CATEGORY, ["Ames", "Bel", "Co", None]),
        ("make_date(2000, 1, order)", Kind.DATE, [pd.Timestamp(2000, 1, d) for d in (4, 3, 2, 1)]),
    ],
)
def test_a_result_gets_its_kind(shaped, sql, kind, values):
    table = shaped(PEOPLE, derive={"new": sql})
    assert (table.columns["new"].kind, cells(table.frame["new"])) == (kind, values)


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("avg(age)", "other rows"),
        ("age - avg(age) over ()", "window"),
        ("case when age > 1 then (select 1) end", "subquery"),
        ("age in (select 1)", "subquery"),
        ("age + random()", "random"),
        ("now() - born", "clock"),
        ("current_date - born", "clock"),
        ("age(born)", "clock"),
        ("read_text(name)", "files"),
        ("columns('a.*')", "name each column"),
        ("repeat(name, 1000000000)", "not among"),
        ("name.lower()", "before its value"),
        ("born::timestamptz", "cannot be cast"),
        ("age) from range(9) where (true", "one expression"),
        ("age); select (1", "one expression"),
        ("age), try(fare", "one expression"),
        ("lpad(name, 2000000000, 'x')", "could make a text"),
        ("replace(" * 9 + "name" + ", 'e', 'eeeeeeeee')" * 9, "could make a text"),
        ("string_split(name, ',')", "one item"),
        ("fare // 10", "Write floor"),
        ("(age > 1) + (fare > 1)", "::int"),
        ("seen + age", "to_days"),
        ("1 + 1", "no column"),
        ("agee + 1", 'Did you mean "age"'),
        ('name = "Al"', "single quotes"),
        ("age +", "not complete"),
        ("name + 1", "name is category"),
        ("regexp_extract(coalesce(name, ''), '(')", "every row"),
    ],
)
def test_an_expression_is_refused_with_the_reason(shaped, sql, reason):
    with pytest.raises(InputError, match=f"Cannot derive new.*{reason}") as caught:
        shaped(PEOPLE, derive={"new": sql})
    assert caught.value.option == "derive"


@pytest.mark.parametrize("words", [("yes", "no"), ("oui", "non"), ("On", "Off"), ("TRUE", "FALSE")])
def test_a_yes_no_column_is_true_or_false_however_it_is_spelled(shaped, words):
    frame = pd.DataFrame({"smoker": [*words, None], "bmi": [30, 20, 25]})
    expected = {
        "smoker::int * bmi": [30, 0, None],
        "if(smoker, bmi, 1)": [30, 1, 1],
        "case when not smoker then bmi end": [None, 20, None],
        "(smoker and bmi > 0)::int": [1, 0, None],
        "(smoker = true)::int": [1, 0, None],
        f"(smoker = '{words[1]}')::int": [0, 1, None],
    }
    table = shaped(frame, derive={f"new{n}": sql for n, sql in enumerate(expected)})
    assert [cells(table.frame[f"new{n}"]) for n in range(len(expected))] == [*expected.values()]
    with pytest.raises(InputError, match="member::int"):
        shaped(frame, derive={"new": "smoker * bmi"})


def test_every_function_on_offer_exists_and_sees_one_row():
    listing = "select function_name, function_type from duckdb_functions()"
    with connection() as cursor:
        known = cursor.execute(listing).fetchall()
    scalar = {name for name, kind in known if kind in ("scalar", "macro")}
    assert set(FUNCTIONS) - scalar == {"coalesce"}  # which is syntax


def test_failures_are_counted_but_missing_inputs_are_not(shaped):
    table = shaped(PEOPLE, derive={"a": "fare / age", "b": "if(age > 20, name, '7')::int"})
    assert cells(table.frame["a"]) == [0.2, None, None, -1 / 66]
    assert cells(table.frame["b"]) == [None, 7, 7, None]
    assert [step.missed for step in table.steps] == [1, 1]
    assert "a is missing in 1 row of 4" in " ".join(note.message for note in table.notes)


def test_a_new_row_keeps_its_fraction_where_training_had_whole_numbers(shaped):
    table = shaped(PEOPLE, derive={"twice": "age * 2", "minor": "(age < 18) || '!'"})
    row = Replay(table, ["twice", "minor"]).read_row({"age": "17.75"})
    assert row.iloc[0].tolist() == [35.5, "true!"]


def test_a_replaced_column_is_kept_for_undoing(shaped):
    table = shaped(PEOPLE, derive=["Age=age + 1", "age=age * 2", "old=age > 99", "n=old::int"])
    assert table.frame["age"].tolist() == [82, 2, 36, 134]
    assert table.frame["n"].tolist() == [0, 0, 0, 1]
    assert source_of(table).frame.equals(shaped(PEOPLE).frame)
    again = shape(table, ReadOptions(), make_spec({"derive": "age=-age"}).recipe)
    assert again.frame["age"].tolist() == [-40, 0, -17, -66]


def test_reading_options_hold_for_derived_columns(shaped):
    derive = {"code": "age + 1", "size": "age", "side": "if(age > 20, 'Up', 'up')"}
    table = shaped(PEOPLE, derive=derive, kind="code=category", na="size=0", merge_levels="side")
    assert cells(table.frame["code"]) == ["41", "1", "18", "67"]
    assert cells(table.frame["size"]) == [40, None, 17, 66]
    assert set(table.frame["side"]) == {"Up"}
    with pytest.raises(InputError, match='"coed" not found'):
        shaped(PEOPLE, derive=derive, kind="coed=category")


def test_what_is_made_from_a_target_is_traced_through_every_step(shaped):
    steps = ["a=fare * 2", "b=a + age", "c=age + 1", "fare=ln(fare + 9)", "d=c * 2"]
    table = shaped(PEOPLE, derive=steps)
    assert made_with(table, ["fare"]) == ["a", "b"]
    assert made_with(table, ["d"]) == ["age", "b", "c"]


@pytest.mark.parametrize(
    ("name", "columns", "setting", "values"),
    [
        ("ratio", ["age", "1st floor"], "", [40, 0, 17 / 3, 16.5]),
        ("difference", ["age", "order"], "", [36, -3, 15, 65]),
        ("log", ["age"], "", list(np.log1p([40, 0, 17, 66]))),
        ("bins", ["fare"], "2.5, 0", ["2.5 or more", "2.5 or more", None, "under 0"]),
        ("date part", ["born"], "Month", [2, 12, None, 6]),
        ("days between", ["born", "seen"], "", [10, 1, None, 0]),
        ("first letter", ["name"], "", ["A", "B", "C", None]),
        ("pattern", ["name"], r"(\w+)\.", ["Mr", "Mrs", "Ms", None]),
        ("merge levels", ["name"], "it's,x=y", cells(PEOPLE["name"])),
    ],
)
def test_each_template_makes_its_column(shaped, name, columns, setting, values):
    step = TEMPLATES[name].step(columns, setting)
    assert cells(shaped(PEOPLE, derive=str(step)).frame[step.name]) == pytest.approx(values)


def test_a_preview_shows_some_rows_and_why_they_fail(shaped):
    table = shaped(PEOPLE)
    found = preview(table, "fare / age", [1, 0])
    assert cells(found.table.frame.iloc[:, -1]) == [None, 0.2]
    assert (found.failed, found.cause) == (1, "the result is not a finite number")
    assert [text for text, _ in completions(table, "se")] == ["seen", '"Sepal.Length"', "second("]
