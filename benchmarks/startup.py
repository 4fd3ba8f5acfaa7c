"""The app in a pseudo-terminal: its first frame beside an empty Textual app's, and a long list."""

import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import pexpect

RUNS = 5_000
FOLDWISE = str(Path(sys.executable).with_name("foldwise"))
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("Explore")
Empty().run()
"""


def first_frame(*command: str) -> float:
    """Return the seconds from starting a command until it has drawn."""
    start = time.perf_counter()
    app = pexpect.spawn(command[0], list(command[1:]), dimensions=(24, 80))
    app.expect("Explore")
    seconds = time.perf_counter() - start
    app.close(force=True)
    return seconds


def long_list(home: Path) -> float:
    """Return the seconds from the key 5 until a store of many runs is listed."""
    pexpect.run(f"{FOLDWISE} train iris --target species", timeout=120)
    (run,) = (home / "runs").iterdir()
    for number in range(1, RUNS):
        shutil.copytree(run, run.with_name(f"{number:08x}"), copy_function=os.link)
    app = pexpect.spawn(FOLDWISE, dimensions=(24, 80))
    app.delaybeforesend = None
    app.expect("Explore")
    app.send("\x1b")  # out of the path field
    time.sleep(5)  # for the worker to warm up, as it would while the user looks around
    start = time.perf_counter()
    app.send("5")
    app.expect(f"{RUNS:,} runs")
    seconds = time.perf_counter() - start
    app.close(force=True)
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # A store that cannot be made starts no worker, which would slow the next timing.
        os.environ |= {"FOLDWISE_HOME": os.devnull, "TERM": "xterm-256color"}
        # Both sides start from compiled modules, as an installed package does.
        os.environ["PYTHONPYCACHEPREFIX"] = f"{folder}/compiled"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        pairs = [
            (first_frame(FOLDWISE, "iris"), first_frame(sys.executable, "-c", EMPTY_APP))
            for _ in range(9)
        ]
        ours, empty = (statistics.median(side) for side in zip(*pairs, strict=True))
        print(f"first frame: {ours:.3f} s, empty Textual app {empty:.3f} s, {ours / empty:.2f}x")
        os.environ["FOLDWISE_HOME"] = f"{folder}/store"
        print(f"listing {RUNS:,} runs: {long_list(Path(folder) / 'store'):.2f} s")


if __name__ == "__main__":
    main()
