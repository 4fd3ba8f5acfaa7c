import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

from foldwise.engine.explanations import tree as tree_module
from foldwise.engine.explanations.tree import tree


@pytest.fixture
def plants():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "height": random.lognormal(3, 1, 200).round(1) + 0.1,
            "depth": random.normal(0, 5, 200).round(1),
            "soil": pd.Series(random.choice(["clay", "loam", "peat", "sand"], 200)),
        }
    )
    frame["soil"] = frame.soil.mask(random.random(200) < 0.15)
    rich = frame.soil.isin(["loam", "peat"]) * 2 + frame.soil.isna() * 4
    return frame.assign(y=20 + 1.5 * np.log(frame.height) + abs(frame.depth) / 2 + rich)


def two_kinds(plants):
    return plants.assign(y=np.where(plants.y > plants.y.median(), "tall", "short"))


def holds(rule, row):
    value = row[rule.feature]
    if pd.isna(value) or isinstance(value, str):
        return (("(missing)" if pd.isna(value) else value) in rule.levels) != rule.negated
    if rule.low is None and rule.high is None:
        return rule.negated
    low, high = (-np.inf if rule.low is None else rule.low), rule.high
    return low + 1e-9 < value <= (np.inf if high is None else high + 1e-9)


def follow(node, row):
    while node.children:
        [node] = [child for child in node.children if holds(child.rule, row)]
    return node.prediction


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": "standard", "transform": ["height=log", "depth=yeo-johnson"]},
        {"scale": "minmax", "transform": "cbrt", "encode": "ordinal"},
        {"encode": "target", "params": {"max_depth": 2}},
        {"target_transform": "log"},
    ],
    ids=str,
)
def test_cart_rules_followed_on_raw_rows_give_its_predictions(explained, plants, options):
    run = explained(plants, model="tree", test_size=0, **{"params": {"max_depth": 5}, **options})
    root = run.explain(tree).root
    followed = [follow(root, row) for _, row in plants.iterrows()]
    np.testing.assert_allclose(followed, run.pipeline.predict(run.problem.X))


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("tree", {"threshold": "0.9", "params": {"max_depth": 3}}),
        ("tree", {"resample": "smote", "params": {"max_depth": 4}}),
        ("id3", {"transform": "height=sqrt", "scale": "robust"}),
        ("c45", {"impute": "mode"}),
        ("chaid", {}),
    ],
    ids=str,
)
def test_class_rules_followed_on_raw_rows_give_its_labels(explained, plants, model, options):
    plants = two_kinds(plants.dropna() if model == "c45" else plants)
    if model != "tree" and model != "c45":
        plants.loc[::9, "depth"] = np.nan
    run = explained(plants, model=model, test_size=0, **options)
    root = run.explain(tree).root
    followed = [follow(root, row) for _, row in plants.iterrows()]
    assert root.children
    assert followed == run.pipeline.predict(run.problem.X).tolist()


def test_gain_is_the_fall_in_impurity(explained, plants):
    plants = two_kinds(plants)
    run = explained(plants, model="tree", test_size=0, params={"criterion": "entropy"})
    root = run.explain(tree).root
    sides = plants.groupby(plants.apply(lambda row: holds(root.children[0].rule, row), axis=1)).y
    after = sum(len(y) * entropy(y.value_counts(), base=2) for _, y in sides) / len(plants)
    assert (root.impurity, root.gain) == pytest.approx((1, 1 - after))


def test_a_huge_tree_keeps_its_top_and_counts_all_its_leaves(explained, plants, monkeypatch):
    monkeypatch.setattr(tree_module, "MOST_NODES", 3)
    run = explained(plants, model="tree")
    found = run.explain(tree)
    assert [(bool(child.feature), child.children) for child in found.root.children] == [
        (True, ())
    ] * 2
    assert (found.whole, found.leaves) == (False, run.pipeline[-1].get_n_leaves())
