"""Reading the session's table in the background. A failure restores the previous table."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from foldwise.datasets.location import split_table
from foldwise.datasets.reading import TableChoiceError
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.engine.options import OPTIONS, change, make_spec
from foldwise.engine.spec import Spec
from foldwise.errors import FoldwiseError, InputError
from foldwise.registry import analysis_names, find_analysis
from foldwise.screens.background import work
from foldwise.screens.session.paths import absolute_path
from foldwise.screens.session.state import Change, SessionState

if TYPE_CHECKING:
    from foldwise.datasets.table import Table

_RECENT_FILES = 8
_RETRIES = {
    "sample": "100000",
    "encoding": "",
    "sep": "",
    "quote": "none",
    "sheet": "",
    "skip_rows": "",
}
"""Reading options to prompt for when an error names them, each with a suggested value."""
_NO_TABLE = {"table": None, "query": None}
_REPORT_SECONDS = 0.2
"""The least time between progress updates, since each redraw delays key handling."""


class _ReadCancelled(FoldwiseError):
    """Raised in the reading thread to stop a read that was cancelled or replaced."""


class Loading:
    """Reads tables. The form shows the new spec at once, and can be edited during the read."""

    def __init__(self, session: SessionState, on_stop: Callable[[], None]) -> None:
        self._session, self._on_stop = session, on_stop
        self.preview: Table | None = None
        self.error: FoldwiseError | None = None
        """The error of the last read, if it left no table open."""
        self.recent: tuple[str, ...] = ()
        self.piped: Path | None = None
        """The saved copy of standard input, read when the spec names no file."""
        self._read_id = 0
        self._report_due = 0.0
        self._before: tuple[Spec, Table | None] = (session.spec, None)

    @property
    def busy(self) -> bool:
        return self._session.is_reading

    def mark_busy(self) -> None:
        """Mark the file as being read, so that the first frame says so before `read` starts."""
        self._session.read_progress = 0.0

    def open(self, file: str) -> None:
        """Read a file or a sample. The form is reset, unless it has no table yet."""
        session = self._session
        waiting = session.table is None and not self.busy and file not in SAMPLES
        spec = session.spec if waiting else make_spec(session.defaults)
        self.read(change(spec, {"file": file} | (_NO_TABLE if spec.file else {})))

    def set_spec(self, spec: Spec) -> None:
        """Put `spec` in the form, and read its file if the open table does not match it."""
        session = self._session
        spec = spec.with_paths(absolute_path)
        held = session.spec
        if (spec.file, spec.reading, spec.recipe) != (held.file, held.reading, held.recipe):
            steps = replace(spec.recipe, join=held.recipe.join, derive=held.recipe.derive)
            same_source = (spec.file, spec.reading, steps) == (held.file, held.reading, held.recipe)
            self.read(spec, session.table if same_source and not self.busy else None)
        elif spec != session.spec:
            session.set_table(spec, session.table)

    def read(self, spec: Spec, source: Table | None = None) -> None:
        """Put `spec` in the form and read its file, or only shape `source` if it holds the file."""
        session = self._session
        spec = spec.with_paths(absolute_path)
        if spec.file in SAMPLES and not spec.target and find_analysis(spec.analysis).needs_target:
            sample = SAMPLES[spec.file]
            goal = {"analysis": sample.task} if sample.task in analysis_names() else {}
            role = (find_analysis(sample.task).target_as if goal else "") or "target"
            spec = change(spec, goal | ({role: sample.target} if sample.target else {}))
        if not self.busy:
            self._before = (session.spec, session.table)
        if spec.file != session.spec.file:
            session.field_errors.clear()
        self._set(0.0)
        session.set_table(spec, session.table if spec.file == session.spec.file else None)
        job = (
            partial(_reshape, source, spec) if source else partial(self._read, spec, self._read_id)
        )
        work(session.app, job, self._done, group="read", failed=self._failed)

    def use_stored(self, spec: Spec, table: Table) -> None:
        """Put a stored run's spec and table in the form, cancelling any read."""
        self._session.app.workers.cancel_group(self._session.app, "read")
        self._session.field_errors.clear()
        self._set(None)
        self._session.set_table(spec, table)

    def stop(self) -> None:
        """Cancel the read, and restore the table that was open before."""
        session = self._session
        session.app.workers.cancel_group(session.app, "read")
        self._set(None)
        self._on_stop()
        spec, table = self._before
        if table is None:
            spec = session.spec
        elif spec.file == session.spec.file:
            spec = replace(session.spec, reading=spec.reading, recipe=spec.recipe)
        session.set_table(spec, table)

    def _set(self, progress: float | None) -> None:
        self._read_id += 1
        self._report_due = 0.0
        self._session.read_progress, self.preview, self.error = progress, None, None
        self._session.publish(Change.LOADING)

    def _read(self, spec: Spec, read_id: int) -> Table:
        from foldwise.recipe.read import read_shaped

        if sys.platform == "linux":
            os.nice(5)  # On Linux this affects only this thread and its children.
        source = spec.file or self.piped
        if source is None:
            raise InputError("This table did not come from a file, so it cannot be read again.")

        def report(note: Callable[[], None]) -> None:
            if read_id != self._read_id:
                raise _ReadCancelled
            self._session.app.call_later(lambda: note() if read_id == self._read_id else None)

        return read_shaped(
            source,
            spec.reading,
            spec.recipe,
            on_progress=lambda share: report(partial(self._advance, share)),
            on_preview=lambda table: report(partial(self._show_preview, table)),
        )

    def _advance(self, share: float) -> None:
        self._session.read_progress = share
        if (now := time.monotonic()) >= self._report_due:
            self._report_due = now + _REPORT_SECONDS
            self._session.publish(Change.LOADING)

    def _show_preview(self, table: Table) -> None:
        self.preview = table
        self._session.publish(Change.LOADING)

    def _done(self, table: Table) -> None:
        spec = self._session.spec
        if spec.file and spec.file not in SAMPLES:
            self.recent = tuple(dict.fromkeys((spec.file, *self.recent)))[:_RECENT_FILES]
        is_undecided = not spec.target and find_analysis(spec.analysis).needs_target
        if is_undecided and table.layout.format == "baskets":
            spec = change(spec, {"analysis": "rules"})
        self._set(None)
        self._session.set_table(spec, table)

    def _failed(self, error: FoldwiseError) -> None:
        tried = self._session.spec
        self.stop()
        self.error = error if self._session.table is None else None
        option = error.option if isinstance(error, InputError) else None
        if isinstance(error, TableChoiceError):
            self._pick_table(tried, error)
        elif option in _RETRIES and getattr(tried.reading, option) is None:
            self._prompt_for_option(tried, option, error)
        elif self.error is None:
            from foldwise.screens.dialogs.basic import ErrorDialog

            self._session.app.push_screen(ErrorDialog(error))
        else:
            self._session.go("data")

    def choose_table(self, spec: Spec, *, table: str | None, query: str | None = None) -> None:
        """Read another table of the spec's database, or a query on it."""
        file = spec.file and split_table(spec.file)[0]
        if table and self._session.table and table != self._session.table.layout.table:
            spec = make_spec(self._session.defaults)  # The form names the old table's columns.
        self.read(change(spec, {"file": file, "table": table, "query": query}))

    def _pick_table(self, tried: Spec, error: TableChoiceError) -> None:
        from foldwise.screens.dialogs.picking import Pick  # The first frame does without it.

        # The error is shown only if no table is chosen.
        waiting, self.error = self.error, None

        def chosen(table: str | None) -> None:
            if table:
                file = tried.file and split_table(tried.file)[0]
                self.read(change(tried, {"file": file, "table": table}))
            else:
                self.error = waiting
                self._session.publish(Change.LOADING)

        self._session.app.push_screen(Pick("Which table?", error.tables), chosen)

    def _prompt_for_option(self, tried: Spec, name: str, error: FoldwiseError) -> None:
        def retry(text: str | None) -> None:
            if text:
                self.read(change(tried, {name: text}))

        option = OPTIONS[name]
        help = f"{error}\n{option.help}"
        from foldwise.screens.dialogs.basic import Prompt

        prompt = Prompt(f"Read it with {option.flag}?", _RETRIES[name], help, check=option.read)
        self._session.app.push_screen(prompt, retry)


def _reshape(table: Table, spec: Spec) -> Table:
    from foldwise.recipe.read import shape

    return shape(table, spec.reading, spec.recipe)
