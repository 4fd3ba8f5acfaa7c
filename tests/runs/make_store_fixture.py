"""Write the store that later releases must open. Once a format is released, its store is final.

Usage: python tests/runs/make_store_fixture.py
"""

import shutil
from pathlib import Path
from unittest.mock import patch

from foldwise.analyses.comparison import comparing
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.setup.build_problem import build_problem
from foldwise.engine.setup.lineup import line_up
from foldwise.engine.training.fit_unit import UnitFitter
from foldwise.runs.jobs import control, requests
from foldwise.runs.store.header import FORMAT
from foldwise.runs.store.root import Store


def train(store, name, file, **options):
    spec = make_spec({"name": name, "file": file, "folds": 3, "jobs": 1, **options})
    return control.run_here(store, read_table(file), spec)


def main():
    store = Store(Path(__file__).with_name(f"store-v{FORMAT}"))
    shutil.rmtree(store.root, ignore_errors=True)

    iris, spec = read_table("iris"), make_spec({"target": "species", "folds": 3, "jobs": 1})
    comparing.run_here(store, line_up(build_problem(iris, spec), ["tree", "ridge"]), iris, None)
    binary = train(store, "binary", "iris", target="species", where="species!=setosa")
    requests.set_threshold(binary, "youden")
    requests.open_test(binary)
    train(store, "multiclass", "iris", target="species", model="tree", grid="max_depth=1,2")
    train(store, "regression", "iris", target="petal_width", model="linear")
    with patch.object(UnitFitter, "perform", side_effect=MemoryError):
        train(store, "interrupted", "iris", target="species", model="knn")
    for run in store.runs():
        run.document()
    shutil.rmtree(store.root / "hosts")


if __name__ == "__main__":
    with patch("platform.node", return_value="a-host"):
        main()
