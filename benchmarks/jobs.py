"""What jobs cost and how soon they answer: cores, recording, starting, cancelling and listing.

Each time is the best of a few, with the two sides of a ratio taken in turns.

Usage: python benchmarks/jobs.py [cores|recording|starting|cancelling|listing ...]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from foldwise.analyses.refitting import PlainRunner
from foldwise.datasets.read import read_table
from foldwise.datasets.table import Table
from foldwise.engine.options import make_spec
from foldwise.engine.setup.build_problem import build_problem
from foldwise.engine.spec import Spec
from foldwise.engine.trainers import train_and_evaluate
from foldwise.engine.training.fit_unit import UnitFitter
from foldwise.engine.units import Candidate, Unit
from foldwise.runs.executors.cores import limited_threads
from foldwise.runs.executors.processes import Processes
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store

FOREST_GRID = {
    "target": "digit",
    "model": "random-forest",
    "grid": {"max_depth": [6, 12], "min_samples_leaf": [1, 2, 4]},
}
RIDGE_GRID = {"target": "price", "model": "ridge", "grid": {"alpha": "0.01..1000:20:log"}}
PLAIN_SCRIPT = """
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
model = make_pipeline(StandardScaler(), LogisticRegression())
cross_val_predict(model, X, y, method="predict_proba")
model.fit(X, y)
"""


def best_times(*works: Callable[[], object], rounds: int = 3) -> list[float]:
    def seconds(work: Callable[[], object]) -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    taken = [[seconds(work) for work in works] for _ in range(rounds)]
    return [min(times) for times in zip(*taken, strict=True)]


def _spin(processes: int) -> None:
    """Divide a fixed amount of plain arithmetic among some processes."""
    command = [sys.executable, "-S", "-c", f"for _ in range({80_000_000 // processes}): pass"]
    for process in [subprocess.Popen(command) for _ in range(processes)]:
        process.wait()


def cores(store: Store) -> None:
    """Beside it stands what two cores give this machine at all, which a busy one lowers."""
    table = read_table("digits")
    for depths in ([6, 12], [4, 6, 8, 10, 12, 14]):
        grid = {"max_depth": depths, "min_samples_leaf": [1, 2, 4]}
        specs = (make_spec({**FOREST_GRID, "grid": grid, "jobs": count}) for count in (1, 2))
        grids = (partial(control.run_here, store, table, spec) for spec in specs)
        one, two, alone, halved = best_times(*grids, partial(_spin, 1), partial(_spin, 2))
        print(
            f"forest grid of {3 * len(depths)}: {one:.2f} s on one core, {two:.2f} s on two: "
            f"{one / two:.2f}x (an empty loop: {alone / halved:.2f}x)"
        )


def _unrecorded(table: Table, spec: Spec) -> None:
    problem = build_problem(table, spec)
    with limited_threads(1):
        train_and_evaluate(problem, PlainRunner(UnitFitter(problem).perform))


def recording(store: Store) -> None:
    """The whole of a stored run, table and model included, against its study alone."""
    for sample, options, rounds in (("digits", FOREST_GRID, 3), ("houses", RIDGE_GRID, 15)):
        table, spec = read_table(sample), make_spec({**options, "jobs": 1})
        bare, stored = best_times(
            partial(_unrecorded, table, spec),
            partial(control.run_here, store, table, spec),
            rounds=rounds,
        )
        print(
            f"recording a {spec.model} grid: {stored:.3f} s against {bare:.3f} s unrecorded: "
            f"{1 - bare / stored:.1%} of the run"
        )


def starting(store: Store) -> None:
    table, spec = read_table("breast-cancer"), make_spec({"target": "diagnosis"})
    problem = build_problem(table, spec)

    def first_fit(fork: bool) -> None:
        with closing(Processes(problem, lambda: 1, fork=fork)) as processes:
            processes.submit(0, Unit((0,), (Candidate("baseline"),)), peers=1)
            while not processes.collect(lambda *_: None):
                pass

    forked, spawned = best_times(partial(first_fit, True), partial(first_fit, False))
    print(f"a child's first fit: {forked:.3f} s forked, {spawned:.3f} s spawned")
    with control.warm_up(store):
        ours, plain = best_times(
            lambda: control.follow(control.submit(store, table, spec, problem=problem)),
            partial(subprocess.run, [sys.executable, "-c", PLAIN_SCRIPT], check=True),
            rounds=5,
        )
    print(f"a result from the warm worker: {ours:.2f} s; from a plain script: {plain:.2f} s")


def cancelling(store: Store) -> None:
    endless: dict[str, Any] = {"model": "svm", "params": {"C": 1e12, "kernel": "poly"}}
    spec = make_spec({"target": "progression", "yes": True, **endless})
    waits = []
    with control.warm_up(store):
        for _ in range(5):
            run = control.submit(store, read_table("diabetes"), spec)
            while not run.state().fitting:
                time.sleep(0.05)
            began = time.perf_counter()
            control.cancel(run)
            control.follow(run)
            waits.append(time.perf_counter() - began)
    print(f"cancelling inside a native fit: {max(waits):.2f} s at worst of {len(waits)}")


def listing(store: Store) -> None:
    run = control.run_here(store, read_table("iris"), make_spec({"target": "species"}))
    for number in range(4999):
        shutil.copytree(run.folder, run.folder.with_name(f"{number:08x}"), copy_function=os.link)
    listed, found = best_times(store.summaries, partial(store.find, "last"))
    print(f"5,000 runs: listed with their sizes in {listed:.2f} s, the last found in {found:.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cores, recording, starting, cancelling, listing)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            parts[name](Store(Path(folder)))
