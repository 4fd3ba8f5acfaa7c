"""The exported model takes the rows as pandas holds them."""

import joblib
import numpy as np
import pandas as pd
import pytest

import foldwise


@pytest.mark.parametrize(
    "options",
    [
        {"target": "price"},
        {"target": "dear", "threshold": 0.3},
        {"target": "price", "rename": {"new": "fresh"}, "derive": {"code": "floor || '!'"}},
    ],
)
def test_levels_may_be_booleans_or_numbers(tmp_path, options):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"new": random.random(60) > 0.5, "floor": random.choice([1, 2, 10], 60)})
    price = 2 * table["new"] + (table["floor"] == 2) + random.random(60)
    table[options["target"]] = price if options["target"] == "price" else (price > 2).astype(int)
    table = table.astype({"floor": "Int64"})
    table.loc[:4, "floor"] = None
    table.to_csv(path := tmp_path / "flats.csv", index=False)
    run = foldwise.train(path, kind="floor=category", folds=2, jobs=1, shuffle=True, **options)
    model = joblib.load(run.export("model", tmp_path / "model.joblib"))
    expected = run.predict(path)["prediction"].to_numpy()
    for rows in (table, pd.read_csv(path), pd.read_csv(path, dtype="str")):
        assert model.predict(rows) == pytest.approx(expected)
    assert b"foldwise" not in (tmp_path / "model.joblib").read_bytes()
