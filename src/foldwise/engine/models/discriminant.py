"""Linear and quadratic discriminant analysis."""

from foldwise.codegen.call import Call, call
from foldwise.engine.models.entry import CLASSIFICATION, Model, Setting, non_negative

_SHRINKAGE = "Pulls the covariance towards that of independent features; auto estimates how far."
_LEAST_SHRINKAGE = 0.001
"""Without some, QDA fails on one-hot columns and on classes with fewer rows than features."""


def _lda(setting: Setting) -> Call:
    shrunk = {"solver": "lsqr", **setting.params} if setting.params.get("shrinkage") else {}
    return call("sklearn.discriminant_analysis:LinearDiscriminantAnalysis", **shrunk)


def _qda(setting: Setting) -> Call:
    params = {"solver": "eigen", "shrinkage": _LEAST_SHRINKAGE, "tol": 1e-12, **setting.params}
    return call("sklearn.discriminant_analysis:QuadraticDiscriminantAnalysis", **params)


LDA = Model(
    name="lda",
    title="Linear discriminant analysis",
    help="A bell curve for each class, all of one shape, so the boundaries are straight.",
    tasks=CLASSIFICATION,
    parameters=(non_negative("shrinkage", 0.0, _SHRINKAGE, high=1, words=("auto",)),),
    estimator=_lda,
    space=lambda task, spread: {"shrinkage": (0.0, 0.01, 0.1, 0.5)},
    seconds=lambda rows, width, params: rows * width * (5e-8 + width * 1e-9),
    linear=True,
    scales=True,
    sparse=False,
    weights=False,
    only_by_name=True,
)

QDA = Model(
    name="qda",
    title="Quadratic discriminant analysis",
    help="A bell curve for each class, each of its own shape, so the boundaries curve.",
    tasks=CLASSIFICATION,
    parameters=(non_negative("shrinkage", _LEAST_SHRINKAGE, _SHRINKAGE, high=1, words=("auto",)),),
    estimator=_qda,
    space=lambda task, spread: {"shrinkage": (_LEAST_SHRINKAGE, 0.01, 0.1, 0.5)},
    seconds=LDA.seconds,
    scales=True,
    sparse=False,
    weights=False,
    only_by_name=True,
)
