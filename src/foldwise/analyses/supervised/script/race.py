"""The script's repeat of a race, which ends with the run's winner."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from foldwise.analyses.supervised.script.search import grid_of, settings_of
from foldwise.analyses.supervised.script.splits import each_fold
from foldwise.codegen.call import Call, call
from foldwise.codegen.literals import literal
from foldwise.codegen.source import Code, Source
from foldwise.engine.metrics import METRICS
from foldwise.engine.preprocessing.pipeline import pipeline_call
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Result
from foldwise.engine.scoring.scores import mean_score
from foldwise.engine.search.race import survivors
from foldwise.engine.training.build_result import winner_of
from foldwise.engine.training.plan import lighter, plan_search
from foldwise.engine.units import Candidate
from foldwise.views.race import round_words

_FEWER_TREES = """\
def with_fewer_trees(best, entrants, trees={trees}):
    # A booster passes through its smaller sizes, so those go on with it.
    points = list(ParameterGrid(grid))

    def is_stage(a, b):
        return a[trees] <= b[trees] and {{**a, trees: b[trees]}} == b

    return [i for i in entrants if any(is_stage(points[i], points[j]) for j in best)]

"""


def race(
    source: Source, problem: Problem, result: Result, grid: object, params: Mapping[str, Code]
) -> str:
    """Return the statements that race the `grid`, or nothing if they cannot be written.

    `params` are the further arguments of `fit`.
    """
    if (stand_ins := _lighter_forms(source, problem, result)) is None:
        return ""
    trials, metric = result.search, METRICS[result.metric]
    search = plan_search(problem)
    exempt = [at for at, each in enumerate(trials) if each.params == search.first]
    exempt = [at for at in exempt if not trials[at].error]
    lines = [
        source.assign("grid", grid),
        f"candidates = {_candidates(source, 'pipeline', 'grid')}",
        *stand_ins,
        f"all_folds = list({each_fold(problem)})",
        f"\n\n{_scorer(source, result, params)}\n\n",
        *([_with_fewer_trees(problem, result, search.stages)] if search.stages else []),
        "race = pd.DataFrame(index=range(len(candidates)))",
    ]
    if failed := [at for at, each in enumerate(trials) if each.error]:
        lines += [
            "# These failed, or were skipped.",
            source.assign("race", Call(":race.drop", (failed,))),
        ]
    lines.append("going = list(race.index)")
    order = f"ascending={not metric.higher_is_better}"
    for number, this in enumerate(result.rounds, 1):
        models = "stand_ins" if this.lighter else "candidates"
        means = f"race.loc[going].mean(axis=1{', skipna=False' * metric.needs_every_fold})"
        best = f"ranked.index[:{_going_on(result, number, exempt)}]"
        if exempt:
            best = f"[{exempt[0]}, *{best.replace('ranked', f'ranked.drop({exempt[0]})')}]"
        if search.stages:
            best = f"with_fewer_trees({best}, going)"
        lines += [
            f"# Round {number}, {round_words(this)}.{' The defaults always go on.' * len(exempt)}",
            f'race["round {number}"] = scores_of({models}, going, {list(this.folds)})',
            f"ranked = {means}.sort_values({order})",
            f"going = sorted({best})",
        ]
    best = "idxmax" if metric.higher_is_better else "idxmin"
    return "\n".join(
        [
            *lines,
            'race["all folds"] = scores_of(candidates, going, range(len(all_folds)))',
            f'winner = ParameterGrid(grid)[race["all folds"].{best}()]',
            'print("\\nRace:")',
            'print(race.join(pd.DataFrame(ParameterGrid(grid))).to_string(na_rep=""))',
            'print("Winner:", winner)',
        ]
    )


def _going_on(result: Result, number: int, exempt: Sequence[int]) -> int:
    """Return how many candidates went on from a round by their scores, ties included."""
    losses = {}
    for at, trial in enumerate(result.search):
        if len(trial.rounds) >= number and not (trial.error or at in exempt):
            mean = mean_score(result.metric, trial.rounds[:number])
            losses[at] = None if mean is None else METRICS[result.metric].loss(mean)
    return len(survivors(losses, result.rounds[number - 1].keep - len(exempt)))


def _with_fewer_trees(problem: Problem, result: Result, trees: str) -> str:
    """Return the function that lets a booster's earlier stages go on with it."""
    one, two = (Candidate(result.model, result.chosen | {trees: size}) for size in (1, 2))
    [[name]] = settings_of(pipeline_call(problem, one), [pipeline_call(problem, two)]) or [{}]
    return _FEWER_TREES.format(trees=literal(name))


def _candidates(source: Source, pipeline: str, grid: str) -> str:
    clone = source.name("sklearn.base:clone")
    points = source.name("sklearn.model_selection:ParameterGrid")
    return f"[{clone}({pipeline}).set_params(**each) for each in {points}({grid})]"


def _lighter_forms(source: Source, problem: Problem, result: Result) -> list[str] | None:
    """Return the statements that set the first round's `stand_ins`, if it has any."""
    if not result.rounds[0].lighter:
        return []
    winner = winner_of(result)
    tried = (Candidate(result.model, result.chosen | trial.params) for trial in result.search)
    base, *forms = (pipeline_call(problem, lighter(problem, each)) for each in (winner, *tried))
    grid, settings = grid_of(base, forms), settings_of(pipeline_call(problem, winner), [base])
    if grid is None or settings is None:
        return None
    return [
        source.assign("lighter", Call(":clone(pipeline).set_params", (), settings[0])),
        source.assign("lighter_grid", grid),
        f"stand_ins = {_candidates(source, 'lighter', 'lighter_grid')}",
    ]


def _scorer(source: Source, result: Result, params: Mapping[str, Code]) -> str:
    """Return the function that scores some candidates on some folds."""
    folds = call(
        "sklearn.model_selection:cross_validate",
        *map(Code, ("models[at]", "X_train", "y_train")),
        cv=Code("[all_folds[number] for number in numbers]"),
        scoring=Code("score"),
        **({"params": params} if params else {}),
    )
    every = "skipna=False" * METRICS[result.metric].needs_every_fold
    lines = [
        "def scores_of(models, entrants, numbers):",
        "    means = {}",
        "    for at in entrants:",
        source.assign("found", folds, depth=2),
        f"        means[at] = pd.Series(found[{literal(f'test_{result.metric}')}]).mean({every})",
        "    return pd.Series(means)",
    ]
    return "\n".join(lines)
