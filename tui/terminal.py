"""Checks for a terminal, handles piped input, and exits safely."""

import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from foldwise.errors import InputError
from foldwise.screens.background import THREAD_NAME

_NO_TERMINAL = (
    "The app needs a terminal. Over SSH use `ssh -t`; in scripts use a command such as "
    "`foldwise describe` or `foldwise train`."
)


@contextmanager
def terminal(piped: bool) -> Iterator[Path | None]:
    """Make sure that keys can be read. Yields a private copy of standard input if it is `piped`."""
    if not sys.stderr.isatty() or not (piped or sys.stdin.isatty()):
        raise InputError(_NO_TERMINAL)
    if not piped:
        yield None
        return
    with TemporaryDirectory(prefix="foldwise-") as folder:
        copy = Path(folder) / "stdin"
        with copy.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        with Path(os.ttyname(sys.stderr.fileno())).open("rb") as keys:
            os.dup2(keys.fileno(), sys.stdin.fileno())
        yield copy


def exit_safely(code: int) -> int:
    """Return `code`, or end the process with it at once if a background thread is running.

    Python's own shutdown can abort when it meets a thread inside Arrow.
    """
    if any(thread.name == THREAD_NAME for thread in threading.enumerate()):
        sys.stderr.flush()
        os._exit(code)
    return code
