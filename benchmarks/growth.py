"""How every view, Explore tab and report grows with ten times the rows, columns or classes.

Each is computed and drawn as text, in CPU seconds on one thread. It fails if it takes over 15 times
as long (unless it is still quick), or over 10 seconds and longer than the run that it shows.
The cases are measured side by side, one on each core.

Usage: python benchmarks/growth.py [--axis rows|columns|classes] [--all] [CASE ...]
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from support.isolation import empty_store_and_one_thread
from support.timing import cpu_seconds

import foldwise
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.profiling.profile import profile
from foldwise.runs.store.root import Store
from foldwise.views.explore.pages import Choices
from foldwise.views.explore.printed import tabs_view
from foldwise.views.explore.tabs import TABS
from foldwise.views.result_view import views_for
from foldwise.views.text import plain

MOST_GROWTH, QUICK, SLOW, LIMIT = 15, 0.5, 10, 60
RUN = "the run"
REFITTING = ("learning-curve", "validation-curve", "bias-variance")
"""Their job is up to hundreds of fits, so only their growth is judged."""
Steps = Iterator[tuple[str, Callable[[], object]]]


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: int = 10
    classes: int = 2


AXES = {
    "rows": Shape(10_000),
    "columns": Shape(1_000, columns=500),
    "classes": Shape(6_000, classes=30),
}


def table(shape: Shape, *, numeric_target: bool = False) -> pd.DataFrame:
    """Return numbers, of which a tenth have missing values, some categories, and a target."""
    random = np.random.default_rng(0)
    X = random.normal(size=(shape.rows, shape.columns)).round(4)
    signal = X[:, 1:4].sum(axis=1) + random.normal(size=shape.rows)
    X[:, ::10][random.random(X[:, ::10].shape) < 0.05] = np.nan
    columns: dict[str, Any] = {f"x{at}": values for at, values in enumerate(X.T)}
    for name in list(columns)[9::50]:
        columns[name] = random.choice(list("abcd"), shape.rows)
    labels = [f"class {at}" for at in range(shape.classes)]
    y = signal if numeric_target else pd.qcut(signal, shape.classes, labels).astype(str)
    return pd.DataFrame(columns | {"y": y})


def purchases(shape: Shape) -> pd.DataFrame:
    """Return who bought what. The items stand for the columns."""
    random, items = np.random.default_rng(0), max(shape.columns, 200)
    rows, shares = max(shape.rows, 20_000), 1 / np.arange(5, items + 5)
    user = random.integers(rows // 10, size=rows)
    item = random.choice(items, rows, p=shares / shares.sum())
    return pd.DataFrame({"user": [f"u{n}" for n in user], "item": [f"i{n}" for n in item]})


def series(shape: Shape) -> pd.DataFrame:
    """Return daily series of 200 days each."""
    day, shop = np.arange(shape.rows) % 200, np.arange(shape.rows) // 200
    noise = np.random.default_rng(0).normal(size=shape.rows)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")
    return pd.DataFrame({"day": dates, "shop": [f"s{n}" for n in shop], "y": 20 + day % 7 + noise})


@dataclass(frozen=True)
class Case:
    function: str
    options: dict[str, Any] = field(default_factory=dict)
    make: Callable[[Shape], pd.DataFrame] = table
    axes: tuple[str, ...] = tuple(AXES)
    views: tuple[str, ...] = ()
    """Only these, where an earlier case has the rest."""


def _model(name: str, *views: str, **options: Any) -> Case:
    return Case("train", {"target": "y", "model": name, "folds": 2, **options}, views=views)


_NO_CLASSES = ("rows", "columns")
_PROBES = ("contributions", "importance", "dependence")
CASES = {
    "explore": Case("describe", {"target": "y"}),
    "logistic": _model("logistic"),
    "linear": replace(_model("linear"), make=partial(table, numeric_target=True), axes=_NO_CLASSES),
    "tree": _model(
        "tree", "tree", "splits", "search", "search-map", *_PROBES,
        grid={"max_depth": [4, 8], "min_samples_leaf": [1, 5]},
    ),
    "random-forest": _model("random-forest", *_PROBES, params={"n_estimators": 10}),
    "knn": _model("knn", "neighbours", *_PROBES),
    "naive-bayes": _model("naive-bayes", "likelihoods", *_PROBES),
    "svm": replace(_model("svm", "margin", *_PROBES), axes=("columns",)),
    "clusters": Case("clusters", {"label": "y", "k": 4}),
    "components": Case("components", {"label": "y"}),
    "anomalies": Case("anomalies", {"label": "y"}, axes=_NO_CLASSES),
    "rules": Case("rules", {"basket": "user", "item": "item"}, purchases, _NO_CLASSES),
    "recommend": Case("recommend", {"user": "user", "item": "item"}, purchases, _NO_CLASSES),
    "forecast": Case("forecast", {"target": "y", "series": "shop"}, series, ("rows",)),
}  # fmt: skip


def explore_steps(case: Case, frame: pd.DataFrame) -> Steps:
    yield RUN, lambda: repr(foldwise.describe(frame, **case.options))
    found = profile(read_table(frame), make_spec(case.options))
    for name in (tab.title.lower() for tab in TABS):
        yield name, lambda name=name: plain(tabs_view(found, [name], Choices()))


def run_steps(case: Case, frame: pd.DataFrame) -> Steps:
    function = getattr(foldwise, case.function)
    yield RUN, lambda: function(frame, jobs=1, yes=True, **case.options)
    run = foldwise.load()

    def draw(name: str) -> None:
        with suppress(foldwise.InputError):  # a refusal must be quick too
            run.view(name, against=run)

    for view in views_for(Store().find("last").result()):
        if view.name in case.views or not case.views:
            yield view.name, partial(draw, view.name)
    with tempfile.TemporaryDirectory() as folder:
        for name in () if case.views else ("report.html", "report.md"):
            yield name, partial(run.export, "report", Path(folder, name))


def measure(case: Case, shape: Shape) -> dict[str, float]:
    steps = explore_steps if case.function == "describe" else run_steps
    with empty_store_and_one_thread():
        return {
            name: cpu_seconds(job, 0 if name == RUN else LIMIT)
            for name, job in steps(case, case.make(shape))
        }


@cache
def import_all(name: str) -> None:
    measure(CASES[name], Shape(400))


def small_and_large(name: str, axis: str) -> list[dict[str, float]]:
    import_all(name)
    large = replace(AXES[axis], **{axis: 10 * getattr(AXES[axis], axis)})
    return [measure(CASES[name], shape) for shape in (AXES[axis], large)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--axis", choices=AXES, action="append")
    parser.add_argument("--all", action="store_true", help="List the quick steps too.")
    asked, steps, failures = parser.parse_args(), 0, 0
    print("| Case | Step | Grown | 1× | 10× | Growth |\n|---|---|---|---|---|---|")
    with ProcessPoolExecutor() as cores:
        started = {
            (name, axis): cores.submit(small_and_large, name, axis)
            for name in asked.cases or CASES
            for axis in asked.axis or AXES
            if axis in CASES[name].axes
        }
        for (name, axis), measured in started.items():
            size, (small, large) = 10 * getattr(AXES[axis], axis), measured.result()
            for step in (step for step in large if step in small):
                seconds, growth = large[step], large[step] / small[step]
                failed = seconds > QUICK and growth > MOST_GROWTH
                failed |= seconds > max(SLOW, large[RUN]) and step not in REFITTING
                steps, failures = steps + 1, failures + failed
                if asked.all or seconds > QUICK:
                    figures = f"{small[step]:.2f} s | {seconds:.2f} s | {growth:.0f}×"
                    figures += " **fails**" * failed
                    print(f"| {name} | {step} | {size:,} {axis} | {figures} |", flush=True)
    print(f"\n{failures} of {steps} steps fail.")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
