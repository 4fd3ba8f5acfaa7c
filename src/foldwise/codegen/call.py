"""A library call as data, so that one description is both run and printed in a script."""

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Name:
    """A class, function or constant, as `module:attribute`, such as `pandas:Series.fillna`."""

    path: str


@dataclass(frozen=True)
class Call:
    """A call of `module:attribute`.

    Arguments are literals (slices too), names, calls, or lists, tuples and dicts of them.
    """

    path: str
    args: tuple[Any, ...] = ()
    keywords: dict[str, Any] = field(default_factory=dict)


def call(path: str, /, *args: Any, **keywords: Any) -> Call:
    """Return the description of a call."""
    return Call(path, args, keywords)


def build(described: Any) -> Any:
    """Return the object that is described, importing what it needs.

    >>> build(call("fractions:Fraction", 1, 2))
    Fraction(1, 2)
    """
    match described:
        case Call(path, args, keywords):
            return resolve_name(path)(*build(args), **build(keywords))
        case Name(path):
            return resolve_name(path)
        case list() | tuple():
            return type(described)(map(build, described))
        case dict():
            return {key: build(value) for key, value in described.items()}
    return described
