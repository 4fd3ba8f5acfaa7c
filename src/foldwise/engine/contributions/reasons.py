"""Contributions in words."""

from typing import Any

import numpy as np
import pandas as pd

from foldwise.engine.contributions.explainer import Contributions
from foldwise.text.numbers import number
from foldwise.text.safe import shorten

MISSING_VALUE = "(missing)"
_TEXT_WIDTH = 60


def plain_value(value: Any) -> str | float | None:
    """Return a cell as JSON can hold it."""
    if pd.isna(value):
        return None
    if isinstance(value, int | float | np.number):
        amount = float(value)
        return int(amount) if amount.is_integer() and abs(amount) < 2**53 else amount
    return str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else str(value)


def main_reasons(
    frame: pd.DataFrame, found: Contributions, count: int, *, digits: int
) -> pd.DataFrame:
    """Return each row's largest contributions, such as `Contract = Two year (-0.18)`.

    A feature that contributes nothing is no reason, so a row may have fewer than `count`.
    """
    largest = np.argsort(-abs(found.values), axis=1, kind="stable")[:, :count]
    values = np.take_along_axis(found.values, largest, axis=1)
    words = np.full((len(frame), count), None, dtype=object)
    for at, (name, column) in enumerate(frame.items()):
        row, place = np.nonzero((largest == at) & (abs(values) > 0) & np.isfinite(values))
        codes, cells = pd.factorize(column.iloc[row], use_na_sentinel=False)
        facts = [f"{name} = {_spelled(plain_value(cell))}" for cell in cells]
        words[row, place] = [
            f"{facts[code]} ({'+' * (value > 0)}{number(value, digits)})"
            for code, value in zip(codes.tolist(), values[row, place].tolist(), strict=True)
        ]
    return pd.DataFrame(words, index=frame.index, dtype="str")


def _spelled(value: str | float | None) -> str:
    if isinstance(value, float):
        return f"{value:.7g}" if abs(value) < 1e6 else f"{value:.12g}"
    return MISSING_VALUE if value is None else shorten(str(value), _TEXT_WIDTH)
