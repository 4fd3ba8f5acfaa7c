"""The object that every screen is given: the shared state and the parts that change it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from textual.app import App

from foldwise.engine import options as spec_options
from foldwise.engine.spec import Spec
from foldwise.screens.key import Key
from foldwise.screens.session.loading import Loading
from foldwise.screens.session.state import SessionState

if TYPE_CHECKING:
    from foldwise.runs.store.run import StoredRun
    from foldwise.screens.session.comparing import Comparing
    from foldwise.screens.session.training import Training


class Session(SessionState):
    """`loading` reads tables, `training` runs jobs and `comparing` runs comparisons.

    The last two are imported on first use, so that they do not delay the first frame.
    """

    def __init__(self, app: App[Any], keys: Mapping[str, Key], defaults: Mapping[str, Any]) -> None:
        super().__init__(app, keys, defaults)
        self.loading = Loading(self, on_stop=lambda: self.training.forget_start())
        self.has_jobs = False
        """False until `training` is first used. Until then there can be no job to ask it about."""

    @cached_property
    def training(self) -> Training:
        from foldwise.screens.session.training import Training

        self.has_jobs = True
        return Training(self, self.loading, cancel_comparison=lambda: self.comparing.cancel())

    @cached_property
    def comparing(self) -> Comparing:
        from foldwise.screens.session.comparing import Comparing

        return Comparing(self, self.training)

    def set_spec(self, spec: Spec) -> None:
        """Put `spec` in the form, reading the table again if its file or reading options differ."""
        self.loading.set_spec(spec)

    def change(self, options: Mapping[str, Any]) -> None:
        """Replace options of the spec, or raise an InputError and leave it as it was."""
        self.set_spec(spec_options.change(self.spec, options))

    def add(self, options: Mapping[str, Any]) -> None:
        """Add to the spec's options, as an alert's fix does. Lists such as `drop` are extended."""
        self.set_spec(spec_options.add(self.spec, options))

    def select(self, run: StoredRun | None) -> None:
        """Make `run` the current one. Selecting it again makes the screens reload it."""
        self.training.select(run)
