"""Running blocking work in a thread, so that the app still responds to keys."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext
from importlib import import_module
from typing import TypeVar
from weakref import WeakKeyDictionary

from textual.dom import DOMNode

from foldwise.errors import FoldwiseError
from foldwise.widgets.frame.paused_drawing import drawing_resumed

T = TypeVar("T")

THREAD_NAME = "foldwise work"
_NO_MEMORY = "There is not enough memory for that. Read a sample of the rows, or use fewer columns."

_locks: WeakKeyDictionary[DOMNode, dict[str, threading.Lock]] = WeakKeyDictionary()
_importing = threading.Lock()


def work(
    node: DOMNode,
    job: Callable[[], T],
    then: Callable[[T], object] | None = None,
    *,
    group: str,
    failed: Callable[[FoldwiseError], object] | None = None,
    tables: bool = True,
) -> None:
    """Run `job` in a thread, then call `then` with its result on the app's thread.

    Jobs with the same `node` and `group` run one at a time, and a new one cancels the older ones:
    their results are dropped. A `FoldwiseError` goes to `failed`, or else to an error dialog. No
    callback runs once `node` is removed. With `tables`, pandas is imported before the job starts.
    """
    lock = _locks.setdefault(node, {}).setdefault(group, threading.Lock())

    def perform() -> T:
        if tables:
            import_pandas()
        try:
            return job()
        except MemoryError:
            raise FoldwiseError(_NO_MEMORY) from None

    async def deliver() -> None:
        await drawing_resumed(node.app)  # A busy thread would halve the speed of drawing.
        try:
            result = await in_thread(perform, lock)
        except FoldwiseError as error:
            if failed is None:
                from foldwise.screens.dialogs.basic import ErrorDialog  # after the first frame

                node.app.push_screen(ErrorDialog(error))
            else:
                failed(error)
        else:
            if then is not None:
                node.app.delay_update(0)
                then(result)

    # Textual accepts a coroutine function here, but its annotation leaves that out.
    node.run_worker(deliver, group, group, exclusive=True)  # type: ignore[arg-type]


def import_pandas() -> None:
    """Import pandas under a lock: two threads importing it at once can see it half loaded."""
    with _importing:
        import_module("pandas")


async def in_thread(job: Callable[[], T], lock: threading.Lock | None = None) -> T:
    """Return the result of `job`, run in a daemon thread so that it never delays quitting."""
    future: Future[T] = Future()

    def perform() -> None:
        with lock or nullcontext():
            if not future.set_running_or_notify_cancel():
                return
            try:
                future.set_result(job())
            except Exception as error:  # noqa: BLE001 - raised again in the task that waits
                future.set_exception(error)

    threading.Thread(target=perform, name=THREAD_NAME, daemon=True).start()
    return await asyncio.wrap_future(future)
