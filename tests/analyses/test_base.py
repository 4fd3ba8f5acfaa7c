"""What an analysis gets from the base class."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris

import foldwise
from foldwise import registry
from foldwise.codegen.call import Call, call
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.predictions import Array
from foldwise.engine.problem.base import UnsupervisedProblem
from foldwise.engine.units import Candidate, Unit
from foldwise.errors import CostlyError, RunError
from foldwise.runs.jobs import control
from foldwise.runs.store.decisions import decisions_of
from foldwise.runs.store.root import Store


@dataclass(frozen=True, kw_only=True, eq=False)
class Guessed(UnsupervisedProblem):
    radii: Array
    steps: dict[str, tuple[Call, ...]]


def test_the_manuals_example_needs_only_its_line_in_the_registry(tmp_path, monkeypatch, request):
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text()
    (tmp_path / "centres.py").write_text(
        re.search(r"(?s)### An analysis.*?python(.*?)```", page)[1]
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(registry.BUILT_IN, "centres", "centres:Centres")
    for cached in (registry.analysis_names, registry.find_analysis):
        cached.cache_clear()
        request.addfinalizer(cached.cache_clear)
    run, lengths = foldwise.centres("iris", at=0.25, jobs=1), load_iris().data[:, 0]
    quartile = np.quantile(lengths, 0.25)
    assert run.to_dict()["centres"]["sepal_length"] == pytest.approx(quartile)
    assert run.predict("iris")["centred_sepal_length"].tolist() == pytest.approx(lengths - quartile)
    assert re.search(r"used +150", repr(run))


def test_a_problems_own_fields_are_restored_with_no_guess(tally, monkeypatch):
    table = read_table("iris")
    usual = tally.setup(table, make_spec({"analysis": "tally", "where": "species=setosa"}))
    steps = {"numbers": (call("a:b", call("c:d", 1), e=[2]),)}
    own = {"radii": np.array([0.5, np.nan]), "steps": steps}
    problem = Guessed(table=table, spec=usual.spec, **decisions_of(usual), **own)
    monkeypatch.setattr(type(tally), "problem_type", Guessed)
    monkeypatch.setattr(tally, "setup", None)
    run, lock = Store().create(problem, table, None, open_test=False)
    lock.release()
    restored = Store().find(run.id).problem()
    assert (restored.train.tolist(), restored.steps) == (list(range(50)), steps)
    np.testing.assert_array_equal(restored.radii, own["radii"])
    assert control.resume_here(Store().find(run.id)).result().rows.train == 50


def test_a_costly_run_needs_a_yes(tally, monkeypatch):
    monkeypatch.setattr(tally, "seconds", lambda problem: 1e6)
    with pytest.raises(CostlyError, match="hours"):
        foldwise.tally("iris", jobs=1)
    assert foldwise.tally("iris", jobs=1, yes=True).to_dict()["status"] == "done"


def test_a_unit_that_raises_fails_the_run_with_its_cause(tally, monkeypatch):
    monkeypatch.setattr(tally, "perform", lambda *_: 1 / 0)
    with pytest.raises(RunError, match="mean failed: division by zero"):
        foldwise.tally("iris", jobs=1)


def test_units_with_different_work_have_different_keys():
    works = [None, 1, np.arange(3), np.arange(3)[::-1], np.array(["a"], object)]
    keys = [Unit((), (Candidate("mean"),), work=work).key for work in works]
    assert len(set(keys)) == len(works)
    assert Unit((), (Candidate("mean"),), work=np.arange(3)).key == keys[2]


def test_under_another_scikit_learn_the_model_is_refitted_and_not_loaded(tally):
    run = foldwise.tally("iris", jobs=1)
    before, stored = run.predict("iris"), Store().run(run.id)
    versions = stored.versions() | {"scikit-learn": "0.1"}
    (stored.folder / "versions.json").write_text(json.dumps(versions))
    (stored.folder / "pipeline.joblib").write_bytes(b"not to be loaded")
    after = foldwise.load(run.id).predict("iris")
    assert after.equals(before) and "refitted" in after.attrs["notes"][0]


def test_any_analysis_with_a_score_can_compare_its_models(tally, monkeypatch):
    monkeypatch.setattr(type(tally), "can_compare", True)
    board = foldwise.compare("iris", analysis="tally", jobs=1)
    spreads = [run.to_dict()["spread"] for run in board.runs.values()]
    assert set(board.runs) == {"mean", "median"} and spreads == sorted(spreads)
    assert "±sd" not in repr(board)
