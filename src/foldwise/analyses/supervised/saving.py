"""Saving a run's result, and updating it when the test set opens or the threshold moves."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from foldwise.analyses.base import Findings
from foldwise.analyses.looks import record_look
from foldwise.analyses.supervised.pipelines import is_loaded, keep_loaded, pipeline_of
from foldwise.analyses.supervised.stored import (
    PREDICTIONS,
    TEST_PREDICTIONS,
    predictions_of,
    refit_reason,
)
from foldwise.engine.explanations import Arguments, Context
from foldwise.engine.fitting.pipelines import fit, predict
from foldwise.engine.fitting.prepared_folds import scored_of_final
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.options import change
from foldwise.engine.predictions import Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Result
from foldwise.engine.scoring.scores import score_for
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import evenly_spaced
from foldwise.engine.trainers import train_and_evaluate
from foldwise.engine.training import test_set
from foldwise.engine.training.build_result import Trained, winner_of, with_threshold
from foldwise.engine.units import Runner
from foldwise.errors import ModelPendingError, RunError
from foldwise.runs.results.saving import save_eager_explanations, save_explanation, save_result
from foldwise.runs.store.files import write_json
from foldwise.runs.store.liveness import STATE
from foldwise.runs.store.locks import hold
from foldwise.runs.store.run import EDITING, StoredRun


def findings_of(problem: Problem, runner: Runner, *, defer: bool = False) -> Findings[Result]:
    """Train and score the problem's model. With `defer`, the final fit waits until it is needed."""

    def on_scored(build: Callable[[], Trained]) -> None:
        runner.save_early(lambda: _findings(build()))

    return _findings(train_and_evaluate(problem, runner, defer=defer, on_scored=on_scored))


def _findings(trained: Trained) -> Findings[Result]:
    return Findings(trained.result, {PREDICTIONS: trained.predictions.arrays()}, trained.pipeline)


def record(run: StoredRun, problem: Problem, findings: Findings[Result]) -> Result:
    """Store a trained model, with the test set opened if that was asked for."""
    out_of_fold, test = Predictions(**findings.arrays[PREDICTIONS]), None
    trained = Trained(findings.result, out_of_fold, findings.model)
    if run.header.open_test and trained.pipeline is not None:
        trained, test = _opened(run, problem, trained)
    _store(run, problem, trained, test, with_pipeline=True)
    if trained.pipeline is not None:
        keep_loaded(run, trained.pipeline)
    return trained.result


def open_test(run: StoredRun) -> Result:
    run.wait_for_model()
    with hold(run.folder / EDITING):
        if run.result().test is None:
            trained, test = _opened(run, run.problem(), _trained(run))
            _store(run, run.problem(), trained, test, with_pipeline=False)
        result: Result = run.result()
        return result


def set_threshold(run: StoredRun, rule: str | None) -> Result:
    run.wait_for_model()
    with hold(run.folder / EDITING):
        problem, was_open = run.problem(), run.result().test is not None
        spec = change(run.spec, {"threshold": rule})
        trained, test = with_threshold(problem, _trained(run), spec.threshold), None
        if was_open:
            trained, test = _opened(run, problem, trained)
        is_own = not (trained.result.deferred or refit_reason(run))
        _store(run, problem, trained, test, with_pipeline=is_own)
        run.amend(spec)
        mean = trained.result.cv.metrics[problem.metric]
        write_json(run.folder / STATE, replace(run.state(), score=mean))
        return trained.result


def explain(run: StoredRun, name: str, args: Arguments, *, unpickle: bool = True) -> Any:
    """Compute an explanation. Without `unpickle`, the model is refitted instead of loaded."""
    result = run.result()

    def load_pipeline() -> Any:
        if run.state().awaits_model:
            raise ModelPendingError
        if unpickle or is_loaded(run):
            return pipeline_of(run, all_rows=False)
        problem = run.problem()
        refit = fit(problem, winner_of(result, final=True), problem.train)
        stands_in = run.from_another_release and not refit_reason(run)
        if stands_in and not _scores_as_stored(problem, result, refit):
            raise RunError(f"This release fits another model than run {run.id} has stored.")
        return refit

    context = Context(
        load_problem=run.problem,
        result=result,
        out_of_fold=predictions_of(run),
        test=predictions_of(run, test=True) if result.test else None,
        load_pipeline=load_pipeline,
    )
    return save_explanation(run, result, context, run.find_explanation(name), args)


def _scores_as_stored(problem: Problem, result: Result, refit: Any) -> bool:
    """Return whether a refit scores on its training rows as the stored model did, if known."""
    metric = "rmse" if problem.task is Task.REGRESSION else "log_loss"
    if result.model not in MODELS:  # a blend has no such score
        return True
    own = predict(
        problem, refit, evenly_spaced(problem.fitted, scored_of_final(MODELS[result.model]))
    )
    now, then = score_for(problem, own).get(metric), result.fitted.get(metric)
    return now is None or then is None or math.isclose(now, then, rel_tol=1e-4, abs_tol=1e-9)


def _trained(run: StoredRun) -> Trained:
    return Trained(run.result(), predictions_of(run), pipeline_of(run, all_rows=False))


def _opened(run: StoredRun, problem: Problem, trained: Trained) -> tuple[Trained, Predictions]:
    run.analysis.check_test_set(problem)
    result, test = test_set.open_test(problem, trained, record_look(run, trained.result))
    return replace(trained, result=result), test


def _store(
    run: StoredRun,
    problem: Problem,
    trained: Trained,
    test: Predictions | None,
    *,
    with_pipeline: bool,
) -> None:
    _explain_ahead(run, problem, trained, test)
    held_out = {PREDICTIONS: trained.predictions, TEST_PREDICTIONS: test}
    arrays = {name: each.arrays() for name, each in held_out.items() if each is not None}
    save_result(run, trained.result, arrays, trained.pipeline if with_pipeline else None)


def _explain_ahead(
    run: StoredRun, problem: Problem, trained: Trained, test: Predictions | None
) -> None:
    def load_pipeline() -> Any:
        if trained.pipeline is None:
            raise RunError("The run stopped before its final fit.")
        return trained.pipeline

    context = Context(
        load_problem=lambda: problem,
        result=trained.result,
        out_of_fold=trained.predictions,
        test=test,
        load_pipeline=load_pipeline,
    )
    save_eager_explanations(run, trained.result, context)
