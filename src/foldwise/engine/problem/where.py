"""Row filters: plain comparisons, which are parsed and never evaluated as code."""

import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.predictions import Array
from foldwise.errors import InputError, suggest

_COMPARE = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_SIGN = re.compile("<=|>=|!=|==|<|>|=")


@dataclass(frozen=True)
class Condition:
    """A missing cell passes `!=` and fails every other comparison, as in pandas."""

    column: str
    sign: str
    value: float | str
    """A number, a level as the file spells it, or a date as ISO text."""

    def passes(self, table: Table) -> Array:
        """Return whether each row passes."""
        passed: Any = _COMPARE[self.sign](table.frame[self.column], self.value)
        mask: Array = passed.to_numpy(dtype=bool)
        return mask


def passing(table: Table, texts: Iterable[str], option: str) -> Array:
    """Return whether each row passes all the comparisons of an option."""
    try:
        passed: Array = np.all([parse_condition(table, t).passes(table) for t in texts], axis=0)
    except InputError as error:
        raise InputError(str(error), option) from None
    return passed


def parse_condition(table: Table, text: str) -> Condition:
    """Parse a condition such as `Age >= 18`. The column's name may itself contain an operator."""
    refusal = InputError(f'"{text}" is not a comparison. Write one such as Age>=18.', "where")
    for sign in reversed(list(_SIGN.finditer(text))):
        try:
            column = table.find(_unquoted(text[: sign.start()]), "where")
        except InputError as error:
            refusal = error
            continue
        compare = "==" if sign[0] == "=" else sign[0]
        value = _value(table, column, compare, _unquoted(text[sign.end() :]))
        return Condition(column, compare, value)
    raise refusal


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`" else text


def _value(table: Table, column: str, sign: str, text: str) -> float | str:
    kind = table.columns[column].kind
    if not text:
        raise InputError(f'Give a value to compare "{column}" with.', "where")
    if kind in (Kind.NUMERIC, Kind.EMPTY, Kind.DATE):
        try:
            if kind is Kind.DATE:
                return str(pd.to_datetime(text, format="ISO8601"))
            return float(text.replace(table.columns[column].decimal, "."))
        except ValueError:
            wanted = "dates, such as 2020-01-31" if kind is Kind.DATE else "numbers"
            raise InputError(
                f'"{column}" holds {wanted}, so it cannot be compared with "{text}".', "where"
            ) from None
    if sign not in ("==", "!="):
        raise InputError(f'"{column}" holds text, so compare it with = or !=.', "where")
    if kind is Kind.TEXT:
        return text
    return find_label(text, list(table.frame[column].cat.categories), column, "where")


def find_label(text: str, labels: list[str], column: str, option: str) -> str:
    """Return the label that `text` means, whatever its letter case."""
    if text in labels:
        return text
    found = [label for label in labels if _plain(label) == _plain(text)]
    if len(found) != 1:
        raise InputError(f'"{column}" has no value "{text}". {suggest(text, labels)}', option)
    return found[0]


def _plain(label: str) -> str:
    return label.strip().casefold().removesuffix(".0")
