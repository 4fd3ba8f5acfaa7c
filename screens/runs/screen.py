"""The Runs screen: past and running jobs."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult

from foldwise.analyses.comparison import comparing
from foldwise.engine.spec import Spec
from foldwise.errors import FoldwiseError
from foldwise.runs.jobs import control
from foldwise.runs.store.comparisons import Comparison
from foldwise.runs.store.root import SORTS, StoredRun, arrange
from foldwise.runs.store.state import RunSummary, Status
from foldwise.screens.background import work
from foldwise.screens.base import BaseScreen
from foldwise.screens.dialogs.basic import Confirm, Prompt, if_answered, if_confirmed
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.next_steps import Vacancy
from foldwise.screens.runs.listing import RunListing
from foldwise.screens.runs.panes import RunPanes
from foldwise.screens.runs.run_list import RunList, details
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import LEADERBOARD, Change
from foldwise.text.numbers import byte_size, count
from foldwise.widgets.caption import Caption, StatusLine

if TYPE_CHECKING:
    from foldwise.datasets.table import Table

_ON_A_RUN = ("open_run", "resume", "tick_run", "to_form", "run_again", "name_run", "delete_run")
_STOPPED = (Status.INTERRUPTED, Status.CANCELLED, Status.FAILED, Status.ELIMINATED)
_POLL_SECONDS = 2
_ABOUT = (
    "Every run is stored with its table, so it opens, predicts and resumes even without the "
    "file. A model's score is cross-validated. An interrupted run lost its process; resuming does "
    "only what is left. Deleting a table's last run deletes the stored table too.\n"
    "Each run shows the options that set it apart from the others on its table and target. A "
    "comparison is one row, with its best model. Tick runs to plot their folds side by side."
)


class RunsScreen(BaseScreen):
    FOOTER = (
        *(*_ON_A_RUN[:1], "back", "skip", "unfold", "fold", *_ON_A_RUN[1:]),
        *("filter", "sort_runs", "predict"),
    )
    DEFAULT_CSS = """
    RunsScreen #details { height: 4; }
    RunsScreen #details.ruled { border-top: solid $faint; }
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._list = RunList(empty="Looking for runs…")
        self._listing = RunListing(session.store)
        self._panes = RunPanes(self, self._list, self._listing)
        self._summaries: list[RunSummary] = []
        self._ticked: list[str] = []
        self._unfolded: set[str] = set()
        self._list.ticked = self._ticked
        self._match, self._sort = "", "created"
        self._disk: int | None = None
        self._reloading = False
        self._loaded = False
        """Whether the list has been read while the screen was shown."""

    def body(self) -> ComposeResult:
        yield StatusLine(id="totals")
        yield from self._panes.widgets()

    def on_resize(self, event: events.Resize) -> None:
        self._show_panes()

    def on_mount(self) -> None:
        self.set_interval(_POLL_SECONDS, self._poll)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        self._reload()

    def follow(self, changed: set[Change]) -> None:
        if changed & {Change.RUN, Change.PROGRESS} and not self._reloading:
            self._reload()

    def prepare(self) -> None:
        if len(self._summaries) == self._listing.total:  # Listing more of them would be slow.
            super().prepare()

    def can(self, action: str) -> bool:
        chosen = self._list.chosen
        if action == "resume":
            return chosen is not None and chosen.status in _STOPPED
        if action == "delete_run":
            return chosen is not None and (not chosen.status.active or bool(chosen.cause))
        if action == "back":
            return bool(self._match or self._ticked)
        if action in ("fold", "unfold"):
            entry = self._list.entry
            inside = entry.comparison if entry else None
            return inside is not None and (inside.id in self._unfolded) == (action == "fold")
        if action == "name_run" and self._comparison:
            return False
        if action in ("filter", "sort_runs"):
            return bool(self._summaries)
        return chosen is not None or action not in _ON_A_RUN

    def keys_must_wait(self, keys: Sequence[str]) -> bool:
        """Keys wait until the list has loaded, so that they act on the intended run."""
        return not self._loaded

    def has_job_to(self, action: str) -> bool:
        return bool(self._list.chosen and self._list.chosen.status.active) or super().has_job_to(
            action
        )

    def help_text(self) -> tuple[str, str]:
        return "Runs", _ABOUT

    def copyable(self) -> tuple[str, str] | None:
        return ("the run's id", self._list.entry.key) if self._list.entry else None

    def chosen_run(self) -> StoredRun | None:
        return self.session.store.run(self._list.chosen.run) if self._list.chosen else None

    def on_run_list_highlighted(self) -> None:
        chosen = self._list.entry
        self.query_one("#details", Caption).show_all(details(chosen) if chosen else [])
        self.query_one("#details").set_class(chosen is not None, "ruled")
        self._show_panes()
        self.refresh_footer()

    def on_run_list_selected(self) -> None:
        self.action_open_run()

    def action_open_run(self) -> None:
        if comparison := self._comparison:
            self.session.comparing.select(comparison)
            self.session.go(LEADERBOARD)
        else:
            self.session.select(self._run)
            self.session.go("results")

    def action_tick_run(self) -> None:
        if (run := self._run.id) in self._ticked:
            self._ticked.remove(run)
        else:
            self._ticked.append(run)
        self._draw()

    def action_unfold(self) -> None:
        if (entry := self._list.entry) and entry.comparison:
            self._unfolded ^= {entry.comparison.id}
            self._draw(entry.comparison.id)

    def action_fold(self) -> None:
        self.action_unfold()

    def action_cancel(self) -> None:
        if (comparison := self._comparison) and comparison.active:
            work(self, partial(comparing.cancel, comparison), group="cancel", tables=False)
        elif self._list.chosen and self._list.chosen.status.active:
            self.session.training.cancel(self._run)
        else:
            super().action_cancel()

    def action_skip(self) -> None:
        members = self._list.entry.members if self._list.entry else ()
        if running := [one.run for one in members if one.status is Status.RUNNING]:
            self.session.training.cancel(self.session.store.run(running[0]))
        elif self._list.chosen and self._list.chosen.status.active:
            self.session.training.skip(self._run)
        else:
            super().action_skip()

    def action_to_form(self) -> None:
        run, session = self._run, self.session

        def loaded(stored: tuple[Spec, Table]) -> None:
            session.loading.use_stored(replace(stored[0], name=None, yes=False), stored[1])
            session.go("model")

        work(self, lambda: (run.spec, run.table()), loaded, group="form")

    def action_run_again(self) -> None:
        self.session.training.rerun(self._run, partial(replace, yes=False))

    def action_resume(self) -> None:
        if comparison := self._comparison:
            job = partial(comparing.resume, comparison)
            work(self, job, self.session.comparing.select, group="resume", tables=False)
            return
        work(
            self,
            partial(control.resume, self._run),
            self.session.select,
            group="resume",
            tables=False,
        )

    def action_name_run(self) -> None:
        run, chosen = self._run, self._list.chosen

        def named(name: str) -> None:
            self._change(run, partial(run.rename, name.strip()))

        help = "A name works in commands too, in place of the id."
        self.app.push_screen(
            Prompt("Name this run", (chosen and chosen.name) or "", help), if_answered(named)
        )

    def action_delete_run(self) -> None:
        session, entry = self.session, self._list.entry
        assert entry is not None
        runs = [session.store.run(one.run) for one in entry.members or (entry.summary,)]

        def delete_all() -> None:
            for run in runs:
                session.store.delete(run)

        def delete() -> None:
            if session.run in runs:
                session.select(None)
            self._change(runs[0], delete_all)

        about = details(entry)[0][0]
        question = f"{about}\n\nIts results and model are deleted. Your own file is not touched."
        title = f"Delete all {len(runs)} of its runs?" if entry.members else "Delete this run?"
        self.app.push_screen(Confirm(title, question, destructive=True), if_confirmed(delete))

    def action_filter(self) -> None:
        def chosen(match: str) -> None:
            self._match = match.strip()
            self._draw()

        help = "Words from a run's id, name, status, model, target or table."
        self.app.push_screen(Prompt("Filter the runs", self._match, help), if_answered(chosen))

    def action_back(self) -> None:
        if not self._match:
            self._ticked.clear()
        self._match = ""
        self._draw()

    def action_sort_runs(self) -> None:
        def chosen(sort: str | None) -> None:
            if sort:
                self._sort = sort
                self._draw()
                self._list.go_to_row(0)

        self.app.push_screen(Pick("Sort the runs by", SORTS, self._sort), chosen)

    @property
    def _run(self) -> StoredRun:
        run = self.chosen_run()
        assert run is not None
        return run

    @property
    def _comparison(self) -> Comparison | None:
        """The comparison under the cursor, if that is on its own row."""
        entry = self._list.entry
        return entry.comparison if entry and entry.members else None

    def _show_panes(self) -> None:
        self._panes.show(self._summaries, self._ticked)

    def _change(self, run: StoredRun, job: Callable[[], None]) -> None:
        work(self, job, lambda _: self._reload(), group=f"change {run.id}", tables=False)

    def _poll(self) -> None:
        """Reload the list, to show changes that other foldwise processes have made."""
        if self.is_active and not self._reloading:
            self._reload()

    def _reload(self) -> None:
        def found(summaries: list[RunSummary]) -> None:
            seen = self._summaries if self._loaded else []
            self._reloading, self._loaded = False, self._loaded or self.is_current
            if summaries != self._summaries or self._disk is None or not seen:
                new = {own.run for own in summaries} - {own.run for own in seen}
                current = self.session.run.id if self.session.run else None
                self._summaries, self._disk = summaries, self._disk or 0
                if not seen:
                    self._list.show((), 0)  # The cursor starts at the top.
                self._draw(current if current in new else None)
                if len(summaries) == self._listing.total and not (
                    self._disk and any(own.status.active for own in summaries)
                ):
                    work(self, self.session.store.disk_use, measured, group="disk", tables=False)
            if len(summaries) < self._listing.total and self._loaded:
                self._reload()

        def measured(disk: int) -> None:
            self._disk = disk
            self._draw()

        def failed(error: FoldwiseError) -> None:
            self._reloading, self._loaded = False, True
            self.query_one("#details", Caption).show(str(error), "danger")

        self._reloading = True
        work(self, self._listing.summaries, found, group="list", failed=failed, tables=False)

    def _draw(self, run: str | None = None) -> None:
        listed, total = arrange(self._summaries, self._match, self._sort), self._listing.total
        self._list.empty = f"No run matches. {self.key_of('back')} lists them all." * bool(total)
        self.show_vacancy(None if total else Vacancy("No runs yet"))
        entries = self._listing.entries(listed, None if self._match else self._unfolded)
        self._list.show(entries, time.time(), run)
        parts = [count(total, "run")]
        if self._match:
            parts = [f'{count(len(listed))} of {parts[0]} match "{self._match}"']
        if self._sort != "created":
            parts.append(f"by {self._sort}")
        if self._ticked:
            parts.append(f"{count(len(self._ticked))} ticked")
        if self._disk:
            parts.append(f"{byte_size(self._disk)} on disk")
        self.query_one("#totals", Caption).show(" · ".join(parts) if total else "", "muted")
        self.on_run_list_highlighted()
