"""Writing down what a run found, and changing it when the test set opens or the threshold moves."""

from __future__ import annotations

import math
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from foldwise.analyses.supervised.pipelines import write_pipeline
from foldwise.engine.explanations import Arguments, Context, Explanation, eager_explanations
from foldwise.engine.fitting.pipelines import fit, predict
from foldwise.engine.fitting.prepared_folds import scored_of_final
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.options import change
from foldwise.engine.predictions import Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Result
from foldwise.engine.scoring.scores import score
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import evenly
from foldwise.engine.training import test_set
from foldwise.engine.training.build_result import Trained, winner_of, with_threshold
from foldwise.errors import InputError, RunError, StoreError
from foldwise.quiet import ignoring_warnings
from foldwise.runs.store.files import make_folder, replacing, write_file, write_json
from foldwise.runs.store.liveness import STATE
from foldwise.runs.store.locks import hold
from foldwise.runs.store.parquet import write_predictions
from foldwise.runs.store.run import (
    PIPELINE,
    PREDICTIONS,
    RESULT,
    TEST_PREDICTIONS,
    StoredRun,
    find_explanation,
)

_EDITING = "editing"


def record(run: StoredRun, problem: Problem, trained: Trained) -> Result:
    """Store what a study gave, with the test set opened if that was asked for."""
    test = None
    if run.header.open_test and trained.pipeline is not None:
        trained, test = _opened(run, problem, trained)
    _store(run, problem, trained, test, with_pipeline=True)
    run.keep_at_hand(problem, trained.pipeline)
    return trained.result


def open_test(run: StoredRun) -> Result:
    with hold(run.folder / _EDITING):
        if run.result().test is None:
            trained, test = _opened(run, run.problem(), _trained(run))
            _store(run, run.problem(), trained, test, with_pipeline=False)
        return run.result()


def set_threshold(run: StoredRun, rule: str | None) -> Result:
    with hold(run.folder / _EDITING):
        problem, was_open = run.problem(), run.result().test is not None
        spec = change(run.spec, {"threshold": rule})
        trained, test = with_threshold(problem, _trained(run), spec.threshold), None
        if was_open:
            trained, test = _opened(run, problem, trained)
        is_own = not (trained.result.deferred or run.refit_reason())
        _store(run, problem, trained, test, with_pipeline=is_own)
        run.amend(spec)
        mean = trained.result.cv.metrics[problem.metric]
        write_json(run.folder / STATE, replace(run.state(), score=mean))
        return trained.result


def explain(run: StoredRun, name: str, args: Arguments, *, unpickle: bool = True) -> Any:
    """Compute an explanation. Without `unpickle`, a model that is not at hand is fitted again."""
    result = run.result()

    def load_pipeline() -> Any:
        if unpickle or run.has_model_at_hand:
            return run.pipeline(all_rows=False)
        problem = run.problem()
        refit = fit(problem, winner_of(result, final=True), problem.train)
        stands_in = run.from_another_release and not run.refit_reason()
        if stands_in and not _scores_as_stored(problem, result, refit):
            raise RunError(f"This release fits another model than run {run.id} has stored.")
        return refit

    context = Context(
        load_problem=run.problem,
        result=result,
        out_of_fold=run.predictions(),
        test=run.predictions(test=True) if result.test else None,
        load_pipeline=load_pipeline,
    )
    return _compute(run, context, find_explanation(name), args)


def _scores_as_stored(problem: Problem, result: Result, refit: Any) -> bool:
    """Return whether a refit scores on its training rows as the stored model did, if known."""
    metric = "rmse" if problem.task is Task.REGRESSION else "log_loss"
    if result.model not in MODELS:  # a blend has no such score
        return True
    own = predict(problem, refit, evenly(problem.fitted, scored_of_final(MODELS[result.model])))
    now, then = score(problem.task, own, problem.positive).get(metric), result.fitted.get(metric)
    return now is None or then is None or math.isclose(now, then, rel_tol=1e-4, abs_tol=1e-9)


def check_test_set(problem: Problem) -> None:
    if not len(problem.test):
        raise InputError("There is no test set to open. Use a --test-size above 0.", "test_size")


def _trained(run: StoredRun) -> Trained:
    return Trained(run.result(), run.predictions(), run.pipeline(all_rows=False))


def _opened(run: StoredRun, problem: Problem, trained: Trained) -> tuple[Trained, Predictions]:
    check_test_set(problem)
    result, test = test_set.open_test(problem, trained, run.count_look(trained.result))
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
    # All are written before any is renamed, and the result is renamed last.
    with ExitStack() as drafts:

        def draft(name: str) -> Path:
            return drafts.enter_context(replacing(run.folder / name))

        with draft(RESULT).open("ab") as file:
            file.write(msgspec.json.encode(trained.result))
        write_predictions(draft(PREDICTIONS), trained.predictions)
        if test is not None:
            write_predictions(draft(TEST_PREDICTIONS), test)
        if with_pipeline and trained.pipeline is not None:
            write_pipeline(draft(PIPELINE), trained.pipeline)


def _explain_ahead(
    run: StoredRun, problem: Problem, trained: Trained, test: Predictions | None
) -> None:
    """Compute what the overview needs, so that it shows with no model and no wait."""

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
    for found in eager_explanations(trained.result):
        # No explanation is worth a trained model. Its fault shows when it is asked for.
        with suppress(Exception):
            _compute(run, context, found, {})


def _compute(run: StoredRun, context: Context, found: Explanation[Any], args: Arguments) -> Any:
    """Return an explanation as it reads back, and keep it if the store will take it."""
    with ignoring_warnings():
        encoded = msgspec.json.encode(found.compute(context, **args))
    path = run.explanation_path(found, context.result, args)
    with suppress(StoreError):
        make_folder(path.parent, parents=False)
        write_file(path, encoded)
    return found.decode(encoded)
