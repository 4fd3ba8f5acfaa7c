"""How soon the app answers a key: from the key's byte to its effect on the screen.

`resting` times each key to the last byte of its screen, on Titanic, with no job running. It gives
medians over several starts of the app, which take turns with those of any other installation.

`busy` presses a key a twentieth of a second after the last was answered, while a table is read,
profiled or trained on. The keys go down the table, switch screens and tabs, and open the help.

Usage: python benchmarks/keys.py [resting] [busy] [--against COMMAND]
"""

import os
import re
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np
from reading import write_table
from support.pseudo_terminal import (
    FOLDWISE,
    LONG_SEARCH,
    Sight,
    Size,
    Terminal,
    command_line,
    fill_form,
    new_user,
    side_by_side,
    titanic,
)

ROWS = 1_000_000
PAUSE = 0.05
KEYS_WHILE_TRAINING = 300
SCREENS = ("Data", "Explore", "Model", "Results", "Runs")
TABS = ("Columns", "Missing", "Target", "Map", "Pairs", "Heatmap", "Scatter", "Time", "Alerts")
SIZES = ((80, 24), (120, 40))
STARTS = 3
LOOKING, QUIET = 2, 0.3
"""Seconds: for which the user looks at the data, and after which a still screen is finished."""
TOUR = (
    ("Down in Data", "jjj"),
    ("Opening Explore, the first time", "2"),
    ("The second tab of Explore", "]"),
    ("Down its list of columns", "jjjjjj"),
    ("The next tab of Explore", "]]]]"),
    ("Opening Model, the first time", "3"),
    ("Down in Model", "jjj"),
    ("Opening Runs, the first time", "5"),
    ("Opening a run", "\r"),
    ("The next tab of Results", "]]]]"),
    ("Back to Data", "1"),
    ("Back to Explore", "2"),
    ("Back to Model", "3"),
    ("Back to Results", "4"),
)


class Typist:
    def __init__(self, user: Terminal) -> None:
        self.user, self.phase = user, ""
        self.waits: dict[str, list[tuple[float, str]]] = defaultdict(list)

    def press(self, key: str, sight: Sight, name: str) -> None:
        self.waits[self.phase].append((self.user.press(key, sight) * 1000, name))
        self.user.watch(PAUSE)

    def go(self, screen: str) -> None:
        number = SCREENS.index(screen) + 1
        self.press(str(number), f"[{number} {screen}]", f"to {screen}")

    def go_down(self, rows: int = 1) -> None:
        for _ in range(rows):
            now = re.search(r"row ([\d,]+) of", self.user.text)
            assert now, self.user.text
            self.press("j", f"row {int(now[1].replace(',', '')) + 1:,} of", "down")

    def ask_for_help(self) -> None:
        self.press("?", "Help: ", "help")
        self.press("\x1b", lambda text: "Help: " not in text, "Esc")

    def repeat(self, keys: Callable[[], None], *, during: str) -> None:
        while re.search(during, self.user.text):
            keys()

    def report(self) -> None:
        for phase, waits in self.waits.items():
            median, high = np.percentile([wait for wait, _ in waits], [50, 99])
            slowest = ", ".join(f"{wait:.0f} ms {name}" for wait, name in sorted(waits)[:-4:-1])
            print(f"| {phase} | {len(waits)} | {median:.0f} ms | {high:.0f} ms | {slowest} |")


def load(typist: Typist) -> str:
    """Press keys until the table is read, and return when its first and its last rows showed."""
    user = typist.user
    first = user.sees("row 1 of") - user.started
    assert "reading" in user.text, "The first rows came no sooner than the rest."
    typist.repeat(typist.go_down, during="reading")
    whole = user.sees(f"{ROWS:,}×") - user.started
    return f"First rows after {first:.1f} s, all {ROWS:,} after {whole:.1f} s."


def explore(typist: Typist) -> None:
    """Open each tab, and go down the table while it is worked out."""

    def look_away() -> None:
        typist.go("Data")
        typist.go_down(8)
        typist.go("Explore")

    typist.go("Explore")
    typist.repeat(look_away, during="Profiling…")
    for tab in TABS:
        typist.press("]", f"[{tab}", f"to {tab}")
        typist.repeat(look_away, during="Working…")


def train(typist: Typist) -> None:
    typist.press("r", lambda text: "starting" in text or "Results]" in text, "run")
    typist.user.sees("[4 Results]")
    while len(typist.waits[typist.phase]) < KEYS_WHILE_TRAINING:
        typist.go("Data")
        typist.go_down(12)
        for screen in SCREENS[1:]:
            typist.go(screen)
        typist.ask_for_help()
    assert "training" in typist.user.text, f"The job ended too soon:\n{typist.user.text}"


def busy() -> None:
    print("| While | Keys | Median | 99th percentile | Slowest |\n|---|---|---|---|---|")
    with new_user():
        fill_form(LONG_SEARCH)
        with Terminal(FOLDWISE, titanic(), "--target", "Survived") as user:
            typist = Typist(user)
            user.sees("row 1 of")
            typist.phase = "training on Titanic"
            train(typist)
            typist.report()
    with new_user() as folder:
        write_table(folder / "long.csv", ROWS)
        fill_form(LONG_SEARCH)
        with Terminal(FOLDWISE, str(folder / "long.csv"), "--target", "flag_0") as user:
            typist = Typist(user)
            typist.phase = "loading a million rows"
            loaded = load(typist)
            typist.phase = "profiling them"
            explore(typist)
            typist.phase = "training on them"
            train(typist)
            typist.report()
    print(f"\n{loaded}")


def tour(command: str, size: Size) -> Iterator[tuple[str, float]]:
    """Start the app, and yield the mean milliseconds of the keys at each stop of the tour."""
    with Terminal(command, titanic(), "--target", "Survived", size=size) as user:
        yield "The first frame", (user.sees("q quit") - user.started) * 1000
        user.sees("row 1 of")
        user.watch(LOOKING)
        for stop, keys in TOUR:
            yield stop, statistics.mean(user.press_and_rest(key, QUIET)[0] for key in keys) * 1000
            assert stop != "Opening a run" or "ROC" in user.text, user.text


def resting(commands: Sequence[str]) -> None:
    waits: dict[tuple[str, Size, str], list[float]] = defaultdict(list)
    with new_user() as folder:
        homes = {command: folder / str(at) for at, command in enumerate(commands)}
        for command, home in homes.items():
            os.environ["FOLDWISE_HOME"] = str(home)
            training = [command, "train", titanic(), "--target", "Survived"]
            subprocess.run(training, check=True, capture_output=True)
            list(tour(command, SIZES[-1]))  # The worker computes what the views need, once.
        for size, _, (command, home) in product(SIZES, range(STARTS), homes.items()):
            os.environ["FOLDWISE_HOME"] = str(home)
            (home / "session.json").unlink(missing_ok=True)
            for stop, wait in tour(command, size):
                waits[stop, size, command].append(wait)
    print("| Milliseconds |", *(f"{width}×{height} |" for width, height in SIZES))
    print("|---" * (len(SIZES) + 1) + "|")
    for stop in dict.fromkeys(stop for stop, *_ in waits):
        cells = ([statistics.median(waits[stop, size, own]) for own in commands] for size in SIZES)
        print(f"| {stop} |", *(f"{side_by_side(cell)} |" for cell in cells))
    print()


if __name__ == "__main__":
    parts, commands = command_line(__doc__, ("resting", "busy"))
    if "resting" in parts:
        resting(commands)
    if "busy" in parts:
        busy()
