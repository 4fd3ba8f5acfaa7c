"""Something that the user should know about a table or a run."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Severity(StrEnum):
    INFO = "info"
    WARNING = "warning"
    DANGER = "danger"


@dataclass(frozen=True)
class Fix:
    """A change to the spec, never to the file: options for `options.add`."""

    label: str
    options: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Alert:
    code: str
    severity: Severity
    columns: tuple[str, ...] = ()
    message: str
    fix: Fix | None = None
