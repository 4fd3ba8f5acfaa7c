"""Finds a subject column: an ID whose rows have similar targets, such as a patient's."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from operator import attrgetter

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.data_checks.identifiers import is_prose, name_words
from foldwise.engine.predictions import Array
from foldwise.engine.setup.fair_split import target_similarity
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import Floats, Ints, as_floats, subsample

SAMPLE_ROWS = 1000
MANY = 20
FEW = 15
"""With fewer subjects than this, other columns must also be constant within each."""
MOST_TRAITS = 12
MOST_COUNTED = 30
MOST_CELLS = 20_000_000
"""The most cells that are read in search of a subject column with an ordinary name."""
_SUFFIX = r"( ?(id|uid|key|code|no|nr|nbr|num|number|name))"
_INDIVIDUALS = (
    "(subj(ect)?|patient|participant|person|individual|respondent|user|customer|client|member"
    "|employee|student|pupil|player|speaker|donor|volunteer|child|animal|mouse|rat|chick"
    "|household|firm|account|device|session)"
)
_INDIVIDUAL = re.compile(rf"(^{_INDIVIDUALS}|(^| ){_INDIVIDUALS}{_SUFFIX}|^[ps]?id)( \d+)?$")
_KEY = re.compile(
    r"(^| )(id|uid|uuid|guid|key|mrn)( \d+)?$|^id |^id(code|num|no|nr)$"
    r"|\w\wid$(?<![almopuv]id)(?<!acid)(?<![bg]rid)|schoolid$"
)
_THING = re.compile(
    r"(school|hospital|clinic|family|company|store|shop|site|plot|batch|machine|engine|sensor"
    rf"|station){_SUFFIX}?"
)
_CATEGORY = re.compile(
    r"(^| )(team|club|neighbou?rhood|district|borough|suburb|city|town|region|zone|area|zip|postal"
    r"|zipcode|postcode|category|cat|class|type|kind|genre|group|brand|make|manufacturer|model"
    r"|species|breed|variety|colou?r|occupation|job|title|industry|sector|department|dept|language"
    r"|nationality|status|level|grade|treatment|diagnosis|origin|dest(ination)?|first ?name)"
    rf"{_SUFFIX}?( \d+)?$"
)
_SET = re.compile(r"group( (id|key|no|nr|num|number))?|(class|job|title) id")
"""Names that fit a category and a key equally well."""
_MEASURE = re.compile(
    r"(^| )(age|year|yr|date|time|day|week|month|quarter|hour|period|income|price|distance)s?$"
)


class Naming(IntEnum):
    """What a column's name says that it holds."""

    NOTHING = 0
    KEY = 1
    INDIVIDUAL = 2


# For each kind of name: the fewest recurring subjects, the smallest share of the rows in them, and
# the smallest intraclass correlation. An ID-like name lowers all three.
_NEEDS = {
    Naming.NOTHING: (15, 0.6, 0.1),
    Naming.KEY: (8, 0.25, 0.03),
    Naming.INDIVIDUAL: (8, 0.15, 0.02),
}


@dataclass(frozen=True)
class Subjects:
    """A column of recurring subjects."""

    column: str
    count: int
    evident: bool
    """Whether its own name or values mark it as an ID, without help from other columns."""
    similarity: float


def find_subjects(
    table: Table,
    rows: Ints,
    y: Array,
    task: Task,
    names: Sequence[str],
    wanted: Collection[str] = (),
) -> Subjects | None:
    """Return the likeliest subject column among `names`, given the target `y` of `rows`.

    A column that is `wanted` as a feature counts only if it is named like an ID.
    """
    sample = subsample(rows, SAMPLE_ROWS)
    namings = {name: _naming(table, name) for name in names}
    # IDs are usually near the first or last column, so examine those first.
    inwards = sorted(range(len(names)), key=lambda at: min(at, 3 * (len(names) - at)))
    for naming in sorted(Naming, reverse=True):
        found, budget = [], min(100, max(10, MOST_CELLS // len(rows)))
        for name in (names[at] for at in inwards if namings[names[at]] is naming):
            if (naming or name not in wanted) and _may_be_key(table, name, sample, naming):
                found.append(_examine(table, name, naming, rows, y, task))
                if len(found) == budget:
                    break
        if best := max(filter(None, found), key=attrgetter("evident", "similarity"), default=None):
            return best
    return None


def names_individuals(name: str) -> bool:
    """Return whether a column is named like an ID of individuals, such as patients or users."""
    return bool(_INDIVIDUAL.search(name_words(name)))


def _naming(table: Table, name: str) -> Naming | None:
    """Return what the name says, or None if it names a category or a measurement."""
    words = name_words(name)
    if _SET.fullmatch(words):
        return Naming.NOTHING
    if _CATEGORY.search(words) or _MEASURE.search(words):
        return None
    if names_individuals(name):
        return Naming.INDIVIDUAL
    # A number called "school" or "family" may instead be years of schooling or a size.
    thing = _THING.fullmatch(words) and (
        table.columns[name].kind is not Kind.NUMERIC
        or (words != "engine" and table.frame[name].nunique() > MOST_COUNTED)
    )
    return Naming.KEY if thing or _KEY.search(words) else Naming.NOTHING


def _may_be_key(table: Table, name: str, sample: Ints, naming: Naming) -> bool:
    kind, column = table.columns[name].kind, table.frame[name]
    if kind not in (Kind.NUMERIC, Kind.CATEGORY, Kind.TEXT):
        return False
    values = as_floats(column, sample)
    values = values[~np.isnan(values)]
    counts = np.unique_counts(values).counts
    if len(counts) < _NEEDS[naming][0] or (values % 1).any():
        return False
    if counts.max() > (0.4 if naming else 0.15) * len(values):
        return False
    return kind is Kind.NUMERIC or not is_prose(_labels(table, name, sample))


def _labels(table: Table, name: str, rows: Ints) -> list[str]:
    return [str(cell) for cell in table.frame[name].iloc[subsample(rows, 200)].dropna()]


def _examine(
    table: Table, name: str, naming: Naming, rows: Ints, y: Array, task: Task
) -> Subjects | None:
    fewest, least_share, least_similarity = _NEEDS[naming]
    values = as_floats(table.frame[name], rows)
    filled = np.flatnonzero(~np.isnan(values))
    codes: Ints
    codes, levels = pd.factorize(values[filled], sort=True)
    sizes = np.bincount(codes)
    recurs = sizes[codes] > 1
    if np.count_nonzero(sizes > 1) < fewest or recurs.sum() < least_share * len(rows):
        return None
    numeric = table.columns[name].kind is Kind.NUMERIC
    shaped = bool(naming) or _has_shape_of_key(codes, levels if numeric else None)
    if not shaped and (len(sizes) < MANY or (numeric and not _is_even(levels, sizes))):
        return None
    chosen = np.flatnonzero(recurs)[target_similarity.whole_groups(codes[recurs])]
    codes, y = target_similarity.recoded(codes[chosen]), y[filled[chosen]]
    if task is Task.MULTICLASS and _names_classes(codes, y):
        return None
    scores = target_similarity.as_scores(y, task)
    shared = target_similarity.within(scores, codes)
    # In a measurement, neighbouring values have similar targets too. In an ID they do not.
    may_measure = numeric and (not naming or _THING.fullmatch(name_words(name)))
    if may_measure and target_similarity.adjacent(scores, codes) > shared / 2:
        return None
    if shared < least_similarity:
        return None
    doubtful = not shaped or (naming is Naming.KEY and np.count_nonzero(sizes > 1) < FEW)
    if doubtful and not _is_recognisable(table, name, rows[filled[chosen]], codes):
        return None
    if not target_similarity.beyond_chance(partial(target_similarity.within, codes=codes), scores):
        return None
    return Subjects(name, len(sizes), shaped, shared)


def _has_shape_of_key(codes: Ints, numbers: Floats | None) -> bool:
    """Return whether the values recur like IDs: balanced, numerous or in consecutive rows."""
    sizes = np.bincount(codes)
    balanced = np.bincount(sizes).max() >= 0.8 * len(sizes)
    together = np.count_nonzero(np.diff(codes)) < 1.2 * len(sizes)
    if len(sizes) < MANY:
        return bool(balanced and together)
    many = len(sizes) >= 3 * sizes.mean()
    if numbers is None:
        return bool(balanced or many or (together and len(sizes) >= sizes.mean()))
    return bool(balanced or (many and (together or _is_even(numbers, sizes))))


def _is_even(numbers: Floats, sizes: Ints) -> bool:
    """Return whether the numbers are spread uniformly, as IDs are and measurements are not."""
    spread = (numbers - numbers[0]) / (numbers[-1] - numbers[0])
    return bool(np.abs(spread - np.cumsum(sizes) / sizes.sum()).max() < 0.15)


def _is_recognisable(table: Table, key: str, rows: Ints, codes: Ints) -> bool:
    """Return whether most numeric columns are nearly constant within each value of `key`."""
    numeric = [n for n, own in table.columns.items() if own.kind is Kind.NUMERIC and n != key]
    columns = (as_floats(table.frame[name], rows) for name in numeric[:MOST_TRAITS])
    traits = (target_similarity.as_scores(np.nan_to_num(each), Task.REGRESSION) for each in columns)
    steady = [target_similarity.within(trait, codes) >= 0.7 for trait in traits]
    return sum(steady) >= max(3, len(steady) / 2)


def _names_classes(codes: Ints, y: Array) -> bool:
    """Return whether most classes have a single subject, so that grouping would hide classes."""
    pairs = np.unique(y.astype(np.int64) * len(codes) + codes)
    return bool(np.median(np.unique_counts(pairs // len(codes)).counts) < 2)
