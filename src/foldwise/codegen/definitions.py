"""The source of our own classes and functions, so that a script needs no foldwise import."""

import ast
import inspect
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

_PACKAGE = "foldwise."


class Definition(NamedTuple):
    code: str
    imports: tuple[str, ...]
    """The libraries' names that it uses, as `module:attribute`."""


class _Module(NamedTuple):
    lines: list[str]
    statements: dict[str, ast.stmt]
    """The statement that defines each top-level name."""
    imported: dict[str, str]
    """The `module:attribute` of each imported name. A whole module has no attribute."""


def is_ours(path: str) -> bool:
    return path.startswith(_PACKAGE)


def definitions(paths: Iterable[str]) -> list[Definition]:
    """Return the definitions of each `module:name` and of all that it uses, in running order.

    >>> [each.code for each in definitions(["foldwise.engine.estimators.clustering:NOISE"])]
    ['NOISE = -1']
    """
    return list(dict.fromkeys(_definitions(paths)))


def _definitions(paths: Iterable[str]) -> Iterator[Definition]:
    wanted = defaultdict(list)
    for path in sorted(paths):
        module_name, _, name = path.partition(":")
        wanted[module_name].append(name)
    for module_name, waiting in wanted.items():
        module = _read(module_name)
        imports: dict[ast.stmt, list[str]] = {}
        while waiting:
            if (statement := module.statements[waiting.pop()]) not in imports:
                used = sorted(_names(statement))
                imports[statement] = [module.imported[n] for n in used if n in module.imported]
                waiting += (name for name in used if name in module.statements)
        yield from _definitions({path for own in imports.values() for path in own if is_ours(path)})
        for statement in sorted(imports, key=lambda each: each.lineno):
            others = tuple(path for path in imports[statement] if not is_ours(path))
            yield Definition(_code(module, statement), others)


@cache
def _read(module_name: str) -> _Module:
    text = inspect.getsource(import_module(module_name))
    module = _Module(text.splitlines(), {}, {})
    for node in ast.parse(text).body:
        match node:
            case ast.Import(names):
                module.imported.update({n.asname or n.name: f"{n.name}:" for n in names})
            case ast.ImportFrom(origin, names):
                module.imported.update({n.name: f"{origin}:{n.name}" for n in names})
            case ast.FunctionDef(name) | ast.ClassDef(name):
                module.statements[name] = node
            case ast.Assign([target]) | ast.AnnAssign(target):
                module.statements.update(dict.fromkeys(_names(target), node))
    return module


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _code(module: _Module, statement: ast.stmt) -> str:
    first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
    code = "\n".join(module.lines[first - 1 : statement.end_lineno])
    return re.sub("  # type: ignore.*", "", code)
