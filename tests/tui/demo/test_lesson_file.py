import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
import tomli_w
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from foldwise.cli import main
from foldwise.errors import InputError
from foldwise.tui.demo.lesson_file import Typed, find_demo
from foldwise.tui.demo.temporary_store import link_tables

TITLE = 'title = "A lesson"\n'
STEP = '[[step]]\ncaption = "Look."\n'


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8"):
        (tmp_path / "lesson.toml").write_bytes(text.encode(encoding))
        return find_demo(str(tmp_path / "lesson.toml"))

    return write_and_read


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (STEP, "It needs title"),
        (TITLE, "ends with a [[step]] that has a caption"),
        (TITLE + STEP + '[[step]]\nkeys = ["r"]', "ends with a [[step]] that has a caption"),
        (TITLE + "[step]", "[[step]], in double brackets"),
        (TITLE + "[[steps]]", 'no setting "steps". Did you mean "step"?'),
        (TITLE + STEP + STEP + 'key = ["r"]', 'step 2: There is no setting "key". Did you mean'),
        (TITLE + STEP + 'run = "ls"', 'step 1: There is no setting "run"'),
        (TITLE + STEP + 'keys = "r"', "step 1: Expected a list, got a text in quotes in keys"),
        (TITLE + STEP + 'keys = ["ridge"]', 'To type text, write { type = "ridge" }'),
        (TITLE + STEP + 'keys = [{ type = "a\\u001b" }]', "no control characters"),
        (TITLE + STEP + 'wait = "5s"', 'wait is "trained" or "started"'),
        (TITLE + STEP + 'name = "../up"', "small letters, digits and hyphens"),
        (TITLE + "[start]\nfolds = 1\n" + STEP, "[start]: --folds"),
        (TITLE + '[start]\nfile = "gone.csv"\n' + STEP, 'There is no file "gone.csv"'),
        (TITLE + "[[step]\n", "line 2"),
        pytest.param("#" * 1_000_001, "too large", id="large"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_step(read, text, words):
    with pytest.raises(InputError, match=f"lesson.toml.*{re.escape(words)}"):
        read(text)


def test_a_file_from_notepad_reads_the_same(read):
    text = TITLE + '[[step]]\nkeys = ["/", { type = "größe" }]\ncaption = """\nTwo\nlines."""\n'
    demo = read(text.replace("\n", "\r\n"), "utf-8-sig")
    assert demo == read(text)
    assert (demo.step[0].keys, demo.captions) == (("/", Typed("größe")), ["Two lines."])


def test_a_table_is_found_beside_the_demo(read, tmp_path):
    (tmp_path / "marks.csv").write_text("a\n1\n")
    demo = read(TITLE + '[start]\nfile = "marks.csv"\n' + STEP)
    assert demo.start == {"file": str(tmp_path / "marks.csv")}


def test_joined_and_appended_tables_are_found_beside_the_demo(read, tmp_path, monkeypatch):
    for name in ("more.csv", "shop.db"):
        (tmp_path / name).write_text("a\n1\n")
    start = '[start]\nfile = "shop.db#sales"\nappend = "more.csv"\njoin = ["shop.db#staff:a=b"]\n'
    demo = read(TITLE + start + STEP)
    assert demo.start["join"] == [f"{tmp_path}/shop.db#staff:a=b"]
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    linked = {"file": "shop.db#sales", "append": ["more.csv"], "join": ["shop.db#staff:a=b"]}
    assert link_tables(demo.start) == linked
    assert Path("more.csv").samefile(tmp_path / "more.csv")
    with pytest.raises(InputError, match=r'no file "gone\.csv"'):
        read(TITLE + start.replace("more", "gone") + STEP)


VALUES = st.recursive(
    st.text(max_size=4) | st.integers(-2, 2) | st.booleans(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("type"), inner),
    max_leaves=3,
)


@given(st.dictionaries(st.sampled_from(["keys", "wait", "shows", "caption", "name"]), VALUES))
def test_any_step_is_read_or_refused_in_words(tmp_path, step):
    path = tmp_path / "any.toml"
    path.write_text(tomli_w.dumps({"title": "T", "step": [step, {"caption": "C"}]}), "utf-8")
    with suppress(InputError):
        assert len(find_demo(str(path)).step) == 2


def test_the_manuals_example_is_a_demo(read):
    page = (Path(__file__).parents[3] / "docs" / "demos.md").read_text(encoding="utf-8")
    assert read(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]).captions


def test_the_command_lists_names_and_suggests_one():
    names = json.loads(CliRunner().invoke(main, ["demo", "--json"]).stdout)
    assert names[0] == "tour" and len(names) >= 6
    assert "Catching a leak" in CliRunner().invoke(main, ["demo"]).stdout
    refused = CliRunner().invoke(main, ["demo", "tuor"])
    assert refused.exit_code == 2 and 'Did you mean "tour"?' in refused.stderr


def test_playing_without_a_terminal_points_to_screenshots():
    refused = CliRunner().invoke(main, ["demo", "tour"])
    assert refused.exit_code == 2 and "--screenshots" in refused.stderr
