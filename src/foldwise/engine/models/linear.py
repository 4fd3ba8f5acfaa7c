"""The baseline and the linear models."""

import math
from dataclasses import replace

from foldwise.codegen.call import Call, Name, call
from foldwise.engine.models.entry import (
    CLASSIFICATION,
    ONE_CLASS_A_ROW,
    REGRESSION,
    Model,
    Parameter,
    Setting,
    SharedFit,
    choice,
    count,
    non_negative,
    positive,
)
from foldwise.engine.spec import Range, Task, Value

_INTERCEPT = choice("fit_intercept", (True, False), "Whether to fit a constant term.", common=False)
_STRENGTH = "The penalty's strength. Larger shrinks the coefficients more."
_C_HELP = "The inverse of the penalty's strength. Smaller shrinks more; inf is no penalty."
_CS = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0)
_KNOTS = Range(3, 12)
_PENALTIES = ("l2", "l1", "elasticnet")
_DESCENT = (
    count("max_iter", 10_000, "The most passes over the features.", common=False),
    positive("tol", 1e-4, "The optimiser's stopping tolerance.", common=False),
    _INTERCEPT,
)


def _alphas(top: float) -> tuple[Value, ...]:
    """Return round alphas over the four decades up to about `top`, plus the default of 1."""
    power = math.floor(math.log10(top or 1))
    steps = {float(f"{m}e{p}") for p in range(power - 3, power + 1) for m in (1, 3)}
    return tuple(sorted(steps | {1.0}))


def _implied_penalty(given: dict[str, Value]) -> dict[str, Value]:
    return {"penalty": "elasticnet"} if "l1_ratio" in given else {}


def _logistic(setting: Setting) -> Call:
    params = {"max_iter": 5000, **_implied_penalty(setting.params), **setting.params}
    one_vs_rest = params.pop("multi_class", None) == "ovr"
    penalty = params.pop("penalty", "l2")
    if penalty is None or params.get("C") == "inf":
        params["C"] = Name("numpy:inf")
        params.pop("l1_ratio", None)
    elif penalty == "l1":
        params["l1_ratio"] = 1.0
    elif penalty == "elasticnet":
        params.setdefault("l1_ratio", 0.5)
    else:
        params.pop("l1_ratio", None)
    if params.get("solver", "auto") == "auto":
        params.pop("solver", None)
        if params.get("l1_ratio"):
            params["solver"] = "saga"
    if params.get("solver") in ("saga", "sag", "liblinear"):
        params["random_state"] = setting.seed
    model = call("sklearn.linear_model:LogisticRegression", **params)
    return call("sklearn.multiclass:OneVsRestClassifier", model) if one_vs_rest else model


def _ordinal(setting: Setting) -> Call:
    params = {name: value for name, value in setting.params.items() if value != "inf"}
    path = "foldwise.engine.estimators.ordinal:OrdinalLogisticRegression"
    return call(path, order=setting.order, **params)


def _least_squares(setting: Setting) -> Call:
    return call("sklearn.linear_model:LinearRegression", tol=setting.tolerance(), **setting.params)


def _least_squares_seconds(rows: int, width: int, _: object) -> float:
    return rows * width * (1e-8 + min(rows, width) * 2e-10)


BASELINE = Model(
    name="baseline",
    title="Baseline",
    help="Always predicts the commonest class, or the mean. Every model must beat it.",
    estimator=lambda s: s.either("sklearn.dummy:DummyClassifier", "sklearn.dummy:DummyRegressor"),
    space=lambda task, spread: {},
    seconds=lambda rows, width, params: 0,
    averages_target=True,
)

LINEAR = Model(
    name="linear",
    title="Linear regression",
    help="Least squares: the weighted sum of the features that lies nearest the target.",
    tasks=REGRESSION,
    parameters=(_INTERCEPT,),
    estimator=_least_squares,
    space=lambda task, spread: {"poly": (1, 2)},
    seconds=_least_squares_seconds,
    linear=True,
    scales=True,
    closed_form_loo=True,
)

RIDGE = Model(
    name="ridge",
    title="Ridge regression",
    help="Least squares with shrunken coefficients, which steadies correlated features.",
    tasks=REGRESSION,
    parameters=(non_negative("alpha", 1.0, _STRENGTH), _INTERCEPT),
    estimator=lambda s: call("sklearn.linear_model:Ridge", **s.params),
    space=lambda task, spread: {"alpha": (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0, 10000.0)},
    seconds=_least_squares_seconds,
    linear=True,
    scales=True,
    closed_form_loo=True,
    shared_fit=SharedFit(("alpha",), "linear:ridge"),
    variations={"alpha": Range(0.01, 1000.0, log=True), "splines": _KNOTS},
)

LASSO = Model(
    name="lasso",
    title="Lasso",
    help="Least squares that sets weak coefficients to exactly zero.",
    tasks=REGRESSION,
    parameters=(non_negative("alpha", 1.0, _STRENGTH + " Searched unless given."), *_DESCENT),
    estimator=lambda s: call("sklearn.linear_model:Lasso", **{"max_iter": 10_000, **s.params}),
    space=lambda task, spread: {"alpha": _alphas(spread)},
    seconds=lambda rows, width, params: rows * width * 3e-7,
    always_searches="alpha",
    linear=True,
    scales=True,
    shared_fit=SharedFit(("alpha",), "linear:coordinate_descent"),
)

ELASTIC_NET = Model(
    name="elastic-net",
    title="Elastic net",
    help="A mix of lasso and ridge.",
    tasks=REGRESSION,
    parameters=(
        non_negative("alpha", 1.0, _STRENGTH + " Searched unless given."),
        non_negative("l1_ratio", 0.5, "The mix: 0 is ridge and 1 is lasso.", high=1),
        *_DESCENT,
    ),
    estimator=lambda s: call("sklearn.linear_model:ElasticNet", **{"max_iter": 10_000, **s.params}),
    # The ridge half of the penalty does not grow with the target's units, so neither may alpha.
    space=lambda task, spread: {"alpha": _alphas(min(spread, 1)), "l1_ratio": (0.1, 0.5, 0.9)},
    seconds=LASSO.seconds,
    always_searches="alpha",
    linear=True,
    scales=True,
    shared_fit=SharedFit(("alpha", "l1_ratio"), "linear:coordinate_descent"),
)

LOGISTIC = Model(
    name="logistic",
    title="Logistic regression",
    help="A weighted sum of the features, turned into each class's probability.",
    tasks=CLASSIFICATION,
    parameters=(
        positive("C", 1.0, _C_HELP, words=("inf",), when=("penalty", _PENALTIES)),
        choice(
            "penalty",
            (*_PENALTIES, None),
            "l2 shrinks the coefficients, l1 sets weak ones to zero, elasticnet does both.",
        ),
        non_negative(
            "l1_ratio",
            0.5,
            "The mix of the two penalties: 0 is l2 and 1 is l1.",
            high=1,
            when=("penalty", ("elasticnet",)),
        ),
        choice(
            "multi_class",
            ("multinomial", "ovr"),
            "One model for all classes, or one for each class against the rest.",
            tasks=(Task.MULTICLASS,),
        ),
        choice(
            "solver",
            ("auto", "lbfgs", "saga", "sag", "liblinear", "newton-cg", "newton-cholesky"),
            "The optimiser. auto is lbfgs, or saga for an l1 penalty.",
            common=False,
        ),
        count("max_iter", 5000, "The most steps that the optimiser takes.", common=False),
        positive("tol", 1e-4, "The optimiser's stopping tolerance.", common=False),
        _INTERCEPT,
    ),
    estimator=_logistic,
    implied=_implied_penalty,
    per_class=True,
    space=lambda task, spread: {"C": _CS},
    seconds=lambda rows, width, params: rows * width * 1e-7,
    linear=True,
    scales=True,
    prefers_sparse=True,
    class_weight=True,
    variations={"C": Range(0.003, 100.0, log=True), "splines": _KNOTS},
)

ORDINAL_LOGISTIC = Model(
    name="ordinal-logistic",
    title="Ordinal logistic regression",
    help="Proportional odds, for classes with an order, such as ratings.",
    tasks=ONE_CLASS_A_ROW,
    parameters=(
        positive("C", "inf", _C_HELP, words=("inf",)),
        count("max_iter", 1000, "The most steps that the optimiser takes.", common=False),
    ),
    estimator=_ordinal,
    ordered=True,
    space=lambda task, spread: {"C": (0.01, 0.1, 1.0, 10.0, "inf")},
    seconds=lambda rows, width, params: rows * (width + 20) * 3e-7,
    linear=True,
    scales=True,
    sparse=False,
)

BAYESIAN_RIDGE = Model(
    name="bayesian-ridge",
    title="Bayesian ridge regression",
    help="Ridge regression that estimates its own penalty from the training rows.",
    tasks=REGRESSION,
    parameters=(
        count("max_iter", 300, "The most updates of the penalty and the noise.", common=False),
        positive("tol", 1e-3, "The optimiser's stopping tolerance.", common=False),
    ),
    estimator=lambda s: call("sklearn.linear_model:BayesianRidge", **s.params),
    space=lambda task, spread: {"poly": (1, 2)},
    seconds=lambda rows, width, params: 5 * _least_squares_seconds(rows, width, params),
    linear=True,
    scales=True,
    scales_target=True,  # its priors are vague only for a target of about unit size
    sparse=False,
    only_by_name=True,
)

_SCHEDULES = ("optimal", "invscaling", "constant", "adaptive")
_SCHEDULE = Parameter("learning_rate", "adaptive", "How the steps shrink.", words=_SCHEDULES)
_LOSS = "The loss that the steps lower."
RANKING_LOSSES = ("perceptron", "hinge")
"""The losses of `sgd` that give no probabilities."""
_STEADY = {"loss": "log_loss", "learning_rate": "adaptive", "eta0": 0.01}
"""The library's own first steps are so large that a small table's probabilities are all 0 or 1."""

SGD = Model(
    name="sgd",
    title="Stochastic gradient descent",
    help="A linear model that learns by small steps, one row at a time, as a perceptron does.",
    parameters=(
        choice(
            "loss",
            ("log_loss", "modified_huber", *RANKING_LOSSES),
            f"{_LOSS} With the last two, probabilities only rank rows.",
            tasks=CLASSIFICATION,
        ),
        choice("loss", ("squared_error", "huber", "epsilon_insensitive"), _LOSS, tasks=REGRESSION),
        positive("alpha", 0.0001, _STRENGTH),
        choice("penalty", (*_PENALTIES, None), "l2 shrinks the coefficients; l1 zeroes weak ones."),
        replace(_SCHEDULE, tasks=CLASSIFICATION),
        replace(_SCHEDULE, default="invscaling", tasks=REGRESSION),
        positive(
            "eta0", 0.01, "The size of the first step.", when=("learning_rate", _SCHEDULES[1:])
        ),
        choice(
            "early_stopping",
            (False, True),
            "Stop when a tenth of the rows stops improving.",
            common=False,
        ),
        count("max_iter", 1000, "The most passes over the rows.", common=False),
        positive("tol", 1e-3, "The optimiser's stopping tolerance.", words=(None,), common=False),
    ),
    estimator=lambda s: s.either(
        "foldwise.engine.estimators.sgd:PlainSGDClassifier"
        if s.params.get("loss") in RANKING_LOSSES
        else "sklearn.linear_model:SGDClassifier",
        "sklearn.linear_model:SGDRegressor",
        **({} if s.regression else _STEADY),
        random_state=s.seed,
    ),
    space=lambda task, spread: {"alpha": (0.0001, 0.001, 0.01, 0.1)},
    seconds=lambda rows, width, params: rows * (width + 20) * 1e-7,
    per_class=True,
    linear=True,
    scales=True,
    scales_target=True,
    class_weight=True,
    only_by_name=True,
)
