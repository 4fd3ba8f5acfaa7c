"""Columns that name a row instead of describing it."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Fix, Severity
from foldwise.engine.arrays import Floats, tally, thin
from foldwise.engine.checks.check import Check, Finding, drop
from foldwise.engine.checks.evidence import Evidence

# Names are matched as lower-case words with spaces between them.
KEY_NAME = re.compile(
    r"(^| )(id|uid|uuid|guid)( \d+)?$|^id |^(key|pk|index|idx|row ?(names?|num|number|no)?)$"
    r"|^unnamed( \d+)?$|^(s|sr|sl) ?no$| (key|pk)$"
)
LIKELY_KEY_NAME = re.compile(
    r"(^| )(no|nr|num|number|code|ref|serial|account|customer|invoice|order|patient|phone|sku"
    r"|ssn|subject|ticket|case|obs|record)$|(?<!pa)(?<!ac)(?<!um)(?<!ip)(?<![lo]u)(?<![blmorv])id$"
    r"|(user|member|customer|order|item|email)id$"
)
MEASURE_NAME = re.compile(r"(^| )(age|year|yr|time|day|week|month|quarter|hour)s?( |$)|^t$")
YEARS = (1500, 2100)
IDEOGRAPHS = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


def _find(evidence: Evidence, names: Sequence[str]) -> Iterator[Finding]:
    for name in names:
        kind, fix = evidence.kind(name), drop([name])
        if kind in (Kind.CATEGORY, Kind.TEXT) and _is_label(evidence, name):
            message = f"{name} looks like an identifier: short text that seldom repeats."
            yield Finding((name,), message, fix, "identifier")
        elif kind is not Kind.NUMERIC or not _whole(evidence.sample.values(name)):
            continue
        elif _is_key(evidence, name):
            message = f"{name} looks like an identifier, by its name and its distinct values."
            yield Finding((name,), message, fix, "identifier")
        elif _is_row_number(evidence, name):
            # In a table of x and y alone, an x of 1, 2, 3 is the measurement.
            yield Finding((name,), f"{name} only numbers the rows.", fix, "identifier", yields=True)


def _find_repeated(evidence: Evidence, names: Sequence[str]) -> Iterator[Finding]:
    for name in evidence.of_kind(names, Kind.NUMERIC, Kind.CATEGORY, Kind.TEXT):
        if KEY_NAME.search(_words(name)) and _whole(evidence.sample.values(name)):
            _, counts = tally(evidence.values(name))
            if 20 <= len(counts) <= counts.sum() / 2:
                message = (
                    f"{name} looks like a key that several rows share ({len(counts):,} values). "
                    "With such rows on both sides of a split, scores flatter the model."
                )
                yield Finding((name,), message, Fix(f"Split by {name}", {"group": name}))


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no ")
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _whole(values: Floats) -> bool:
    return not (np.abs(values - np.rint(values)) > 0).any()


def _mostly_distinct(distinct: int, filled: int) -> bool:
    return distinct > filled / 2 + 5 or distinct == filled >= 5


def _is_key(evidence: Evidence, name: str) -> bool:
    words = _words(name)
    if KEY_NAME.search(words):
        return _mostly_distinct(*evidence.variety(name))
    if LIKELY_KEY_NAME.search(words):
        distinct, filled = evidence.variety(name)
        return filled >= 30 and distinct >= 0.9 * filled
    return False


def _is_row_number(evidence: Evidence, name: str) -> bool:
    if MEASURE_NAME.search(_words(name)) or not evidence.confirms(_filled_and_distinct, name):
        return False
    values, height = evidence.values(name), len(evidence.table.frame)
    low, high = values.min(), values.max()
    rising = bool((np.diff(values) > 0).all())
    if len(values) >= (4 if rising else 30) and low >= 0 and high <= height:
        return True
    if YEARS[0] <= low and high <= YEARS[1]:
        return False
    header = list(evidence.table.columns)
    if name != header[0]:
        return len(values) >= 100 and bool(np.ptp(values - evidence.rows) == 0)
    if name == "column_1" and header[1:2] != ["column_2"]:
        return True  # The one nameless column is the index that pandas and R write.
    return len(values) >= 50 and high - low <= 1.1 * height


def _filled_and_distinct(values: Floats) -> bool:
    return len(tally(values)[0]) == len(values) > 0


def _is_label(evidence: Evidence, name: str) -> bool:
    sampled, counts = tally(evidence.sample.values(name))
    if len(sampled) < 0.4 * counts.sum():
        return False
    column = evidence.table.frame[name].iloc[thin(evidence.rows, 2000)]
    cells = [str(cell) for cell in column.dropna().iloc[:200]]
    if _is_prose(cells):
        return False
    # Thousands of rows with hardly a repeat among them spare a count of all the rest.
    distinct, filled = evidence.survey.variety(name)
    return distinct >= max(5000, 0.999 * filled) or _mostly_distinct(*evidence.variety(name))


def _is_prose(cells: Sequence[str]) -> bool:
    """Tell sentences from names and addresses, which are short or have capitals throughout."""
    text = " ".join(cells)
    if len(IDEOGRAPHS.findall(text)) > 8 * len(cells):
        return True
    words = text.split()
    plain = sum(word[0].isalpha() and not word[0].isupper() for word in words)
    length = len(words) / max(1, len(cells))
    phrases = length >= 3.5 or (length >= 3 and len(set(words)) < len(words) / 6)
    return length >= 7 or (phrases and plain > len(words) / 2)


IDENTIFIER = Check(
    code="identifier",
    severity=Severity.WARNING,
    help="A row number, key or name lets a model memorise rows, and says nothing of new ones.",
    screen=_find,
    advise=_find_repeated,
)
