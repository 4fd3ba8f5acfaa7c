"""Both jobs by keyboard, in a small window."""

import pandas as pd
import pytest

from foldwise.datasets.read import read_table
from foldwise.runs.jobs import control


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setattr(control, "submit", lambda *args, **_: control.run_here(*args[:3]))


async def test_a_file_of_baskets_opens_and_a_filtered_rule_shows_its_baskets(drive, tmp_path):
    baskets = read_table("baskets").frame.astype("str").groupby("order")["product"].agg(list)
    (path := tmp_path / "shop.csv").write_text("\n".join(map(",".join, baskets)))
    async with drive(file=str(path), jobs=1) as user:
        await user.sees(f"{len(baskets):,}×1")
        await user.press("r")
        await user.trained()
        await user.sees("hold on held-out baskets")
        await user.press("]", "f")
        await user.type("consequent=biscuits")
        await user.press("enter")
        assert "tea → biscuits" in user.text() and "salsa" not in user.text()
        await user.press("enter")
        tea = [own for own in baskets if "tea" in own]
        await user.sees(f"Baskets with tea: {sum('biscuits' in own for own in tea)} have biscuits")
        assert f"of {len(tea)} rows" in user.text()


@pytest.mark.sweep
async def test_top_tens_are_browsed_and_saved(drive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with drive(file="ratings", jobs=1) as user:
        await user.press("3")
        await user.sees("chosen from the table")
        await user.press("r")
        await user.trained()
        await user.press("]", "right")
        await user.sees("viewer V2 liked")
        shown = user.text()
        await user.press("enter")
        await user.sees("is liked by")
        await user.press("e", "enter", "enter")
        await user.sees("Wrote")
    lists = pd.read_csv(next(tmp_path.glob("*.csv")))
    assert all(item in shown for item in lists["item"][lists["user"] == "V2"])
