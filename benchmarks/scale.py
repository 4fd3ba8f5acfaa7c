"""Large tables: a whole run against plain scikit-learn, and the app's wait for a first score.

`runs` times five folds and a refit on one thread, each in a fresh process and without its imports.
The plain code is timed with a dense one-hot matrix, and with scikit-learn's default, which is
sparse when few cells are nonzero. Memory is the peak of the whole process.

`answer` presses `r` in a pseudo-terminal, and waits for a score and its curve.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.preprocessing import OrdinalEncoder
from support.isolation import alone, empty_store_and_one_thread
from support.pool import POOL, Pool, add_seed_option, load
from support.pseudo_terminal import FOLDWISE, Terminal, fill_form, new_user
from support.real import plain_pipeline

import foldwise
from foldwise.runs.store.root import Store

SEED = {"random_state": 42}
LOOKING = 3
"""The seconds for which the user looks at the data before pressing `r`."""
WAITS = (
    (400_000, "y", "logistic"),
    (1_000_000, "y", "logistic"),
    (1_000_000, "x0", "linear"),
    (1_000_000, "y", "random-forest"),
)


def made_up(rows: int) -> pd.DataFrame:
    """Return 24 numeric columns, 6 of them with missing values, 6 categories and a class `y`."""
    random = np.random.default_rng(0)
    columns: dict[str, Any] = {f"x{n}": random.normal(n, 1, rows) for n in range(24)}
    signal = columns["x0"] + (columns["x1"] - 1) * (columns["x2"] - 2) + random.normal(size=rows)
    for n in range(0, 24, 4):
        columns[f"x{n}"][random.random(rows) < 0.05] = np.nan
    for n, levels in enumerate((2, 3, 4, 6, 10, 20)):
        codes = random.integers(levels, size=rows)
        signal += codes % 2 / 2
        columns[f"c{n}"] = pd.Categorical.from_codes(
            codes, [f"level {i:02}" for i in range(levels)]
        )
    return pd.DataFrame(columns | {"y": (signal > 1.5).astype(int)}, copy=False)


def tables(pool: Pool, rows: int) -> dict[str, pd.DataFrame]:
    """Return tables with categories, each with a target `y` of two classes."""
    flights = load(next(each for each in POOL if each.name == "nycflights13/flights"))
    flights = flights.sample(min(rows, len(flights)), random_state=pool.seed, ignore_index=True)
    late = (flights.pop("arr_delay") > 15).astype(int)
    found = {"nycflights13/flights": flights.assign(y=late)}
    for turn in range(2):
        drawn = pool.draw("binary", rows, categories=True, turn=turn)
        found[drawn.name] = drawn.X.assign(y=drawn.y)
    return found | {"made up": made_up(rows)}


def with_foldwise(frame: pd.DataFrame, model: str) -> float:
    features = [name for name in frame if name != "y"]
    foldwise.train(frame, target="y", features=features, model=model, shuffle=True, jobs=1)
    return Store().find("last").result().cv.metrics["roc_auc"] or 0


def with_scikit_learn(frame: pd.DataFrame, model: str, *, sparse: bool) -> float:
    X = frame.drop(columns="y")
    pipeline = plain_pipeline(X, LogisticRegression(max_iter=5000), scaled=True)
    pipeline.set_params(prepare__categories__sparse_output=sparse)
    if model == "gradient-boosting":
        levels = list(X.select_dtypes(exclude="number"))
        encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        pipeline.set_params(
            prepare=ColumnTransformer([("codes", encoder, levels)], remainder="passthrough"),
            model=HistGradientBoostingClassifier(categorical_features=range(len(levels)), **SEED),
        )
    X, _, y, _ = train_test_split(X, frame.y, test_size=0.2, stratify=frame.y, **SEED)
    folds = StratifiedKFold(5, shuffle=True, **SEED)
    score = cross_val_score(pipeline, X, y, cv=folds, scoring="roc_auc").mean()
    pipeline.fit(X, y)
    return float(score)


def measure(job: Callable[..., float], frame: pd.DataFrame, model: str) -> tuple[float, ...]:
    """Return the CPU seconds, the peak megabytes and the score."""
    with empty_store_and_one_thread():
        job(made_up(500), model)  # imports
        started = time.process_time()
        score = job(frame, model)
        seconds = time.process_time() - started
    return seconds, peak_megabytes(), score


def peak_megabytes() -> float:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # On Linux, getrusage includes the peak of the process that started this one.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 2**10


def runs(pool: Pool, model: str, rows: int) -> None:
    print(f"| {model} | Plain, dense | Plain, default | foldwise | Speed-ups | Gap in ROC AUC |")
    print("|---|---|---|---|---|---|")
    jobs = (*(partial(with_scikit_learn, sparse=each) for each in (False, True)), with_foldwise)
    for name, frame in tables(pool, rows).items():
        *plain, ours = measured = [alone(measure, job, frame, model) for job in jobs]
        costs = " | ".join(f"{s:.1f} s, {mb:,.0f} MB" for s, mb, _ in measured)
        ratios = ", ".join(f"{theirs[0] / ours[0]:.1f}×" for theirs in plain)
        table = f"{name}, {len(frame):,} × {frame.shape[1]}"
        print(f"| {table} | {costs} | {ratios} | {abs(ours[2] - plain[0][2]):.0e} |", flush=True)


def answer() -> None:
    def has_curve(screen: str) -> bool:
        return "Provisional" in screen and any("⠁" <= sign <= "⣿" for sign in screen)

    print("| Rows | Model | From `r` to a provisional score and curve |\n|---|---|---|")
    for rows, target, model in WAITS:
        with new_user() as folder:
            made_up(rows).to_parquet(file := folder / "table.parquet")
            fill_form(f'model = "{model}"\nyes = true')
            with Terminal(FOLDWISE, str(file), "--target", target) as user:
                user.sees(f"{rows:,}×31")
                user.watch(LOOKING)
                print(f"| {rows:,} | {model} | {user.press('r', has_curve):.1f} s |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("runs", "answer"), help="By default, both.")
    parser.add_argument("--model", choices=("logistic", "gradient-boosting"), default="logistic")
    parser.add_argument("--rows", type=int, default=200_000)
    add_seed_option(parser)
    asked = parser.parse_args()
    if asked.part != "answer":
        runs(Pool(asked.seed), asked.model, asked.rows)
        print()
    if asked.part != "runs":
        answer()


if __name__ == "__main__":
    main()
