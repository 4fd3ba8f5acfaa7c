"""The points of the maps, and the groups that colour them."""

from dataclasses import dataclass

from foldwise.engine.explanations import explanation
from foldwise.errors import InputError
from foldwise.runs.store.run import StoredRun

MOST_AXES = 10
PERPLEXITY = 30


@dataclass(frozen=True)
class Places:
    """The coordinates of a sample of the rows: a tuple for each axis."""

    axes: tuple[tuple[float, ...], ...]
    rows: tuple[int, ...]
    """Their positions in the table."""


@dataclass(frozen=True)
class Colours:
    labels: tuple[str, ...]
    codes: tuple[int, ...]
    """The position of each mapped row's label."""


@explanation("places", eager=lambda result: True)
def places(run: StoredRun) -> Places:
    stored = run.arrays("map")
    axes = stored["at"].T[:MOST_AXES].tolist()
    return Places(tuple(map(tuple, axes)), tuple(stored["row"].tolist()))


@explanation("colours", eager=lambda result: result.colour is not None)
def colours(run: StoredRun, column: str | None = None) -> Colours:
    """Return the groups of a column, by default the one that first colours the map."""
    from foldwise.engine.profiling.maps import colour_groups

    name = column or run.result().colour
    groups = colour_groups(run.problem().table, name, run.arrays("map")["row"])
    return Colours(tuple(groups.labels), tuple(groups.codes.tolist()))


@explanation("t-sne", costly=True)
def t_sne(run: StoredRun) -> Places:
    from sklearn.manifold import TSNE

    stored = run.arrays("map")
    rows, width = stored["at"].shape
    if rows < 5 or width < 2:
        raise InputError("t-SNE needs five rows and two components.", "view")
    model = TSNE(perplexity=min(PERPLEXITY, (rows - 1) / 3), random_state=run.spec.seed)
    axes = model.fit_transform(stored["at"]).T.tolist()
    return Places(tuple(map(tuple, axes)), tuple(stored["row"].tolist()))
