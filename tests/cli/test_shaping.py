from pathlib import Path

import pandas as pd
import pytest


@pytest.mark.parametrize(
    ("other", "codes"), [("1,5\n2,4\n", set()), ("1,0\n", {"unmatched-rows", "failed-rows"})]
)
def test_describe_has_alerts_only_for_steps_that_miss_rows(shell, other, codes):
    Path("a.csv").write_text("k,x\n1,10\n2,20\n1,30\n")
    Path("b.csv").write_text(f"k,v\n{other}7,7\n")
    found = shell.json("describe", "a.csv", "--join", "b.csv:k", "--derive", "r=coalesce(x / v, k)")
    assert {alert["code"] for alert in found["alerts"]} & {"unmatched-rows", "failed-rows"} == codes


def test_save_reads_standard_input_and_asks_before_replacing(shell):
    words = ("save", "-", "--names", "a,b", "--derive", "c=a + b", "--where", "c>3", "-o", "o.csv")
    found = shell.json(*words, input="1,2\n3,4\n5,6\n")
    assert (found["rows"], found["columns"]) == (2, ["a", "b", "c"])
    assert Path("o.csv").read_text() == "a,b,c\n3,4,7\n5,6,11\n"
    assert "--force" in shell.refusal(*words, input="1,2\n3,4\n")


def test_title_family_and_deck_improve_titanic_and_its_test_file_is_predicted(shell, data):
    steps = (r"Title=regexp_extract(Name, '(\w+)\.', 1)", "Family=SibSp+Parch+1", "Deck=Cabin[1]")
    flags = [word for step in steps for word in ("--derive", step)]
    run = shell.json("train", data / "titanic-train.csv", "--target", "Survived", *flags)
    # The same three columns, made in pandas, give 0.872. Without them it is 0.855.
    assert run["cv"]["metrics"]["roc_auc"] == pytest.approx(0.872, abs=0.003)
    shell.run("predict", "last", data / "titanic-test.csv", "-o", "out.csv")
    assert pd.read_csv("out.csv")["prediction"].count() == 418
