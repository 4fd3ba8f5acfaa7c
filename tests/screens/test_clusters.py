"""Segmenting, naming and saving by keyboard."""

import pandas as pd
import pytest

from foldwise.analyses.form import GoalMemory
from foldwise.engine.options import change, make_spec, options_of
from foldwise.registry import analysis_names


@pytest.mark.sweep
async def test_clusters_are_found_changed_named_and_saved(drive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with drive(file="shoppers", jobs=1) as user:
        await user.press("r")
        await user.trained()
        await user.sees("4 clusters, the best by silhouette")
        await user.press("left")
        await user.sees("3 clusters, not saved")
        await user.press("s")
        await user.sees("3 clusters, as chosen")
        await user.press("n", "enter")
        await user.type("Regulars")
        await user.press("enter")
        await user.sees("1 Regulars")
        await user.press("e", "enter", "enter")
        await user.sees("Wrote")
    [saved] = map(pd.read_csv, tmp_path.glob("*.csv"))
    assert set(saved["cluster_name"]) == {"Regulars", "cluster 2", "cluster 3"}


@pytest.mark.sweep
async def test_c_ranks_the_clustering_methods(drive):
    async with drive(file="shoppers", jobs=1, sample=90) as user:
        await user.press("c")
        await user.sees("7 models → clusters")
        assert "tune" not in {key.action for key in user.app.screen.offered()}


async def test_stepping_through_every_goal_keeps_the_target(drive):
    async with drive(file="iris") as user:
        before = user.session.spec
        await user.press("3", "g")
        for _ in analysis_names():
            await user.press("left")
        assert user.session.spec == before and before.target == ("species",)


def test_each_goal_gets_back_its_own_options_and_shares_the_rest():
    goals, trained = (
        GoalMemory(),
        make_spec({"target": "y", "model": "tree", "folds": 3, "seed": 1}),
    )
    clustered = change(goals.switch(trained, "clusters"), {"k": 4, "seed": 2})
    assert options_of(clustered) == {"analysis": "clusters", "k": 4, "label": "y", "seed": 2}
    again = goals.switch(clustered, "supervised")
    assert again == change(trained, {"seed": 2})
    assert goals.switch(again, "clusters") == clustered
