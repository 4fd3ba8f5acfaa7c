"""The clustering methods and options. Imports nothing heavy."""

from dataclasses import dataclass
from typing import Any

from foldwise.analyses.base import Method
from foldwise.engine.models.entry import choice, count, positive
from foldwise.engine.option_types import Label, Number, OptionType
from foldwise.engine.options import Option
from foldwise.errors import InputError

MOST_CLUSTERS = 100
MOST_TRIED = 30
AUTO = "auto"


class Counts(OptionType):
    """One whole number, or a range such as 2..10."""

    metavar = "N|LOW..HIGH"

    def read(self, given: Any) -> range:
        if isinstance(given, range) and given and given.step == 1:
            given = (given[0], given[-1])
        ends = given if isinstance(given, list | tuple) else str(given).split("..")
        numbers = [Number(low=2, high=MOST_CLUSTERS).read(end) for end in ends]
        if len(numbers) not in (1, 2) or numbers[0] > numbers[-1]:
            raise InputError(f'"{given}" is not a count or a range. Write 5, or 2..10.')
        if numbers[-1] - numbers[0] >= MOST_TRIED:
            raise InputError(f"A range holds at most {MOST_TRIED} values.")
        return range(int(numbers[0]), int(numbers[-1]) + 1)

    def plain(self, value: Any) -> Any:
        return value[0] if len(value) == 1 else f"{value[0]}..{value[-1]}"


K = Option(
    "k",
    "Clusters",
    Counts(),
    "The number of clusters, or a range to choose it from; 2..10 if none.",
)
LABEL = Option(
    "label",
    "Clusters",
    Label("COL"),
    "Known classes to compare the clusters with. They play no part in finding them.",
)
DISTANCE = Option(
    "distance",
    "Clusters",
    OptionType("euclidean|manhattan|gower", ("euclidean", "manhattan", "gower")),
    "How rows are compared. By default Gower if there are categories, and else Euclidean.",
)


@dataclass(frozen=True, kw_only=True)
class Clusterer(Method):
    most_rows: int
    """Past this many rows it is fitted on a sample, and the other rows are then assigned."""
    checked_rows: int = 600
    """The most rows in each resample, and in each table of structureless data."""
    by_density: bool = False
    """Whether it finds the number of clusters by itself, and may leave rows out as noise."""
    is_tree: bool = False
    uses_means: bool = False


_STARTS = "The number of random starts, of which the best is kept."
_METHODS = (
    Clusterer(
        "k-means",
        "k-means",
        "Round clusters about their means. Fast on any number of rows.",
        (count("n_init", 10, _STARTS, common=False),),
        most_rows=3000,
        checked_rows=1000,
        uses_means=True,
    ),
    Clusterer(
        "k-medoids",
        "k-medoids",
        "Clusters about real rows. Suits a mix of numbers and categories.",
        most_rows=3000,
    ),
    Clusterer(
        "k-modes",
        "k-modes",
        "Clusters about the commonest levels. For categories only.",
        (count("n_init", 10, _STARTS, common=False),),
        most_rows=10_000,
    ),
    Clusterer(
        "agglomerative",
        "Agglomerative",
        "Joins the nearest clusters, again and again, into a tree.",
        (
            choice(
                "linkage",
                (AUTO, "ward", "average", "complete", "single"),
                "How far apart two clusters are. auto is ward for Euclidean distance, or average.",
            ),
        ),
        most_rows=5000,
        is_tree=True,
    ),
    Clusterer(
        "divisive",
        "Divisive",
        "Splits the widest cluster, again and again, into a tree (DIANA).",
        most_rows=3000,
        is_tree=True,
    ),
    Clusterer(
        "gaussian-mixture",
        "Gaussian mixture",
        "Elliptical clusters that may overlap. BIC chooses k.",
        (
            choice(
                "covariance_type",
                ("full", "tied", "diag", "spherical"),
                "The clusters' shapes: any, all the same, along the axes, or round.",
            ),
            count("n_init", 3, _STARTS, common=False),
        ),
        most_rows=10_000,
        uses_means=True,
    ),
    Clusterer(
        "dbscan",
        "DBSCAN",
        "Dense regions of any shape. Rows outside them are noise.",
        (
            positive(
                "eps",
                AUTO,
                "The radius of a neighbourhood. auto is 15% above the k-distance curve's knee.",
                words=(AUTO,),
            ),
            count(
                "min_samples",
                AUTO,
                "The rows within that radius that make a region dense. auto is 5 for a given eps, "
                "and else grows with the table.",
                low=2,
                words=(AUTO,),
            ),
        ),
        most_rows=10_000,
        checked_rows=1000,
        by_density=True,
    ),
    Clusterer(
        "hdbscan",
        "HDBSCAN",
        "Like DBSCAN, for regions of different densities. It needs no radius.",
        (
            count(
                "min_cluster_size",
                AUTO,
                "The fewest rows in a cluster. auto is 2% of the rows, and at least 5.",
                low=2,
                words=(AUTO,),
            ),
            count(
                "min_samples",
                AUTO,
                "The more, the more rows are noise. auto is min_cluster_size.",
                words=(AUTO,),
            ),
        ),
        most_rows=5000,
        checked_rows=1000,
        by_density=True,
    ),
)
METHODS = {method.name: method for method in _METHODS}
