"""A command in a pseudo-terminal, with the time at which each of its bytes arrived."""

import argparse
import os
import queue
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import pexpect
import pyte

from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store

FOLDWISE = str(Path(sys.executable).with_name("foldwise"))
PATIENCE = 120
ROC_CURVE = "ROC, out of fold"
LONG_SEARCH = """
model = "random-forest"
grid = {max_depth = [2, 3, 4, 5, 6, 7, 8, 9], min_samples_leaf = [1, 2, 3, 4, 5, 6, 7, 8]}
params = {n_estimators = 2000}
yes = true
"""

Size = tuple[int, int]
Sight = str | Callable[[str], bool]
"""Words on the screen, or a test of its text."""


class Terminal:
    """A thread notes when bytes arrive, so that the time to emulate a screen is never counted."""

    def __init__(self, *command: str, size: Size = (80, 24)) -> None:
        self.size = size
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self._arrived: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
        self.text = ""
        self.traffic: list[tuple[float, int]] = []
        """When each piece of output arrived, and its length."""
        self.started = self._drawn = time.perf_counter()
        self._process = pexpect.spawn(command[0], list(command[1:]), dimensions=size[::-1])
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.terminate(force=True)
        self._listener.join()
        self._process.close()

    def sees(self, sight: Sight) -> float:
        """Wait for `sight`, and return the time at which it was drawn."""
        while not (sight in self.text if isinstance(sight, str) else sight(self.text)):
            if not self._draw(PATIENCE):
                raise TimeoutError(f"No {sight!r} in:\n{self.text}")
        return self._drawn

    def press(self, keys: str, sight: Sight) -> float:
        """Return the seconds from pressing `keys` until `sight` is drawn."""
        self.watch(0)
        start = time.perf_counter()
        os.write(self._process.child_fd, keys.encode())
        seconds = self.sees(sight) - start
        assert seconds > 0, f"{sight!r} was there before {keys!r}:\n{self.text}"
        return seconds

    def press_and_rest(self, keys: str, quiet: float) -> tuple[float, int]:
        """Return the seconds and bytes up to the last output before `quiet` seconds of none."""
        start = time.perf_counter()
        os.write(self._process.child_fd, keys.encode())
        self._draw(PATIENCE)
        while self._draw(quiet):
            pass
        sent = sum(size for when, size in self.traffic if when > start)
        assert sent, f"{keys!r} changed nothing in:\n{self.text}"
        return self._drawn - start, sent

    def watch(self, seconds: float) -> None:
        """Let time pass, and bring the screen up to date."""
        end = time.perf_counter() + seconds
        while self._draw(max(end - time.perf_counter(), 0)):
            pass

    def _draw(self, patience: float) -> bool:
        try:
            self._drawn, received = self._arrived.get(timeout=patience)
        except queue.Empty:
            return False
        if not received:
            raise EOFError(f"The command ended:\n{self.text}")
        self._stream.feed(received)
        cells, columns = self._screen.buffer, range(self._screen.columns)
        rows = ("".join(cells[y][x].data for x in columns) for y in range(self._screen.lines))
        self.text = "\n".join(rows)
        return True

    def _listen(self) -> None:
        with suppress(OSError):
            while received := os.read(self._process.child_fd, 65536):
                self.traffic.append((now := time.perf_counter(), len(received)))
                self._arrived.put((now, received))
        self._arrived.put((time.perf_counter(), b""))


@contextmanager
def new_user() -> Iterator[Path]:
    """Give commands an empty store and no config. Yields a folder that goes with them."""
    sys.setswitchinterval(0.0005)  # for the thread that notes the times
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ |= {"FOLDWISE_HOME": f"{folder}/store", "XDG_CONFIG_HOME": folder}
        os.environ |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LC_ALL": "C.UTF-8"}
        store = Store()
        try:
            yield Path(folder)
        finally:
            for run in store.runs():
                control.cancel(run)


def fill_form(settings: str) -> None:
    """Have the app's form start with these options, given as TOML."""
    config = Path(os.environ["XDG_CONFIG_HOME"]) / "foldwise" / "config.toml"
    config.parent.mkdir()
    config.write_text(f"[defaults]\n{settings}")


def command_line(usage: str, parts: Iterable[str]) -> tuple[list[str], list[str]]:
    """Return the parts of a benchmark to run, and our command, followed by any to compare with."""
    parser = argparse.ArgumentParser(
        description=usage, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=[*parts])
    parser.add_argument("--against", metavar="COMMAND", help="another installation's `foldwise`")
    asked = parser.parse_args()
    return asked.parts, [FOLDWISE, *filter(None, [asked.against])]


def side_by_side(figures: Sequence[float]) -> str:
    """Return our figure, with any other in brackets. Ours is bold if it is the larger."""
    ours, *others = map(round, figures)
    if not others:
        return f"{ours:,}"
    return f"**{ours:,}** ({others[0]:,})" if ours > others[0] else f"{ours:,} ({others[0]:,})"


def titanic() -> str:
    return str(Path(os.environ["FOLDWISE_TEST_DATA"]) / "titanic-train.csv")
