import json
import os
import stat
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from foldwise.analyses.supervised import changes
from foldwise.analyses.supervised.stored import predictions_of
from foldwise.errors import InputError, StoreError
from foldwise.runs.jobs import control, requests
from foldwise.runs.store.state import Status

RUN_KEYS = (
    "run status progress task target model rows features left_out classes positive metric params "
    "threshold search cv baseline test coefficients intercept importances tree alerts"
)


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def tables_in(store):
    return list(store.root.rglob("table.parquet"))


def test_an_unused_store_is_empty_and_is_not_created(store):
    assert store.summaries() == []
    with pytest.raises(InputError, match="has no runs"):
        store.find("last")
    assert not store.root.exists()


def test_a_run_is_found_by_id_prefix_name_or_last(store, train):
    first, second = train(name="stump"), train()
    assert store.runs() == [second, first]
    assert store.find("last") == second
    assert store.find(first.id) == store.find(first.id[:7]) == store.find("stump") == first
    second.amend(replace(second.spec, name="stump"))  # as an earlier release allowed
    with pytest.raises(InputError, match="fits 2 runs"):
        store.find("stump")
    for reference in ("nothing", "", "..", f"../runs/{first.id}"):
        with pytest.raises(InputError, match="not found"):
            store.find(reference)


def test_runs_are_filtered_and_sorted(store, train):
    tree, guess = train(name="Deep one"), train(model="baseline")
    errors = [train(target="petal_width", model=model).id for model in ("linear", "baseline")]

    def listed(**how):
        return [one.run for one in store.summaries(**how)]

    assert listed(match="deep TREE") == [tree.id]
    assert listed(sort="score") == [tree.id, guess.id, *errors]
    assert listed(sort="name")[0] == tree.id
    with pytest.raises(InputError, match="cannot be sorted"):
        listed(sort="colour")


def test_disk_use_counts_every_byte(store, train):
    run = train()
    own = sum(path.stat().st_size for path in run.folder.rglob("*") if path.is_file())
    assert run.summary().bytes == own
    assert store.disk_use() >= own + tables_in(store)[0].stat().st_size


def test_a_table_is_kept_once_and_goes_with_its_last_run(store, train, iris):
    first, second = train(), train(table=replace(iris, name="copy.csv"))
    assert len(tables_in(store)) == 1
    store.delete(first)
    assert second.table().name == "copy.csv"
    assert second.table().frame.equals(iris.frame)
    store.delete(second)
    assert store.runs() == tables_in(store) == []


def test_a_test_file_is_stored_and_deleted_with_its_run(store, iris, spec):
    held = replace(iris, frame=iris.frame.iloc[::5].reset_index(drop=True))
    run = store.find(control.run_here(store, iris, spec(test_file="held.csv"), held).id)
    assert np.sum(requests.open_test(run).test.scores.confusion) == 30
    store.delete(run)
    assert tables_in(store) == []


def test_a_running_job_cannot_be_deleted(store, stuck):
    with pytest.raises(InputError, match="Cancel it first"):
        store.delete(stuck[0])


def test_paths_in_a_spec_hold_in_any_folder(train, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "flowers.csv").touch()
    assert train(file="flowers.csv").spec.file == str(tmp_path / "flowers.csv")
    assert train(file="iris").spec.file == "iris"


@pytest.mark.parametrize("exists", [False, True])
def test_the_store_is_private_whatever_the_umask(store, train, exists):
    usual = os.umask(0)
    try:
        if exists:
            store.root.mkdir()
        changes.retrain(train(open_test=True, isolate=True))
    finally:
        os.umask(usual)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in [store.root, *store.root.rglob("*")]}
    assert modes == {0o600, 0o700}


def test_a_store_that_is_a_file_is_named(store, train):
    store.root.write_text("notes")
    for use in (train, store.runs):
        with pytest.raises(StoreError, match="FOLDWISE_HOME"):
            use()


def test_the_json_has_every_key_at_every_status(train, stuck):
    running, done = stuck[0].document(), train(model="logistic", open_test=True).document()
    assert set(RUN_KEYS.split()) <= set(running) == set(done)
    assert json.loads(json.dumps(done, allow_nan=False)) == done
    assert (running["status"], running["cv"], running["target"]) == ("running", None, "species")
    assert (done["status"], done["test"]["looks"], done["rows"]["test"]) == ("done", 1, 30)


def test_showing_a_run_loads_no_pickle(store, train, monkeypatch):
    run, expected = store.find(train().id), train().document()["tree"]
    for loader in ("joblib.load", "pickle.load", "pickle.loads"):
        monkeypatch.setattr(loader, lambda *_: pytest.fail("it unpickled"))
    assert expected
    assert run.document()["tree"] == expected
    assert len(predictions_of(run)) == 120


def test_watching_runs_imports_nothing_heavy(train):
    train()
    script = """
import sys
from foldwise.runs.jobs import control, requests
from foldwise.runs.store.root import Store
run = Store().find("last")
run.summary(), run.result(), run.spec
print(sorted({"numpy", "pandas", "pyarrow", "sklearn"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


@pytest.mark.parametrize("harm", ["torn", "garbled", "missing"])
def test_a_damaged_file_is_named_and_harms_no_other_run(store, train, tmp_path, harm):
    sound, victim = train(), train(open_test=True)
    expected = sound.result()
    uses = {
        "run.json": lambda run: run.document(),
        "result.json": lambda run: run.document(),
        "decisions.json": lambda run: run.problem(),
        "rows.parquet": lambda run: run.problem(),
        "table.json": lambda run: run.table(),
        "predictions.parquet": lambda run: predictions_of(run),
        "test-predictions.parquet": lambda run: predictions_of(run, test=True),
        "pipeline.joblib": lambda run: run.model(),
        "versions.json": lambda run: run.model(),
    }
    for name, use in uses.items():
        path = victim.folder / name
        content = path.read_bytes()
        path.write_bytes(content[: len(content) // 2] if harm == "torn" else content[::-1])
        if harm == "missing":
            path.unlink()
        if (harm, name) != ("missing", "pipeline.joblib"):
            with pytest.raises(StoreError, match=f"{name} is (damaged|missing)"):
                use(store.find(victim.id))
        assert len(store.summaries()) == 2
        assert store.find(sound.id).result() == expected
        path.write_bytes(content)


def test_a_run_with_nothing_readable_can_be_deleted(store, train):
    for path in train().folder.glob("*.json"):
        path.write_text("{")
    [summary] = store.summaries()
    assert (summary.status, "damaged" in summary.cause) == (Status.FAILED, True)
    store.delete(store.find("last"))
    assert store.disk_use() == 0


def test_a_damaged_state_is_mended_by_resuming(train):
    run = train()
    expected = run.result()
    (run.folder / "state.json").write_text("")
    assert "resume" in run.state().cause
    assert control.resume_here(run).state().status is Status.DONE
    assert run.result() == expected


def test_a_damaged_table_is_put_back_by_the_next_run(store, train, iris):
    run = train()
    tables_in(store)[0].write_bytes(b"PAR1")
    with pytest.raises(StoreError, match="damaged"):
        run.table()
    train()
    assert run.table().frame.equals(iris.frame)


def test_a_newer_run_is_refused_by_name_and_the_others_open(store, train):
    ours, newer = train(), train()
    edit(newer.folder / "run.json", format=3)
    for use in ("document", "result", "model"):
        with pytest.raises(StoreError, match="format version 3, from a newer foldwise"):
            getattr(store.find(newer.id), use)()
    assert {one.run: one.status for one in store.summaries()} == {
        ours.id: Status.DONE,
        newer.id: Status.FAILED,
    }


def test_a_newer_store_is_neither_read_nor_written(store, train):
    train()
    edit(store.root / "store.json", format=3)
    for use in (store.runs, train):
        with pytest.raises(StoreError, match="format version 3"):
            use()


@pytest.fixture
def elsewhere(store, train):
    """A run as its folder looks while another host, whose locks we cannot see, runs it."""
    run = train()
    (run.folder / "result.json").unlink()
    edit(run.folder / "state.json", status="running", host="other-host", pid=os.getpid())
    return run


def test_a_job_on_another_host_is_not_taken_for_dead(store, elsewhere):
    assert elsewhere.state().status is Status.RUNNING
    with pytest.raises(InputError, match="on other-host"):
        control.resume_here(elsewhere)
    with pytest.raises(InputError, match="is running"):
        store.delete(elsewhere)


def test_a_job_on_another_host_is_asked_to_stop_and_not_signalled(elsewhere, monkeypatch):
    for sender in ("kill", "killpg"):
        monkeypatch.setattr(os, sender, lambda *_: pytest.fail("it sent a signal"))
    assert control.cancel(elsewhere)
    assert (elsewhere.folder / "cancel").exists()
    assert elsewhere.state().status is Status.RUNNING


def test_a_job_obeys_a_cancel_from_another_host(stuck, monkeypatch):
    run, job = stuck
    monkeypatch.setattr("platform.node", lambda: "other-host")
    control.cancel(run)
    assert job.wait() == 0
    assert run.state().status is Status.CANCELLED


def test_a_long_silent_host_can_be_given_up_by_the_user(elsewhere):
    for name in ("lock", "state.json"):
        os.utime(elsewhere.folder / name, (1, 1))
    assert elsewhere.state().status is Status.RUNNING
    assert "No word from other-host" in elsewhere.state().cause
    control.cancel(elsewhere)
    assert control.resume_here(elsewhere).state().status is Status.DONE
