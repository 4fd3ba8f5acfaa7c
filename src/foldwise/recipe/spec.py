"""The steps that the user asked for. Imports nothing heavy."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from foldwise.errors import InputError

_NAME = r'\s*(?:"(?:[^"]|"")*"\s*|[^",=:\\\s][^",=:]*)'
_PAIR = rf"({_NAME})(?:=({_NAME}))?"
_JOIN = rf"(?s)(.+?):(?!//|\d+/)({_PAIR}(?:,{_PAIR})*)"


@dataclass(frozen=True)
class Derive:
    """A column that an SQL expression makes from the other columns of each row."""

    name: str
    expression: str

    @classmethod
    def parse(cls, text: str) -> Derive:
        """Return the step in `NAME=EXPRESSION`."""
        name, _, expression = (part.strip() for part in text.partition("="))
        if not (name := _unquoted(name)) or not expression or name[-1] in "<>!":
            raise InputError(f'"{text}" needs a name and an expression, such as total=a+b.')
        return cls(name, expression)

    def __str__(self) -> str:
        return f"{self.name}={self.expression}"


@dataclass(frozen=True)
class Join:
    """Another table to look rows up in."""

    file: str
    keys: tuple[tuple[str, str], ...] = ()
    """Each is a column of ours and the other table's name for it."""

    @classmethod
    def parse(cls, text: str) -> Join:
        """Return the step in `FILE:KEY[=ITS_KEY],…`. A key that holds `,=:` goes in quotes.

        >>> Join.parse("airports.csv:dest=faa").keys
        (('dest', 'faa'),)
        """
        if not (parts := re.fullmatch(_JOIN, text.strip())):
            return cls(text.strip().removesuffix(":"))
        pairs = re.findall(_PAIR, parts[2])
        return cls(parts[1], tuple((_unquoted(own), _unquoted(its or own)) for own, its in pairs))

    def __str__(self) -> str:
        pairs = ("=".join(map(_quoted, dict.fromkeys(pair))) for pair in self.keys)
        return f"{self.file}:{','.join(pairs)}".removesuffix(":")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How a table is shaped once it is read. Row filters are the spec's `where`."""

    names: tuple[str, ...] = ()
    rename: dict[str, str] = field(default_factory=dict)
    append: tuple[str, ...] = ()
    join: tuple[Join, ...] = ()
    derive: tuple[Derive, ...] = ()

    @property
    def files(self) -> tuple[str, ...]:
        """The files, folders and patterns that the steps read."""
        return (*self.append, *(join.file for join in self.join))

    def with_paths(self, change: Callable[[str], str]) -> Recipe:
        """Return the recipe with each of its paths changed."""
        joins = tuple(replace(join, file=change(join.file)) for join in self.join)
        return replace(self, append=tuple(map(change, self.append)), join=joins)


def _unquoted(name: str) -> str:
    name = name.strip()
    return name[1:-1].replace('""', '"') if re.fullmatch(r'(?s)".*"', name) else name


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if re.search(r'[",=:\\]', name) else name
