import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import foldwise
from foldwise.analyses.supervised.stored import predictions_of
from foldwise.exports.report.write import report
from foldwise.runs.jobs.requests import explain
from foldwise.runs.store.root import Store


@pytest.fixture
def run():
    """The target follows x closely, except in the west."""
    random = np.random.default_rng(0)
    x, region = random.normal(size=900), random.choice(["north", "south", "west"], 900)
    noise = random.normal(size=900) * np.where(region == "west", 5, 0.5)
    table = pd.DataFrame({"x": x, "region": region, "y": np.where(x + noise > 0.5, "yes", "no")})
    options = {"test_size": 0, "folds": 2, "jobs": 1, "threshold": "cost:1,3"}
    return Store().find(foldwise.train(table, target="y", **options).id)


def test_deciles_count_the_positives_among_the_likeliest_rows(run):
    rows = predictions_of(run)
    ranked = rows.actual[np.argsort(-rows.probability[:, 1])].reshape(10, -1)
    deciles = explain(run, "gains").deciles
    assert [one.positives for one in deciles] == pytest.approx(ranked.sum(axis=1))
    assert [one.lift for one in deciles] == pytest.approx(ranked.mean(axis=1) / ranked.mean())
    assert deciles[0].lowest == np.sort(rows.probability[:, 1])[-90]


def test_a_group_that_is_served_badly_stands_out_in_the_view_and_the_report(run):
    groups = explain(run, "by-group", {"column": "region", "metric": "accuracy"}).groups
    [west] = [group for group in groups if group.is_worse]
    exact = binomtest(round(west.metrics["accuracy"] * west.rows), west.rows).proportion_ci()
    assert (west.label, west.interval) == ("west", pytest.approx(exact, abs=0.02))
    first_screen = report(run, "markdown").partition("## Overview")[0]
    for words in ("Where region is west", "Always guessing", "false alarm costs 1 and a miss 3"):
        assert words in first_screen
