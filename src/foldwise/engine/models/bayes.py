"""Naive Bayes."""

from foldwise.codegen.call import Call, call
from foldwise.engine.models.entry import CLASSIFICATION, Model, Setting, positive


def _naive_bayes(setting: Setting) -> Call:
    if setting.categories or setting.words():
        return call(
            "foldwise.engine.estimators.naive_bayes:MixedNB",
            categorical_features=setting.categories,
            count_features=setting.words(),
            **setting.params,
        )
    params = {name: value for name, value in setting.params.items() if name != "alpha"}
    return call("sklearn.naive_bayes:GaussianNB", **params)


NAIVE_BAYES = Model(
    name="naive-bayes",
    title="Naive Bayes",
    help="Multiplies each feature's evidence: bell curves for numbers, counts for the rest.",
    tasks=CLASSIFICATION,
    parameters=(
        positive("alpha", 1.0, "Added to each count of a level or word, so that none is zero."),
        positive("var_smoothing", 1e-9, "Widens each bell curve by this share of the widest."),
    ),
    estimator=_naive_bayes,
    space=lambda task, spread: {"alpha": (0.1, 1.0), "var_smoothing": (1e-9, 1e-6, 1e-3)},
    seconds=lambda rows, width, params: rows * width * 3e-8,
    scales=True,  # otherwise var_smoothing depends on the widest column
    categories="codes",
)
