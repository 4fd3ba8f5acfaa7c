"""Detecting jobs that died without recording their state.

A job holds the lock file in its run's folder. The file's modification time is a heartbeat for other
hosts. Its content is why the job ended, and is allocated in advance in case the disk fills up.
"""

import os
import platform
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from foldwise.runs.store.files import read_json
from foldwise.runs.store.locks import is_held
from foldwise.runs.store.state import State, Status

LOCK = "lock"
STATE = "state.json"
BLANK_CAUSE = b" " * 1000

_SILENT_AFTER = 600.0


def this_host() -> str:
    return platform.node()


def current_state(folder: Path) -> State:
    """Return a run's state, as interrupted if it claims to be active and its process is gone."""
    state = read_json(folder / STATE, State)
    while state.status.active and not _alive(folder, state):
        # The state may have changed between reading it and checking the lock.
        latest = read_json(folder / STATE, State)
        if latest == state:
            return interrupted(folder, state, _cause_of_death(folder, state))
        state = latest
    if is_silent(folder, state):
        advice = "If the job is gone, cancel the run; it can then be resumed here."
        return replace(state, cause=f"No word from {state.host} for a while. {advice}")
    return state


def ended(state: State, status: Status, cause: str | None = None) -> State:
    """Return `state` with nothing under way."""
    idle = replace(state, fitting=(), awaits_model=False, seconds_left=None, pid=None, worker=None)
    return replace(idle, status=status, cause=cause)


def interrupted(folder: Path, state: State, cause: str) -> State:
    advice = f"`foldwise resume {folder.name}` continues it."
    return ended(state, Status.INTERRUPTED, f"{cause} {advice}")


def is_silent(folder: Path, state: State) -> bool:
    """Return whether a job on another host has sent no heartbeat for ten minutes."""
    elsewhere = state.status.active and state.host != this_host()
    return elsewhere and time.time() - _last_heartbeat(folder) > _SILENT_AFTER


def heartbeat(folder: Path) -> None:
    with suppress(OSError):
        os.utime(folder / LOCK)


def record_cause(folder: Path, words: str) -> None:
    """Say why the job is about to end, or has ended, without recording its state."""
    with suppress(OSError), (folder / LOCK).open("r+b") as file:
        file.write(words.encode()[: len(BLANK_CAUSE)].ljust(len(BLANK_CAUSE)))


def recorded_cause(folder: Path) -> str:
    try:
        return (folder / LOCK).read_text(errors="replace").strip()
    except OSError:
        return ""


def _alive(folder: Path, state: State) -> bool:
    if state.host != this_host():
        # Network file systems do not all share locks, so a free one proves nothing.
        return not recorded_cause(folder)
    if is_held(folder / LOCK):
        return True
    waits = state.worker is not None and not recorded_cause(folder)
    return waits and is_held(_worker(folder, state) / LOCK)


def _worker(folder: Path, state: State) -> Path:
    return folder.parents[1] / "hosts" / state.host / str(state.worker)


def _last_heartbeat(folder: Path) -> float:
    return max(path.stat().st_mtime for path in (folder / LOCK, folder / STATE) if path.exists())


def _cause_of_death(folder: Path, state: State) -> str:
    if words := recorded_cause(folder):
        return words
    import psutil

    if psutil.boot_time() > _last_heartbeat(folder):
        return "The machine restarted."
    if state.worker:
        return f"The worker ended before it began this run. Its log is in {_worker(folder, state)}."
    return "Its process was killed, by a person or for lack of memory."
