import sys
import threading

import pytest

from foldwise.recipe import read
from foldwise.runs.jobs import control
from foldwise.runs.store.state import Status

LONG = {"file": "digits", "model": "random-forest", "grid": ["n_estimators=2,5000"], "jobs": 1}


async def test_titanic_reaches_a_roc_curve_in_six_keys_sent_at_once(drive, data):
    async with drive(file=str(data / "titanic-train.csv")) as user:
        user.send("r", "s", "u", "r", "v", "enter")
        await user.sees("ROC, out of fold")
        assert user.session.run.result().target == ("Survived",)


@pytest.mark.sweep
async def test_r_is_enough_even_while_the_file_is_loading(drive, monkeypatch):
    whole, reading, rest = read.read_table, threading.Event(), threading.Event()

    def held(*arguments, **options):
        reading.set()
        rest.wait()
        return whole(*arguments, **options)

    monkeypatch.setattr(read, "read_table", held)
    async with drive(file="breast-cancer", target="diagnosis", wait=False) as user:
        user.send("r", "r")
        await user.until(lambda: reading.is_set() and user.session.training.starting, settle=False)
        assert user.session.table is None
        rest.set()
        await user.sees("ROC, out of fold")
        assert len(user.session.store.runs()) == 1


async def test_a_job_and_its_form_come_back_and_x_cancels_it(drive, monkeypatch):
    cancel = control.cancel
    monkeypatch.setattr(control, "cancel", lambda run: None)  # The fixture would end the job.
    async with drive(**LONG) as user:
        await user.press("r")
        run, spec = user.session.run, user.session.spec
        await user.press("q")
    monkeypatch.setattr(control, "cancel", cancel)
    async with drive() as user:
        assert (user.session.run, user.session.spec) == (run, spec)
        assert user.app.current_mode == "results"
        await user.press("1")
        await user.sees("training")
        await user.press("x")
        await user.trained()
        assert run.state().status is Status.CANCELLED


@pytest.mark.sweep
async def test_one_key_skips_a_slow_candidate(drive):
    slow = {"model": "svm", "params": ["kernel=linear"], "grid": ["C=0.1,1e9"], "jobs": 1}
    async with drive(file="churn", **slow) as user:
        await user.press("r")
        run = user.session.run
        await user.until(lambda: any(f.candidate.params["C"] > 1 for f in run.state().fitting))
        await user.press("X")
        await user.trained()
        assert [trial.mean is None for trial in run.result().search] == [False, True]


@pytest.mark.sweep
async def test_a_model_that_fails_to_fit_names_the_cause_and_keeps_the_form(drive):
    async with drive(file="iris", model="knn", params=["n_neighbors=140"]) as user:
        before = user.session.spec
        await user.press("r")
        await user.sees("n_neighbors")
        await user.until(lambda: not user.session.training.active)
        assert not (user.session.run and user.session.run.has_result)
        assert user.session.spec == before


@pytest.mark.sweep
async def test_auto_asks_for_a_budget_and_leaves_the_form_alone(drive):
    async with drive(file="iris", params=["C=2"]) as user:
        before = user.session.spec
        await user.press("a", "2", "enter")
        assert (user.session.run.spec.model, user.session.run.spec.budget) == ("auto", 2)
        assert user.session.spec == before


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows no such name")
async def test_a_file_whose_name_is_not_text_opens_and_asks_for_another_to_train(drive, tmp_path):
    file = tmp_path / "caf\udce9.csv"
    file.write_text("x,y\n" + "".join(f"{n % 7},{n % 2}\n" for n in range(40)))
    async with drive(file=str(file), target="y") as user:
        await user.press("r")
        assert "Rename" in user.text()
        assert user.session.store.runs() == []
