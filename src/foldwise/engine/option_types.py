"""The types of an option's value. Each reads typed text or a Python value."""

import csv
import math
import re
from collections.abc import Callable, Container, Iterable, Mapping
from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar

from foldwise.datasets.reading import Kind
from foldwise.engine.spec import ByColumn, Range, Space, Value
from foldwise.errors import InputError, suggest

MAX_POINTS = 10_000

_WORDS: dict[str, Value] = {"none": None, "null": None, "true": True, "false": False}
_RANGE = re.compile(r"(?P<low>[^:]+?)\.\.(?P<high>[^:]+)(?P<rest>(:[^:]+)*)")
_BETWEEN_VALUES = re.compile(r",(?![^()]*\))")
_AND = re.compile(r"(\s+(?:and|&)\s+)", re.IGNORECASE)
_LOGIC = re.compile(r"[\s)](?:or|between|\|)[\s(]|\bcase\s", re.IGNORECASE)


def read_value(given: object) -> Value:
    """Return a parameter's value. Infinity stays a word, since JSON has no number for it.

    >>> [read_value(text) for text in ("10", "1e-3", "None", "rbf")]
    [10, 0.001, None, 'rbf']
    """
    if given is None or isinstance(given, bool):
        return given
    if isinstance(given, Integral):
        return int(given)
    if isinstance(given, list | tuple):
        return ("," if all(isinstance(each, str) for each in given) else "x").join(map(str, given))
    text = str(given).strip().strip("'\"")
    if re.fullmatch(r"[(\[][\d, ]+[)\]]", text):
        return "x".join(re.findall(r"\d+", text))
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if re.fullmatch(r"[+-]?\d{1,18}", text):
        return int(text)
    try:
        number = float(text)
    except ValueError:
        return text
    return number if math.isfinite(number) else str(number)


def write_value(value: Value) -> str:
    """Return the text that `read_value` reads back."""
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def write_values(values: tuple[Value, ...] | Range) -> str:
    """Return the text of one entry of a grid."""
    if isinstance(values, tuple):
        return ",".join(map(write_value, values))
    points = f":{values.points}" if values.points else ""
    return f"{values.low}..{values.high}{points}{':log' if values.log else ''}"


def read_values(given: object) -> tuple[Value, ...] | Range:
    """Return one entry of a grid, from a list or from `LOW..HIGH[:POINTS][:log]`.

    >>> read_values("0.01..100:5:log")
    Range(low=0.01, high=100, points=5, log=True)
    """
    if isinstance(given, Range):
        given = write_values(given)
    if isinstance(given, str) and ".." in given:
        return _read_range(given)
    if isinstance(given, str):
        given = _BETWEEN_VALUES.split(given.strip().removeprefix("[").removesuffix("]"))
    items = _listed(given)
    if not items or any(isinstance(item, str) and not item.strip() for item in items):
        raise InputError("A value is missing. Write a list such as 0.1,1,10.")
    return tuple({repr(value): value for value in map(read_value, items)}.values())


def _read_range(text: str) -> Range:
    wrong = InputError(
        f'"{text}" is not a range. Write LOW..HIGH, then :POINTS and :log if you like, '
        "such as 0.01..100:5:log."
    )
    if not (parts := _RANGE.fullmatch(text.strip())):
        raise wrong
    low, high = read_value(parts["low"]), read_value(parts["high"])
    extras = [extra.strip().lower() for extra in parts["rest"].split(":")[1:]]
    counts = [read_value(extra) for extra in extras if extra != "log"]
    points = counts[0] if counts else None
    if not (isinstance(low, int | float) and isinstance(high, int | float) and low < high):
        raise wrong
    if len(counts) > 1 or not isinstance(points, int | None):
        raise wrong
    if points is not None and not 2 <= points <= MAX_POINTS:
        raise InputError(f"A range takes 2 to {MAX_POINTS:,} points, not {points:,}.")
    if "log" in extras and low <= 0:
        raise InputError(f'The log range "{text}" must start above 0.')
    return Range(low, high, points, "log" in extras)


def comparisons(text: str) -> list[str]:
    """Split text into comparisons at "and", except inside a column name or a value.

    Text with other logic in it stays whole, for `recipe.filter` to read against the table.

    >>> comparisons("land=Trinidad and Tobago and age>3")
    ['land=Trinidad and Tobago', 'age>3']
    """
    first, *rest = [text] if _LOGIC.search(text) else _AND.split(text)
    found = [first]
    for joint, piece in zip(rest[::2], rest[1::2], strict=True):
        if _is_closed(found[-1]) and all(set(each) & set("<>=") for each in (found[-1], piece)):
            found.append(piece)
        else:
            found[-1] += joint + piece
    return found


def _is_closed(text: str) -> bool:
    return text.count("(") == text.count(")") and not any(text.count(q) % 2 for q in "'\"")


def _listed(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _pairs(given: object, example: str, *, last: bool = False) -> list[tuple[str, Any]]:
    """Return names with their values, from a mapping or from `NAME=VALUE` texts."""
    if isinstance(given, Mapping):
        return [(str(name), value) for name, value in given.items()]
    pairs = []
    for text in map(str, _listed(given)):
        name, sign, value = text.rpartition("=") if last else text.partition("=")
        if not (name.strip() and sign and value.strip()):
            raise InputError(f'"{text}" needs a name and a value, such as {example}.')
        pairs.append((name.strip(), value.strip()))
    return pairs


def _choose(given: object, choices: tuple[str, ...]) -> str:
    wanted = str(given).strip().lower().replace("_", "-")
    for choice in choices:
        if choice.replace("_", "-") == wanted:
            return choice
    raise InputError(f'"{given}" is not a choice. {suggest(str(given), choices)}')


class OptionType:
    """The base type, which accepts any text. These are not dataclasses, to keep start-up fast."""

    metavar = "TEXT"
    choices: tuple[str, ...] = ()
    repeats: ClassVar[bool] = False
    """Whether the flag may be given several times."""

    def __init__(self, metavar: str = "", choices: tuple[str, ...] = ()) -> None:
        self.metavar, self.choices = metavar or self.metavar, choices or self.choices

    def read(self, given: Any) -> Any:
        """Return the value for the spec."""
        return _choose(given, self.choices) if self.choices else str(given)

    def plain(self, value: Any) -> Any:
        """Return the value as TOML and JSON can hold it, and as `read` reads it back."""
        return str(value)

    def words(self, value: Any) -> list[str]:
        """Return the command-line value for each use of the flag."""
        plain = self.plain(value)
        if isinstance(plain, dict):
            return [f"{name}={item}" for name, item in plain.items()]
        return [str(item) for item in _listed(plain)]


class Label(OptionType):
    """Text with surrounding spaces removed."""

    def read(self, given: Any) -> str:
        return str(given).strip()


class Number(OptionType):
    def __init__(
        self, metavar: str = "N", *, low: float = 0, high: float = math.inf, whole: bool = True
    ) -> None:
        super().__init__(metavar)
        self.low, self.high, self.whole = low, high, whole

    def read(self, given: Any) -> int | float:
        value = read_value(given)
        fits = isinstance(value, Real) and not isinstance(value, bool)
        if fits and isinstance(value, int | float) and self.low <= value <= self.high:
            if not self.whole:
                return float(value)
            if value == int(value):
                return int(value)
        kind = "a whole number" if self.whole else "a number"
        end = "up" if self.high == math.inf else f"to {self.high:,}"
        raise InputError(f'"{given}" will not do. Give {kind} from {self.low:,} {end}.')

    def plain(self, value: Any) -> Any:
        return value


class CountOrShare(Number):
    def read(self, given: Any) -> int | float:
        value = read_value(given)
        return value if isinstance(value, float) and 0 < value < 1 else super().read(given)


class RowsOrShare(Number):
    """A share from `low` to 0.9, or a number of rows. 1 is refused, since it could mean either."""

    def read(self, given: Any) -> int | float:
        value = read_value(given)
        if isinstance(value, int | float) and not isinstance(value, bool):
            if self.low <= value <= 0.9:
                return float(value)
            if value > 1 and value == int(value):
                return int(value)
        advice = f"Give a share from {self.low:g} to 0.9, or a number of rows from 2 up."
        raise InputError(f'"{given}" will not do. {advice}')


class EntryName(OptionType):
    """The name of a registry's entry. They are listed on first use, after the app's first frame."""

    metavar = "NAME"

    def __init__(self, listed: Callable[[], tuple[str, ...]]) -> None:
        self._listed = listed

    @cached_property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        return self._listed()


class ModelName(EntryName):
    """One of the choices, or another name that `known` has, which is slower to look in."""

    def __init__(self, listed: Callable[[], tuple[str, ...]], known: Container[str]) -> None:
        super().__init__(listed)
        self.known = known

    def read(self, given: Any) -> str:
        name = str(given).strip().lower()
        return name if name in self.known else _choose(given, self.choices)


class Switch(OptionType):
    def __init__(self, *, off: str | None = None, word: str | None = None) -> None:
        super().__init__()
        self.off = off
        """The flag that turns it off, where that differs from the default."""
        self.word = word
        """scikit-learn's name for the on state, such as "balanced"."""

    def read(self, given: Any) -> bool:
        if self.word and given == self.word:
            return True
        return _choose(given, ("true", "yes", "1", "false", "no", "0")) in ("true", "yes", "1")

    def plain(self, value: Any) -> Any:
        return value


class Texts(OptionType):
    repeats: ClassVar[bool] = True

    def read(self, given: Any) -> tuple[Any, ...]:
        if isinstance(given, Mapping):
            given = [f"{key}={item}" for key, items in given.items() for item in _listed(items)]
        return tuple(dict.fromkeys(map(str, _listed(given))))

    def plain(self, value: Any) -> Any:
        return list(value)


class Comparisons(Texts):
    def read(self, given: Any) -> tuple[Any, ...]:
        return tuple(each for text in super().read(given) for each in comparisons(text))


class Steps(Texts):
    """Steps of a recipe, each of which `parse` reads and `str` writes."""

    def __init__(self, metavar: str, parse: Callable[[str], object]) -> None:
        super().__init__(metavar)
        self.parse = parse

    def read(self, given: Any) -> tuple[Any, ...]:
        if isinstance(given, Mapping) and any("=" in str(name) for name in given):
            raise InputError("The name of a new column cannot hold an equals sign.")
        return tuple(map(self.parse, super().read(given)))

    def plain(self, value: Any) -> Any:
        return list(map(str, value))


class Renames(OptionType):
    metavar = "OLD=NEW"
    repeats: ClassVar[bool] = True

    def read(self, given: Any) -> dict[str, str]:
        return {old: str(new) for old, new in _pairs(given, "DOB=born", last=True)}

    def plain(self, value: Any) -> Any:
        return dict(value)


class Names(Texts):
    """Names between commas. One with a comma of its own goes in double quotes."""

    metavar = "A,B"

    def read(self, given: Any) -> tuple[Any, ...]:
        texts = [str(text).replace("\n", " ").replace("\r", " ") for text in _listed(given)]
        names = [name for text in texts for row in csv.reader([text]) for name in row]
        return tuple(name.strip() for name in names if name.strip())

    def plain(self, value: Any) -> Any:
        return [
            '"' + name.replace('"', '""') + '"' if "," in name or name.startswith('"') else name
            for name in value
        ]

    def words(self, value: Any) -> list[str]:
        return [",".join(self.plain(value))]


class Edges(Names):
    metavar = "EDGES"

    def read(self, given: Any) -> tuple[Any, ...]:
        edges = [read_value(edge) for edge in super().read(given)]
        numbers = [float(edge) for edge in edges if isinstance(edge, int | float)]
        if len(numbers) + edges.count("inf") + edges.count("-inf") < len(edges):
            raise InputError("Give the numbers to cut at, such as 5,7.")
        return tuple(sorted(set(numbers)))

    def plain(self, value: Any) -> Any:
        return [str(edge).removesuffix(".0") for edge in value]


class PerColumn(OptionType):
    """`CHOICE` for all columns, and `COLUMN=CHOICE` for one."""

    metavar = "[COL=]HOW"
    repeats: ClassVar[bool] = True

    def read(self, given: Any) -> ByColumn:
        if isinstance(given, Mapping):
            given = [f"{column}={choice}" for column, choice in given.items()]
        default, columns = None, {}
        for text in map(str, _listed(given)):
            column, _, choice = text.rpartition("=")
            if column.strip():
                columns[column.strip()] = _choose(choice, self.choices)
            else:
                default = _choose(choice, self.choices)
        return ByColumn(default, columns)

    def plain(self, value: Any) -> Any:
        exceptions = [f"{column}={choice}" for column, choice in value.columns.items()]
        return [value.default, *exceptions] if value.default else exceptions


class Kinds(OptionType):
    metavar = "COL=KIND"
    choices = tuple(kind.value for kind in Kind if kind is not Kind.EMPTY)
    repeats: ClassVar[bool] = True

    def read(self, given: Any) -> dict[str, Kind]:
        pairs = _pairs(given, "zip=category", last=True)
        return {column: Kind(_choose(kind, self.choices)) for column, kind in pairs}

    def plain(self, value: Any) -> Any:
        return {column: str(kind) for column, kind in value.items()}


class Params(OptionType):
    metavar = "NAME=VALUE"
    repeats: ClassVar[bool] = True

    def read(self, given: Any) -> dict[str, Value]:
        return {name: read_value(value) for name, value in _pairs(given, "C=10")}

    def plain(self, value: Any) -> Any:
        return {name: "none" if item is None else item for name, item in value.items()}


class SearchGrid(OptionType):
    metavar = "NAME=VALUES"
    repeats: ClassVar[bool] = True

    def read(self, given: Any) -> Space:
        space: Space = {}
        for name, text in _pairs(given, "C=0.1,1,10"):
            values, earlier = read_values(text), space.get(name)
            if isinstance(values, tuple) and isinstance(earlier, tuple):
                values = read_values(earlier + values)
            elif earlier:
                raise InputError(f"{name} is given twice. Give it one range, or lists.")
            space[name] = values
        return space

    def plain(self, value: Any) -> Any:
        return {name: write_values(values) for name, values in value.items()}


class Threshold(OptionType):
    metavar = "VALUE|RULE"

    def read(self, given: Any) -> str:
        from foldwise.engine.threshold_rule import parse_rule

        text = str(given).strip().lower()
        parse_rule(text)
        return text
