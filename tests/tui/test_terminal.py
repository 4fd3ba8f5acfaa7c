"""The installed command, in a real pseudo-terminal, with the real worker."""

import os
import re
import signal
import stat
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from foldwise.runs.store.root import Store

FOLDWISE = str(Path(sys.executable).with_name("foldwise"))


def test_r_draws_a_roc_curve_and_then_the_app_sends_nothing(terminal):
    user = terminal(FOLDWISE, "breast-cancer", "--target", "diagnosis")
    user.sees("1 Data")
    user.process.send("r")
    user.sees("ROC, out of fold")
    assert user.copies("3y") == "foldwise train breast-cancer --target diagnosis"
    user.process.send("5/")
    user.sees("Filter the runs")
    assert user.falls_silent()
    user.process.sendintr()
    assert user.ends() == 0


@pytest.mark.sweep
def test_quitting_says_that_the_job_goes_on_and_it_does(terminal, configure):
    configure('[defaults]\nmodel = "random-forest"\nparams = {n_estimators = 20000}\njobs = 1\n')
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
    user.process.sendline("fg; exit")
    user.sees("choose a")
    assert not user.is_restored()
    user.process.sendintr()
    assert user.ends() == 0


@pytest.mark.sweep
@pytest.mark.parametrize("keys", ["q", "\x03", "?\x03", "o\x11"], ids=repr)
def test_quitting_in_the_middle_of_a_read_restores_the_terminal(terminal, tmp_path, keys):
    os.mkfifo(tmp_path / "endless.csv")
    user = terminal(FOLDWISE, "endless.csv")
    user.sees("Reading endless.csv")
    user.process.send(keys)
    assert user.ends() == 0
    assert "Traceback" not in user.last_words


def test_a_bug_leaves_a_private_log_and_prints_none_of_the_data(terminal, tmp_path, home):
    (tmp_path / "pay.csv").write_text("who,pay\nconfidential,1\nother,2\n")
    (tmp_path / "buggy.py").write_text(
        "import sys\n"
        "from foldwise.screens.data.screen import DataScreen\n"
        "from foldwise.tui.app import run_app\n"
        "DataScreen.action_sort = lambda self: int(self.cells.cell)\n"
        "sys.exit(run_app({'file': 'pay.csv'}))\n"
    )
    user = terminal(sys.executable, "buggy.py")
    user.sees("row 1 of 2")
    user.process.send("s")
    assert user.ends() == 1
    (log,) = (home / "logs").iterdir()
    printed = user.last_words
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
    ours = (
        "runs.store.root",
        "charts.chart",
        "widgets.form",
        "engine.models.entry",
        "engine.metrics",
    )
    later = {f"foldwise.{name}" for name in ours}
    assert not (heavy | later) & set((tmp_path / "modules").read_text().split())


def test_the_app_itself_never_imports_scikit_learn(terminal, tmp_path):
    (tmp_path / "without.py").write_text(
        "import sys\n"
        "from foldwise.cli import main\n"
        "sys.modules['sklearn'] = None\n"
        "main(['churn'])\n"
    )
    user = terminal(sys.executable, "without.py")
    user.sees("row 1 of")
    for keys, sight in (
        ("2", "median"),
        ("3", "scored by"),
        ("r", "ROC, out of fold"),
        ("5", "1 run"),
        ("c", "has the best mean"),
    ):
        user.process.send(keys)
        user.sees(sight)
    user.process.send("q")
    assert user.ends() == 0


def test_without_a_terminal_it_says_what_to_use_instead():
    ended = subprocess.run([FOLDWISE, "iris"], capture_output=True, text=True, input="")
    assert ended.returncode == 2
    assert "needs a terminal" in ended.stderr


@pytest.mark.sweep
def test_a_resized_window_is_drawn_again_in_full(terminal):
    user = terminal(FOLDWISE, "iris")
    user.sees("row 1 of 150")
    assert user.falls_silent()
    user.screen.reset()
    user.process.setwinsize(23, 80)
    user.sees("[1 Data]")
    user.sees("sepal_length")


@pytest.mark.sweep
def test_a_frame_for_the_old_size_is_drawn_over_after_a_resize(terminal, tmp_path):
    (tmp_path / "late.py").write_text(
        "from foldwise.cli import main\n"
        "from foldwise.tui.shell import Foldwise\n"
        "resize = Foldwise._check_resize\n"
        "def late(app):\n"
        "    if app.keyboard.listening:\n"
        "        app._display(app.screen, app.screen._compositor.render_full_update())\n"
        "    resize(app)\n"
        "Foldwise._check_resize = late\n"
        "main(['iris'])\n"
    )
    user = terminal(sys.executable, "late.py")
    user.sees("row 1 of 150")
    user.screen.resize(16, 60)
    user.process.setwinsize(16, 60)
    user.until(lambda: "quit" in user.screen.display[-1], "footer")
    user.until(lambda: all(line[0] in "│╭╰" for line in user.screen.display[1:-2]), "frame")
    user.until(lambda: user.screen.display[-1].startswith(" r run"), "whole footer")
