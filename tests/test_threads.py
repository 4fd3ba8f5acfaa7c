"""The Python API in a program that has threads of its own."""

import subprocess
import sys
import threading
import warnings

import pytest

from foldwise.quiet import ignoring_warnings

PROGRAM = """
import os, tempfile, warnings
from concurrent.futures import ThreadPoolExecutor
import foldwise

forks = []
os.register_at_fork(before=lambda: forks.append(1))

def job(number):
    params = {"max_iter": 1 if number % 2 else 500}
    run = foldwise.train("iris", target="species", params=params, jobs=1 + number // 2, test=True)
    run.predict("iris")
    with tempfile.TemporaryDirectory() as folder:
        run.export("report", f"{folder}/report.html")
    return "convergence" in [alert["code"] for alert in run.to_dict()["alerts"]]

with ThreadPoolExecutor(4) as pool:
    assert list(pool.map(job, range(4))) == [False, True, False, True]
assert not forks
warnings.warn("the host's own")
"""


@pytest.mark.sweep
def test_runs_in_threads_fork_nothing_and_keep_their_warnings_apart():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "the host's own" in done.stderr


def test_one_thread_ignores_its_warnings_and_no_others():
    with warnings.catch_warnings(record=True, action="always") as heard:
        with ignoring_warnings():
            warnings.warn("ours", stacklevel=1)
            other = threading.Thread(target=warnings.warn, args=["another thread's"])
            other.start()
            other.join()
        warnings.warn("afterwards", stacklevel=1)
    assert [str(each.message) for each in heard] == ["another thread's", "afterwards"]
