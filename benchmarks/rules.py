"""Association rules against mlxtend's fpgrowth: the same item sets, in what CPU time.

Usage: python benchmarks/rules.py
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mlxtend import frequent_patterns
from scipy import sparse

from foldwise.analyses.rules import mining
from foldwise.analyses.rules.baskets import basket_matrix
from foldwise.datasets.read import read_table

GOAL = 5
CONFIDENCE = 0.5
REPEATS = 3


def groceries() -> Any:
    table = read_table(Path(os.environ["FOLDWISE_TEST_DATA"]) / "groceries.csv")
    return basket_matrix(table.frame, {"items": {"split": ","}}, None)[0]


def synthetic(baskets: int, items: int) -> Any:
    random = np.random.default_rng(0)
    rows = np.repeat(np.arange(baskets), random.geometric(0.15, baskets))
    shares = 1 / np.arange(5, items + 5)
    columns = random.choice(items, len(rows), p=shares / shares.sum())
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), (baskets, items))


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    """Return the least CPU seconds of a few calls, and the result."""
    seconds = []
    for _ in range(REPEATS):
        start, found = time.process_time(), job()
        seconds.append(time.process_time() - start)
    return min(seconds), found


def main() -> None:
    shop, ratios = groceries(), []
    cases = [("groceries", shop, 0.006), ("groceries", shop, 0.001)]
    cases.append(("100,000 × 1,000", synthetic(100_000, 1000), 0.001))
    print("CPU seconds. Theirs are fpgrowth alone, and with association_rules.")
    print(f"{'':24}{'sets':>8}{'theirs':>8}{'ours':>15}{'theirs, rules':>15}{'ours, checked':>16}")
    for name, matrix, support in cases:
        names = [str(item) for item in range(matrix.shape[1])]
        ticks, least = pd.DataFrame(matrix.toarray()), mining.least_count(support, matrix.shape[0])
        theirs, expected = timed(partial(frequent_patterns.fpgrowth, ticks, support))
        rules, _ = timed(
            partial(frequent_patterns.association_rules, expected, min_threshold=CONFIDENCE)
        )
        ours, sets = timed(partial(mining.frequent_sets, matrix, least, None, mining.MOST_SETS))
        assert set(map(frozenset, sets)) == set(expected["itemsets"])
        whole, _ = timed(
            partial(mining.association_rules, matrix, names, support, CONFIDENCE, None, 0)
        )
        ratios.append(theirs / ours)
        print(
            f"{name:17}{support:7}{len(sets):8,}{theirs:8.2f}{ours:8.3f} ({theirs / ours:3.0f}×)"
            f"{theirs + rules:15.2f}{whole:8.3f} ({(theirs + rules) / whole:4.1f}×)"
        )
    if min(ratios) < GOAL:
        sys.exit(f"The goal is {GOAL}×.")


if __name__ == "__main__":
    main()
