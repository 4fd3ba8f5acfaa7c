import runpy
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import foldwise
from foldwise.analyses.rules.mining import association_rules, count_in
from foldwise.datasets.read import read_table
from foldwise.errors import InputError
from foldwise.runs.store.root import Store
from foldwise.views.result_view import find_view, views_for
from foldwise.views.stored import run_context

RANDOM = np.random.default_rng(0)
TICKS = pd.DataFrame(RANDOM.random((600, 12)) < 0.2, columns=[f"food {c}" for c in "abcdefghijkl"])
TICKS["food b"] |= TICKS["food a"] & (RANDOM.random(600) < 0.8)
TICKS = TICKS[TICKS.any(axis=1)].reset_index(drop=True)
LISTS = [list(RANDOM.permutation(TICKS.columns[row])) for row in TICKS.to_numpy()]
PAIRS = pd.Series(LISTS).explode().rename_axis("order").reset_index(name="product")


def rules(data, **options):
    return foldwise.rules(data, jobs=1, **options)


def measures(found):
    return {
        (frozenset(rule["antecedent"]), rule["consequent"]): pytest.approx(
            (rule["support"], rule["confidence"], rule["lift"])
        )
        for rule in found
    }


def by_definition(ticks, support, confidence, longest=5):
    def share(items):
        return held[:, list(items)].all(axis=1).mean()

    held, names, found = ticks.to_numpy(), list(ticks), {}
    for size in range(2, longest + 1):
        for items in combinations(range(len(names)), size):
            for last in items if (whole := share(items)) >= support else ():
                if (sure := whole / share({*items} - {last})) >= confidence - 1e-12:
                    key = frozenset(names[item] for item in items if item != last), names[last]
                    found[key] = (whole, sure, sure / share([last]))
    return found


@given(st.integers(0, 999), st.integers(2, 90), st.sampled_from([None, 2, 3]))
def test_the_rules_are_those_of_the_definition(seed, baskets, longest):
    ticks = pd.DataFrame(np.random.default_rng(seed).random((baskets, 5)) < 0.5, columns=[*"abcde"])
    found, _ = association_rules(sparse.csr_array(ticks), list(ticks), 0.125, 0.5, longest, 0)
    assert measures(found) == by_definition(ticks, 0.125, 0.5, longest or 5)
    assert [rule["lift"] for rule in found] == sorted((r["lift"] for r in found), reverse=True)


def test_chance_is_counted_among_baskets_of_the_same_size():
    by_size = TICKS["food b"].groupby(TICKS.sum(axis=1).clip(upper=9)).transform("mean")
    covered = TICKS["food a"] & TICKS["food c"]
    expected = (covered & TICKS["food b"]).sum(), covered.sum(), by_size[covered].sum()
    counts = count_in(sparse.csr_array(TICKS), [((0, 2), 1), ((3,), 4)])
    assert [own[0] for own in counts] == pytest.approx(expected)


LAYOUTS = {
    "lines": ("".join(",".join(own) + "\n" for own in LISTS), {}),
    "pairs": (PAIRS.assign(price=1.5).to_csv(index=False), {}),
    "named pairs": (
        pd.concat([PAIRS, PAIRS[:50], pd.DataFrame({"order": [9999]})])
        .set_axis(["x", "y"], axis=1)
        .assign(z=1)
        .sample(frac=1, random_state=0)
        .to_csv(index=False),
        {"basket": "X", "item": "y"},
    ),
    "true and false": (TICKS.to_csv(index=False), {}),
    "counts and an id": ((TICKS * 2).rename_axis("id").to_csv(), {}),
    "crosses": (TICKS.map({True: "x", False: ""}.get).to_csv(index=False), {}),
    "lists": (pd.Series(map("|".join, LISTS), name="bought").rename_axis("id").to_csv(), {}),
    "slots": (
        pd.DataFrame(dict(enumerate(own)) for own in LISTS)
        .add_prefix("Item ")
        .rename_axis("id")
        .to_csv(),
        {},
    ),
}


@pytest.mark.parametrize(("text", "options"), LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_rules_and_so_does_its_script(tmp_path, text, options):
    (path := tmp_path / "baskets.csv").write_text(text)
    run = rules(path, support=0.03, **options)
    found = run.to_dict()
    assert (found["baskets"], found["items"]) == TICKS.shape
    assert measures(found["rules"]) == by_definition(TICKS, 0.03, 0.25, 4)
    script = run.export("script", tmp_path / "again.py")
    assert "import foldwise" not in script.read_text() and "from foldwise" not in script.read_text()
    again = runpy.run_path(script)["found"]
    assert [rule | {"antecedent": list(rule["antecedent"])} for rule in again] == found["rules"]

    context = run_context(Store().find(run.id))
    opened = find_view("rules", context.result).draw(context).links[0].opens(0).find()
    first = next(rule for rule in found["rules"] if rule["holds"] and rule["folded_under"] is None)
    assert len(opened.positions) == TICKS[first["antecedent"]].all(axis=1).sum()
    assert list(opened.leading["has consequent"]).count("yes") == first["count"]
    assert "food b" in set(run.predict(path)["suggestion"])


def test_only_the_planted_rule_holds_and_longer_ones_fold_under_it():
    found = rules(TICKS).to_dict()["rules"]
    main = [r for r in found if r["holds"] and r["folded_under"] is None]
    assert {(*r["antecedent"], r["consequent"]) for r in main} == {
        ("food a", "food b"),
        ("food b", "food a"),
    }
    longer = [r for r in found if r["consequent"] == "food b" and r["antecedent"][1:]]
    under = {
        found[r["folded_under"]]["antecedent"][0] for r in longer if "food a" in r["antecedent"]
    }
    assert under == {"food a"}


def shuffled(pairs, seed):
    """Keep every basket's size and every item's count."""
    return pairs.assign(product=np.random.default_rng(seed).permutation(pairs["product"]))


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_baskets_give_no_rule_that_holds_even_if_their_sizes_differ(seed):
    random = np.random.default_rng(seed)
    orders = np.repeat(np.arange(3000), random.geometric(0.25, 3000))
    pairs = pd.DataFrame({"order": orders, "product": random.geometric(0.06, len(orders))})
    for data in (pairs, TICKS.apply(random.permutation)):
        found = rules(data).to_dict()
        assert len(found["rules"]) > 20 and not any(rule["holds"] for rule in found["rules"])
        assert [alert["code"] for alert in found["alerts"]] == ["no-structure"]


def test_a_rule_that_one_half_yields_is_measured_on_the_other():
    halves = np.random.RandomState(42).permutation(len(TICKS)) % 2
    ticks = TICKS.assign(**{"food d": TICKS["food d"] | (TICKS["food c"] & (halves == 0))})
    found = rules(ticks, support=0.05, confidence=0.5).to_dict()["rules"]
    [rule] = [r for r in found if (r["antecedent"], r["consequent"]) == (["food c"], "food d")]
    held_out = ticks["food d"][ticks["food c"] & (halves == 1)].mean()
    assert (rule["held_out_confidence"], rule["holds"]) == (pytest.approx(held_out), False)


def test_a_table_of_categories_has_levels_and_bands_for_items(tmp_path):
    frame = read_table("churn").frame
    with pytest.warns(UserWarning, match="no file"):
        script = (run := rules("churn", where="age>30", support=0.1)).export(
            "script", tmp_path / "a.py"
        )
    found, frame = run.to_dict(), frame[frame["age"] > 30]
    assert "customer_id" in found["left_out"]
    keyed, monthly = measures(found["rules"]), frame["contract"] == "monthly"
    sure, share = (frame["autopay"][monthly] == "no").mean(), (frame["autopay"] == "no").mean()
    key = frozenset(["contract=monthly"]), "autopay=no"
    assert keyed[key] == (sure * monthly.mean(), sure, sure / share)
    assert any(name.startswith("age=under ") for name in found["commonest_items"])
    assert len(runpy.run_path(script)["rules"]) == len(found["rules"])
    rows = frame.dropna().head(9)
    assert set(run.predict(rows)["suggestion"]) == {""}
    assert "plan=basic" in set(run.predict(rows.assign(plan=None))["suggestion"])


def test_a_support_that_would_explode_is_refused_with_one_that_works(monkeypatch):
    monkeypatch.setattr("foldwise.analyses.rules.limits.MOST_SETS", 3000)
    dense = pd.DataFrame(np.random.default_rng(0).random((40, 60)) < 0.4).add_prefix("c")
    with pytest.raises(InputError, match=r"--support ([\d.]+) or more") as refusal:
        rules(dense, support=0.01, confidence=0.6)
    assert not Store().runs()
    better = str(refusal.value).split("--support ")[1].split()[0]
    assert rules(dense, support=better, confidence=0.6).to_dict()["rules"]
    assert rules(dense | True).to_dict()["max_items"] == 2


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (PAIRS, {"basket": "order", "item": "order"}, "Choose another --item"),
        (PAIRS, {"basket": "bill", "item": "product"}, "bill"),
        (PAIRS.assign(a=1).set_axis([*"xyz"], axis=1), {"basket": "x"}, "--item"),
        (PAIRS[["product"]], {}, "--basket and --item"),
        (PAIRS.assign(order=1), {"basket": "order"}, "only one basket"),
        (TICKS, {"support": 5}, "from 0 to 1"),
    ],
)
def test_what_cannot_be_mined_is_refused_in_words(data, options, message):
    with pytest.raises(InputError, match=message):
        rules(data, **options)


def test_lists_sort_and_filter_and_every_rule_is_exported(tmp_path):
    run = rules(TICKS)
    found = run.to_dict()["rules"]
    shown = run.view("all-rules", filter="consequent=food b and confidence>0.7", sort="support")
    wanted = [r for r in found if r["consequent"] == "food b" and r["confidence"] > 0.7]
    lines = [line for line in shown.splitlines() if "%" in line]
    assert len(lines) == len(wanted) and lines[0].startswith("food a → food b")
    saved = pd.read_csv(run.export("rules", tmp_path / "rules.csv"))
    assert saved["lift"].tolist() == pytest.approx([rule["lift"] for rule in found])


@pytest.mark.parametrize("support", [0.05, 0.9])
def test_every_view_and_export_works_with_rules_or_none(tmp_path, support):
    run = rules(TICKS.rename(columns={"food a": "=a[/]"}), support=support)
    assert all(run.view(view.name) for view in views_for(Store().find(run.id).result()))
    assert "baskets" in run.export("report", tmp_path / "report.md").read_text()
    assert "\n=a" not in run.export("rules", tmp_path / "rules.csv").read_text()


@pytest.mark.parametrize(("support", "confidence", "many"), [(0.006, 0.25, 463), (0.001, 0.8, 410)])
def test_groceries_gives_the_published_rules(data, support, confidence, many):
    found = rules(data / "groceries.csv", support=support, confidence=confidence).to_dict()
    assert (found["baskets"], found["items"], len(found["rules"])) == (9835, 169, many)
    if many == 463:
        first = found["rules"][0]
        assert (first["antecedent"], first["consequent"]) == (["herbs"], "root vegetables")
        assert (round(first["lift"], 3), first["holds"], first["beyond_size"]) == (
            3.956,
            True,
            True,
        )


@pytest.fixture
def groceries(data):
    lines = pd.Series((data / "groceries.csv").read_text().splitlines()).str.split(",")
    return lines.explode().str.strip().rename_axis("order").reset_index(name="product")


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(5))
def test_shuffled_groceries_gives_no_rule_that_holds(groceries, seed):
    found = rules(shuffled(groceries, seed), support=0.002).to_dict()["rules"]
    assert len(found) > 500 and not any(rule["holds"] for rule in found)


@pytest.mark.sweep
def test_groceries_gives_mlxtends_rules(groceries):
    oracle = pytest.importorskip("mlxtend.frequent_patterns")
    ticks = pd.crosstab(groceries["order"], groceries["product"]) > 0
    sets = oracle.fpgrowth(ticks, 0.003, use_colnames=True)
    theirs = oracle.association_rules(sets, min_threshold=0.31)
    assert measures(rules(ticks, support=0.003, confidence=0.31).to_dict()["rules"]) == {
        (rule.antecedents, *rule.consequents): (rule.support, rule.confidence, rule.lift)
        for rule in theirs.itertuples()
        if len(rule.consequents) == 1
    }
