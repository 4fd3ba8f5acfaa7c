"""The tokens that mean a missing value."""

import re
from collections.abc import Collection
from dataclasses import dataclass

MISSING = frozenset(
    {
        "?", "...", "…", "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "NaN", "nan", "NAN",
        "-nan", "NaT", "<NA>", "NULL", "null", "(null)", "\\N", "#N/A", "#NA", "#DIV/0!", "#VALUE!",
        "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!", "#NV", "#WERT!",
        "#BEZUG!", "#ZAHL!", "#VALEUR!", "#NOMBRE!", "#N/D", "#¡DIV/0!", "#¡VALOR!", "#¡REF!",
        "#VALORE!", "#VALOR!", "#N/B", "#DEEL/0!", "#WAARDE!",
    }
)  # fmt: skip
"""Missing in a column of any kind."""

MAYBE_MISSING = frozenset(
    {
        "-", "--", "---", "–", "—", ".", "..", "*", "??", "none", "null", "nil", "missing",
        "unknown", "undefined", "na", "n/a", "n.a.", "n.a", "nan", "nd", "n.d.", "n/d",
        "not available", "inf", "-inf", "+inf", "infinity", "-infinity", "+infinity", "∞", "-∞",
        ":", "1.#inf", "-1.#inf", "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan", "***", "*****", "(x)",
    }
)  # fmt: skip
"""In any letter case: missing among numbers and dates, and a value among words."""

_SALES_REGION = re.compile(r"(?i)(emea|apac|apjc?|aspac|latam|anz|mena)\b")
_REGION = re.compile(r"(?i)eu|eur|euw|eune|sa|sea|oce|row|jp|afr|europe|asia|africa|oceania")
_NORTH_AMERICA = re.compile(r"(?i)(north.?)?amer|n(or)?am$")


@dataclass(frozen=True)
class MissingTokens:
    """The spellings of missing in one column: the usual ones, and the user's changes to them."""

    added: frozenset[str] = frozenset()
    kept: frozenset[str] = frozenset()

    def among_numbers(self, cell: str) -> bool:
        """Return whether a cell means a missing value in a numeric or date column."""
        usual = cell in MISSING or cell.lower() in MAYBE_MISSING
        return cell in self.added or (usual and cell not in self.kept)

    def among_words(self) -> frozenset[str]:
        """Return the cells that are missing in a column of words."""
        return (MISSING - self.kept) | self.added


def is_code(cell: str, others: Collection[str]) -> bool:
    """Return whether "NA" is Namibia among two-letter codes, or North America among regions.

    Capitals alone tell nothing: R writes NA for a missing value among MALE and FEMALE too.
    """
    if cell not in ("NA", "na") or not others:
        return False
    code = re.compile("[A-Z]{2}" if cell == "NA" else "[a-z]{2}")
    if sum(code.fullmatch(other) is not None for other in others) >= 0.9 * len(others):
        return True
    regions = [other for other in others if _REGION.fullmatch(other)]
    regional = any(map(_SALES_REGION.match, others)) or 2 * len(regions) >= max(len(others), 3)
    return regional and not any(map(_NORTH_AMERICA.match, others))
