import numpy as np
import pandas as pd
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


@pytest.mark.sweep
async def test_a_table_is_scored_and_compared_without_a_run(drive, tmp_path):
    actual, predicted = [1] * 150 + [0] * 850, [1] * 120 + [0] * 30 + [1] * 50 + [0] * 800
    rows = pd.DataFrame({"guess": predicted, "actual": actual, "size": np.arange(1000) % 50 / 2})
    rows.to_csv(tmp_path / "before.csv", index=False)
    rows.assign(size=rows["size"] + 10).to_csv(tmp_path / "after.csv", index=False)
    with control.warm_up(Store()):
        async with drive(file=str(tmp_path / "before.csv")) as user:
            await user.press("E", "enter")
            await user.sees("0.920")
            await user.press("right")
            await user.sees("0.706")
            await user.press("escape", "D")
            await user.type(str(tmp_path / "after.csv"))
            await user.press("enter")
            await user.sees("Drifted: 1 of 3 columns")


@pytest.mark.sweep
async def test_the_probabilities_of_three_classes_are_scored_together(drive, tmp_path):
    rows = "0.8,0.1,0.1,a\n0.1,0.8,0.1,b\n0.1,0.1,0.8,c\n0.6,0.2,0.2,c\n" * 5
    (tmp_path / "p.csv").write_text(f"probability_a,probability_b,probability_c,kind\n{rows}")
    async with drive(file=str(tmp_path / "p.csv")) as user:
        await user.press("E", "enter")
        await user.sees("0.750")
