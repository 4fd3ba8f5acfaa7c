"""The list of runs."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rich.text import Text

from foldwise.charts.palette import Role
from foldwise.charts.text_layout import flush_left, flush_right, widest
from foldwise.registry import analysis_names, find_analysis
from foldwise.runs.store.state import RunSummary, Status
from foldwise.screens.runs.listing import Entry
from foldwise.text.numbers import age, byte_size, count, duration, percent, score
from foldwise.views.progress import with_target
from foldwise.views.runs import DEFAULTS
from foldwise.widgets.cursor_view import CursorMessage, CursorView

_ROLES: dict[Status, Role] = {
    Status.QUEUED: "accent",
    Status.RUNNING: "accent",
    Status.FAILED: "danger",
    Status.INTERRUPTED: "warning",
    Status.CANCELLED: "muted",
    Status.ELIMINATED: "muted",
}
_TICK = "✓ "


@dataclass(frozen=True)
class _Column:
    title: str
    least: int
    most: int = 0
    """The maximum width of a text column. Numeric columns have 0, and a fixed width."""
    needs: int = 0
    """The column is hidden when the list is narrower than this."""


_COLUMNS = (
    _Column("run", 11, 24),
    _Column("status", 11, 11),
    _Column("model", 9, 20),
    _Column("target", 8, 22),
    _Column("table", 8, 24, needs=110),
    _Column("set apart by", 16, 80, needs=68),
    _Column("score", 15),
    _Column("took", 8, needs=130),
    _Column("age", 7, needs=90),
    _Column("disk", 8, needs=130),
)
_NAMES = ("model", "target")
"""The columns that get spare width first."""


class RunList(CursorView):
    """One line per run. The cursor stays on the same run when runs are added or deleted."""

    class Highlighted(CursorMessage):
        """The cursor has moved to a run."""

    class Selected(CursorMessage):
        """A run was chosen."""

    lines_above = 1
    ticked: Collection[str] = ()
    _listed: Sequence[Entry] = ()
    _widths: Sequence[int] = ()
    _now = 0.0

    @property
    def entry(self) -> Entry | None:
        return self._listed[self.row] if self._listed else None

    @property
    def chosen(self) -> RunSummary | None:
        """The run under the cursor, or the best of the comparison."""
        return self.entry.summary if self.entry else None

    def show(self, listed: Sequence[Entry], now: float, run: str | None = None) -> None:
        """Show these runs, with the cursor on `run` or else where it was."""
        wanted = run or (self.entry and self.entry.key)
        self.row = next((at for at, own in enumerate(listed) if own.key == wanted), self.row)
        self._listed, self._now, self.row_count = listed, now, len(listed)
        self.rearrange()

    def fit(self, width: int, height: int | None) -> int:
        width -= len(_TICK)
        widths = [own.least if width >= own.needs else 0 for own in _COLUMNS]
        wanted = widths[:]
        for at, cells in enumerate(zip(*map(_text_cells, self._listed), strict=True)):
            wanted[at] = min(widest([_COLUMNS[at].title, *set(cells)]), _COLUMNS[at].most) + 1
            widths[at] = min(widths[at], wanted[at] - 1)
        for _ in range(width - sum(own + 1 for own in widths if own)):
            if loose := [at for at, own in enumerate(widths) if 0 < own < wanted[at]]:
                # The last cell that a column wants is only a wider gap.
                loose = [at for at in loose if widths[at] < wanted[at] - 1] or loose
                names = [at for at in loose if _COLUMNS[at].title in _NAMES]
                widths[min(names or loose, key=lambda at: widths[at] - _COLUMNS[at].least)] += 1
        self._widths = widths
        return self.row_count and self.row_count + self.lines_above

    def line(self, y: int) -> Text:
        if y == 0:
            return Text.assemble(
                " " * len(_TICK), self._join([(c.title, "muted") for c in _COLUMNS])
            )
        if (row := self.row_at(y)) is None:
            return Text()
        entry, look = self._listed[row], self.look
        tick = look.signs(_TICK) if entry.summary.run in self.ticked else " " * len(_TICK)
        line = Text.assemble((tick, look.strong), self._join(_cells(entry, self._now)))
        return self.under_cursor(line, self.has_focus) if row == self.row else line

    def _join(self, cells: Sequence[tuple[str, Role | None]]) -> Text:
        look, line = self.look, Text()
        for column, width, (text, role) in zip(_COLUMNS, self._widths, cells, strict=True):
            if width:
                flush = flush_left if column.most else flush_right
                line.append(flush(look.words(text, width), width) + " ", role and look.style(role))
        return line


def details(entry: Entry) -> list[tuple[str, Role | None]]:
    """Return the two lines of details that are shown under the list for the selected run."""
    run = entry.summary
    what = f"{with_target(run.model, run.target)} in {run.table}" if run.model else "cannot be read"
    parts = [entry.apart] if entry.apart else []
    noun = "model" if entry.members else "fit"
    parts += [f"{count(run.done)} of {count(run.total, noun)}"] if run.total else []
    parts += [f"took {duration(run.seconds)}", byte_size(run.bytes)]
    parts.append(age(time.time() - run.created))
    more: tuple[str, Role] = (run.cause, "warning") if run.cause else (" · ".join(parts), "muted")
    name = f"{run.run} ({run.name})" if run.name else run.run
    if entry.members:
        name = f"Comparison {entry.key}, led by"
    return [(f"{name}: {what}", None), more]


def _text_cells(entry: Entry) -> tuple[str, ...]:
    """Return a run's cells for the text columns, which come first."""
    run = entry.summary
    status = str(run.status)
    if run.status is Status.RUNNING and run.total:
        status += f" {percent(run.done / run.total)}"
    return entry.name, status, run.model or "", run.target or "", run.table or "", entry.apart


def _metric_label(run: RunSummary) -> str:
    metric = run.metric or ""
    known = run.analysis in analysis_names()  # Its package may have been uninstalled.
    return find_analysis(run.analysis).metric_label(metric) if known else metric


def _cells(entry: Entry, now: float) -> list[tuple[str, Role | None]]:
    run, (name, status, *names, apart) = entry.summary, _text_cells(entry)
    scored = f"{_metric_label(run)} {score(run.score)}" if run.score is not None else ""
    return [
        (name, None),
        (status, _ROLES.get(run.status)),
        *((own, None) for own in names),
        (apart, "muted" if apart == DEFAULTS else "accent"),
        (scored if len(scored) <= 15 else f"{run.metric:.7} {score(run.score)}", None),
        (duration(run.seconds), "muted"),
        (age(now - run.created), "muted"),
        (byte_size(run.bytes), "muted"),
    ]
