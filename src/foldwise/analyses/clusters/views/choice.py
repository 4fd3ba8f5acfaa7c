"""The choice of k, which every view shares, and the words that several views use."""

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


def members(run: Run, k: str, label: int) -> Rows:
    """Return what opens a cluster's rows. Labels count from 0, and noise is -1."""

    def find() -> RowSet:
        problem = run.stored.problem()
        rows = problem.train[run.stored.arrays("labels")[k] == label]
        return RowSet(problem.table, rows, first_columns=run.result.features)

    clusters = run.result.at(k).solution.clusters
    return Rows("Noise" if label < 0 else f"Cluster {clusters[label].title}", find)
