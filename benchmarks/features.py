"""Every feature through Python, the command and the app, beside plain library code. Worst first.

A speed is the plain code's time over ours, on one thread. Python is set beside a notebook that has
its imports and tables, and a command beside a whole script, both in CPU seconds. The app is timed
by the clock, from the last key until the answer shows, and is set beside the notebook too.
CPU seconds are measured for all sizes at once, and the app afterwards, alone.

Usage: python benchmarks/features.py [--seed N] [--door python|command|app] [--rows N] [JOB ...]
"""

import argparse
import multiprocessing
import os
import shutil
import subprocess
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd
import tomli_w
from peers import plain_jobs
from support.feature_jobs import JOBS, Job
from support.pool import Pool, add_seed_option
from support.pseudo_terminal import FOLDWISE, Terminal, new_user
from support.real import real_table
from support.timing import cpu_seconds
from threadpoolctl import threadpool_limits

import foldwise
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store

DOORS = ("python", "command", "app")
SMALL, MIDDLE, LARGE = 1_500, 10_000, 50_000
LOOKING = 0.3
"""The seconds for which the user looks at the app before the timed key."""
Timing = tuple[float, float | None]
"""Our seconds, and the plain code's if it has a counterpart."""


def tables(pool: Pool, rows: int) -> dict[str, pd.DataFrame]:
    """Return the tables by name. The pool has no baskets or series, so those two are fixed."""
    drawn = pool.draw("binary", 2 * rows, categories=True)
    print(f"{rows:,} rows of {drawn.name}, with {drawn.X.shape[1]} features.", flush=True)
    both = drawn.X.assign(target=(drawn.y == drawn.y.max()).astype(int))
    data, likes = both[:rows], real_table("dslabs/movielens").sort_values("userId")[:rows]
    aisles = likes["genres"].str.split("|").explode()
    return {
        "data": data,
        "X": drawn.X[:rows],
        "new": both[rows:],
        "partly": data.assign(target=data["target"].where(data.index % 2 == 0)),
        "lookup": pd.DataFrame({"target": [0, 1], "answer": ["no", "yes"]}),
        "likes": pd.DataFrame({"user": likes["userId"], "item": likes["title"].fillna("?")}),
        "baskets": aisles.rename_axis("basket").reset_index(name="item")[:rows],
        "days": real_table("mosaicData/Births")[["date", "births"]][-rows:],
    }


class Bench:
    """A folder of tables, and a store that has one run of them before each timing."""

    def __init__(self, frames: dict[str, pd.DataFrame], notebook: dict[str, float]) -> None:
        self.given, self._notebook = plain_jobs.Inputs(), notebook
        for name, frame in frames.items():
            frame.to_csv(f"{name}.csv", index=False)
            getattr(self.given, name)
        plain_jobs.store(self.given)
        self.given.held, self.given.model  # noqa: B018 - a notebook has these in memory
        foldwise.train("data.csv", target="target", name="base", jobs=1)
        shutil.copytree(Store().root / "runs", "runs")

    def _reset(self) -> None:
        for part in ("runs", "comparisons", "looks"):
            shutil.rmtree(Store().root / part, ignore_errors=True)
        shutil.copytree("runs", Store().root / "runs")
        for path in (*Path().glob("out.*"), Store().root / "session.json"):
            path.unlink(missing_ok=True)

    def _plain(self, name: str) -> float | None:
        if name not in self._notebook and hasattr(plain_jobs, name):
            self._notebook[name] = cpu_seconds(partial(getattr(plain_jobs, name), self.given))
        return self._notebook.get(name)

    def python(self, name: str, job: Job) -> Timing:
        self._reset()
        ours = cpu_seconds(partial(job.python, self.given, foldwise.load("base")))
        return ours, self._plain(name)

    def command(self, name: str, job: Job) -> Timing:
        def seconds(*command: str) -> float:
            return cpu_seconds(partial(subprocess.run, command, check=True, capture_output=True))

        self._reset()
        ours = seconds(FOLDWISE, *job.command.split())
        script = (sys.executable, "-m", "peers.plain_jobs", name)
        return ours, seconds(*script) if hasattr(plain_jobs, name) else None

    def app(self, name: str, job: Job) -> Timing | None:
        if not job.keys:
            return None
        self._reset()
        arguments, (*leading, last) = job.opens.split(), job.keys
        if job.spec:
            Path("spec.toml").write_text(tomli_w.dumps(job.spec))
            arguments += ["--spec", "spec.toml"]
        with Terminal(FOLDWISE, *arguments) as user:
            user.sees(lambda text: "row 1 of" in text and "reading" not in text.partition("\n")[0])
            for keys, sight in leading:
                user.press(keys, sight)
            user.watch(LOOKING)
            return user.press(*last), self._plain(name)


@dataclass
class Size:
    """The tables of one size, and the names of the jobs that are timed on them."""

    rows: int
    frames: dict[str, pd.DataFrame]
    names: list[str]
    notebook: dict[str, float] = field(default_factory=dict)
    timings: dict[tuple[str, str], Timing | None] = field(default_factory=dict)
    """By door and job."""


def measured(size: Size, doors: list[str]) -> Size:
    with new_user() as folder, chdir(folder):
        bench = Bench(size.frames, size.notebook)
        for door in doors:
            with control.warm_up(Store()) if door == "app" else nullcontext():
                for name in size.names:
                    size.timings[door, name] = timing = getattr(bench, door)(name, JOBS[name])
                    print(door, name, size.rows, spelled(timing), file=sys.stderr)
    return size


def spelled(timing: Timing | None) -> str:
    if timing is None:
        return "–"
    ours, plain = timing
    speed = "" if plain is None else f" ({plain / ours:.2f}×)"
    return f"**{ours:.2f} s{speed}**" if plain and plain < ours else f"{ours:.2f} s{speed}"


def worst(timings: list[Timing | None]) -> float:
    """Return the lowest speed. Under a tenth of a second nobody waits, so that counts as even."""
    pairs = [own for own in timings if own and own[1]]
    return min((max(plain or 0, 0.1) / max(ours, 0.1) for ours, plain in pairs), default=1e9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--door", choices=DOORS, action="append")
    parser.add_argument("--rows", type=int, help="Use one table, of this many rows.")
    add_seed_option(parser)
    asked = parser.parse_args()
    if unknown := set(asked.jobs) - set(JOBS):
        parser.error(f"there is no job {min(unknown)}. Choose from {', '.join(JOBS)}.")
    pool, doors = Pool(asked.seed), [door for door in DOORS if door in (asked.door or DOORS)]
    names = asked.jobs or list(JOBS)
    usual = {
        SMALL: names,
        MIDDLE: [name for name in names if JOBS[name].is_slow],
        LARGE: [name for name in names if not JOBS[name].is_slow],
    }
    measured(Size(500, tables(pool, 500), names), ["python"])  # imports, which forks inherit
    chosen = {asked.rows: names} if asked.rows else usual
    sizes = [Size(rows, tables(pool, rows), own) for rows, own in chosen.items() if own]
    if by_cpu := [door for door in doors if door != "app"]:
        with ProcessPoolExecutor(len(sizes), multiprocessing.get_context("fork")) as cores:
            sizes = list(cores.map(partial(measured, doors=by_cpu), sizes))
    if "app" in doors:
        sizes = [measured(size, ["app"]) for size in sizes]
    found = {
        (name, size.rows): [size.timings[door, name] for door in doors]
        for size in sizes
        for name in size.names
    }
    print(f"\n| Job | Rows | {' | '.join(doors).title()} |\n|{'---|' * (2 + len(doors))}")
    for (name, rows), timings in sorted(found.items(), key=lambda item: worst(item[1])):
        print(f"| {name.replace('_', ' ')} | {rows:,} | {' | '.join(map(spelled, timings))} |")


if __name__ == "__main__":
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent)
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        main()
