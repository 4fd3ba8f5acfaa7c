"""Playing a teacher's own demo: what it cannot do, what its frames hide, and how it is steered."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import tomli_w

from foldwise.demo_guard import refuse_if_confined
from foldwise.errors import InputError
from foldwise.tui.demo import player
from foldwise.tui.demo.lesson_file import find_demo
from foldwise.tui.demo.play import frames

FOLDWISE = str(Path(sys.executable).with_name("foldwise"))


def typed(text):
    return {"type": str(text)}


def step(*keys, shows=None, caption="Look."):
    return {"keys": keys, "shows": [shows] if shows else [], "caption": caption}


@pytest.fixture
def lesson(tmp_path):
    """`lesson(*steps, **start)` writes a demo, on iris unless it says otherwise."""

    def write(*steps, **start):
        demo = {"title": "A lesson", "start": {"file": "iris", **start}, "step": steps}
        (tmp_path / "lesson.toml").write_text(tomli_w.dumps(demo), encoding="utf-8")
        return str(tmp_path / "lesson.toml")

    return write


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    """The folder in which a demo makes its store."""
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


def test_a_demo_writes_nothing_and_connects_nowhere(lesson, tmp_path, temporary, home, configure):
    configure('[keys]\nrun = "f5"\n')
    with socket.create_server(("127.0.0.1", 0)) as scheduler:
        address = f"tcp://127.0.0.1:{scheduler.getsockname()[1]}"
        save = ("ctrl+u", typed(tmp_path / "out.csv"), "Enter")
        file = lesson(
            step("r", shows="A demo cannot connect to a cluster"),
            step(
                "Esc",
                "3",
                "/",
                typed("cluster"),
                "Enter",
                "Esc",
                "Del",
                "r",
                shows="test set sealed",
            ),
            step("e", "Enter", *save, shows="A demo cannot write files"),
            step("Esc", "p", "f", typed("iris"), "Enter", shows="predicted by logistic"),
            step("e", "End", "Enter", *save, shows="A demo cannot write files"),
            step("Esc", "Esc", "Esc", "Esc", "y", shows="leaves your clipboard alone"),
            step("ctrl+z", shows="cannot be suspended"),
            step(":", typed("screenshot"), shows="Nothing matches"),
            cluster=address,
            folds=2,
        )
        folder = Path.cwd()
        assert len(frames(find_demo(file), (80, 24))) == 8
        scheduler.setblocking(False)
        with pytest.raises(BlockingIOError):
            scheduler.accept()
    assert [path.name for path in tmp_path.iterdir()] == ["lesson.toml"]
    assert not home.exists() and not list(temporary.iterdir())
    assert (os.environ["FOLDWISE_HOME"], Path.cwd()) == (str(home), folder)
    refuse_if_confined("go on as before")


def test_words_that_never_show_stop_it_with_the_screen(lesson, monkeypatch):
    monkeypatch.setattr(player, "_GRACE", 0)
    file = lesson(step(), step(shows="Only the caption", caption="Only the caption says so."))
    with pytest.raises(InputError, match=r'(?s)Step 2: .* not show "Only the caption".*setosa'):
        frames(find_demo(file), (80, 24))


@pytest.mark.sweep
def test_a_demo_that_quits_early_says_so(lesson):
    with pytest.raises(InputError, match="Step 1 quits the app"):
        frames(find_demo(lesson(step("q"))), (80, 24))


@pytest.mark.sweep
def test_screenshots_are_the_same_bytes_anywhere(lesson, tmp_path):
    (tmp_path / "marks.csv").write_text("x,y\n" + "".join(f"{n % 7},{n}\n" for n in range(40)))
    file = lesson(
        step("r"),
        step("5", shows="demo0001 done"),
        step("3", shows="foldwise train marks.csv"),
        step("/", typed("model"), "Enter", typed("boost"), shows="xgboost"),
        step("Esc", "o"),
        step(typed("gone.csv"), "Enter", shows="gone.csv was not found"),
        file="marks.csv",
        target="y",
    )
    others = {"NO_COLOR": "1", "LC_ALL": "C", "TERM": "dumb", "LOKY_MAX_CPU_COUNT": "1"}
    pictures = []
    for folder, changes in (("here", {}), ("elsewhere", others)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / f"{folder}.csv").touch()
        command = [FOLDWISE, "demo", file, "--screenshots", "out", "--json"]
        printed = subprocess.check_output(
            command, cwd=tmp_path / folder, env=os.environ | changes, stdin=subprocess.DEVNULL
        )
        pictures.append([(tmp_path / folder / path).read_bytes() for path in json.loads(printed)])
    assert len(pictures[0]) == 6 and pictures[0] == pictures[1]
    assert not re.search(rb"href|url\(|@import|@font-face", b"".join(pictures[0]))


def test_it_can_be_paused_stepped_and_taken_over(lesson, terminal, temporary, home):
    slow = "A caption that takes a while to read. " * 7
    steps = step(caption=slow), step("3", caption="Second."), step("y", caption="Third."), step("2")
    user = terminal(FOLDWISE, "demo", lesson(*steps))
    user.sees("Space pause")
    user.process.send("5 ")
    user.sees("Space play")
    user.sees("Demo 1/4")
    assert "[1 Data]" in user.screen.display[0]
    user.process.send("\x1b[C")
    user.sees("Second.")
    user.process.send("\x1b[C")
    user.sees("Third.")
    user.process.send("\r5")
    user.sees("No runs yet")
    user.until(lambda: "q quit" in user.screen.display[-1], "footer on the last line")
    assert "take over" not in "".join(user.screen.display)
    user.process.send("q")
    assert user.ends() == 0
    assert b"\x1b]52" not in user.received
    assert not home.exists() and not list(temporary.iterdir())


@pytest.mark.sweep
def test_a_lost_terminal_takes_the_store_and_its_job_along(lesson, terminal, temporary):
    forest = {"model": "random-forest", "params": {"n_estimators": 20_000}}
    user = terminal(FOLDWISE, "demo", lesson(step("r"), **forest))
    user.sees("training")
    user.process.kill(signal.SIGHUP)
    assert user.ends() == 128 + signal.SIGHUP
    assert not list(temporary.iterdir())
