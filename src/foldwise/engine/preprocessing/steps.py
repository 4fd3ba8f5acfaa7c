"""The preprocessing steps that need no target: imputing, encoding, scaling and PCA."""

from collections.abc import Sequence
from typing import Any

from foldwise.codegen.call import Call, call
from foldwise.datasets.reading import Kind
from foldwise.engine.models.entry import InputNeeds
from foldwise.engine.options import OPTIONS
from foldwise.engine.preprocessing.branches import Branch, Branches, Step
from foldwise.engine.problem.base import BaseProblem
from foldwise.errors import InputError

SCALED_MATRIX = InputNeeds(name="this analysis", scales=True, sparse=False)


def preprocessing_call(problem: BaseProblem, needs: InputNeeds = SCALED_MATRIX) -> Call:
    """Return an unfitted pipeline from `problem.X` to a matrix, for an analysis with no target."""
    steps = problem.spec.preparation
    for option in ("select", "select_by", "resample", "class_weight", "target_transform"):
        if getattr(steps, option) not in (None, False, "none"):
            raise InputError(f"{OPTIONS[option].flag} needs a target. Leave it out.", option)
    return call("sklearn.pipeline:Pipeline", feature_steps(Branches(problem, needs, steps)))


def feature_steps(
    branches: Branches, selection: Sequence[Step] = (), *, encode_later: bool = False
) -> list[Step]:
    """Return the step `prepare`, then any of `encode`, the `selection` and `pca`.

    With `encode_later`, `prepare` leaves categories as integer codes, which SMOTE needs.
    """
    _check(branches)
    reduction = list(selection)
    if components := branches.steps.pca:
        seed = branches.problem.spec.seed
        reduction.append(("pca", call("sklearn.decomposition:PCA", components, random_state=seed)))
    # A search passes over the codes itself, and only a step of the pipeline can be given groups.
    inside = _reduces_numbers_only(branches) and not branches.steps.subset_search
    within, after = (reduction, []) if inside else ([], reduction)
    words = branches.for_words(() if branches.numbers else within)
    others = [*branches.for_numbers(within), *branches.for_dates(), *words]
    if not (branches.coded or (encode_later and branches.categories)):
        return [("prepare", _columns(branches, [*others, *branches.for_categories()])), *after]
    if not branches.coded:
        encode = _columns(branches, branches.from_codes(), remainder="passthrough")
        after = [("encode", encode), *after]
    return [("prepare", _columns(branches, [*branches.as_codes(), *others])), *after]


def _reduces_numbers_only(branches: Branches) -> bool:
    """Return whether category codes and word counts must keep their column positions."""
    return branches.coded and bool(branches.categories or branches.of_kind(Kind.TEXT))


def _columns(branches: Branches, parts: list[Branch], **keywords: Any) -> Call:
    if branches.of_kind(Kind.TEXT) or branches.sparse:
        keywords["sparse_threshold"] = 1.0 if branches.sparse else 0.0
    return call("sklearn.compose:ColumnTransformer", parts, **keywords)


def _check(branches: Branches) -> None:
    problem, steps = branches.problem, branches.steps
    reducible = branches.numbers or branches.of_kind(Kind.TEXT)
    if (steps.selects or steps.pca) and _reduces_numbers_only(branches) and not reducible:
        option = "select_by" if steps.subset_search else "select" if steps.select else "pca"
        raise InputError(
            f"With {branches.model.name}, {OPTIONS[option].flag} needs numeric features. "
            "Name some --features instead.",
            option,
        )
    for option, suited in (("transform", branches.numbers), ("encode", branches.categories)):
        for name in getattr(steps, option).columns:
            if name in problem.spec.target and option == "transform":
                raise InputError(f'"{name}" is the target: use --target-transform.', option)
            if name in problem.features and name not in suited:
                kind = problem.table.columns[name].kind
                raise InputError(f'"{name}" is {kind}, so --{option} does not apply.', option)
