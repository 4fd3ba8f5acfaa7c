"""The state that the screens share: the open table, the form's spec and the current run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from textual.app import App
from textual.signal import Signal

from foldwise.charts.look import Look
from foldwise.engine import options as spec_options
from foldwise.engine.spec import Spec
from foldwise.errors import FoldwiseError, InputError
from foldwise.registry import find_analysis
from foldwise.screens.background import work
from foldwise.screens.idle import Idle
from foldwise.screens.key import Key
from foldwise.widgets.appearance import look_of

if TYPE_CHECKING:
    from foldwise.analyses.base import Analysis
    from foldwise.datasets.table import Table
    from foldwise.runs.store.root import Store, StoredRun

LEADERBOARD = "leaderboard"
"""The name of the leaderboard screen, which has no tab in the top bar."""


class Change(Enum):
    """The parts of the session that a screen can be told have changed."""

    TABLE = auto()
    """Another table is open, or the same file was read with other options."""
    LOADING = auto()
    """Reading started, progressed, gave a preview or failed."""
    SPEC = auto()
    PROBLEM = auto()
    """Building the problem from the spec and the table finished, or failed."""
    RUN = auto()
    """Another run is current, or the current one started, ended or was edited."""
    PROGRESS = auto()
    """Any job made progress."""
    LOOK = auto()
    """The theme changed."""


class SessionState:
    """The values that the screens show. Every change is published on the signal `changed`."""

    def __init__(self, app: App[Any], keys: Mapping[str, Key], defaults: Mapping[str, Any]) -> None:
        self.app, self.keys, self.defaults = app, keys, defaults
        self.changed: Signal[Change] = Signal(app, "changed")
        self.idle = Idle()
        self.spec: Spec = spec_options.make_spec(defaults)
        self.field_errors: dict[str, str] = {}
        """The error message for each form field whose text is invalid, and so not in the spec."""
        self.table: Table | None = None
        self.test_table: Table | None = None
        self.problem: Any = None
        """The result of `analysis.setup`. While `building`, it is still the previous spec's."""
        self.problem_error: FoldwiseError | None = None
        self.building = False
        self.run: StoredRun | None = None
        self.read_progress: float | None = None
        """The fraction of the file that has been read, or None when nothing is being read."""
        self._when_built: Callable[[], None] | None = None
        self._test_source: object = None

    @cached_property
    def store(self) -> Store:
        from foldwise.runs.store.root import Store  # after the first frame

        return Store()

    @property
    def analysis(self) -> Analysis:
        """The analysis that the form is for."""
        return find_analysis(self.spec.analysis)

    @property
    def is_reading(self) -> bool:
        return self.read_progress is not None

    @property
    def lacks_table(self) -> bool:
        """Whether no table is open, and none is being read."""
        return self.table is None and not self.is_reading

    @property
    def look(self) -> Look:
        return look_of(self.app)

    def publish(self, *changes: Change) -> None:
        for change in changes:
            self.changed.publish(change)

    def go(self, screen: str) -> None:
        """Show data, explore, model, results, runs or the leaderboard."""
        self.app.switch_mode(screen)

    def set_table(self, spec: Spec, table: Table | None) -> None:
        """Set the spec and its table, and build their problem in the background."""
        if spec.analysis != self.spec.analysis:
            self.problem = self.problem_error = None
        self.spec = spec
        if table is not self.table:
            self.table, self.problem, self.problem_error = table, None, None
            self.publish(Change.TABLE)
        self.publish(Change.SPEC)
        if not self.is_reading:
            self._build_problem()

    def when_built(self, then: Callable[[], None] | None) -> None:
        """Call `then` once the table is read and the problem built. It replaces any earlier one."""
        self._when_built = then
        if then and not (self.building or self.is_reading):
            self._when_built = None
            then()

    def _build_problem(self) -> None:
        table, spec, analysis = self.table, self.spec, self.analysis
        if table is None or (analysis.needs_target and not spec.target):
            self.app.workers.cancel_group(self.app, "problem")
            self._set_problem(None, None)
            return
        test_source = (table, spec.test_file)
        known = self.test_table if test_source == self._test_source else None

        def build() -> tuple[Any, Table | None]:
            test_table = known or _read_test_table(spec, table)
            return analysis.setup(table, spec, test_table), test_table

        def built(found: tuple[Any, Table | None]) -> None:
            self.test_table, self._test_source = found[1], test_source
            self._set_problem(found[0], None)

        self.building = True
        work(self.app, build, built, group="problem", failed=partial(self._set_problem, None))

    def _set_problem(self, problem: Any, error: FoldwiseError | None) -> None:
        self.problem, self.problem_error, self.building = problem, error, False
        self.publish(Change.PROBLEM)
        self.when_built(self._when_built)


def _read_test_table(spec: Spec, like: Table) -> Table | None:
    from foldwise.recipe.read import read_shaped

    if spec.test_file is None:
        return None
    try:
        return read_shaped(spec.test_file, spec.reading, spec.recipe, like=like)
    except InputError as error:
        raise InputError(str(error), "test_file") from None
