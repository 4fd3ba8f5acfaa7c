"""One run's folder, and reading what is in it."""

from __future__ import annotations

import hashlib
import time
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from foldwise.engine.result import RunResult
from foldwise.engine.spec import Spec
from foldwise.errors import InputError, RunError, StoreError, suggest
from foldwise.registry import find_analysis
from foldwise.runs.store.files import (
    DamagedError,
    read_json,
    size_of,
    write_json,
)
from foldwise.runs.store.header import (
    HEADER,
    Header,
    engine_digest,
    installed_versions,
    read_header,
)
from foldwise.runs.store.liveness import STATE, current_state
from foldwise.runs.store.names import check_name
from foldwise.runs.store.state import RunSummary, State, Status
from foldwise.runs.store.tables import Tables

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.explanations import Arguments, Explanation
    from foldwise.engine.predictions import Array
    from foldwise.engine.units import Candidate
    from foldwise.registry import Analysis

ACCOUNT = "table.json"
TEST_ACCOUNT = "test-table.json"
STEPS = "steps.json"
TEST_STEPS = "test-steps.json"
VERSIONS = "versions.json"
RESULT = "result.json"
MODEL = "pipeline.joblib"
EXPLANATIONS = "explanations"
JOURNAL = "journal"
CANCEL = "cancel"
SKIP = "skip"
EDITING = "editing"
_POLL = 0.05


class DeletedError(StoreError):
    """A run that was still in use here has been deleted elsewhere."""

    title = "The run is gone"


class StoredRun:
    """A run in the store. Only `model` unpickles; a damaged file is a `StoreError`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name
        self._spec: tuple[Header, Spec] | None = None
        self.cache: dict[str, Any] = {}
        """What this process has loaded or computed of the run, such as its problem and model."""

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
        header = read_header(self.folder / HEADER)
        try:
            find_analysis(header.analysis)
        except InputError as error:
            raise StoreError(f"Run {self.id} cannot be opened here. {error}") from error
        return header

    @property
    def analysis(self) -> Analysis:
        return find_analysis(self.header.analysis)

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
        """Seconds since 1970. A damaged run gives its folder's time."""
        try:
            return self.header.created
        except StoreError:
            return self.folder.stat().st_mtime if self.folder.exists() else 0.0

    def state(self) -> State:
        """Return the run's current state. Cheap enough to poll, and never raises."""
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
            analysis=header.analysis,
            model=header.model,
            target=", ".join(header.target) or None,
            table=header.table_name,
            task=header.task,
            metric=header.metric or None,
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
        check_name(self.root, name, self.id)
        self.amend(replace(self.spec, name=name or None))

    def move(self, *, jobs: int | None, cluster: str | None, fit_timeout: float | None) -> None:
        """Change where and how the rest of an unfinished run is fitted."""
        self.amend(replace(self.spec, jobs=jobs, cluster=cluster, fit_timeout=fit_timeout))

    def amend(self, spec: Spec) -> None:
        """Replace the stored spec. The change must not affect anything that was fitted."""
        header = self.header.with_spec(spec)
        write_json(self.folder / HEADER, header)
        self.header = header

    @property
    def has_result(self) -> bool:
        """Whether it has finished, is at a slow final fit, or has stopped with a best so far."""
        return (self.folder / RESULT).exists() or self.state().status is Status.DONE

    def wait_for_model(self) -> None:
        """Wait for the final fit, if the result was stored ahead of it."""
        while self.state().awaits_model:
            time.sleep(_POLL)

    def result(self) -> Any:
        """Return what the run found, or raise a `RunError` that says why there is nothing."""
        self.check_present()
        analysis = self.analysis  # refuses a newer format
        if self.has_result:
            return analysis.read_result(self)
        state = self.state()
        if state.status.active:
            advice = f"`foldwise show {self.id} --follow` waits for it."
            raise RunError(f"Run {self.id} is still {state.status}. {advice}")
        cause = state.cause or f"`foldwise resume {self.id}` continues it."
        raise RunError(f"Run {self.id} has no result ({state.status}). {cause}")

    def document(self) -> dict[str, Any]:
        """Return the JSON values that `show --json` prints. Every key is there at every status."""
        state, header = self.state(), self.header
        progress = {"done": state.done, "total": state.total, "seconds_left": state.seconds_left}
        parts = {
            "run": self.id,
            "name": header.name,
            "status": state.status,
            "cause": state.cause,
            "progress": progress,
            "seconds": state.seconds,
            "table": header.table_name,
            **self.analysis.json_keys(self),
            "analysis": header.analysis,
        }
        # Encoding and decoding turns NaN into null and tuples into lists.
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(parts))
        return plain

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
        return self._table(self.header.table, ACCOUNT, STEPS)

    def test_table(self) -> Table | None:
        digest = self.header.test_table
        return self._table(digest, TEST_ACCOUNT, TEST_STEPS) if digest else None

    def _table(self, digest: str, account: str, steps: str) -> Table:
        tables = Tables(self.root)
        table = tables.load(digest, self._account(account))
        # The run's own table is damaged without its steps. A test table may have had none.
        has_steps = steps == STEPS and any(map(self.header.options.get, ("join", "derive")))
        if not (has_steps or (self.folder / steps).exists()):
            return table
        from foldwise.runs.store.recipes import read_steps

        return read_steps(self.folder / steps, table, tables)

    def _account(self, name: str) -> bytes:
        return bytes(read_json(self.folder / name, msgspec.Raw))

    def problem(self) -> Any:
        """Return the run's rows, columns and other decisions, as they were made when it began."""
        if "problem" not in self.cache:
            self.cache["problem"] = self.analysis.restore(self)
        return self.cache["problem"]

    def arrays(self, name: str) -> dict[str, Array]:
        """Return one of the groups of arrays that the run stored with its result."""
        from foldwise.runs.store.parquet import read_arrays

        return read_arrays(self.folder / f"{name}.parquet")

    def model(self) -> Any:
        """Return the fitted model."""
        return self.analysis.load_model(self)

    @property
    def from_another_release(self) -> bool:
        """Whether it was trained by a foldwise that may have fitted its model differently."""
        trained, now = self.versions().get("foldwise"), installed_versions().get("foldwise")
        return self.header.is_migrated or trained != now

    def explanation(self, name: str, args: Arguments | None = None) -> Any:
        """Return a stored explanation, or None until `requests.explain` has computed it."""
        found = self.find_explanation(name)
        path = self.explanation_path(found, self.result(), args or {})
        try:
            return found.decode(path.read_bytes())
        except (OSError, ValueError):
            return None  # a damaged one is computed again

    def find_explanation(self, name: str) -> Explanation[Any]:
        if usual := self.analysis.usual_explanations.get(name):
            return usual
        known = self.analysis.explanations
        if name not in known:
            raise InputError(f'There is no explanation "{name}". {suggest(name, known)}')
        return known[name]

    def explanation_path(self, found: Explanation[Any], result: RunResult, args: Arguments) -> Path:
        return self.folder / EXPLANATIONS / f"{found.key(result, args)}-{engine_digest()}.json"

    def looks(self) -> int:
        """Return how often this run's test rows, or most of them, have been scored by any run."""
        return self.analysis.looks(self)


def skip_name(candidate: Candidate) -> str:
    """Return the name of the file that says that a candidate is skipped."""
    return hashlib.sha256(candidate.key.encode()).hexdigest()[:24]
