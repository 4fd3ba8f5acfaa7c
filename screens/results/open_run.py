"""The run that the Results screen shows, and the drawing of its views."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from foldwise.analyses.supervised.views import target_transform
from foldwise.engine.result import Result
from foldwise.errors import FoldwiseError, InputError
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import State, Status
from foldwise.screens.results.fetching import Fetcher, NotComputed, Request
from foldwise.text.safe import shorten
from foldwise.views.blocks import Line, View
from foldwise.views.progress import with_target
from foldwise.views.result_view import ResultView, Room, RunContext


def message_view(*lines: Line) -> View:
    """Return a view of just these lines, to show in place of a result."""
    return View("", (Line(""), *lines))


def _scope(run: RunContext) -> list[str]:
    """Return a line on any transform of the target and any filter, which change the scores."""
    transform = target_transform(run) if isinstance(run.result, Result) else None
    parts = [f"{transform} target"] if transform else []
    for words, conditions in (("only", run.spec.where), ("fitted on", run.spec.fit_where)):
        parts += [f"{words} {' and '.join(conditions)}"] if conditions else []
    return [" · ".join(parts)] if parts else []


@dataclass(frozen=True)
class Drawn:
    """A drawn view, or a message that says why it cannot be drawn yet."""

    view: View
    values: Mapping[str, str] = field(default_factory=dict)
    """The value of each of the view's choices. Empty if they could not be worked out."""
    waiting: Request | None = None
    """The explanation that the view needs, if the user must first agree to compute it."""
    failed: bool = False


class OpenRun:
    """A run's state and result. `key_of` gives an action's key, to name in messages."""

    def __init__(self, fetcher: Fetcher, key_of: Callable[[str], str]) -> None:
        self.fetcher, self._key_of = fetcher, key_of
        self.state: State | None = None
        self.context: RunContext | None = None
        """The run as views see it, or None if it has no result."""
        self.is_alone: bool | None = None
        """Whether there is no other run to compare it with. None until that is looked up."""
        self._other_is_guessed = False

    def load(self, run: StoredRun | None, room: Room) -> bool:
        """Read the state and result of `run`. Return whether it was the open run already."""
        before, self.context = self.context, None
        had_no_model = self.state is not None and self.state.awaits_model
        self.state = run.state() if run else None
        same_run, self.is_alone = bool(run and before and before.id == run.id), None
        if not same_run or had_no_model:
            self.fetcher.cancel()
            self.fetcher.forget()
        is_scored = self.state and (self.state.awaits_model or not self.state.status.active)
        if run and is_scored and run.has_result:
            other = before.other if before and before.other and before.other.id != run.id else None
            other = None if self._other_is_guessed and not same_run else other
            try:
                self.context = replace(self.fetcher.context(run), other=other, room=room)
            except FoldwiseError as error:
                self.state = State(status=Status.FAILED, cause=str(error))
        return same_run

    def resize(self, room: Room) -> None:
        """Set the size that views are drawn for."""
        self.context = self.context and replace(self.context, room=room)

    def pair_with(self, other: StoredRun, *, guessed: bool = False) -> None:
        """Set the second run of the views that compare two. Only a chosen one outlasts this run."""
        self._other_is_guessed = guessed
        if self.context:
            self.context = replace(self.context, other=self.fetcher.context(other))

    def headline(self, run: StoredRun, width: int) -> list[str]:
        """Return what the run found, or else its status. Its scope may take a second line."""
        if self.context:
            lines = [run.analysis.headline(self.context.result, width), *_scope(self.context)]
            if self.state and self.state.awaits_model:
                lines[1:] = [" · ".join(("fitting the final model…", *lines[1:]))]
            return [joined] if len(joined := " · ".join(lines)) <= width else lines
        summary = run.summary()
        subject = f"{with_target(summary.model, summary.target)} · " if summary.model else ""
        facts = f"run {run.id} · {(self.state or summary).status}"
        return [shorten(subject, max(width - len(facts), 12)) + facts]

    def draw(self, view: ResultView, chosen: Mapping[str, str]) -> Drawn:
        """Draw a view with these choices, asking the worker for any cheap explanation it lacks."""
        assert self.context is not None
        go_on, values = self._key_of("go_on"), {}
        if view.paired and self.context.other is None:
            advice = f"Press {go_on} to choose the run to set beside this one."
            if self.is_alone:
                form, compare = self._key_of("go_model"), self._key_of("compare")
                advice = f"There is no other run to set beside this one. Press {form} to change "
                advice += f"the model, or {compare} to compare many."
            return Drawn(message_view(Line(advice, "info")))
        try:
            try:
                values = view.choice_values(self.context, chosen)
                return Drawn(view.draw(self.context, values), values)
            except NotComputed as missing:
                return replace(self._request(missing.request, view), values=values)
        except InputError as error:
            return Drawn(message_view(Line(str(error), "info")), values)
        except FoldwiseError as error:
            lines = Line(str(error), "danger"), Line(f"Press {go_on} to try again.", "muted")
            return Drawn(message_view(*lines), values, failed=True)

    def _request(self, request: Request, view: ResultView) -> Drawn:
        about = Line(view.help, "muted")
        if self.fetcher.needs_consent(request):
            advice = f"Press {self._key_of('go_on')} to compute this. It may take a while."
            return Drawn(message_view(Line(advice, "info"), about), waiting=request)
        self.fetcher.ask(request)
        progress = f"Computing… {self._key_of('cancel')} stops it."
        return Drawn(message_view(Line(progress, "info"), about))
