"""The features, preparation and model of a principal component analysis."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from foldwise.analyses.components.options import COMPONENTS
from foldwise.analyses.matrix import (
    TEXT_AND_DATES,
    SampledProblem,
    chunk_rows,
    prepared_width,
    without_kinds,
)
from foldwise.codegen.call import Call, call
from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Alert
from foldwise.engine.preprocessing.steps import preprocessing_call
from foldwise.engine.problem.base import UnsupervisedProblem
from foldwise.errors import InputError
from foldwise.runs.store.decisions import decisions_of

A_CATEGORY = "a category"
EXACT_UP_TO = 1000
"""With more rows and more columns than this, the components come from a randomised solver."""


@dataclass(frozen=True, kw_only=True, eq=False)
class ComponentsProblem(SampledProblem):
    def _advice(self) -> Iterable[Alert]:
        """Correlated columns are what components are made of."""
        return (alert for alert in super()._advice() if alert.code != "collinear")


def components_problem(base: UnsupervisedProblem) -> ComponentsProblem:
    """Return the problem, with every guess made, or raise an `InputError`."""
    base = without_kinds(base, TEXT_AND_DATES)
    encode = base.spec.preparation.encode
    if not (encode.default or encode.columns):
        base = without_kinds(base, {Kind.CATEGORY: A_CATEGORY}, fewest=2)
    if len(base.features) < 2:
        raise InputError(
            f'Components need two features, and there is only "{base.features[0]}". '
            "Name some with --features.",
            "features",
        )
    problem = ComponentsProblem(
        table=base.table, spec=base.spec, **decisions_of(base), most_rows=chunk_rows(base)
    )
    most = min(prepared_width(problem), problem.sample_size)
    if (COMPONENTS.of(base.spec) or 0) > most:
        advice = "Use a smaller --components."
        raise InputError(f"This table has at most {most:,} components. {advice}", "components")
    preparation_call(problem)  # raises if an option does not suit a column
    return problem


def preparation_call(problem: ComponentsProblem) -> Call:
    """Return the pipeline that makes the matrix. A yes/no feature is standardised like a number."""
    steps, columns = problem.spec.preparation, problem.table.columns
    if not steps.encode.default:
        flags = [name for name in problem.features if columns[name].kind is Kind.BOOLEAN]
        encoded = dict.fromkeys(flags, "ordinal") | dict(steps.encode.columns)
        filled = dict.fromkeys(flags, "mode") | dict(steps.impute.columns)
        steps = replace(
            steps,
            encode=replace(steps.encode, columns=encoded),
            impute=replace(steps.impute, columns=filled),
        )
    return preprocessing_call(replace(problem, spec=replace(problem.spec, preparation=steps)))


def pca_call(problem: ComponentsProblem, components: float, width: int) -> Call:
    """Return the model for a count of components or a share of the variance."""
    is_share = 0 < (COMPONENTS.of(problem.spec) or 0) < 1
    if is_share or min(problem.sample_size, width) <= EXACT_UP_TO:
        return call("sklearn.decomposition:PCA", components, svd_solver="full")
    seed = problem.spec.seed
    return call("sklearn.decomposition:PCA", components, svd_solver="randomized", random_state=seed)
