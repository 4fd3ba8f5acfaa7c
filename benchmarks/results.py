"""Whether the overview of a large run opens as quickly as that of a small one.

Usage: python benchmarks/results.py
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from foldwise.analyses.supervised.stored import predictions_of
from foldwise.analyses.supervised.views.overview import overview
from foldwise.datasets.read import read_table
from foldwise.engine.explanations import Context, explanations
from foldwise.engine.options import make_spec
from foldwise.engine.score_checks import check_scores
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store
from foldwise.runs.store.run import StoredRun
from foldwise.views.stored import run_context
from foldwise.views.text import plain


def milliseconds(job: Callable[[], object]) -> float:
    """Return the least CPU time of three tries."""
    times = []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times) * 1000


def measure(store: Store, rows: int) -> str:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 5)), columns=list("abcde"))
    frame["y"] = (frame["a"] + random.normal(size=rows) > 0).astype(int)
    run = control.run_here(store, read_table(frame), make_spec({"target": "y", "jobs": 1}))
    problem, result, predictions = run.problem(), run.result(), predictions_of(run)
    context = Context(
        load_problem=lambda: problem,
        result=result,
        out_of_fold=predictions,
        test=None,
        load_pipeline=run.model,
    )
    verdict = milliseconds(lambda: check_scores(problem, result, predictions))
    eager = [each for each in explanations().values() if each.eager(result)]
    ahead = milliseconds(lambda: [each.compute(context) for each in eager])
    opening = milliseconds(lambda: plain(overview.draw(run_context(StoredRun(run.folder)))))
    return f"{rows:>9,} {verdict:>9.1f} {ahead:>16.1f} {opening:>15.1f}"


if __name__ == "__main__":
    print("     rows   verdict  explained ahead  overview drawn  (CPU ms)")
    with tempfile.TemporaryDirectory() as folder:
        for size in (1_000, 1_000_000):
            print(measure(Store(Path(folder)), size))
