"""Reading the session's table, with progress, and going back to the last one if that fails."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.engine.options import OPTIONS, change, make_spec
from foldwise.engine.spec import Spec
from foldwise.errors import FoldwiseError, InputError
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import ErrorDialog, Prompt
from foldwise.screens.session.change import Change
from foldwise.screens.session.memory import RECENT_FILES
from foldwise.screens.session.places import located

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.screens.session.state import Session

_RETRIES = {
    "sample": "100000",
    "encoding": "",
    "sep": "",
    "quote": "none",
    "sheet": "",
    "skip_rows": "",
}
"""The options that are offered when a file cannot be read without them, with a first value."""
_REPORT_SECONDS = 0.2
"""Each report redraws a line, which takes time from the keys."""


class _Abandoned(FoldwiseError):
    """Ends a read that nobody waits for any more."""


class Loading:
    """A spec is in the form while its file is read, so the user can go on filling it in."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.progress: float | None = None
        """The share that has been read, or None when nothing is being read."""
        self.preview: Table | None = None
        self.error: FoldwiseError | None = None
        """Why there is no table."""
        self.recent: tuple[str, ...] = ()
        self.piped: Path | None = None
        """What came from standard input, which a spec with no file reads."""
        self._turn = 0
        self._report_due = 0.0
        self._before: tuple[Spec, Table | None] = (session.spec, None)

    @property
    def busy(self) -> bool:
        return self.progress is not None

    def expect(self) -> None:
        """Show the spec's file as being read, in the first frame, which comes before `read`."""
        self.progress = 0.0

    def open(self, file: str) -> None:
        """Read a file or a sample, into a fresh form unless the form still waits for a table."""
        session = self._session
        waiting = session.table is None and not self.busy and file not in SAMPLES
        spec = session.spec if waiting else make_spec(session.defaults)
        self.read(replace(spec, file=file))

    def read(self, spec: Spec) -> None:
        """Put `spec` in the form and read its file."""
        session = self._session
        spec = replace(spec, file=located(spec.file), test_file=located(spec.test_file))
        if spec.file in SAMPLES and not spec.target:
            spec = replace(spec, target=(SAMPLES[spec.file].target,))
        if not self.busy:
            self._before = (session.spec, session.table)
        if spec.file != session.spec.file:
            session.mistakes.clear()
        self._set(0.0)
        session.hold(spec, session.table if spec.file == session.spec.file else None)
        job = partial(self._read, spec, self._turn)
        work(session.app, job, self._done, group="read", failed=self._failed)

    def take(self, spec: Spec, table: Table) -> None:
        """Put a stored run's spec and table in the form, in place of anything being read."""
        self._session.app.workers.cancel_group(self._session.app, "read")
        self._session.mistakes.clear()
        self._set(None)
        self._session.hold(spec, table)

    def stop(self) -> None:
        """Give up reading, and go back to the table that was open."""
        session = self._session
        session.app.workers.cancel_group(session.app, "read")
        self._set(None)
        session.training.forget_start()
        spec, table = self._before
        if table is None:
            spec = session.spec
        elif spec.file == session.spec.file:
            spec = replace(session.spec, reading=spec.reading)
        session.hold(spec, table)

    def _set(self, progress: float | None) -> None:
        self._turn += 1
        self._report_due = 0.0
        self.progress, self.preview, self.error = progress, None, None
        self._session.tell(Change.LOADING)

    def _read(self, spec: Spec, turn: int) -> Table:
        from foldwise.datasets.read import read_table

        if sys.platform == "linux":
            os.nice(5)  # Here that is for this thread and those it starts, so keys come first.
        source = spec.file or self.piped
        if source is None:
            raise InputError("This table did not come from a file, so it cannot be read again.")

        def report(note: Callable[[], None]) -> None:
            if turn != self._turn:
                raise _Abandoned
            self._session.app.call_later(lambda: note() if turn == self._turn else None)

        return read_table(
            source,
            spec.reading,
            on_progress=lambda share: report(partial(self._advance, share)),
            on_preview=lambda table: report(partial(self._show_preview, table)),
        )

    def _advance(self, share: float) -> None:
        self.progress = share
        if (now := time.monotonic()) >= self._report_due:
            self._report_due = now + _REPORT_SECONDS
            self._session.tell(Change.LOADING)

    def _show_preview(self, table: Table) -> None:
        self.preview = table
        self._session.tell(Change.LOADING)

    def _done(self, table: Table) -> None:
        spec = self._session.spec
        if spec.file and spec.file not in SAMPLES:
            self.recent = tuple(dict.fromkeys((spec.file, *self.recent)))[:RECENT_FILES]
        self._set(None)
        self._session.hold(spec, table)

    def _failed(self, error: FoldwiseError) -> None:
        tried = self._session.spec
        self.stop()
        self.error = error if self._session.table is None else None
        option = error.option if isinstance(error, InputError) else None
        if option in _RETRIES and getattr(tried.reading, option) is None:
            self._offer(tried, option, error)
        elif self.error is None:
            self._session.app.push_screen(ErrorDialog(error))
        else:
            self._session.go("data")

    def _offer(self, tried: Spec, name: str, error: FoldwiseError) -> None:
        def retry(text: str | None) -> None:
            if text:
                self.read(change(tried, {name: text}))

        option = OPTIONS[name]
        help = f"{error}\n{option.help}"
        prompt = Prompt(f"Read it with {option.flag}?", _RETRIES[name], help, check=option.read)
        self._session.app.push_screen(prompt, retry)
