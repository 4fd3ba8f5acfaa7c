import csv
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

import foldwise
from foldwise.analyses.supervised import changes
from foldwise.analyses.supervised.predicting import inputs, predict_values
from foldwise.errors import InputError
from foldwise.runs.results.csv_text import as_csv
from foldwise.runs.results.predicting import predict_file
from foldwise.runs.store.root import Store


def line(rows, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(1, 10, rows).round(2)
    y = 3 * x + random.normal(0, 4, rows)
    return pd.DataFrame({"x": x, "y": y, "high": np.where(y > 18, "yes", "no")})


def trained(table, target, **options):
    options = {"features": "x", "folds": 3, "jobs": 1, **options}
    run = foldwise.train(table, target=target, **options)
    return run, Store().find(run.id)


def read_cells(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


def test_amounts_are_plain_scikit_learns_before_and_after_retraining():
    table, new = line(100), line(5, seed=1)
    run, _ = trained(table, "y")
    for rows in (train_test_split(table, test_size=0.2, random_state=42)[0], table):
        expected = LinearRegression().fit(rows[["x"]], rows["y"]).predict(new[["x"]])
        assert run.predict(new)["prediction"].to_numpy() == pytest.approx(expected)
        run.retrain()


def test_amounts_far_outside_the_targets_training_range_are_counted(tmp_path):
    table = pd.DataFrame({"x": np.linspace(0, 10, 51)}).assign(y=lambda rows: 10 * rows["x"] - 1)
    _, run = trained(table, "y", test_size=0)
    pd.DataFrame({"x": [-6, -4, 5, 14, 16, 99]}).to_csv(tmp_path / "new.csv", index=False)
    summary = predict_file(run, str(tmp_path / "new.csv"), tmp_path / "out.csv")
    assert summary.far_predictions == 3
    assert "3 predictions lie far outside the range of y in training (-1 to 99)" in summary.notes[0]
    assert "far outside" in predict_values(run, {"x": "16"}).notes[0]
    assert predict_values(run, {"x": "5"}).notes == ()


def test_the_interval_holds_95_percent_of_new_rows():
    run, _ = trained(line(1000), "y")
    found = run.predict(line(4000, seed=1))
    inside = found["y"].between(found["prediction_lower"], found["prediction_upper"])
    assert inside.mean() == pytest.approx(0.95, abs=0.02)


def test_the_interval_of_a_log_model_grows_with_the_amount():
    table = line(300).assign(y=lambda rows: np.exp(rows["y"] / 8))
    run, _ = trained(table, "y", target_transform="log")
    found = run.predict(pd.DataFrame({"x": [1.0, 10.0]}))
    narrow, wide = found["prediction_upper"] - found["prediction_lower"]
    assert found["prediction_lower"].min() > 0 and wide > 10 * narrow


@pytest.mark.parametrize("model", ["svm", "tree"])
def test_labels_agree_with_the_probabilities_and_the_threshold(model):
    run, stored = trained(line(120), "high", model=model, params={"tree": "max_depth=3"}.get(model))
    new = line(300, seed=1)
    for rule in ("0.2", "youden"):
        threshold = changes.set_threshold(stored, rule).threshold
        found = run.predict(new)
        assert (found["prediction"] == "yes").equals(found["probability_yes"] >= threshold)
        assert found["prediction"].tolist() == run.pipeline.predict(new[["x"]]).tolist()


def test_each_row_in_gives_a_row_out_whatever_it_holds():
    run, _ = trained(line(60), "y", model="tree", transform={"x": "log"})
    new = pd.DataFrame({"x": [np.nan, -1, 0, 1e30, 5]}, index=list("abcde"))
    found = run.predict(new)
    assert found.index.equals(new.index) and found["prediction"].notna().all()
    assert "3 in x" in " ".join(found.attrs["notes"])


def test_a_file_of_many_chunks_gives_what_one_would(tmp_path, monkeypatch):
    run, stored = trained(line(60), "high")
    new = line(150_000, seed=1)[["x"]].assign(note="a fairly long note that fills the file" * 2)
    new.to_csv(tmp_path / "new.csv", index=False)
    monkeypatch.setattr("foldwise.datasets.new_rows.CHUNK_CELLS", 1000)
    sizes, predict = [], type(run.pipeline).predict_proba
    monkeypatch.setattr(
        type(run.pipeline), "predict_proba", lambda own, X: sizes.append(len(X)) or predict(own, X)
    )
    predict_file(stored, str(tmp_path / "new.csv"), tmp_path / "out.parquet")
    assert max(sizes) < sum(sizes) == len(new)
    found = pd.read_parquet(tmp_path / "out.parquet")["probability_yes"].to_numpy()
    assert np.allclose(found, run.pipeline.predict_proba(new)[:, 1])


def test_prediction_is_ours_and_the_inputs_own_is_kept_beside_it():
    table = line(60).rename(columns={"x": "prediction"}).assign(input_prediction="taken")
    run, _ = trained(table, "high", features="prediction")
    found = run.predict(table)
    assert set(found["prediction"]) == {"yes", "no"} and found.columns.is_unique
    assert found["input_input_prediction"].equals(table["prediction"])


def test_text_never_becomes_a_formula_whatever_its_source(tmp_path):
    _, stored = trained(line(60).replace({"yes": "=SUM(A1)", "no": "-ve"}), "high")
    new = pd.DataFrame({"x": [1.0, 10.0], "=note()": ["@call(1)", "-5"]})
    new.to_csv(tmp_path / "new.csv", index=False)
    new.to_parquet(tmp_path / "new.parquet")
    for source in ("new.csv", "new.parquet"):
        predict_file(stored, str(tmp_path / source), tmp_path / "out.csv", force=True)
        assert [row[1:3] for row in read_cells(tmp_path / "out.csv")] == [
            ["'=note()", "prediction"],
            ["'@call(1)", "-ve"],
            ["-5", "'=SUM(A1)"],
        ]


def test_parquet_keeps_the_types_of_the_columns_that_pass_through(tmp_path):
    _, stored = trained(line(60), "y")
    new = pa.table({"x": [1.0, 2.0], "id": [2**60 + 1, None]})
    pq.write_table(new, tmp_path / "new.parquet")
    predict_file(stored, str(tmp_path / "new.parquet"), tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").select(["x", "id"]).equals(new)


@given(st.lists(st.text(st.sampled_from('a ,;"\n\r=é\t'), min_size=1), min_size=1))
def test_any_cell_reads_back_from_the_csv(cells):
    text = as_csv(pd.DataFrame({"cell": cells, "prediction": 1}), header=False)
    expected = ["'" * (cell.lstrip()[:-1][:1] == "=") + cell for cell in cells]
    assert [row[0] for row in csv.reader(io.StringIO(text, newline=""))] == expected


def test_multilabel_rows_get_their_labels_together_and_one_by_one():
    table = line(90).assign(far=lambda rows: (rows["x"] > 3).astype(int))
    run, _ = trained(table, ["high", "far"])
    found = run.predict(pd.DataFrame({"x": [1.0, 4.0, 10.0]}))
    assert found["prediction"].tolist() == ["", "far", "high; far"]
    assert found["prediction_far"].tolist() == (found["probability_far"] > 0.5).tolist()


def test_the_typical_row_has_a_gap_where_most_rows_have_one():
    table = line(60).assign(pool=["indoor", "outdoor", None, None, None] * 12)
    _, stored = trained(table, "y", features="high,pool")
    assert [each.typical for each in inputs(stored).values()] == [table["high"].mode()[0], ""]


def test_typed_values_get_the_answer_that_a_file_would():
    run, stored = trained(line(60), "high")
    answer = predict_values(stored, {"x": "12"})
    [row] = run.predict(pd.DataFrame({"x": [12]})).to_dict("records")
    assert (answer.prediction, answer.probabilities["yes"]) == ("yes", row["probability_yes"])
    assert inputs(stored)["x"].range in answer.notes[0]
    with pytest.raises(InputError, match="takes a number"):
        predict_values(stored, {"x": "twelve"})
