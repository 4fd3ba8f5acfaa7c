"""What an editor of expressions needs: a preview, words to complete and the usual expressions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.datasets.table import Table
from foldwise.errors import InputError
from foldwise.recipe.derive import evaluate, first_failure
from foldwise.recipe.expression import check_expression, spelled
from foldwise.recipe.functions import FUNCTIONS
from foldwise.recipe.query import string
from foldwise.recipe.spec import Derive

_PREVIEW = "(preview)"
_NUMBER, _DATE = (Kind.NUMERIC,), (Kind.DATE,)
_WORDS = (Kind.CATEGORY, Kind.TEXT)
DATE_PARTS = ("year", "quarter", "month", "week", "day", "dayname", "dayofyear", "hour", "minute")


@dataclass(frozen=True, eq=False)
class Preview:
    """An expression's result on some rows."""

    table: Table
    """Those rows of the columns that the expression uses, and the result as the last column."""
    failed: int
    cause: str
    """Why it failed, if it did on any of them."""


def preview(table: Table, expression: str, rows: Sequence[int]) -> Preview:
    """Return the result on the rows at some positions, or raise an InputError that says why not."""
    checked = check_expression(table, expression)
    frame = table.frame[list(checked.columns)].take(list(rows)).reset_index(drop=True)
    some = Table(
        name=table.name, frame=frame, columns={n: table.columns[n] for n in checked.columns}
    )
    step, values = evaluate(checked, some, Derive(_PREVIEW, expression), ReadOptions())
    shown = replace(
        some, frame=frame.assign(**{_PREVIEW: values}), columns=some.columns | step.outputs
    )
    return Preview(shown, step.missed, first_failure(checked, frame) if step.missed else "")


def completions(table: Table, start: str) -> list[tuple[str, str]]:
    """Return what to type and what it is, for the columns and then functions that start so."""
    start = start.lstrip('"').casefold()
    columns = [
        column for name, column in table.columns.items() if name.casefold().startswith(start)
    ]
    return [
        *((spelled(column.name), str(column.kind)) for column in columns),
        *((f"{name}(", usage) for name, usage in FUNCTIONS.items() if name.startswith(start)),
    ]


@dataclass(frozen=True)
class Template:
    """A usual expression, for those who know no SQL."""

    help: str
    columns: tuple[tuple[Kind, ...], ...]
    """The kinds that each column to choose may have."""
    name: str
    """The new column's, with {0} and {1} for the columns and {setting} for the setting."""
    write: Callable[..., str]
    setting: str = ""
    """What else to ask for, if anything."""
    example: str = ""

    def step(self, columns: Sequence[str], setting: str = "") -> Derive:
        """Return the step for the chosen columns, or raise an InputError about the setting.

        >>> str(TEMPLATES["ratio"].step(["price", "floor area"]))
        'price_per_floor area=price / "floor area"'
        """
        setting = setting.strip()
        if self.setting and not setting:
            raise InputError(f"Give {self.setting}, such as {self.example}.")
        expression = self.write(*map(spelled, columns), *([setting] if self.setting else []))
        return Derive(self.name.format(*columns, setting=setting).replace("=", " "), expression)


def _bins(column: str, setting: str) -> str:
    try:
        edges = sorted({float(edge) for edge in setting.split(",")})
    except ValueError:
        edges = [math.nan]
    if not all(map(math.isfinite, edges)):
        raise InputError("Give the numbers to cut at, such as 18,65.")
    texts = [f"{edge:.15g}" for edge in edges]
    labels = [f"under {texts[0]}", *map(" to ".join, pairwise(texts))]
    cases = (f"when {column} < {e} then '{label}'" for e, label in zip(texts, labels, strict=True))
    return f"case {' '.join(cases)} when {column} >= {texts[-1]} then '{texts[-1]} or more' end"


def _date_part(column: str, part: str) -> str:
    if part.lower() not in DATE_PARTS:
        raise InputError(f"Choose from: {', '.join(DATE_PARTS)}.")
    return f"{part.lower()}({column})"


def _pattern(column: str, pattern: str) -> str:
    group = ", 1" if "(" in pattern.replace("\\(", "").replace("(?", "") else ""
    return f"regexp_extract({column}, {string(pattern)}{group})"


def _merged(column: str, setting: str) -> str:
    cases = []
    for part in filter(str.strip, setting.split(";")):
        levels, _, new = (side.strip() for side in part.rpartition("="))
        if not (levels and new):
            raise InputError("Give the levels and their new name, such as Mlle,Ms=Miss.")
        listed = ", ".join(string(level.strip()) for level in levels.split(","))
        cases.append(f"when {column} in ({listed}) then {string(new)}")
    return f"case {' '.join(cases)} else {column} end"


TEMPLATES: dict[str, Template] = {
    "ratio": Template("One number over another.", (_NUMBER,) * 2, "{0}_per_{1}", "{} / {}".format),
    "difference": Template(
        "One number less another.", (_NUMBER,) * 2, "{0}_minus_{1}", "{} - {}".format
    ),
    "log": Template("The natural log of 1 + a number.", (_NUMBER,), "log_{0}", "ln(1 + {})".format),
    "bins": Template(
        "A number cut into ranges.", (_NUMBER,), "{0}_bin", _bins, "the numbers to cut at", "18,65"
    ),
    "date part": Template(
        "A date's year, month, weekday or hour.",
        (_DATE,),
        "{0}_{setting}",
        _date_part,
        "the part",
        "month",
    ),
    "days between": Template(
        "The days from one date to another.",
        (_DATE,) * 2,
        "days_{0}_to_{1}",
        "date_diff('day', {}, {})".format,
    ),
    "first letter": Template(
        "A text's first letter.", (_WORDS,), "{0}_first", "left({}, 1)".format
    ),
    "pattern": Template(
        "The part of a text that a regular expression, or its first group, matches.",
        (_WORDS,),
        "{0}_part",
        _pattern,
        "the pattern",
        r"(\w+)\.",
    ),
    "merge levels": Template(
        "Several levels as one.",
        (_WORDS,),
        "{0}",
        _merged,
        "the levels and their new name",
        "Mlle,Ms=Miss; Mme=Mrs",
    ),
}
