"""The choice of k, which every view shares, and the words that several views use."""

import numpy as np

from foldwise.analyses.clusters.result import BY_USER, ClustersResult
from foldwise.text.numbers import count
from foldwise.views.blocks import Line
from foldwise.views.links import Rows, RowSet
from foldwise.views.result_view import Choice, RunContext

Run = RunContext[ClustersResult]


class _SavedK(Choice):
    def default_value(self, run: RunContext) -> str:
        return str(run.result.k)


K = _SavedK("k", lambda run: [str(own.k) for own in run.result.solutions], arrows=True, shared=True)


def k_line(run: Run, k: str) -> Line:
    """Return how many clusters are shown, and why that many."""
    result, shown = run.result, count(int(k), "cluster")
    if int(k) != result.k:
        return Line(f"{shown}, not saved: predict and export still use {result.k}.", "info")
    if result.chosen_by in (BY_USER, "density"):
        return Line(f"{shown}, {'as chosen' if result.chosen_by == BY_USER else 'by density'}.")
    return Line(f"{shown}, the best by {result.chosen_by}.")


def members(run: Run, k: str, label: int | None, *first: str) -> Rows:
    """Return what opens a cluster's rows. Labels count from 0, noise is -1 and None is all."""
    clusters = run.result.at(k).solution.clusters

    def find() -> RowSet:
        problem, labels = run.stored.problem(), run.stored.arrays("labels")[k]
        columns = tuple(dict.fromkeys((*first, *run.result.features)))
        if label is not None:
            return RowSet(problem.table, problem.train[labels == label], first_columns=columns)
        order = labels.argsort(kind="stable")
        titles = np.array([*(own.title for own in clusters), "noise"], dtype=object)
        return RowSet(
            problem.table, problem.train[order], {"cluster": titles[labels[order]]}, columns
        )

    if label is None:
        return Rows("All rows, by cluster", find)
    return Rows("Noise" if label < 0 else f"Cluster {clusters[label].title}", find)


def record(run: Run, row: int) -> Rows:
    """Return what opens one row of the table."""
    return Rows(f"Row {row + 1:,}", lambda: RowSet(run.stored.problem().table, np.array([row])))
