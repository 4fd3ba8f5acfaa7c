"""The script's scoring function, in scikit-learn's own metrics."""

from __future__ import annotations

from functools import cached_property

from foldwise.analyses.supervised.script.rows import has_every_class, needs_classes
from foldwise.codegen.call import Call, call
from foldwise.codegen.literals import literal
from foldwise.codegen.source import Code, Source
from foldwise.engine.metrics import METRICS
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.engine.threshold_rule import parse_rule

_USUAL = ("accuracy", "precision", "recall", "f1", "roc_auc", "mse", "rmse", "mae", "r2")
_OF_PROBABILITY = ("ranks", "probabilities")
_Y, _PREDICTED, _PROBABILITY = Code("y"), Code("predicted"), Code("probability")


class Scorer:
    """Writes the code that turns a model's predictions into the run's metrics."""

    def __init__(self, source: Source, problem: Problem, result: Result, rule: str | None) -> None:
        self._source, self._problem, self._result = source, problem, result
        self.rule = None if rule is None else parse_rule(rule)
        self.variables = (
            "predicted" if problem.task is Task.REGRESSION else "predicted, probability"
        )
        """The variables that `predict` sets."""

    def function(self, *, of_model: bool) -> str:
        """Return `score(model, X, y)`, or else `score` of `y` and the predictions."""
        source, problem, before = self._source, self._problem, []
        if problem.positive is not None:
            labels = problem.target.labels.tolist()
            before.append(f"positive = {literal(labels.pop(problem.positive))}")
            if self.rule is not None or any(
                METRICS[name].form == "negatives" for name in self._names
            ):
                before.append(f"negative = {literal(labels[0])}")
        if isinstance(self.rule, float):
            before.append(f"threshold = {self.rule}")
        body = self.predict("X", by_threshold=True) if of_model else []
        if problem.spec.weight:
            body.append(f"weight = data.loc[y.index, {literal(problem.spec.weight)}]")
        metrics = {name: self._metric(name) for name in self._names}
        lines = [
            "def score(model, X, y):" if of_model else f"def score(y, {self.variables}):",
            *(f"    {line}" for line in body),
            source.statement("return ", metrics, depth=1),
        ]
        return "\n\n\n".join([*(["\n".join(before)] if before else []), "\n".join(lines)]) + "\n"

    def predict(self, X: str, *, by_threshold: bool) -> list[str]:
        """Return the statements that get `predicted` from `model`, and any `probability`."""
        problem, found = self._problem, f"model.predict_proba({X})"
        predicted = f"predicted = model.predict({X})"
        if problem.task is Task.REGRESSION:
            return [predicted]
        if problem.task is Task.MULTILABEL:
            if problem.spec.weight:
                found = f"{self._np('column_stack')}([each[:, -1] for each in {found}])"
            return [f"probability = {found}", "predicted = (probability > 0.5).astype(int)"]
        if problem.positive is not None:
            labels = problem.target.labels.tolist()
            place = sorted(labels).index(labels[problem.positive])
            if by_threshold and self.rule is not None:
                where = self._np("where")
                predicted = f"predicted = {where}(probability >= threshold, positive, negative)"
            return [f"probability = {found}[:, {place}]", predicted]
        if not self._uneven:
            return [f"probability = {found}", predicted]
        return [
            f"found = pd.DataFrame({found}, columns=model.classes_)",
            "probability = found.reindex(columns=classes, fill_value=0).to_numpy()",
            predicted,
        ]

    def printed(self, title: str, scores: str) -> list[str]:
        """Return the statements that print a title, and a Series of scores under it."""
        shown = f'{scores}.to_string(float_format="{{:{self.digits}}}".format)'
        return [f"print({literal(title)})", f"print({shown})"]

    @cached_property
    def digits(self) -> str:
        """The format in which scores are printed."""
        known = (self._result.cv.metrics[name] or 0 for name in self._names)
        return ".4g" if any(0 < abs(value) < 0.001 for value in known) else ".4f"

    @cached_property
    def _names(self) -> list[str]:
        """The usual metrics and the one that ranks, without any that the run could not compute."""
        scores = self._result.cv.metrics
        wanted = dict.fromkeys((self._result.metric, "pinball", "d2_pinball", *_USUAL))
        return [name for name in wanted if scores.get(name) is not None]

    @cached_property
    def _uneven(self) -> bool:
        if self._problem.task is Task.MULTILABEL:
            return not has_every_class(self._problem)
        return needs_classes(self._problem)

    def _np(self, function: str) -> str:
        return self._source.name(f"numpy:{function}")

    def _call(self, name: str, *args: Code, **keywords: object) -> Call:
        if self._problem.spec.weight:
            keywords["sample_weight"] = Code("weight")
        return call(f"sklearn.metrics:{METRICS[name].function}", *args, **keywords)

    def _metric(self, name: str) -> object:
        task, form = self._problem.task, METRICS[name].form
        if name == "rmsle":
            return self._call(name, _Y, Code("predicted.clip(min=0)"))
        if METRICS[name].needs_quantile:
            return self._call(name, _Y, _PREDICTED, alpha=self._problem.quantile)
        if form in ("values", "rows"):
            return self._call(name, _Y, _PREDICTED)
        if task is Task.BINARY:
            return self._binary(name, form)
        if form == "per-class":
            occur = {"labels": Code("(y | predicted).any().to_numpy().nonzero()[0]")}
            some = occur if task is Task.MULTILABEL and self._uneven else {}
            return self._call(name, _Y, _PREDICTED, average="macro", zero_division=0, **some)
        return (
            self._multilabel(name, form)
            if task is Task.MULTILABEL
            else self._multiclass(name, form)
        )

    def _binary(self, name: str, form: str) -> Call:
        if form in _OF_PROBABILITY:
            both = {"labels": [False, True]} if form == "probabilities" else {}
            return self._call(name, Code("y == positive"), _PROBABILITY, **both)
        if form == "classes":
            return self._call(name, _Y, _PREDICTED)
        undefined = any(fold[name] is None for fold in self._result.cv.folds)
        gap = {"zero_division": Code(self._np("nan"))} if undefined else {}
        label = Code("negative" if form == "negatives" else "positive")
        return self._call(name, _Y, _PREDICTED, pos_label=label, **gap)

    def _multiclass(self, name: str, form: str) -> object:
        if form == "negatives":
            each = self._call(name, Code("y != label"), Code("predicted != label"))
            return self._mean(each, "label in {*y, *predicted}")
        if form not in _OF_PROBABILITY:
            return self._call(name, _Y, _PREDICTED)
        if not self._uneven:
            against_the_rest = {"multi_class": "ovr"} if name == "roc_auc" else {}
            return self._call(name, _Y, _PROBABILITY, **against_the_rest)
        if form == "probabilities":
            places = Code("[classes.index(label) for label in y]")
            return self._call(name, places, _PROBABILITY, labels=Code("range(len(classes))"))
        each = self._call(name, Code("y == label"), Code("probability[:, classes.index(label)]"))
        return self._mean(each, "label in set(y)")

    def _multilabel(self, name: str, form: str) -> object:
        if form == "ranks" and not self._uneven:
            return self._call(name, _Y, _PROBABILITY)
        found = "probability" if form in _OF_PROBABILITY else "predicted"
        more: dict[str, object] = {"pos_label": 0} if form == "negatives" else {}
        more |= {"labels": [0, 1]} if form == "probabilities" else {}
        each = self._call(name, Code("y[label]"), Code(f"{found}[:, i]"), **more)
        varies = " if y[label].nunique() > 1" if form == "ranks" else ""
        return self._mean(each, f"i, label in enumerate(target){varies}")

    def _mean(self, each: Call, over: str) -> Code:
        margin = "\n" + " " * 12
        parts = (f"{self._np('mean')}([", self._source.flat(each), f"for {over}")
        return Code(margin.join(parts) + margin[:-4] + "])")
