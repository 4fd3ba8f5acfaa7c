"""What a search for anomalies is to do: its features, preparation, model and known anomalies."""

from dataclasses import dataclass
from typing import Any

from foldwise.analyses.anomalies.methods import FOREST, LABEL, METHODS, POSITIVE
from foldwise.analyses.matrix import (
    TEXT_AND_DATES,
    SampledProblem,
    chunk_rows,
    with_model,
    without_kinds,
)
from foldwise.codegen.call import Call, call
from foldwise.engine.preprocessing.branches import Branches, Step
from foldwise.engine.preprocessing.steps import SCALED_MATRIX, feature_steps
from foldwise.engine.problem.base import UnsupervisedProblem
from foldwise.engine.spec import Value
from foldwise.errors import InputError, suggest
from foldwise.runs.store.decisions import decisions_of

MOST_NEIGHBOURS = 20_000
"""The most rows that the local outlier factor is fitted on."""
MOST_CLASSES = 50
_OURS = "foldwise.engine.estimators.outliers"


@dataclass(frozen=True, kw_only=True, eq=False)
class AnomalyProblem(SampledProblem):
    model: str
    params: dict[str, Value]
    positive: str | float | None
    """The label's value for a known anomaly."""

    @property
    def label(self) -> str | None:
        name: str | None = LABEL.of(self.spec)
        return name


class _ForestBranches(Branches):
    """A forest splits every column equally often, so one-hot columns would crowd out the rest."""

    def _encode(self, how: str, scale: str) -> list[Step]:
        return [("encode", call(f"{_OURS}:LevelShares"))]


def anomaly_problem(base: UnsupervisedProblem) -> AnomalyProblem:
    """Return the problem, with every guess made, or raise an `InputError`."""
    base = without_kinds(base, TEXT_AND_DATES)
    method = METHODS[base.spec.model or FOREST.name]
    most_rows = chunk_rows(base) if method is FOREST else min(chunk_rows(base), MOST_NEIGHBOURS)
    params = method.values(base.spec.params)
    rows = min(len(base.train), most_rows)
    if method is not FOREST and "n_neighbors" not in base.spec.params:
        # With most of the table as neighbours, every row would have the same density.
        params["n_neighbors"] = min(20, max(rows // 3, 1))
    problem = AnomalyProblem(
        table=base.table,
        spec=base.spec,
        **decisions_of(base),
        most_rows=most_rows,
        model=method.name,
        params=_within(params, rows),
        positive=_positive(base),
    )
    pipeline_call(problem)  # raises if an option does not suit a column
    return problem


def pipeline_call(problem: AnomalyProblem) -> Call:
    """Return the unfitted pipeline. Its `score_samples` is minus the anomaly score."""
    branches = _ForestBranches if problem.model == FOREST.name else Branches
    steps = feature_steps(branches(problem, SCALED_MATRIX, problem.spec.preparation))
    preparation = call("sklearn.pipeline:Pipeline", steps)
    return with_model(preparation, model_call(problem, problem.sample_size))


def model_call(problem: AnomalyProblem, rows: int) -> Call:
    """Return the model, to be fitted on so many rows."""
    params = _within(problem.params, rows)
    if problem.model == FOREST.name:
        forest = call("sklearn.ensemble:IsolationForest", **params, random_state=problem.spec.seed)
        numbers = Branches(problem, SCALED_MATRIX, problem.spec.preparation).numbers
        return call(f"{_OURS}:OutlierForest", forest, numbers=len(numbers))
    return call(f"{_OURS}:OutlierFactor", **params)


def spell_class(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _within(params: dict[str, Any], rows: int) -> dict[str, Any]:
    most = {"max_samples": rows, "n_neighbors": rows - 1}
    return {name: min(value, most.get(name, value)) for name, value in params.items()}


def _positive(base: UnsupervisedProblem) -> str | float | None:
    label, given = LABEL.of(base.spec), POSITIVE.of(base.spec)
    if label is None:
        if given is not None:
            raise InputError("--positive names a class of --label. Give both.", "positive")
        return None
    values = base.table.frame[label].iloc[base.train]
    counts = values.value_counts()
    counts = counts[counts > 0]
    if len(counts) < 2 or len(counts) > MOST_CLASSES or values.dtype.kind == "M":
        has = "only one value" if len(counts) == 1 else f"{len(counts):,} values"
        advice = "Choose a --label with a class that marks the known anomalies, or none."
        raise InputError(f'"{label}" has {has}. {advice}', "label")
    as_value = float if values.dtype.kind in "fiu" else str
    sizes: dict[Any, int] = {as_value(level): size for level, size in counts.items()}
    classes: dict[str, str | float] = {spell_class(level): level for level in sizes}
    if given is None:  # of two that are equally rare, 1 rather than 0 and yes rather than no
        return min(sorted(classes.values(), reverse=True), key=sizes.__getitem__)
    alike = (name for name in classes if name.strip("'\"").casefold() == given.casefold())
    if (name := given if given in classes else next(alike, None)) is None:
        raise InputError(f'"{label}" has no class "{given}". {suggest(given, classes)}', "positive")
    return classes[name]
