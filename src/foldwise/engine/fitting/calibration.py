"""Calibrating a pipeline's probabilities on folds inside its own training rows.

The whole pipeline is wrapped, so resampling and class weights never reach the rows that the
calibration is fitted to.
"""

import warnings
from typing import Any

import numpy as np

from foldwise.codegen.call import Call, build, call
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.models.entry import ONE_CLASS_A_ROW
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.pipeline import fit_keywords
from foldwise.engine.problem.problem import CALIBRATION_FOLDS, Problem
from foldwise.errors import InputError

UNWEIGHTED_PIPELINE = "Since Pipeline does not appear to accept"
"""A warning that is wrong here: the pipeline gets the weights under its own keyword."""


def check_calibration(problem: Problem) -> None:
    """Raise an InputError if the problem's probabilities cannot be calibrated."""
    if problem.task not in ONE_CLASS_A_ROW:
        cause = f"it needs one class for each row, and this is {problem.task}"
    elif problem.model in MODELS and MODELS[problem.model].ordered:
        cause = f"it would ignore the order of the classes, which {problem.model} relies on"
    elif problem.rarest < CALIBRATION_FOLDS - 1:
        cause = f"it needs {CALIBRATION_FOLDS} rows of each class in every fold's training rows"
    elif _fewest_groups(problem) < 2:
        cause = "it needs 2 groups in every fold's training rows"
    else:
        return
    raise InputError(f"Leave out --calibrate: {cause}.", "calibrate")


def calibration_splitter(problem: Problem) -> Call:
    """Return the splitter of a fit's rows. It keeps groups whole, or periods together."""
    shuffled = {"shuffle": True, "random_state": problem.spec.seed}
    if problem.splitter.groups is not None:
        return call("sklearn.model_selection:GroupKFold", _fewest_groups(problem), **shuffled)
    order = {} if problem.split.time else shuffled
    return call("sklearn.model_selection:StratifiedKFold", CALIBRATION_FOLDS, **order)


def calibrator_call(problem: Problem, pipeline: object, folds: object) -> Call:
    """Return the unfitted calibrator round a pipeline."""
    path = "sklearn.calibration:CalibratedClassifierCV"
    return call(path, pipeline, method="sigmoid", cv=folds, ensemble=False)


def fit_calibrated(problem: Problem, pipeline: Any, rows: Array) -> Any:
    """Return the pipeline fitted on `rows`, calibrated on its predictions for inner folds."""
    X, y, groups = problem.X.iloc[rows], problem.labelled(rows), problem.splitter.groups
    folds = build(calibration_splitter(problem)).split(
        X, y, None if groups is None else groups[rows]
    )
    keywords = fit_keywords(problem, pipeline, rows)
    if problem.weight is not None:
        keywords["sample_weight"] = problem.weight[rows]
        warnings.filterwarnings("ignore", UNWEIGHTED_PIPELINE)
    model = build(calibrator_call(problem, pipeline, list(folds))).fit(X, y, **keywords)
    # The folds' row numbers are of no use to whoever gets the model.
    model.cv, model.estimator = CALIBRATION_FOLDS, uncalibrated(model)
    return model


def uncalibrated(model: Any) -> Any:
    """Return the fitted pipeline inside a calibrated model, or the model if it is not one."""
    calibrated = getattr(model, "calibrated_classifiers_", None)
    return calibrated[0].estimator if calibrated else model


def _fewest_groups(problem: Problem) -> int:
    """Return the fewest groups in any fit, counting no further than the folds need."""
    groups = problem.splitter.groups
    if groups is None or len(np.unique(groups[problem.train])) > 10 * CALIBRATION_FOLDS:
        return CALIBRATION_FOLDS
    counts = (len(np.unique(groups[problem.fitted_rows(path)])) for path in problem.fold_paths())
    return min(CALIBRATION_FOLDS, *counts)
