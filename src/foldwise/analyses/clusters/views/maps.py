"""Pictures of the clusters: the map and the dendrogram."""

from collections.abc import Sequence
from dataclasses import replace

from foldwise.analyses.clusters.explanations import places
from foldwise.analyses.clusters.result import ClustersResult
from foldwise.analyses.clusters.views.choice import K, Run, k_line
from foldwise.charts.chart import Axis, Plot, Rule, Series
from foldwise.text.numbers import count
from foldwise.text.safe import shorten
from foldwise.views.blocks import View
from foldwise.views.maps import coloured_points
from foldwise.views.result_view import result_view

_BRANCHES = {"small": 12, "usual": 20, "large": 30}
_MOST_COLOURED = 12


def map_plot(run: Run, k: str) -> Plot:
    found, result = run.explain(places), run.result.at(k)
    names = [shorten(each.title, 16) for each in result.solution.clusters[:_MOST_COLOURED]]
    codes = (len(names) + 1 if own < 0 else min(own, len(names)) for own in found.labels[int(k)])
    points = coloured_points(found.x, found.y, codes, [*names, "others", "noise"])
    series = (replace(own, colour=min(own.colour, len(names))) for own in points)
    shown = len(found.x)
    title = f"{count(shown)} of {count(result.rows.train, 'row')}" * (shown < result.rows.train)
    return Plot(title, tuple(series), Axis(result.axes[0]), Axis(result.axes[1]))


@result_view(
    "map",
    "Map",
    "Map",
    help="The rows on a plane, coloured by cluster. With more than two features it shows the first "
    "two principal components, or for another distance the plane that keeps the distances best. "
    "Clusters that overlap here may still differ in other directions.",
    choices=(K,),
)
def map_view(run: Run, k: str) -> View:
    return View("Map", (k_line(run, k), map_plot(run, k)))


def dendrogram_plot(result: ClustersResult, most: int) -> Plot:
    """Return the top of the tree on its side, with the leaves on the left."""
    tree, k = result.tree, result.k
    assert tree is not None
    leaves = min(max(most, k), len(tree.sizes))
    splits = list(enumerate(zip(tree.parents, tree.heights, strict=True), start=1))[: leaves - 1]
    order = [0]
    for branch, (parent, _) in splits:
        order.insert(order.index(parent) + 1, branch)
    cut = (tree.heights[k - 2] + (*tree.heights, 0)[k - 1]) / 2
    # A walk starts and ends at a branch's top, and traces all of it as one line.
    walks = {leaf: [(0.0, float(-at))] for at, leaf in enumerate(order)}

    def join(pairs: Sequence[tuple[int, tuple[int, float]]]) -> None:
        for branch, (parent, height) in reversed(pairs):
            first, second = walks[parent], walks.pop(branch)
            one, other = (height, first[0][1]), (height, second[0][1])
            top = (height, (one[1] + other[1]) / 2)
            walks[parent] = [top, one, *first, one, other, *second, other, top]

    def line(walk: Sequence[tuple[float, float]], colour: int, label: str = "") -> Series:
        return Series([x for x, _ in walk], [y for _, y in walk], label, colour=colour)

    join(splits[k - 1 :])
    series, ticks = [], []
    for branch, number in enumerate(result.solution.branches):
        at_cut, cluster = (cut, walks[branch][0][1]), result.solution.clusters[number - 1]
        name = shorten(cluster.title, 12)
        series.append(line([*walks[branch], at_cut], number - 1, name))
        ticks.append((at_cut[1], f"{name} ({count(cluster.size)})"))
        walks[branch] = [at_cut]
    join(splits[: k - 1])
    series.sort(key=lambda own: own.colour)
    y = Axis("cluster (rows)", (0.5 - leaves, 0.5), ticks=tuple(sorted(ticks)))
    return Plot("", (*series, line(walks[0], k)), Axis("distance"), y, rules=(Rule(cut, "cut"),))


@result_view(
    "dendrogram",
    "Dendrogram",
    "Map",
    order=1,
    help="The top of the tree. Each line on the left is a group of rows, and groups join at the "
    "distance between them. The cut leaves one cluster for each line that it crosses. A good cut "
    "lies in a long stretch with no joins.",
    applies=lambda result: result.tree is not None,
    choices=(K,),
)
def dendrogram(run: Run, k: str) -> View:
    plot = dendrogram_plot(run.result.at(k), _BRANCHES[run.room])
    return View("Dendrogram", (k_line(run, k), plot))
