"""Where the rows and bars of each analysis's views lead."""

import re

import numpy as np
import pandas as pd
import pytest

from foldwise.charts.chart import Bars, Matrix
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store
from foldwise.views.blocks import Grid, leaves
from foldwise.views.links import Link, OtherView, Rows
from foldwise.views.result_view import find_view, views_for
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


def test_no_reason_says_that_a_value_would_fit_in_its_own_place(links):
    (link,) = links(analysis="anomalies", features="plan,side")("ranked")
    reasons = [row[-1] for row in link.block.rows]
    assert not [own for own in reasons if re.search(r"= (\w+) \(\1 would fit", own)]
    assert any("(not unusual)" in own for own in reasons)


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


def test_a_word_opens_the_rows_that_hold_it_whole(frame, links):
    rng = np.random.default_rng(0)
    others = ["the", "soup", "was", "very", "and", "with", "coldest", "room", "we", "had"]
    frame["review"] = [
        " ".join([*rng.choice(others, 9), "Cold!" if side else "warm"]) for side in frame.side
    ]
    view = links(target="side", features="review", model="logistic", test_size=0)
    (link,) = view("words")
    at = [label.split()[0] for label in link.block.labels].index("cold")
    assert link.opens(at).find().positions.tolist() == np.flatnonzero(frame.side).tolist()
    assert view("importance")[0].opens(0) == OtherView("words", {"feature": "review"})


def test_a_score_leads_to_its_folds_and_a_fold_to_its_rows(frame, links):
    view = links(target="y", features="x", model="linear", folds=3, test_size=0)
    (scores,) = view("overview")
    assert scores.block.rows[1][0] == "MAE"
    assert scores.opens(1) == OtherView("folds", {"metric": "mae"})
    (metrics,) = view("folds")
    folds = metrics.opens([row[0] for row in metrics.block.rows].index("MAE")).find()
    assert len(folds.block.rows) == 3
    for at, (_, error, baseline) in enumerate(folds.block.rows):
        rows = folds.opens(at).find().positions
        held, fitted = frame.iloc[rows], frame.drop(rows)
        predicted = np.polyval(np.polyfit(fitted.x, fitted.y, 1), held.x)
        assert float(error) == pytest.approx(abs(held.y - predicted).mean(), abs=0.001)
        assert float(baseline) == pytest.approx(abs(held.y - fitted.y.mean()).mean(), abs=0.001)


@pytest.mark.parametrize("model", ["tree", "c45"])
def test_a_leaf_opens_the_rows_that_it_counts(frame, links, model):
    frame["member"] = np.random.default_rng(2).random(120) < 0.5
    frame["side"] = ((frame.plan == "b") ^ (frame.x > 4)) & frame.member
    (link,) = links(target="side", features="x,plan,member", model=model, test_size=0)("tree")
    waiting, opened = [((), link.block)], []
    for path, branch in waiting:
        waiting += [((*path, at), child) for at, child in enumerate(branch.children)]
        if not branch.children:
            rows = link.opens(*path).find().positions
            assert f"· {len(rows)} row" in branch.text
            opened += rows.tolist()
    assert len(waiting) > 3 and sorted(opened) == list(range(120))


@pytest.mark.parametrize(
    "options", [{}, {"impute": "knn", "scale": "standard"}, {"transform": "x=yeo-johnson"}], ids=str
)
def test_a_leaf_opens_its_rows_with_missing_values_too(frame, links, options):
    frame.loc[::5, "x"] = np.nan
    view = links(target="y", features="x,plan", model="tree", params={"max_depth": 2}, **options)
    (link,) = view("tree")
    opened = []
    for path in np.ndindex(2, 2):
        rows = link.opens(*path).find().positions
        text = link.block.children[path[0]].children[path[1]].text
        mean, size = re.search(r"→ (\S+) · (\d+) row", text).groups()
        assert (len(rows), frame.y[rows].mean()) == (int(size), pytest.approx(float(mean), 1e-3))
        opened += rows.tolist()
    assert len(set(opened)) == 96 and frame.x[opened].hasnans


def test_a_transformed_term_opens_the_dependence_on_its_column(frame, links):
    view = links(target="y", features="x", model="linear", transform="x=cbrt")
    (link,) = view("coefficients")
    assert link.block.rows[0][0] == "cbrt(x)"
    assert link.opens(0) == OtherView("dependence", {"feature": "x"})


def test_the_rows_of_a_test_file_are_numbered_as_in_that_file(frame, tmp_path):
    spec = make_spec({"target": "y", "features": "x", "test_file": "later.csv", "jobs": 1})
    table, later = read_table(frame.tail(100)), read_table(frame.head(7))
    context = run_context(control.run_here(Store(tmp_path), table, spec, later, open_test=True))
    rows = find_view("alerts", context.result).draw(context).links[0].opens(1).find()
    assert (rows.positions - rows.start).tolist() == list(range(7))


def test_the_account_of_rows_opens_all_but_the_sealed_ones(frame, links):
    frame.loc[[3, 9], "y"] = np.nan
    account = links(target="y", features="x")("alerts")[0]
    training, test, left_out = map(account.opens, range(3))
    assert len(training.find().positions) == int(account.block.rows[0][1])
    assert left_out.find().positions.tolist() == [3, 9]
    assert not isinstance(test, Rows) and "sealed" in test.title


def test_a_class_shows_its_curve_alone_and_then_all_again(links):
    view = links(target="plan", features="x,y", model="lda")
    assert view("roc")[0].opens(1) == OtherView("roc", {"label": "b"})
    assert view("roc", label="b")[0].opens(1) == OtherView("roc", {"label": "(all)"})


@pytest.mark.sweep
@pytest.mark.parametrize(
    "options",
    [
        {"target": "y", "model": "linear"},
        {"target": "plan", "model": "lda", "select_by": "forward"},
        {"target": "side", "model": "bayes-net"},
        {"analysis": "clusters"},
        {"analysis": "components"},
        {"analysis": "anomalies"},
    ],
    ids=lambda options: options.get("model") or options["analysis"],
)
def test_every_listed_row_leads_to_something_that_opens(frame, tmp_path, options):
    spec = make_spec({"jobs": 1, **options})
    context = run_context(control.run_here(Store(tmp_path), read_table(frame), spec))
    for view in (own for own in views_for(context.result) if not (own.paired or own.opens)):
        drawn = view.draw(context)
        lists = [own for own in leaves(drawn.blocks) if isinstance(own, Grid | Bars | Matrix)]
        for block in lists:
            link = next((own for own in drawn.links if own.block is block), None)
            assert link, view.name
            for row in (0, len(block.labels if isinstance(block, Bars) else block.rows) - 1):
                if isinstance(link, Link):
                    target = link.opens(*((row, 0) if isinstance(block, Matrix) else (row,)))
                    if isinstance(target, OtherView):
                        find_view(target.name, context.result).draw(context, target.choices)
                    else:
                        assert target.find(), view.name
