"""The installed command, in a real pseudo-terminal, with the real worker."""

import base64
import os
import re
import signal
import stat
import subprocess
import sys
import termios
from pathlib import Path

import pexpect
import psutil
import pyte
import pytest

from foldwise.runs import jobs
from foldwise.runs.store import Store

FOLDWISE = str(Path(sys.executable).with_name("foldwise"))
ENTERED, LEFT, CURSOR_SHOWN = b"\x1b[?1049h", b"\x1b[?1049l", b"\x1b[?25h"


class Terminal:
    def __init__(self, *command, **environment):
        environment = os.environ | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"} | environment
        self.process = pexpect.spawn(
            command[0], list(command[1:]), env=environment, dimensions=(24, 80)
        )
        self.screen = pyte.Screen(80, 24)
        self.stream, self.received = pyte.ByteStream(self.screen), b""

    def read(self, patience=120):
        received = self.process.read_nonblocking(65536, patience)
        self.received += received
        self.stream.feed(received)

    def sees(self, words):
        while words not in "\n".join(self.screen.display):
            try:
                self.read()
            except (pexpect.TIMEOUT, pexpect.EOF):
                pytest.fail("\n".join([f"No {words!r} in:", *self.screen.display]))

    def falls_silent(self):
        """Return whether two seconds pass without a byte, which a blink or a tick prevents."""
        for _ in range(60):
            try:
                self.read(2)
            except pexpect.TIMEOUT:
                return True
        return False

    def is_restored(self):
        modes = termios.tcgetattr(self.process.child_fd)[3]
        since = self.received.rpartition(ENTERED)[2]
        return bool(modes & termios.ECHO and modes & termios.ICANON) and all(
            code in since for code in (LEFT, CURSOR_SHOWN, b"\x1b[?1000l")
        )

    def ends(self):
        """Wait for the end, and return the exit code."""
        with pytest.raises(pexpect.EOF):
            while True:
                self.read()
        assert self.is_restored()
        return self.process.wait()


@pytest.fixture
def terminal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    opened = []
    yield lambda *command, **more: opened.append(Terminal(*command, **more)) or opened[-1]
    for own in opened:
        own.process.close(force=True)
    for run in Store().runs():
        jobs.cancel(run)


def test_r_draws_a_roc_curve_and_then_the_app_sends_nothing(terminal):
    user = terminal(FOLDWISE, "breast-cancer", "--target", "diagnosis")
    user.sees("1 Data")
    user.process.send("r")
    user.sees("false positive rate")
    user.process.send("3y")
    user.sees("Copied")
    copied = re.search(rb"\x1b\]52;c;(.*?)\a", user.received)[1]
    assert base64.b64decode(copied) == b"foldwise train breast-cancer --target diagnosis"
    user.process.send("5/")
    user.sees("Filter the runs")
    assert user.falls_silent()
    user.process.sendintr()
    assert user.ends() == 0


@pytest.mark.sweep
def test_quitting_says_that_the_job_goes_on_and_it_does(terminal, tmp_path):
    config = Path(os.environ["XDG_CONFIG_HOME"]) / "foldwise" / "config.toml"
    config.parent.mkdir(parents=True)
    config.write_text(
        '[defaults]\nmodel = "random-forest"\nparams = {n_estimators = 20000}\njobs = 1\n'
    )
    user = terminal(FOLDWISE, "iris")
    user.sees("1 Data")
    user.process.send("rq")
    assert user.ends() == 0
    (run,) = Store().runs()
    assert f"Run {run.id} goes on".encode() in user.received
    assert run.state().status.active


@pytest.mark.sweep
def test_a_piped_table_opens_in_ascii_without_colour_and_a_signal_restores_the_terminal(terminal):
    command = f"printf 'größe,y\\n1,a\\n2,b\\n' | {{ exec {FOLDWISE} - --ascii; }}"
    user = terminal("sh", "-c", command, NO_COLOR="1")
    user.sees("row 1 of 2")
    user.process.send("?")
    user.sees("Help: Data")
    assert user.received.isascii()
    assert not re.search(rb"\x1b\[[\d;]*[34]8;[25];", user.received)
    family = psutil.Process(user.process.pid).children(recursive=True)
    next(own for own in family if "--ascii" in own.cmdline()).send_signal(signal.SIGTERM)
    assert user.ends() == 128 + signal.SIGTERM


@pytest.mark.sweep
def test_suspending_gives_the_shell_its_terminal_back(terminal):
    user = terminal("bash", "--norc", "--noediting", "-i")
    user.process.sendline(FOLDWISE)
    user.sees("choose a")
    user.process.sendcontrol("z")
    user.sees("Stopped")
    assert user.is_restored()
    user.screen.reset()
    user.process.sendline("fg")
    user.sees("choose a")


def test_a_bug_leaves_a_private_log_and_prints_none_of_the_data(terminal, tmp_path, home):
    (tmp_path / "pay.csv").write_text("who,pay\nconfidential,1\nother,2\n")
    (tmp_path / "buggy.py").write_text(
        "import sys\n"
        "from foldwise.screens.data import DataScreen\n"
        "from foldwise.tui.app import run_app\n"
        "DataScreen.action_sort = lambda self: int(self.cells.cell)\n"
        "sys.exit(run_app({'file': 'pay.csv'}))\n"
    )
    user = terminal(sys.executable, "buggy.py")
    user.sees("row 1 of 2")
    user.process.send("s")
    assert user.ends() == 1
    (log,) = (home / "logs").iterdir()
    printed = user.received.rpartition(LEFT)[2].decode()
    assert str(log) in printed
    assert "confidential" not in printed + log.read_text()
    assert "ValueError" in log.read_text()
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


def test_nothing_heavy_is_imported_before_the_first_frame(terminal, tmp_path):
    (tmp_path / "first.py").write_text(
        "import sys\n"
        "from foldwise.cli import main\n"
        "from foldwise.tui.shell import Foldwise\n"
        "def stop(app):\n"
        "    open('modules', 'w').write(' '.join(sys.modules))\n"
        "    app.exit()\n"
        "Foldwise._after_first_frame = stop\n"
        "main(['iris'])\n"
    )
    user = terminal(sys.executable, "first.py")
    assert user.ends() == 0
    assert b"Reading iris" in user.received
    heavy = {"numpy", "pandas", "pyarrow", "scipy", "sklearn", "plotext", "matplotlib", "joblib"}
    assert not heavy & set((tmp_path / "modules").read_text().split())


def test_without_a_terminal_it_says_what_to_use_instead():
    ended = subprocess.run([FOLDWISE, "iris"], capture_output=True, text=True, input="")
    assert ended.returncode == 2
    assert "needs a terminal" in ended.stderr
