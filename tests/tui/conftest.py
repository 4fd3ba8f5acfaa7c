"""Runs a command in a real pseudo-terminal, and reads its screen and the bytes that drew it."""

import base64
import os
import re
import termios
from pathlib import Path

import pexpect
import pyte
import pytest

from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store

OWN_SCREEN = b"1049"
USUALLY_ON = {b"7", b"25"}  # wrapping, and the cursor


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
        # tmux asks the terminal about itself, in words that pyte cannot follow.
        self.stream.feed(re.sub(rb"\x1b\[>[\d;]*[a-z]", b"", received))

    def until(self, condition, missing):
        while not (found := condition()):
            try:
                self.read()
            except (pexpect.TIMEOUT, pexpect.EOF):
                pytest.fail("\n".join([f"No {missing} in:", *self.screen.display]))
        return found

    def sees(self, words):
        self.until(lambda: words in "\n".join(self.screen.display), repr(words))

    def copies(self, keys):
        """Press keys, and return the text that they put on this terminal's clipboard."""
        start, request = len(self.received), re.compile(rb"\x1b\]52;c?;(.*?)\a")
        self.process.send(keys)
        copied = self.until(lambda: request.search(self.received, start), "copy")
        return base64.b64decode(copied[1]).decode()

    def falls_silent(self):
        """Return whether two seconds pass without a byte, which a blink or a tick prevents."""
        for _ in range(60):
            try:
                self.read(2)
            except pexpect.TIMEOUT:
                return True
        return False

    def is_restored(self):
        """Return whether typing echoes, and every mode that was switched is back as it was."""
        flags = termios.tcgetattr(self.process.child_fd)[3]
        modes = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", self.received))
        return (
            all(flags & flag for flag in (termios.ECHO, termios.ICANON, termios.ISIG))
            and OWN_SCREEN in modes
            and all((state == b"h") == (mode in USUALLY_ON) for mode, state in modes.items())
        )

    @property
    def last_words(self):
        """What was printed after the app left its own screen."""
        return self.received.rpartition(b"\x1b[?" + OWN_SCREEN + b"l")[2].decode()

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
        control.cancel(run)


@pytest.fixture
def configure():
    """`configure(text)` writes the user's config file."""

    def write(text):
        config = Path(os.environ["XDG_CONFIG_HOME"]) / "foldwise" / "config.toml"
        config.parent.mkdir(parents=True)
        config.write_text(text)

    return write
