"""The installed command through a real OpenSSH server on loopback, and inside tmux there."""

import getpass
import json
import os
import shlex
import shutil
import socket
import string
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from foldwise.runs.store.root import Store
from foldwise.runs.store.state import Status
from foldwise.tui.keys import KEYS
from foldwise.widgets.key_names import key_name

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
PASSED_ON = ("FOLDWISE_HOME", "XDG_CONFIG_HOME", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
XTERM = {"enter": "\r", "escape": "\x1b", "backspace": "\x7f", "delete": "\x1b[3~", "f1": "\x1bOP"}
XTERM |= {"up": "\x1bOA", "down": "\x1bOB", "right": "\x1bOC", "left": "\x1bOD"}
XTERM |= {"home": "\x1bOH", "end": "\x1bOF", "pageup": "\x1b[5~", "pagedown": "\x1b[6~"}
XTERM |= {"shift+right": "\x1b[1;2C", "shift+left": "\x1b[1;2D", "tab": "\t", "shift+tab": "\x1b[Z"}
XTERM |= {key_name(sign): sign for sign in string.printable.strip()} | {"space": " "}

pytestmark = pytest.mark.skipif(not (SSHD and shutil.which("ssh")), reason="OpenSSH is not here")


class Server:
    """An sshd that lets in only this user, with only this key, and reads no config of theirs."""

    def __init__(self, folder):
        for name in ("host", "user"):
            subprocess.run(
                ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True
            )
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        environment = {name: os.environ[name] for name in PASSED_ON}
        environment |= {"HOME": folder, "LC_ALL": "C.UTF-8"}
        environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        settings = " ".join(f'"{name}={value}"' for name, value in environment.items())
        (folder / "known_hosts").write_text(f"server {(folder / 'host.pub').read_text()}")
        (folder / "sshd_config").write_text(f"""
            ListenAddress 127.0.0.1:{port}
            HostKey "{folder}/host"
            AuthorizedKeysFile "{folder}/user.pub"
            AllowUsers {getpass.getuser()}
            AuthenticationMethods publickey
            DisableForwarding yes
            PermitUserRC no
            PidFile none
            # The keys lie under a temporary folder, which anyone may write to.
            StrictModes no
            SetEnv {settings}
        """)
        (folder / "ssh_config").write_text(f"""
            HostName 127.0.0.1
            Port {port}
            HostKeyAlias server
            UserKnownHostsFile "{folder}/known_hosts"
            IdentityFile "{folder}/user"
            IdentityAgent none
            BatchMode yes
        """)
        self.ssh = ["ssh", "-F", str(folder / "ssh_config"), "server"]
        self.process = psutil.Popen(
            [SSHD, "-D", "-e", "-f", folder / "sshd_config"], stderr=subprocess.PIPE, text=True
        )

    def wait_until_listening(self):
        said = ""
        while "Server listening" not in said:
            line = self.process.stderr.readline()
            assert line, f"sshd did not start: {said}"
            said += line

    def run(self, command, piped=""):
        """Run a command with no terminal."""
        return subprocess.run([*self.ssh, command], input=piped, capture_output=True, text=True)

    def stop(self):
        for process in (*self.process.children(recursive=True), self.process):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.communicate()


@pytest.fixture
def server(tmp_path):
    if os.getuid() == 0 and sys.platform == "linux":
        # Root's sshd needs this empty folder, which only the system's service would make.
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    (folder := tmp_path / "ssh").mkdir()
    server = Server(folder)
    try:
        server.wait_until_listening()
        yield server
    finally:
        server.stop()


@pytest.fixture
def connect(server, terminal):
    """`connect(command)` runs it through `ssh -t`."""
    return lambda command: terminal(*server.ssh, "-t", command)


@pytest.fixture
def in_tmux():
    """`in_tmux(command)` gives the command that runs it in a tmux of its own."""
    if not shutil.which("tmux"):
        pytest.skip("tmux is not here")
    with tempfile.TemporaryDirectory() as folder:  # short, as the path of a socket must be
        (config := Path(folder) / "config").write_text("set -g set-clipboard on\n")
        tmux = ["tmux", "-S", f"{folder}/socket", "-f", str(config)]
        yield lambda command: shlex.join([*tmux, "new-session", f"exec {command}"])
        subprocess.run([*tmux, "kill-server"], capture_output=True)


def test_a_job_outlives_its_connection_and_the_next_one_shows_the_roc_curve(
    server, connect, configure
):
    configure('[defaults]\nmodel = "random-forest"\nparams = {n_estimators = 400}\njobs = 1\n')
    user = connect("foldwise breast-cancer --target diagnosis")
    user.sees("row 1 of 569")
    user.process.send("r")
    user.sees("of 6 fits")
    family = server.process.children(recursive=True)
    app = [process for process in family if "diagnosis" in process.cmdline()]
    (run,) = Store().runs()
    psutil.Process(user.process.pid).kill()
    assert run.state().status is Status.RUNNING

    user = connect("foldwise")
    user.sees("ROC, out of fold")
    user.sees(f"{run.result().cv.metrics['roc_auc']:.3f}")
    assert [(own.id, own.state().status) for own in Store().runs()] == [(run.id, Status.DONE)]
    assert app
    assert not any(map(is_alive, app))
    user.process.send("q")
    assert user.ends() == 0


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.sweep
def test_with_no_terminal_a_piped_table_trains_and_only_json_comes_back(server):
    table = "x,y\n" + "".join(f"{x},{3 * x + 2}\n" for x in (n * n % 41 / 4 for n in range(40)))
    ended = server.run("foldwise train - --target y --features x --json", table)
    assert ended.returncode == 0, ended.stderr
    run = json.loads(ended.stdout)
    assert (run["coefficients"][0]["value"], run["intercept"]) == pytest.approx((3, 2))
    assert not {"\x1b", "\r"} & set(ended.stderr)


@pytest.mark.sweep
def test_with_no_terminal_the_app_says_to_ask_for_one(server):
    ended = server.run("foldwise iris")
    assert (ended.returncode, ended.stdout) == (2, "")
    assert "ssh -t" in ended.stderr


def as_xterm_sends(key):
    if key.startswith("ctrl+"):
        return chr(ord(key.removeprefix("ctrl+")) & 0x1F)
    return XTERM[key]


def test_every_key_of_the_key_table_arrives_inside_tmux(connect, in_tmux, tmp_path):
    (script := tmp_path / "naming.py").write_text(
        "from foldwise.cli import main\n"
        "from foldwise.tui.keyboard import Keyboard\n"
        "Keyboard.put = lambda self, event: self._app.notify(f'<{event.key}> came')\n"
        "main([])\n"
    )
    user = connect(in_tmux(shlex.join([sys.executable, str(script)])))
    user.sees("breast-cancer")
    keys = {key for row in KEYS.values() for key in row.keys.split(",")} | {"tab", "shift+tab"}
    for key in sorted(keys - {""}):
        user.process.send(as_xterm_sends(key))
        user.sees(f"<{key}> came")


@pytest.mark.sweep
@pytest.mark.parametrize("place", ["shell", "tmux"])
def test_a_table_the_command_and_the_script_reach_the_clipboard(request, connect, tmp_path, place):
    rows = "".join(f"{n * n % 41 / 4},{'oui' if n % 3 else 'не'}\n" for n in range(60))
    (file := tmp_path / "votes.csv").write_text(f"größe,vote\n{rows}", encoding="utf-8")
    within = request.getfixturevalue("in_tmux") if place == "tmux" else str
    user = connect(within(f"foldwise {file} --target vote"))
    user.sees("row 1 of 60")
    table = user.copies("y").splitlines()
    assert (table[0], table[2], table[4]) == ("größe\tvote", "0.25\toui", "2.25\tне")
    assert user.copies("3y") == f"foldwise train {file} --target vote"
    user.process.send("r")
    user.sees("ROC, out of fold")
    script = user.copies("ey")
    assert "LogisticRegression(" in script
    compile(script, "the script", "exec")


@pytest.mark.sweep
def test_ctrl_c_ends_the_app_and_restores_the_terminal_at_this_end(connect):
    user = connect("foldwise iris")
    user.sees("row 1 of 150")
    user.process.sendintr()
    assert user.ends() == 0
