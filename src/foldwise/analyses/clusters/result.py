"""What a clustering found, for every k that it tried. Imports nothing heavy."""

from dataclasses import dataclass, replace
from typing import Self

from foldwise.engine.alert import Alert
from foldwise.engine.result import RunResult
from foldwise.engine.spec import Value
from foldwise.errors import InputError

STABLE, UNSTABLE = 0.75, 0.6
"""A cluster whose stability is below the second may be chance."""
BY_USER = "user"


@dataclass(frozen=True, kw_only=True)
class Cluster:
    number: int
    """From 1 for the largest."""
    size: int
    name: str = ""
    silhouette: float | None
    quantiles: tuple[float, ...]
    """Of its rows' silhouettes, evenly spaced from the highest to the lowest."""
    stability: float | None = None
    """Its mean Jaccard similarity to the most similar cluster of each resample."""
    typical: tuple[int, ...]
    """The positions in the table of its most central rows."""
    classes: tuple[int, ...] = ()
    """Its rows in each class of the label."""
    weight: float | None = None
    """Its weight in a Gaussian mixture."""
    medoid: int | None = None
    """A position in the table."""

    @property
    def title(self) -> str:
        return f"{self.number} {self.name}".strip()


@dataclass(frozen=True, kw_only=True)
class Solution:
    """The clusters for one k."""

    clusters: tuple[Cluster, ...]
    noise: int
    """The rows that are in no cluster."""
    silhouette: float | None
    inertia: float | None
    bic: float | None
    agreement: float | None
    baseline: float | None = None
    """The mean silhouette of the same method on structureless data."""
    needed: float | None = None
    """The silhouette that beats the baseline by more than chance."""
    is_separated: bool = False
    """Whether stable clusters have empty space between them, whatever their silhouette."""
    doubt: str | None = None
    """In a few words, why these clusters should not be trusted."""
    alerts: tuple[Alert, ...] = ()
    branches: tuple[int, ...] = ()
    """Of a tree: the cluster that each of the first k branches is."""

    @property
    def k(self) -> int:
        return len(self.clusters)

    @property
    def names(self) -> dict[int, str]:
        """A name for every cluster's number, and for noise."""
        names = {own.number: own.name or f"cluster {own.number}" for own in self.clusters}
        return names | {-1: "noise"}


@dataclass(frozen=True)
class Tree:
    """The top of a dendrogram. Split i takes the new branch i + 1 out of branch `parents[i]`."""

    parents: tuple[int, ...]
    heights: tuple[float, ...]
    sizes: tuple[int, ...]
    """The rows in each branch after the last split."""

    def cut(self, k: int) -> list[int]:
        """Return which of the first k branches each branch is part of."""
        tops = list(range(k))
        for parent in self.parents[k - 1 :]:
            tops.append(tops[parent])
        return tops


@dataclass(frozen=True, kw_only=True)
class ClustersResult(RunResult):
    model: str
    params: dict[str, Value]
    distance: str
    k: int
    chosen_by: str
    """silhouette, BIC, density, or user."""
    solutions: tuple[Solution, ...]
    label: str | None
    classes: tuple[str, ...]
    axes: tuple[str, str]
    """The labels of the map's axes."""
    tree: Tree | None = None
    radius: float | None = None
    """A new row is noise if it is further than this from every fitted row."""
    k_distances: tuple[float, ...] = ()
    """Evenly spaced quantiles of the distance to the `min_samples`-th nearest row."""

    @property
    def solution(self) -> Solution:
        return next(each for each in self.solutions if each.k == self.k)

    @property
    def silhouette(self) -> float | None:
        return self.solution.silhouette

    def at(self, k: int | str) -> Self:
        """Return the result as it is with another k that was tried."""
        tried = {str(each.k): each for each in self.solutions}
        if (solution := tried.get(str(k).strip())) is None:
            advice = f"It has {', '.join(tried)}. Run it again with another --k."
            raise InputError(f"This run has no k = {k}. {advice}", "k")
        others = (alert for alert in self.alerts if alert not in self.solution.alerts)
        return replace(self, k=solution.k, alerts=(*solution.alerts, *others))

    def named(self, names: dict[str, str]) -> Self:
        """Return the result with names for some clusters, by number. An empty name removes one."""
        known = {str(each.number): each.name for each in self.solution.clusters}
        for number in names.keys() - known.keys():
            raise InputError(f'There is no cluster "{number}". They are numbered 1 to {self.k}.')
        known |= {number: " ".join(name.split()) for number, name in names.items()}
        for name in filter(None, known.values()):
            if list(known.values()).count(name) > 1:
                raise InputError(f'Two clusters would be called "{name}". Choose another name.')
        clusters = tuple(replace(c, name=known[str(c.number)]) for c in self.solution.clusters)
        solutions = (replace(s, clusters=clusters) if s.k == self.k else s for s in self.solutions)
        return replace(self, solutions=tuple(solutions))
