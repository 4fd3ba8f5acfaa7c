"""How long the user waits: for the first frame, the help, a first result, and stored runs.

Each command runs in a pseudo-terminal, in turns with what it is compared to. Times are medians.

Usage: python benchmarks/startup.py [start] [train] [results] [runs]
"""

import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from support.pseudo_terminal import FOLDWISE, ROC_CURVE, Terminal, new_user, titanic

RUNS = 5_000
LOOKING = 5
"""The seconds for which the user looks at the data before pressing a key."""
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("Empty")
Empty().run()
"""
PLAIN_SCRIPT = """
import sys
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
data = pd.read_csv(sys.argv[1])
X, _, y, _ = train_test_split(
    data, data.Survived, test_size=0.2, random_state=42, stratify=data.Survived
)
numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
prepare = make_column_transformer(
    (numbers, ["Pclass", "Age", "SibSp", "Parch", "Fare"]),
    (OneHotEncoder(handle_unknown="ignore"), ["Sex", "Embarked"]),
)
model = make_pipeline(prepare, LogisticRegression(max_iter=1000))
folds = StratifiedKFold(5, shuffle=True, random_state=42)
scores = cross_val_predict(model, X, y, cv=folds, method="predict_proba")[:, 1]
model.fit(X, y)
curve = roc_curve(y, scores)
print("ROC AUC", roc_auc_score(y, scores))
"""


def until(words: str, *command: str) -> float:
    """Return the seconds from starting a command until it shows `words`."""
    with Terminal(*command) as user:
        return user.sees(words) - user.started


def compare(turns: int, timings: dict[str, Callable[[], float]]) -> None:
    """Print each timing, and its ratio to the first. One turn more warms the caches."""
    rounds = [[timing() for timing in timings.values()] for _ in range(turns + 1)][1:]
    medians = [statistics.median(own) for own in zip(*rounds, strict=True)]
    for name, median in zip(timings, medians, strict=True):
        print(f"| {name} | {median:.3f} s | {median / medians[0]:.2f}× |", flush=True)


def start() -> None:
    with new_user():
        # A store that cannot be made starts no worker, which would slow the next timing.
        os.environ["FOLDWISE_HOME"] = os.devnull
        timings = {
            "an empty Textual app": lambda: until("Empty", sys.executable, "-c", EMPTY_APP),
            "the first frame": lambda: until("q quit", FOLDWISE, titanic()),
            "the first frame, with no file": lambda: until("breast-cancer", FOLDWISE),
            "`--help`": lambda: until("samples", FOLDWISE, "--help"),
        }
        compare(11, timings)


def train() -> None:
    def from_r(looking: float) -> float:
        with new_user(), Terminal(FOLDWISE, titanic(), "--target", "Survived") as user:
            user.sees("row 1 of")
            user.watch(looking)
            return user.press("r", ROC_CURVE)

    script = (sys.executable, "-c", PLAIN_SCRIPT, titanic())
    timings = {
        "a plain script, which draws nothing": lambda: until("ROC AUC", *script),
        f"`r` to the ROC curve, {LOOKING} s after the rows show": lambda: from_r(LOOKING),
        "`r` to the ROC curve, as soon as the rows show": lambda: from_r(0),
    }
    compare(3, timings)


def results() -> None:
    def opening(home: Path) -> float:
        os.environ["FOLDWISE_HOME"] = str(home)
        with Terminal(FOLDWISE, "iris") as user:
            user.sees("row 1 of")
            user.press("5", "1 run")
            user.watch(LOOKING)
            seconds = user.press("\r", ROC_CURVE)
        (home / "session.json").unlink()
        return seconds

    timings: dict[str, Callable[[], float]] = {}
    with new_user() as folder:
        for rows in (1_000, 1_000_000):
            random = np.random.default_rng(0)
            frame = pd.DataFrame(random.normal(size=(rows, 30))).add_prefix("x")
            frame["y"] = frame["x0"] + random.normal(size=rows) > 0
            frame.to_parquet(file := folder / "table.parquet")
            os.environ["FOLDWISE_HOME"] = str(home := folder / str(rows))
            store_run(file, "y")
            timings[f"the results of {rows:,} × 30"] = partial(opening, home)
        compare(3, timings)


def runs() -> None:
    with new_user() as folder:
        store_run("iris", "species")
        (run,) = (folder / "store" / "runs").iterdir()
        for number in range(1, RUNS):
            shutil.copytree(run, run.with_name(f"{number:08x}"), copy_function=os.link)
        with Terminal(FOLDWISE, "iris") as user:
            user.watch(LOOKING)
            print(f"| listing {RUNS:,} runs | {user.press('5', f'{RUNS:,} runs'):.3f} s | |")


def store_run(file: Path | str, target: str) -> None:
    subprocess.run([FOLDWISE, "train", file, "--target", target], check=True, capture_output=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, train, results, runs)}
    print("| Waiting for | Time | Ratio |\n|---|---|---|")
    for name in sys.argv[1:] or parts:
        parts[name]()
