import csv
import io
from pathlib import Path

import pandas as pd
import pytest

PETS = "kilos,fur,pet\n" + "".join(
    f"{n}.5,{'long' if n % 3 else 'short'},{'dog' if n > 9 else 'cat'}\n" for n in range(1, 31)
)


@pytest.fixture
def pets(shell):
    Path("pets.csv").write_text(PETS)
    shell.train("pets.csv", "--target", "pet", "--model", "tree")
    return shell


def test_predictions_go_to_standard_output_and_notes_do_not(pets):
    printed = pets.run("predict", "last", "-", input="FUR;id;Kilos\ncurly;007;2,50\nlong;8;99\n")
    assert list(csv.reader(io.StringIO(printed.stdout))) == [
        ["FUR", "id", "Kilos", "prediction", "probability_cat", "probability_dog"],
        ["curly", "007", "2,50", "cat", "1.0", "0.0"],
        ["long", "8", "99", "dog", "0.0", "1.0"],
    ]
    assert '1 in fur ("curly")' in printed.stderr and "1 in kilos" in printed.stderr


def test_json_gives_the_rows_or_with_a_file_a_summary(pets):
    rows = pets.json("predict", "last", "-", input="kilos,fur\n25,\n")
    assert [(row["fur"] or None, row["prediction"]) for row in rows] == [(None, "dog")]
    summary = pets.json("predict", "last", "pets.csv", "-o", "out.parquet")
    assert summary["rows"] == len(pd.read_parquet("out.parquet")) == 30


def test_missing_columns_are_named_and_no_file_is_left(pets):
    said = pets.refusal("predict", "last", "-", "-o", "out.csv", input="kilos,tail\n1,2\n")
    assert '"fur"' in said
    assert [path.name for path in Path().iterdir()] == ["pets.csv"]


@pytest.mark.parametrize(
    "command", [("predict", "last", "pets.csv"), ("export", "last", "--as", "script")]
)
def test_a_file_is_replaced_only_by_force_and_the_input_never(pets, command):
    Path("out").write_text("mine")
    assert "--force" in pets.refusal(*command, "-o", "out")
    assert Path("out").read_text() == "mine"
    pets.run(*command, "-o", "out", "--force")
    assert "pet" in Path("out").read_text()

    assert "never replaced" in pets.refusal(*command, "-o", "pets.csv", "--force")
    assert Path("pets.csv").read_text() == PETS


def test_a_name_that_promises_another_format_is_refused(pets):
    assert ".parquet" in pets.refusal("predict", "last", "pets.csv", "-o", "out.xls")


def test_an_export_is_named_after_the_run_or_printed(pets):
    assert pets.json("export", "last", "--as", "spec")["output"] == "pets-tree.toml"
    printed = pets.run("export", "last", "--as", "spec", "-o", "-").stdout
    assert printed == Path("pets-tree.toml").read_text()
    assert "not text" in pets.refusal("export", "last", "--as", "model", "-o", "-")


def test_a_report_is_markdown_if_its_name_says_so(pets):
    pets.run("export", "last", "--as", "report", "-o", "report.md")
    assert Path("report.md").read_text().startswith("# ")


def test_the_titanic_test_file_gets_418_predictions(shell, data):
    shell.train(data / "titanic-train.csv", "--target", "Survived")
    printed = shell.run("predict", "last", data / "titanic-test.csv").stdout
    rows = list(csv.reader(io.StringIO(printed)))
    with (data / "titanic-test.csv").open(newline="") as original:
        assert [row[:11] for row in rows] == list(csv.reader(original))
    assert len(rows) == 419 and {row[11] for row in rows[1:]} == {"0", "1"}


def test_the_ames_test_file_is_predicted_in_spite_of_unseen_values(shell, data):
    shell.train(data / "ames-train.csv", "--target", "SalePrice", "--model", "ridge")
    summary = shell.json("predict", "last", data / "ames-test.csv", "-o", "out.csv")
    assert (summary["new_gaps"]["MSZoning"], summary["out_of_range"]["FullBath"]) == (4, 4)
    assert pd.read_csv("out.csv")["prediction"].count() == 1459
