"""What the app remembers between starts, in one private file of the store."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from foldwise.errors import StoreError
from foldwise.runs.store.files import default_root, read_json, write_json

if TYPE_CHECKING:
    from foldwise.runs.store.root import Store

RECENT_FILES = 8
_NAME = "session.json"


@dataclass(frozen=True, kw_only=True)
class Memory:
    options: dict[str, Any] = field(default_factory=dict)
    """The open file and the form."""
    run: str | None = None
    comparison: str | None = None
    screen: str = "data"
    recent: tuple[str, ...] = ()


def recall() -> Memory:
    """Return what was last remembered. A missing or damaged file remembers nothing."""
    try:
        return read_json(default_root() / _NAME, Memory)
    except StoreError:
        return Memory()


def remember(store: Store, memory: Memory) -> None:
    """Keep `memory` if the store can take it. Training is what reports a store that cannot."""
    with suppress(StoreError, UnicodeError):  # A file's name need not be text.
        store.prepare()
        write_json(store.root / _NAME, memory)
