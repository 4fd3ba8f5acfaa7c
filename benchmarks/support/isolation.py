"""Keeping a measurement apart: from other measurements, other cores and the user's own runs."""

import multiprocessing
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from threadpoolctl import threadpool_limits


def alone(job: Callable[..., Any], *arguments: object) -> Any:
    """Return what `job` gives in a fresh process."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(job, arguments)


@contextmanager
def empty_store_and_one_thread() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as home, threadpool_limits(1):
        os.environ["FOLDWISE_HOME"] = home
        yield
