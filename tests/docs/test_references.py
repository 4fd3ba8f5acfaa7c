import ast
import json
import re
import runpy

import pytest
from click.testing import CliRunner

from foldwise.cli import main
from foldwise.engine.metrics import METRICS

# Objects whose keys are the user's columns, classes or parameters.
BY_NAME = {"correlations", "left_out", "reasons", "params", "chosen", "fold_choices", "options"}
BY_NAME |= {"intercept", "reference_levels", "statistics", "unseen", "out_of_range", "new_gaps"}
BY_NAME |= {"passed_over", "refit_params"}

TRAIN = "train churn --target churned --features plan,age --folds 2 --jobs 1"
QUICK = [
    ("A table", "describe churn --target churned"),
    ("A run", f"{TRAIN} --model tree --param max_depth=1"),
    ("A run", f"{TRAIN} --grid C=1,2 --test"),
    ("The list of runs", "runs"),
    ("The list of views", "show last --views"),
    ("Predictions", "predict last churn -o out.csv"),
    ("Scores on new rows", "score churn-later --run last"),
    ("Drift", "drift churn churn-later --features age"),
    ("An export", "export last --as spec"),
    ("Deleted runs", "delete last --yes"),
    ("The models", "models"),
    ("The samples", "samples"),
]
SLOW = [
    ("A run", "auto iris --target species --budget 1"),
    ("A comparison", "compare iris --target species --models tree"),
]


@pytest.fixture(scope="module")
def script(docs):
    return runpy.run_path(str(docs / "generate.py"))


def test_generated_tables_are_up_to_date(script, page):
    text = page.read_text(encoding="utf-8")
    assert script["refreshed"](text) == text, "Run: python docs/generate.py"


def test_every_generated_table_stands_on_one_page(script, docs):
    manual = "".join(page.read_text(encoding="utf-8") for page in docs.glob("*.md"))
    used = [part[2] for part in script["MARKED"].finditer(manual)]
    assert sorted(used) == sorted(script["PARTS"])


def alert_codes(path):
    """Yield the code of each alert, check or notice that a source file makes."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        made = getattr(node.func, "id", None) if isinstance(node, ast.Call) else None
        if made in ("Alert", "AlertKind", "DataCheck", "check", "_notice"):
            given = [*node.args[:1], *(one.value for one in node.keywords if one.arg == "code")]
            yield from (one.value for one in given if isinstance(one, ast.Constant))


def test_the_alerts_page_has_the_codes_that_the_engine_raises(docs):
    sources = (docs.parent / "src" / "foldwise").rglob("*.py")
    raised = {code for path in sources for code in alert_codes(path)}
    text = (docs / "alerts.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `([a-z-]+)` \|", text, re.MULTILINE)) == raised


def printed(command):
    result = CliRunner().invoke(main, [*command.split(), "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def keys_within(value):
    if isinstance(value, list):
        for item in value:
            yield from keys_within(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield key
            if key not in BY_NAME:
                yield from keys_within(item)


def quoted(text):
    return set(re.findall(r"`(\w+)`", text))


@pytest.mark.parametrize("reports", [QUICK, pytest.param(SLOW, marks=pytest.mark.sweep)])
def test_json_has_the_keys_that_its_page_gives(reports, docs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (docs / "json.md").read_text(encoding="utf-8")
    sections = dict(part.split("\n", 1) for part in text.split("\n## "))
    for title, command in reports:
        document, section = printed(command), sections[title]
        first_cells = "".join(re.findall(r"^\|[^|]*", section, re.MULTILINE))
        assert set(document[0] if isinstance(document, list) else document) == quoted(first_cells)
        known = quoted(section + sections["Shared parts"]) | set(METRICS)
        assert set(keys_within(document)) - known == set(), command
