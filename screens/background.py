"""Blocking work, kept off the thread that answers keys."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from importlib import import_module
from typing import TypeVar
from weakref import WeakKeyDictionary

from textual.dom import DOMNode

from foldwise.errors import FoldwiseError
from foldwise.screens.dialogs.basic import ErrorDialog
from foldwise.widgets.held_frames import frame_is_out

T = TypeVar("T")

THREAD_NAME = "foldwise work"
_NO_MEMORY = "There is not enough memory for that. Read a sample of the rows, or use fewer columns."

_turns: WeakKeyDictionary[DOMNode, dict[str, threading.Lock]] = WeakKeyDictionary()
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
    """Run `job` in a thread, then give its result to `then` on the app's own thread.

    A node's jobs of one `group` take turns, and only the latest is answered: an older one that
    has not begun never does. An expected error goes to `failed`, or else into a dialog. Nothing
    is answered once `node` is gone. A job that touches no `tables` need not wait for pandas.
    """
    turn = _turns.setdefault(node, {}).setdefault(group, threading.Lock())

    def perform() -> T:
        if tables:
            import_pandas()
        try:
            return job()
        except MemoryError:
            raise FoldwiseError(_NO_MEMORY) from None

    async def answer() -> None:
        await frame_is_out(node.app)  # The thread would halve the speed of drawing it.
        try:
            result = await _in_thread(perform, turn)
        except FoldwiseError as error:
            if failed is None:
                node.app.push_screen(ErrorDialog(error))
            else:
                failed(error)
        else:
            if then is not None:
                then(result)

    # Textual's annotation admits no coroutine function, though it is what the method is for.
    node.run_worker(answer, group, group, exclusive=True)  # type: ignore[arg-type]


def import_pandas() -> None:
    """Import pandas from one thread at a time: two that enter it at once can find it half made."""
    with _importing:
        import_module("pandas")


async def _in_thread(job: Callable[[], T], turn: threading.Lock) -> T:
    """Return what `job` returns. Its thread, unlike a pool's, never holds up quitting."""
    future: Future[T] = Future()

    def perform() -> None:
        with turn:
            if not future.set_running_or_notify_cancel():
                return
            try:
                future.set_result(job())
            except Exception as error:  # noqa: BLE001 - raised again in the task that waits
                future.set_exception(error)

    threading.Thread(target=perform, name=THREAD_NAME, daemon=True).start()
    return await asyncio.wrap_future(future)
