"""The bytes that the app sends to its terminal while nobody types, as a slow link would carry them.

Usage: python benchmarks/link.py [idle] [search] [compare] [auto] [--against COMMAND]
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product

from support.pseudo_terminal import (
    LONG_SEARCH,
    ROC_CURVE,
    Sight,
    Size,
    Terminal,
    command_line,
    fill_form,
    new_user,
    side_by_side,
    titanic,
)

SETTLING, IDLE, BUSY = 1, 3, 6
SIZES = ((80, 24), (120, 40), (200, 60))
ESC = "\x1b"
FIRST_SCORES = "as the scores arrive"
PLACES = (
    ("Results", "r", ROC_CURVE),
    ("Data", "1", "row 1 of"),
    ("Explore", "2", "[2 Explore]"),
    ("Model", "3", "[3 Model]"),
    ("Runs", "5", "1 run"),
    ("the leaderboard", "c", "comparing "),
)
DIALOGS = (
    ("the help", "?", "Help: "),
    ("the command palette", ":", "Esc"),
    ("opening a file", "o", "breast-cancer"),
    ("predicting", "p", "Predict"),
    ("exporting", "e", "Export the"),
)
QUICK_FITS = f'model = "tree"\ngrid = {{min_samples_leaf = {list(range(1, 12000))}}}\nyes = true'

Heard = tuple[str, float, int]


def listen(user: Terminal, place: str, *, seconds: int = 0, until: Sight = "") -> Heard:
    """Return the place and its bytes a second: their mean, and the most in any one second."""
    user.watch(SETTLING)
    start = time.perf_counter()
    user.watch(seconds)
    user.sees(until)
    user.watch(IDLE if until else 0)  # Panes follow the end of a job in turn.
    end = time.perf_counter()
    sent = [(when, size) for when, size in user.traffic if start <= when < end]
    windows = (sum(size for when, size in sent if 0 <= when - first < 1) for first, _ in sent)
    mean = sum(size for _, size in sent) / (end - start)
    return place, mean, max(windows, default=0)


@contextmanager
def on_titanic(command: str, size: Size, settings: str = "") -> Iterator[Terminal]:
    with new_user():
        fill_form(settings)
        with Terminal(command, titanic(), "--target", "Survived", size=size) as user:
            user.sees("row 1 of")
            yield user


def has_ended(text: str) -> bool:
    return "x cancel" not in text


def idle(command: str, size: Size) -> Iterator[Heard]:
    with new_user(), Terminal(command, size=size) as user:
        user.sees("breast-cancer")
        yield listen(user, "idle: with no table", seconds=IDLE)
    with on_titanic(command, size) as user:
        for place, key, sight in PLACES:
            user.press(key, sight)
            user.watch(SETTLING)  # A frame arrives in pieces, and its footer may be the last.
            user.sees(has_ended)
            user.watch(IDLE)  # Panes follow the end of a job in turn.
            yield listen(user, f"idle: {place}", seconds=IDLE)
        user.press("4", ROC_CURVE)
        for place, key, sight in DIALOGS:
            user.press(key, sight)
            yield listen(user, f"idle: {place}", seconds=IDLE)
            user.press(ESC, lambda text, sight=sight: sight not in text)
            user.watch(SETTLING)


def search(command: str, size: Size) -> Iterator[Heard]:
    for job, settings in (("slow fits", LONG_SEARCH), ("quick fits", QUICK_FITS)):
        with on_titanic(command, size, settings) as user:
            for place, key, sight in (("Results", "r", FIRST_SCORES), ("Runs", "5", "1 run")):
                user.press(key, sight)
                yield listen(user, f"{job}: {place}", seconds=BUSY)
            assert not has_ended(user.text), f"The job ended too soon:\n{user.text}"


def compare(command: str, size: Size) -> Iterator[Heard]:
    with on_titanic(command, size) as user:
        user.press("c", "baseline")
        yield listen(user, "comparing: the leaderboard", until=has_ended)


def auto(command: str, size: Size) -> Iterator[Heard]:
    with on_titanic(command, size) as user:
        user.press("a", "How many seconds")
        user.press("\r", FIRST_SCORES)
        yield listen(user, "auto: Results", seconds=2 * BUSY)
        assert not has_ended(user.text), f"The job ended too soon:\n{user.text}"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (idle, search, compare, auto)}
    names, commands = command_line(__doc__, parts)
    print("| Where | Window | Bytes a second | In the busiest second |\n|---|---|---|---|")
    for name, (width, height) in product(names, SIZES):
        heard = [[*parts[name](command, (width, height))] for command in commands]
        for same_place in zip(*heard, strict=True):
            places, means, peaks = zip(*same_place, strict=True)
            cells = places[0], f"{width}×{height}", side_by_side(means), side_by_side(peaks)
            print(f"| {' | '.join(cells)} |", flush=True)
