"""Running a callback before SIGHUP or SIGTERM ends the process."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_ENDINGS = (signal.SIGHUP, signal.SIGTERM)


@contextmanager
def before_ending(last_step: Callable[[signal.Signals], None]) -> Iterator[None]:
    """Call `last_step` if a signal ends the process. A host program's own handlers are kept."""

    def end(number: int, _: object) -> None:
        last_step(signal.Signals(number))
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    in_main = threading.current_thread() is threading.main_thread()
    ours = [n for n in _ENDINGS if in_main and signal.getsignal(n) is signal.SIG_DFL]
    for number in ours:
        signal.signal(number, end)
    try:
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)
