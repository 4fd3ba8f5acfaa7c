"""How soon the app answers a key while it is busy: from the key's byte to its effect on the screen.

A key is pressed a twentieth of a second after the last was answered. The keys go down the table,
switch screens and tabs, and open the help, the first time included.

Usage: python benchmarks/keys.py [FILE]    FILE is the table of reading.py, which is otherwise made
"""

import re
import sys
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from reading import write_table
from support.pseudo_terminal import (
    FOLDWISE,
    LONG_SEARCH,
    Sight,
    Terminal,
    fill_form,
    new_user,
    titanic,
)

ROWS = 1_000_000
PAUSE = 0.05
KEYS_WHILE_TRAINING = 300
SCREENS = ("Data", "Explore", "Model", "Results", "Runs")
TABS = ("Columns", "Missing", "Target", "Pairs", "Heatmap", "Scatter", "Alerts")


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
        typist.press("]", f"[{tab}]", f"to {tab}")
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


def main(file: str | None) -> None:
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
        if file is None:
            write_table(folder / "long.csv", ROWS)
        fill_form(LONG_SEARCH)
        with Terminal(FOLDWISE, file or str(folder / "long.csv"), "--target", "flag_0") as user:
            typist = Typist(user)
            typist.phase = "loading a million rows"
            loaded = load(typist)
            typist.phase = "profiling them"
            explore(typist)
            typist.phase = "training on them"
            train(typist)
            typist.report()
    print(f"\n{loaded}")


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else None)
