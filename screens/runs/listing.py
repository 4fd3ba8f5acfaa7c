"""Reading the store's runs, and arranging them as the rows of a list."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from foldwise.errors import FoldwiseError
from foldwise.runs.store.comparisons import Comparison, comparisons
from foldwise.runs.store.root import Store, arrange
from foldwise.runs.store.state import UNFINISHED, RunSummary
from foldwise.text.numbers import count
from foldwise.views.runs import Choices, choices_of, differences

_FIRST_FEW = 100


@dataclass(frozen=True)
class Entry:
    """A row of the list: a run, or a comparison with the summary of its best run."""

    summary: RunSummary
    apart: str = ""
    """What sets it apart from the other runs of its table and target."""
    comparison: Comparison | None = None
    members: tuple[RunSummary, ...] = ()
    """A comparison's runs. Empty for a run, even one within a comparison."""
    unfolded: bool = False

    @property
    def key(self) -> str:
        return self.comparison.id if self.comparison and self.members else self.summary.run

    @property
    def name(self) -> str:
        if self.members:
            return f"{'▾' if self.unfolded else '▸'} {count(len(self.members), 'model')}"
        return "  " * bool(self.comparison) + (self.summary.name or self.summary.run)


class RunListing:
    """Reads the summaries of a store's runs, and caches those that have not changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.total = 0
        self._known: dict[str, tuple[int, RunSummary]] = {}
        self.choices: Mapping[str, Choices] = {}
        self.apart: Mapping[str, str] = {}
        self._compared: Mapping[str, Comparison] = {}

    def summaries(self) -> list[RunSummary]:
        """Return the runs' summaries. For speed, the first call returns only the latest runs.

        A finished run is read again only if its folder's modification time has changed.
        """
        touched = {}
        for run in map(self._store.run, self._store.ids()):
            with suppress(FileNotFoundError):
                touched[run] = run.folder.stat().st_mtime_ns
        most = len(touched) if self._known else _FIRST_FEW
        known, choices = {}, {}
        for run in sorted(touched, key=touched.__getitem__, reverse=True)[:most]:
            was, summary = self._known.get(run.id, (None, None))
            choices[run.id] = self.choices.get(run.id, {})
            if summary is None or was != touched[run] or summary.status.active:
                summary = run.summary()
                with suppress(FoldwiseError):  # The summary has the cause.
                    choices[run.id] = choices_of(run.header.spec())
            known[run.id] = (touched[run], summary)
        summaries = [summary for _, summary in known.values()]
        if choices != self.choices:
            self.choices, self.apart = choices, _apart(summaries, choices)
        found = comparisons(self._store.root)
        self._compared = {run: one for one in found for run in one.plan.runs.values()}
        self._known, self.total = known, len(touched)
        return summaries

    def entries(
        self, listed: Sequence[RunSummary], unfolded: Collection[str] | None
    ) -> list[Entry]:
        """Return the rows, with each comparison where its first run is. None folds nothing."""
        groups: dict[Comparison | str, list[RunSummary]] = defaultdict(list)
        for one in listed:
            groups[(unfolded is not None and self._compared.get(one.run)) or one.run].append(one)
        entries = []
        for group, members in groups.items():
            if isinstance(group, str) or len(members) == 1:
                entries.append(Entry(members[0], self.apart.get(members[0].run, "")))
                continue
            ranked, is_open = arrange(members, sort="score"), group.id in (unfolded or ())
            apart = self.apart.get(ranked[0].run, "")
            entries.append(Entry(_together(ranked), apart, group, tuple(ranked), is_open))
            entries += [Entry(one, comparison=group) for one in ranked if is_open]
        return entries


def _apart(summaries: Sequence[RunSummary], choices: Mapping[str, Choices]) -> dict[str, str]:
    neighbours = defaultdict(list)
    for one in summaries:
        neighbours[one.table, one.target, one.analysis].append(one.run)
    return {
        run: words
        for runs in neighbours.values()
        for run, words in zip(runs, differences([choices[run] for run in runs]), strict=True)
    }


def _together(ranked: Sequence[RunSummary]) -> RunSummary:
    """Return the best run's summary, with the status and the totals of them all."""
    statuses = {one.status for one in ranked}
    return replace(
        ranked[0],
        status=next((status for status in UNFINISHED if status in statuses), ranked[0].status),
        done=sum(one.status not in UNFINISHED for one in ranked),
        total=len(ranked),
        seconds=sum(one.seconds for one in ranked),
        bytes=sum(one.bytes for one in ranked),
    )
