"""CPU time, which a busy machine changes far less than it does the clock's."""

import os
import signal
import time
from collections.abc import Callable


class _OverLimit(BaseException):
    """Not an `Exception`, so that no handler in the timed code catches it."""


def cpu_seconds(job: Callable[[], object], limit: float = 0) -> float:
    """Return the CPU time of `job` and its child processes, or infinity if it passes `limit`."""

    def stop(*_: object) -> None:
        raise _OverLimit

    def now() -> float:
        times = os.times()
        return time.process_time() + times.children_user + times.children_system

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, limit)
    started = now()
    try:
        job()
    except _OverLimit:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return now() - started
