"""Values and calls as Python source, laid out as a formatter would lay them out."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from foldwise.codegen.call import Call, Name
from foldwise.codegen.definitions import definitions, is_ours
from foldwise.codegen.literals import literal

WIDTH = 88
_INDENT = "    "
_ALIASES = {"numpy": "np", "pandas": "pd"}
_RENAMED = {"imblearn.pipeline:Pipeline": "ResamplingPipeline"}


@dataclass(frozen=True)
class Code:
    """Python source that is written as it is, such as a variable's name. Never user text."""

    text: str


class Source:
    """Writes expressions, and collects the imports that they need."""

    def __init__(self) -> None:
        self._imports: defaultdict[str, set[str]] = defaultdict(set)
        self._statements: set[str] = set()
        self._copied: set[str] = set()

    def name(self, path: str) -> str:
        """Return how the script spells `module:attribute`, which it will import.

        With no module, the attribute is something that the script itself has defined.
        """
        module, _, attribute = path.partition(":")
        if module in ("", "builtins"):
            return attribute
        if is_ours(path):
            self._copied.add(path)
            return attribute
        if not attribute and module not in _ALIASES:
            self.add_imports([f"import {module}"])
            return module
        if path in _RENAMED:
            self.add_imports([f"from {module} import {attribute} as {_RENAMED[path]}"])
            return _RENAMED[path]
        self._imports[module].add(attribute.partition(".")[0])
        return f"{_ALIASES[module]}.{attribute}" if module in _ALIASES else attribute

    def imports(self) -> str:
        """Return the import statements for all that has been written."""
        statements = self._statements | set(map(self._import, self._imports))
        groups: defaultdict[int, list[str]] = defaultdict(list)
        for statement in sorted(statements, key=lambda line: (line.startswith("from"), line)):
            package = statement.split()[1].partition(".")[0]
            groups[package not in sys.stdlib_module_names].append(statement)
        return "\n\n".join("\n".join(groups[group]) for group in sorted(groups))

    def copied(self) -> str:
        """Return the definitions of our own functions and classes that have been named."""
        found = definitions(self._copied)
        for path in (path for each in found for path in each.imports):
            self.name(path)
        return "\n\n\n".join(each.code for each in found)

    def add_imports(self, statements: Iterable[str]) -> None:
        """Add import statements as they are."""
        self._statements.update(statements)

    def assign(self, variable: str, value: Any, depth: int = 0) -> str:
        """Return the statement that gives `variable` the value, `depth` levels in.

        >>> print(Source().assign("half", Call("fractions:Fraction", (1, 2))))
        half = Fraction(1, 2)
        """
        return self.statement(f"{variable} = ", value, depth)

    def statement(self, start: str, value: Any, depth: int = 0) -> str:
        """Return `start` and then the value, over as many lines as that takes."""
        margin = _INDENT * depth
        line = margin + start + self.flat(value)
        if (len(line) < WIDTH and "\n" not in line) or (parts := self._parts(value)) is None:
            return line
        opening, items, closing = parts
        inner = margin + _INDENT
        if all(not label and self._parts(item) is None for label, item in items) and not isinstance(
            value, Call
        ):
            body = _filled([self.flat(item) for _, item in items], inner)
        elif isinstance(value, Call) and len(inner + self._joined(items)) <= WIDTH:
            body = [inner + self._joined(items)]
        elif isinstance(value, Call) and len(items) == 1 and isinstance(items[0][1], list):
            return self.statement(start + opening + items[0][0], items[0][1], depth) + closing
        else:
            body = [self.statement(label, item, depth + 1) + "," for label, item in items]
        return "\n".join((margin + start + opening, *body, margin + closing))

    def flat(self, value: Any) -> str:
        """Return the value as source on one line."""
        if parts := self._parts(value):
            opening, items, closing = parts
            lone = "," if isinstance(value, tuple) and len(value) == 1 else ""
            return f"{opening}{self._joined(items)}{lone}{closing}"
        if isinstance(value, Name):
            return self.name(value.path)
        return value.text if isinstance(value, Code) else literal(value)

    def _joined(self, items: list[tuple[str, Any]]) -> str:
        return ", ".join(label + self.flat(item) for label, item in items)

    def _parts(self, value: Any) -> tuple[str, list[tuple[str, Any]], str] | None:
        """Return the brackets of a compound value, and its items with what precedes each."""
        match value:
            case Call(path, args, keywords):
                named = [(f"{keyword}=", item) for keyword, item in keywords.items()]
                return f"{self.name(path)}(", [*(("", item) for item in args), *named], ")"
            case slice():
                ends = (value.start, value.stop, *([value.step] if value.step else []))
                return "slice(", [("", end) for end in ends], ")"
            case list():
                return "[", [("", item) for item in value], "]"
            case tuple():
                return "(", [("", item) for item in value], ")"
            case dict():
                return "{", [(f"{self.flat(key)}: ", item) for key, item in value.items()], "}"
        return None

    def _import(self, module: str) -> str:
        if module in _ALIASES:
            return f"import {module} as {_ALIASES[module]}"
        names = sorted(self._imports[module])
        line = f"from {module} import {', '.join(names)}"
        if len(line) <= WIDTH:
            return line
        return "\n".join((f"from {module} import (", *_filled(names, _INDENT), ")"))


def packed(opening: str, items: Iterable[str], closing: str, margin: str = "") -> str:
    """Return pieces of source between brackets: on one line if they fit, or else filling several.

    >>> packed("f(", ["1", "x=2"], ")")
    'f(1, x=2)'
    """
    items = list(items)
    line = f"{opening}{', '.join(items)}{closing}"
    if len(margin + line) <= WIDTH and "\n" not in line:
        return line
    return "\n".join((opening, *_filled(items, margin + _INDENT), margin + closing))


def _filled(words: list[str], margin: str) -> list[str]:
    lines: list[str] = []
    for word in words:
        if lines and "\n" not in lines[-1] + word and len(lines[-1]) + len(word) + 2 <= WIDTH:
            lines[-1] += f" {word},"
        else:
            lines.append(f"{margin}{word},")
    return lines
