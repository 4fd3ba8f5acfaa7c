"""Each page's `console` and `python` blocks, in order, in an empty folder with an empty store."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from foldwise.cli import main

pytestmark = pytest.mark.sweep


def needs_a_shell(command):
    unquoted = re.sub(r"'[^']*'", "", command)
    return not command.startswith("foldwise ") or re.search(r"[|&;<>$*`]", unquoted)


def run(command):
    """Return a command's exit status, and all that it printed."""
    if not needs_a_shell(command):
        words = shlex.split(command, comments=True)[1:]
        result = CliRunner().invoke(main, words, prog_name="foldwise")
        return result.exit_code, result.output
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    return result.returncode, result.stdout + result.stderr


def play(transcript):
    """Run the lines that start with `$ `. Any lines under one must be among what it prints."""
    before, *steps = re.split(r"^\$ ", transcript.replace("\\\n", ""), flags=re.MULTILINE)
    assert not before, "A console block starts with a command."
    for step in steps:
        command, *expected = step.splitlines()
        status, printed = run(command)
        assert status == 0, f"$ {command}\n{printed}"
        for line in expected:
            assert " ".join(line.split()) in " ".join(printed.split()), f"$ {command}\n{printed}"


def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if block.info == "console":
            play(block.content)
        elif block.info == "python":
            exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), names)


@pytest.mark.parametrize(
    "transcript",
    ["$ foldwise models nothing\n", "$ false | cat\n", "$ foldwise samples\ntitanic\n", "ls\n"],
)
def test_a_wrong_example_is_caught(transcript):
    with pytest.raises(AssertionError):
        play(transcript)
