import pytest

import foldwise
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store


@pytest.fixture
def run():
    with control.warm_up(Store()):  # or each request would start a worker of its own
        yield Store().find(foldwise.train("churn", target="churned", folds=2, jobs=1).id)


@pytest.mark.sweep
async def test_sealed_rows_are_scored_only_once_the_user_agrees(drive, run):
    async with drive(file="churn") as user:
        user.session.select(run)
        await user.press("W")
        await user.type("churn")
        await user.press("enter")
        await user.sees("No drift")
        await user.press("right")
        await user.sees("counts as a look")
        assert run.looks() == 0
        await user.press("enter")
        await user.sees("fitted to 1,200 of the 1,500 rows")
        assert run.looks() == 1
        for _ in range(12):
            await user.press("right")
        await user.press("escape")
        assert "[1 Data]" in user.text()
