"""The profile against the plain pandas calls: the same numbers, in what time and memory.

Usage: python benchmarks/profiling.py [ROWS ...]
"""

import ctypes
import multiprocessing
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa

from foldwise.datasets.read import read_table
from foldwise.datasets.table import Table
from foldwise.engine.profile import profile
from foldwise.engine.summary import Summary, summarise

REPEATS = 3
STATISTICS = {"25%": "q1", "50%": "median", "75%": "q3"}


def mixed_table(rows: int) -> Table:
    """Return 14 floats (5 with gaps), 7 integers, 6 categories, 2 booleans and a date."""
    rng = np.random.default_rng(0)
    columns: dict[str, Any] = {}
    for n in range(14):
        values = rng.lognormal(n / 4, 0.6, rows) if n % 2 else rng.normal(n, 1 + n, rows)
        gaps = rng.random(rows) < (0.05 if n % 3 == 0 else 0)
        columns[f"amount_{n}"] = np.where(gaps, np.nan, values.round(2 + n % 5))
    for n in range(7):
        columns[f"count_{n}"] = rng.poisson(3 * 4**n, rows)
    for n, levels in enumerate((3, 5, 12, 30, 100, 1000)):
        names = [f"level {level}" for level in range(levels)]
        columns[f"group_{n}"] = pd.Categorical.from_codes(rng.integers(-1, levels, rows), names)
    for n in range(2):
        columns[f"flag_{n}"] = rng.random(rows) < 0.3
    columns["day"] = np.datetime64("2020-01-01") + rng.integers(1500, size=rows).astype("m8[D]")
    repeated = np.arange(rows)
    repeated[-rows // 100 :] = repeated[: rows // 100]
    return read_table(pd.DataFrame(columns).iloc[repeated].reset_index(drop=True))


def with_pandas(table: Table) -> dict[str, Any]:
    frame = table.frame
    return {
        "describe": frame.describe(include="all"),
        "missing": frame.isna().sum(),
        "counts": {name: frame[name].value_counts().iloc[:20] for name in frame},
        "correlations": frame.corr(numeric_only=True),
        "duplicates": frame.duplicated().sum(),
    }


def with_alerts(table: Table) -> dict[str, Any]:
    return profile(table).to_dict()


def check_agreement(ours: Summary, theirs: dict[str, Any]) -> None:
    assert ours.duplicates == theirs["duplicates"]
    for name, column in ours.columns.items():
        assert column.missing == theirs["missing"][name]
        assert [count for _, count in column.top] == theirs["counts"][name].tolist()
    numeric = theirs["correlations"].columns
    for name in numeric:
        for label in ("count", "mean", "std", "min", *STATISTICS, "max"):
            own = getattr(ours.columns[name].shape, STATISTICS.get(label, label))
            np.testing.assert_allclose(own, theirs["describe"][name][label], rtol=1e-9, atol=1e-12)
    names = ours.correlations.names
    own = pd.DataFrame(ours.correlations.values, names, names).loc[numeric, numeric]
    np.testing.assert_allclose(own, theirs["correlations"], atol=1e-9)


def seconds(job: Callable[[Table], object], table: Table) -> float:
    started = time.perf_counter()
    job(table)
    return time.perf_counter() - started


def extra_memory(job: Callable[[Table], object], rows: int) -> float:
    """Return the MB by which a job raises the resident size. Run it in a process of its own."""
    table, process, done = mixed_table(rows), psutil.Process(), threading.Event()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.001):
            sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    job(table)
    done.set()
    watcher.join()
    return (max(sizes) - sizes[0]) / 1e6


def main(sizes: list[int]) -> None:
    jobs = {"pandas": with_pandas, "statistics": summarise, "all of describe": with_alerts}
    print(f"{'rows':>10} {'':16} {'seconds':>8} {'speed':>6} {'µs a row':>9} {'extra MB':>9}")
    for rows in sizes:
        table = mixed_table(rows)
        check_agreement(summarise(table), with_pandas(table))
        rounds = [[seconds(job, table) for job in jobs.values()] for _ in range(REPEATS)]
        best = np.min(rounds, axis=0)
        for (name, job), taken in zip(jobs.items(), best, strict=True):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                memory = pool.apply(extra_memory, (job, rows))
            speed, each = best[0] / taken, taken / rows * 1e6
            print(f"{rows:10,} {name:16} {taken:8.2f} {speed:5.1f}× {each:9.2f} {memory:9.0f}")


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [100_000, 300_000, 1_000_000])
