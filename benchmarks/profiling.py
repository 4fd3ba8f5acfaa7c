"""The profile against the plain pandas calls: the same numbers, in what time and memory.

Usage: python benchmarks/profiling.py [ROWS ...]
"""

import ctypes
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from reading import write_table
from support.isolation import alone

from foldwise.datasets.read import read_table
from foldwise.datasets.table import Table
from foldwise.engine.profiling.profile import profile
from foldwise.engine.profiling.summary import TableSummary, summarise

REPEATS = 3
STATISTICS = {"25%": "q1", "50%": "median", "75%": "q3"}


def load(path: Path) -> Table:
    """Return the table of the reading benchmark, with its last 1% of rows copied from its first."""
    table = read_table(path)
    rows = np.arange(len(table.frame))
    rows[-len(rows) // 100 :] = rows[: len(rows) // 100]
    return replace(table, frame=table.frame.iloc[rows].reset_index(drop=True))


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


def check_agreement(ours: TableSummary, theirs: dict[str, Any]) -> None:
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


def extra_memory(job: Callable[[Table], object], path: Path) -> float:
    """Return the MB by which a job raises the resident size. Run it in a process of its own."""
    table, process, done = load(path), psutil.Process(), threading.Event()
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


def compare(path: Path) -> None:
    jobs = {"pandas": with_pandas, "statistics": summarise, "all of describe": with_alerts}
    table = load(path)
    check_agreement(summarise(table), with_pandas(table))
    rounds = [[seconds(job, table) for job in jobs.values()] for _ in range(REPEATS)]
    rows, best = len(table.frame), np.min(rounds, axis=0)
    for (name, job), taken in zip(jobs.items(), best, strict=True):
        memory = alone(extra_memory, job, path)
        speed, each = best[0] / taken, taken / rows * 1e6
        print(f"{rows:10,} {name:16} {taken:8.2f} {speed:5.1f}× {each:9.2f} {memory:9.0f}")


def main(sizes: list[int]) -> None:
    print(f"{'rows':>10} {'':16} {'seconds':>8} {'speed':>6} {'µs a row':>9} {'extra MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for rows in sizes:
            write_table(path := Path(folder) / "table.csv", rows)
            compare(path)


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [100_000, 300_000, 1_000_000])
