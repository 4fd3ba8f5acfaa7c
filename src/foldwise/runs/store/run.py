"""One run's folder, and reading what is in it."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from foldwise.engine.result import Result
from foldwise.engine.spec import Spec
from foldwise.errors import InputError, RunError, StoreError, suggest
from foldwise.runs.store import migration
from foldwise.runs.store.files import (
    DamagedError,
    read_json,
    size_of,
    write_json,
)
from foldwise.runs.store.header import Header, engine_digest, installed_versions, read_header
from foldwise.runs.store.liveness import STATE, current_state
from foldwise.runs.store.state import RunSummary, State, Status
from foldwise.runs.store.tables import Tables

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.explanations import Arguments, Explanation
    from foldwise.engine.predictions import Predictions
    from foldwise.engine.problem.problem import Problem
    from foldwise.engine.units import Candidate

HEADER = "run.json"
ACCOUNT = "table.json"
TEST_ACCOUNT = "test-table.json"
VERSIONS = "versions.json"
RESULT = "result.json"
PREDICTIONS = "predictions.parquet"
TEST_PREDICTIONS = "test-predictions.parquet"
PIPELINE = "pipeline.joblib"
REFITS = "refits"
RETRAINED = "retrained"
EXPLANATIONS = "explanations"
JOURNAL = "journal"
CANCEL = "cancel"
SKIP = "skip"


class DeletedError(StoreError):
    """A run that was still in use here has been deleted elsewhere."""

    title = "The run is gone"


class StoredRun:
    """A run in the store. Only `pipeline` unpickles; a damaged file is a `StoreError`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name
        self._spec: tuple[Header, Spec] | None = None
        self._problem: Problem | None = None
        self._model: tuple[object, Any] = (None, None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StoredRun) and other.folder == self.folder

    def __hash__(self) -> int:
        return hash(self.folder)

    def __repr__(self) -> str:
        return f"StoredRun({self.id})"

    @property
    def root(self) -> Path:
        """The store's folder."""
        return self.folder.parents[1]

    @cached_property
    def header(self) -> Header:
        return self._read_header()

    def _read_header(self) -> Header:
        self.check_present()
        return read_header(self.folder / HEADER)

    def check_present(self) -> None:
        if not self.folder.exists():
            raise DeletedError(f"Run {self.id} was deleted. Choose another, or train it again.")

    @property
    def spec(self) -> Spec:
        """The spec as it is now: another process may have named the run or set its threshold."""
        self.header = self._read_header()
        if self._spec is None or self._spec[0] != self.header:
            try:
                spec = self.header.spec()
            except (InputError, msgspec.ValidationError) as error:
                raise StoreError(f"The spec of run {self.id} cannot be used: {error}") from error
            self._spec = (self.header, spec)
        return self._spec[1]

    @property
    def created(self) -> float:
        """Seconds since 1970. Known even of a damaged run."""
        try:
            return self.header.created
        except StoreError:
            return self.folder.stat().st_mtime if self.folder.exists() else 0.0

    def state(self) -> State:
        """Return where the run stands now. Cheap enough to poll, and never raises."""
        try:
            return current_state(self.folder)
        except StoreError as error:
            cause = str(error)
            if not self.folder.exists():
                cause = "The run was deleted."
            elif isinstance(error, DamagedError):
                cause = f"{self.folder / STATE} is damaged. `foldwise resume {self.id}` mends it."
            return State(status=Status.FAILED, cause=cause)

    def summary(self) -> RunSummary:
        """Return the run's line in a list. A run that cannot be read is failed, with the cause."""
        try:
            header = self.header
        except StoreError as error:
            return RunSummary(
                run=self.id, status=Status.FAILED, created=self.created, cause=str(error)
            )
        state = self.state()
        return RunSummary(
            run=self.id,
            status=state.status,
            name=header.name,
            model=header.model,
            target=", ".join(header.target),
            table=header.table_name,
            task=header.task,
            metric=header.metric,
            score=state.score,
            done=state.done,
            total=state.total,
            created=header.created,
            seconds=state.seconds,
            bytes=size_of(self.folder),
            cause=state.cause,
        )

    @property
    def name(self) -> str | None:
        try:
            return self.header.name
        except StoreError:
            return None

    def rename(self, name: str | None) -> None:
        from foldwise.runs.store.names import check_name

        check_name(self.root, name, self.id)
        self.amend(replace(self.spec, name=name or None))

    def move(self, *, jobs: int | None, cluster: str | None, fit_timeout: float | None) -> None:
        """Change where and how the rest of an unfinished run is fitted."""
        self.amend(replace(self.spec, jobs=jobs, cluster=cluster, fit_timeout=fit_timeout))

    def amend(self, spec: Spec) -> None:
        """Store a spec that differs from the run's in nothing that was fitted."""
        header = self.header.with_spec(spec)
        write_json(self.folder / HEADER, header)
        self.header = header

    @property
    def has_result(self) -> bool:
        """True of a finished run, and of a cancelled one that had a best so far."""
        return (self.folder / RESULT).exists() or self.state().status is Status.DONE

    def result(self) -> Result:
        """Return what the run found, or raise a `RunError` that says why there is nothing."""
        self.check_present()
        _ = self.header  # refuses a newer format
        if self.has_result:
            result = read_json(self.folder / RESULT, Result)
            return migration.completed(result, self.header) if self.header.is_migrated else result
        state = self.state()
        if state.status.active:
            advice = f"`foldwise show {self.id} --follow` waits for it."
            raise RunError(f"Run {self.id} is still {state.status}. {advice}")
        cause = state.cause or f"`foldwise resume {self.id}` continues it."
        raise RunError(f"Run {self.id} has no result ({state.status}). {cause}")

    def document(self) -> dict[str, Any]:
        """Return the run as the JSON values that `show --json` prints."""
        from foldwise.runs.results.document import document

        return document(self)

    def versions(self) -> dict[str, str]:
        """Return the versions of Python and the libraries that trained the run."""
        versions = read_json(self.folder / VERSIONS, dict[str, str])
        if not {"scikit-learn", "pandas"} <= versions.keys():
            raise StoreError(f"{self.folder / VERSIONS} is damaged. Train run {self.id} again.")
        return versions

    def account(self) -> bytes:
        """Return how the table was read, as `datasets.storage.account_of` wrote it."""
        return self._account(ACCOUNT)

    def table(self) -> Table:
        return Tables(self.root).load(self.header.table, self.account())

    def test_table(self) -> Table | None:
        digest = self.header.test_table
        return Tables(self.root).load(digest, self._account(TEST_ACCOUNT)) if digest else None

    def _account(self, name: str) -> bytes:
        return bytes(read_json(self.folder / name, msgspec.Raw))

    def problem(self) -> Problem:
        """Return the run's rows, columns and folds, as they were decided when it began."""
        if self._problem is None:
            self._problem = self._restored()
        return self._problem

    def _restored(self) -> Problem:
        from foldwise.engine.setup.build_problem import restore
        from foldwise.runs.store.decisions import DECISIONS, read_decisions, write_decisions

        if self.header.is_migrated and not (self.folder / DECISIONS).exists():
            from foldwise.analyses.supervised.recovery import recover

            problem = recover(self)
            with suppress(StoreError):  # a read-only store recovers it each time
                write_decisions(self.folder, problem)
            return problem
        spec = self.header.with_own_parameters(self.spec)
        return restore(self.table(), spec, self.test_table(), read_decisions(self.folder))

    def predictions(self, *, test: bool = False) -> Predictions:
        """Return the out-of-fold predictions, or those of the opened test set."""
        from foldwise.runs.store.parquet import read_predictions

        opened = self.result().test
        if test and opened is None:
            raise InputError(f"The test set of run {self.id} is sealed. Open it with --test.")
        return read_predictions(self.folder / (TEST_PREDICTIONS if test else PREDICTIONS))

    def pipeline(self, *, all_rows: bool | None = None) -> Any:
        """Return the fitted model: by default the one of all rows, if the run was retrained.

        Where `refit_reason` gives one, the model is fitted anew from the stored spec and table.
        So is a deferred one, the first time.
        """
        from foldwise.analyses.supervised.pipelines import load_pipeline

        all_rows = self.retrained if all_rows is None else all_rows
        wanted = self._model_key(all_rows)
        if self._model[0] != wanted:
            self._model = (wanted, load_pipeline(self, all_rows=all_rows))
        return self._model[1]

    def keep_at_hand(self, problem: Problem, pipeline: Any) -> None:
        """Spare the process that has just trained the run from loading it."""
        self._problem = problem
        if pipeline is not None:
            self._model = (self._model_key(False), pipeline)

    @property
    def has_model_at_hand(self) -> bool:
        return self._model[0] == self._model_key(False)

    def _model_key(self, all_rows: bool) -> object:
        result = self.result()
        return all_rows, result.chosen, result.blend, result.threshold, self.spec.threshold

    @property
    def retrained(self) -> bool:
        """Whether predictions come from a model fitted on the test rows too."""
        return (self.folder / RETRAINED).exists()

    @property
    def from_another_release(self) -> bool:
        """Whether it was trained by a foldwise that may have fitted its model differently."""
        trained, now = self.versions().get("foldwise"), installed_versions().get("foldwise")
        return self.header.is_migrated or trained != now

    def refit_reason(self) -> str | None:
        """Return, as a note for the user, why `pipeline` cannot use the model as trained."""
        trained, now = self.versions(), installed_versions()
        models = (self.header.model, *(member.model for member in self.result().blend))
        for name in ("scikit-learn", "imbalanced-learn", "lightgbm", "xgboost", "xgboost-cpu"):
            matters = name == "scikit-learn" or name.startswith(models)
            matters |= name == "imbalanced-learn" and self.spec.preparation.resample is not None
            if matters and name in now and trained.get(name) != now[name]:
                return (
                    f"Run {self.id} was trained with {name} {trained.get(name)} and this is "
                    f"{now[name]}, so its model was refitted from the stored spec and table."
                )
        if self.result().deferred and self.from_another_release:
            return (
                f"Run {self.id} was scored by foldwise {trained.get('foldwise')}, and its final "
                "model is fitted by this release."
            )
        if not ((self.folder / PIPELINE).exists() or self.result().deferred):
            return f"Run {self.id} has no final model, so its best candidate was refitted."
        return None

    def explanation(self, name: str, args: Arguments | None = None) -> Any:
        """Return a stored explanation, or None until `requests.explain` has computed it."""
        found = find_explanation(name)
        path = self.explanation_path(found, self.result(), args or {})
        try:
            return found.decode(path.read_bytes())
        except (OSError, ValueError):
            return None  # a damaged one is as good as none: it is computed again

    def explanation_path(self, found: Explanation[Any], result: Result, args: Arguments) -> Path:
        return self.folder / EXPLANATIONS / f"{found.key(result, args)}-{engine_digest()}.json"

    def looks(self) -> int:
        """Return how often this run's test rows, or most of them, have been scored by any run."""
        from foldwise.analyses.supervised.looks import count_looks

        return count_looks(self)

    def count_look(self, result: Result) -> int:
        """Record a look, once for each model and threshold of this run, and return the count."""
        from foldwise.analyses.supervised.looks import record_look

        seen = [result.params, result.chosen, result.blend, result.threshold]
        record_look(self, msgspec.json.encode(seen))
        return self.looks()


def find_explanation(name: str) -> Explanation[Any]:
    from foldwise.engine.explanations import explanations

    if name not in explanations():
        raise InputError(f'There is no explanation "{name}". {suggest(name, explanations())}')
    return explanations()[name]


def skip_name(candidate: Candidate) -> str:
    """Return the name of the file that says that a candidate is skipped."""
    return hashlib.sha256(candidate.key.encode()).hexdigest()[:24]
