"""A candidate's whole pipeline, described once: the engine builds it and the script prints it."""

from dataclasses import fields, replace
from typing import Any

from foldwise.codegen.call import Call, call
from foldwise.datasets.reading import Kind
from foldwise.engine.models.catalogue import MEMBERS
from foldwise.engine.models.entry import ONE_CLASS_A_ROW, Model, Setting, plain_name
from foldwise.engine.option_types import write_value
from foldwise.engine.options import OPTIONS
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.branches import ModelBranches, Step
from foldwise.engine.preprocessing.magnitudes import loses_precision
from foldwise.engine.preprocessing.monotone import DIRECTIONS, monotone_signs, with_fixed_columns
from foldwise.engine.preprocessing.pair_features import PAIRS, pairing
from foldwise.engine.preprocessing.rank import SINGLE_TOLERANCE, rank_tolerance
from foldwise.engine.preprocessing.selection import search_keywords, selection_steps
from foldwise.engine.preprocessing.steps import feature_steps
from foldwise.engine.preprocessing.transforms import (
    on_standardised_target,
    on_target,
    target_as_fitted,
)
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.unlabelled import LABELLED_ONLY
from foldwise.engine.spec import ByColumn, Preparation, Task, Value
from foldwise.engine.units import Candidate
from foldwise.errors import InputError

STEPS = tuple(step.name for step in fields(Preparation))
"""The preprocessing options, which a search can vary like a model's parameters."""
WEIGHT_KEYWORD = "model__sample_weight"
"""How a pipeline's `fit` takes the rows' weights."""

_NOT_THE_MODELS = (*STEPS, PAIRS, LABELLED_ONLY, *DIRECTIONS)
_ONE_VS_REST = "sklearn.multiclass:OneVsRestClassifier"


def preparation_of(problem: Problem, candidate: Candidate) -> Preparation:
    """Return the spec's preprocessing options, overridden by the candidate's."""
    steps = problem.spec.preparation
    changes = {
        name: _choice(name, value, getattr(steps, name))
        for name, value in candidate.params.items()
        if name in STEPS
    }
    return replace(steps, **changes)


def _choice(name: str, value: Value, usual: Any) -> Any:
    option = OPTIONS[name]
    if value is None and "none" not in option.shape.choices:
        return option.default
    chosen = option.read(write_value(value))
    return replace(chosen, columns=usual.columns) if isinstance(usual, ByColumn) else chosen


def pipeline_call(problem: Problem, candidate: Candidate) -> Call:
    """Return the pipeline, unfitted. It takes the typed features and the original labels.

    Its steps are `prepare`, then any of `resample`, `encode`, `select`, `pca` and `pairs`, and
    then `model`. A search among subsets comes before `resample`.
    """
    branches = branches_of(problem, candidate)
    return pipeline_of([*preparing_steps(branches), ("model", estimator(branches, candidate))])


def fit_keywords(problem: Problem, pipeline: Any, rows: Array) -> dict[str, Array]:
    """Return the keywords with which a pipeline is fitted on `rows`."""
    search = search_keywords(problem, pipeline.named_steps.get("select"), rows)
    weight = {} if problem.weight is None else {WEIGHT_KEYWORD: problem.weight[rows]}
    return weight | {f"select__{name}": values for name, values in search.items()}


def branches_of(problem: Problem, candidate: Candidate) -> ModelBranches:
    """Return the branches for a candidate's model and preparation."""
    pairs = candidate.params.get(PAIRS, 0)
    assert isinstance(pairs, int)
    steps = preparation_of(problem, candidate)
    centres = candidate.params.get("fit_intercept") is not False
    branches = ModelBranches(problem, MEMBERS[candidate.model], steps, centres, pairs)
    return with_fixed_columns(branches, candidate.params)


def pipeline_of(steps: list[tuple[str, Any]]) -> Call:
    """Return a Pipeline of these steps, from imbalanced-learn if one of them resamples."""
    library = "imblearn" if "resample" in dict(steps) else "sklearn"
    return call(f"{library}.pipeline:Pipeline", steps)


def preparing_steps(branches: ModelBranches) -> list[Step]:
    """Return the steps before the model."""
    _check(branches)
    problem, steps = branches.problem, branches.steps
    sampling = resampling(problem, branches.model, steps)
    selection = selection_steps(branches, lambda: _judge(branches))
    # Resampled rows would have their copies in other folds of a search, so it comes first.
    before = 2 if steps.subset_search else 1
    made = feature_steps(branches, selection, encode_later=sampling == "smote" and before == 1)
    if sampling:
        made.insert(before, ("resample", _sampler(branches, sampling)))
    return [*made, *([(PAIRS, pairing(branches))] if branches.pairs else [])]


def _judge(branches: ModelBranches) -> Call:
    """Return the model that scores subsets.

    It has only the given parameters, so that the candidates of a search share one selection.
    """
    problem, model = branches.problem, branches.model
    known = {name.lower(): each for name, each in model.parameters_for(problem.task).items()}
    given = {}
    for name, value in problem.spec.params.items():
        if parameter := known.get(plain_name(name)):
            given[parameter.name] = parameter.check(value)
        elif model.any_parameter:
            given[name] = value
    return estimator(branches, Candidate(model.name, given))


def resampling(problem: Problem, model: Model, steps: Preparation) -> str | None:
    """Return the resampling method. Oversampling replaces SMOTE or class weights if need be."""
    if steps.resample == "smote" and problem.rarest < 2:
        return "over"
    if steps.resample not in (None, "none"):
        return steps.resample
    return "over" if steps.class_weight and not model.class_weight else None


def estimator(branches: ModelBranches, candidate: Candidate) -> Call:
    """Return the last step: the model, with whatever wraps it."""
    problem, model, steps = branches.problem, branches.model, branches.steps
    params: dict[str, Any] = {
        name: value for name, value in candidate.params.items() if name not in _NOT_THE_MODELS
    }
    if steps.class_weight and model.class_weight:
        params["class_weight"] = "balanced"
    setting = Setting(
        task=problem.task,
        params=params,
        seed=problem.spec.seed,
        rows=problem.fewest_rows,
        order=problem.target.labels[list(problem.target.order)].tolist(),
        rarest=problem.rarest,
        categories=list(range(len(branches.categories))) if branches.coded else [],
        monotone=monotone_signs(branches, candidate.params),
        given=problem.estimator,
        # A sparse matrix gets an iterative solver, which only stops at the tolerance.
        tolerance=lambda: SINGLE_TOLERANCE if branches.sparse else rank_tolerance(problem),
        words=lambda: _word_positions(branches),
    )
    made = model.estimator(setting)
    weighted = problem.weight is not None
    if weighted and (not model.weights or made.path == _ONE_VS_REST):
        what = "One-vs-rest" if model.weights else model.title
        way = "Use multi_class=multinomial" if model.weights else "Choose another model"
        raise InputError(f"{what} cannot weight rows. {way}, or leave out --weight.", "weight")
    if problem.task is Task.MULTILABEL:
        return call("sklearn.multioutput:MultiOutputClassifier" if weighted else _ONE_VS_REST, made)
    if problem.task is Task.REGRESSION and _standardises_target(branches, params):
        made = on_standardised_target(made, single_precision=model.single_precision)
    if steps.target_transform and steps.target_transform != "none":
        made = on_target(problem, made, steps.target_transform, centres=branches.centres)
    return made


def _standardises_target(branches: ModelBranches, params: dict[str, Value]) -> bool:
    model = branches.model
    if not model.least_spread or model.needs_raw_target(params):
        return model.scales_target
    values = target_as_fitted(branches.problem, branches.steps.target_transform)
    return loses_precision(values, model.least_spread)


def _word_positions(branches: ModelBranches) -> slice | None:
    """Return the slice of word columns, which follow the codes, numbers and dates."""
    steps = branches.steps
    if not (branches.coded and branches.of_kind(Kind.TEXT)):
        return None
    numbers = branches.numeric_terms
    dates = len(branches.of_kind(Kind.DATE)) * len(branches.calendar())
    if (numbers and steps.prune_correlated) or (numbers + dates and steps.missing_indicator):
        option = "missing_indicator" if steps.missing_indicator else "prune_correlated"
        raise InputError(
            f"With both text and numbers, {branches.model.name} takes no {OPTIONS[option].flag}. "
            "Leave it out, or use logistic.",
            option,
        )
    if steps.pca and not (numbers and steps.pca >= 1):
        raise InputError(
            f"With text, {branches.model.name} takes --pca only as a count, for numeric features. "
            "Use --select.",
            "pca",
        )
    numbers = int(steps.pca or min(numbers, steps.select or numbers))
    return slice(len(branches.categories) + numbers + dates, None)


def _sampler(branches: ModelBranches, how: str) -> Call:
    problem = branches.problem
    seed = {"random_state": problem.spec.seed}
    if how != "smote":
        return call(f"imblearn.{how}_sampling:Random{how.title()}Sampler", **seed)
    near = seed | ({"k_neighbors": problem.rarest - 1} if problem.rarest < 6 else {})
    categories = list(range(len(branches.categories)))
    if not categories or (branches.steps.subset_search and not branches.coded):
        return call("imblearn.over_sampling:SMOTE", **near)
    if len(categories) == len(problem.features):
        return call("imblearn.over_sampling:SMOTEN", **near)
    return call("imblearn.over_sampling:SMOTENC", categories, **near)


def _check(branches: ModelBranches) -> None:
    problem, model, steps = branches.problem, branches.model, branches.steps
    task = problem.task
    balancing = "class_weight" if steps.resample in (None, "none") else "resample"
    if steps.target_transform not in (None, "none") and task is not Task.REGRESSION:
        raise InputError(
            f"Only a numeric target can be transformed, and this is {task}.", "target_transform"
        )
    if steps.class_weight and task is Task.REGRESSION:
        raise InputError("Class weights need classes, and this is regression.", "class_weight")
    if resampling(problem, model, steps):
        if task not in ONE_CLASS_A_ROW:
            flag = OPTIONS[balancing].flag
            raise InputError(
                f"A {task} task has no classes to resample. Leave out {flag}.", balancing
            )
        if problem.weight is not None:
            raise InputError("Weights cannot follow resampled rows. Choose one.", balancing)
    if steps.pca and not branches.centres:
        raise InputError(
            "--pca centres the features, so the model cannot go through the origin. "
            "Leave out --pca, or fit_intercept=false.",
            "pca",
        )
    if steps.selects and task is Task.MULTILABEL:
        raise InputError("Selection needs one target. Use --pca, or --features.", "select")
