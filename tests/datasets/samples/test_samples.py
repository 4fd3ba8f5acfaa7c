import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from foldwise.datasets.read import read_table
from foldwise.datasets.reading import Kind
from foldwise.datasets.samples.catalogue import SAMPLES


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_each_sample_is_as_it_is_listed(sample):
    table = read_table(sample.name)
    assert table.frame.shape == (sample.rows, sample.columns)
    assert sample.target in (list(table.columns)[-1], "")


@pytest.mark.parametrize("name", ["iris", "wine", "breast-cancer", "diabetes", "digits"])
def test_bundled_samples_are_those_that_scikit_learn_loads(name):
    load = getattr(datasets, f"load_{name.replace('-', '_')}")
    theirs = load(scaled=False) if name == "diabetes" else load()
    ours = read_table(name).frame
    np.testing.assert_array_equal(ours.iloc[:, :-1], theirs.data)
    target = theirs.target if name == "diabetes" else theirs.target_names[theirs.target]
    assert ours.iloc[:, -1].tolist() == target.tolist()


def test_churn_has_gaps_imbalance_an_identifier_and_a_leak():
    frame = read_table("churn").frame
    assert frame["age"].isna().any()
    assert 0.1 < (frame["churned"] == "yes").mean() < 0.2
    assert frame["customer_id"].is_unique
    assert frame["exit_reason"].notna().equals(frame["churned"] == "yes")


def test_houses_has_a_skewed_price_and_a_date():
    table = read_table("houses")
    assert table.frame["price"].skew() > 1
    assert table.columns["sold_on"].kind is Kind.DATE


def test_a_file_comes_before_a_sample_of_the_same_name(tmp_path, monkeypatch):
    pd.DataFrame({"mine": [1], "too": [2]}).to_csv(tmp_path / "iris", index=False)
    monkeypatch.chdir(tmp_path)
    assert list(read_table("iris").columns) == ["mine", "too"]
