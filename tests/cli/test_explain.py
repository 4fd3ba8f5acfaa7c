import io
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import foldwise


def customers(rows=160, seed=0):
    random = np.random.default_rng(seed)
    plan, months = random.choice(["monthly", "yearly"], rows), random.uniform(1, 60, rows).round(3)
    risk = 2.0 * (plan == "monthly") - months / 20 + random.normal(size=rows)
    return pd.DataFrame(
        {
            "Id": [f"{number:05}" for number in random.permutation(rows)],
            "plan": plan,
            "months": months,
            "calls, total": random.normal(size=rows).round(3),
            "left": np.where(risk > 0, "Yes", "No"),
        }
    )


@pytest.fixture
def run(shell):
    customers().to_csv("past.csv", index=False)
    customers(40, seed=1).drop(columns="left").to_csv("new.csv", index=False)
    return shell.train("past.csv", "--target", "left", "--drop", "Id")


def table(result):
    return pd.read_csv(io.StringIO(result.stdout), dtype={"Id": str, "fold": str})


def total(found):
    return found["base"] + sum(each["contribution"] for each in found["contributions"])


def test_a_new_rows_contributions_lead_to_its_prediction(shell, run):
    found = shell.json("explain", "last", "new.csv", "--row", 3)
    row = table(shell.run("predict", "last", "new.csv")).iloc[2]
    assert (found["class"], found["held_out"]) == (run["positive"], False)
    assert found["prediction"] == pytest.approx(row[f"probability_{found['class']}"])
    assert total(found) == pytest.approx(found["prediction"])
    assert {each["feature"]: each["value"] for each in found["contributions"]} == dict(
        row[run["features"]]
    )
    sizes = [abs(each["contribution"]) for each in found["contributions"]]
    assert sizes == sorted(sizes, reverse=True)
    assert foldwise.load().explain("new.csv", row=3).to_dict() == found
    assert f"plan = {row.plan}" in shell.run("explain", "last", "new.csv", "--row", 3).stdout

    [other] = set(run["classes"]) - {run["positive"]}
    opposite = shell.json("explain", "last", "new.csv", "--row", 3, "--class", other)
    assert total(opposite) == pytest.approx(1 - found["prediction"])


@pytest.mark.parametrize(
    "options",
    [
        ["--model", "random-forest", "--param", "n_estimators=5"],
        ["--model", "tree", "--grid", "max_depth=1,2,9", "--nested", "--threshold", "0.3"],
        ["--derive", "years=months/12", "--drop", "months", "--repeats", "2"],
    ],
)
def test_a_training_row_is_explained_by_the_model_that_did_not_see_it(shell, options):
    customers().to_csv("past.csv", index=False)
    customers().iloc[::-1].to_csv("reversed.csv", index=False)
    shell.train("past.csv", "--target", "left", "--drop", "Id", *options)
    held_out = table(shell.run("export", "last", "--as", "predictions", "-o", "-"))
    for _, row in held_out.drop_duplicates("row").groupby("fold").head(1).iterrows():
        for where in (["past.csv", "--row", row.row], ["reversed.csv", "--row", 161 - row.row]):
            found = shell.json("explain", "last", *where)
            assert found["held_out"]
            assert total(found) == pytest.approx(row[f"probability_{found['class']}"])
        assert shell.json("explain", "last", "--row", row.row)["predicted"] == row.prediction


def test_the_earliest_rows_of_a_split_by_time_are_held_out_too(shell):
    frame = pd.DataFrame({"day": range(100), "x": np.random.default_rng(0).normal(size=100)})
    frame.assign(y=np.where(frame.day == 0, 1000, frame.x)).to_csv("days.csv", index=False)
    shell.train("days.csv", "--target", "y", "--time", "day", "--model", "tree")
    found = shell.json("explain", "last", "--row", 1)
    assert found["held_out"] and found["prediction"] < 10


def test_the_summary_ranks_features_and_is_in_the_report(shell, run):
    assert shell.json("explain", "last")["features"][-1]["feature"] == "calls, total"
    assert "Contribution by months" in shell.run("explain", "last").stdout
    shell.run("export", "last", "--as", "report", "-o", "report.md")
    assert "Contribution by plan" in Path("report.md").read_text()


def test_bad_requests_are_refused(shell, run):
    for words, message in [
        (["explain", "--row", 41], "40 rows"),
        (["explain", "--row", 0], "count from 1"),
        (["explain"], "--row"),
        (["explain", "--row", 1, "--class", "yes!"], '"Yes"'),
        (["predict", "--columns", "Id,predicton"], '"prediction"'),
        (["predict", "--columns", "Id,Id=plan"], "twice"),
        (["predict", "--top", 0], "--top"),
        (["predict", "--reasons", -1], "--reasons"),
    ]:
        assert message in shell.refusal(words[0], "last", "new.csv", *words[1:])


def test_columns_are_picked_ordered_and_renamed(shell, run):
    everything = table(shell.run("predict", "last", "new.csv"))
    picked = "id,left=prediction,calls, total"
    found = table(shell.run("predict", "last", "new.csv", "--columns", picked))
    expected = everything[["Id", "prediction", "calls, total"]]
    assert found.equals(expected.rename(columns={"prediction": "left"}))


def test_the_top_rows_come_with_their_reasons_whatever_the_chunks(shell, run, monkeypatch):
    monkeypatch.setattr("foldwise.datasets.new_rows._gathered", in_small_chunks)
    everything = table(shell.run("predict", "last", "new.csv"))
    best = everything.nlargest(5, f"probability_{run['positive']}")
    asked = ["--top", 5, "--reasons", 2, "--columns", "Id"]
    found = table(shell.run("predict", "last", "new.csv", *asked))
    assert list(found) == ["Id", "reason_1", "reason_2"]
    assert list(found.Id) == list(best.Id)
    first = shell.json("explain", "last", "new.csv", "--row", best.index[0] + 1)["contributions"][0]
    name, value, size = re.fullmatch(r"(.+) = (.+) \(([-+].+)\)", found.reason_1[0]).groups()
    assert (name, value) == (first["feature"], str(first["value"]))
    assert float(size) == pytest.approx(first["contribution"], abs=0.005)


def in_small_chunks(batches):
    for batch in batches:
        yield from (batch.cells.slice(at, 7) for at in range(0, batch.cells.num_rows, 7))


def test_a_call_list_in_python_keeps_its_index(shell, run):
    new = customers(40, seed=1).set_index("Id")
    loaded = foldwise.load()
    found = loaded.predict(new, top=3, reasons=9, of="No", columns={"stays": "probability_No"})
    assert found.stays.equals(loaded.predict(new).probability_No.nlargest(3))
    assert found.reason_3.notna().all() and found.reason_4.isna().all()


def test_a_workbook_has_numbers_codes_and_no_formulas(shell, run):
    customers(9, seed=1).assign(note="=1+1").to_csv("new.csv", index=False)
    shell.run("predict", "last", "new.csv", "--columns", "Id,months,note", "-o", "calls.xlsx")
    header, first, *rest = openpyxl.load_workbook("calls.xlsx").active.rows
    assert [cell.value for cell in first] == [
        *customers(9, seed=1).loc[0, ["Id", "months"]],
        "=1+1",
    ]
    assert [cell.data_type for cell in first] == ["s", "n", "s"]
    assert (len(header), len(rest)) == (3, 8)


def test_exported_predictions_give_the_scores_and_keep_the_test_set_sealed(shell, run):
    def exported():
        return table(shell.run("export", "last", "--as", "predictions", "-o", "-"))

    rows = exported()
    assert len(rows) == run["rows"]["train"]
    assert list(rows.months) == list(customers().months[rows.row - 1])
    scores = [roc_auc_score(f.left == "Yes", f.probability_Yes) for _, f in rows.groupby("fold")]
    assert np.mean(scores) == pytest.approx(run["cv"]["metrics"]["roc_auc"])
    shell.run("show", "last", "--test")
    assert (exported().fold == "test").sum() == run["rows"]["test"]
