"""Trains one model: search on the folds, then fit the best candidate on all training rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.unlabelled import LABELLED_ONLY
from foldwise.engine.result import Metrics
from foldwise.engine.scoring.all_rows import target_conditions
from foldwise.engine.scoring.scores import score_for
from foldwise.engine.search.strategies import Search
from foldwise.engine.spec import Round, Task
from foldwise.engine.training.build_result import Trained, build_result
from foldwise.engine.training.evaluate import Evaluation, joined
from foldwise.engine.training.fit_alerts import failure_alerts, warning_alerts
from foldwise.engine.training.plan import count_fits, plan_search
from foldwise.engine.units import Candidate, Outcome, Runner, Stopped, Unit
from foldwise.errors import RunError

OnScored: TypeAlias = Callable[[Callable[[], Trained]], None]
SLOW_FIT_SECONDS = 1.5


def train_model(
    problem: Problem, runner: Runner, *, defer: bool = False, on_scored: OnScored | None = None
) -> Trained:
    """Return the best candidate trained, or after a stop, the best so far.

    With `defer`, the final fit waits until it is needed, except after a search and for linear
    regression, whose adjusted R² needs it. Raises `Stopped` if no candidate had finished, and
    `RunError` if all of them fail. Before a slow final fit, `on_scored` gets a function that builds
    the run without it.
    """
    if failure := MODELS[problem.model].load_failure():
        raise RunError(failure)
    search = plan_search(problem)
    is_line = problem.task is Task.REGRESSION and MODELS[problem.model].linear
    defer = defer and search.size == 1 and not (is_line or target_conditions(problem))
    fits = count_fits(problem, search) - defer + problem.spec.self_train * len(problem.folds)
    runner.expect(fits)

    def expect_more(more: int) -> None:
        nonlocal fits
        runner.expect(fits := fits + more)

    evaluation = Evaluation(problem, search, score_fitted=defer)
    nested: list[Outcome] = []
    plain: list[Outcome] = []
    final = None

    def built() -> Trained:
        best, trials = evaluation.best, evaluation.trials() if search.space else ()
        raised = [text for each in (*best, final) if each for text in each.warnings]
        return build_result(
            problem,
            _winner(evaluation),
            joined(nested or best),
            final.pipeline if final else None,
            fitted=_fitted(problem, final) if final else best[-1].fitted if defer else None,
            deferred=defer,
            trials=trials,
            rounds=evaluation.rounds,
            fold_choices=tuple(outcome.candidate.params for outcome in nested),
            alerts=(*failure_alerts(trials), *warning_alerts(raised)),
            plain=joined(plain) if plain else None,
        )

    try:
        evaluation.run(runner, expect_more)
        winner = _winner(evaluation)
        if problem.spec.nested and search.size > 1:
            nested = _nested(problem, search, runner, expect_more)
        if problem.spec.self_train:
            plain = _labelled_only(nested or evaluation.best, runner)
        # A resumed run's folds may have been fitted with the other `defer`.
        if not (defer := defer and bool(evaluation.best[-1].fitted)):
            if on_scored and evaluation.best[-1].seconds >= SLOW_FIT_SECONDS:
                on_scored(built)
            [final] = _outcomes(runner, [Unit((), (winner,), keep_model=True)])
    except Stopped:
        if not evaluation.best:
            raise
    return built()


def score_rounds(problem: Problem, runner: Runner, rounds: Sequence[Round]) -> list[float | None]:
    """Return a model's score in each round of a comparison's race.

    It asks for units that `train_model` asks for too, so that nothing is fitted twice.
    """
    if failure := MODELS[problem.model].load_failure():
        raise RunError(failure)
    search, scores = plan_search(problem), []
    runner.expect(count_fits(problem, search))
    for this in rounds:
        evaluation = Evaluation(problem, search, score_fitted=search.size == 1)
        scores.append(evaluation.best_on(runner, this))
        if all(trial.error for trial in evaluation.trials()):
            raise _failure(evaluation)
    return scores


def _winner(evaluation: Evaluation) -> Candidate:
    if not evaluation.best:
        raise _failure(evaluation)
    return evaluation.best[0].candidate


def _failure(evaluation: Evaluation) -> RunError:
    first, *others = evaluation.trials()
    what = f"All {len(others) + 1} candidates failed, the first" if others else "The model failed"
    cause = str(first.error).rstrip(".")
    return RunError(f"{what} on {cause}. Change its parameters or preparation, or the model.")


def _nested(
    problem: Problem, search: Search, runner: Runner, expect_more: Callable[[int], None]
) -> list[Outcome]:
    """Return each outer fold's outcome for the best candidate of its inner search."""
    units = []
    for fold in range(len(problem.folds)):
        evaluation = Evaluation(problem, search, inside=fold)
        evaluation.run(runner, expect_more)
        units.append(Unit((fold,), (_winner(evaluation),)))
    return _outcomes(runner, units)


def _labelled_only(outcomes: Sequence[Outcome], runner: Runner) -> list[Outcome]:
    """Return the outcome of each fold's candidate without self-training."""
    candidates = (outcome.candidate for outcome in outcomes)
    plain = (replace(each, params=each.params | {LABELLED_ONLY: True}) for each in candidates)
    return _outcomes(runner, (Unit((fold,), (each,)) for fold, each in enumerate(plain)))


def _outcomes(runner: Runner, units: Iterable[Unit]) -> list[Outcome]:
    """Return the outcomes of one-candidate units that must not fail, by fold."""
    finished = sorted(runner.run(list(units)), key=lambda done: done[0].fold)
    for unit, (outcome,) in finished:
        if outcome.error:
            where = f"fold {unit.fold[0] + 1}" if unit.fold else "all training rows"
            raise RunError(f"The chosen model failed on {where}: {outcome.error}")
    return [outcome for _, (outcome,) in finished]


def _fitted(problem: Problem, final: Outcome) -> Metrics:
    assert final.predictions is not None
    metrics = score_for(problem, final.predictions)
    if problem.task is Task.REGRESSION:
        model, rows, r2 = final.pipeline[-1], len(final.predictions), metrics["r2"]
        terms = getattr(model, "rank_", np.count_nonzero(getattr(model, "coef_", ())))
        known = r2 is not None and 0 < terms < rows - 1
        adjusted = 1 - (1 - (r2 or 0)) * (rows - 1) / (rows - terms - 1) if known else None
        metrics["adjusted_r2"] = None if adjusted is None else float(adjusted)
    return metrics
