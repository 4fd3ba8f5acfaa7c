"""A script holds the source of our own estimators, and so runs without foldwise."""

import ast
import inspect
import pkgutil
from collections import Counter
from importlib import import_module

import pytest

from foldwise.codegen.definitions import definitions
from foldwise.codegen.source import Source
from foldwise.engine import estimators

MODULES = [f"{estimators.__name__}.{m.name}" for m in pkgutil.iter_modules(estimators.__path__)]
PATHS = [
    f"{module}:{name}"
    for module in MODULES
    for name, value in vars(import_module(module)).items()
    if (inspect.isclass(value) or inspect.isfunction(value)) and value.__module__ == module
]


@pytest.mark.parametrize("module", MODULES)
def test_each_module_is_written_out_with_all_that_it_uses(module):
    source = Source()
    names = [source.name(path) for path in PATHS if path.startswith(f"{module}:")]
    code = source.copied()
    found = {}
    exec(f"{source.imports()}\n{code}", found)
    assert "foldwise" not in source.imports()
    assert set(names) <= set(found)


def test_no_two_definitions_share_a_name():
    names = Counter()
    for each in definitions(PATHS):
        [statement] = ast.parse(each.code).body
        parts = [statement] if hasattr(statement, "name") else ast.walk(statement)
        stored = (p for p in parts if not isinstance(getattr(p, "ctx", None), ast.Load))
        names.update(filter(None, (getattr(p, "name", getattr(p, "id", "")) for p in stored)))
    assert [name for name, count in names.items() if count > 1] == []


def test_a_class_that_only_a_losing_candidate_needs_is_defined(train, reproduces):
    grid = {"calibrated": [True, False]}
    found = reproduces(train(target="left", model="svm", grid=grid, metric="log_loss"))
    assert "PlainSVC" in found
