"""A clustering as code that finds the same clusters, with the run's k and without foldwise."""

from collections.abc import Sequence

from foldwise.analyses.clusters.problem import ClusterProblem, preparation_call
from foldwise.analyses.clusters.result import ClustersResult
from foldwise.analyses.clusters.solutions import SCORED_ROWS
from foldwise.codegen.call import call
from foldwise.codegen.literals import literal
from foldwise.codegen.source import Code, Source
from foldwise.exports.data_files import DataFile
from foldwise.exports.script import Section, opening
from foldwise.runs.store.run import StoredRun

_OURS = "foldwise.engine.estimators.clustering"


def sections(run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
    problem: ClusterProblem = run.problem()
    result: ClustersResult = run.result()
    first = opening(run, source, files)
    source.name("numpy:ndarray")
    prepare = [
        source.assign("preparation", preparation_call(problem)),
        "prepared = preparation.fit_transform(X).astype(float)",
        f"sample = prepared{_sampled(problem, source, problem.method.most_rows)}",
    ]
    body = [
        Section("Prepare the rows.", "\n".join(prepare)),
        Section("Find the clusters.", "\n".join(_fit(problem, result, source))),
        Section("Number them from the largest.", "\n".join(_number(result, source))),
        Section("Score them.", "\n".join(_score(problem, result, source))),
    ]
    return [*first, *body]


def _sampled(problem: ClusterProblem, source: Source, most: int) -> str:
    """Return the subscript that picks a sample of the rows, or nothing if they are few enough."""
    if len(problem.train) <= most:
        return ""
    return f"[{source.name(f'{_OURS}:sample_rows')}(len(X), {most}, {problem.spec.seed})]"


def _fit(problem: ClusterProblem, result: ClustersResult, source: Source) -> list[str]:
    """Return the statements that define `assign`, and set `labels`, which count from 0."""
    k, metric, seed, params = result.k, literal(problem.metric), problem.spec.seed, result.params
    is_sampled = len(problem.train) > problem.method.most_rows
    if problem.method.uses_means:
        is_mixture = problem.model == "gaussian-mixture"
        path = "sklearn.mixture:GaussianMixture" if is_mixture else "sklearn.cluster:KMeans"
        lines = [source.assign("model", call(path, k, **params, random_state=seed))]
        lines.append("model.fit(sample)")
        if is_sampled and not is_mixture:
            lines.append(
                f"model = KMeans({k}, init=model.cluster_centers_, n_init=1).fit(prepared)"
            )
        return [*lines, "assign = model.predict", "labels = assign(prepared)"]

    def name(function: str) -> str:
        return source.name(f"{_OURS}:{function}")

    def distances() -> str:
        return f"{source.name('scipy.spatial.distance:cdist')}(sample, sample, {metric})"

    points, found = "sample", "found[positions]"
    if problem.model == "k-medoids":
        lines = [f"medoids = sample[{name('k_medoids')}({distances()}, [{k}])[{k}]]"]
        points, found = "medoids", "positions"
    elif problem.model == "k-modes":
        lines = [f"modes = {name('k_modes')}(sample, {k}, {params['n_init']}, {seed})"]
        points, found = "modes", "positions"
    elif problem.model == "divisive":
        lines = [f"found, _, _ = {name('divisive')}({distances()}, {k})"]
    elif problem.model == "agglomerative":
        lines = _agglomerative(problem, k, source)
    else:
        own = {"copy": True} if problem.model == "hdbscan" else {}
        path = f"sklearn.cluster:{problem.model.upper()}"
        model = call(path, **params, metric=problem.metric, **own)
        lines = [source.assign("model", model), "found = model.fit_predict(sample)"]
        found = f"np.where(distances > {literal(result.radius)}, -1, {found})"
    return [
        *lines,
        "\n\ndef assign(rows):",
        f"    positions, distances = {name('nearest')}(rows, {points}, {metric})",
        f"    return {found}\n\n",
        f"labels = {'assign(prepared)' if is_sampled or points != 'sample' else 'found'}",
    ]


def _agglomerative(problem: ClusterProblem, k: int, source: Source) -> list[str]:
    how = problem.params["linkage"]
    metric = "euclidean" if how == "ward" else problem.metric
    pairs = call("scipy.spatial.distance:pdist", Code("sample"), metric)
    cut = source.name("scipy.cluster.hierarchy:fcluster")
    return [
        source.assign("tree", call("scipy.cluster.hierarchy:linkage", pairs, how)),
        "joins = np.arange(len(tree), dtype=float)  # cutting by order settles equal heights",
        f'found = {cut}(tree, {k}, "maxclust_monocrit", monocrit=joins) - 1',
    ]


def _number(result: ClustersResult, source: Source) -> list[str]:
    clusters = result.solution.clusters
    lines = [
        f"numbers = {source.name(f'{_OURS}:numbers_by_size')}(labels, {result.k})",
        "clusters = numbers[labels]",
        "sizes = np.bincount(clusters[clusters > 0])[1:].tolist()",
        "data = data.assign(cluster=clusters)",
    ]
    if any(cluster.name for cluster in clusters):
        lines.append(source.assign("names", result.solution.names))
        lines.append('data["cluster_name"] = data["cluster"].map(names)')
    return [
        *lines,
        'print("sizes", sizes)',
        "\n\ndef predict(rows):",
        '    """Return the cluster of each new row."""',
        "    return numbers[assign(preparation.transform(rows[features]).astype(float))]\n",
    ]


def _score(problem: ClusterProblem, result: ClustersResult, source: Source) -> list[str]:
    if result.silhouette is None:
        return []
    lines = [f"scored = np.arange(len(X)){_sampled(problem, source, SCORED_ROWS)}"]
    if result.solution.noise:
        lines.append("scored = scored[clusters[scored] > 0]  # noise has no silhouette")
    rows = Code("prepared[scored]"), Code("clusters[scored]")
    score = call("sklearn.metrics:silhouette_score", *rows, metric=problem.metric)
    return [*lines, source.assign("silhouette", score), 'print("silhouette", silhouette)']
