"""Derive and join against plain pandas: the same values, in what wall and CPU time.

Usage: python benchmarks/shaping.py [ROWS]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import foldwise
from foldwise.datasets.read import read_table
from foldwise.datasets.reading import ReadOptions
from foldwise.engine.options import make_spec
from foldwise.recipe.editor import preview
from foldwise.recipe.query import connection
from foldwise.recipe.read import shape

REPEATS = 3
ROW = "{:16}{:8.0f}{:8.0f}{:13.0f}{:8.0f}"


def tables(rows: int) -> dict[str, pd.DataFrame]:
    random = np.random.default_rng(0)
    hours = pd.date_range("2013-01-01", periods=8760, freq="h")
    origins, tails = ["EWR", "JFK", "LGA"], [f"N{number}A" for number in range(4000)]
    titles = pd.Series(random.choice(["Mr", "Mrs", "Miss", "Dr"], rows))
    flights = pd.DataFrame(
        {
            "name": "Name" + pd.Series(np.arange(rows)).astype("str") + ", " + titles + ". A",
            "seats": random.integers(0, 5, rows),
            "fare": random.lognormal(3, 1, rows),
            "origin": random.choice(origins, rows),
            "when": random.choice(hours, rows),
            "tail": random.choice(tails, rows),
        }
    )
    weather = pd.MultiIndex.from_product([origins, hours], names=["origin", "when"])
    weather = weather.to_frame(index=False).assign(temp=random.normal(size=len(weather)))
    planes = pd.DataFrame({"tail": tails[:3500], "built": random.integers(1980, 2013, 3500)})
    return {"flights": flights, "weather": weather.assign(wind=1.5), "planes": planes}


def timed(job: Callable[[], object]) -> tuple[float, float]:
    """Return the least wall and CPU milliseconds of a few calls."""
    times = []
    for _ in range(REPEATS):
        wall, cpu = time.perf_counter(), time.process_time()
        job()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = 1000 * np.min(times, axis=0)
    return wall, cpu


def from_file_to_file(data: pd.DataFrame) -> None:
    """Time the ratio as a user asks for it: read a file, derive, and write another."""
    formats = {
        "csv": (lambda path: pd.read_csv(path, parse_dates=["when"]), pd.DataFrame.to_csv),
        "parquet": (pd.read_parquet, pd.DataFrame.to_parquet),
    }
    for ending, (read, write) in formats.items():
        with tempfile.TemporaryDirectory() as folder:
            given, ours, theirs = (Path(folder, f"{name}.{ending}") for name in "abc")
            write(data, given, index=False)

            def with_foldwise(given=given, ours=ours) -> None:
                foldwise.save(given, ours, derive={"x": "fare / (seats + 1)"}, force=True)

            def with_pandas(given=given, theirs=theirs, read=read, write=write) -> None:
                rows = read(given)
                write(rows.assign(x=rows.fare / (rows.seats + 1)), theirs, index=False)

            print(ROW.format(f"save, {ending}", *timed(with_foldwise), *timed(with_pandas)))
            np.testing.assert_allclose(read(ours).x, read(theirs).x)


def main(rows: int) -> None:
    frames = tables(rows)
    table, data = read_table(frames["flights"]), frames["flights"]
    pattern = r", ([^.]+)\."
    jobs: dict[str, tuple[dict[str, str], Callable[[], pd.Series]]] = {
        "arithmetic": ({"derive": "x=fare / (seats + 1)"}, lambda: data.fare / (data.seats + 1)),
        "case": (
            {"derive": "x=case when fare > 50 then 'high' else 'low' end"},
            lambda: pd.Series(np.where(data.fare > 50, "high", "low")),
        ),
        "pattern": (
            {"derive": f"x=regexp_extract(name, '{pattern}', 1)"},
            lambda: data.name.str.extract(pattern, expand=False),
        ),
        "weekday": ({"derive": 'x=dayname("when")'}, lambda: data.when.dt.day_name()),
        "join, one key": (
            {"join": "planes:tail"},
            lambda: data.merge(frames["planes"], how="left", on="tail").built,
        ),
        "join, two keys": (
            {"join": "weather:origin,when"},
            lambda: data.merge(frames["weather"], how="left", on=["origin", "when"]).wind,
        ),
    }
    print(f"{rows:,} rows, in ms. A join includes reading the other table.")
    print(f"{'':16}{'wall':>8}{'CPU':>8}{'pandas wall':>13}{'CPU':>8}")
    for name, (options, plain) in jobs.items():
        recipe = make_spec(options).recipe

        def ours(recipe=recipe) -> pd.Series:
            return shape(table, ReadOptions(), recipe, frames=frames).frame.iloc[:, -1]

        expected = plain()
        pd.testing.assert_series_equal(ours().astype(expected.dtype), expected, check_names=False)
        print(ROW.format(name, *timed(ours), *timed(plain)))
    from_file_to_file(data)
    cells = pa.Table.from_pandas(data[["fare", "seats"]])
    with connection() as cursor:
        alone = timed(
            lambda: cursor.from_arrow(cells).project("fare / (seats + 1)").to_arrow_table()
        )
    print(
        "{:16}{:8.0f}{:8.0f}   the arithmetic, from Arrow to Arrow".format("DuckDB alone", *alone)
    )
    for text in ("fare / (seats + 1)", f"regexp_extract(name, '{pattern}', 1) || origin"):
        wall, cpu = timed(lambda text=text: preview(table, text, range(40)))
        print(f"{'preview':16}{wall:8.0f}{cpu:8.0f}   {text}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
