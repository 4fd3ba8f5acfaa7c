import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

import foldwise
from foldwise.datasets.read import read_table
from foldwise.engine.drift.classifier import tell_apart
from foldwise.engine.drift.columns import RowSample, compare_columns, drift_alerts


def rows(count, seed, shift=0.0, colours=(0.5, 0.3, 0.2)):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "x": random.normal(shift, 1, count),
            "noise": random.normal(size=count),
            "colour": random.choice(["red", "green", "blue"], count, p=colours),
        }
    )


def columns(before, after):
    table = read_table(before)
    found = compare_columns(table, table.frame, read_table(after, like=table).frame)
    return {column.name: column for column in found}


def test_distances_are_kolmogorov_smirnov_and_total_variation():
    before, after = rows(300, 0), rows(300, 1, 0.6, (0.2, 0.3, 0.5))
    found = columns(before, after)
    assert found["x"].distance == pytest.approx(ks_2samp(before.x, after.x).statistic)
    shares = [side.colour.value_counts(normalize=True) for side in (before, after)]
    assert found["colour"].distance == pytest.approx((shares[0] - shares[1]).abs().sum() / 2)
    assert {name for name, column in found.items() if column.drifted} == {"x", "colour"}


def test_a_tiny_shift_in_a_million_rows_is_no_drift_though_it_is_significant():
    before, after = rows(10**6, 0)[["x"]], rows(10**6, 1, 0.05)[["x"]]
    assert ks_2samp(before.x[:100_000], after.x[:100_000]).pvalue < 1e-6
    assert not foldwise.drift(before, after).to_dict()["drifted"]


def test_new_missing_values_and_a_change_of_all_levels_are_drift():
    before, after = rows(400, 0), rows(400, 1)
    after.loc[:150, "x"] = np.nan
    before["shop"], after["shop"] = ([f"{side}{n % 100}" for n in range(400)] for side in "ab")
    found = columns(before, after)
    assert found["x"].drifted
    assert found["x"].change == "missing 0% → 38%"
    assert found["shop"].change == "new levels 0% → 100%"
    assert found["shop"].drifted


def test_only_the_classifier_sees_a_change_between_columns():
    before, after = rows(400, 0), rows(400, 1)
    before["twin"], after["twin"] = before.x + before.noise / 3, -after.x + after.noise / 3
    found = foldwise.drift(before, after).to_dict()
    assert found["drifted"]
    assert found["auc"] > 0.8
    assert not any(column["drifted"] for column in found["columns"])


def test_row_numbers_and_later_dates_are_no_drift():
    table = rows(600, 0).assign(id=range(600), day=pd.date_range("2024-01-01", periods=600))
    found = foldwise.drift(table[:300], table[300:]).to_dict()
    assert not found["drifted"]
    assert set(found["left_out"]) == {"id", "day"}


def test_a_sample_of_chunks_draws_evenly_from_all_of_them():
    sample = RowSample()
    for chunk in range(4):
        sample.add(pd.DataFrame({"chunk": np.full(30_000, chunk)}))
    assert (sample.rows, len(sample.frame)) == (120_000, 20_000)
    assert sample.frame.chunk.value_counts().between(4700, 5300).all()


@pytest.mark.sweep
def test_random_halves_of_real_tables_seldom_drift(data):
    names = ("titanic-train", "ames-train", "Hitters", "auto-mpg", "winequality-red", "bank")
    fired = []
    for name in names:
        table = read_table(data / f"{name}.csv")
        for seed in range(10):
            order = np.random.default_rng(seed).permutation(len(table.frame))
            first, second = np.array_split(order, 2)
            before, after = table.frame.iloc[first], table.frame.iloc[second]
            alerts = drift_alerts(table, first, after, None)
            fired.append(bool(alerts) or tell_apart(table, before, after)[1])
    assert np.mean(fired) < 0.05


def test_telco_with_tenure_halved_raises_the_alert(data):
    table = pd.read_csv(data / "Telco-Customer-Churn.csv")
    old, new = table[:3000], table[3000:3500]
    halved = new.assign(tenure=new.tenure // 2)
    run = foldwise.train(old, target="Churn", test_file=halved, folds=2, jobs=1)
    [alert] = [each for each in run.to_dict()["alerts"] if each["code"] == "drift"]
    assert alert["columns"] == ["tenure"]
    assert [each["code"] for each in run.predict(halved).attrs["alerts"]] == ["drift"]
    assert run.predict(new).attrs["alerts"] == []
