"""Saves the session, and restores it when the app next starts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foldwise.datasets.location import split_table
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.engine.options import change, make_spec, options_of
from foldwise.engine.spec import Spec
from foldwise.errors import FoldwiseError
from foldwise.screens.base import SCREENS
from foldwise.screens.session.paths import absolute_path
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import LEADERBOARD

if TYPE_CHECKING:
    from foldwise.screens.session.saved import SavedSession


class Resuming:
    """Restores a session at the start, and saves it whenever it changes."""

    def __init__(self, session: Session, options: Mapping[str, Any]) -> None:
        self._session, self._asked = session, dict(options)
        if options.get("file"):  # The first frame needs only its name, and not the saved session.
            self._asked["file"] = absolute_path(options["file"])
            session.spec = change(session.spec, self._asked)
        else:
            session.spec = self._resumed or change(session.spec, self._asked)
            session.loading.recent = self._memory.recent
        if session.spec.file or session.loading.piped:
            session.loading.mark_busy()

    @cached_property
    def _memory(self) -> SavedSession:
        from foldwise.screens.session.saved import load_session

        return load_session()

    @property
    def first_screen(self) -> str:
        known = self._memory.screen in (*SCREENS, LEADERBOARD)
        return self._memory.screen if self._resumed and known else "data"

    def restore(self) -> None:
        """Read the file, and select the last run if the session resumed or the run is active."""
        session = self._session
        session.spec, session.loading.recent = self._resumed or session.spec, self._memory.recent
        if session.loading.busy:
            session.loading.read(session.spec)
            session.when_built(self._show_option_error)
        try:
            run = session.store.find(self._memory.run) if self._memory.run else None
        except FoldwiseError:
            run = None
        if run and (self._resumed or run.state().status.active):
            session.select(run)
        if self._memory.comparison:
            session.comparing.restore(self._memory.comparison, even_ended=bool(self._resumed))

    def save(self, _: object = None) -> None:
        """Remember the session as it is now."""
        from foldwise.screens.session.saved import save_session

        session = self._session
        is_open = session.table is not None and not session.loading.busy
        current = session.comparing.current
        memory = replace(
            self._memory,
            options=options_of(session.spec) if is_open else self._memory.options,
            run=session.run.id if session.run else self._memory.run if not is_open else None,
            comparison=current.id if current else self._memory.comparison if not is_open else None,
            screen=session.app.current_mode if is_open else self._memory.screen,
            recent=session.loading.recent,
        )
        if memory != self._memory:
            self._memory = memory
            save_session(session.store, memory)

    def _show_option_error(self) -> None:
        """Show any error in the command's options at once, and not only in the form."""
        if self._session.problem_error:
            self._session.app.notify(str(self._session.problem_error), severity="error")

    @cached_property
    def _resumed(self) -> Spec | None:
        """The remembered spec, unless the command asks for something else."""
        try:
            spec = make_spec(self._memory.options)
            asked = change(spec, self._asked)  # It fails for an option of another analysis.
        except FoldwiseError:
            return None
        file = split_table(spec.file or "")[0]
        there = file in SAMPLES or Path(file).is_file()
        return spec if there and asked == spec else None
