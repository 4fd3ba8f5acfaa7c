"""What the clusters are: their profiles, their means side by side, typical rows and classes."""

from collections.abc import Sequence
from functools import partial

from foldwise.analyses.clusters.explanations import profiles, typical
from foldwise.analyses.clusters.profiles import MOST_CLUSTERS, Trait
from foldwise.analyses.clusters.views.choice import K, Run, k_line, members, record
from foldwise.charts.chart import Matrix
from foldwise.text.numbers import count, number, percent, score
from foldwise.text.safe import shorten
from foldwise.views.blocks import BarColumn, Block, Grid, Line, View
from foldwise.views.links import Link, Rows
from foldwise.views.result_view import result_view

_TRAITS = {"small": 3, "usual": 4, "large": 6}
_LEAST_EFFECT = 0.2


def _figure(trait: Trait, value: float | None) -> str:
    return number(value, 3) if trait.level is None else percent(value)


def _name(trait: Trait) -> str:
    return trait.feature if trait.level is None else f"{trait.feature} = {trait.level}"


@result_view(
    "profiles",
    "Profiles",
    "Clusters",
    help="For each cluster, a short rule and the features in which it differs most from all rows: "
    "a number's mean, or the share of a level. The bars are in standard deviations. A rule covers "
    "some of the cluster's rows, and is right for some of the rows that pass it.",
    choices=(K,),
)
def profiles_view(run: Run, k: str) -> View:
    clusters, described = run.result.at(k).solution.clusters, run.explain(profiles)[int(k)].clusters
    blocks: list[Block] = [k_line(run, k)]
    links = []
    widest = max((abs(trait.effect) for own in described for trait in own.traits), default=0)
    for label, (cluster, profile) in enumerate(zip(clusters, described, strict=False)):
        strongest = sorted(profile.traits, key=lambda own: -abs(own.effect))[: _TRAITS[run.room]]
        traits = strongest[:1] + [own for own in strongest[1:] if abs(own.effect) >= _LEAST_EFFECT]
        rows = [(_name(t), _figure(t, t.value), _figure(t, t.overall)) for t in traits]
        bars = BarColumn([own.effect for own in traits], after=2, full=widest or None)
        title = f"Cluster {cluster.title} · {count(cluster.size, 'row')}"
        blocks.append(Grid(("", "here", "all rows"), rows, title, charts=(bars,)))
        links.append(Link(blocks[-1], partial(_with_trait, run, k, label, traits)))
        if profile.rule:
            fit = f"covers {percent(profile.coverage)}, right {percent(profile.precision)}"
            blocks.append(Line(f"{profile.rule} ({fit})", "muted"))
    return View("Profiles", tuple(blocks), tuple(links))


def _with_trait(run: Run, k: str, label: int, traits: Sequence[Trait], at: int) -> Rows:
    return members(run, k, label, traits[at].feature)


@result_view(
    "means",
    "Means",
    "Clusters",
    order=1,
    help="The clusters side by side: each number's mean, and the share of each level that "
    "stands out in some cluster. The features that differ most come first.",
    choices=(K,),
)
def means(run: Run, k: str) -> View:
    clusters = run.result.at(k).solution.clusters[:MOST_CLUSTERS]
    rows = [("rows", count(run.result.rows.train), *(count(each.size) for each in clusters))]
    compared = [*filter(None, run.explain(profiles)[int(k)].side_by_side)]
    for traits in compared:
        values = (traits[0].overall, *(trait.value for trait in traits))
        rows.append((_name(traits[0]), *(_figure(traits[0], value) for value in values)))
    header = ("", "all", *(shorten(cluster.title, 10) for cluster in clusters))
    grid, first = Grid(header, rows), [(), *((traits[0].feature,) for traits in compared)]
    link = Link(grid, lambda at: members(run, k, None, *first[at]))
    return View("Means", (k_line(run, k), grid), (link,))


@result_view(
    "typical-rows",
    "Typical rows",
    "Clusters",
    order=2,
    help="The rows of each cluster that are nearest, on average, to its other rows.",
    choices=(K,),
    lists_rows=True,
)
def typical_rows(run: Run, k: str) -> View:
    cells, described = run.explain(typical), run.explain(profiles)[int(k)].side_by_side
    telling = [*cells.names, *(traits[0].feature for traits in described if traits), *cells.columns]
    shown = [name for name in dict.fromkeys(telling) if name in cells.columns]
    places = [cells.columns.index(name) for name in shown]
    listed = [
        ("" if at else cluster.title, row)
        for cluster in run.result.at(k).solution.clusters[:MOST_CLUSTERS]
        for at, row in enumerate(cluster.typical)
    ]
    rows = [
        (title, count(row + 1), *(cells.rows[row][own] for own in places)) for title, row in listed
    ]
    texts = (0, *(at for at, own in enumerate(places, start=2) if not cells.numeric[own]))
    grid = Grid(("cluster", "row", *shown), rows, text_columns=texts)
    link = Link(grid, lambda at: record(run, listed[at][1]))
    return View("Typical rows", (k_line(run, k), grid), (link,))


@result_view(
    "agreement",
    "Classes",
    "Trust",
    order=3,
    help="The rows of each cluster by their known class, which played no part in the clustering. "
    "The adjusted Rand index is 1 if the two agree exactly, and 0 for chance.",
    applies=lambda result: bool(result.classes and result.k),
    choices=(K,),
)
def agreement(run: Run, k: str) -> View:
    result = run.result.at(k)
    clusters = result.solution.clusters[:MOST_CLUSTERS]
    matrix = Matrix(
        f"Adjusted Rand index {score(result.solution.agreement)}",
        [cluster.title for cluster in clusters],
        result.classes,
        [cluster.classes for cluster in clusters],
        "counts",
        "cluster",
    )
    link = Link(matrix, lambda row, _: members(run, k, row, *filter(None, [result.label])))
    return View("Classes", (k_line(run, k), matrix), (link,))
