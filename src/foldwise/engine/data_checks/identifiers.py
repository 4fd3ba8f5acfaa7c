"""The check for identifiers: row numbers, keys and names."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Finding, Fix, Severity
from foldwise.engine.data_checks.check import DataCheck, Exclusion, drop
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import (
    Floats,
    Ints,
    as_codes,
    count_values,
    crosstab,
    ranks,
    subsample,
)

# Names are matched as lower-case words with spaces between them.
KEY_NAME = re.compile(
    r"(^| )(id|uid|uuid|guid)( \d+)?$|^id |^(key|pk|index|idx|row ?(names?|num|number|no)?)$"
    r"|^unnamed( \d+)?$|^(s|sr|sl) ?no$| (key|pk)$"
)
LIKELY_KEY_NAME = re.compile(
    r"(^| )(no|nr|num|number|code|ref|serial|account|customer|invoice|order|patient|phone|sku"
    r"|ssn|subject|ticket|case|obs|record)$"
    r"|(?<!pa)(?<!\ba)(?<!ac)(?<!um)(?<!ip)(?<![lo]u)(?<![blmorv])id$"
    r"|(user|member|customer|order|item|email)id$"
)
MEASURE_NAME = re.compile(r"(^| )(age|year|yr|time|day|week|month|quarter|hour)s?( |$)|^t$")
RANK_NAME = re.compile(r"rank(s|ing)?( |$)|(^| )(rk|pos|position|place|pick|seed)( |$)")
YEARS = (1500, 2100)
IDEOGRAPHS = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


def _find(data: CheckedRows, names: Sequence[str]) -> Iterator[Exclusion]:
    for name in names:
        kind, fix = data.kind(name), drop([name])
        if kind in (Kind.CATEGORY, Kind.TEXT) and _is_label(data, name):
            message = f"{name} looks like an identifier: short text that seldom repeats."
            yield Exclusion(message, (name,), fix, reason="identifier")
        elif kind is not Kind.NUMERIC or not _whole(data.sample.values(name)):
            continue
        elif _is_key(data, name) and not _is_measured(data, name):
            message = f"{name} looks like an identifier, by its name and its distinct values."
            yield Exclusion(message, (name,), fix, reason="identifier")
        elif _is_row_number(data, name) and not _is_measured(data, name):
            # In a table of x and y alone, an x of 1, 2, 3 is the measurement.
            yield Exclusion(
                f"{name} only numbers the rows.",
                (name,),
                fix,
                reason="identifier",
                last_resort=True,
            )


def _find_repeated(data: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    for name in data.of_kind(names, Kind.NUMERIC, Kind.CATEGORY, Kind.TEXT):
        if KEY_NAME.search(name_words(name)) and _whole(data.sample.values(name)):
            _, counts = count_values(data.values(name))
            if 20 <= len(counts) <= counts.sum() / 2:
                message = (
                    f"{name} looks like a key that several rows share ({len(counts):,} values). "
                    "With such rows on both sides of a split, scores flatter the model."
                )
                yield Finding(message, (name,), Fix(f"Split by {name}", {"group": name}))


def name_words(name: str) -> str:
    """Return a column name as lower-case words with spaces between them."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no ")
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _whole(values: Floats) -> bool:
    return not (np.abs(values - np.rint(values)) > 0).any()


def _mostly_distinct(distinct: int, filled: int) -> bool:
    return distinct > filled / 2 + 5 or distinct == filled >= 5


def _is_key(data: CheckedRows, name: str) -> bool:
    words = name_words(name)
    if KEY_NAME.search(words):
        return _mostly_distinct(*data.distinct_and_filled(name))
    if LIKELY_KEY_NAME.search(words):
        distinct, filled = data.distinct_and_filled(name)
        return filled >= 30 and distinct >= 0.9 * filled
    return False


def _is_measured(data: CheckedRows, name: str) -> bool:
    """Return whether a column of distinct integers is a rank or a measurement, not a key.

    A key is related to the target only through the order of the file.
    """
    words, survey = name_words(name), data.survey
    if KEY_NAME.search(words) or name == "column_1":
        return False
    x, ranking = survey.values(name), bool(RANK_NAME.search(words))
    filled = ~np.isnan(x)
    x, targets = x[filled], [survey.values(target)[filled] for target in survey.target]
    numeric = data.task is Task.REGRESSION
    if abs(_rank_correlation(x, np.arange(len(x), dtype=float))) > 0.9:
        return ranking and not any(_sorted_by(x, y, numeric) for y in targets)
    # Row numbers from before a shuffle leak the target if the file was sorted by it.
    if any(_sorted_by(x, y, numeric) for y in targets):
        return numeric  # the leak check reports it instead
    return ranking or any(_related(data, x, y, numeric) for y in targets)


def _rank_correlation(x: Floats, y: Floats) -> float:
    with np.errstate(all="ignore"):
        return float(np.corrcoef(ranks(x), ranks(y))[0, 1])


def _sorted_by(x: Floats, y: Floats, numeric: bool) -> bool:
    """Return whether putting the rows in the order of x sorts y, or gathers its classes."""
    if numeric:
        return abs(_rank_correlation(x, y)) > 0.99
    changes = np.count_nonzero(np.diff(y[np.argsort(x)]))
    _, counts = count_values(y)
    by_chance = len(y) - (counts**2).sum() / len(y)
    return bool(changes <= max(len(counts), by_chance / 10))


def _related(data: CheckedRows, x: Floats, y: Floats, numeric: bool) -> bool:
    """Return whether y varies with x beyond chance, along a trend or between fifths of x."""
    if data.beyond_chance(-(len(x) - 1) * _rank_correlation(x, y) ** 2 / 2):
        return True
    counts = crosstab(_fifths(x), _fifths(y) if numeric else as_codes(y))
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(x)
    statistic = ((counts - expected) ** 2 / np.maximum(expected, 1)).sum()
    freedom = max(1, (counts.shape[0] - 1) * (counts.shape[1] - 1))
    ratio = max(1, statistic / freedom)
    return data.beyond_chance(freedom / 2 * (1 - ratio + np.log(ratio)))  # Chernoff's bound


def _fifths(values: Floats) -> Ints:
    return as_codes((ranks(values) - 1) * 5 // len(values))


def _is_row_number(data: CheckedRows, name: str) -> bool:
    if MEASURE_NAME.search(name_words(name)) or not data.confirms(_filled_and_distinct, name):
        return False
    values, height = data.values(name), len(data.table.frame)
    low, high = values.min(), values.max()
    rising = bool((np.diff(values) > 0).all())
    if len(values) >= (4 if rising else 30) and low >= 0 and high <= height:
        return True
    if YEARS[0] <= low and high <= YEARS[1]:
        return False
    header = list(data.table.columns)
    if name != header[0]:
        return len(values) >= 100 and bool(np.ptp(values - data.rows) == 0)
    if name == "column_1" and header[1:2] != ["column_2"]:
        return True  # The one nameless column is the index that pandas and R write.
    return len(values) >= 50 and high - low <= 1.1 * height


def _filled_and_distinct(values: Floats) -> bool:
    return len(count_values(values)[0]) == len(values) > 0


def _is_label(data: CheckedRows, name: str) -> bool:
    sampled, counts = count_values(data.sample.values(name))
    if len(sampled) < 0.4 * counts.sum():
        return False
    column = data.table.frame[name].iloc[subsample(data.rows, 2000)]
    cells = [str(cell) for cell in column.dropna().iloc[:200]]
    if is_prose(cells):
        return False
    # If a large sample is almost all distinct, skip counting the other rows.
    distinct, filled = data.survey.distinct_and_filled(name)
    return distinct >= max(5000, 0.999 * filled) or _mostly_distinct(
        *data.distinct_and_filled(name)
    )


def is_prose(cells: Sequence[str]) -> bool:
    """Return whether cells are sentences, as opposed to names or addresses."""
    text = " ".join(cells)
    if len(IDEOGRAPHS.findall(text)) > 8 * len(cells):
        return True
    words = text.split()
    plain = sum(word[0].isalpha() and not word[0].isupper() for word in words)
    length = len(words) / max(1, len(cells))
    phrases = length >= 3.5 or (length >= 3 and len(set(words)) < len(words) / 6)
    return length >= 7 or (phrases and plain > len(words) / 2)


IDENTIFIER = DataCheck(
    code="identifier",
    severity=Severity.WARNING,
    help="A row number, key or name lets a model memorise rows, and says nothing of new ones.",
    screen=_find,
    advise=_find_repeated,
)
