"""Stored comparisons. Each is one small file that lists its runs; the runs hold all the rest."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import msgspec

from foldwise.engine.spec import Round
from foldwise.errors import StoreError
from foldwise.registry import SUPERVISED
from foldwise.runs.store.files import make_folder, names_in, reading, write_json, writing
from foldwise.runs.store.header import FORMAT, read_versioned
from foldwise.runs.store.run import StoredRun


@dataclass(frozen=True, kw_only=True)
class Plan:
    format: int = FORMAT
    analysis: str = SUPERVISED
    created: float
    table_name: str
    target: tuple[str, ...]
    metric: str
    rows: int
    """The training rows."""
    validation: str
    scored_to_fitted: float
    """A fold's scored rows over its fitted rows, for the corrected test. 0 with no folds."""
    runs: dict[str, str]
    """Each model's run, in the order of fitting."""
    refused: dict[str, str] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)
    race: bool = False
    rounds: tuple[Round, ...] = ()
    """Of a race. It has none if there is only one fold, or too few models."""


@dataclass(frozen=True)
class Comparison:
    root: Path
    """The store's folder."""
    id: str

    @property
    def path(self) -> Path:
        return self.root / "comparisons" / f"{self.id}.json"

    @cached_property
    def plan(self) -> Plan:
        with reading(self.path):
            return msgspec.json.decode(read_versioned(self.path), type=Plan)

    def write(self, plan: Plan) -> None:
        make_folder(self.path.parent)
        write_json(self.path, plan)

    def runs(self) -> dict[str, StoredRun]:
        """Return the runs that have not been deleted, by model, in the order of fitting."""
        folders = {model: self.root / "runs" / run for model, run in self.plan.runs.items()}
        return {model: StoredRun(folder) for model, folder in folders.items() if folder.exists()}

    @property
    def active(self) -> bool:
        return any(run.state().status.active for run in self.runs().values())


def comparisons(root: Path) -> list[Comparison]:
    """Return the comparisons that can be read, newest first."""
    dated = []
    for name in names_in(root / "comparisons"):
        comparison = Comparison(root, name.removesuffix(".json"))
        with suppress(StoreError):
            dated.append((comparison.plan.created, comparison))
    return [comparison for _, comparison in sorted(dated, key=lambda pair: -pair[0])]


def find_comparison(root: Path, reference: str) -> Comparison | None:
    """Return the comparison with this id, if there is one."""
    known = f"{reference}.json" in names_in(root / "comparisons")
    return Comparison(root, reference) if known else None


def sweep_comparisons(root: Path) -> None:
    """Delete the comparisons whose runs are all gone."""
    for comparison in comparisons(root):
        if not comparison.runs():
            with writing(comparison.path):
                comparison.path.unlink(missing_ok=True)
