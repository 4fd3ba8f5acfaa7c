"""The list of runs, and a cache of their summaries."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from rich.text import Text

from foldwise.charts.canvas import flush_left, flush_right, widest
from foldwise.charts.palette import Role
from foldwise.registry import analysis_names, find_analysis
from foldwise.runs.store.root import Store
from foldwise.runs.store.state import RunSummary, Status
from foldwise.text.numbers import age, byte_size, count, duration, percent, score
from foldwise.views.progress import with_target
from foldwise.widgets.cursor_view import CursorMessage, CursorView

_ROLES: dict[Status, Role] = {
    Status.QUEUED: "accent",
    Status.RUNNING: "accent",
    Status.FAILED: "danger",
    Status.INTERRUPTED: "warning",
    Status.CANCELLED: "muted",
}
_FIRST_FEW = 100


@dataclass(frozen=True)
class _Column:
    title: str
    least: int
    most: int = 0
    """The maximum width of a text column. Numeric columns have 0, and a fixed width."""
    needs: int = 0
    """The column is hidden when the list is narrower than this."""


_COLUMNS = (
    _Column("run", 8, 24),
    _Column("status", 11, 11),
    _Column("model", 10, 17),
    _Column("target", 11, 22),
    _Column("table", 8, 30, needs=100),
    _Column("score", 15),
    _Column("took", 10, needs=112),
    _Column("age", 6, needs=68),
    _Column("disk", 8, needs=77),
)


class RunListing:
    """Reads the summaries of a store's runs, and caches those that have not changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.total = 0
        self._known: dict[str, tuple[int, RunSummary]] = {}

    def summaries(self) -> list[RunSummary]:
        """Return the runs' summaries. For speed, the first call returns only the latest runs.

        A finished run is read again only if its folder's modification time has changed.
        """
        touched = {}
        for run in map(self._store.run, self._store.ids()):
            with suppress(FileNotFoundError):
                touched[run] = run.folder.stat().st_mtime_ns
        most = len(touched) if self._known else _FIRST_FEW
        known = {}
        for run in sorted(touched, key=touched.__getitem__, reverse=True)[:most]:
            was, summary = self._known.get(run.id, (None, None))
            if summary is None or was != touched[run] or summary.status.active:
                summary = run.summary()
            known[run.id] = (touched[run], summary)
        self._known, self.total = known, len(touched)
        return [summary for _, summary in known.values()]


class RunList(CursorView):
    """One line per run. The cursor stays on the same run when runs are added or deleted."""

    class Highlighted(CursorMessage):
        """The cursor has moved to a run."""

    class Selected(CursorMessage):
        """A run was chosen."""

    lines_above = 1
    _listed: Sequence[RunSummary] = ()
    _widths: Sequence[int] = ()
    _now = 0.0

    @property
    def chosen(self) -> RunSummary | None:
        return self._listed[self.row] if self._listed else None

    def show(self, listed: Sequence[RunSummary], now: float, run: str | None = None) -> None:
        """Show these runs, with the cursor on `run` or else where it was."""
        wanted = run or (self.chosen and self.chosen.run)
        self.row = next((at for at, own in enumerate(listed) if own.run == wanted), self.row)
        self._listed, self._now, self.row_count = listed, now, len(listed)
        self.rearrange()

    def fit(self, width: int, height: int | None) -> int:
        widths = [own.least if width >= own.needs else 0 for own in _COLUMNS]
        wanted = widths[:]
        for at, cells in enumerate(zip(*map(_text_cells, self._listed), strict=True)):
            wanted[at] = min(widest([_COLUMNS[at].title, *set(cells)]), _COLUMNS[at].most) + 1
            widths[at] = min(widths[at], wanted[at])
        for _ in range(width - sum(own + 1 for own in widths if own)):
            if loose := [at for at, own in enumerate(widths) if 0 < own < wanted[at]]:
                widths[min(loose, key=lambda at: widths[at] - _COLUMNS[at].least)] += 1
        self._widths = widths
        return self.row_count and self.row_count + self.lines_above

    def line(self, y: int) -> Text:
        if y == 0:
            return Text.assemble(self._join([(own.title, "muted") for own in _COLUMNS]))
        if (row := self.row_at(y)) is None:
            return Text()
        line = self._join(_cells(self._listed[row], self._now))
        return self.under_cursor(line, self.has_focus) if row == self.row else line

    def _join(self, cells: Sequence[tuple[str, Role | None]]) -> Text:
        look, line = self.look, Text()
        for column, width, (text, role) in zip(_COLUMNS, self._widths, cells, strict=True):
            if width:
                flush = flush_left if column.most else flush_right
                line.append(flush(look.words(text, width), width) + " ", role and look.style(role))
        return line


def details(run: RunSummary) -> list[tuple[str, Role | None]]:
    """Return the two lines of details that are shown under the list for the selected run."""
    what = f"{with_target(run.model, run.target)} in {run.table}" if run.model else "cannot be read"
    parts = [f"{count(run.done)} of {count(run.total, 'fit')}"] if run.total else []
    parts += [f"took {duration(run.seconds)}", byte_size(run.bytes)]
    more: tuple[str, Role] = (run.cause, "warning") if run.cause else (" · ".join(parts), "muted")
    return [(f"{run.run}{f' ({run.name})' if run.name else ''}: {what}", None), more]


def _text_cells(run: RunSummary) -> tuple[str, ...]:
    """Return a run's cells for the text columns, which come first."""
    status = str(run.status)
    if run.status is Status.RUNNING and run.total:
        status += f" {percent(run.done / run.total)}"
    return run.name or run.run, status, run.model or "", run.target or "", run.table or ""


def _metric_label(run: RunSummary) -> str:
    metric = run.metric or ""
    known = run.analysis in analysis_names()  # Its package may have been uninstalled.
    return find_analysis(run.analysis).metric_label(metric) if known else metric


def _cells(run: RunSummary, now: float) -> list[tuple[str, Role | None]]:
    name, status, *names = _text_cells(run)
    scored = f"{_metric_label(run)} {score(run.score)}" if run.score is not None else ""
    return [
        (name, None),
        (status, _ROLES.get(run.status)),
        *((own, None) for own in names),
        (scored if len(scored) <= 15 else f"{run.metric:.7} {score(run.score)}", None),
        (duration(run.seconds), "muted"),
        (age(now - run.created), "muted"),
        (byte_size(run.bytes), "muted"),
    ]
