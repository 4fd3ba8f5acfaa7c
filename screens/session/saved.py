"""The form, run and screen that the app restores at its next start."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from foldwise.errors import StoreError
from foldwise.runs.store.files import default_root, read_json, write_json

if TYPE_CHECKING:
    from foldwise.runs.store.root import Store

_NAME = "session.json"


@dataclass(frozen=True, kw_only=True)
class SavedSession:
    options: dict[str, Any] = field(default_factory=dict)
    """The open file and the form."""
    run: str | None = None
    comparison: str | None = None
    screen: str = "data"
    recent: tuple[str, ...] = ()


def load_session() -> SavedSession:
    """Return the saved session, or the defaults if its file is missing or damaged."""
    try:
        return read_json(default_root() / _NAME, SavedSession)
    except StoreError:
        return SavedSession()


def save_session(store: Store, saved: SavedSession) -> None:
    """Save the session. Errors are ignored: an unusable store is reported when training starts."""
    with suppress(StoreError, UnicodeError):  # A file name may not be valid Unicode.
        store.prepare()
        write_json(store.root / _NAME, saved)
