"""Telling digits that are codes from digits that are numbers."""

import re

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from foldwise.datasets.cells import Distinct, matching

EXACT = 2**53
"""From here up, a float cannot hold every whole number."""

_NAMES_A_CODE = re.compile(
    r"(?i)(id|code|cd|no|nr|num|number|key|fp)\b|zip|post|phone|fips|#|\b(cod|id|plz|cep|cp|pin|"
    r"sku|ssn|ref|account|county|state|district|region|tract|store|station|site|branch|dep(t|art"
    r"ment)|product|item|customer|patient|subject|diag|icd|class|type|group|category|label)"
)
_KEY_WORDS = r"(?i)\b(id|no|nr|number|code|key|ref|serial|sku|version|seat|flat|apt|room)\W*$"


def names_a_key(name: str) -> bool:
    """Return whether a name, such as order_id, says that its cells are labels."""
    return re.search(_KEY_WORDS, _words(name)) is not None


def _words(name: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name)


def are_codes(name: str, column: Distinct, values: NDArray[np.float64]) -> bool:
    """Return whether reading numbers would lose a key's leading zeros, or its last digits."""
    read = np.isfinite(values)
    if not (matching(column.texts, r"^\d+$") == read).all():
        return False
    if values[read].max() >= (2**63 if read.all() else EXACT):
        return True
    return is_zero_padded(column) and not _are_measurements(name, column, values)


def is_zero_padded(column: Distinct) -> bool:
    """Return whether some whole number starts with a zero."""
    return bool(matching(column.texts, r"^0\d+$").any())


def _are_measurements(name: str, column: Distinct, values: NDArray[np.float64]) -> bool:
    """Return whether zeros only fill a fixed width, as loggers and mainframes write numbers."""
    read = np.isfinite(values)
    distinct, rows = np.unique(values[read]), column.rows(read)
    widths = pc.unique(pc.binary_length(column.texts.filter(read))).to_pylist()
    if len(widths) > 1 or _NAMES_A_CODE.search(_words(name)):
        return False
    levels = len(distinct) <= max(12, min(50, rows / 4))
    numbering = distinct[0] == 1 and distinct[-1] == len(distinct)
    # Postal codes and keys use nearly all of their five or more digits.
    full = widths[0] >= 5 and np.median(distinct) >= 10 ** (widths[0] - 2)
    return not (levels or numbering or full or len(distinct) == rows)
