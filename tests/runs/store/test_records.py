"""A stored run is whole in itself: nothing is guessed again, and nothing stale is used."""

import errno
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest

from foldwise.analyses.supervised import changes
from foldwise.analyses.supervised.decisions import store_problem
from foldwise.analyses.supervised.pipelines import pipeline_of
from foldwise.api import Run
from foldwise.datasets.read import read_table
from foldwise.engine.models.catalogue import MEMBERS, MODELS
from foldwise.engine.problem.decisions import Decisions
from foldwise.engine.setup.build_problem import build_problem
from foldwise.errors import InputError, StoreError
from foldwise.runs.jobs import control, requests
from foldwise.runs.store.decisions import read_decisions
from foldwise.runs.store.header import engine_digest


def made(rows=200, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    return pd.DataFrame(
        {
            "x": x.round(4),
            "colour": random.choice(["red", "blue"], rows),
            "shop": random.integers(0, 12, rows),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 50, rows), "D"),
            "y": (x + random.normal(size=rows)).round(3),
            "species": np.where(x + random.normal(size=rows) > 0, "big", "small"),
        }
    )


def plain(problem):
    parts = {**vars(problem), "y": problem.y, "table": problem.table.frame.to_csv()}
    kept = (*problem.__dataclass_fields__, "y")
    return msgspec.to_builtins({name: parts[name] for name in kept}, enc_hook=np.ndarray.tolist)


@pytest.mark.parametrize(
    "options",
    [
        {"nested": True, "grid": "max_depth=1,2", "group": "shop", "cv": "repeated"},
        {"target": "y", "time": "day", "cv": "holdout", "weight": "shop", "where": "x>-2"},
        {"target": "y", "bin_target": "0,1", "cv": "loo", "drop_duplicates": True},
        {"target": "species,colour", "scale": "x=robust", "kind": "shop=category"},
    ],
)
def test_a_run_is_restored_as_it_was_posed_with_no_guess(store, spec, monkeypatch, options):
    table = read_table(made())
    posed = build_problem(table, spec(**options))
    run, lock = store.create(posed, table, None, open_test=False)
    lock.release()
    for guess in ("choose_task", "choose_features", "usable_rows", "Splitter"):
        monkeypatch.setattr(f"foldwise.engine.setup.build_problem.{guess}", None)
    monkeypatch.setattr("foldwise.engine.problem.problem.Splitter", None)
    restored = store.find(run.id).problem()
    assert restored.fold_paths() == posed.fold_paths()
    assert plain(restored) == plain(posed)
    assert restored.validation.splitters == posed.validation.splitters


def test_the_rows_and_folds_of_a_long_table_take_under_four_bytes_a_row(spec, tmp_path):
    table = read_table(made(100_000)[["x", "y"]])
    store_problem(tmp_path, build_problem(table, spec(target="y", folds=5)))
    assert len(read_decisions(tmp_path, Decisions)["division"].train) == 80_000
    assert sum(path.stat().st_size for path in tmp_path.glob("*.*")) < 400_000


@pytest.mark.parametrize("name", ["pipeline.joblib", "decisions.json", "rows.parquet"])
def test_any_flipped_bit_is_found(store, train, name):
    path = (run := train()).folder / name
    content = path.read_bytes()
    for place in np.linspace(0, len(content) - 1, 12).astype(int):
        path.write_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
        with pytest.raises(StoreError, match="is damaged"):
            Run(store.find(run.id)).predict("iris")


def test_a_damaged_refit_is_fitted_again(store, train, iris):
    changes.retrain(run := train())
    expected = run.model().predict(iris.frame)
    [path] = (run.folder / "refits").iterdir()
    content = path.read_bytes()
    path.write_bytes(content.replace("setosa".encode("utf-32-le"), "rosita".encode("utf-32-le")))
    assert path.read_bytes() != content
    assert store.find(run.id).model().predict(iris.frame).tolist() == expected.tolist()


def test_explanations_and_refits_do_not_outlive_the_engine(store, train, tmp_path, monkeypatch):
    changes.retrain(run := train())
    [refit] = (run.folder / "refits").iterdir()
    assert requests.explain(run, "learned") == run.explanation("learned")
    (tmp_path / "formula.py").write_text("corrected = True")
    monkeypatch.setattr("foldwise.engine.__file__", str(tmp_path / "__init__.py"))
    engine_digest.cache_clear()
    try:
        assert run.explanation("learned") is None
        store.find(run.id).model()
        [anew] = (run.folder / "refits").iterdir()
        assert anew != refit
    finally:
        engine_digest.cache_clear()


def test_a_refit_has_the_parameters_of_its_run_when_a_default_changes(store, train, monkeypatch):
    run, knn = train(model="knn"), MODELS["knn"]
    before = run.result().params["n_neighbors"]
    changed = replace(
        knn,
        parameters=tuple(
            replace(one, default=31) if one.name == "n_neighbors" else one for one in knn.parameters
        ),
        estimator=lambda given: knn.estimator(
            replace(given, params={"n_neighbors": 31} | given.params)
        ),
    )
    for catalogue in (MODELS, MEMBERS):
        monkeypatch.setitem(catalogue, "knn", changed)
    assert train(model="knn").model()[-1].n_neighbors == 31
    assert pipeline_of(store.find(run.id), all_rows=True)[-1].n_neighbors == before
    (run.folder / "state.json").write_text("")
    assert control.resume_here(store.find(run.id)).model()[-1].n_neighbors == before


def test_looks_are_counted_by_the_overlap_of_test_rows(store, train):
    table = made(1000)
    first = train(table=read_table(table), open_test=True)
    store.delete(first)
    renamed = read_table(table.rename(columns={"species": "size"}))
    ways = [{"test_size": 0.198}, {"table": renamed, "target": "size"}, {"test_size": 0.1}]
    for looks, way in enumerate(ways, start=2):
        run = train(**{"table": read_table(table), **way}, open_test=True)
        assert run.result().test.looks == looks
    assert train(table=read_table(table), seed=1).looks() == 0
    assert train(table=read_table(made(1000, seed=1)), stratify=False).looks() == 0


def seen(run, rows):
    notes = Run(run).predict(rows).attrs["notes"]
    return [note.split(": ")[1].split(".")[0] for note in notes if note.startswith("Rows ")]


def test_predicting_says_how_many_rows_were_fitted_or_sealed(train, tmp_path):
    table, new = made(), made(50, seed=1)
    run = train(table=read_table(table))
    table.iloc[::-1, ::-1].to_csv(path := tmp_path / "again.csv", index=False)
    assert seen(run, path) == ["160 of 200", "40 of 200"]
    assert seen(run, new) == []
    assert seen(run, pd.concat([new, table.iloc[run.problem().test[:3]]])) == ["3 of 53"]
    changes.retrain(run)
    assert seen(run, table) == ["200 of 200"]


def test_new_rows_that_match_by_chance_are_not_called_fitted(train):
    table = made()
    run = train(table=read_table(table), features="colour,shop")
    assert seen(run, made(seed=1)) == []
    assert seen(run, table) == ["160 of 200", "40 of 200"]


def test_a_name_serves_one_run_and_is_never_last(store, train):
    first, second = train(name="best"), train()
    first.rename("best")
    for name in ("best", "last", first.id):
        with pytest.raises(InputError, match="Choose another name"):
            second.rename(name)
        with pytest.raises(InputError, match="Choose another name"):
            train(name=name)
    assert len(store.runs()) == 2


def test_runs_that_already_share_a_name_still_open_and_change(store, train):
    for run in (train(), train()):
        run.amend(replace(run.spec, name="last"))
    run = store.find("last")
    run.move(jobs=2, cluster=None, fit_timeout=None)
    assert (run.name, requests.open_test(run).test.looks) == ("last", 1)


def test_a_file_system_without_locks_is_named_as_the_cause(train, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", refuse)
    with pytest.raises(StoreError, match=r"without file locks.*FOLDWISE_HOME"):
        train()
