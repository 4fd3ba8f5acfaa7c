"""Opening the test set. Until then, nothing in the engine predicts its rows."""

from dataclasses import replace

from foldwise.engine.fitting.pipelines import predict
from foldwise.engine.predictions import Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import HeldOutScores, Result
from foldwise.engine.scoring.all_rows import score_all_rows
from foldwise.engine.scoring.baselines import baseline
from foldwise.engine.scoring.scores import summarise
from foldwise.engine.training.build_result import Trained, with_score_alerts
from foldwise.errors import InputError, RunError
from foldwise.quiet import ignoring_warnings


def open_test(problem: Problem, trained: Trained, looks: int) -> tuple[Result, Predictions]:
    """Return the result with its test scores, and the test predictions.

    `looks` is how often these rows have been scored, this time included.
    """
    if not len(problem.test):
        raise InputError(
            "This run has no test set. Train it with a --test-size above 0.", "test_size"
        )
    try:
        with ignoring_warnings():
            predictions = predict(problem, trained.pipeline, problem.test)
    except ValueError as error:
        raise RunError(f"The model cannot predict the test rows: {error}") from error
    naive = baseline(problem, trained.result.baseline_rule, problem.train, problem.test)
    opened = HeldOutScores(
        scores=summarise(problem, predictions, folded=False),
        baseline=summarise(problem, naive, folded=False),
        looks=looks,
        all_rows=score_all_rows(problem, trained.pipeline, predictions),
    )
    result = replace(trained.result, test=opened)
    return with_score_alerts(problem, result, trained.predictions, predictions), predictions
