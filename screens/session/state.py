"""The state that the screens share: the open table, the form's spec and the current run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from textual.app import App
from textual.signal import Signal

from foldwise.charts.look import Look
from foldwise.engine import options as spec_options
from foldwise.engine.spec import Spec
from foldwise.errors import FoldwiseError, InputError
from foldwise.screens.background import work
from foldwise.screens.key import Key
from foldwise.screens.session.change import Change
from foldwise.screens.session.loading import Loading
from foldwise.screens.session.places import located
from foldwise.widgets.appearance import look_of

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.problem.problem import Problem
    from foldwise.runs.store.root import Store, StoredRun
    from foldwise.screens.session.comparing import Comparing
    from foldwise.screens.session.training import Training


__all__ = ["LEADERBOARD", "Change", "Session"]

LEADERBOARD = "leaderboard"
"""The name of the screen that has no tab."""


class Session:
    """Screens read these attributes, change them through the methods, and follow `changed`.

    The store and its jobs are imported at their first use, which is after the first frame.
    """

    def __init__(self, app: App[Any], keys: Mapping[str, Key], defaults: Mapping[str, Any]) -> None:
        self.app, self.keys, self.defaults = app, keys, defaults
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
        self.has_jobs = False
        """Whether `training` or `comparing` has been used, so that there may be any."""
        self._when_posed: Callable[[], None] | None = None
        self._test_source: object = None

    @cached_property
    def store(self) -> Store:
        from foldwise.runs.store.root import Store

        return Store()

    @cached_property
    def training(self) -> Training:
        from foldwise.screens.session.training import Training

        self.has_jobs = True
        return Training(self)

    @cached_property
    def comparing(self) -> Comparing:
        from foldwise.screens.session.comparing import Comparing

        self.has_jobs = True
        return Comparing(self)

    @property
    def look(self) -> Look:
        return look_of(self.app)

    def tell(self, *changes: Change) -> None:
        for change in changes:
            self.changed.publish(change)

    def go(self, screen: str) -> None:
        """Show data, explore, model, results, runs or the leaderboard."""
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
        table, spec = self.table, self.spec
        if table is None or not spec.target:
            self.app.workers.cancel_group(self.app, "pose")
            self._settle(None, None)
            return
        test_source = (table, spec.test_file)
        known = self.test_table if test_source == self._test_source else None

        def build() -> tuple[Problem, Table | None]:
            from foldwise.engine.problem.problem import build_problem

            test_table = known or _read_test_table(spec, table)
            return build_problem(table, spec, test_table), test_table

        def posed(found: tuple[Problem, Table | None]) -> None:
            self.test_table, self._test_source = found[1], test_source
            self._settle(found[0], None)

        self.posing = True
        work(self.app, build, posed, group="pose", failed=partial(self._settle, None))

    def _settle(self, problem: Problem | None, error: FoldwiseError | None) -> None:
        self.problem, self.problem_error, self.posing = problem, error, False
        self.tell(Change.PROBLEM)
        self.when_posed(self._when_posed)


def _read_test_table(spec: Spec, like: Table) -> Table | None:
    from foldwise.datasets.read import read_table

    if spec.test_file is None:
        return None
    try:
        return read_table(spec.test_file, spec.reading, like=like)
    except InputError as error:
        raise InputError(str(error), "test_file") from None
