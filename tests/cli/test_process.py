"""What only a real process shows: its imports, its pipes, its signals and its terminal."""

import json
import os
import subprocess
import sys

import pexpect
import pytest

import foldwise

COMMAND = [sys.executable, "-m", "foldwise"]


def run(*words, **keywords):
    return subprocess.run(
        [*COMMAND, *words], stdin=subprocess.DEVNULL, capture_output=True, text=True, **keywords
    )


@pytest.mark.parametrize("words", [["--help"], ["train", "--help"], ["models"], ["runs"]])
def test_help_and_lists_import_nothing_heavy(words):
    done = run(*words, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "pandas", "pyarrow", "sklearn", "textual", "plotext"}


@pytest.mark.parametrize("words", [["models"], ["models", "--json"]])
def test_a_closed_pipe_ends_a_command_quietly(words):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, *words], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(("target", "code", "runs"), [("y", 0, ["done"]), ("absent", 2, [])])
def test_work_goes_on_when_nobody_reads_its_notes(tmp_path, target, code, runs):
    path = tmp_path / "titled.csv"
    path.write_text("A title\n\nx,y\n" + "".join(f"{i % 7},{i * 1.5}\n" for i in range(40)))
    reading, writing = os.pipe()
    os.close(reading)
    words = ["train", path, "--target", target]
    done = subprocess.run([*COMMAND, *words], stdout=writing, stderr=writing)
    os.close(writing)
    assert done.returncode == code
    assert [each["status"] for each in json.loads(run("runs", "--json").stdout)] == runs


def test_on_a_terminal_replacing_a_file_takes_a_yes(tmp_path):
    foldwise.train("iris", target="species", model="baseline", jobs=1)
    path = tmp_path / "spec.toml"
    path.write_text("mine")
    for answer, code in (("n", 2), ("y", 0)):
        assert path.read_text() == "mine"
        words = [*COMMAND[1:], "export", "last", "--as", "spec", "-o", str(path)]
        child = pexpect.spawn(COMMAND[0], words, timeout=120)
        child.expect("Replace")
        child.sendline(answer)
        child.expect(pexpect.EOF)
        assert child.wait() == code
    assert "species" in path.read_text()


@pytest.mark.sweep
def test_a_detached_run_can_be_followed_to_its_end():
    started = json.loads(run("train", "iris", "--target", "species", "--detach", "--json").stdout)
    ended = json.loads(run("show", started["run"], "--follow", "--json", check=True).stdout)
    assert (ended["run"], ended["status"]) == (started["run"], "done")


@pytest.mark.sweep
def test_ascii_reaches_the_progress_bars():
    words = ["train", "iris", "--target", "species", "--ascii"]
    said = pexpect.spawn(COMMAND[0], [*COMMAND[1:], *words], timeout=120).read()
    assert b"Training" in said
    assert said.isascii()


@pytest.mark.sweep
def test_ctrl_c_stops_a_run_and_says_how_to_resume_it():
    forest = ["--model", "random-forest", "--param", "n_estimators=5000"]
    words = ["train", "digits", "--target", "digit", *forest]
    child = pexpect.spawn(COMMAND[0], [*COMMAND[1:], *words], timeout=120, encoding="utf-8")
    child.expect("of 6 fits")
    child.sendintr()
    said = child.read()
    assert child.wait() == 130
    assert "foldwise resume" in said and "Traceback" not in said
    assert json.loads(run("runs", "--json").stdout)[0]["status"] == "cancelled"

    resumed = run("resume", "last", "--fit-timeout", "0.01")
    assert resumed.returncode == 1 and "0.01" in resumed.stderr
