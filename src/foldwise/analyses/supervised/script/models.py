"""What the script fits: one pipeline, each fold's own winner, or the members of a blend."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from foldwise.analyses.supervised.script.groups import groups_of, times_of
from foldwise.analyses.supervised.script.rows import has_every_class
from foldwise.analyses.supervised.script.search import settings_of
from foldwise.analyses.supervised.script.splits import each_fold, groups
from foldwise.codegen.call import Call
from foldwise.codegen.source import Code, Source
from foldwise.engine.fitting.calibration import (
    UNWEIGHTED_PIPELINE,
    calibration_splitter,
    calibrator_call,
)
from foldwise.engine.preprocessing.pipeline import WEIGHT_KEYWORD, pipeline_call, preparation_of
from foldwise.engine.problem.problem import SAMPLED_PER_CLASS, Problem
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.engine.training.build_result import winner_of
from foldwise.engine.units import Candidate
from foldwise.exports.script import column

_SHORT = 48
"""A step that is no longer than this stays where it is used."""


@dataclass(frozen=True, kw_only=True)
class Models:
    definition: str
    loop: list[str]
    """For folds that are fitted by hand: lines that end inside the loop, with `model` fitted."""
    final: list[str]
    """The statements that set `model` to the final one."""


def weighted(problem: Problem, taken: str = "") -> str:
    """Return the further argument of `fit` that weights the rows, if they have weights."""
    weight = problem.spec.weight
    return f", {WEIGHT_KEYWORD}={column('train', weight)}{taken}" if weight else ""


def search_arguments(problem: Problem, result: Result) -> dict[str, Code]:
    """Return what a search among subsets must know of the rows `fitted`, if any fit has one."""
    fits = (Candidate(result.model, params) for params in (result.chosen, *result.fold_choices))
    if not any(preparation_of(problem, each).subset_search for each in fits):
        return {}
    given = {
        "sample_weight": problem.spec.weight and column("fitted", problem.spec.weight),
        "groups": groups_of(problem, "fitted"),
        "times": problem.split.time and times_of(problem, "fitted"),
    }
    return {f"select__{name}": Code(text) for name, text in given.items() if text}


def _for_search(source: Source, arguments: dict[str, Code]) -> str:
    """Return the function that gives a pipeline's subset search its arguments."""
    search = source.name("foldwise.engine.estimators.subsets:SubsetSearch")
    lines = [
        "def for_search(pipeline, rows):",
        '"""The search among subsets splits and weights its rows as the folds do."""',
        f'if not isinstance(pipeline.named_steps.get("select"), {search}):',
        "    return {}",
        "fitted = train.iloc[rows]",
        source.statement("return ", arguments, depth=1).lstrip(),
    ]
    return "\n    ".join(lines)


def one_pipeline(source: Source, problem: Problem, result: Result, *, by_hand: bool) -> Models:
    """Return the code for a run with one winner."""
    pipeline = pipeline_call(problem, winner_of(result))
    arguments = search_arguments(problem, result)
    helper = f"{_for_search(source, arguments)}\n\n\n" if arguments else ""
    more = ", **for_search(pipeline, rows)" if arguments else ""
    if problem.spec.calibrate:
        function = helper + _calibrated(source, problem, more)
        return _fitted_by("calibrated", function, source, problem, result, pipeline)
    if problem.spec.self_train:
        function = _with_unlabelled(source, problem)
        return _fitted_by("with_unlabelled", function, source, problem, result, pipeline)
    if arguments:
        lines = [
            "def searched(pipeline, rows):",
            "X, y = X_train.iloc[rows], y_train.iloc[rows]",
            f"model = {source.name('sklearn.base:clone')}(pipeline)",
            f"return model.fit(X, y{weighted(problem, '.iloc[rows]')}{more})",
        ]
        function = helper + "\n    ".join(lines)
        return _fitted_by("searched", function, source, problem, result, pipeline)
    loop = []
    if by_hand:
        clone, folds = source.name("sklearn.base:clone"), each_fold(problem)
        loop = [f"for fit, held in {folds}:", f"    model = {clone}(pipeline)"]
        if result.nested:
            winners = _winners(source, problem, result, pipeline)
            loop = [*winners, f"for model, (fit, held) in zip(models, {folds}):"]
        weights = weighted(problem, ".iloc[fit]")
        loop.append(f"    model.fit(X_train.iloc[fit], y_train.iloc[fit]{weights})")
    some = "[fittable]" if problem.spec.fit_where else ""
    return Models(
        definition=_definition(source, pipeline),
        loop=loop,
        final=[f"model = pipeline.fit(X_train{some}, y_train{some}{weighted(problem, some)})"],
    )


def _definition(source: Source, pipeline: Call) -> str:
    return "\n".join(_in_parts(source, "pipeline", pipeline))


def _fitted_by(
    name: str, function: str, source: Source, problem: Problem, result: Result, pipeline: Call
) -> Models:
    """Return the code for a pipeline that a function of the script fits on given rows."""
    source.name("numpy:arange")
    folds = each_fold(problem)
    loop = [f"for fit, held in {folds}:", f"    model = {name}(pipeline, fit)"]
    if result.nested:
        source.name("sklearn.base:clone")
        loop = [
            *_winners(source, problem, result, pipeline),
            f"for model, (fit, held) in zip(models, {folds}):",
            f"    model = {name}(model, fit)",
        ]
    return Models(
        definition=f"{_definition(source, pipeline)}\n\n\n{function}\n",
        loop=loop,
        final=[f"model = {name}(pipeline, {_all_fitted(problem)})"],
    )


def _with_unlabelled(source: Source, problem: Problem) -> str:
    """Return the function that self-trains a pipeline on some training rows."""
    lines = ["def with_unlabelled(pipeline, rows):", "fitted, more = train.iloc[rows], unlabelled"]
    if every := groups_of(problem, "data"):
        lines += [
            f"held_groups = set({every}) - set({groups_of(problem, 'fitted')})",
            f"more = more[~{groups_of(problem, 'more')}.isin(held_groups)]",
        ]
    if time := problem.split.time:
        lines.append(f"more = more[{column('more', time)} <= {column('fitted', time)}.max()]")
    function = source.name("foldwise.engine.estimators.self_training:self_trained")
    lines.append(f"return {function}(pipeline, fitted[features], fitted[target], more[features])")
    return "\n    ".join(lines)


def _calibrated(source: Source, problem: Problem, more: str = "") -> str:
    """Return the function that fits a pipeline on some training rows, and calibrates it."""
    source.name("numpy:arange")
    by = f", np.asarray({own})[rows]" if (own := groups(problem)) else ""
    model = calibrator_call(problem, Code("pipeline"), Code("folds"))
    lines = [
        "def calibrated(pipeline, rows):",
        "X, y = X_train.iloc[rows], y_train.iloc[rows]",
        source.assign("splitter", calibration_splitter(problem), depth=1).lstrip(),
        f"folds = list(splitter.split(X, y{by}))",
        source.assign("model", model, depth=1).lstrip(),
    ]
    if not (weight := problem.spec.weight):
        return "\n    ".join([*lines, f"return model.fit(X, y{more})"])
    source.add_imports(["import warnings"])
    lines += [
        "# The pipeline does get the weights, under its own keyword.",
        f'warnings.filterwarnings("ignore", "{UNWEIGHTED_PIPELINE}")',
        f"weight = {column('train', weight)}.iloc[rows]",
        f"return model.fit(X, y, sample_weight=weight, {WEIGHT_KEYWORD}=weight{more})",
    ]
    return "\n    ".join(lines)


def _winners(source: Source, problem: Problem, result: Result, pipeline: Call) -> list[str]:
    recipes = [pipeline_call(problem, Candidate(result.model, own)) for own in result.fold_choices]
    comment = "# What a search within each fold's own training rows chose."
    if (settings := settings_of(pipeline, recipes)) is None:
        return [comment, source.assign("models", recipes)]
    clones = "models = [clone(pipeline).set_params(**params) for params in chosen]"
    return [comment, source.assign("chosen", settings), clones]


def _in_parts(source: Source, variable: str, made: Call, depth: int = 2) -> list[str]:
    """Return the statements that make an estimator, with its long steps named beforehand."""
    lines: list[str] = []

    def named(name: str, step: Any, *columns: Any) -> tuple[Any, ...]:
        if not isinstance(step, Call) or len(source.flat(step)) <= _SHORT:
            return name, step, *columns
        own = "estimator" if name == "model" else name
        lines.extend(_in_parts(source, own, step, depth - 1))
        return name, Code(own), *columns

    if depth and made.args and made.path.endswith((":Pipeline", ":ColumnTransformer")):
        made = replace(made, args=([named(*step) for step in made.args[0]],))
    return [*lines, source.assign(variable, made)]


def blend(source: Source, problem: Problem, result: Result) -> Models:
    """Return the code for `auto`, whose final model averages its members' fitted models."""
    members = result.blend
    names = [f"member_{number + 1}" for number in range(len(members))]
    lines = []
    if any(member.model in ("mlp", "gaussian-process") for member in members):
        source.add_imports(["import warnings"])
        early = source.name("sklearn.exceptions:ConvergenceWarning")
        lines = [f'warnings.simplefilter("ignore", {early})  # some members stop early', ""]
    for name, member in zip(names, members, strict=True):
        pipeline = pipeline_call(problem, Candidate(member.model, member.params))
        lines += [*_in_parts(source, name, pipeline), ""]
    lines += [
        source.assign("members", [Code(name) for name in names]),
        source.assign("weights", [member.weight for member in members]),
        "# Each fold's weights were chosen on the other folds.",
        source.assign("fold_weights", [*zip(*(m.fold_weights for m in members), strict=True)]),
    ]
    functions = [_fit_members(source, problem, result), _mix(source, problem)]
    if problem.spec.calibrate:
        functions.insert(0, _calibrated(source, problem))
    definition = "\n\n\n".join(["\n".join(lines), *functions]) + "\n"
    if problem.task is Task.MULTILABEL:
        final = [f"model = mix(fit_members({_all_fitted(problem)}), weights)"]
    else:
        final = _final_blend(source, problem, result)
    return Models(
        definition=definition,
        loop=[
            "fold_models = []",
            f"for shares, (fit, held) in zip(fold_weights, {each_fold(problem)}):",
            "    fitted = fit_members(fit)",
            "    fold_models += fitted",
            "    model = mix(fitted, shares)",
        ],
        final=final,
    )


def _final_blend(source: Source, problem: Problem, result: Result) -> list[str]:
    """Return the statements that average the fold models, and any members fitted again."""
    shares = [member.refit_share for member in result.blend]
    if not any(shares):
        return ["model = mix(fold_models, weights * len(fold_weights))"]
    return [
        *_more_trees(source, problem, result),
        "# This share of each member's weight goes to a fit on all training rows.",
        source.assign("refit_shares", shares),
        f"refit_weights = {source.name('numpy:multiply')}(weights, refit_shares)",
        "rest = (weights - refit_weights) / len(fold_weights)",
        f"models = fit_members({_all_fitted(problem)}) + fold_models",
        "model = mix(models, [*refit_weights, *np.tile(rest, len(fold_weights))])",
    ]


def _all_fitted(problem: Problem) -> str:
    return "np.flatnonzero(fittable)" if problem.spec.fit_where else "np.arange(len(train))"


def _more_trees(source: Source, problem: Problem, result: Result) -> list[str]:
    """Return the statements that give members the settings of their fits on all training rows."""
    lines = []
    for number, member in enumerate(result.blend, 1):
        forms = (member.params, member.params | member.refit_params)
        on_folds, on_all = (pipeline_call(problem, Candidate(member.model, form)) for form in forms)
        [settings] = settings_of(on_folds, [on_all]) or [{}]
        if settings:
            lines.append(source.statement("", Call(f":member_{number}.set_params", (), settings)))
    return ["# For their last fit, some members are made larger.", *lines] if lines else []


def _fit_members(source: Source, problem: Problem, result: Result) -> str:
    fit = "calibrated(member, rows)"
    if not problem.spec.calibrate:
        fit = f"{source.name('sklearn.base:clone')}(member).fit(X_train.iloc[rows], "
        fit += f"y_train.iloc[rows]{weighted(problem, '.iloc[rows]')})"
    sizes = [member.rows for member in result.blend]
    if not any(sizes):
        return f"def fit_members(rows):\n    return [{fit} for member in members]"
    shuffled = f"{source.name('numpy:random')}.default_rng({problem.spec.seed}).permutation(fit)"
    lines = [
        "def fit_members(fit):",
        "fitted = []",
        f"for member, size in zip(members, {source.flat(sizes)}):",
        "    rows = fit",
        "    if size and size < len(fit):  # there was time for a sample only",
        f"        rows = {shuffled}",
        "        kept = np.arange(len(rows)) < size",
    ]
    if len(problem.target.labels):
        place = "train.iloc[rows].groupby(target).cumcount().to_numpy()"
        lines.append(f"        kept |= {place} < {SAMPLED_PER_CLASS}")
    lines += ["        rows = rows[kept]", f"    fitted.append({fit})", "return fitted"]
    return "\n    ".join(lines)


def _mix(source: Source, problem: Problem) -> str:
    lines = ["def mix(models, weights):"]
    if problem.task is Task.MULTILABEL:
        return "\n    ".join([*lines, f"return models[{source.name('numpy:argmax')}(weights)]"])
    if problem.task is Task.REGRESSION:
        vote = f"{source.name('sklearn.ensemble:VotingRegressor')}(voters, weights=weights)"
        known = "[0]"
    else:
        vote = source.name("sklearn.ensemble:VotingClassifier")
        vote, known = f'{vote}(voters, voting="soft", weights=weights)', "models[0].classes_"
        if not has_every_class(problem):
            lines += [
                "most = max((model.classes_.tolist() for model in models), key=len)",
                "whole = [pair for pair in zip(models, weights) if list(pair[0].classes_) == most]",
                "models, weights = zip(*whole)  # a model that lacks a class cannot be averaged",
            ]
    frozen = source.name("sklearn.frozen:FrozenEstimator")
    lines += [
        f"voters = [(str(i), {frozen}(model)) for i, model in enumerate(models)]",
        f"vote = {vote}",
        f"return vote.fit(X_train[:1], {known})  # frozen models learn nothing",
    ]
    return "\n    ".join(lines)
