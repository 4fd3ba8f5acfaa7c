"""Why this many clusters, and how well each holds together."""

from foldwise.analyses.clusters.result import ClustersResult
from foldwise.analyses.clusters.views.choice import K, Run, k_line
from foldwise.charts.chart import Axis, Band, Plot, Rule, Series
from foldwise.text.numbers import number, score
from foldwise.text.safe import shorten
from foldwise.views.blocks import Beside, Line, View
from foldwise.views.result_view import result_view

_INERTIAS = {"k-medoids": "total distance", "k-modes": "mismatches"}
_MOST_SHOWN = 12


def _by_k(result: ClustersResult, title: str, **fields: str) -> Plot:
    """Return a plot of some of the solutions' fields, given with their labels."""
    series: list[Series] = []
    for name, label in fields.items():
        known = [own for own in result.solutions if getattr(own, name) is not None]
        x, y = [own.k for own in known], [getattr(own, name) for own in known]
        series.append(Series(x, y, label, "guide" if series else "line"))
    return Plot(title, tuple(series), Axis("k", whole=True), rules=(Rule(result.k),))


def silhouette_by_k(result: ClustersResult) -> Plot:
    return _by_k(result, "Silhouette", silhouette="these rows", baseline="structureless")


@result_view(
    "choosing-k",
    "Choosing k",
    "Trust",
    help="The mean silhouette for each k, beside that of structureless data: look for a peak well "
    "above the dotted line. The elbow shows the spread left within the clusters, which always "
    "falls: look for where it stops falling fast. For a Gaussian mixture the lowest BIC is best.",
    applies=lambda result: len(result.solutions) > 1,
    choices=(K,),
)
def choosing_k(run: Run, k: str) -> View:
    result = run.result.at(k)
    plots = [silhouette_by_k(result)]
    if result.solution.bic is not None:
        plots.append(_by_k(result, "BIC", bic=""))
    elif result.solution.inertia is not None:
        plots.append(_by_k(result, f"Elbow: {_INERTIAS.get(result.model, 'inertia')}", inertia=""))
    return View("Choosing k", (k_line(run, k), Beside(tuple((plot,) for plot in plots))))


@result_view(
    "k-distance",
    "Radius",
    "Trust",
    help="For each row, the radius that holds min_samples rows, sorted. Rows in clusters are on "
    "the flat part and noise is on the steep part, so eps is set just above the knee between them.",
    applies=lambda result: bool(result.k_distances),
)
def k_distance(run: Run) -> View:
    result, curve = run.result, run.result.k_distances
    eps = result.radius or 0.0
    series = (
        Series(range(len(curve)), curve),
        Series((0, len(curve) - 1), (eps, eps), f"eps {number(eps, 3)}", "guide"),
    )
    title = f"The radius that holds {result.params['min_samples']} rows"
    return View("Radius", (Plot(title, series, Axis("% of rows"), Axis("radius")),))


@result_view(
    "silhouettes",
    "Silhouettes",
    "Trust",
    order=1,
    help="Every row's silhouette, sorted within its cluster. A good cluster stays near or above "
    "the dotted mean. Rows below 0 are nearer to another cluster than to their own.",
    applies=lambda result: result.silhouette is not None,
    choices=(K,),
)
def silhouettes(run: Run, k: str) -> View:
    result = run.result.at(k)
    if result.silhouette is None:
        return View("Silhouettes", (Line("There is only one cluster to score.", "info"),))
    return View("Silhouettes", (k_line(run, k), silhouette_plot(result)))


def silhouette_plot(result: ClustersResult) -> Plot:
    solution = result.solution
    shown = [cluster for cluster in solution.clusters[:_MOST_SHOWN] if cluster.quantiles]
    gap, start = sum(cluster.size for cluster in shown) / 50, 0.0
    bands, lines, ticks = [], [], []
    for cluster in shown:
        values, colour = cluster.quantiles, cluster.number - 1
        x = [start + cluster.size * at / (len(values) - 1) for at in range(len(values))]
        low, high = [min(own, 0) for own in values], [max(own, 0) for own in values]
        bands.append(Band(x, low, high, colour=colour))
        lines.append(Series(x, values, colour=colour))
        ticks.append((start + cluster.size / 2, shorten(cluster.title, 12)))
        start += cluster.size + gap
    mean = solution.silhouette or 0.0
    lines.append(Series((0, start - gap), (mean, mean), f"mean {score(mean)}", "guide"))
    x_axis = Axis("rows by cluster", ticks=tuple(ticks))
    return Plot("", tuple(lines), x_axis, Axis("silhouette"), bands=tuple(bands))
