"""The overview of a clustering, with its verdict, and the alerts for the k that is shown."""

from dataclasses import replace

from foldwise.analyses.clusters.explanations import profiles
from foldwise.analyses.clusters.profiles import MOST_CLUSTERS
from foldwise.analyses.clusters.result import ClustersResult
from foldwise.analyses.clusters.views.choice import K, Run, k_line, members
from foldwise.analyses.clusters.views.maps import map_plot
from foldwise.analyses.clusters.views.trust import silhouette_by_k, silhouette_plot
from foldwise.engine.alert import gravest_first
from foldwise.engine.notices import NO_STRUCTURE
from foldwise.registry import find_analysis
from foldwise.text.numbers import count, fixed, percent, score
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.views.links import Link, Rows
from foldwise.views.result_view import Tile, result_view
from foldwise.views.summary import ALERTS_HELP, alert_lines, alerts_view, fixes_of, row_uses

_HELP = (
    "Each cluster's size, silhouette, stability and a short rule that describes it. A silhouette "
    "near 1 means that rows are far closer to their own cluster than to the next. Any method finds "
    "clusters in noise, so it is set beside the silhouette of structureless data with the same "
    "spread. Stability is how much of a cluster is found again in resamples of the rows: above "
    "0.75 is good, and below 0.6 it may be chance."
)


def verdict(result: ClustersResult) -> list[Block]:
    """Return whether the clusters are real, with the figures that say so."""
    solution = result.solution
    lines: list[Block] = [*alert_lines(result, solution.alerts)]
    beside = f"{score(solution.silhouette)}, against {score(solution.baseline)}"
    figures = f"silhouette {beside} for structureless data."
    if solution.doubt is None:
        beats = (solution.silhouette or 0) > (solution.needed or 0)
        how = "Real structure" if beats else "Real structure, by the gaps between clusters"
        lines.insert(0, Line(f"{how}: {figures}", "good"))
    elif solution.k > 1 and all(alert.code != NO_STRUCTURE.code for alert in solution.alerts):
        lines.append(Line(figures.capitalize(), "muted"))
    if solution.agreement is not None:
        agreement = f"Agreement with {result.label}: {score(solution.agreement)}"
        lines.append(Line(f"{agreement} (adjusted Rand; 0 is chance).", "muted"))
    return lines


def cluster_grid(run: Run, k: str) -> Grid:
    solution, total = run.result.at(k).solution, run.result.rows.train
    described = run.explain(profiles)[int(k)].clusters
    rows = [
        (
            *(cluster.title, count(cluster.size), percent(cluster.size / total)),
            *(fixed(cluster.silhouette, 2), fixed(cluster.stability, 2), profile.rule),
        )
        for cluster, profile in zip(solution.clusters, described, strict=False)
    ]
    rest = solution.clusters[len(rows) :]
    others = {f"{len(rest)} more": sum(each.size for each in rest), "noise": solution.noise}
    rows += [(name, count(n), percent(n / total), "", "", "") for name, n in others.items() if n]
    header = ("cluster", "rows", "", "silh.", "stability", "mostly")
    return Grid(header, rows, text_columns=(0, 5), asides=(5,), wrap=len(rows) <= 6)


def _panes(run: Run) -> list[list[Tile]]:
    k = run.chosen.get("k", str(run.result.k))
    result = run.result.at(k)
    plots = [Tile("Map", "map", lambda: (map_plot(run, k),), 3)]
    if result.solutions[1:]:
        by_k = replace(silhouette_by_k(result), title="")
        plots.append(Tile("Silhouette by k", "choosing-k", lambda: (by_k,), 2))
    if result.silhouette is not None and (run.room == "large" or not plots[1:]):
        plots.append(Tile("Silhouettes", "silhouettes", lambda: (silhouette_plot(result),), 2))
    return [
        [Tile("Verdict", "alerts", lambda: (k_line(run, k), *verdict(result)))],
        [Tile("Clusters", "profiles", lambda: (cluster_grid(run, k),))],
        *([plots[:1], plots[1:]] if plots[2:] else [plots]),
    ]


@result_view("overview", "Overview", "Overview", help=_HELP, choices=(K,), panes=_panes)
def overview(run: Run, k: str) -> View:
    title = find_analysis(run.result.analysis).headline(run.result)
    result, grid = run.result.at(k), cluster_grid(run, k)

    def opens(row: int) -> Rows:
        if result.solution.noise and row == len(grid.rows) - 1:
            return members(run, k, -1)
        return members(run, k, row if row < MOST_CLUSTERS else None)

    return View(title, (k_line(run, k), *verdict(result), grid), (Link(grid, opens),))


@result_view(
    "alerts",
    "Alerts",
    "Overview",
    order=1,
    help=ALERTS_HELP,
    choices=(K,),
    fixes=lambda run: fixes_of(gravest_first(run.result.alerts), run.result),
)
def alerts(run: Run, k: str) -> View:
    result = run.result.at(k)
    return alerts_view(replace(run, result=result), gravest_first(result.alerts), row_uses(result))
