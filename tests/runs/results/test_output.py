import os
import signal
import stat

import pytest

from foldwise.errors import InputError
from foldwise.exports.formats import export
from foldwise.runs.jobs.queue import Queue
from foldwise.runs.jobs.requests import ask
from foldwise.runs.results.output import OutputExistsError, output_file
from foldwise.runs.worker.request_server import RequestServer


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("precious")
    return path


def write(path, inputs=(), force=True):
    with output_file(path, inputs, force=force) as draft:
        draft.write_text("new")


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_no_link_leads_an_output_onto_its_input(source, link):
    other = source.with_name("other.csv")
    getattr(other, link)(source)
    for output, given in ((other, source), (source, other)):
        with pytest.raises(InputError, match="never replaced"):
            write(output, [None, "iris", given])
    assert source.read_text() == "precious"


def test_a_failure_halfway_keeps_the_old_file_and_leaves_no_draft(source):
    with pytest.raises(KeyboardInterrupt), output_file(source, (), force=True) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in source.parent.iterdir()] == ["precious"]


def write_for_ever(_, path):
    with output_file(path, (), force=True) as draft:
        draft.write_text("half")
        while True:
            signal.pause()


def is_half_written(folder):
    return any(draft.stat().st_size for draft in folder.glob(".foldwise-*"))


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
def test_a_closed_terminal_or_a_shutdown_leaves_no_draft(source, foreground, until, number):
    job = foreground(lambda: write_for_ever(None, source))
    until(lambda: is_half_written(source.parent))
    job.signal(number)
    assert job.wait() == -number
    assert (source.read_text(), list(source.parent.glob(".foldwise-*"))) == ("precious", [])


def test_quitting_the_app_halfway_leaves_no_draft(source, train, store, until, monkeypatch):
    monkeypatch.setattr(Queue, "summon", lambda queue: None)
    worker, pending = RequestServer(Queue(store.root)), ask(train(), write_for_ever, source)
    try:
        worker.poll()
        until(lambda: is_half_written(source.parent))
        pending.cancel()
        until(lambda: not worker.poll())
    finally:
        worker.close()
    assert (source.read_text(), list(source.parent.glob(".foldwise-*"))) == ("precious", [])


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    path = tmp_path / "out.csv"
    with pytest.raises(OutputExistsError), output_file(path, (), force=False):
        path.write_text("theirs")
    assert path.read_text() == "theirs"


def test_a_replaced_file_keeps_its_permissions_and_its_links(source):
    source.chmod(0o600)
    link = source.with_name("link.csv")
    link.symlink_to(source)
    write(link)
    assert link.is_symlink() and source.read_text() == "new"
    assert stat.S_IMODE(source.stat().st_mode) == 0o600


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write(pipe, force=False)
    assert os.read(reader, 10) == b"new" and pipe.is_fifo()
    os.close(reader)


@pytest.mark.parametrize(
    ("name", "message"),
    [(".", "is a folder"), ("absent/out.csv", "does not exist"), ("x" * 300, "Cannot write")],
)
def test_a_place_that_will_not_do_is_named(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write(tmp_path / name)


def test_nothing_is_written_in_the_store_under_any_name(home, tmp_path):
    kept = home / "runs" / "one" / "result.json"
    kept.parent.mkdir(parents=True)
    kept.write_text("precious")
    (tmp_path / "file").symlink_to(kept)
    (tmp_path / "folder").symlink_to(kept.parent)
    (tmp_path / "elsewhere").mkdir()
    (home / "tables").symlink_to(tmp_path / "elsewhere")
    names = ("file", "folder/result.json", "folder/new.csv", "elsewhere/table.parquet")
    for path in (kept, home / "new.csv", *(tmp_path / name for name in names)):
        with pytest.raises(InputError, match="is in the store"):
            write(path)
    assert [path.read_text() for path in kept.parent.iterdir()] == ["precious"]


def test_a_private_output_is_private_even_in_place_of_a_public_file(source):
    source.chmod(0o644)
    with output_file(source, (), force=True, private=True) as draft:
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    assert stat.S_IMODE(source.stat().st_mode) == 0o600


def test_what_the_worker_exports_follows_the_askers_umask(train, tmp_path):
    run = train()
    for umask, mode in ((0o022, 0o644), (0o027, 0o640)):
        path, usual = tmp_path / f"{umask}.toml", os.umask(umask)
        try:
            ask(run, export, "spec", path).result()
        finally:
            os.umask(usual)
        assert stat.S_IMODE(path.stat().st_mode) == mode
