"""k-nearest neighbours and support vector machines."""

from dataclasses import replace
from typing import Any

from foldwise.codegen.call import Call, call
from foldwise.engine.models.entry import (
    CLASSIFICATION,
    REGRESSION,
    Lighter,
    Model,
    Setting,
    SharedFit,
    choice,
    count,
    non_negative,
    positive,
    with_encoded_labels,
)
from foldwise.engine.spec import Range, Value

_CALIBRATION_FOLDS = 5


def _knn(setting: Setting) -> Call:
    # On a handful of rows, the usual five neighbours are more than a fold has.
    few = {"n_neighbors": setting.rows} if setting.rows < 5 else {}
    return setting.either(
        "sklearn.neighbors:KNeighborsClassifier", "sklearn.neighbors:KNeighborsRegressor", **few
    )


def _svm(setting: Setting) -> Call:
    params = dict(setting.params)
    if not params.pop("calibrated", True):
        return call("foldwise.engine.estimators.svm:PlainSVC", **params)
    machine = replace(setting, params=params).either("sklearn.svm:SVC", "sklearn.svm:SVR")
    if setting.regression:
        return machine
    calibrated = "sklearn.calibration:CalibratedClassifierCV"
    folds: dict[str, Any] = {"cv": min(setting.rarest, _CALIBRATION_FOLDS), "ensemble": False}
    if setting.rarest < 2:
        # A class with one row cannot be held out, so calibrate on the training rows.
        folds = {"cv": [(slice(None), slice(None))]}
    if "class_weight" not in setting.params:
        return call(calibrated, machine, **folds)
    # Sigmoid calibration would undo the class weights, but temperature scaling keeps them. It fails
    # on a pandas Series of labels, so the wrapper turns them into an array.
    return with_encoded_labels("svm", call(calibrated, machine, method="temperature", **folds))


def _uncalibrated(params: dict[str, Any], metric_form: str) -> dict[str, Value]:
    """Calibration takes five more fits. It moves the boundary, but hardly reorders the rows."""
    return {"calibrated": False} if params.get("calibrated") and metric_form == "ranks" else {}


KNN = Model(
    name="knn",
    title="k-nearest neighbours",
    help="The vote, or the mean, of the most similar training rows.",
    parameters=(
        count("n_neighbors", 5, "How many neighbours have a say. More are smoother."),
        choice("weights", ("uniform", "distance"), "Whether nearer neighbours count more."),
        non_negative(
            "p",
            2,
            "The Minkowski power: 1 is city blocks and 2 is a straight line.",
            low=1,
            when=("metric", ("minkowski",)),
        ),
        choice(
            "metric",
            ("minkowski", "euclidean", "manhattan", "chebyshev", "cosine"),
            "How distance is measured.",
            common=False,
        ),
    ),
    estimator=_knn,
    space=lambda task, spread: {
        "n_neighbors": (1, 3, 5, 7, 11, 15, 21, 31),
        "weights": ("uniform", "distance"),
    },
    seconds=lambda rows, width, params: rows * rows / 4 * (width + 20) * 1e-10,
    scales=True,
    weights=False,
    shared_fit=SharedFit(("n_neighbors", "weights"), "neighbours:neighbours"),
    slow_predictions=True,
    averages_target=True,
)

SVM = Model(
    name="svm",
    title="Support vector machine",
    help="The widest margin between classes, or a tube around the target. Slow on many rows.",
    parameters=(
        positive("C", 1.0, "The cost of an error. Larger fits closer, and may overfit."),
        choice("kernel", ("rbf", "linear", "poly", "sigmoid"), "The shape of the boundary."),
        positive(
            "gamma",
            "scale",
            "How local the fit is. Larger bends more.",
            words=("scale", "auto"),
            when=("kernel", ("rbf", "poly", "sigmoid")),
        ),
        count("degree", 3, "The polynomial's degree.", when=("kernel", ("poly",))),
        non_negative(
            "coef0",
            0.0,
            "The kernel's constant term.",
            low=float("-inf"),
            when=("kernel", ("poly", "sigmoid")),
            common=False,
        ),
        non_negative(
            "epsilon",
            0.1,
            "Errors within this many standard deviations of the target are free.",
            tasks=REGRESSION,
        ),
        choice(
            "calibrated",
            (True, False),
            "false is the plain SVC: its own boundary decides, and probabilities only rank rows.",
            tasks=CLASSIFICATION,
        ),
        count(
            "max_iter",
            -1,
            "The most steps that the optimiser takes; -1 is no limit.",
            low=-1,
            common=False,
        ),
        positive("tol", 1e-3, "The optimiser's stopping tolerance.", common=False),
    ),
    estimator=_svm,
    space=lambda task, spread: {"C": (0.1, 1.0, 10.0, 100.0), "gamma": ("scale", 0.01, 0.1)},
    seconds=lambda rows, width, params: rows * rows * (width + 50) * 1e-9,
    scales=True,
    scales_target=True,
    class_weight=True,
    shared_fit=SharedFit(("C", "epsilon"), "kernels:kernels"),
    lighter=Lighter("without calibration", _uncalibrated),
    slow_predictions=True,
    variations={"C": Range(0.1, 300.0), "gamma": Range(0.002, 0.5, log=True)},
)
