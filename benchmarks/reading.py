"""Reading a CSV file against `pandas.read_csv`: the same values, in what time and memory.

Each reading runs in a thread of a fresh process, as in the app, while the main thread ticks.
The longest gap between two ticks is the longest that a key press would have had to wait.

Usage: python benchmarks/reading.py [ROWS ...]
"""

import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
from support.isolation import alone

from foldwise.datasets.read import read_table
from foldwise.datasets.reading import ReadOptions

REPEATS = 5
TICK = 0.002


def write_table(path: Path, rows: int) -> None:
    """Write a key, 13 floats (5 with gaps), 7 integers, 6 categories, 2 booleans and a date."""
    rng = np.random.default_rng(0)
    columns: dict[str, Any] = {"key": [f"K{number}" for number in rng.permutation(rows)]}
    for n in range(13):
        values = rng.lognormal(n / 4, 0.6, rows) if n % 2 else rng.normal(n, 1 + n, rows)
        gaps = rng.random(rows) < (0.05 if n % 3 == 0 else 0)
        columns[f"amount_{n}"] = np.where(gaps, np.nan, values.round(2 + n % 5))
    for n in range(7):
        columns[f"count_{n}"] = rng.poisson(3 * 4**n, rows)
    for n, levels in enumerate((3, 5, 12, 30, 100, 1000)):
        names = [f"level {level}" for level in range(levels)]
        columns[f"group_{n}"] = pd.Categorical.from_codes(rng.integers(-1, levels, rows), names)
    for n in range(2):
        columns[f"flag_{n}"] = rng.choice(["yes", "no"], rows)
    columns["day"] = np.datetime64("2020-01-01") + rng.integers(1500, size=rows).astype("m8[D]")
    pd.DataFrame(columns).to_csv(path, index=False)


def check_agreement(path: Path) -> None:
    ours, theirs = read_table(path).frame, pd.read_csv(path, parse_dates=["day"])
    words = dict.fromkeys(ours.select_dtypes("category"), "str")
    pd.testing.assert_frame_equal(ours.astype(words), theirs, check_exact=True)


def with_pandas(path: Path, shown: Callable[[object], None]) -> None:
    shown(pd.read_csv(path))


def with_foldwise(path: Path, shown: Callable[[object], None]) -> None:
    shown(read_table(path))


def first_rows_first(path: Path, shown: Callable[[object], None]) -> None:
    """As the app reads: the first rows are typed by themselves, to be shown at once."""
    shown(read_table(path, on_preview=shown))


def sampled(path: Path, shown: Callable[[object], None]) -> None:
    shown(read_table(path, ReadOptions(sample=10_000), on_preview=shown))


@dataclass(frozen=True)
class Cost:
    seconds: float
    first_rows: float
    longest_wait: float
    megabytes: float


def measure(read: Callable[[Path, Callable[[object], None]], None], path: Path) -> Cost:
    process, shown = psutil.Process(), []
    reader = threading.Thread(target=read, args=(path, lambda _: shown.append(time.perf_counter())))
    sizes, ticks = [process.memory_info().rss], [time.perf_counter()]
    reader.start()
    while reader.is_alive():
        reader.join(TICK)
        sizes.append(process.memory_info().rss)
        ticks.append(time.perf_counter())
    return Cost(shown[-1] - ticks[0], shown[0] - ticks[0], max(np.diff(ticks)), max(sizes) / 1e6)


def quickest(read: Callable[[Path, Callable[[object], None]], None], path: Path) -> Cost:
    """Return the best of some runs in a row.

    In a virtual machine, memory that the last process has just freed is much quicker to take.
    Taking turns would therefore favour whichever reader follows one that is like it.
    """
    return min((alone(measure, read, path) for _ in range(REPEATS)), key=lambda cost: cost.seconds)


def main(sizes: list[int]) -> None:
    readers = {
        "pandas": with_pandas,
        "foldwise": with_foldwise,
        "in the app": first_rows_first,
        "--sample 10000": sampled,
    }
    print(
        f"{'rows':>10} {'':15} {'seconds':>7} {'ratio':>6} {'µs a row':>8} {'peak MB':>7} "
        f"{'ratio':>6} {'first rows, s':>13} {'longest wait, ms':>16}"
    )
    for rows in sizes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "mixed.csv"
            alone(write_table, path, rows)
            alone(check_agreement, path)
            best = [quickest(read, path) for read in readers.values()]
        for name, cost in zip(readers, best, strict=True):
            print(
                f"{rows:10,} {name:15} {cost.seconds:7.2f} {cost.seconds / best[0].seconds:5.2f}× "
                f"{cost.seconds / rows * 1e6:8.2f} {cost.megabytes:7.0f} "
                f"{cost.megabytes / best[0].megabytes:5.2f}× {cost.first_rows:13.2f} "
                f"{cost.longest_wait * 1000:16.0f}"
            )


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [100_000, 300_000, 1_000_000])
