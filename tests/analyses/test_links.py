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


def test_a_cell_of_the_search_map_opens_its_candidate(links):
    grid = {"max_depth": [1, 3], "min_samples_leaf": [2, 9]}
    (link,) = links(target="y", features="x", model="tree", grid=grid, folds=3)("search-map")
    facts = dict(link.opens(1, 0).find().block.rows)
    assert (facts["max_depth"], facts["min_samples_leaf"]) == ("3", "2")


def test_a_neighbour_opens_its_record(frame, links):
    view = links(target="side", features="x", model="knn", test_size=0)
    (link,) = view("neighbours", row="5")
    assert link.opens(0).find().positions.tolist() == [4]
    nearest = (frame.x - frame.x[4]).abs().drop(4).idxmin()
    assert link.opens(1).find().positions.tolist() == [nearest]


def test_contributions_lead_to_every_feature(frame, links):
    wide = [f"x{at}" for at in range(18)]
    frame[wide] = np.random.default_rng(1).normal(size=(len(frame), len(wide)))
    _, rest = links(target="y", features=",".join(wide), model="ridge")("contributions")
    whole = rest.opens(0).find()
    assert {name for name, _ in whole.block.rows} == set(wide)
    assert whole.opens(17).choices == {"feature": whole.block.rows[17][0]}


@pytest.mark.parametrize(("model", "at"), [("logistic", "0.3"), ("knn", "0.5"), ("knn", "saved")])
def test_the_threshold_opens_the_rows_that_its_matrix_counts(frame, tmp_path, model, at):
    frame["side"] = np.where(frame.y + np.random.default_rng(1).normal(0, 6, 120) > 4, "b", "a")
    params = {"n_neighbors": 4} if model == "knn" else {}  # so that some votes are tied
    spec = make_spec({"target": "side", "model": model, "params": params, "jobs": 1})
    context = run_context(control.run_here(Store(tmp_path), read_table(frame), spec))
    link = find_view("threshold", context.result).opens(context, at=at).find()
    for row, (name, size) in enumerate(link.block.rows):
        opened = link.opens(row).find()
        assert len(opened.positions) == int(size) > 0
        actual = frame.side[opened.positions].to_numpy()
        assert set(actual == opened.leading["predicted"]) == {name.startswith("true")}


def test_every_item_and_folded_rule_opens_its_baskets(tmp_path):
    ticks = pd.DataFrame(np.random.default_rng(0).random((400, 36)) < 0.15).add_prefix("item ")
    ticks["item 1"] |= ticks["item 0"]
    spec = make_spec({"analysis": "rules", "jobs": 1, "support": 0.02})
    context = run_context(control.run_here(Store(tmp_path), read_table(ticks), spec))
    _, rest = find_view("items", context.result).draw(context).links
    whole = rest.opens(0).find()
    assert len(whole.block.rows) == 36
    assert len(whole.opens(35).find().positions) == ticks.sum().min()

    link = find_view("folded", context.result).draw(context).links[0]
    simpler, extra = link.block.rows[0][0].split(" → ")[0], link.block.rows[1][0].split(" + ")[1:]
    held = ticks[[*simpler.split(" + "), *extra]].all(axis=1)
    assert len(link.opens(1).find().positions) == held.sum()
