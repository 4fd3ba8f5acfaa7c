"""A run's resolved steps, and the tables that they need: those joined and the columns replaced."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import msgspec

from foldwise.datasets.storage import account_of
from foldwise.datasets.table import Table
from foldwise.recipe.shaped import ShapedTable, Step
from foldwise.runs.store.files import read_json, write_json
from foldwise.runs.store.tables import Tables


@dataclass(frozen=True)
class _Kept:
    digest: str
    account: msgspec.Raw


@dataclass(frozen=True, kw_only=True)
class _Steps:
    steps: tuple[Step, ...]
    lookups: dict[str, _Kept]
    replaced: _Kept | None
    source_notes: int


def write_steps(path: Path, table: Table, tables: Tables, run_id: str) -> None:
    """Store what `read_steps` needs. A table that no step has touched needs nothing."""
    if not isinstance(table, ShapedTable):
        return

    def keep(other: Table) -> _Kept:
        return _Kept(tables.keep(other, run_id), msgspec.Raw(account_of(other)))

    steps = _Steps(
        steps=table.steps,
        lookups={name: keep(lookup) for name, lookup in table.lookups.items()},
        replaced=keep(table.replaced) if table.replaced else None,
        source_notes=table.source_notes,
    )
    write_json(path, steps)


def read_steps(path: Path, table: Table, tables: Tables) -> ShapedTable:
    """Return a stored table with the steps that made it."""

    def load(kept: _Kept) -> Table:
        return tables.load(kept.digest, bytes(kept.account))

    stored = read_json(path, _Steps)
    return ShapedTable(
        **vars(table),
        steps=stored.steps,
        lookups={name: load(kept) for name, kept in stored.lookups.items()},
        replaced=load(stored.replaced) if stored.replaced else None,
        source_notes=stored.source_notes,
    )
