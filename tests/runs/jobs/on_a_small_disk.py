"""What a user meets on a disk that fills up and then turns read-only. Takes the disk's folder."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.errors import StoreError
from foldwise.runs.jobs import control, requests
from foldwise.runs.store.root import Store
from foldwise.runs.store.state import Status

disk = Path(sys.argv[1])
store, iris = Store(disk / "store"), read_table("iris")
spec = make_spec({"target": "species", "model": "tree", "grid": "max_depth=1,2,3", "jobs": 1})
whole = control.run_here(store, iris, spec)
expected = whole.result()


def fill_disk(state):
    with suppress(OSError):
        (disk / "filler").write_bytes(bytes(2**21))


with pytest.raises(StoreError, match="disk is full"):
    control.run_here(store, iris, spec, on_state=fill_disk)
broken = store.find("last")
assert broken.state().status is Status.INTERRUPTED
assert "disk is full" in broken.state().cause

with pytest.raises(StoreError, match="disk is full"):
    control.run_here(store, read_table("wine"), make_spec({"target": "alcohol"}))
with pytest.raises(StoreError, match="disk is full"):
    requests.open_test(whole)
assert store.runs() == [broken, whole]
assert whole.result() == expected

(disk / "filler").unlink()
assert control.resume_here(broken).result() == expected

subprocess.run(["mount", "-o", "remount,ro,bind", disk], check=True)
assert whole.document()["importances"]
assert len(whole.model().predict(iris.frame)) == 150
for change in (lambda: control.run_here(store, iris, spec), lambda: store.delete(whole)):
    with pytest.raises(StoreError, match="read-only"):
        change()
