import doctest
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def modules_with_examples():
    for folder in ("src/foldwise", "datasets", "screens", "tui", "widgets"):
        for path in sorted((ROOT / folder).rglob("*.py")):
            if ">>> " in path.read_text(encoding="utf-8"):
                name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
                yield f"foldwise.{name.removeprefix('src.foldwise.')}".removesuffix(".__init__")


@pytest.mark.parametrize("name", sorted(set(modules_with_examples())))
def test_a_docstrings_examples_hold(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = doctest.testmod(import_module(name))
    assert found.attempted and not found.failed
