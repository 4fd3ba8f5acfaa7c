"""The state that the screens share: the open table, the form's spec and the current run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import App
from textual.signal import Signal

from foldwise.charts.look import Look
from foldwise.datasets.samples import SAMPLES
from foldwise.engine import options as spec_options
from foldwise.engine.spec import Spec
from foldwise.errors import FoldwiseError, InputError
from foldwise.runs.store import Store, StoredRun
from foldwise.screens.background import work
from foldwise.screens.key import Key
from foldwise.widgets.appearance import look_of

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.problem import Problem


class Change(Enum):
    TABLE = auto()
    """Another table, or the same file read another way."""
    LOADING = auto()
    """Reading began, went on, gave a preview or failed."""
    SPEC = auto()
    PROBLEM = auto()
    """The spec was posed against the table, and gave a problem or an error."""
    RUN = auto()
    """Another run is current, or the current one began, ended or was changed."""
    PROGRESS = auto()
    """A job, current or not, went on."""
    LOOK = auto()


class Session:
    """Screens read these attributes, change them through the methods, and follow `changed`."""

    def __init__(
        self,
        app: App[Any],
        store: Store,
        keys: Mapping[str, Key],
        defaults: Mapping[str, Any],
    ) -> None:
        # Both of these act on the session, and so import it.
        from foldwise.screens.loading import Loading
        from foldwise.screens.training import Training

        self.app, self.store, self.keys, self.defaults = app, store, keys, defaults
        self.changed: Signal[Change] = Signal(app, "changed")
        self.spec: Spec = spec_options.make_spec(defaults)
        self.mistakes: dict[str, str] = {}
        """Why what is typed in some of the form's fields is not in the spec, by field."""
        self.table: Table | None = None
        self.test_table: Table | None = None
        self.problem: Problem | None = None
        """While `posing`, that of an earlier spec."""
        self.problem_error: FoldwiseError | None = None
        self.posing = False
        self.run: StoredRun | None = None
        self.loading = Loading(self)
        self.training = Training(self)
        self._when_posed: Callable[[], None] | None = None
        self._test_source: object = None

    @property
    def look(self) -> Look:
        return look_of(self.app)

    def tell(self, *changes: Change) -> None:
        for change in changes:
            self.changed.publish(change)

    def go(self, screen: str) -> None:
        """Show data, explore, model, results or runs."""
        self.app.switch_mode(screen)

    def change(self, options: Mapping[str, Any]) -> None:
        """Replace options of the spec, or raise an InputError and leave it as it was."""
        self.set_spec(spec_options.change(self.spec, options))

    def add(self, options: Mapping[str, Any]) -> None:
        """Apply an alert's fix."""
        self.set_spec(spec_options.add(self.spec, options))

    def set_spec(self, spec: Spec) -> None:
        """Put `spec` in the form. If it reads another file, or reads differently, read that."""
        spec = replace(spec, file=located(spec.file), test_file=located(spec.test_file))
        if (spec.file, spec.reading) != (self.spec.file, self.spec.reading):
            self.loading.read(spec)
        elif spec != self.spec:
            self.hold(spec, self.table)

    def hold(self, spec: Spec, table: Table | None) -> None:
        """Take `spec` and the table that it reads as they are, and pose them."""
        self.spec = spec
        if table is not self.table:
            self.table, self.problem, self.problem_error = table, None, None
            self.tell(Change.TABLE)
        self.tell(Change.SPEC)
        if not self.loading.busy:
            self._pose()

    def start(self, spec: Spec | None = None) -> None:
        """Train the form's spec in the background, after putting `spec` there if it is given."""
        if spec is not None:
            self.set_spec(spec)
        self.training.start()

    def select(self, run: StoredRun | None) -> None:
        """Make `run` the current one. Selecting it again tells the screens that it has changed."""
        self.run = run
        if run is not None:
            self.training.watch(run)
        self.tell(Change.RUN)

    def when_posed(self, then: Callable[[], None] | None) -> None:
        """Call `then`, in place of any earlier one, once the table is read and the spec posed."""
        self._when_posed = then
        if then and not (self.posing or self.loading.busy):
            self._when_posed = None
            then()

    def _pose(self) -> None:
        table, spec, test_table = self.table, self.spec, self.test_table
        test_source = (table, spec.test_file)
        stale = test_source != self._test_source

        def pose() -> tuple[Problem | None, Table | None]:
            if table is None or not spec.target:
                return None, None if stale else test_table
            from foldwise.engine.problem import pose

            test = _read_test_table(spec) if stale or test_table is None else test_table
            return pose(table, spec, test), test

        def posed(found: tuple[Problem | None, Table | None]) -> None:
            self.test_table, self._test_source = found[1], test_source
            self._settle(found[0], None)

        self.posing = True
        failed = partial(self._settle, None)
        work(self.app, pose, posed, group="pose", failed=failed, tables=table is not None)

    def _settle(self, problem: Problem | None, error: FoldwiseError | None) -> None:
        self.problem, self.problem_error, self.posing = problem, error, False
        self.tell(Change.PROBLEM)
        self.when_posed(self._when_posed)


def located(file: str | None) -> str | None:
    """Return a sample's name as it is, and a path so that it holds from any folder."""
    if file is None or (file in SAMPLES and not Path(file).is_file()):
        return file
    try:
        return str(Path(file).expanduser().absolute())
    except RuntimeError:  # no such user: reading says that there is no such file
        return file


def _read_test_table(spec: Spec) -> Table | None:
    from foldwise.datasets.read import read_table

    if spec.test_file is None:
        return None
    try:
        return read_table(spec.test_file, spec.reading)
    except InputError as error:
        raise InputError(str(error), "test_file") from None
