"""The half of an analysis that uses a finished run: its JSON, views, predictions and exports."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar, Generic

from foldwise.errors import InputError
from foldwise.registry import T, defined_in

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import TypeVar

    from foldwise.codegen.source import Source
    from foldwise.datasets import read
    from foldwise.datasets.reading import ReadOptions
    from foldwise.engine.explanations import Arguments, Explanation
    from foldwise.engine.result import RunResult
    from foldwise.exports.data_files import DataFile, DataUse
    from foldwise.exports.report.sections import ReportFacts
    from foldwise.exports.script import Section
    from foldwise.runs.results.predicting import BatchPrediction
    from foldwise.runs.store.run import StoredRun
    from foldwise.views.blocks import Block
    from foldwise.views.result_view import ResultView, RunContext

    R = TypeVar("R", bound=RunResult, default=Any)
else:
    from typing import TypeVar

    R = TypeVar("R")


class Output(Generic[R]):
    """Extend `Analysis`, which includes this.

    Views and explanations are found in the module of the analysis's class, and in the modules or
    packages `views` and `explanations` beside it.
    """

    result_type: type[R]
    """A frozen dataclass that extends `RunResult`."""
    tabs: ClassVar[tuple[str, ...]] = ("Overview",)
    """The order of its views' groups. Any others follow."""
    preloads: ClassVar[tuple[str, ...]] = ()
    """The slow modules that its fits import, such as "sklearn.cluster"."""
    has_test_set: ClassVar[bool] = False
    """Whether it seals rows. If so, write `open_test`, and obey `header.open_test`."""
    has_what_if: ClassVar[bool] = False
    """Whether the app predicts a row of typed values."""
    exports_model: ClassVar[bool] = False
    """Whether its fitted model takes a DataFrame of the features, and so can be used by itself."""
    tables: ClassVar[tuple[str, ...]] = ()
    """The kinds of export in `exports.formats` whose rows its `exported_rows` gives."""

    def __init__(self, name: str) -> None:
        self.name = name

    def preload(self) -> None:
        for module in self.preloads:
            import_module(module)

    def _defined(self, part: str, kind: type[T]) -> list[T]:
        module = sys.modules[type(self).__module__]
        found = [value for value in vars(module).values() if isinstance(value, kind)]
        beside = f"{module.__package__}.{part}"
        return (
            found + defined_in(beside, kind) if module.__package__ and find_spec(beside) else found
        )

    def _overrides(self, *methods: str) -> bool:
        return any(getattr(type(self), name) is not getattr(Output, name) for name in methods)

    # The result

    def read_result(self, run: StoredRun) -> R:
        from foldwise.runs.store.files import read_json
        from foldwise.runs.store.run import RESULT

        return read_json(run.folder / RESULT, self.result_type)

    def json_keys(self, run: StoredRun) -> dict[str, Any]:
        """Return its part of a run's JSON: the result's fields, null until there is a result."""
        keys: dict[str, Any] = dict.fromkeys(each.name for each in fields(self.result_type))
        keys |= {name: getattr(run.header, name) for name in ("model", "metric") if name in keys}
        return keys | (vars(run.result()) if run.has_result else {"alerts": []})

    def headline(self, result: R, width: int = 200) -> str:
        """Return what was found in which rows, as one line within `width`."""
        from foldwise.views.summary import headline

        return headline(result, width)

    def model_words(self, run: StoredRun) -> str:
        """Return the model in a few words, such as `ridge, alpha=10`."""
        return run.header.model

    def can_open_test(self, result: R) -> bool:
        """Return whether the test set is still sealed: by default, until `result.test` is set."""
        is_sealed = getattr(result, "test", None) is None
        return self.has_test_set and bool(result.rows.test) and is_sealed

    def can_shuffle(self, run: RunContext[R]) -> bool:
        """Return whether a run can be repeated with shuffled rows, or with the guessed split."""
        return False

    def open_test(self, run: StoredRun) -> R:
        """Score the sealed test set, and return the new result."""
        raise InputError(f"A run of {self.name} has no test set to open.")

    def as_if_opened(self, result: R) -> R:
        """Return a result that has the views which opening the test set would give it."""
        return result

    def looks(self, run: StoredRun) -> int:
        """Return how often the run's test rows have been scored, by this run or others."""
        from foldwise.analyses.looks import count_looks

        return count_looks(run) if self.has_test_set else 0

    # Views

    def views(self) -> list[ResultView]:
        """Return its own views. It gets a plain `overview` and `alerts` unless it defines them."""
        from foldwise.views.result_view import ResultView
        from foldwise.views.summary import alerts, overview

        return [overview, alerts, *self._defined("views", ResultView)]

    def printed(self, run: RunContext[R]) -> tuple[Block, ...]:
        """Return what a command prints of a finished run."""
        from foldwise.views.summary import printed

        return printed(run)

    @cached_property
    def explanations(self) -> Mapping[str, Explanation[Any]]:
        """What views may ask the worker to compute. Each is a function of a `StoredRun`."""
        from foldwise.engine.explanations import Explanation

        return {found.name: found for found in self._defined("explanations", Explanation)}

    @cached_property
    def usual_explanations(self) -> Mapping[str, Explanation[Any]]:
        """The eager explanations and any others, where those are quicker to import than all."""
        return self.explanations

    def explain(self, run: StoredRun, name: str, args: Arguments) -> Any:
        """Compute an explanation and store it."""
        from foldwise.runs.results.saving import save_explanation

        return save_explanation(run, run.result(), run, run.find_explanation(name), args)

    # The fitted model

    @property
    def can_predict(self) -> bool:
        return self._overrides("apply", "predict")

    def apply(self, run: StoredRun, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the columns that `predict` adds to some rows, typed as the run's features."""
        raise NotImplementedError

    def predict(self, run: StoredRun, source: read.Source, reading: ReadOptions) -> BatchPrediction:
        """Return one pass of `apply` over a source."""
        from foldwise.runs.results.predicting import BatchPrediction

        if not self.can_predict:
            raise InputError(f"A run of {self.name} has nothing to predict for new rows.")
        run.result()  # raises if the run has no result
        return BatchPrediction(run, source, reading)

    def load_model(self, run: StoredRun) -> Any:
        from foldwise.analyses.refitting import refitted
        from foldwise.runs.store.pickles import read_model
        from foldwise.runs.store.run import MODEL

        result, path = run.result(), run.folder / MODEL
        if not path.exists():
            raise InputError(f"Run {run.id} has no fitted model.")
        if run.cache.get("model", [None])[0] != result:
            model = refitted(run) if self.refit_reason(run) else read_model(path, "Run it again.")
            run.cache["model"] = (result, model)
        return run.cache["model"][1]

    def exported_model(self, run: StoredRun) -> Any:
        """Return the model as users get it, from `export` and from Python."""
        return run.model()

    def refit_reason(self, run: StoredRun) -> str | None:
        """Return why the model is not the one that was stored, if it is not."""
        from foldwise.runs.store.header import installed_versions

        then, now = (own["scikit-learn"] for own in (run.versions(), installed_versions()))
        if then == now:
            return None
        return (
            f"Run {run.id} was fitted with scikit-learn {then} and this is {now}, so its model "
            "was refitted from the stored spec and table."
        )

    def model_notes(self, run: StoredRun) -> tuple[str, ...]:
        """Return what someone who takes the model should know of it."""
        return tuple(filter(None, [self.refit_reason(run)]))

    # Exports

    @property
    def exports(self) -> tuple[str, ...]:
        """The kinds of export that its runs have."""
        code = ("script", "notebook") if self._overrides("script") else ()
        held_out = ("predictions",) if self._overrides("held_out_rows") else ()
        model = ("model",) if self.exports_model else ()
        return (*self.tables, *code, *model, "report", *held_out, "spec")

    def exported_rows(self, run: StoredRun, kind: str) -> Iterable[pd.DataFrame]:
        """Return the rows of an export that is a table, in one or more parts."""
        return [self.held_out_rows(run)]

    def held_out_rows(self, run: StoredRun) -> pd.DataFrame:
        """Return the rows that the run scored, each with its held-out prediction."""
        raise NotImplementedError

    def script(self, run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
        """Return code that repeats the run without foldwise, after `exports.script.opening`."""
        raise NotImplementedError

    def data_used(self, run: StoredRun) -> DataUse:
        """Return the columns and rows that the script needs."""
        from foldwise.exports.data_files import usual_data

        return usual_data(run)

    def report_facts(self, run: StoredRun) -> ReportFacts:
        """Return what the report says of the run, beside its views."""
        from foldwise.exports.report.sections import usual_facts

        return usual_facts(run)
