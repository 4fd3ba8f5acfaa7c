"""Where the rows and bars of each analysis's views lead."""

import numpy as np
import pandas as pd
import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store
from foldwise.views.result_view import find_view
from foldwise.views.stored import run_context


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    side = np.arange(120) % 2
    x, y = rng.normal(8 * side, 1, (2, 120))
    return pd.DataFrame({"x": x, "y": y, "plan": rng.choice(["a", "b", "c"], 120), "side": side})


@pytest.fixture
def links(frame, tmp_path):
    """`links(**options)` runs an analysis, and returns a function that gives a view's links."""

    def run(**options):
        spec = make_spec({"jobs": 1, **options})
        context = run_context(control.run_here(Store(tmp_path), read_table(frame), spec))
        return lambda name, **chosen: find_view(name, context.result).draw(context, chosen).links

    return run


def test_a_dependence_bar_opens_the_rows_of_its_level(frame, links):
    view = links(target="y", features="x,plan", test_size=0)
    (link,) = view("dependence", feature="plan")
    opened = link.opens(link.block.labels.index("b")).find()
    assert sorted(opened.positions) == np.flatnonzero(frame.plan == "b").tolist()


def test_a_candidate_opens_its_parameters_and_folds(links):
    view = links(target="y", features="x", model="ridge", grid={"alpha": [1, 5000]}, folds=3)
    (link,) = view("search")
    alpha, *folds, mean = link.opens(1).find().block.rows
    assert (alpha[0], float(alpha[1].replace(",", ""))) == ("alpha", 5000)
    assert np.mean([float(own) for _, own in folds]) == pytest.approx(float(mean[1]), abs=0.002)


def test_a_profile_opens_its_cluster_and_a_typical_row_its_record(frame, links):
    view = links(analysis="clusters", features="x,y", k="2")
    sides = [set(frame.side[link.opens(0).find().positions]) for link in view("profiles")]
    assert sorted(sides, key=min) == [{0}, {1}]
    (link,) = view("typical-rows")
    assert link.opens(4).find().positions.tolist() == [int(link.block.rows[4][1]) - 1]


def test_a_reason_opens_the_rows_that_it_makes_odd(frame, links):
    frame.loc[7, "x"] = 500
    (link,) = links(analysis="anomalies", features="x,y")("columns")
    assert 7 in link.opens(link.block.labels.index("x")).find().positions
