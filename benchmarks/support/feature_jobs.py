"""Every feature that features.py times: in Python, as a command, and by keys in the app."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import foldwise
from foldwise.exports.formats import FORMATS
from support.pseudo_terminal import ROC_CURVE, Sight

Keys = tuple[tuple[str, Sight], ...]
"""Keys, each with what shows once it has been answered. The last one is timed."""

OPEN_RUN: Keys = (("5", "1 run"), ("\r", ROC_CURVE))
CLEAR = "\x15"


@dataclass(frozen=True)
class Job:
    """The plain side is the function of peers/plain_jobs.py that has the job's name, if any."""

    python: Callable[[Any, foldwise.Run], object]
    """Takes the inputs, and the stored run that is named `base`."""
    command: str
    keys: Keys = ()
    opens: str = "data.csv --target target"
    """The arguments that the app starts with."""
    spec: dict[str, Any] | None = None
    """What the app's form starts with, since its flags are only those of `train`."""
    is_slow: bool = False
    """Whether it gets the middle table in place of the large one."""


def flags(options: dict[str, Any]) -> str:
    written = (f"--{name.replace('_', '-')} {value}" for name, value in options.items())
    return " ".join(written).replace(" True", "")


def _run(function: str, table: str, slow: bool = False, **options: Any) -> Job:
    """Return the job of starting a run, and showing its results."""

    def python(given: Any, _: object) -> str:
        return repr(getattr(foldwise, function)(getattr(given, table), jobs=1, **options))

    command = f"{function} {table}.csv {flags(options)} --jobs 1"
    spec = options | {"jobs": 1} | ({} if function == "train" else {"analysis": function})
    return Job(python, command, (("r", _finished),), f"{table}.csv", spec, slow)


def _trained(table: str = "data", slow: bool = False, **options: Any) -> Job:
    return _run("train", table, slow, target="target", **options)


def _finished(screen: str) -> bool:
    return "[Overview]" in screen and "x cancel" not in screen


def _view(name: str, *keys: tuple[str, Sight]) -> Job:
    return Job(lambda _, run: run.view(name), f"show base --view {name}", keys and OPEN_RUN + keys)


def _export(kind: str) -> Job:
    path = f"out{FORMATS[kind].suffix}"
    keys = (
        ("e", "Export the"),
        ("j" * list(FORMATS).index(kind) + "\r", "Save as"),
        (f"{CLEAR}{path}\r", "Wrote"),
    )
    command = f"export base --as {kind} -o {path}"
    return Job(lambda _, run: run.export(kind, path), command, OPEN_RUN + keys)


_MODELS = "logistic,naive-bayes,tree"
_CHECK = (*OPEN_RUN, ("W", "new rows"), ("new.csv\r", "distance"))
_CLASSES = ("]]", "[Report]")
_PREDICT = (*OPEN_RUN, ("p", "retrain on all rows"))
JOBS = {
    "describe": Job(
        lambda given, _: repr(foldwise.describe(given.data)),
        "describe data.csv",
        (("2", "distinct"),),
        "data.csv",
    ),
    "save": Job(
        lambda given, _: foldwise.save(
            given.data, "out.csv", join=(given.lookup, "target"), derive={"twice": "target*2"}
        ),
        "save data.csv --join lookup.csv:target --derive twice=target*2 -o out.csv",
        (("w", "Save as"), (f"{CLEAR}out.csv\r", "Wrote")),
        "data.csv --join lookup.csv:target --derive twice=target*2",
    ),
    "train": _trained(),
    "calibrate": _trained(slow=True, calibrate=True),
    "select_by": _trained(slow=True, model="naive-bayes", select_by="forward", select=2),
    "self_train": _trained("partly", slow=True, self_train=True),
    "compare": Job(
        lambda given, _: repr(
            foldwise.compare(given.data, target="target", models=_MODELS.split(","), jobs=1)
        ),
        f"compare data.csv --target target --models {_MODELS} --jobs 1",
        is_slow=True,
    ),
    "show": Job(lambda _, run: repr(run), "show base", OPEN_RUN),
    "confusion": _view("confusion", _CLASSES, ("v", "Confusion matrix")),
    "roc": _view("roc", _CLASSES, ("v", "[Confusion]"), ("v", "[ROC]")),
    "calibration": _view("calibration"),
    "importance": _view("importance"),
    "dependence": _view("dependence"),
    "learning_curve": replace(_view("learning-curve"), is_slow=True),
    "validation_curve": replace(_view("validation-curve"), is_slow=True),
    "test": Job(
        lambda _, run: repr(run.open_test()),
        "show base --test",
        (*OPEN_RUN, ("t", "test set?"), ("y", "ROC, test")),
    ),
    "predict": Job(
        lambda given, run: run.predict(given.new),
        "predict base new.csv -o out.csv",
        (*_PREDICT, ("f", "Predict a file"), ("new.csv\r", "predicted by")),
    ),
    "reasons": Job(
        lambda given, run: run.predict(given.new, reasons=3),
        "predict base new.csv --reasons 3 -o out.csv",
    ),
    "explain": Job(
        lambda given, run: repr(run.explain(given.new[:1])), "explain base new.csv --row 1"
    ),
    "score": Job(
        lambda given, run: repr(run.score(given.new)),
        "score new.csv --run base",
        (*_CHECK, ("]", "ROC AUC")),
    ),
    "drift": Job(lambda given, run: repr(run.drift(given.new)), "drift base new.csv", _CHECK),
    "retrain": Job(lambda _, run: run.retrain(), "retrain base", (*_PREDICT, ("a", "Retrained"))),
    **{f"export_{kind}": _export(kind) for kind in list(FORMATS)[:6]},
    "clusters": _run("clusters", "X", k=4),
    "components": _run("components", "X"),
    "anomalies": _run("anomalies", "X"),
    "rules": _run("rules", "baskets", basket="basket", item="item", support=0.01, confidence=0.3),
    "recommend": _run("recommend", "likes", user="user", item="item", model="matrix-factorisation"),
    "forecast": _run("forecast", "days", target="births", model="ets", season=7),
}
