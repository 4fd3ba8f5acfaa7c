"""Child processes that can be killed at any moment, and that do not outlive their parent.

A fork starts in milliseconds, with its parent's imports and a view of its table. A spawned child
imports everything again and is sent a copy, but is safe where a fork is not.
"""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, NoReturn

from foldwise.quiet import ignoring_warnings
from foldwise.runs.store.locks import drop_inherited

CAN_FORK = sys.platform == "linux"
"""Whether a job may fork. Apple's BLAS does not survive a fork once it has been used."""
_BOOT = "from foldwise.runs.executors.children import boot; boot()"
_SPAWNED_FD = 3
_GRACE = 3.0
_POLL = 0.005


class Child:
    """A process that runs `main(connection, *args)`, and our end of that connection."""

    def __init__(self, main: Callable[..., None], *args: Any, fork: bool = True) -> None:
        self.connection, theirs = Pipe()
        self.exit_code: int | None = None
        parent = os.getpid()
        with theirs:
            self.pid = _fork() if fork else _spawn(theirs)
            if self.pid == 0:
                self.connection.close()
                _run_child(parent, lambda: main(theirs, *args))
        if not fork:
            self.send((parent, main, args))

    def send(self, message: object) -> None:
        """Send a message. If the child is dead, that shows on receiving."""
        with suppress(ConnectionError):
            self.connection.send(message)

    def has_ended(self) -> bool:
        if self.exit_code is None:
            self._wait(os.WNOHANG)
        return self.exit_code is not None

    def kill(self) -> None:
        if not self.has_ended():
            os.kill(self.pid, signal.SIGKILL)
            self._wait(0)
        self.connection.close()

    def stop(self) -> None:
        """Kill the child, after a moment in which it may clear away a half-written file."""
        if not self.has_ended():
            os.kill(self.pid, signal.SIGTERM)
        deadline = time.monotonic() + _GRACE
        while not self.has_ended() and time.monotonic() < deadline:
            time.sleep(_POLL)
        self.kill()

    def cause_of_death(self) -> str:
        """Return the end of a sentence that starts "The process"."""
        if self.exit_code is None:
            self._wait(0)
        code = self.exit_code or 0
        if code == -signal.SIGKILL:
            return "was killed, by a person or for lack of memory"
        if code < 0:
            return f"crashed ({signal.strsignal(-code)})"
        return f"crashed (exit code {code})"

    def _wait(self, flags: int) -> None:
        try:
            pid, status = os.waitpid(self.pid, flags)
        except ChildProcessError:  # a host program may reap all children
            self.exit_code = 1
        else:
            self.exit_code = os.waitstatus_to_exitcode(status) if pid else None


def has_other_threads() -> bool:
    """Return whether another thread may hold a lock, which a fork would inherit locked.

    A notebook kernel's own threads only pass messages, and run none of the libraries that fit.
    """
    others = (each for each in threading.enumerate() if each is not threading.current_thread())
    return any(not type(each).__module__.startswith(("ipykernel.", "IPython.")) for each in others)


def boot() -> NoReturn:
    """Start a spawned child."""
    connection = Connection(_SPAWNED_FD)
    parent, main, args = connection.recv()
    _run_child(parent, lambda: main(connection, *args))


def _fork() -> int:
    # Python warns of the idle thread pools of Arrow and BLAS, which are safe to fork.
    with ignoring_warnings():
        return os.fork()


def _spawn(connection: Connection[Any, Any]) -> int:
    return os.posix_spawn(
        sys.executable,
        [sys.executable, "-P", "-c", _BOOT],
        os.environ,
        file_actions=[(os.POSIX_SPAWN_DUP2, connection.fileno(), _SPAWNED_FD)],
    )


def _run_child(parent: int, main: Callable[[], None]) -> NoReturn:
    def end_if_orphaned(*_: object) -> None:
        if os.getppid() != parent:
            os._exit(1)

    code = 1
    try:
        drop_inherited()
        gc.freeze()  # or a collection would copy every page that the parent's objects are on
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, signal.SIG_DFL)
        signal.signal(signal.SIGALRM, end_if_orphaned)
        signal.setitimer(signal.ITIMER_REAL, 0.2, 0.2)
        main()
        code = 0
    except (EOFError, ConnectionError):
        pass  # the parent has gone
    except BaseException:  # noqa: BLE001 - nothing may unwind into the parent's stack
        traceback.print_exc()
    os._exit(code)
