"""Alerts: what the user should know about a table or a run."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Severity(StrEnum):
    INFO = "info"
    WARNING = "warning"
    DANGER = "danger"


@dataclass(frozen=True)
class Fix:
    """A suggested change to the spec, as options for `options.add`. The file never changes."""

    label: str
    options: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Alert:
    code: str
    severity: Severity
    columns: tuple[str, ...] = ()
    message: str
    fix: Fix | None = None


def gravest_first(alerts: Iterable[Alert]) -> list[Alert]:
    """Return the alerts sorted by severity, dangers first."""
    return sorted(alerts, key=lambda alert: -list(Severity).index(alert.severity))


@dataclass(frozen=True)
class Finding:
    """What a check found. The check adds its code to make an alert of it."""

    message: str
    columns: tuple[str, ...] = ()
    fix: Fix | None = None
    severity: Severity | None = None
    """Replaces the usual severity of its kind, for a mild case."""


@dataclass(frozen=True)
class AlertKind:
    """A kind of alert, and the only way to raise one. Data checks and score checks extend it."""

    code: str
    severity: Severity
    help: str

    def alert(
        self,
        message: str,
        columns: tuple[str, ...] = (),
        fix: Fix | None = None,
        severity: Severity | None = None,
    ) -> Alert:
        severity = severity or self.severity
        return Alert(code=self.code, severity=severity, columns=columns, message=message, fix=fix)

    def report(self, found: Finding) -> Alert:
        return self.alert(found.message, found.columns, found.fix, found.severity)
