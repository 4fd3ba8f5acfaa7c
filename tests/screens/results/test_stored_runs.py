import shutil
from pathlib import Path

import pytest

from foldwise.runs.jobs import requests

OLD_STORE = Path(__file__).parents[2] / "runs" / "store-v1"


async def test_an_old_run_in_a_read_only_store_shows_its_overview(drive, home, monkeypatch):
    shutil.copytree(OLD_STORE, home, dirs_exist_ok=True)
    monkeypatch.setattr("os.access", lambda *_, **__: False)
    monkeypatch.setattr(requests, "ask", lambda *_: pytest.fail("it needed the worker"))
    async with drive() as user:
        user.session.select(user.session.store.find("multiclass"))
        user.session.go("results")
        await user.sees("ROC, out of fold")


@pytest.mark.sweep
async def test_a_name_in_the_form_goes_to_the_first_run_only(drive):
    async with drive(file="iris", target="species", name="first") as user:
        for _ in range(2):
            await user.press("r")
            await user.trained()
        assert [run.name for run in user.session.store.runs()] == [None, "first"]
