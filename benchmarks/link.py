"""The bytes that the app sends to its terminal while nobody types, as a slow link would carry them.

Usage: python benchmarks/link.py
"""

import time

from pseudo_terminal import FOLDWISE, LONG_SEARCH, ROC_CURVE, Terminal, fill_form, new_user, titanic

SETTLING, IDLE, BUSY = 1, 3, 6
SIZES = ((80, 24), (200, 60))
ESC = "\x1b"
PLACES = (
    ("Results", "r", ROC_CURVE),
    ("Data", "1", "row 1 of"),
    ("Explore", "2", "median"),
    ("Model", "3", "[3 Model]"),
    ("Runs", "5", "1 run"),
    ("the leaderboard", "c", "baseline"),
)
DIALOGS = (
    ("the help", "?", "Help: "),
    ("the command palette", ":", "Esc"),
    ("opening a file", "o", "breast-cancer"),
    ("predicting", "p", "Predict"),
    ("exporting", "e", "Export the"),
)
QUICK_FITS = f'model = "tree"\ngrid = {{min_samples_leaf = {list(range(1, 6000))}}}\nyes = true'


def listen(user: Terminal, place: str, seconds: int) -> None:
    """Print the bytes a second: their mean, and the most in any one second."""
    user.watch(SETTLING)
    start = time.perf_counter()
    user.watch(seconds)
    sent = [(when, size) for when, size in user.traffic if start <= when < start + seconds]
    windows = (sum(size for when, size in sent if 0 <= when - first < 1) for first, _ in sent)
    mean = sum(size for _, size in sent) / seconds
    print(f"| {place} | {mean:,.0f} | {max(windows, default=0):,} |", flush=True)


def idle() -> None:
    with new_user():
        with Terminal(FOLDWISE) as user:
            user.sees("breast-cancer")
            listen(user, "idle: with no table", IDLE)
        with Terminal(FOLDWISE, titanic(), "--target", "Survived") as user:
            user.sees("row 1 of")
            for place, key, sight in PLACES:
                user.press(key, sight)
                user.sees(lambda text: "x cancel" not in text)
                listen(user, f"idle: {place}", IDLE)
            user.press("4", ROC_CURVE)
            for place, key, sight in DIALOGS:
                user.press(key, sight)
                listen(user, f"idle: {place}", IDLE)
                user.press(ESC, lambda text, sight=sight: sight not in text)
                user.watch(SETTLING)


def progress(size: tuple[int, int]) -> None:
    window = "×".join(map(str, size))
    command = (FOLDWISE, titanic(), "--target", "Survived")
    for job, settings in (("slow fits", LONG_SEARCH), ("quick fits", QUICK_FITS)):
        with new_user():
            fill_form(settings)
            with Terminal(*command, size=size) as user:
                user.sees("row 1 of")
                for place, key, sight in (("Results", "r", "by fold"), ("Runs", "5", "1 run")):
                    user.press(key, sight)
                    listen(user, f"{job}: {place}, {window}", BUSY)
                assert "training" in user.text, f"The job ended too soon:\n{user.text}"
    with new_user(), Terminal(*command, size=size) as user:
        user.sees("row 1 of")
        user.press("c", "baseline")
        listen(user, f"comparing: the leaderboard, {window}", BUSY)


if __name__ == "__main__":
    print("| Where | Bytes a second | In the busiest second |\n|---|---|---|")
    idle()
    for size in SIZES:
        progress(size)
