"""Numbers with a mark that changes their meaning, as in <1.0, 10,000+ and 19M."""

from collections.abc import Iterable
from dataclasses import replace

import pyarrow.compute as pc

from foldwise.datasets.cells import Distinct, mask, matching
from foldwise.datasets.kinds.codes import names_a_key
from foldwise.datasets.kinds.rules import ColumnNote, ColumnRules

BOUNDS = (
    (r"^([1-9]\d?\d?)[.,](000)\+$", r"\1\2"),
    (r"^(?:[<>]=?|[≤≥]) ?(-?[$€£¥₹]?[.,]?\d)", r"\1"),
    (r"^([$€£¥₹]?\d[\d., ]*[kKMB%]?)\+$", r"\1"),
)
"""A limit, such as <1.0 or 10,000+, stands for the values beyond it."""
_SHORT = r"^([-+]?[$€£¥₹]?-?(?:\d{1,9}|\d?\d?\d,\d{3})(?:[.,]\d+)?)"
MULTIPLES = (
    (rf"{_SHORT}[kK]$", r"\1e3"),
    (rf"{_SHORT}(?:M| million)$", r"\1e6"),
    (r"^(-?[$€£¥₹][\d.,]+)m$", r"\1e6"),
    (rf"{_SHORT}(?:B|bn| billion)$", r"\1e9"),
    (rf"{_SHORT}万$", r"\1e4"),
    (rf"{_SHORT}[亿億]$", r"\1e8"),
)
FLAG = (r"^(-?[\d.,]*\d)(?:\*+| ?\[\w\w?\]| \(?[bepru][bep]?\)?)$", r"\1")
"""A footnote mark, or a statistical flag such as the p of provisional."""
DEBITS = ((r"(?i)^([\d.,]+) ?dr$", r"-\1"), (r"(?i)^([\d.,]+) ?cr$", r"\1"))
HUNDREDTHS = (r"(\d) ?%", r"\1e-2")
_PERIODS = "(day|week|month|year|hour)"
_SINGULAR = (rf"^1 {_PERIODS}$", r"1 \1s")

Rewrite = tuple[str, str]

_NOTES = {
    "Limits such as <1.0 or 100+ are read as the limit itself": BOUNDS,
    "Suffixes such as k, M and B are read as thousands, millions and billions": MULTIPLES,
    "12% is read as 0.12, since the first file had such shares,": (HUNDREDTHS,),
    "Flags such as the p of 1.5 p are taken off the numbers": (FLAG,),
    "Debits (Dr) are read as negative, and credits (Cr) as positive,": DEBITS,
}


def without_marks(column: Distinct, rules: ColumnRules) -> tuple[Distinct, list[Rewrite]]:
    """Make numbers of cells such as <1.0 and 19M, unless they are levels such as 3+ and >50K."""
    like, marks = rules.like, [*BOUNDS, *MULTIPLES]
    if like and like.strays and like.rewrites is None:
        marks = []  # The model has learned such cells as missing.
    elif like and like.symbol in ("k", "K", "M", "B", "bn", "million", "billion"):
        marks = [*BOUNDS]
    if like and like.symbol != "%" and (rules.percentages if like.shares is None else like.shares):
        marks.append(HUNDREDTHS)
    if like:
        marks += [own for own in DEBITS if own in (like.rewrites or ())]
        marks += [FLAG] if marks and not like.symbol else []
    else:
        marks += DEBITS if matching(column.texts, DEBITS[0][0]).any() else ()
        bare_rows = column.rows(matching(column.texts, r"^-?[\d.,]+$"))
        marks += [FLAG] if 3 * bare_rows > len(column.codes) else []
    plural = (
        (like.symbol or "").endswith("s") if like else matching(column.texts, f"{_PERIODS}s$").any()
    )
    if plural and marks:
        marks.append(_SINGULAR)
    unmarked, rewrites = _rewritten(column, marks)
    if rules.kind or not rewrites:
        return unmarked, rewrites
    numbers = matching(column.texts, r"\d")
    marked = mask(pc.not_equal(column.texts, unmarked.texts))
    bare = numbers & ~marked
    if bare.any() and set(rewrites) <= {*BOUNDS, FLAG}:
        levels = bare.sum() <= 12 and column.rows(bare) >= 3 * bare.sum()
    elif matching(column.texts, r"\+$").sum() >= max(3, numbers.sum() / 2):
        levels = False
    else:
        # Beside 12A and 12C, 12B is a seat.
        lettered = matching(unmarked.texts, r"^\d+[A-Z]$").sum() > marked.sum() / 4
        few = numbers.sum() <= 12 and column.rows(numbers) >= 3 * numbers.sum()
        levels = lettered or few or numbers.sum() < 3 or names_a_key(rules.name)
    return (column, []) if levels else (unmarked, rewrites)


def mark_notes(rewrites: list[Rewrite]) -> list[ColumnNote]:
    """Return a note for each kind of mark that was read."""
    return [ColumnNote(what, "kind") for what, own in _NOTES.items() if set(own) & set(rewrites)]


def _rewritten(column: Distinct, rewrites: Iterable[Rewrite]) -> tuple[Distinct, list[Rewrite]]:
    """Return the column with each replacement made in turn, and those that changed a cell."""
    texts, used = column.texts, []
    for rewrite in rewrites:
        if matching(texts, rewrite[0]).any():
            texts = pc.replace_substring_regex(texts, *rewrite)
            used.append(rewrite)
    return replace(column, texts=texts), used
