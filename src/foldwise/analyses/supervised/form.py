"""The Model form for supervised learning: which fields apply, and their defaults and notes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

from foldwise.analyses.fields import Field, parameter_field, target_field, unknown_parameter_field
from foldwise.analyses.form import SpecForm
from foldwise.datasets.reading import Kind
from foldwise.engine.metrics import METRICS, metrics_for
from foldwise.engine.models.catalogue import AUTO, MODELS, default_model
from foldwise.engine.models.entry import Model
from foldwise.engine.option_types import write_value, write_values
from foldwise.engine.options import OPTIONS, change
from foldwise.engine.result import Split
from foldwise.engine.spec import Spec, Task
from foldwise.text.numbers import count, duration
from foldwise.text.repeatable import REPEATABLE
from foldwise.views.split import is_guessed, split_sentence, split_words

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

_COMMON = ("target", "task", "positive", "order", "features", "model", "budget", "params", "grid")
_ROWS = "Rows and target"
_COLUMN_KINDS = {"weight": (Kind.NUMERIC,), "time": (Kind.DATE, Kind.NUMERIC), "group": tuple(Kind)}
_NOTABLE_SECONDS = 10
_CLASSES = (Task.BINARY, Task.MULTICLASS)
_VALIDATIONS = {
    "kfold": ("each fold is scored once",),
    "repeated": ("k-fold, drawn several times",),
    "loo": ("leave one row out at a time",),
    "holdout": ("one split of the training rows",),
}


@dataclass(frozen=True)
class SupervisedForm(SpecForm):
    problem: Problem | None

    headings: ClassVar[dict[str, str]] = SpecForm.headings | {"Problem": _ROWS}

    @property
    def task(self) -> Task | None:
        if self.problem and self.spec.task in (None, self.problem.spec.task):
            return self.problem.task
        return self.spec.task

    @property
    def model(self) -> Model | None:
        return MODELS.get(self.spec.model or (default_model(self.task) if self.task else ""))

    @property
    def can_shuffle(self) -> bool:
        """Whether the split can be switched between the guessed one and shuffled rows."""
        problem = self.problem
        if problem is None or self.spec.group or self.spec.time:
            return self.spec.shuffle
        return self.spec.shuffle or problem.spec.shuffle or is_guessed(problem.split, problem.spec)

    def sections(self) -> dict[str, list[Field]]:
        sections = super().sections()
        sections[_ROWS].append(target_field(self.spec, several=True))
        return sections

    def common_options(self) -> tuple[str, ...]:
        return (*_COMMON, "test_size", "folds", *(["shuffle"] if self.can_shuffle else []))

    def fields_of(self, name: str) -> list[Field]:
        if name == "shuffle" and self.can_shuffle:
            return [self._split_field()]
        return super().fields_of(name)

    def cost(self) -> str:
        from foldwise.engine.trainers import estimate

        if (problem := self.problem) is None:
            return ""
        cost = estimate(problem)
        parts = [count(cost.fits, "fit")] if cost.fits else []
        if cost.seconds >= _NOTABLE_SECONDS:
            parts.append(f"roughly {duration(float(f'{cost.seconds:.1g}'))} of one core")
        return " · ".join((*parts, super().cost(), f"scored by {METRICS[problem.metric].label}"))

    def _split_field(self) -> Field:
        split = self.problem.split if self.problem else Split()
        usual = (not self.spec.shuffle and split_words(split)) or "guessed"
        return Field(
            key="shuffle",
            label="split",
            help=OPTIONS["shuffle"].help if self.spec.shuffle else split_sentence(split),
            text="shuffled" if self.spec.shuffle else "",
            usual=usual,
            remark="whatever groups, time or copies exist" if self.spec.shuffle else split.reason,
            choices={usual: (), "shuffled": ()},
            apply=lambda spec, text: change(spec, {"shuffle": text == "shuffled"}),
        )

    def parameter_fields(self) -> Iterator[tuple[Field, bool]]:
        spec, model = self.spec, self.model
        known = {}
        if model:
            task = self.task if self.task in model.tasks else model.tasks[0]
            known = model.parameters_for(task)
            for name, value in model.in_effect(task, spec.params).items():
                if name in known:
                    field = parameter_field(known[name], spec)
                    if name not in spec.params:
                        field = replace(field, usual=write_value(value))
                    if name == model.always_searches:
                        field = replace(field, usual="searched", remark="")
                    yield field, known[name].common
        for name in spec.params.keys() - known.keys():
            yield unknown_parameter_field(name, spec), True

    def applies(self, name: str) -> bool:
        spec, task, model = self.spec, self.task, self.model
        names = self.problem.features if self.problem else self.table.columns
        kinds = {self.table.columns[own].kind for own in names if own in self.table.columns}
        targets = [own for own in self.table.columns.values() if own.name in self.targets]
        numbers = Kind.NUMERIC in kinds
        return {
            "task": task is not None and task is not Task.MULTILABEL,
            "positive": task is Task.BINARY,
            "threshold": task is Task.BINARY,
            "order": bool(model and model.ordered),
            "budget": spec.model == AUTO,
            "grid": model is not None,
            "bin_target": [own.kind for own in targets] == [Kind.NUMERIC],
            "test_size": not spec.test_file,
            "stratify": task in _CLASSES
            and not (self.problem.split.time if self.problem else spec.time),
            "folds": spec.cv in ("kfold", "repeated"),
            "repeats": spec.cv == "repeated",
            "nested": bool(spec.grid or spec.search or (model and model.always_searches)),
            "trials": spec.search in ("random", "bayes"),
            "weight": model is None or model.weights,
            "encode": bool(kinds & {Kind.CATEGORY, Kind.BOOLEAN})
            and (model is None or model.categories != "codes"),
            "holdout_size": spec.cv == "holdout",
            "self_train": task in _CLASSES
            and bool(self.problem and self.problem.rows_left_out.get("no target")),
            "select_by": task is not Task.MULTILABEL and model is not None,
            "select": task is not Task.MULTILABEL,
            "missing_indicator": numbers,
            "transform": numbers,
            "poly": numbers,
            "splines": numbers,
            "prune_correlated": numbers,
            "target_transform": task is Task.REGRESSION,
            "resample": task in _CLASSES,
            "calibrate": task in _CLASSES and not (model and model.ordered),
            "class_weight": task in _CLASSES
            or (task is Task.MULTILABEL and bool(model and model.class_weight)),
        }.get(name, True)

    def refinements(self, name: str) -> dict[str, Any]:
        model = self.model
        if name in _COLUMN_KINDS:
            return self.column_choices(name, _COLUMN_KINDS[name])
        if name == "model":
            return self._model_choices()
        if name == "task":
            return self._task_choices()
        if name == "grid" and model:
            grid = model.space(self.task or model.tasks[0], 1.0)
            examples = [f"{own}={write_values(values)}" for own, values in grid.items()][:1]
            return {"example": f"such as {''.join(examples)}" if examples else ""}
        plain: dict[str, dict[str, Any]] = {
            "cv": {"choices": _VALIDATIONS},
            "impute": {"usual": "as needed" if model and model.accepts_missing else "median"},
            "encode": {
                "usual": "onehot" if not model or model.categories == "encoded" else "native"
            },
            "scale": {"usual": "standard" if model and model.scales else "none"},
            "select_by": {"usual": "score"},
            "search": {"usual": "grid, if given"},
            "threshold": {"usual": "0.5"},
        }
        return plain.get(name) or self._from_problem(name) or super().refinements(name)

    def _from_problem(self, name: str) -> dict[str, Any]:
        """Return the refinements that come from the built problem, such as the test set's size."""
        problem = self.problem
        if problem is None:
            return {"usual": "by the target"} if name == "metric" else {}
        classes, rows = problem.classes or (), problem.rows
        if name == "positive" and problem.positive is not None:
            return {
                "usual": classes[problem.positive],
                "remark": "" if self.spec.positive else problem.target.positive_reason,
                "choices": dict.fromkeys(classes, ()),
                "typed": False,
            }
        if name == "metric":
            helps = {
                own: (METRICS[own].help,) for own in metrics_for(problem.task, problem.quantile)
            }
            chosen = METRICS[self.spec.metric or problem.metric]
            return {"usual": problem.metric, "choices": helps, "help": chosen.help}
        sealed = f"{count(rows.test, 'row')} sealed, {count(rows.train)} to train on"
        left_out = ", ".join(f"{count(many)} {why}" for why, many in rows.reasons.items())
        outcomes: dict[str, dict[str, Any]] = {
            "test_size": {"remark": sealed},
            "test_file": {"remark": sealed if self.spec.test_file else ""},
            "folds": {"remark": problem.validation.words},
            "order": {
                "usual": ",".join(classes[at] for at in problem.target.order) or "none",
                "example": ",".join(classes),
            },
            "bin_target": {"remark": ", ".join(classes) if self.spec.bin_target else ""},
            "drop_duplicates": {"remark": left_out and f"left out: {left_out}"},
        }
        return outcomes.get(name, {})

    def _model_choices(self) -> dict[str, Any]:
        task = None if self.blamed in ("target", "task", "model") else self.task
        choices = {
            each.name: (_about(each),)
            for each in MODELS.values()
            if task is None or task in each.tasks
        }
        model = self.model
        usual = default_model(self.task) if self.task else "by the target"
        about = {"help": model.help, "remark": model.title} if model else {}
        return {"usual": usual, "choices": choices, **about}

    def _task_choices(self) -> dict[str, Any]:
        def apply(spec: Spec, text: str) -> Spec:
            spec = change(spec, {"task": text, "metric": None, "positive": None, "threshold": None})
            model = MODELS.get(spec.model or "")
            if model and spec.task in (None, *model.tasks):
                return spec
            return replace(spec, model=None, params={}, grid={})

        problem = self.problem
        guess = problem if problem and not problem.spec.task else None
        return {
            "usual": guess.task if guess else "by the target",
            "remark": guess.task_reason if guess and not self.spec.task else "",
            "choices": {
                Task.BINARY: ("one of two classes",),
                Task.MULTICLASS: ("one of several classes",),
                Task.REGRESSION: ("a numeric value",),
            },
            "apply": apply,
        }


def _about(model: Model) -> str:
    lacking = model.install_command and not REPEATABLE.get()
    return f"needs: {model.install_command}" if lacking else model.help
