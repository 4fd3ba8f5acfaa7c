"""What the top bar says about the session."""

from pathlib import Path

from foldwise.screens.session.session import Session
from foldwise.text.numbers import count, percent


def status_of(session: Session) -> tuple[str, str, str]:
    """Return the table's name, its size, and any progress."""
    table, share = session.table, session.read_progress
    name = table.name if table else Path(session.spec.file or "").name if share is not None else ""
    size = f"{count(len(table.frame))}×{count(len(table.columns))}" if table else ""
    if share is not None:
        return name, size, f"reading {percent(share)}" if share else "reading…"
    return name, size, _progress(session) if session.has_jobs else ""


def _progress(session: Session) -> str:
    training = session.training
    if training.starting:
        return "starting…"
    if (board := session.comparing.board) and board.status.active:
        return f"comparing {board.finished}/{len(board.rows)}"
    if training.job is None:
        return ""
    state = training.active[training.job]
    return f"training {percent(state.done / state.total)}" if state.total else state.status
