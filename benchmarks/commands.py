"""`foldwise train` and `predict` as whole commands, against the plain scripts in peers/.

Both sides start a new process, and have one thread. They take turns, and each time is the best.

Usage: python benchmarks/commands.py [--seed N] [--tables N] [--repeats N] [small|medium|large ...]
"""

import argparse
import compileall
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import chdir
from pathlib import Path
from typing import TypeAlias

from support.pool import Drawn, Pool, add_seed_option

import foldwise

Command: TypeAlias = Sequence[str | Path]
Job: TypeAlias = tuple[str, Command, Command]

FOLDWISE = Path(sys.executable).with_name("foldwise")
PEERS = Path(__file__).resolve().with_name("peers")
SIZES = {"small": 1500, "medium": 15_000, "large": 300_000}
TRAINING_ROWS = 5000
"""The rows of a large table that its model is trained on."""


def seconds(command: Command) -> tuple[float, float]:
    """Return a command's wall time, and its CPU time with that of its children."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, sum(after[:2]) - sum(before[:2])


def jobs(size: str, table: Drawn) -> Iterator[Job]:
    """Write the table's files, and yield each job's name, plain command and our command."""
    model = "ridge" if table.task == "regression" else "logistic"
    table.frame[: TRAINING_ROWS if size == "large" else None].to_csv("train.csv", index=False)
    table.X.to_csv("new.csv", index=False)
    plain = [sys.executable, PEERS / "plain_train.py", "train.csv", table.target, model, "model"]
    ours = [FOLDWISE, "train", "train.csv", "--target", table.target, "--model", model, "--jobs=1"]
    if size == "large":
        seconds(plain), seconds(ours)
    if size == "small":
        yield f"`train --model {model}`", plain, ours
    if size != "large":
        yield f"`train --model {model} --json`", plain, [*ours, "--json"]
    if size != "medium":
        plain = [sys.executable, PEERS / "plain_predict.py", "model", "new.csv", "plain.csv"]
        yield "`predict`", plain, [FOLDWISE, "predict", "last", "new.csv", "--force", "-o", "o.csv"]


def measure(job: Job, table: Drawn, repeats: int) -> str:
    name, *commands = job
    turns = [[*seconds(commands[0]), *seconds(commands[1])] for _ in range(repeats)]
    wall, cpu, our_wall, our_cpu = map(min, zip(*turns, strict=True))
    return (
        f"| {name} | {table} | {wall:.2f} s | {our_wall:.2f} s | {wall / our_wall:.2f}× "
        f"| {cpu / our_cpu:.2f}× ({cpu:.2f} s, {our_cpu:.2f} s) |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", nargs="*", metavar="SIZE", help=", ".join(SIZES))
    parser.add_argument("--tables", type=int, default=2, help="How many tables of each size.")
    parser.add_argument("--repeats", type=int, default=3)
    add_seed_option(parser)
    asked = parser.parse_args()
    # pip compiles what it installs, but not the source of an editable install.
    for folder in [*foldwise.__path__, *Path(*foldwise.__path__[:1]).glob("*/")]:
        compileall.compile_dir(folder, quiet=2)
    pool = Pool(asked.seed)
    print("| Command | Table | Plain script | foldwise | Ratio | In CPU time |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ.update(
            FOLDWISE_HOME=f"{folder}/store", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1"
        )
        for size in asked.sizes or SIZES:
            for turn in range(asked.tables):
                task = "regression" if size == "medium" or turn % 2 else "binary"
                table = pool.draw(task, SIZES[size], categories=True, turn=turn)
                for job in jobs(size, table):
                    print(measure(job, table, asked.repeats), flush=True)


if __name__ == "__main__":
    main()
