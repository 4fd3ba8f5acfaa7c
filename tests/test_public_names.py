"""The source uses no private name of a library, except in `tui/textual_patches/`."""

import ast
import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("src", "datasets", "screens", "tui", "widgets")
LIBRARIES = ("imblearn", "pandas", "sklearn", "textual")
DOCUMENTED = {"_exit", "_asdict", "_fields", "_replace"}
"""Public names of the standard library that begin with an underscore."""
PRIVATE_PATH = re.compile(
    r"\b(?:pd|pandas)\.(?:core|compat|io\.common)\b"
    rf"|\b(?:pd|{'|'.join(LIBRARIES)})(?:[.:]\w+)*[.:]_[a-zA-Z]\w*"
)
"""It also matches inside strings, such as the lines of an exported script."""


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in DOCUMENTED


def defined(tree):
    """Return the names that a module gives to its functions, variables and own attributes."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.Name(name, ast.Store()):
                names.add(name)
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                names.add(name)
    return names


def private_uses(text, ours=frozenset()):
    """Return private imports, and the private attributes that neither it nor `ours` defines."""
    tree = ast.parse(text)
    own, found = defined(tree), PRIVATE_PATH.findall(text)
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(str(module), names) if module.startswith(LIBRARIES):
                found += PRIVATE_PATH.findall(" ".join(f"{module}.{each.name}" for each in names))
            case ast.Attribute(ast.Name("self"), name) if name in ours:
                pass
            case ast.Attribute(_, name) if is_private(name) and name not in own:
                found.append(name)
    return found


@pytest.fixture(scope="module")
def texts():
    """Return the source of each module, by its name."""
    found = {}
    for file in (file for folder in FOLDERS for file in (ROOT / folder).rglob("*.py")):
        parts = file.relative_to(ROOT).with_suffix("").parts
        name = ".".join(parts[1:] if parts[0] == "src" else ("foldwise", *parts))
        if "textual_patches" not in parts:
            found[name.removesuffix(".__init__")] = file.read_text(encoding="utf-8")
    return found


def test_no_class_overrides_a_private_method_of_a_library(texts):
    overridden = []
    for module, text in texts.items():
        for node in ast.parse(text).body:
            if isinstance(node, ast.ClassDef) and node.bases:
                bases = getattr(import_module(module), node.name).__mro__
                theirs = [base for base in bases if base.__module__.startswith(LIBRARIES)]
                names = set(filter(is_private, defined(node)))
                overridden += [
                    (node.name, name) for base in theirs for name in names & {*vars(base)}
                ]
    assert overridden == []


def test_the_source_uses_only_public_names(texts):
    ours = {name for text in texts.values() for name in defined(ast.parse(text))}
    assert len(texts) > 100
    assert {file: uses for file, text in texts.items() if (uses := private_uses(text, ours))} == {}


@pytest.mark.parametrize(
    "text",
    [
        "from sklearn.utils._param_validation import Interval",
        "from sklearn.tree import _classes",
        "from pandas.io import common",
        "import pandas.core.frame",
        "self._validate_params()",
        "timer._skip = False",
        "line = 'pd.io.common.get_handle(path)'",
        "call('sklearn.base:_fit_context')",
    ],
)
def test_a_private_name_is_found(text):
    assert private_uses(text)
