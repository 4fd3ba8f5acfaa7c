"""Quick tests of single cells, used to find the table in a file. They decide no kinds."""

import re
from collections.abc import Sequence
from functools import lru_cache

from foldwise.datasets.missing import MAYBE_MISSING, MISSING

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)

_NUMBER = r"[-+−(]?[$€£¥₹]?\s?[-−]?[.,]?\d[\d.,'’ \xa0\u202f]*(?:e[-+]?\d+)?\s?[%$€£¥₹円元]?\)?"
_DATE = rf"\d{{8}}t\d{{4,6}}z?|\d+[-/:]\d[-\d/:.+ tz]*(?:[ap]m)?|\d*[- ]?{MONTH}[- ,]+\d[\d ,:]*"
_NUMBER_OR_DATE = re.compile(rf"{_NUMBER}|{_DATE}|\d{{4}}年\d\d?月(\d\d?日)?", re.IGNORECASE)


@lru_cache(maxsize=2**14)
def is_number(cell: str) -> bool:
    """Return whether a cell without padding looks like a number, a date or a time."""
    if cell.replace(".", "", 1).isdecimal():
        return True
    return len(cell) < 50 and _NUMBER_OR_DATE.fullmatch(cell) is not None


def is_date(number: str) -> bool:
    """Return whether a cell that passes `is_number` is a date or a time."""
    return re.fullmatch(rf"(?!\d+\.\d+\.\d{{4}}){_NUMBER}", number, re.IGNORECASE) is None


def is_word(cell: str) -> bool:
    """Return whether a cell without padding is not a number, a date or a missing value."""
    missing = not cell or cell in MISSING or cell.lower() in MAYBE_MISSING
    return not missing and not is_number(cell)


def is_measure(cell: str) -> bool:
    """Return whether a word may stand for a number, as <0.5, 12 kg and the key C536 do."""
    return re.fullmatch(r"([<>~≤≥=]*\s?[-+$€£]?\.?|[A-Z]{1,3}-?)\d\S*( \S+)?", cell) is not None


def is_rule(cell: str) -> bool:
    """Return whether a cell without padding is a line drawn in dashes or the like."""
    return re.fullmatch(r"[-=:+*_]{3,}", cell) is not None


def holds_numbers(cells: Sequence[str]) -> bool:
    """Return whether a column has numbers or dates, and at least as many of them as words."""
    numbers = sum(map(is_number, cells))
    return numbers > 0 and (2 * numbers >= len(cells) or numbers >= sum(map(is_word, cells)))
