"""Naive Bayes, plain and tree-augmented."""

from foldwise.codegen.call import Call, call
from foldwise.engine.models.entry import (
    CLASSIFICATION,
    ONE_CLASS_A_ROW,
    Model,
    Setting,
    count,
    positive,
)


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

BAYES_NET = Model(
    name="bayes-net",
    title="Bayesian network",
    help="Tree-augmented naive Bayes: each feature depends on the class and on one other feature.",
    tasks=ONE_CLASS_A_ROW,
    parameters=(
        positive("alpha", 1.0, "Added to each count, so that none is zero."),
        count("bins", 5, "The bins that a numeric feature is cut into.", low=2, high=100),
    ),
    estimator=lambda s: call(
        "foldwise.engine.estimators.bayes_net:TreeAugmentedNB",
        categorical_features=s.categories,
        **s.params,
    ),
    space=lambda task, spread: {"alpha": (0.1, 1.0), "bins": (3, 5, 8)},
    seconds=lambda rows, width, params: width * width * (3e-5 + rows * 5e-9),
    categories="codes",
    sparse=False,
    only_by_name=True,
)
